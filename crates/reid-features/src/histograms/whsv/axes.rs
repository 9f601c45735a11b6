//! The lines that divide a body into parts, and the axis of symmetry of each part (SDALF).

use std::ops::{Range, RangeInclusive};

use reid_linalg::squared_distance;

use crate::pixels::{Planes, Size};

/// Where the neck and the waist are taken to be without a mask, as shares of the height.
pub(super) const USUAL_NECK: f32 = 0.16;
pub(super) const USUAL_WAIST: f32 = 0.5;

/// The highest row at which a neck is looked for.
const HIGHEST_NECK: usize = 5;

/// The torso or the legs.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Part {
    pub(super) rows: Range<usize>,
    /// The axis runs along the left edge of this column.
    pub(super) axis: usize,
}

/// The torso and legs of a person who stands in the middle of the crop.
pub(super) fn usual_parts(size: Size) -> [Part; 2] {
    let [neck, waist] =
        [USUAL_NECK, USUAL_WAIST].map(|at| (at * size.height as f32).round() as usize);
    [neck..waist, waist..size.height].map(|rows| Part { rows, axis: size.width / 2 })
}

/// The waist parts unlike colors of like area, and the neck unlike areas. Each part's axis parts
/// like colors of like area.
pub(super) fn find_parts(hsv: &Planes, mask: &[u8], Size { width, height }: Size) -> [Part; 2] {
    let rows = Lines::gather(hsv, mask, height, width, |y, x| y * width + x);
    let waist = cheapest(rows.middle(), |y| 1.0 - rows.color_change(y) + rows.area_change(y));
    let neck = cheapest(HIGHEST_NECK..=waist - 1, |y| -rows.area_change(y));
    [neck..waist, waist..height].map(|rows| {
        let columns =
            Lines::gather(hsv, mask, width, rows.len(), |x, y| (rows.start + y) * width + x);
        let axis = cheapest(columns.middle(), |x| columns.color_change(x) + columns.area_change(x));
        Part { rows, axis }
    })
}

/// The first of `candidates` with the lowest cost.
fn cheapest(candidates: RangeInclusive<usize>, cost: impl Fn(usize) -> f32) -> usize {
    let costs = candidates.map(|candidate| (candidate, cost(candidate)));
    costs.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(candidate, _)| candidate)
}

/// The rows or the columns of a region. A cut at `i` runs between the lines `i - 1` and `i`, and
/// compares a quarter of all lines on each side.
struct Lines {
    colors: Vec<[f32; 3]>,
    /// The same with the last line first, so that a mirrored band is one slice.
    reversed: Vec<[f32; 3]>,
    areas: Vec<u32>,
    len: usize,
}

impl Lines {
    /// `count` lines of `len` pixels, which lie in the planes at `index(line, position)`.
    fn gather(
        [hue, saturation, value]: &Planes,
        mask: &[u8],
        count: usize,
        len: usize,
        index: impl Fn(usize, usize) -> usize,
    ) -> Self {
        let (mut colors, mut areas) = (Vec::with_capacity(count * len), Vec::with_capacity(count));
        for line in 0..count {
            let pixels = (0..len).map(|position| index(line, position));
            colors.extend(pixels.clone().map(|at| [hue[at], saturation[at], value[at]]));
            areas.push(pixels.map(|at| u32::from(mask[at])).sum());
        }
        let reversed = colors.rchunks(len).collect::<Vec<_>>().concat();
        Self { colors, reversed, areas, len }
    }

    fn band(&self) -> usize {
        self.areas.len() / 4
    }

    /// The cuts that have a whole band on each side.
    fn middle(&self) -> RangeInclusive<usize> {
        self.band()..=self.areas.len() - self.band()
    }

    /// The root mean square difference of colors that mirror each other.
    fn color_change(&self, cut: usize) -> f32 {
        let pixels = self.band() * self.len;
        let after = self.colors[cut * self.len..][..pixels].as_flattened();
        let before = self.reversed[(self.areas.len() - cut) * self.len..][..pixels].as_flattened();
        (squared_distance(before, after) / after.len() as f32).sqrt()
    }

    /// The difference in foreground, as a share of a band. All outside the region is background.
    fn area_change(&self, cut: usize) -> f32 {
        let (before, after) = self.areas.split_at(cut);
        let before: u32 = before.iter().rev().take(self.band()).sum();
        let after: u32 = after.iter().take(self.band()).sum();
        before.abs_diff(after) as f32 / (self.band() * self.len) as f32
    }
}
