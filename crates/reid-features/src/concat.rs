//! Several descriptors side by side.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use reid_core::{
    Component, Context, Error, Extractor, ImageView, Layout, Matrix, Registry, Result, State,
};
use reid_linalg::dot;

/// Images whose parts are held at once, before they are copied into place.
const BATCH: usize = 64;

/// With [`MOST_NUMBERS`], this bounds what a saved state can ask for.
const MOST_PARTS: usize = 64;
const MOST_NUMBERS: usize = 1 << 22;

/// Several descriptors side by side, each scaled to the length of its weight.
///
/// A part's share of a squared Euclidean distance grows with the square of its weight. Groups that
/// [are centered later](reid_core::Block::centered_length), such as GOG's, pass unchanged, and ask
/// for lengths that make up the weight together. The group `hsv` of part 0 becomes `0/hsv`.
///
/// If some parts have [mirrored columns](Extractor::mirrored_columns), the others keep their places.
///
/// Extraction fails unless there are 1 to 64 parts, with positive weights and at most 2²² numbers
/// in all.
///
/// ```
/// use reid_core::{Context, Extractor, Image};
/// use reid_features::{Concat, Dch, Whsv};
///
/// let both = Concat::new().with(Dch::new(), 1.0).with(Whsv::new(), 0.5);
/// let crop = Image::from_fn(30, 90, |x, y| [8 * x as u8, 2 * y as u8, 0])?;
/// let rows = both.extract(&[crop.view()], &Context::new())?;
/// let last_part: f32 = rows.row(0)[4464..].iter().map(|value| value * value).sum();
/// assert!((last_part.sqrt() - 0.5).abs() < 1e-5);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Concat {
    parts: Vec<Part>,
    layout: Layout,
    mirrored: Vec<usize>,
}

#[derive(Debug, Clone)]
struct Part {
    extractor: Arc<dyn Extractor>,
    weight: f32,
    columns: Range<usize>,
}

impl Concat {
    pub(super) const KIND: &str = "concat";

    /// No parts yet.
    pub fn new() -> Self {
        Self { parts: Vec::new(), layout: Layout::new([]), mirrored: Vec::new() }
    }

    /// Adds a part after those already there.
    #[must_use]
    pub fn with(self, extractor: impl Extractor, weight: f32) -> Self {
        self.with_shared(Arc::new(extractor), weight)
    }

    /// The descriptors, in their order.
    pub fn parts(&self) -> impl Iterator<Item = &dyn Extractor> {
        self.parts.iter().map(|part| &*part.extractor)
    }

    pub(super) fn load(state: &State, registry: &Registry) -> Result<Box<dyn Extractor>> {
        let weights: Vec<f32> = state.parameter("weights")?;
        if weights.is_empty() || weights.len() != state.children().len() {
            return Err(state.damaged("it needs one or more parts, and one weight for each"));
        }
        let mut concat = Self::new();
        for (child, weight) in state.children().iter().zip(weights) {
            concat = concat.with_shared(registry.load_extractor(child)?.into(), weight);
            concat.validate().map_err(|error| state.damaged(error))?;
        }
        Ok(Box::new(concat))
    }

    fn with_shared(mut self, extractor: Arc<dyn Extractor>, weight: f32) -> Self {
        let index = self.parts.len();
        let scale = weight / centered_length(extractor.layout());
        let added = extractor.layout().blocks().iter().map(|block| {
            let length = block.centered_length().map(|length| scale * length);
            block
                .clone()
                .with_group(&format!("{index}/{}", block.group()))
                .with_centered_length(length)
        });
        let layout = Layout::new(self.layout.blocks().iter().cloned().chain(added));
        let columns = self.layout.dim()..layout.dim();
        match extractor.mirrored_columns() {
            Some(own) => self.mirrored.extend(own.iter().map(|column| columns.start + column)),
            None => self.mirrored.extend(columns.clone()),
        }
        self.parts.push(Part { extractor, weight, columns });
        Self { layout, ..self }
    }

    fn validate(&self) -> Result<()> {
        let (parts, numbers) = (self.parts.len(), self.layout.dim());
        if !(1..=MOST_PARTS).contains(&parts) || numbers > MOST_NUMBERS {
            let problem = format!(
                "must be 1 to {MOST_PARTS} descriptors with at most {MOST_NUMBERS} numbers in all, \
                 not {parts} with {numbers}"
            );
            return Err(Error::parameter("parts", problem));
        }
        match self.weights().find(|&weight| !(weight > 0.0 && weight.is_finite())) {
            Some(weight) => {
                Err(Error::parameter("weight", format!("must be positive, not {weight}")))
            }
            None => Ok(()),
        }
    }

    fn weights(&self) -> impl Iterator<Item = f32> {
        self.parts.iter().map(|part| part.weight)
    }
}

/// The length that the centered groups of `layout` will have together.
fn centered_length(layout: &Layout) -> f32 {
    let blocks = layout.blocks().iter();
    let groups: BTreeMap<_, _> =
        blocks.filter_map(|block| Some((block.group(), block.centered_length()?))).collect();
    groups.values().map(|length| length * length).sum::<f32>().sqrt()
}

impl Default for Concat {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for Concat {
    fn to_state(&self) -> Result<State> {
        self.validate()?;
        let weights: Vec<f32> = self.weights().collect();
        let state = State::new(Self::KIND, 1).with_parameter("weights", weights);
        self.parts
            .iter()
            .try_fold(state, |state, part| Ok(state.with_child(part.extractor.to_state()?)))
    }
}

impl Extractor for Concat {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn extract(&self, images: &[ImageView<'_>], cx: &Context) -> Result<Matrix> {
        self.validate()?;
        let dim = self.layout.dim();
        let mut rows = Matrix::zeros(images.len(), dim);
        let outputs = rows.as_mut_slice().par_chunks_mut(BATCH * dim.max(1));
        let done = AtomicUsize::new(0);
        outputs.zip(images.par_chunks(BATCH)).enumerate().try_for_each(
            |(batch, (out, crops))| {
                for part in &self.parts {
                    let place =
                        |error: Error| error.at(format!("the batch from image {}", batch * BATCH));
                    part.write(crops, out, dim, &cx.silent()).map_err(place)?;
                }
                let done = done.fetch_add(crops.len(), Ordering::Relaxed) + crops.len();
                cx.progress("extracting", done, images.len())
            },
        )?;
        Ok(rows)
    }

    fn mirrored_columns(&self) -> Option<&[usize]> {
        let can_mirror = |part: &Part| part.extractor.mirrored_columns().is_some();
        self.parts.iter().any(can_mirror).then_some(&self.mirrored)
    }
}

impl Part {
    /// Fills this part's columns of `out`, whose rows have `dim` numbers.
    fn write(
        &self,
        images: &[ImageView<'_>],
        out: &mut [f32],
        dim: usize,
        cx: &Context,
    ) -> Result<()> {
        let rows = self.extractor.extract(images, cx)?;
        if (rows.nrows(), rows.ncols()) != (images.len(), self.columns.len()) {
            let (count, dim) = (images.len(), self.columns.len());
            return Err(Error::input(format!("a part gave {rows:?}, not {count} rows of {dim}")));
        }
        let blocks =
            self.extractor.layout().iter().filter(|(block, _)| block.centered_length().is_none());
        let mut scaled: Vec<Range<usize>> = Vec::new();
        for (_, columns) in blocks {
            match scaled.last_mut() {
                Some(run) if run.end == columns.start => run.end = columns.end,
                _ => scaled.push(columns),
            }
        }
        for (row, out) in rows.iter().zip(out.chunks_mut(dim.max(1))) {
            let out = &mut out[self.columns.clone()];
            out.copy_from_slice(row);
            let squares = scaled.iter().map(|run| dot(&row[run.clone()], &row[run.clone()]));
            let length = squares.sum::<f32>().sqrt();
            let scale = if length > 0.0 { self.weight / length } else { 1.0 };
            for run in &scaled {
                out[run.clone()].iter_mut().for_each(|value| *value *= scale);
            }
        }
        Ok(())
    }
}
