//! The descriptive model's distance (Hirzer 2014, equations 3.3 and 3.4).

use pulp::Arch;
use reid_core::{
    Component, Context, Error, Layout, Matrix, Metric, MetricLearner, Needs, Registry, Result,
    Sample, Samples, Side, State, TrainingSet,
};

use crate::factor::{SpdBlocks, factor};
use crate::search::Search;

/// The mean of the [Förstner distances](crate::forstner_distance) between the SPD blocks of two
/// descriptors (Hirzer 2014, equations 3.3 and 3.4).
///
/// It reads only the layout of the training set, and needs no labels and no rows. Encoding factors
/// each matrix, so a search factors nothing. Distances are right to about four digits.
///
/// ```
/// use reid_core::{Block, Context, Layout, MetricLearner, Rows, Samples, Side, TrainingSet};
/// use reid_descriptive::Forstner;
///
/// let rows = Rows::new(&[1.0, 0.0, 0.0, 1.0, 2.0, 1.0, 1.0, 2.0], 4)?;
/// let samples = Samples::new(rows).with_layout(&Layout::new([Block::spd(2)]))?;
/// let cx = Context::new();
/// let metric = Forstner::new().fit(&TrainingSet::unlabeled(samples.clone())?, &cx)?;
///
/// let codes = metric.encode(&samples, Side::Gallery, &cx)?;
/// let (codes, mut distances) = (Samples::new(&codes), [0.0; 2]);
/// metric.distances(codes.sample(0), &codes, &mut distances)?;
/// assert!(distances[0] == 0.0 && (distances[1] - 3_f32.ln()).abs() < 1e-4);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Forstner {}

impl Forstner {
    pub(crate) const KIND: &str = "forstner";

    /// The learner.
    pub fn new() -> Self {
        Self {}
    }

    pub(crate) fn load(state: &State, _: &Registry) -> Result<Box<dyn Metric>> {
        let blocks = SpdBlocks::new(state.parameter("layout")?);
        Ok(Box::new(MeanForstner(blocks.map_err(|error| state.damaged(error))?)))
    }
}

impl Component for Forstner {}

impl MetricLearner for Forstner {
    fn needs(&self) -> Needs {
        Needs::new().without_labels().with_raw_descriptors()
    }

    fn fit(&self, data: &TrainingSet<'_>, cx: &Context) -> Result<Box<dyn Metric>> {
        cx.check_cancelled()?;
        Ok(Box::new(MeanForstner(SpdBlocks::new(data.samples().layout().clone())?)))
    }
}

#[derive(Debug)]
struct MeanForstner(SpdBlocks);

impl Component for MeanForstner {
    fn to_state(&self) -> Result<State> {
        Ok(State::new(Forstner::KIND, 1).with_parameter("layout", self.0.descriptor.clone()))
    }
}

impl Metric for MeanForstner {
    fn input_dim(&self) -> usize {
        self.0.descriptor.dim()
    }

    fn code_layout(&self) -> &Layout {
        &self.0.code
    }

    fn encode(&self, descriptors: &Samples<'_>, _: Side, cx: &Context) -> Result<Matrix> {
        self.0.encode(descriptors, cx, factor)
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        gallery.check_comparable(query, self.0.code.dim(), out)?;
        let (query, gallery) = (query.values(), gallery.rows());
        Arch::new().dispatch(Search { blocks: &self.0, query, gallery, out });
        match out.iter().position(|distance| !distance.is_finite()) {
            None => Ok(()),
            Some(row) => Err(Error::input(format!(
                "the query or gallery row {row} is not a code that this metric made"
            ))),
        }
    }
}
