//! Efficient impostor-based metric learning.

use reid_core::{Component, Context, Metric, MetricLearner, Result, TrainingSet};

use super::impostors::Neighborhoods;
use super::settings::{check_not_negative, output_dim};
use crate::pairs::Pairs;
use crate::span::Span;

/// Keeps the directions along which matching pairs are close and impostors are far: the
/// eigenvectors of `C_S - C_I` with the lowest eigenvalues (Hirzer 2014, section 4.3.2).
///
/// An *impostor* of an image is another person who lies inside its *perimeter*: nearer than its
/// match. `C_I` is the mean scatter of images and their impostors, each weighted by
/// `exp(-|x_i - x_l| / |x_i - x_j|)`. If there is none, the Euclidean distance is kept.
///
/// ```
/// use reid_core::{Context, Rows, Samples, Side, TrainingSet};
/// use reid_metric::{Eiml, MetricLearner};
///
/// // The first number tells people apart, and the second is noise.
/// let rows = Rows::new(&[0.0, 3.0, 0.0, -3.0, 1.0, -2.0, 1.0, 2.0, 2.0, 1.0, 2.0, -1.0], 2)?;
/// let data = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1, 2, 2])?;
/// let metric = Eiml::new().fit(&data, &Context::new())?;
///
/// let codes = metric.encode(data.samples(), Side::Gallery, &Context::new())?;
/// let (codes, mut distances) = (Samples::new(&codes), [0.0; 6]);
/// metric.distances(codes.sample(0), &codes, &mut distances)?;
/// assert!(distances[1] < distances[3]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Eiml {
    dim: Option<usize>,
    margin: f64,
}

impl Eiml {
    /// The learner with its defaults.
    pub fn new() -> Self {
        Self { dim: None, margin: 0.0 }
    }

    /// The number of directions to keep. The default is half of those in the data.
    #[must_use]
    pub fn with_dim(mut self, dim: usize) -> Self {
        self.dim = Some(dim);
        self
    }

    /// Widens each perimeter by this share of the mean squared distance between rows. The default
    /// is 0: the thesis's margin of 1 is negligible at the scale of its features.
    #[must_use]
    pub fn with_margin(mut self, margin: f64) -> Self {
        self.margin = margin;
        self
    }
}

impl Default for Eiml {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for Eiml {}

impl MetricLearner for Eiml {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        check_not_negative("margin", self.margin)?;
        let pairs = Pairs::of(data, cx)?;
        let span = Span::of(data.samples().rows())?;
        let dim = output_dim(self.dim, span.dim())?;
        let neighborhoods = Neighborhoods::new(span.coordinates(), &pairs, self.margin);
        span.metric(&neighborhoods.axes(&vec![1.0; data.samples().len()], dim, cx)?)
    }
}
