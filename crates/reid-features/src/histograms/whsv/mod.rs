//! Weighted HSV histograms (Farenzena, Bazzani, Perina, Murino and Cristani 2010).

mod axes;

use axes::{Part, USUAL_NECK, USUAL_WAIST, find_parts, usual_parts};
use reid_core::{
    Block, Component, Context, Extractor, ImageView, Layout, Matrix, Registry, Result, State,
};

use crate::pixels::vector::{bin, nearest, sized};
use crate::pixels::{Canvas, Planes, Size, color, equalization_table, extract_rows, vectorized};

const SIZE: Size = Size::STANDARD;

/// The bins of H, S and V.
const BINS: [usize; 3] = [16, 16, 4];
const PART_DIM: usize = BINS[0] + BINS[1] + BINS[2];

/// The weighted HSV histograms of SDALF, wHSV (Farenzena et al., CVPR 2010): 72 numbers that sum
/// to 1.
///
/// V is equalized over the whole crop, and the head is left out. The `torso` and the `legs` each
/// get histograms of 16, 16 and 4 bins for H, S and V, in which a pixel at distance `d` from the
/// part's axis of symmetry weighs `exp(-d² / 2σ²)`, with σ a fifth of the width.
///
/// With a mask, the neck, the waist and both axes are searched for, and only foreground pixels
/// count. Without one, the neck is at 16% of the height, and the others halve the crop. The layout
/// states those fixed lines.
///
/// ```
/// use reid_core::{Context, Extractor, Image};
/// use reid_features::Whsv;
///
/// let crop = Image::from_fn(48, 128, |_, y| if y < 64 { [200, 0, 0] } else { [0, 0, 200] })?;
/// let rows = Whsv::new().extract(&[crop.view()], &Context::new())?;
/// let (torso, legs) = rows.row(0).split_at(36);
/// assert!(torso[0] > 0.0 && legs[0] == 0.0, "only the torso is red");
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Whsv {
    layout: Layout,
}

impl Whsv {
    pub(super) const KIND: &str = "whsv";

    /// The descriptor, at 48 × 128 pixels.
    pub fn new() -> Self {
        let parts = [("torso", USUAL_NECK..USUAL_WAIST), ("legs", USUAL_WAIST..1.0)];
        let block = |(name, extent)| Block::vector(PART_DIM).with_group(name).with_extent(extent);
        Self { layout: Layout::new(parts.map(block)) }
    }

    pub(super) fn load(_: &State, _: &Registry) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(Self::new()))
    }
}

impl Default for Whsv {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for Whsv {
    fn to_state(&self) -> Result<State> {
        Ok(State::new(Self::KIND, 1))
    }
}

impl Extractor for Whsv {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn extract(&self, images: &[ImageView<'_>], cx: &Context) -> Result<Matrix> {
        extract_rows(images, SIZE, self.layout.dim(), cx, |canvas, scratch, row| {
            describe(canvas, scratch, row);
            Ok(())
        })
    }
}

#[derive(Default)]
struct Scratch {
    hsv: Planes,
    levels: Vec<u8>,
}

fn describe(canvas: &Canvas, Scratch { hsv, levels }: &mut Scratch, out: &mut [f32]) {
    color::hsv(canvas, hsv);
    let parts = canvas.mask().map_or_else(|| usual_parts(SIZE), |mask| find_parts(hsv, mask, SIZE));
    equalize(&mut hsv[2], sized(levels, SIZE.area()));
    for (part, mut out) in parts.iter().zip(out.chunks_mut(PART_DIM)) {
        for (plane, bins) in hsv.iter().zip(BINS) {
            let histogram;
            (histogram, out) = out.split_at_mut(bins);
            fill_histogram(plane, canvas.foreground(), part, histogram);
        }
    }
    let total = out.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    out.iter_mut().for_each(|value| *value /= total);
}

fn equalize(values: &mut [f32], levels: &mut [u8]) {
    levels
        .iter_mut()
        .zip(&*values)
        .for_each(|(level, value)| *level = nearest(255.0 * value) as u8);
    let table = equalization_table(levels).map(|level| f32::from(level) / 255.0);
    values.iter_mut().zip(&*levels).for_each(|(value, &level)| *value = table[usize::from(level)]);
}

/// Counts each column on its own, since all its pixels have one weight.
fn fill_histogram(plane: &[f32], foreground: &[u8], part: &Part, histogram: &mut [f32]) {
    let mut counts = [[0_u8; BINS[0]]; SIZE.width];
    let (values, flags) =
        (plane.as_chunks::<{ SIZE.width }>().0, foreground.as_chunks::<{ SIZE.width }>().0);
    vectorized(
        #[inline(always)]
        || {
            for y in part.rows.clone() {
                let mut bins = [0; SIZE.width];
                bins.iter_mut()
                    .zip(&values[y])
                    .for_each(|(out, &value)| *out = bin(value, histogram.len()));
                for ((column, bin), flag) in counts.iter_mut().zip(bins).zip(flags[y]) {
                    column[usize::from(bin) % BINS[0]] += flag;
                }
            }
        },
    );
    for (x, column) in counts.into_iter().enumerate() {
        let sigmas = (x as f32 + 0.5 - part.axis as f32) / (SIZE.width as f32 / 5.0);
        let weight = (-0.5 * sigmas * sigmas).exp();
        histogram.iter_mut().zip(column).for_each(|(sum, count)| *sum += weight * f32::from(count));
    }
}
