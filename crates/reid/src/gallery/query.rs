//! What a program shows to a gallery.

use reid_core::{CameraId, Image, ImageView};

/// One look at a person. Views, images and slices of numbers convert into it.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Appearance<'a> {
    /// The pixels of a detection.
    Crop(ImageView<'a>),
    /// The output of your own network, to which the model's metric is still to be applied.
    Embedding(&'a [f32]),
}

impl<'a> From<ImageView<'a>> for Appearance<'a> {
    fn from(crop: ImageView<'a>) -> Self {
        Self::Crop(crop)
    }
}

impl<'a> From<&'a Image> for Appearance<'a> {
    fn from(crop: &'a Image) -> Self {
        Self::Crop(crop.view())
    }
}

impl<'a> From<&'a [f32]> for Appearance<'a> {
    fn from(embedding: &'a [f32]) -> Self {
        Self::Embedding(embedding)
    }
}

impl<'a, const N: usize> From<&'a [f32; N]> for Appearance<'a> {
    fn from(embedding: &'a [f32; N]) -> Self {
        Self::Embedding(embedding)
    }
}

impl<'a> From<&'a Vec<f32>> for Appearance<'a> {
    fn from(embedding: &'a Vec<f32>) -> Self {
        Self::Embedding(embedding)
    }
}

/// The person to look for: one [`Appearance`], which converts into it, or a track of them.
#[derive(Debug, Clone)]
pub struct Query<'a> {
    pub(crate) frames: Vec<Appearance<'a>>,
    pub(super) camera: Option<String>,
}

impl<'a> Query<'a> {
    /// One crop or embedding.
    pub fn new(appearance: impl Into<Appearance<'a>>) -> Self {
        Self::track([appearance])
    }

    /// Several frames of one person. The distance to an item is the mean over the frames.
    pub fn track(frames: impl IntoIterator<Item = impl Into<Appearance<'a>>>) -> Self {
        Self { frames: frames.into_iter().map(Into::into).collect(), camera: None }
    }

    /// Names the camera that saw the person, for camera-pair metrics and for thresholds.
    #[must_use]
    pub fn with_camera(mut self, camera: impl Into<String>) -> Self {
        self.camera = Some(camera.into());
        self
    }

    pub(super) fn camera_id(&self) -> Option<CameraId> {
        self.camera.as_deref().map(CameraId::named)
    }
}

impl<'a, T: Into<Appearance<'a>>> From<T> for Query<'a> {
    fn from(appearance: T) -> Self {
        Self::new(appearance)
    }
}
