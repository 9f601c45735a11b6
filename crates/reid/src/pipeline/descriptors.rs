//! The descriptors of a data set's images, made when they are asked for or kept from before.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use reid_core::{Context, Error, Extractor, Image, Layout, Matrix, Result};

use super::input::Input;

/// Images described at a time.
pub(super) const BATCH: usize = 256;

/// Descriptors that take more memory than this are never kept.
const MAX_KEPT_BYTES: usize = 2 << 30;

#[derive(Debug)]
pub(super) struct Descriptors<'a> {
    pub(super) input: Input<'a>,
    pub(super) extractor: Option<Arc<dyn Extractor>>,
    pub(super) layout: Layout,
    kept: Option<Matrix>,
    /// The time spent here so far, which does not count as training.
    pub(super) spent: Cell<Duration>,
}

impl<'a> Descriptors<'a> {
    pub(super) fn new(input: Input<'a>, extractor: Option<Arc<dyn Extractor>>) -> Result<Self> {
        let layout = match (input, &extractor) {
            (Input::Images(_), Some(extractor)) => extractor.layout().clone(),
            (Input::Embeddings(rows, _), None) => Layout::vector(rows.ncols()),
            (Input::Images(_), None) => {
                return Err(Error::input("the pipeline takes embeddings, not images"));
            }
            (Input::Embeddings(..), Some(_)) => {
                return Err(Error::input("the pipeline takes images, not embeddings"));
            }
        };
        Ok(Self { input, extractor, layout, kept: None, spent: Cell::default() })
    }

    /// Describes every image now, if the descriptors fit in memory.
    pub(super) fn kept(self, cx: &Context) -> Result<Self> {
        let all = Vec::from_iter(0..self.input.labels().len());
        let fits = all.len() * self.layout.dim() * size_of::<f32>() <= MAX_KEPT_BYTES;
        let kept = (fits && self.extractor.is_some()).then(|| self.of(&all, cx)).transpose()?;
        Ok(Self { kept, ..self })
    }

    /// Whether asking for descriptors costs no extraction.
    pub(super) fn are_at_hand(&self) -> bool {
        self.kept.is_some() || self.extractor.is_none()
    }

    /// One row for each image at `indices`.
    pub(super) fn of(&self, indices: &[usize], cx: &Context) -> Result<Matrix> {
        let start = Instant::now();
        let mut values = Vec::with_capacity(indices.len() * self.layout.dim());
        for (number, batch) in indices.chunks(BATCH).enumerate() {
            values.extend_from_slice(self.of_batch(batch, &cx.silent())?.as_slice());
            if !self.are_at_hand() {
                cx.progress("extracting", number * BATCH + batch.len(), indices.len())?;
            }
        }
        self.spent.update(|spent| spent + start.elapsed());
        Matrix::new(values, self.layout.dim())
    }

    fn of_batch(&self, indices: &[usize], cx: &Context) -> Result<Matrix> {
        match (&self.kept, self.input, &self.extractor) {
            (Some(kept), ..) => Ok(kept.view().select(indices)),
            (None, Input::Embeddings(rows, _), _) => Ok(rows.select(indices)),
            (None, Input::Images(_), None) => {
                unreachable!("`new` refuses images without an extractor")
            }
            (None, Input::Images(dataset), Some(extractor)) => {
                let images = dataset.load(indices, cx)?;
                let rows =
                    extractor.extract(&Vec::from_iter(images.iter().map(Image::view)), cx)?;
                if (rows.nrows(), rows.ncols()) != (indices.len(), self.layout.dim()) {
                    return Err(Error::input(format!(
                        "the extractor's {:?} does not fit its layout",
                        rows.view()
                    )));
                }
                Ok(rows)
            }
        }
    }
}
