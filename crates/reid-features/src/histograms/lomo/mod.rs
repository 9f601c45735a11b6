//! Local maximal occurrence (Liao, Hu, Zhu and Li 2015).

mod pooling;
mod pyramid;
mod retinex;

use std::sync::LazyLock;

use pooling::{CELL, Pooling, window_rows};
use pyramid::{COLOR_CODES, Pyramid, TEXTURE_CODES};
use reid_core::{
    Block, Component, Context, Extractor, ImageView, Layout, Matrix, Registry, Result, State,
};
use retinex::Retinex;

use crate::pixels::vector::{look_up, sum_of};
use crate::pixels::{Canvas, Size, extract_rows, vectorized};

const SCALES: usize = 3;
const RADII: [usize; 2] = [3, 5];
const GROUPS: [(&str, usize); 3] =
    [("hsv", COLOR_CODES), ("siltp-3", TEXTURE_CODES), ("siltp-5", TEXTURE_CODES)];

/// The smallest scale must hold one window.
const SMALLEST_SIDE: usize = (2 * CELL) << (SCALES - 1);
const SMALLEST: Size = Size::new(SMALLEST_SIDE, SMALLEST_SIDE);

static LOG_OF_COUNT: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|count| (count as f64).ln_1p() as f32));

/// Local maximal occurrence, LOMO (Liao, Hu, Zhu and Li, CVPR 2015).
///
/// Counts 512 joint HSV bins, and 81 scale-invariant ternary patterns at radii 3 and 5, in windows
/// of 10 × 10 pixels that overlap by half, at three scales. Each row of windows keeps
/// `ln(1 + max count)` of each bin, which makes it indifferent to where across the body something
/// appears. The groups `hsv`, `siltp-3` and `siltp-5` are each scaled to unit length. With a mask,
/// only foreground pixels are counted.
///
/// Like GOG's, the groups [ask for centering](Block::with_centered_length), which a pipeline fits.
/// The paper has no such step.
///
/// ```
/// use reid_core::{Context, Extractor, Image};
/// use reid_features::Lomo;
///
/// let crop = Image::from_fn(40, 100, |_, y| if y < 50 { [200, 30, 30] } else { [20, 20, 90] })?;
/// let rows = Lomo::new().extract(&[crop.view()], &Context::new())?;
/// let squared_length: f32 = rows.row(0).iter().map(|value| value * value).sum();
/// assert_eq!(rows.ncols(), 26_960);
/// assert!((squared_length - 3.0).abs() < 1e-4);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Lomo {
    size: Size,
    retinex: Option<Retinex>,
    layout: Layout,
}

impl Lomo {
    pub(super) const KIND: &str = "lomo";

    /// With Retinex, at 48 × 128 pixels: 26,960 numbers.
    ///
    /// Before colors are counted, each of red, green and blue becomes the mean of
    /// `ln I - ln(G ∗ I)` over Gaussians `G` with σ = 5 and 20, and the three are stretched
    /// together so that 2.5 standard deviations reach black and white. This helps where cameras
    /// differ in color. The result is then averaged with the crop, so that plain clothes keep their
    /// color. That average is not in the paper, and was chosen on VIPeR and PRID 2011.
    pub fn new() -> Self {
        Self::build(Size::STANDARD, true)
    }

    /// Without Retinex.
    pub fn plain() -> Self {
        Self::build(Size::STANDARD, false)
    }

    /// Sets the size to which crops are scaled. Fails under 40 × 40 pixels or over 1024 × 1024.
    pub fn with_size(self, width: usize, height: usize) -> Result<Self> {
        Ok(Self::build(Size::new(width, height).at_least(SMALLEST)?, self.retinex.is_some()))
    }

    pub(super) fn load(state: &State, _: &Registry) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(Self::build(Size::load(state, SMALLEST)?, state.parameter("retinex")?)))
    }

    fn build(size: Size, retinex: bool) -> Self {
        let extents = (0..SCALES).flat_map(|scale| {
            let step = CELL << scale;
            let rows = 0..window_rows(size.height >> scale);
            rows.map(move |row| size.extent(row * step..(row + 2) * step))
        });
        let blocks = GROUPS.into_iter().flat_map(|(group, bins)| {
            let block = Block::vector(bins).with_group(group).with_centered_length(1.0);
            extents.clone().map(move |extent| block.clone().with_extent(extent))
        });
        Self { size, retinex: retinex.then(|| Retinex::new(size)), layout: Layout::new(blocks) }
    }

    fn describe(&self, canvas: &Canvas, scratch: &mut Scratch, mut out: &mut [f32]) -> Result<()> {
        let Scratch { buffers, pyramid, pooling, maxima } = scratch;
        let rgb = match &self.retinex {
            Some(retinex) => retinex.apply(canvas, buffers)?,
            None => canvas.rgb(),
        };
        pyramid.start(canvas, rgb);
        maxima.iter_mut().for_each(Vec::clear);
        for scale in 0..SCALES {
            if scale > 0 {
                pyramid.halve();
            }
            pooling.pool::<COLOR_CODES>(&pyramid.colors(), COLOR_CODES, &mut maxima[0]);
            for (radius, maxima) in RADII.into_iter().zip(&mut maxima[1..]) {
                pooling.pool::<128>(&pyramid.textures(radius), TEXTURE_CODES, maxima);
            }
        }
        for counts in maxima {
            let group;
            (group, out) = out.split_at_mut(counts.len());
            write_unit_logarithms(counts, group);
        }
        Ok(())
    }
}

impl Default for Lomo {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for Lomo {
    fn to_state(&self) -> Result<State> {
        let state = self.size.save(State::new(Self::KIND, 1));
        Ok(state.with_parameter("retinex", self.retinex.is_some()))
    }
}

impl Extractor for Lomo {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn extract(&self, images: &[ImageView<'_>], cx: &Context) -> Result<Matrix> {
        extract_rows(images, self.size, self.layout.dim(), cx, |canvas, scratch, row| {
            self.describe(canvas, scratch, row)
        })
    }
}

#[derive(Default)]
struct Scratch {
    buffers: retinex::Buffers,
    pyramid: Pyramid,
    pooling: Pooling,
    maxima: [Vec<u8>; 3],
}

/// `ln(1 + count)`, scaled to unit length unless all counts are 0.
fn write_unit_logarithms(counts: &[u8], out: &mut [f32]) {
    look_up(&LOG_OF_COUNT, counts, out);
    vectorized(
        #[inline(always)]
        || {
            let scale = 1.0 / sum_of(out, |value| value * value).sqrt().max(f32::MIN_POSITIVE);
            out.iter_mut().for_each(|value| *value *= scale);
        },
    );
}
