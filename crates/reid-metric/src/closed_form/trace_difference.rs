//! The balanced trace difference.

use reid_core::{Component, Context, Metric, MetricLearner, Result, TrainingSet};
use reid_linalg::Mat;

use super::settings::{lowest_eigenvectors, output_dim};
use crate::pairs::Pairs;
use crate::span::Span;

/// The balance settles in about five rounds.
const MAX_ROUNDS: usize = 30;

/// Keeps the lowest eigenvectors of `C_S - λ C_D`, with the `λ` that balances the two terms (Hirzer
/// 2014, equations 4.60 to 4.62).
///
/// That `λ` is the least ratio `tr(L' C_S L) / tr(L' C_D L)` over orthonormal `L`. It is found by
/// setting `λ` to the ratio of the current axes, which is faster than the thesis's bisection. Put
/// [`Pca`](crate::Pca) first: directions that no matching pair spans would all have ratio 0.
///
/// ```
/// use reid_core::{Context, Rows, Samples, Side, TrainingSet};
/// use reid_metric::{MetricLearner, TraceDifference};
///
/// // The first number tells people apart, and the second is noise.
/// let rows = Rows::new(&[0.0, 3.0, 0.0, -3.0, 1.0, -2.0, 1.0, 2.0, 2.0, 1.0, 2.0, -1.0], 2)?;
/// let data = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1, 2, 2])?;
/// let metric = TraceDifference::new().fit(&data, &Context::new())?;
///
/// let codes = metric.encode(data.samples(), Side::Gallery, &Context::new())?;
/// let (codes, mut distances) = (Samples::new(&codes), [0.0; 6]);
/// metric.distances(codes.sample(0), &codes, &mut distances)?;
/// assert!(distances[1] < distances[3]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct TraceDifference {
    dim: Option<usize>,
}

impl TraceDifference {
    /// The learner with its defaults.
    pub fn new() -> Self {
        Self { dim: None }
    }

    /// The number of directions to keep. The default is half of those in the data.
    #[must_use]
    pub fn with_dim(mut self, dim: usize) -> Self {
        self.dim = Some(dim);
        self
    }
}

impl Default for TraceDifference {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for TraceDifference {}

impl MetricLearner for TraceDifference {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        let pairs = Pairs::of(data, cx)?;
        let span = Span::of(data.samples().rows())?;
        let dim = output_dim(self.dim, span.dim())?;
        let matching = pairs.matching_scatter(span.coordinates());
        let rival = pairs.rival_scatter(span.coordinates());
        let ratio = |axes: &Mat| axes.inner(&matching.times(axes)) / axes.inner(&rival.times(axes));

        let mut axes = Mat::identity(span.dim());
        let mut balance = ratio(&axes);
        for _ in 0..MAX_ROUNDS {
            cx.check_cancelled()?;
            axes = lowest_eigenvectors(&(rival.clone() * -balance + &matching), dim)?;
            let before = std::mem::replace(&mut balance, ratio(&axes));
            if !(f64::EPSILON..before * (1.0 - 1e-9)).contains(&balance) {
                break;
            }
        }
        span.metric(&axes)
    }
}
