//! One look at a person, and its code.

use reid_core::{
    CameraId, Context, Error, ErrorKind, Image, ImageView, Matrix, Result, Rows, Samples, Side,
};

use super::Model;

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
        cx: &Context,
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
            return self.embed_with(&crops, &cameras[..crops.len()], side, cx);
        }
        let embeddings = Samples::new(Rows::new(&embeddings, self.metric().input_dim())?);
        self.encode(&embeddings.with_cameras(cameras)?, side, cx)
    }
}
