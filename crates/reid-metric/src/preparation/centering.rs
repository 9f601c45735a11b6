//! The fitted normalization of GOG (Matsukawa et al. 2016), for any descriptor that asks for it.

use reid_core::{
    Component, Context, Geometry, Layout, Matrix, Metric, MetricLearner, Needs, Registry, Result,
    Rows, Sample, Samples, Side, State, TrainingSet,
};
use reid_linalg::squared_distances;

use super::groups::Groups;
use crate::rows::mean_row;

pub(super) const KIND: &str = "group-centering";

/// Takes the training mean from each group of blocks, and scales the group to a fixed length:
/// `length (x - mean) / |x - mean|`. Without training rows, the mean is 0.
///
/// Only blocks that [ask for it](reid_core::Block::centered_length) change. Log-Euclidean
/// descriptors such as GOG (Matsukawa et al., CVPR 2016) share a large offset, which would
/// otherwise decide their length. Labels are not used.
///
/// ```
/// use reid_core::{Block, Context, Layout, Rows, Samples, Side, TrainingSet};
/// use reid_metric::{GroupCentering, MetricLearner};
///
/// let layout = Layout::new([Block::vector(2).with_centered_length(1.0), Block::vector(1)]);
/// let rows = Rows::new(&[13.0, 14.0, 1.0, 7.0, 6.0, 2.0], 3)?;
/// let samples = Samples::new(rows).with_layout(&layout)?;
/// let cx = Context::new();
/// let step = GroupCentering::new().fit(&TrainingSet::unlabeled(samples.clone())?, &cx)?;
/// assert_eq!(step.encode(&samples, Side::Gallery, &cx)?.row(0), [0.6, 0.8, 1.0]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct GroupCentering;

impl GroupCentering {
    /// The step, which has no parameters.
    pub fn new() -> Self {
        Self
    }
}

impl Component for GroupCentering {}

impl MetricLearner for GroupCentering {
    fn needs(&self) -> Needs {
        Needs::new().without_labels()
    }

    fn fit(&self, data: &TrainingSet<'_>, _cx: &Context) -> Result<Box<dyn Metric>> {
        centered_groups(data.samples().layout().clone(), data.samples().rows())
    }
}

pub(super) fn centered_groups(layout: Layout, rows: Rows<'_>) -> Result<Box<dyn Metric>> {
    Ok(Box::new(CenteredGroups { groups: Groups::new(layout), mean: mean_row(rows) }))
}

#[derive(Debug)]
struct CenteredGroups {
    groups: Groups,
    mean: Matrix,
}

pub(super) fn load(state: &State, _: &Registry) -> Result<Box<dyn Metric>> {
    let (layout, mean): (Layout, _) = (state.parameter("layout")?, state.tensor("mean")?);
    if layout.dim() == 0 || (mean.nrows(), mean.ncols()) != (1, layout.dim()) {
        return Err(state.damaged("the mean does not fit the layout"));
    }
    mean.view().check_finite().map_err(|error| state.damaged(error))?;
    Ok(Box::new(CenteredGroups { groups: Groups::new(layout), mean: mean.clone() }))
}

impl Component for CenteredGroups {
    fn to_state(&self) -> Result<State> {
        let state = State::new(KIND, 1).with_parameter("layout", self.groups.input_layout.clone());
        Ok(state.with_tensor("mean", self.mean.clone()))
    }
}

impl Metric for CenteredGroups {
    fn input_dim(&self) -> usize {
        self.groups.input_layout.dim()
    }

    fn code_layout(&self) -> &Layout {
        &self.groups.code_layout
    }

    fn encode(&self, descriptors: &Samples<'_>, _side: Side, _cx: &Context) -> Result<Matrix> {
        self.groups.normalize(descriptors, |_| self.mean.row(0))
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        gallery.check_comparable(query, self.input_dim(), out)?;
        squared_distances(query.values(), gallery.rows(), out);
        Ok(())
    }

    fn geometry(&self) -> Geometry {
        Geometry::SquaredEuclidean
    }
}
