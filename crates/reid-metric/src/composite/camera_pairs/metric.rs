//! The fitted adjustments of [`CameraPairs`](super::CameraPairs).

use std::collections::BTreeMap;

use reid_core::{
    CameraId, Component, Context, Layout, Matrix, Metric, Registry, Result, Rows, Sample, Samples,
    Side, State,
};
use reid_linalg::{dot, multiply_transposed, squared_distance};

pub(crate) const KIND: &str = "camera-pairs";

/// How the first numbers of a code change between two cameras.
#[derive(Debug)]
pub(super) struct Transition {
    /// One row: the expected code in the first camera less that in the second.
    pub(super) offset: Matrix,
    pub(super) map: Matrix,
}

#[derive(Debug)]
pub(super) struct PairMetric {
    rotation: Matrix,
    /// The lower camera comes first.
    transitions: BTreeMap<[CameraId; 2], Transition>,
    layout: Layout,
}

impl PairMetric {
    pub(super) fn new(rotation: Matrix, transitions: BTreeMap<[CameraId; 2], Transition>) -> Self {
        Self { layout: Layout::vector(rotation.nrows()), rotation, transitions }
    }

    fn distance(&self, a: Sample<'_>, b: Sample<'_>, gap: &mut Vec<f32>) -> f32 {
        let (a, b) = if a.camera() <= b.camera() { (a, b) } else { (b, a) };
        let cameras = a.camera().zip(b.camera());
        let (a, b) = (a.values(), b.values());
        let Some(Transition { offset, map }) =
            cameras.and_then(|(from, to)| self.transitions.get(&[from, to]))
        else {
            return squared_distance(a, b);
        };
        gap.clear();
        gap.extend(a.iter().zip(b).zip(offset.row(0)).map(|((a, b), offset)| a - b - offset));
        let adjusted: f32 = map.iter().map(|row| dot(row, gap).powi(2)).sum();
        adjusted + squared_distance(&a[gap.len()..], &b[gap.len()..])
    }
}

pub(crate) fn load(state: &State, _: &Registry) -> Result<Box<dyn Metric>> {
    let cameras: Vec<CameraId> = state.parameter("cameras")?;
    let (rotation, stacked) = (state.tensor("rotation")?, state.tensor("transitions")?);
    let ((pairs, odd), dim) = (cameras.as_chunks::<2>(), stacked.ncols());
    if rotation.nrows() != rotation.ncols()
        || !(1..=rotation.nrows()).contains(&dim)
        || !odd.is_empty()
        || stacked.nrows() != pairs.len() * (dim + 1)
    {
        return Err(state.damaged("its cameras and tensors do not fit each other"));
    }
    for tensor in [rotation, stacked] {
        tensor.view().check_finite().map_err(|error| state.damaged(error))?;
    }
    let transitions = pairs.iter().enumerate().map(|(index, &pair)| {
        let rows = stacked.view().slice(index * (dim + 1)..(index + 1) * (dim + 1));
        let (offset, map) = (Rows::single(rows.row(0)), rows.slice(1..dim + 1));
        (pair, Transition { offset: offset.to_matrix(), map: map.to_matrix() })
    });
    Ok(Box::new(PairMetric::new(rotation.clone(), transitions.collect())))
}

impl Component for PairMetric {
    fn to_state(&self) -> Result<State> {
        let dim = self.transitions.values().next().map_or(1, |first| first.map.ncols());
        let mut stacked = Matrix::zeros(0, dim);
        for Transition { offset, map } in self.transitions.values() {
            stacked.append(offset.view())?;
            stacked.append(map.view())?;
        }
        let cameras: Vec<CameraId> = self.transitions.keys().flatten().copied().collect();
        Ok(State::new(KIND, 1)
            .with_parameter("cameras", cameras)
            .with_tensor("rotation", self.rotation.clone())
            .with_tensor("transitions", stacked))
    }
}

impl Metric for PairMetric {
    fn input_dim(&self) -> usize {
        self.layout.dim()
    }

    fn code_layout(&self) -> &Layout {
        &self.layout
    }

    fn encode(&self, descriptors: &Samples<'_>, _side: Side, _cx: &Context) -> Result<Matrix> {
        descriptors.check_dim(self.input_dim())?;
        descriptors.rows().check_finite()?;
        Ok(multiply_transposed(descriptors.rows(), self.rotation.view()))
    }

    fn distances(&self, query: Sample<'_>, gallery: &Samples<'_>, out: &mut [f32]) -> Result<()> {
        gallery.check_comparable(query, self.input_dim(), out)?;
        let mut gap = Vec::new();
        for (out, item) in out.iter_mut().zip(gallery.iter()) {
            *out = self.distance(query, item, &mut gap);
        }
        Ok(())
    }
}
