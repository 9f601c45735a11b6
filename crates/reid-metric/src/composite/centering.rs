//! The fitted normalization of GOG (Matsukawa et al. 2016), for any descriptor that asks for it.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use reid_core::{
    Component, Context, Geometry, Layout, Matrix, Metric, MetricLearner, Registry, Result, Rows,
    Sample, Samples, Side, State, TrainingSet,
};
use reid_linalg::{dot, squared_distances};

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
    fn fit(&self, data: &TrainingSet<'_>, _cx: &Context) -> Result<Box<dyn Metric>> {
        centered_groups(data.samples().layout().clone(), data.samples().rows())
    }
}

pub(super) fn centered_groups(layout: Layout, rows: Rows<'_>) -> Result<Box<dyn Metric>> {
    Ok(Box::new(CenteredGroups::new(layout, mean_row(rows))))
}

pub(crate) fn mean_row(rows: Rows<'_>) -> Matrix {
    let mut sums = vec![0.0; rows.ncols()];
    for row in rows.iter() {
        sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
    }
    Matrix::from_fn(1, sums.len(), |_, column| (sums[column] / rows.nrows().max(1) as f64) as f32)
}

pub(crate) fn centered_rows(mut rows: Matrix, mean: &Matrix) -> Matrix {
    for row in rows.as_mut_slice().chunks_exact_mut(mean.ncols()) {
        row.iter_mut().zip(mean.row(0)).for_each(|(value, mean)| *value -= mean);
    }
    rows
}

#[derive(Debug)]
struct CenteredGroups {
    input_layout: Layout,
    code_layout: Layout,
    mean: Matrix,
    /// The length and the columns of each.
    groups: Vec<(f32, Vec<Range<usize>>)>,
}

impl CenteredGroups {
    fn new(input_layout: Layout, mean: Matrix) -> Self {
        let mut groups: BTreeMap<&str, (_, Vec<_>)> = BTreeMap::new();
        for (block, columns) in input_layout.iter() {
            if let Some(length) = block.centered_length() {
                groups.entry(block.group()).or_insert((length, Vec::new())).1.push(columns);
            }
        }
        let groups = groups.into_values().collect();
        let centered =
            input_layout.blocks().iter().map(|block| block.clone().with_centered_length(None));
        Self { code_layout: Layout::new(centered), input_layout, mean, groups }
    }

    fn normalize(&self, row: &mut [f32]) {
        let mean = self.mean.row(0);
        for (length, group) in &self.groups {
            let mut squares = 0.0;
            for columns in group {
                for (value, mean) in row[columns.clone()].iter_mut().zip(&mean[columns.clone()]) {
                    *value -= mean;
                }
                squares += f64::from(dot(&row[columns.clone()], &row[columns.clone()]));
            }
            let scale = if squares > 0.0 { f64::from(*length) / squares.sqrt() } else { 0.0 };
            for columns in group {
                for value in &mut row[columns.clone()] {
                    *value = (f64::from(*value) * scale) as f32;
                }
            }
        }
    }
}

pub(super) fn load(state: &State, _: &Registry) -> Result<Box<dyn Metric>> {
    let (layout, mean): (Layout, _) = (state.parameter("layout")?, state.tensor("mean")?);
    if layout.dim() == 0 || (mean.nrows(), mean.ncols()) != (1, layout.dim()) {
        return Err(state.damaged("the mean does not fit the layout"));
    }
    mean.view().check_finite().map_err(|error| state.damaged(error))?;
    Ok(Box::new(CenteredGroups::new(layout, mean.clone())))
}

impl Component for CenteredGroups {
    fn to_state(&self) -> Result<State> {
        let state = State::new(KIND, 1).with_parameter("layout", self.input_layout.clone());
        Ok(state.with_tensor("mean", self.mean.clone()))
    }
}

impl Metric for CenteredGroups {
    fn input_dim(&self) -> usize {
        self.input_layout.dim()
    }

    fn code_layout(&self) -> &Layout {
        &self.code_layout
    }

    fn encode(&self, descriptors: &Samples<'_>, _side: Side, _cx: &Context) -> Result<Matrix> {
        descriptors.check_dim(self.input_dim())?;
        descriptors.rows().check_finite()?;
        let mut codes = descriptors.rows().to_matrix();
        codes.as_mut_slice().par_chunks_mut(self.input_dim()).for_each(|row| self.normalize(row));
        Ok(codes)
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
