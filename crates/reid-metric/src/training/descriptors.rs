//! The descriptors of a data set's images, made when they are asked for or kept from before.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use reid_core::{Context, Error, Extractor, Image, Layout, Matrix, Result, Rows};

/// Images described at a time.
pub(super) const BATCH: usize = 256;

/// Descriptors that take more memory than this are never kept.
const MAX_KEPT_BYTES: usize = 2 << 30;

type Loader<'a> = Box<dyn Fn(&[usize], &Context) -> Result<Vec<Image>> + 'a>;

/// The descriptors of a data set, by the numbers of its images.
pub struct Descriptors<'a> {
    source: Source<'a>,
    layout: Layout,
    spent: Cell<Duration>,
}

enum Source<'a> {
    Images(Arc<dyn Extractor>, Loader<'a>),
    Given(Rows<'a>),
    Kept(Matrix),
}

impl<'a> Descriptors<'a> {
    /// What `extractor` makes of the images that `load` gives for some numbers.
    pub fn of_images(
        extractor: Arc<dyn Extractor>,
        load: impl Fn(&[usize], &Context) -> Result<Vec<Image>> + 'a,
    ) -> Self {
        let layout = extractor.layout().clone();
        Self { source: Source::Images(extractor, Box::new(load)), layout, spent: Cell::default() }
    }

    /// Embeddings that were made elsewhere.
    pub fn of_embeddings(rows: Rows<'a>) -> Self {
        Self::of_rows(rows, Layout::vector(rows.ncols()))
    }

    /// Descriptors of `layout` that were made before.
    pub fn of_rows(rows: Rows<'a>, layout: Layout) -> Self {
        Self { source: Source::Given(rows), layout, spent: Cell::default() }
    }

    /// Describes all `count` images now, if their descriptors fit in memory.
    pub fn kept(self, count: usize, cx: &Context) -> Result<Self> {
        if self.are_at_hand() || count * self.layout.dim() * size_of::<f32>() > MAX_KEPT_BYTES {
            return Ok(self);
        }
        Ok(Self { source: Source::Kept(self.of(&Vec::from_iter(0..count), cx)?), ..self })
    }

    /// Whether asking for descriptors costs no extraction.
    pub fn are_at_hand(&self) -> bool {
        !matches!(self.source, Source::Images(..))
    }

    /// What the numbers of a descriptor mean.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The time that [`of`](Self::of) has taken so far.
    pub fn time_spent(&self) -> Duration {
        self.spent.get()
    }

    /// One row for each of `images`.
    pub fn of(&self, images: &[usize], cx: &Context) -> Result<Matrix> {
        let start = Instant::now();
        let rows = match &self.source {
            Source::Images(extractor, load) => extract(&**extractor, load, images, cx)?,
            Source::Given(rows) => rows.select(images),
            Source::Kept(rows) => rows.view().select(images),
        };
        self.spent.update(|spent| spent + start.elapsed());
        Ok(rows)
    }
}

impl fmt::Debug for Descriptors<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Descriptors").field("layout", &self.layout).finish_non_exhaustive()
    }
}

fn extract(
    extractor: &dyn Extractor,
    load: &Loader<'_>,
    images: &[usize],
    cx: &Context,
) -> Result<Matrix> {
    let (dim, silent) = (extractor.layout().dim(), cx.silent());
    let mut values = Vec::with_capacity(images.len() * dim);
    for (number, batch) in images.chunks(BATCH).enumerate() {
        let loaded = load(batch, &silent)?;
        let rows = extractor.extract(&Vec::from_iter(loaded.iter().map(Image::view)), &silent)?;
        if (rows.nrows(), rows.ncols()) != (batch.len(), dim) {
            let message = format!("the extractor's {:?} does not fit its layout", rows.view());
            return Err(Error::input(message));
        }
        values.extend_from_slice(rows.as_slice());
        cx.progress("extracting", number * BATCH + batch.len(), images.len())?;
    }
    Matrix::new(values, dim)
}
