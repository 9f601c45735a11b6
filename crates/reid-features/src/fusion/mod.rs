//! The descriptor of the presets: color, texture and GOG, all weighted toward the person.

mod cells;
mod color;
mod foreground;
#[cfg(test)]
mod tests;
mod texture;

use cells::{CELLS, SLABS, STRIPS, shrink};
use reid_core::{
    Block, Component, Context, Extractor, ImageView, Layout, Matrix, Registry, Result, State,
};

use crate::pixels::{Canvas, Planes, Size, extract_rows, vectorized};

const KIND: &str = "fusion";

/// A group's name, the length of one strip, and where mirroring sends a number of a strip.
type Group = (&'static str, usize, fn(usize) -> usize);

const GROUPS: [Group; 4] = [
    ("relative-color", color::RELATIVE_BINS, |bin| bin),
    ("hsv-color", color::HSV_BINS, |bin| bin),
    ("tiles", color::TILE_VALUES, color::mirrored_tile),
    ("texture", texture::TEXTURE_BINS, texture::mirrored_bin),
];

/// Color and texture in seven strips, weighted toward the person.
#[derive(Debug, Clone)]
pub struct Fusion {
    layout: Layout,
    mirrored_columns: Vec<usize>,
}

impl Fusion {
    /// Without GOG: 13,188 numbers.
    pub fn light() -> Self {
        let (mut blocks, mut mirrored_columns) = (Vec::new(), Vec::new());
        for (name, dim, mirror) in GROUPS {
            for strip in 0..STRIPS {
                let extent = strip as f32 / SLABS as f32..(strip + 2) as f32 / SLABS as f32;
                blocks.push(Block::vector(dim).with_group(name).with_extent(extent).with_centering(true));
                let start = mirrored_columns.len();
                mirrored_columns.extend((0..dim).map(|index| start + mirror(index)));
            }
        }
        Self { layout: Layout::new(blocks), mirrored_columns }
    }

    fn describe(&self, canvas: &Canvas, scratch: &mut Scratch, mut out: &mut [f32]) -> Result<()> {
        let [relative, hsv, tiles, texture] = GROUPS.map(|(_, dim, _)| {
            let (group, rest) = std::mem::take(&mut out).split_at_mut(STRIPS * dim);
            out = rest;
            group
        });
        vectorized(
            #[inline(always)]
            || {
                let weights = foreground::estimate(canvas, &mut scratch.lab);
                let rgb = canvas.rgb().map(|plane| shrink::<2, CELLS>(plane, Size::STANDARD.width));
                let opponents = color::log_opponents(&rgb);
                color::relative_histograms(&opponents, &weights, &mut scratch.slabs, relative);
                color::hsv_histograms(&rgb, &weights, &mut scratch.slabs, hsv);
                color::tiles(&opponents, tiles);
                texture::histograms(&rgb, &weights, texture);
            },
        );
        Ok(())
    }
}

#[derive(Default)]
struct Scratch {
    lab: Planes,
    slabs: Vec<f32>,
}

impl Component for Fusion {
    fn to_state(&self) -> Result<State> {
        Ok(State::new(KIND, 1))
    }
}

impl Extractor for Fusion {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn extract(&self, images: &[ImageView<'_>], cx: &Context) -> Result<Matrix> {
        extract_rows(images, Size::STANDARD, self.layout.dim(), cx, |canvas, scratch, row| {
            self.describe(canvas, scratch, row)
        })
    }

    fn mirrored_columns(&self) -> Option<&[usize]> {
        Some(&self.mirrored_columns)
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_extractor("fusion-light", |_| Ok(Box::new(Fusion::light())));
    registry.add_extractor_loader(KIND, 1, |_, _| Ok(Box::new(Fusion::light())));
}
