//! Cross-view quadratic discriminant analysis (Liao, Hu, Zhu and Li 2015).

use reid_core::{Component, Context, Error, Metric, MetricLearner, Options, Result, TrainingSet};

use crate::pairs::Pairs;
use crate::span::Span;
use crate::{Chain, RandomizedPca};

/// With more than this of both rows and columns, the exact solution takes minutes.
const LARGEST_EXACT: usize = 3000;
const REDUCED_DIM: usize = 1000;

/// Cross-view quadratic discriminant analysis (Liao, Hu, Zhu and Li, CVPR 2015).
///
/// It solves `Σ_E w = λ (Σ_I + ρ I) w`, where `Σ_I` and `Σ_E` are the scatters of matching and of
/// non-matching pairs. The axes are the `w √(1 - 1/λ)` with `λ > 1`, which is KISSME within their
/// span. It needs no PCA first: with more than 3,000 of both rows and columns, it applies
/// [`RandomizedPca`] to 1,000 itself.
///
/// Accuracy depends on the ridge. [`BandedXqda`](crate::BandedXqda) chooses its own.
///
/// ```
/// use reid_core::{Context, Rows, Samples, Side, TrainingSet};
/// use reid_metric::{MetricLearner, Xqda};
///
/// // The first number tells people apart, and the second is noise.
/// let rows = Rows::new(&[0.0, 3.0, 0.0, -3.0, 1.0, -2.0, 1.0, 2.0, 2.0, 1.0, 2.0, -1.0], 2)?;
/// let data = TrainingSet::new(Samples::new(rows), &[0, 0, 1, 1, 2, 2])?;
/// let metric = Xqda::new().fit(&data, &Context::new())?;
/// let codes = metric.encode(data.samples(), Side::Gallery, &Context::new())?;
/// let gap = |a: usize, b: usize| (codes.row(a)[0] - codes.row(b)[0]).abs();
/// assert!(gap(0, 1) < 0.01 * gap(0, 3));
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Xqda {
    ridge: f64,
    max_dim: usize,
}

impl Xqda {
    /// The learner with its defaults.
    pub fn new() -> Self {
        Self { ridge: 4e-4, max_dim: usize::MAX }
    }

    /// Sets `ρ`, as a share of the mean squared distance between training rows. The default is
    /// 0.0004, which was chosen by looking at LOMO and GOG on VIPeR and PRID 2011.
    #[must_use]
    pub fn with_ridge(self, ridge: f64) -> Self {
        Self { ridge, ..self }
    }

    /// Keeps at most this many axes. By default it keeps all with `λ > 1`.
    #[must_use]
    pub fn with_max_dim(self, max_dim: usize) -> Self {
        Self { max_dim, ..self }
    }

    pub(super) fn configure(options: &mut Options) -> Result<Box<dyn MetricLearner>> {
        let learner = options.apply("ridge", Self::new(), Self::with_ridge)?;
        Ok(Box::new(options.apply("max-dim", learner, Self::with_max_dim)?))
    }
}

impl Default for Xqda {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for Xqda {}

impl MetricLearner for Xqda {
    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        check_settings(Some(self.ridge), self.max_dim)?;
        let rows = data.samples().rows();
        if rows.nrows().min(rows.ncols()) > LARGEST_EXACT {
            return Chain::new(RandomizedPca::new(REDUCED_DIM), self.clone()).fit(data, cx);
        }
        let (pairs, span) = (Pairs::of(data, cx)?, Span::of(rows)?);
        cx.check_cancelled()?;
        let matching = pairs.matching_scatter(span.coordinates()).plus_diagonal(self.ridge);
        let axes = pairs.rival_scatter(span.coordinates()).generalized_eigen(&matching)?;
        let axes = axes.above(f64::NEG_INFINITY);
        let useful = axes.values.iter().filter(|&&lambda| lambda > 1.0).count();
        span.metric(&axes.select(0..useful.clamp(1, self.max_dim)).scaled_vectors(axis_weight))
    }
}

/// `√(1 - 1/λ)`, with a floor for the one axis that is kept although it has `λ ≤ 1`.
pub(super) fn axis_weight(lambda: f64) -> f64 {
    (1.0 - lambda.max(1.0).recip()).max(1e-4).sqrt()
}

pub(super) fn check_settings(ridge: Option<f64>, max_dim: usize) -> Result<()> {
    if max_dim == 0 {
        return Err(Error::parameter("max-dim", "must be at least 1"));
    }
    match ridge.filter(|ridge| !(*ridge > 0.0 && ridge.is_finite())) {
        Some(ridge) => Err(Error::parameter("ridge", format!("must be positive, not {ridge}"))),
        None => Ok(()),
    }
}
