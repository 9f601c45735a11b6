//! One person as one camera saw them.

use reid_core::{CameraId, Error, ImageView, Result};

/// A crop, or the crops of one track.
#[derive(Debug, Clone)]
pub struct Sighting<'a> {
    pub(super) frames: Vec<ImageView<'a>>,
    pub(super) camera: Option<CameraId>,
}

impl<'a> Sighting<'a> {
    /// A single crop.
    pub fn new(crop: ImageView<'a>) -> Self {
        Self { frames: vec![crop], camera: None }
    }

    /// The crops of a track. Fails if there are none.
    ///
    /// In a query, put first the one that should meet the candidates in the first stage.
    pub fn track(frames: impl IntoIterator<Item = ImageView<'a>>) -> Result<Self> {
        let frames: Vec<_> = frames.into_iter().collect();
        if frames.is_empty() {
            return Err(Error::input("a track needs at least one frame"));
        }
        Ok(Self { frames, camera: None })
    }

    /// Names the camera, for first stages that have a metric for each pair of cameras.
    #[must_use]
    pub fn with_camera(mut self, camera: Option<CameraId>) -> Self {
        self.camera = camera;
        self
    }
}

/// At most `most` of `items`, evenly spaced from the first to the last.
pub(super) fn evenly_spaced<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most);
    let gaps = count.saturating_sub(1).max(1);
    (0..count).map(|step| items[(step * (items.len() - 1) + gaps / 2) / gaps]).collect()
}
