//! The distance that learns nothing.

use reid_core::{
    Component, Context, Geometry, Layout, Metric, MetricLearner, Needs, Registry, Result, Sample,
    Samples, State, TrainingSet,
};

/// The squared Euclidean distance between descriptors. It needs no labels and no rows.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Euclidean {}

impl Euclidean {
    /// The learner.
    pub fn new() -> Self {
        Self {}
    }

    pub(super) fn load(state: &State, _: &Registry) -> Result<Box<dyn Metric>> {
        Ok(Box::new(Plain(state.parameter("layout")?)))
    }
}

impl Component for Euclidean {}

impl MetricLearner for Euclidean {
    fn needs(&self) -> Needs {
        Needs::new().without_labels()
    }

    fn fit(&self, data: &TrainingSet<'_>, _: &Context) -> Result<Box<dyn Metric>> {
        Ok(Box::new(Plain(data.samples().layout().clone())))
    }
}

#[derive(Debug)]
struct Plain(Layout);

impl Component for Plain {
    fn to_state(&self) -> Result<State> {
        Ok(State::new("euclidean", 1).with_parameter("layout", self.0.clone()))
    }
}

impl Metric for Plain {
    fn input_dim(&self) -> usize {
        self.0.dim()
    }

    fn code_layout(&self) -> &Layout {
        &self.0
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        gallery.check_comparable(query, self.0.dim(), out)?;
        reid_linalg::squared_distances(query.values(), gallery.rows(), out);
        Ok(())
    }

    fn geometry(&self) -> Geometry {
        Geometry::SquaredEuclidean
    }
}
