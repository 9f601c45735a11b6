//! The descriptors of many images, held in memory.

use reid_core::{CameraId, Context, Error, Image, Layout, Matrix, Result, Samples};

use super::{Input, Pipeline};

/// Images decoded at a time.
const BATCH: usize = 256;

#[derive(Debug)]
pub(super) struct Descriptors {
    rows: Matrix,
    layout: Layout,
}

impl Descriptors {
    /// Describes the images of `input` at `indices`, as `pipeline` needs them.
    pub(super) fn of(
        pipeline: &Pipeline,
        input: Input<'_>,
        indices: &[usize],
        cx: &Context,
    ) -> Result<Self> {
        match (input, &pipeline.extractor) {
            (Input::Images(dataset), Some(extractor)) => {
                let layout = extractor.layout().clone();
                let mut rows = Matrix::zeros(0, layout.dim());
                for batch in indices.chunks(BATCH) {
                    let images = dataset.load(batch, &cx.silent())?;
                    let crops: Vec<_> = images.iter().map(Image::view).collect();
                    rows.append(extractor.extract(&crops, &cx.silent())?.view())?;
                    cx.progress("extracting", rows.nrows(), indices.len())?;
                }
                Ok(Self { rows, layout })
            }
            (Input::Embeddings(rows, _), None) => {
                Ok(Self { rows: rows.select(indices), layout: Layout::vector(rows.ncols()) })
            }
            (Input::Images(_), None) => {
                Err(Error::input("the pipeline takes embeddings, not images"))
            }
            (Input::Embeddings(..), Some(_)) => {
                Err(Error::input("the pipeline takes images, not embeddings"))
            }
        }
    }

    pub(super) fn select(&self, indices: &[usize]) -> Self {
        Self { rows: self.rows.view().select(indices), layout: self.layout.clone() }
    }

    pub(super) fn samples<'a>(&'a self, cameras: &'a [Option<CameraId>]) -> Result<Samples<'a>> {
        Samples::new(&self.rows).with_layout(&self.layout)?.with_cameras(cameras)
    }
}
