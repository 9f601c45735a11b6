//! Gaussian of Gaussians (Matsukawa, Okabe, Suzuki and Sato 2016).

mod embedding;
mod grid;
mod mirror;
mod patches;
mod pixel_features;
mod strips;
#[cfg(test)]
mod tests;
#[cfg(test)]
pub(crate) mod twin;

use pulp::Arch;
use reid_core::{
    Block, Component, Context, Extractor, ImageView, Layout, Matrix, Registry, Result, State,
};

use self::embedding::embedded_dim;
use self::grid::{PATCHES, SIZE, STRIP_HEIGHT, STRIPS};
pub(crate) use self::mirror::mirrored_strip;
use self::patches::Patches;
pub use self::pixel_features::GogColor;
use self::pixel_features::PixelFeatures;
use self::strips::Strips;
use super::channel::check_distinct;
use crate::pixels::vector::sized;
use crate::pixels::{Canvas, extract_rows};

/// What a patch outside the mask weighs beside one inside it.
const BACKGROUND_WEIGHT: f32 = 0.1;

/// Gaussian of Gaussians (Matsukawa, Okabe, Suzuki and Sato 2016): 27,622 numbers over four color
/// spaces.
///
/// Crops are scaled to 48 × 128 pixels. A pixel is described by its row, its gradient in four
/// directions, and its color. The Gaussian of each 5 × 5 patch, with mean `μ` and covariance `Σ`
/// in `d` dimensions, becomes the upper triangle of
///
/// `log(|Σ|^(-1/(d+1)) [[Σ + μ μ', μ], [μ', 1]])`,
///
/// with the entries off the diagonal times `√2`. In each of seven overlapping strips, the Gaussian
/// of those vectors is embedded in the same way. Patches weigh less toward the sides, and a tenth
/// as much outside a mask.
///
/// Each color space is a group of blocks that [asks for centering](Block::with_centered_length), so a
/// pipeline subtracts the training mean and scales the group to unit length.
///
/// ```
/// use reid_core::{Context, Extractor, Image};
/// use reid_features::{Gog, GogColor};
///
/// assert_eq!(Gog::new().layout().dim(), 27_622);
/// let lab = Gog::new().with_colors(&[GogColor::Lab])?;
/// let crop = Image::from_fn(30, 90, |x, y| [8 * x as u8, 2 * y as u8, 40])?;
/// assert_eq!(lab.extract(&[crop.view()], &Context::new())?.ncols(), 7_567);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Gog {
    colors: Vec<GogColor>,
    layout: Layout,
}

impl Gog {
    pub(super) const KIND: &str = "gog";

    /// All four color spaces.
    pub fn new() -> Self {
        Self::build(GogColor::ALL.to_vec())
    }

    /// Sets the color spaces and their order. Fails if `colors` is empty or repeats one.
    pub fn with_colors(self, colors: &[GogColor]) -> Result<Self> {
        check_distinct("colors", colors)?;
        Ok(Self::build(colors.to_vec()))
    }

    pub(super) fn load(state: &State, _: &Registry) -> Result<Box<dyn Extractor>> {
        let colors: Vec<GogColor> = state.parameter("colors")?;
        Ok(Box::new(Self::new().with_colors(&colors).map_err(|error| state.damaged(error))?))
    }

    fn build(colors: Vec<GogColor>) -> Self {
        let blocks = colors.iter().flat_map(|color| {
            let block = Block::vector(embedded_dim(embedded_dim(color.pixel_dim())));
            let block =
                block.with_group(&format!("gog-{}", color.name())).with_centered_length(1.0);
            let tops = (0..STRIPS).map(|strip| strip * STRIP_HEIGHT / 2);
            tops.map(move |top| block.clone().with_extent(SIZE.extent(top..top + STRIP_HEIGHT)))
        });
        Self { layout: Layout::new(blocks), colors }
    }

    /// Fills `out` with the descriptor of a canvas of the standard size.
    ///
    /// `weights` has one number from 0 up for each pixel, and a patch weighs what its center does.
    /// They take the place of the usual weights, the mask's included.
    pub(crate) fn describe(
        &self,
        canvas: &Canvas,
        weights: Option<&[f32]>,
        scratch: &mut GogScratch,
        out: &mut [f32],
    ) {
        self.describe_on(Arch::new(), canvas, weights, scratch, out);
    }

    fn describe_on(
        &self,
        arch: Arch,
        canvas: &Canvas,
        weights: Option<&[f32]>,
        scratch: &mut GogScratch,
        mut out: &mut [f32],
    ) {
        let GogScratch { pixels, patches, patch_weights } = scratch;
        grid::sample_centers(patch_weights, |at| match weights {
            Some(weights) => weights[at],
            None => usual_weight(canvas, at),
        });
        pixels.set_shape(canvas);
        for &color in &self.colors {
            let dim = embedded_dim(color.pixel_dim());
            let patches = sized(patches, dim * PATCHES);
            arch.dispatch(Patches { pixels: pixels.with_color(canvas, color), out: patches });
            let (group, rest) = out.split_at_mut(STRIPS * embedded_dim(dim));
            arch.dispatch(Strips { patches, weights: patch_weights, out: group });
            out = rest;
        }
    }
}

impl Default for Gog {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for Gog {
    fn to_state(&self) -> Result<State> {
        Ok(State::new(Self::KIND, 1).with_parameter("colors", self.colors.clone()))
    }
}

impl Extractor for Gog {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn extract(&self, images: &[ImageView<'_>], cx: &Context) -> Result<Matrix> {
        extract_rows(images, SIZE, self.layout.dim(), cx, |canvas, scratch, row| {
            self.describe(canvas, None, scratch, row);
            Ok(())
        })
    }
}

/// The buffers that [`Gog::describe`] reuses.
#[derive(Debug, Default)]
pub(crate) struct GogScratch {
    pixels: PixelFeatures,
    patches: Vec<f32>,
    patch_weights: Vec<f32>,
}

/// A bell over the columns, whose deviation is a quarter of the width. As in the authors' program,
/// its peak is two pixels left of the middle.
fn usual_weight(canvas: &Canvas, at: usize) -> f32 {
    let width = SIZE.width as f32;
    let deviations = ((at % SIZE.width + 2) as f32 - width / 2.0) / (width / 4.0);
    let background = canvas.mask().is_some_and(|mask| mask[at] == 0);
    (-0.5 * deviations * deviations).exp() * if background { BACKGROUND_WEIGHT } else { 1.0 }
}
