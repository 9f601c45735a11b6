//! How alike many tracks look, all at once.

use reid_core::{CameraId, Context, Geometry, Matrix, Metric, Result, Rows, Samples, Tracklet};
use reid_linalg::{distance_matrix, dot, multiply_transposed};

/// One code for each track: the mean over its frames.
#[derive(Debug, Clone)]
pub(crate) struct Codes<'a> {
    pub(crate) codes: Matrix,
    cameras: Vec<Option<CameraId>>,
    /// Where codes are not points in space, so that only their metric can compare them.
    opaque: Option<&'a dyn Metric>,
}

impl<'a> Codes<'a> {
    /// `frames` are codes of `metric`, and `tracks` numbers the track of each from 0, without gaps.
    pub(crate) fn new(frames: &Samples<'_>, tracks: &[usize], metric: &'a dyn Metric) -> Self {
        let opaque = if_opaque(metric);
        let count = tracks.iter().max().map_or(0, |last| last + 1);
        let mut cameras = vec![None; count];
        tracks.iter().zip(frames.iter()).for_each(|(&track, one)| cameras[track] = one.camera());
        let codes = means(frames.rows(), tracks, count);
        let codes = if opaque.is_none() { at_unit_length(codes) } else { codes };
        Self { codes, cameras, opaque }
    }

    pub(crate) fn of_tracklets(
        tracklets: &[&Tracklet],
        opaque: Option<&'a dyn Metric>,
    ) -> Result<Self> {
        let dim = tracklets.first().map_or(1, |own| own.code().len());
        let codes =
            Matrix::new(tracklets.iter().flat_map(|own| own.code()).copied().collect(), dim)?;
        Ok(Self {
            codes: if opaque.is_none() { at_unit_length(codes) } else { codes },
            cameras: tracklets.iter().map(|own| camera_of(own)).collect(),
            opaque,
        })
    }

    /// The likeness of each track of `rows` to each of `columns`: the cosine, or else the negative
    /// distance. Only differences of likeness mean something.
    pub(crate) fn likeness(
        &self,
        rows: &[usize],
        columns: &[usize],
        cx: &Context,
    ) -> Result<Matrix> {
        cx.check_cancelled()?;
        let codes = [rows, columns].map(|tracks| self.codes.view().select(tracks));
        let Some(metric) = self.opaque else {
            return Ok(multiply_transposed(codes[0].view(), codes[1].view()));
        };
        let cameras =
            [rows, columns].map(|tracks| Vec::from_iter(tracks.iter().map(|&at| self.cameras[at])));
        let side = |side: usize| {
            let samples = Samples::new(&codes[side]).with_layout(metric.code_layout())?;
            samples.with_cameras(&cameras[side])
        };
        let mut likeness = distance_matrix(metric, &side(0)?, &side(1)?, cx)?;
        likeness.as_mut_slice().iter_mut().for_each(|value| *value = -*value);
        Ok(likeness)
    }
}

/// `metric`, if its codes are not points in space.
pub(crate) fn if_opaque(metric: &dyn Metric) -> Option<&dyn Metric> {
    (metric.geometry() != Geometry::SquaredEuclidean).then_some(metric)
}

/// The camera as a metric takes it: none if it has no name.
pub(crate) fn camera_of(tracklet: &Tracklet) -> Option<CameraId> {
    (!tracklet.camera().is_empty()).then(|| tracklet.camera_id())
}

/// The mean of the rows of each of `count` groups.
pub(crate) fn means(rows: Rows<'_>, groups: &[usize], count: usize) -> Matrix {
    let mut sizes = vec![0.0_f32; count];
    groups.iter().for_each(|&group| sizes[group] += 1.0);
    let mut means = Matrix::zeros(count, rows.ncols());
    for (row, &group) in rows.iter().zip(groups) {
        let share = sizes[group].recip();
        means.row_mut(group).iter_mut().zip(row).for_each(|(mean, value)| *mean += share * value);
    }
    means
}

pub(crate) fn at_unit_length(mut rows: Matrix) -> Matrix {
    let dim = rows.ncols();
    rows.as_mut_slice().chunks_exact_mut(dim).for_each(normalize);
    rows
}

pub(crate) fn normalize(code: &mut [f32]) {
    let scale = dot(code, code).sqrt().recip();
    if scale.is_finite() {
        code.iter_mut().for_each(|value| *value *= scale);
    }
}

pub(crate) fn transposed(matrix: &Matrix) -> Matrix {
    const TILE: usize = 32;
    let mut flipped = Matrix::zeros(matrix.ncols(), matrix.nrows());
    for start in (0..matrix.nrows()).step_by(TILE) {
        for column in 0..matrix.ncols() {
            let cells = flipped.row_mut(column)[start..].iter_mut().take(TILE);
            cells.zip(start..).for_each(|(cell, row)| *cell = matrix.row(row)[column]);
        }
    }
    flipped
}
