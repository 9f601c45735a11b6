//! Appearances to codes.

use reid_core::{CameraId, Context, Error, ErrorKind, Matrix, Result, Rows, Samples, Side};

use super::Appearance;
use crate::Model;

impl Model {
    /// Fails if this model cannot encode `appearance`, so that the error can name which one.
    pub(crate) fn check_appearance(&self, appearance: Appearance<'_>) -> Result<()> {
        let Appearance::Embedding(embedding) = appearance else { return Ok(()) };
        if self.extractor().is_some() {
            let message = "this model was trained on images, so it cannot take embeddings";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let (given, dim) = (embedding.len(), self.metric().input_dim());
        if given != dim {
            return Err(Error::input(format!("the embedding has {given} numbers, not {dim}")));
        }
        match embedding.iter().find(|value| !value.is_finite()) {
            Some(value) => Err(Error::input(format!("the embedding holds {value}"))),
            None => Ok(()),
        }
    }

    /// One code for each of `appearances`, which have been checked.
    pub(crate) fn codes_of(
        &self,
        appearances: &[Appearance<'_>],
        cameras: &[Option<CameraId>],
        side: Side,
    ) -> Result<Matrix> {
        let (mut crops, mut embeddings) = (Vec::new(), Vec::new());
        for appearance in appearances {
            match *appearance {
                Appearance::Crop(crop) => crops.push(crop),
                Appearance::Embedding(embedding) => embeddings.extend_from_slice(embedding),
            }
        }
        // A model takes one kind only, so a mixed batch ends in the error for its crops.
        if !crops.is_empty() || embeddings.is_empty() {
            return self.embed_with(&crops, &cameras[..crops.len()], side, &Context::new());
        }
        let embeddings = Samples::new(Rows::new(&embeddings, self.metric().input_dim())?);
        self.encode(&embeddings.with_cameras(cameras)?, side, &Context::new())
    }
}
