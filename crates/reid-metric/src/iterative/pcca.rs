//! Pairwise constrained component analysis.

use reid_core::{Component, Context, Metric, MetricLearner, Options, Result, TrainingSet};
use reid_linalg::Mat;

use super::descent::{Descent, Objective, Steps};
use super::labeled::{LabeledPairs, Logistic};
use super::{check_count, check_positive};
use crate::pairs::Pairs;
use crate::span::Span;

/// Pairwise constrained component analysis (Mignon and Jurie, CVPR 2012).
///
/// Learns a projection on few axes that puts matching pairs closer than 1 and the others further.
/// It minimizes `Σ ln(1 + exp(β y (d - 1)))`, where `y` is 1 for a matching pair and -1 otherwise,
/// starting from the principal axes.
///
/// ```
/// # use reid_core::{Context, Rows, Samples, TrainingSet};
/// # use reid_metric::*;
/// # let rows = Rows::new(&[0.0, 0.0, 0.1, 3.0, 1.0, 0.2, 1.1, 3.1], 2)?;
/// let data = TrainingSet::from_pairs(Samples::new(rows), &[(0, 1), (2, 3)], &[(0, 2)])?;
/// let metric = Pcca::new().with_dim(1).fit(&data, &Context::new())?;
/// assert_eq!(metric.code_layout().dim(), 1);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Pcca {
    dim: usize,
    sharpness: f64,
    negatives: usize,
    iterations: usize,
}

impl Default for Pcca {
    fn default() -> Self {
        Self { dim: 40, sharpness: 3.0, negatives: 30, iterations: 100 }
    }
}

impl Pcca {
    /// The learner with its default parameters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the most numbers in a code (default 40).
    #[must_use]
    pub fn with_dim(mut self, dim: usize) -> Self {
        self.dim = dim;
        self
    }

    /// Sets `β` (default 3). The higher it is, the closer the loss is to a hinge.
    #[must_use]
    pub fn with_sharpness(mut self, sharpness: f64) -> Self {
        self.sharpness = sharpness;
        self
    }

    /// Sets how many non-matching pairs are drawn for each matching one (default 30).
    #[must_use]
    pub fn with_negatives(mut self, negatives: usize) -> Self {
        self.negatives = negatives;
        self
    }

    /// Sets the most steps (default 100).
    #[must_use]
    pub fn with_iterations(mut self, iterations: usize) -> Self {
        self.iterations = iterations;
        self
    }

    pub(super) fn from_options(options: &mut Options) -> Result<Self> {
        let learner = options.apply("dim", Self::new(), Self::with_dim)?;
        let learner = options.apply("sharpness", learner, Self::with_sharpness)?;
        let learner = options.apply("negatives", learner, Self::with_negatives)?;
        options.apply("iterations", learner, Self::with_iterations)
    }
}

impl Component for Pcca {}

impl MetricLearner for Pcca {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        check_count("dim", self.dim)?;
        check_positive("sharpness", self.sharpness)?;
        check_count("negatives", self.negatives)?;
        check_count("iterations", self.iterations)?;
        let pairs = LabeledPairs::draw(&Pairs::of(data, cx)?, self.negatives, cx);
        let span = Span::principal(data.samples().rows(), usize::MAX)?;
        let start = Mat::identity(span.dim()).select_columns(0..self.dim.min(span.dim()));
        let descent = Descent {
            learner: "pcca",
            iterations: self.iterations,
            tolerance: 1e-6,
            first_step: 0.1,
            steps: Steps::Gradient { growth: 1.1 },
        };
        let mut loss = Loss { points: span.coordinates(), pairs, sharpness: self.sharpness };
        span.metric(&descent.run(&mut loss, start, cx)?)
    }
}

struct Loss<'a> {
    points: &'a Mat,
    pairs: LabeledPairs,
    sharpness: f64,
}

impl Objective for Loss<'_> {
    fn evaluate(&mut self, axes: &Mat) -> (f64, Mat) {
        let shape = Logistic { threshold: 1.0, sharpness: self.sharpness, negative_weight: 1.0 };
        let (loss, gradient, _) = self.pairs.logistic_loss(self.points, axes, shape);
        (loss, gradient)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{People, check_gradient, random};
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let people = People::new(6, 3, 11);
        let mut loss = Loss { points: &people.points, pairs: people.labeled(), sharpness: 3.0 };
        check_gradient(&mut loss, &random(11, 9, 1), false);
    }
}
