//! Principal component analysis.

use reid_core::{Component, Context, Error, Metric, MetricLearner, Needs, Result, TrainingSet};
use reid_linalg::Mat;

use super::RandomizedPca;
use crate::Chain;
use crate::span::{MAX_ORDER, Span};

/// Keeps the directions in which the rows vary most. It needs no labels.
///
/// It decomposes the covariance or the Gram matrix, whichever is smaller. With more than 6,000 of
/// both rows and columns, [`RandomizedPca`] finds the directions instead. Put it before another
/// learner with [`Chain`].
///
/// ```
/// use reid_core::{Context, Rows, Samples, Side, TrainingSet};
/// use reid_metric::{MetricLearner, Pca};
///
/// let rows = Samples::new(Rows::new(&[-3.0, -4.0, 0.0, 0.0, 3.0, 4.0], 2)?);
/// let metric = Pca::new(1).fit(&TrainingSet::unlabeled(rows.clone())?, &Context::new())?;
/// let codes = metric.encode(&rows, Side::Gallery, &Context::new())?;
/// assert!((codes.row(2)[0].abs() - 5.0).abs() < 1e-5);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Pca {
    dim: usize,
    whitening: bool,
}

impl Pca {
    /// Keeps `dim` directions, or as many as the data has.
    pub fn new(dim: usize) -> Self {
        Self { dim, whitening: false }
    }

    /// Whether to scale each direction to unit variance. Off by default.
    ///
    /// Keep far fewer directions than there are rows: whitened in their whole span, all training
    /// rows are equally far apart.
    #[must_use]
    pub fn with_whitening(mut self, whitening: bool) -> Self {
        self.whitening = whitening;
        self
    }
}

impl Component for Pca {}

impl MetricLearner for Pca {
    fn needs(&self) -> Needs {
        Needs::new().without_labels()
    }

    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        if self.dim == 0 {
            return Err(Error::parameter("pca", "must keep at least one dimension"));
        }
        cx.check_cancelled()?;
        let rows = data.samples().rows();
        if rows.nrows().min(rows.ncols()) > MAX_ORDER {
            return Chain::new(RandomizedPca::new(self.dim), self.clone()).fit(data, cx);
        }
        let span = Span::principal(rows, self.dim)?;
        let x = span.coordinates();
        let deviation = |axis: usize| {
            let squares: f64 = (0..x.nrows()).map(|row| x[(row, axis)].powi(2)).sum();
            (squares / (x.nrows() - 1) as f64).sqrt()
        };
        let scale = |axis| if self.whitening { deviation(axis).recip() } else { span.unit() };
        let scales: Vec<f64> = (0..span.dim()).map(scale).collect();
        span.metric(&Mat::identity(span.dim()).scale_columns(&scales))
    }
}
