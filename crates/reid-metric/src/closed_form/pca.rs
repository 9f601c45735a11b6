//! Principal component analysis, through the Gram matrix.

use reid_core::{Component, Context, Metric, MetricLearner, Result, TrainingSet};
use reid_linalg::Mat;

use crate::LinearMetric;

/// Keeps the directions in which the rows vary most. It needs no labels.
#[derive(Debug, Clone)]
pub struct Pca {
    dim: usize,
}

impl Pca {
    /// Keeps `dim` directions, or as many as the data has.
    pub fn new(dim: usize) -> Self {
        Self { dim }
    }
}

impl Component for Pca {}

impl MetricLearner for Pca {
    fn fit(&self, data: &TrainingSet<'_>, _: &Context) -> Result<Box<dyn Metric>> {
        let mut rows = Mat::from_rows(data.samples().rows());
        let count = rows.nrows();
        let mean = Mat::from_fn(1, count, |_, _| 1.0 / count as f64).times(&rows);
        for row in 0..count {
            rows.row_mut(row).iter_mut().zip(mean.row(0)).for_each(|(value, mean)| *value -= mean);
        }
        let eigen = rows.gram().eigen()?;
        let eigen = eigen.above(1e-9 * eigen.values.last().copied().unwrap_or(0.0));
        let leading = eigen.select(0..self.dim.min(eigen.values.len()));
        let axes = leading.scaled_vectors(|value| value.sqrt().recip()).transposed_times(&rows);
        Ok(Box::new(LinearMetric::new(axes.to_matrix())?))
    }
}
