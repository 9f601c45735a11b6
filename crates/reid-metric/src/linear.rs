//! The metric that most learners return.

use reid_core::{
    Component, Context, Error, Geometry, Layout, Matrix, Metric, Registry, Result, Sample, Samples,
    Side, State,
};

/// The distance `|L'(x - z)|²`. Codes are `L'x`, so search is fast.
#[derive(Debug, Clone)]
pub struct LinearMetric {
    axes: Matrix,
    layout: Layout,
}

impl LinearMetric {
    /// The metric that projects on each row of `axes`.
    pub fn new(axes: Matrix) -> Result<Self> {
        if axes.as_slice().is_empty() {
            return Err(Error::input("a linear metric needs at least one axis"));
        }
        axes.view().check_finite()?;
        Ok(Self { layout: Layout::vector(axes.nrows()), axes })
    }

    pub(crate) fn load(state: &State, _: &Registry) -> Result<Box<dyn Metric>> {
        Ok(Box::new(Self::new(state.tensor("axes")?.clone())?))
    }
}

impl Component for LinearMetric {
    fn to_state(&self) -> Result<State> {
        Ok(State::new("linear", 1).with_tensor("axes", self.axes.clone()))
    }
}

impl Metric for LinearMetric {
    fn input_dim(&self) -> usize {
        self.axes.ncols()
    }

    fn code_layout(&self) -> &Layout {
        &self.layout
    }

    fn encode(&self, descriptors: &Samples<'_>, _: Side, _: &Context) -> Result<Matrix> {
        descriptors.check_dim(self.input_dim())?;
        descriptors.rows().check_finite()?;
        Ok(reid_linalg::multiply_transposed(descriptors.rows(), self.axes.view()))
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        gallery.check_comparable(query, self.layout.dim(), out)?;
        reid_linalg::squared_distances(query.values(), gallery.rows(), out);
        Ok(())
    }

    fn geometry(&self) -> Geometry {
        Geometry::SquaredEuclidean
    }
}
