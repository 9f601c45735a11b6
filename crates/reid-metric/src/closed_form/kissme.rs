//! Keep it simple and straightforward metric learning.

use reid_core::{Component, Context, Metric, MetricLearner, Result, TrainingSet};

use super::settings::{DEFAULT_RIDGE, regularized};
use crate::pairs::Pairs;
use crate::span::{Span, positive_factor};

/// `M = [C_S⁻¹ - C_D⁻¹]+`, the log likelihood ratio of two Gaussians over differences (Köstinger et
/// al., CVPR 2012). `C_D` covers all non-matching pairs, not a sample.
///
/// Put [`Pca`](crate::Pca) first, with far fewer dimensions than there are matching pairs.
///
/// ```
/// use reid_core::{Context, Rows, Samples, Side, TrainingSet};
/// use reid_metric::{Kissme, MetricLearner};
///
/// // The first number tells people apart, and the second is noise.
/// let rows = Rows::new(&[0.0, 3.0, 0.0, -3.0, 1.0, -2.0, 1.0, 2.0, 2.0, 1.0, 2.0, -1.0], 2)?;
/// let data = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1, 2, 2])?;
/// let metric = Kissme::new().fit(&data, &Context::new())?;
///
/// let codes = metric.encode(data.samples(), Side::Gallery, &Context::new())?;
/// let (codes, mut distances) = (Samples::new(&codes), [0.0; 6]);
/// metric.distances(codes.sample(0), &codes, &mut distances)?;
/// assert!(distances[1] < distances[3]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Kissme {
    ridge: f64,
}

impl Kissme {
    /// The learner with its defaults.
    pub fn new() -> Self {
        Self { ridge: DEFAULT_RIDGE }
    }

    /// Adds this share of the mean eigenvalue to the diagonal of each scatter. The default is 0.001.
    #[must_use]
    pub fn with_ridge(mut self, ridge: f64) -> Self {
        self.ridge = ridge;
        self
    }
}

impl Default for Kissme {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for Kissme {}

impl MetricLearner for Kissme {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        let pairs = Pairs::of(data, cx)?;
        let span = Span::of(data.samples().rows())?;
        let matching = regularized(pairs.matching_scatter(span.coordinates()), self.ridge)?;
        let rival = regularized(pairs.rival_scatter(span.coordinates()), self.ridge)?;
        span.metric(&positive_factor(&(matching.inverse_spd()? - &rival.inverse_spd()?))?)
    }
}
