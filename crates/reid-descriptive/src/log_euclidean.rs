//! SPD matrices as plain vectors (Arsigny, Fillard, Pennec and Ayache 2006).

use std::f64::consts::SQRT_2;

use reid_core::{
    Component, Context, Geometry, Layout, Matrix, Metric, MetricLearner, Needs, Registry, Result,
    Sample, Samples, Side, State, TrainingSet,
};
use reid_linalg::Mat;
use reid_linalg::lanes::triangle;

use crate::factor::{SpdBlocks, factor, not_positive_definite};

/// Maps each SPD block to its matrix logarithm, so that the distance is `Σ |log A - log B|²` over
/// the blocks, in the Frobenius norm (Arsigny, Fillard, Pennec and Ayache 2006).
///
/// A code lists each logarithm's lower triangle, with the entries off the diagonal times `√2`.
/// Codes are plain vectors: a vector index can hold them, and another learner can be chained after
/// this one. It needs no labels and no rows.
///
/// ```
/// use reid_core::{Block, Context, Layout, MetricLearner, Rows, Samples, Side, TrainingSet};
/// use reid_descriptive::LogEuclidean;
///
/// let rows = Rows::new(&[1.0, 0.0, 0.0, 8.0], 4)?;
/// let samples = Samples::new(rows).with_layout(&Layout::new([Block::spd(2)]))?;
/// let cx = Context::new();
/// let map = LogEuclidean::new().fit(&TrainingSet::unlabeled(samples.clone())?, &cx)?;
/// let codes = map.encode(&samples, Side::Gallery, &cx)?;
/// assert!((codes.row(0)[2] - 8_f32.ln()).abs() < 1e-6);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct LogEuclidean {}

impl LogEuclidean {
    pub(crate) const KIND: &str = "log-euclidean";

    /// The learner.
    pub fn new() -> Self {
        Self {}
    }

    pub(crate) fn load(state: &State, _: &Registry) -> Result<Box<dyn Metric>> {
        let blocks = SpdBlocks::new(state.parameter("layout")?);
        Ok(Box::new(LogMap(blocks.map_err(|error| state.damaged(error))?)))
    }
}

impl Component for LogEuclidean {}

impl MetricLearner for LogEuclidean {
    fn needs(&self) -> Needs {
        Needs::new().without_labels().with_raw_descriptors()
    }

    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        cx.check_cancelled()?;
        Ok(Box::new(LogMap(SpdBlocks::new(data.samples().layout().clone())?)))
    }
}

#[derive(Debug)]
struct LogMap(SpdBlocks);

impl Component for LogMap {
    fn to_state(&self) -> Result<State> {
        Ok(State::new(LogEuclidean::KIND, 1).with_parameter("layout", self.0.descriptor.clone()))
    }
}

impl Metric for LogMap {
    fn input_dim(&self) -> usize {
        self.0.descriptor.dim()
    }

    fn code_layout(&self) -> &Layout {
        &self.0.code
    }

    fn encode(&self, descriptors: &Samples<'_>, _: Side, cx: &Context) -> Result<Matrix> {
        self.0.encode(descriptors, cx, write_logarithm)
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        gallery.check_comparable(query, self.0.code.dim(), out)?;
        reid_linalg::squared_distances(query.values(), gallery.rows(), out);
        Ok(())
    }

    fn geometry(&self) -> Geometry {
        Geometry::SquaredEuclidean
    }
}

fn write_logarithm(matrix: &[f32], order: usize, out: &mut [f64]) -> Result<()> {
    // Factoring refuses what is not symmetric, as the Förstner distance does.
    factor(matrix, order, out)?;
    let eigen = Mat::from_fn(order, order, |i, j| matrix[i * order + j].into()).eigen()?;
    if eigen.values[0] <= 0.0 {
        return Err(not_positive_definite());
    }
    let logarithm = eigen.map(f64::ln);
    for i in 0..order {
        for j in 0..=i {
            out[triangle(i) + j] = logarithm[(i, j)] * if i == j { 1.0 } else { SQRT_2 };
        }
    }
    Ok(())
}
