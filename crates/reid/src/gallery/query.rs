//! What a program shows to a gallery.

use reid_core::{CameraId, Time};

use crate::model::Appearance;

/// The person to look for: one [`Appearance`], which converts into it, or a track of them.
#[derive(Debug, Clone)]
pub struct Query<'a> {
    pub(crate) frames: Vec<Appearance<'a>>,
    pub(super) camera: Option<String>,
    pub(super) time: Option<Time>,
}

impl<'a> Query<'a> {
    /// One crop or embedding.
    pub fn new(appearance: impl Into<Appearance<'a>>) -> Self {
        Self::track([appearance])
    }

    /// Several frames of one person. The distance to an item is the mean over the frames.
    pub fn track(frames: impl IntoIterator<Item = impl Into<Appearance<'a>>>) -> Self {
        Self { frames: frames.into_iter().map(Into::into).collect(), camera: None, time: None }
    }

    /// Names the camera that saw the person, for camera means, camera-pair metrics and travel times.
    #[must_use]
    pub fn with_camera(mut self, camera: impl Into<String>) -> Self {
        self.camera = Some(camera.into());
        self
    }

    /// Says when the person was seen, so that the model's [`TravelTimes`](crate::TravelTimes) join
    /// a search for the nearest: each hit's distance gains their [cost](crate::TravelTimes::cost),
    /// and may fall below 0. Name the camera too.
    ///
    /// [`identify`](crate::Gallery::identify) and the second stage of [`two_stage`](crate::two_stage)
    /// go by looks alone.
    #[must_use]
    pub fn with_time(mut self, time: impl Into<Time>) -> Self {
        self.time = Some(time.into());
        self
    }

    pub(crate) fn camera_id(&self) -> Option<CameraId> {
        self.camera.as_deref().map(CameraId::named)
    }
}

impl<'a, T: Into<Appearance<'a>>> From<T> for Query<'a> {
    fn from(appearance: T) -> Self {
        Self::new(appearance)
    }
}
