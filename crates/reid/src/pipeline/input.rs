//! What a pipeline learns from.

use std::sync::Arc;

use reid_core::{Context, Error, Extractor, Labels, Matrix, Result, Rows, Samples, Side};
use reid_data::Dataset;
use reid_metric::training::Descriptors;

use crate::model::Model;

/// Images or embeddings, with what is known about each.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Input<'a> {
    Images(&'a Dataset),
    Embeddings(Rows<'a>, &'a Labels),
}

impl<'a> Input<'a> {
    pub(crate) fn embeddings(rows: Rows<'a>, labels: &'a Labels) -> Result<Self> {
        if rows.nrows() != labels.len() {
            let (rows, labels) = (rows.nrows(), labels.len());
            return Err(Error::input(format!("there are {rows} embeddings for {labels} labels")));
        }
        rows.check_finite().map_err(|error| error.at("embeddings"))?;
        Ok(Self::Embeddings(rows, labels))
    }

    pub(super) fn descriptors(self, by: Option<&Arc<dyn Extractor>>) -> Result<Descriptors<'a>> {
        match (self, by) {
            (Self::Images(dataset), Some(extractor)) => {
                Ok(Descriptors::of_images(extractor.clone(), |at, cx| dataset.load(at, cx)))
            }
            (Self::Embeddings(rows, _), None) => Ok(Descriptors::of_embeddings(rows)),
            (Self::Images(_), None) => {
                Err(Error::input("the pipeline takes embeddings, not images"))
            }
            (_, Some(_)) => Err(Error::input("the pipeline takes images, not embeddings")),
        }
    }

    /// A hash of one image's or embedding's contents.
    pub(super) fn digest(self, index: usize) -> Result<[u8; blake3::OUT_LEN]> {
        let hash = match self {
            Self::Images(dataset) => blake3::hash(dataset.image(index)?.rgb()),
            Self::Embeddings(rows, _) => blake3::hash(bytemuck::cast_slice(rows.row(index))),
        };
        Ok(hash.into())
    }

    pub(crate) fn labels(self) -> &'a Labels {
        match self {
            Self::Images(dataset) => dataset.labels(),
            Self::Embeddings(_, labels) => labels,
        }
    }
}

impl Model {
    /// The codes of the images or embeddings at `indices`, of which there is at least one.
    pub(crate) fn embed_rows(
        &self,
        input: Input<'_>,
        indices: &[usize],
        side: Side,
        cx: &Context,
    ) -> Result<Matrix> {
        let cameras = Vec::from_iter(indices.iter().map(|&at| input.labels().cameras()[at]));
        match input {
            Input::Images(dataset) => {
                let load = |batch: &[usize]| dataset.load(batch, &cx.silent());
                self.encoder().embed_loaded(indices, &cameras, load, side, cx)
            }
            Input::Embeddings(rows, _) => {
                self.check_appearance(rows.row(indices[0]).into())?;
                self.encode(&Samples::new(&rows.select(indices)).with_cameras(&cameras)?, side, cx)
            }
        }
    }
}
