//! What a pipeline learns from.

use reid_core::{Error, Labels, Result, Rows};
use reid_data::Dataset;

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
