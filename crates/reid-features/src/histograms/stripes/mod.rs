//! Histograms of filter responses and colors in six stripes (Zheng, Gong and Xiang 2011).

mod kernels;

use reid_core::{
    Block, Component, Context, Extractor, ImageView, Layout, Matrix, Registry, Result, State,
};

use crate::pixels::vector::{mean_and_deviation, nearest};
use crate::pixels::{Canvas, FilterBank, Planes, Size, color, extract_rows, vectorized};

const SIZE: Size = Size::STANDARD;
const STRIPES: usize = 6;
const STRIPE_HEIGHT: usize = SIZE.height / STRIPES;
const BINS: usize = 16;
const CHANNEL_DIM: usize = STRIPES * BINS;

/// How many standard deviations on each side of the mean the bins cover.
const COLOR_SPAN: f32 = 2.0;
const TEXTURE_SPAN: f32 = 5.0;

/// A channel that varies less than this is constant but for rounding.
const FLAT: f32 = 1e-5;

/// Common hues and saturations lie halfway between two bins. This sends them all to the upper one.
const TIE_BREAK: f32 = 1e-4;

/// Histograms of 16 bins in six horizontal stripes, one for each channel and stripe, each summing
/// to 1.
///
/// Texture channels are responses of the gray image, with reflected borders, to 13 Schmid filters
/// `cos(π τ r / σ) exp(-r² / 2σ²)` and 8 Gabor filters. Each response is standardized over the
/// crop, and its bins cover ±5 standard deviations. With a mask, only foreground pixels count, and
/// a stripe without any is zero.
///
/// ```
/// use reid_core::{Context, Extractor, Image};
/// use reid_features::StripeHistograms;
///
/// let crop = Image::from_fn(48, 128, |_, y| if y % 8 < 4 { [220; 3] } else { [30; 3] })?;
/// let rows = StripeHistograms::zheng().extract(&[crop.view()], &Context::new())?;
/// assert_eq!(rows.ncols(), 2784);
/// assert!((rows.row(0)[..16].iter().sum::<f32>() - 1.0).abs() < 1e-6);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct StripeHistograms {
    colors: bool,
    filters: FilterBank,
    layout: Layout,
}

impl StripeHistograms {
    pub(super) const SCHMID: &str = "schmid";
    pub(super) const ZHENG: &str = "zheng";

    /// The Schmid filters (CVPR 2001) alone, in the group `schmid`: 1,248 numbers.
    pub fn schmid() -> Self {
        let filters = FilterBank::new(SIZE, kernels::schmid());
        Self { colors: false, filters, layout: layout(&[("schmid", 13)]) }
    }

    /// The feature of Zheng, Gong and Xiang (CVPR 2011): 2,784 numbers, in the groups `rgb`,
    /// `ycbcr`, `hs`, `schmid` and `gabor`. Red, green and blue are standardized too, and their
    /// bins cover ±2 standard deviations.
    pub fn zheng() -> Self {
        let filters = FilterBank::new(SIZE, kernels::schmid().chain(kernels::gabor()));
        let groups = [("rgb", 3), ("ycbcr", 3), ("hs", 2), ("schmid", 13), ("gabor", 8)];
        Self { colors: true, filters, layout: layout(&groups) }
    }

    pub(super) fn load(state: &State, _: &Registry) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(if state.kind() == Self::ZHENG { Self::zheng() } else { Self::schmid() }))
    }

    fn describe(&self, canvas: &Canvas, planes: &mut Planes, out: &mut [f32]) -> Result<()> {
        let mut channels = out.chunks_mut(CHANNEL_DIM);
        let mut add = |plane: &[f32], scale: Scale| {
            if let Some(out) = channels.next() {
                fill_histograms(plane, scale, canvas.foreground(), out);
            }
        };
        if self.colors {
            color::rgb(canvas, planes);
            planes.iter().for_each(|plane| add(plane, Scale::standardized(plane, COLOR_SPAN)));
            color::ycbcr(canvas, planes);
            planes.iter().for_each(|plane| add(plane, Scale::UNIT));
            color::hsv(canvas, planes);
            planes[..2].iter().for_each(|plane| add(plane, Scale::UNIT));
        }
        // An offset changes no standardized response. Without one, a flat crop gives exact zeros.
        let gray = &mut planes[0];
        color::gray(canvas, color::LUMA_601, gray);
        let offset = gray[SIZE.area() / 2];
        gray.iter_mut().for_each(|level| *level -= offset);
        for response in self.filters.responses(gray)? {
            add(response.as_slice(), Scale::standardized(response.as_slice(), TEXTURE_SPAN));
        }
        Ok(())
    }
}

impl Component for StripeHistograms {
    fn to_state(&self) -> Result<State> {
        Ok(State::new(if self.colors { Self::ZHENG } else { Self::SCHMID }, 1))
    }
}

impl Extractor for StripeHistograms {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn extract(&self, images: &[ImageView<'_>], cx: &Context) -> Result<Matrix> {
        extract_rows(images, SIZE, self.layout.dim(), cx, |canvas, planes, row| {
            self.describe(canvas, planes, row)
        })
    }
}

/// One block for each stripe of each channel, given each group's name and number of channels.
fn layout(groups: &[(&str, usize)]) -> Layout {
    Layout::new(groups.iter().flat_map(|&(name, channels)| {
        let block = Block::vector(BINS).with_group(name);
        let tops = (0..channels * STRIPES).map(|index| index % STRIPES * STRIPE_HEIGHT);
        tops.map(move |top| block.clone().with_extent(SIZE.extent(top..top + STRIPE_HEIGHT)))
    }))
}

/// Takes a value to `0.5 + gain (value - center)`, where 0 is the first bin and 1 the last.
#[derive(Clone, Copy)]
struct Scale {
    center: f32,
    gain: f32,
}

impl Scale {
    const UNIT: Self = Self { center: 0.5, gain: 1.0 };

    fn standardized(plane: &[f32], span: f32) -> Self {
        let (center, deviation) = mean_and_deviation(plane);
        Self { center, gain: if deviation < FLAT { 0.0 } else { 0.5 / (span * deviation) } }
    }

    #[inline(always)]
    fn bin(self, value: f32) -> u8 {
        let last = BINS as i32 - 1;
        let position = last as f32 * (0.5 + self.gain * (value - self.center));
        nearest(position + TIE_BREAK).clamp(0, last) as u8
    }
}

fn fill_histograms(plane: &[f32], scale: Scale, foreground: &[u8], out: &mut [f32]) {
    const AREA: usize = STRIPE_HEIGHT * SIZE.width;
    let stripes = plane.as_chunks::<AREA>().0.iter().zip(foreground.as_chunks::<AREA>().0);
    vectorized(
        #[inline(always)]
        || {
            for ((values, flags), histogram) in stripes.zip(out.as_chunks_mut::<BINS>().0) {
                let mut bins = [0; AREA];
                bins.iter_mut().zip(values).for_each(|(bin, &value)| *bin = scale.bin(value));
                *histogram = count(&bins, flags);
                let pixels = histogram.iter().sum::<f32>().max(1.0);
                histogram.iter_mut().for_each(|count| *count /= pixels);
            }
        },
    );
}

/// Neighbors often share a bin, so they count in separate tables and do not wait for each other.
fn count(bins: &[u8], flags: &[u8]) -> [f32; BINS] {
    const TABLES: usize = 8;
    let mut tables = [[0_u32; BINS]; TABLES];
    for (bins, flags) in bins.as_chunks::<TABLES>().0.iter().zip(flags.as_chunks::<TABLES>().0) {
        for ((table, &bin), &flag) in tables.iter_mut().zip(bins).zip(flags) {
            table[usize::from(bin) % BINS] += u32::from(flag);
        }
    }
    std::array::from_fn(|bin| tables.iter().map(|table| table[bin]).sum::<u32>() as f32)
}
