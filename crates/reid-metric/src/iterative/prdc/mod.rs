//! Probabilistic relative distance comparison.

mod column;
mod metric;

use reid_core::{
    Component, Context, Event, FitReport, Matrix, Metric, MetricLearner, Options, Result,
    StopReason, TrainingSet,
};

use self::column::Comparisons;
pub(super) use self::metric::AbsoluteMetric;
use super::check_count;
use super::descent::{Descent, Steps};
use crate::pairs::Pairs;

/// A column that lowers the loss by less than this is the last.
const LEAST_GAIN: f64 = 1e-6;

/// Probabilistic relative distance comparison (Zheng, Gong and Xiang, CVPR 2011).
///
/// The distance is `|W' abs(x - z)|²`. Orthogonal columns of `W` are added one at a time, each to
/// minimize the mean of `ln(1 + exp(d(x, match) - d(x, other)))`.
///
/// It is made for raw histograms, and does poorly after PCA. Since it is no Mahalanobis distance,
/// codes are as long as descriptors, and each comparison costs a product with `W`.
///
/// ```
/// # use reid_core::{Context, Rows, Samples, TrainingSet};
/// # use reid_metric::*;
/// # let rows = Rows::new(&[0.0, 0.0, 0.1, 3.0, 1.0, 0.2, 1.1, 3.1], 2)?;
/// let data = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1])?;
/// let metric = Prdc::new().with_columns(20).fit(&data, &Context::new())?;
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Prdc {
    columns: usize,
    negatives: usize,
    iterations: usize,
}

impl Default for Prdc {
    fn default() -> Self {
        Self { columns: 100, negatives: 10, iterations: 100 }
    }
}

impl Prdc {
    /// The learner with its default parameters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the most columns of `W` (default 100).
    #[must_use]
    pub fn with_columns(mut self, columns: usize) -> Self {
        self.columns = columns;
        self
    }

    /// Sets with how many other images each end of a matching pair is compared (default 10).
    #[must_use]
    pub fn with_negatives(mut self, negatives: usize) -> Self {
        self.negatives = negatives;
        self
    }

    /// Sets the most steps for each column (default 100).
    #[must_use]
    pub fn with_iterations(mut self, iterations: usize) -> Self {
        self.iterations = iterations;
        self
    }

    pub(super) fn from_options(options: &mut Options) -> Result<Self> {
        let learner = options.apply("columns", Self::new(), Self::with_columns)?;
        let learner = options.apply("negatives", learner, Self::with_negatives)?;
        options.apply("iterations", learner, Self::with_iterations)
    }
}

impl Component for Prdc {}

impl MetricLearner for Prdc {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        check_count("columns", self.columns)?;
        check_count("negatives", self.negatives)?;
        check_count("iterations", self.iterations)?;
        let (rows, pairs) = (data.samples().rows(), Pairs::of(data, cx)?);
        let mut comparisons = Comparisons::draw(rows, &pairs, self.negatives, cx)?;
        let descent = Descent {
            learner: "prdc",
            iterations: self.iterations,
            tolerance: 1e-3,
            first_step: 0.1,
            steps: Steps::Gradient { growth: 2.0 },
        };
        let (mut columns, mut loss) = (Vec::new(), std::f64::consts::LN_2);
        let mut reason = StopReason::IterationLimit;
        while columns.len() < self.columns && reason == StopReason::IterationLimit {
            cx.progress("prdc", columns.len(), self.columns)?;
            let start = comparisons.start();
            let start = comparisons.lengthened(start);
            let (column, report) = descent.minimize(&mut comparisons, start, &cx.silent())?;
            let gain = loss - report.objective();
            if gain < LEAST_GAIN {
                reason = StopReason::Converged;
            }
            if gain > 0.0 || columns.is_empty() {
                columns.push(comparisons.accept(&column));
                loss = report.objective();
            }
        }
        cx.emit(&Event::Fitted(&FitReport::new("prdc", columns.len(), loss, reason)));
        Ok(Box::new(AbsoluteMetric::new(Matrix::new(columns.concat(), rows.ncols())?)?))
    }
}
