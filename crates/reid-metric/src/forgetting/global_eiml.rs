//! What is left of query-specific EIML without its training rows: the same axes for every query.

use reid_core::{
    Component, Layout, Matrix, Metric, Registry, Result, Rows, Sample, Samples, State,
};
use reid_linalg::{multiply, squared_distances};

use crate::closed_form::PerQuery;

pub(crate) const KIND: &str = "global-eiml";

/// Unlike a linear metric, it projects when it compares. So the codes are still those of [`PerQuery`].
#[derive(Debug)]
struct GlobalEiml {
    /// One column for each axis.
    axes: Matrix,
    layout: Layout,
}

pub(super) fn in_place_of(per_query: &State) -> Result<State> {
    Ok(state_of(PerQuery::from_state(per_query)?.global_axes))
}

fn state_of(axes: Matrix) -> State {
    State::new(KIND, 1).with_tensor("axes", axes)
}

pub(crate) fn load(state: &State, _: &Registry) -> Result<Box<dyn Metric>> {
    let axes = state.tensor("axes")?.clone();
    if axes.as_slice().is_empty() {
        return Err(state.damaged("it has no axes"));
    }
    axes.view().check_finite().map_err(|error| state.damaged(error))?;
    Ok(Box::new(GlobalEiml { layout: Layout::vector(axes.nrows()), axes }))
}

impl Component for GlobalEiml {
    fn to_state(&self) -> Result<State> {
        Ok(state_of(self.axes.clone()))
    }
}

impl Metric for GlobalEiml {
    fn input_dim(&self) -> usize {
        self.layout.dim()
    }

    fn code_layout(&self) -> &Layout {
        &self.layout
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        gallery.check_comparable(query, self.layout.dim(), out)?;
        let query = multiply(Rows::single(query.values()), self.axes.view());
        squared_distances(query.row(0), multiply(gallery.rows(), self.axes.view()).view(), out);
        Ok(())
    }
}
