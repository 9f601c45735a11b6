//! One person as one camera saw them.

use reid_core::{CameraId, Error, ImageView, Result};

use crate::{Appearance, Query};

/// A crop, or the crops of one track: a [`Query`] that is known to hold no embeddings. Each
/// converts into the other with `try_from`.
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

/// Fails if the query has no frames, or has embeddings.
impl<'a> TryFrom<Query<'a>> for Sighting<'a> {
    type Error = Error;

    fn try_from(query: Query<'a>) -> Result<Self> {
        let crops = query.frames.iter().map(|frame| match *frame {
            Appearance::Crop(crop) => Ok(crop),
            _ => Err(Error::input("refining needs crops, not embeddings")),
        });
        Ok(Self::track(crops.collect::<Result<Vec<_>>>()?)?.with_camera(query.camera_id()))
    }
}

/// Fails if the sighting has a camera, since a [`CameraId`] does not keep the name that a query needs.
impl<'a> TryFrom<Sighting<'a>> for Query<'a> {
    type Error = Error;

    fn try_from(sighting: Sighting<'a>) -> Result<Self> {
        match sighting.camera {
            Some(_) => Err(Error::input(
                "a query needs its camera's name: convert without a camera, then call `with_camera`",
            )),
            None => Ok(Self::track(sighting.frames)),
        }
    }
}

/// At most `most` of `items`, evenly spaced from the first to the last.
pub(super) fn evenly_spaced<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most);
    let gaps = count.saturating_sub(1).max(1);
    (0..count).map(|step| items[(step * (items.len() - 1) + gaps / 2) / gaps]).collect()
}
