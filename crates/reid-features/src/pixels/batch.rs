//! Runs an extractor over a batch.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use reid_core::{Context, ImageView, Matrix, Result};

use super::{Canvas, Size};

/// One row of `dim` numbers for each image, computed in parallel.
///
/// `describe` gets the image drawn at `size`, scratch space that its thread reuses, and a row of
/// zeros to fill. What it writes must not depend on what the scratch space held before.
pub(crate) fn extract_rows<Scratch: Default>(
    images: &[ImageView<'_>],
    size: Size,
    dim: usize,
    cx: &Context,
    describe: impl Fn(&mut Canvas, &mut Scratch, &mut [f32]) -> Result<()> + Sync,
) -> Result<Matrix> {
    cx.check_cancelled()?;
    let mut rows = Matrix::zeros(images.len(), dim);
    let done = AtomicUsize::new(0);
    rows.as_mut_slice().par_chunks_mut(dim.max(1)).zip(images).enumerate().try_for_each_init(
        <(Canvas, Scratch)>::default,
        |(canvas, scratch), (index, (row, &image))| {
            let described = canvas.draw(image, size).and_then(|()| describe(canvas, scratch, row));
            described.map_err(|error| error.at(format!("image {index}")))?;
            cx.progress("extracting", done.fetch_add(1, Ordering::Relaxed) + 1, images.len())
        },
    )?;
    Ok(rows)
}
