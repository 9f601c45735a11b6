//! The descriptor of the presets: color, texture and GOG, all weighted toward the person.

mod cells;
mod color;
mod foreground;
#[cfg(test)]
mod tests;
mod texture;

use cells::{CELLS, Plane, SLABS, STRIPS, WIDTH, shrink};
use reid_core::{
    Block, Component, Context, Extractor, ImageView, Layout, Matrix, Registry, Result, State,
};

use crate::covariance::gog::{GogScratch, mirrored_strip};
use crate::pixels::{Canvas, Planes, Size, extract_rows, vectorized};
use crate::{Gog, GogColor};

const KIND: &str = "fusion";

/// A group's name, the length of one strip, and where mirroring sends a number of a strip.
type Group = (&'static str, usize, fn(usize) -> usize);

const GROUPS: [Group; 4] = [
    ("relative-color", color::RELATIVE_BINS, |bin| bin),
    ("hsv-color", color::HSV_BINS, |bin| bin),
    ("tiles", color::TILE_VALUES, color::mirrored_tile),
    ("texture", texture::TEXTURE_BINS, texture::mirrored_bin),
];

/// The descriptor of the presets: color, texture and [`Gog`], weighted toward the person.
///
/// Crops are scaled to 48 × 128 pixels. Each pixel gets a weight, from the crop's mask or else from
/// the outline of someone upright, which then spreads along similar colors. Seven overlapping
/// strips each get:
///
/// - the square roots of two weighted joint histograms: of HSV, and of logarithmic opponent colors
///   less their mean over the crop, which discounts the light;
/// - the mean opponent colors of 4 × 8 tiles;
/// - the square roots of weighted histograms of local ternary patterns (Liao et al., CVPR 2010);
/// - GOG with those weights, in any number of its color spaces.
///
/// The bins and weights were chosen by looking at VIPeR and PRID 2011. For GOG, the
/// [mirrored columns](Extractor::mirrored_columns) describe patches that lie one pixel to the side
/// of those of the mirror image.
///
/// ```
/// use reid_core::{Context, Extractor, Image};
/// use reid_features::Fusion;
///
/// let crop = Image::from_fn(30, 90, |x, y| [8 * x as u8, 2 * y as u8, 40])?;
/// assert_eq!(Fusion::light().extract(&[crop.view()], &Context::new())?.ncols(), 13_188);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Fusion {
    colors: Vec<GogColor>,
    gog: Option<Gog>,
    layout: Layout,
    mirrored_columns: Vec<usize>,
}

impl Fusion {
    /// With GOG in Lab: 20,755 numbers.
    pub fn new() -> Self {
        Self::build(vec![GogColor::Lab])
    }

    /// Without GOG: 13,188 numbers.
    pub fn light() -> Self {
        Self::build(Vec::new())
    }

    /// With GOG in all four color spaces: 40,810 numbers.
    pub fn full() -> Self {
        Self::build(vec![GogColor::Rgb, GogColor::Lab, GogColor::Hsv, GogColor::NormalizedRg])
    }

    fn build(colors: Vec<GogColor>) -> Self {
        let (mut blocks, mut mirrored_columns) = (Vec::new(), Vec::new());
        let mut add = |block: Block, mirrored: Vec<usize>| {
            let start = mirrored_columns.len();
            mirrored_columns.extend(mirrored.into_iter().map(|index| start + index));
            blocks.push(block);
        };
        for (name, dim, mirror) in GROUPS {
            let block = Block::vector(dim).with_group(name).with_centered_length(1.0);
            for strip in 0..STRIPS {
                let extent = strip as f32 / SLABS as f32..(strip + 2) as f32 / SLABS as f32;
                add(block.clone().with_extent(extent), (0..dim).map(mirror).collect());
            }
        }
        let gog = Gog::new().with_colors(&colors).ok();
        for block in gog.iter().flat_map(|gog| gog.layout().blocks()) {
            add(block.clone(), mirrored_strip(block.dim()));
        }
        Self { colors, gog, layout: Layout::new(blocks), mirrored_columns }
    }

    fn load(state: &State, _: &Registry) -> Result<Box<dyn Extractor>> {
        let colors: Vec<GogColor> = state.parameter("gog-colors")?;
        let known = [Self::light(), Self::new(), Self::full()];
        let fusion = known.into_iter().find(|fusion| fusion.colors == colors);
        Ok(Box::new(fusion.ok_or_else(|| state.damaged("it has an unknown set of colors"))?))
    }

    fn describe(&self, canvas: &Canvas, scratch: &mut Scratch, mut out: &mut [f32]) {
        let [relative, hsv, tiles, texture] = GROUPS.map(|(_, dim, _)| {
            let (group, rest) = std::mem::take(&mut out).split_at_mut(STRIPS * dim);
            out = rest;
            group
        });
        let weights = vectorized(
            #[inline(always)]
            || {
                let weights = foreground::estimate(canvas, &mut scratch.lab);
                let rgb = canvas.rgb().map(|plane| shrink::<2, CELLS>(plane, Size::STANDARD.width));
                let opponents = color::log_opponents(&rgb);
                color::relative_histograms(&opponents, &weights, &mut scratch.slabs, relative);
                color::hsv_histograms(&rgb, &weights, &mut scratch.slabs, hsv);
                color::tiles(&opponents, tiles);
                texture::histograms(&rgb, &weights, texture);
                weights
            },
        );
        if let Some(gog) = &self.gog {
            spread_to_pixels(&weights, &mut scratch.pixel_weights);
            gog.describe(canvas, Some(&scratch.pixel_weights), &mut scratch.gog, out);
        }
    }
}

fn spread_to_pixels(weights: &Plane, out: &mut Vec<f32>) {
    out.clear();
    for row in weights.chunks_exact(WIDTH).flat_map(|row| [row, row]) {
        out.extend(row.iter().flat_map(|&weight| [weight, weight]));
    }
}

#[derive(Default)]
struct Scratch {
    lab: Planes,
    slabs: Vec<f32>,
    pixel_weights: Vec<f32>,
    gog: GogScratch,
}

impl Default for Fusion {
    fn default() -> Self {
        Self::new()
    }
}

impl Component for Fusion {
    fn to_state(&self) -> Result<State> {
        Ok(State::new(KIND, 1).with_parameter("gog-colors", self.colors.clone()))
    }
}

impl Extractor for Fusion {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn extract(&self, images: &[ImageView<'_>], cx: &Context) -> Result<Matrix> {
        extract_rows(images, Size::STANDARD, self.layout.dim(), cx, |canvas, scratch, row| {
            self.describe(canvas, scratch, row);
            Ok(())
        })
    }

    fn mirrored_columns(&self) -> Option<&[usize]> {
        Some(&self.mirrored_columns)
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_extractor_loader(KIND, 1, Fusion::load);
    registry.add_extractor("fusion", |_| Ok(Box::new(Fusion::new())));
    registry.add_extractor("fusion-full", |_| Ok(Box::new(Fusion::full())));
    registry.add_extractor("fusion-light", |_| Ok(Box::new(Fusion::light())));
}
