//! The mean code of some frames, and how alike two of those are.

use reid_core::{CameraId, Metric, Result, Rows, Sample, Samples};
use reid_linalg::dot;

use crate::codes::if_opaque;

/// A weighted mean of codes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Look {
    pub(super) mean: Vec<f32>,
    pub(super) weight: f32,
    /// The one that saw the last of them.
    pub(super) camera: Option<CameraId>,
    length: f32,
    mean_square: f32,
}

impl Look {
    /// One frame of `camera`.
    pub fn of(code: &[f32], camera: Option<CameraId>) -> Self {
        let mean_square = dot(code, code);
        Self { mean: code.to_vec(), weight: 1.0, camera, length: mean_square.sqrt(), mean_square }
    }

    /// The same look, counting as this many frames.
    #[must_use]
    pub fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Takes in the frames of `other`.
    pub fn absorb(&mut self, other: &Self) {
        self.mean.resize(other.mean.len(), 0.0);
        (self.weight, self.camera) = (self.weight + other.weight, other.camera);
        let share = other.weight / self.weight;
        self.mean.iter_mut().zip(&other.mean).for_each(|(own, new)| *own += share * (new - *own));
        self.mean_square += share * (other.mean_square - self.mean_square);
        self.length = dot(&self.mean, &self.mean).sqrt();
    }
}

/// Compares the looks that one metric's codes make.
#[derive(Debug, Clone, Copy)]
pub struct Gauge<'a> {
    /// Where codes are not points in space, so that only their metric can compare them.
    pub(super) opaque: Option<&'a dyn Metric>,
}

impl<'a> Gauge<'a> {
    /// The gauge for the gallery codes of `metric`.
    pub fn of(metric: &'a dyn Metric) -> Self {
        Self { opaque: if_opaque(metric) }
    }

    /// The cosine, or else the negative distance. Only differences of likeness mean something.
    pub(super) fn likeness(self, a: &Look, b: &Look) -> Result<f32> {
        match self.opaque {
            None => Ok(dot(&a.mean, &b.mean) / (a.length * b.length).max(f32::MIN_POSITIVE)),
            Some(_) => Ok(-self.distance(a, b)?),
        }
    }

    /// The model's distance between a frame of the one and a frame of the other, on average.
    pub(super) fn distance(self, a: &Look, b: &Look) -> Result<f32> {
        let Some(metric) = self.opaque else {
            return Ok(a.mean_square + b.mean_square - 2.0 * dot(&a.mean, &b.mean));
        };
        let (cameras, mut distance) = ([b.camera], [0.0]);
        let gallery = Samples::new(Rows::single(&b.mean)).with_layout(metric.code_layout())?;
        let query = Sample::new(&a.mean).with_camera(a.camera);
        metric.distances(query, &gallery.with_cameras(&cameras)?, &mut distance)?;
        Ok(distance[0])
    }
}

/// What frames of one track and what strangers typically reach, which puts likeness on a scale that
/// suits any model.
#[derive(Debug, Clone, Copy)]
pub(super) struct Norms {
    pub(super) stranger: f32,
    pub(super) same_track: f32,
}

impl Norms {
    /// 0 for typical strangers, and 1 for neighbors within a track.
    pub(super) fn sameness(self, likeness: f32) -> f32 {
        (likeness - self.stranger) / (self.same_track - self.stranger).max(1e-6)
    }
}
