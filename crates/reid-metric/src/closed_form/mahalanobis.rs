//! The Mahalanobis baseline (Hirzer 2014, sections 4.2.2 and 5.4.2).

use reid_core::{Component, Context, Metric, MetricLearner, Result, TrainingSet};

use super::settings::{DEFAULT_RIDGE, regularized};
use crate::pairs::Pairs;
use crate::span::Span;

/// `M = C_S⁻¹`, the inverse scatter of matching pairs: a difference counts for little if it is
/// common between two images of one person (Hirzer 2014, section 5.4.2).
///
/// ```
/// use reid_core::{Context, Rows, Samples, Side, TrainingSet};
/// use reid_metric::{Mahalanobis, MetricLearner};
///
/// // The first number tells people apart, and the second is noise.
/// let rows = Rows::new(&[0.0, 3.0, 0.0, -3.0, 1.0, -2.0, 1.0, 2.0, 2.0, 1.0, 2.0, -1.0], 2)?;
/// let data = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1, 2, 2])?;
/// let metric = Mahalanobis::new().fit(&data, &Context::new())?;
///
/// let codes = metric.encode(data.samples(), Side::Gallery, &Context::new())?;
/// let (codes, mut distances) = (Samples::new(&codes), [0.0; 6]);
/// metric.distances(codes.sample(0), &codes, &mut distances)?;
/// assert!(distances[1] < distances[3]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Mahalanobis {
    ridge: f64,
}

impl Mahalanobis {
    /// The learner with its defaults.
    pub fn new() -> Self {
        Self { ridge: DEFAULT_RIDGE }
    }

    /// Adds this share of the mean eigenvalue to the diagonal of `C_S`. The default is 0.001.
    #[must_use]
    pub fn with_ridge(mut self, ridge: f64) -> Self {
        self.ridge = ridge;
        self
    }
}

impl Default for Mahalanobis {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for Mahalanobis {}

impl MetricLearner for Mahalanobis {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        let pairs = Pairs::of(data, cx)?;
        let span = Span::of(data.samples().rows())?;
        let matching = regularized(pairs.matching_scatter(span.coordinates()), self.ridge)?;
        span.metric(&matching.inverse_cholesky()?.transposed())
    }
}
