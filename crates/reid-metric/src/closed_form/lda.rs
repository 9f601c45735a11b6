//! Linear discriminant analysis over pairs.

use reid_core::{Component, Context, Metric, MetricLearner, Result, TrainingSet};

use super::settings::{DEFAULT_RIDGE, output_dim, regularized};
use crate::pairs::Pairs;
use crate::span::Span;

/// Keeps the solutions of `C_D v = λ C_S v` with the largest `λ`, scaled so that `v' C_S v = 1`
/// (Hirzer 2014, equation 4.24).
///
/// The thesis keeps one direction, which cannot tell hundreds of people apart. This keeps many.
///
/// ```
/// use reid_core::{Context, Rows, Samples, Side, TrainingSet};
/// use reid_metric::{Lda, MetricLearner};
///
/// // The first number tells people apart, and the second is noise.
/// let rows = Rows::new(&[0.0, 3.0, 0.0, -3.0, 1.0, -2.0, 1.0, 2.0, 2.0, 1.0, 2.0, -1.0], 2)?;
/// let data = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1, 2, 2])?;
/// let metric = Lda::new().fit(&data, &Context::new())?;
///
/// let codes = metric.encode(data.samples(), Side::Gallery, &Context::new())?;
/// let (codes, mut distances) = (Samples::new(&codes), [0.0; 6]);
/// metric.distances(codes.sample(0), &codes, &mut distances)?;
/// assert!(distances[1] < distances[3]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Lda {
    dim: Option<usize>,
    ridge: f64,
}

impl Lda {
    /// The learner with its defaults.
    pub fn new() -> Self {
        Self { dim: None, ridge: DEFAULT_RIDGE }
    }

    /// The number of directions to keep. The default is half of those in the data.
    #[must_use]
    pub fn with_dim(mut self, dim: usize) -> Self {
        self.dim = Some(dim);
        self
    }

    /// Adds this share of the mean eigenvalue to the diagonal of `C_S`. The default is 0.001.
    #[must_use]
    pub fn with_ridge(mut self, ridge: f64) -> Self {
        self.ridge = ridge;
        self
    }
}

impl Default for Lda {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for Lda {}

impl MetricLearner for Lda {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        let pairs = Pairs::of(data, cx)?;
        let span = Span::of(data.samples().rows())?;
        let dim = output_dim(self.dim, span.dim())?;
        let matching = regularized(pairs.matching_scatter(span.coordinates()), self.ridge)?;
        let eigen = pairs.rival_scatter(span.coordinates()).generalized_eigen(&matching)?;
        span.metric(&eigen.vectors.select_columns((0..span.dim()).rev().take(dim)))
    }
}
