//! Joint color histograms, and a coarse picture of where the colors are.

use std::array::from_fn;

use super::cells::{CELLS, HEIGHT, Plane, SLAB_CELLS, SLABS, WIDTH, write_strips};
use crate::pixels::color::hsv_of;
use crate::pixels::vector::{logarithm, sum_of, zeroed};

/// Added to each level before its logarithm, so that noise in dark pixels stays small.
const DARK_LEVEL: f32 = 12.0;

/// Evenly spaced bin centers along one channel. A value is shared between the nearest two.
#[derive(Clone, Copy)]
struct Axis {
    bins: usize,
    first: f32,
    last: f32,
    /// Whether the bin after the last is the first, as for hue.
    wraps: bool,
}

impl Axis {
    const fn new(bins: usize, first: f32, last: f32) -> Self {
        Self { bins, first, last, wraps: false }
    }

    #[inline(always)]
    fn shares(self, value: f32) -> [(usize, f32); 2] {
        let steps = if self.wraps { self.bins } else { self.bins - 1 };
        let along = ((value - self.first) / (self.last - self.first)).clamp(0.0, 0.9999);
        let position = along * steps as f32;
        let lower = position as u8;
        let (share, upper) = (position - f32::from(lower), usize::from(lower) + 1);
        [(lower.into(), 1.0 - share), (if upper == self.bins { 0 } else { upper }, share)]
    }
}

const RELATIVE: [Axis; 3] =
    [Axis::new(6, -1.4, 1.4), Axis::new(11, -0.5, 0.5), Axis::new(11, -0.5, 0.5)];
const HSV: [Axis; 3] = [
    Axis { wraps: true, ..Axis::new(16, 0.0, 1.0) },
    Axis::new(6, 0.0, 1.0),
    Axis::new(6, 0.0, 1.0),
];

pub(super) const RELATIVE_BINS: usize = RELATIVE[0].bins * RELATIVE[1].bins * RELATIVE[2].bins;
pub(super) const HSV_BINS: usize = HSV[0].bins * HSV[1].bins * HSV[2].bins;

/// The tiles of the coarse picture.
const TILE_COLUMNS: usize = 8;
const TILE_ROWS: usize = 2 * SLABS;

/// Four rows of tiles, in three channels.
pub(super) const TILE_VALUES: usize = 4 * 3 * TILE_COLUMNS;

/// The logarithms of brightness, of red over green, and of yellow over blue. A change of exposure
/// or of the light's color only shifts them.
#[inline(always)]
pub(super) fn log_opponents([red, green, blue]: &[Plane; 3]) -> [Plane; 3] {
    let mut opponents = [[0.0; CELLS]; 3];
    for cell in 0..CELLS {
        let r = logarithm(red[cell] + DARK_LEVEL);
        let g = logarithm(green[cell] + DARK_LEVEL);
        let b = logarithm(blue[cell] + DARK_LEVEL);
        opponents[0][cell] = (r + g + b) / 3.0;
        opponents[1][cell] = r - g;
        opponents[2][cell] = (r + g) / 2.0 - b;
    }
    opponents
}

/// Histograms of the opponents less their means over the crop, which discounts the light.
#[inline(always)]
pub(super) fn relative_histograms(
    opponents: &[Plane; 3],
    weights: &Plane,
    slabs: &mut Vec<f32>,
    out: &mut [f32],
) {
    let means = opponents.each_ref().map(|plane| sum_of(plane, |value| value) / CELLS as f32);
    let color = |cell: usize| from_fn(|channel| opponents[channel][cell] - means[channel]);
    histograms(RELATIVE, color, weights, slabs, out);
}

#[inline(always)]
pub(super) fn hsv_histograms(
    [red, green, blue]: &[Plane; 3],
    weights: &Plane,
    slabs: &mut Vec<f32>,
    out: &mut [f32],
) {
    histograms(HSV, |cell| hsv_of([red[cell], green[cell], blue[cell]]), weights, slabs, out);
}

#[inline(always)]
fn histograms(
    axes: [Axis; 3],
    color: impl Fn(usize) -> [f32; 3],
    weights: &Plane,
    slabs: &mut Vec<f32>,
    out: &mut [f32],
) {
    let bins = axes[0].bins * axes[1].bins * axes[2].bins;
    let slabs = zeroed(slabs, SLABS * bins);
    for (cell, weight) in weights.iter().enumerate() {
        let [first, second, third] = color(cell);
        let (second, third) = (axes[1].shares(second), axes[2].shares(third));
        let slab = &mut slabs[cell / SLAB_CELLS * bins..][..bins];
        for (i, of_i) in axes[0].shares(first) {
            for (j, of_j) in second {
                for (k, of_k) in third {
                    slab[(i * axes[1].bins + j) * axes[2].bins + k] += weight * of_i * of_j * of_k;
                }
            }
        }
    }
    write_strips(slabs, out);
}

/// The mean opponents of each tile, fading toward the sides of the crop.
#[inline(always)]
pub(super) fn tiles(opponents: &[Plane; 3], out: &mut [f32]) {
    const FADE: [f32; TILE_COLUMNS] = [0.2, 0.5, 0.85, 1.0, 1.0, 0.85, 0.5, 0.2];
    // Color varies far less than brightness, and says as much.
    const GAINS: [f32; 3] = [1.0, 4.0, 4.0];
    let (height, width) = (HEIGHT / TILE_ROWS, WIDTH / TILE_COLUMNS);
    let mut tiles = [[[0.0; TILE_COLUMNS]; 3]; TILE_ROWS];
    for (channel, plane) in opponents.iter().enumerate() {
        for (y, row) in plane.chunks_exact(WIDTH).enumerate() {
            for (column, run) in row.chunks_exact(width).enumerate() {
                let gain = GAINS[channel] * FADE[column] / (height * width) as f32;
                tiles[y / height][channel][column] += gain * run.iter().sum::<f32>();
            }
        }
    }
    for (out, rows) in out.chunks_exact_mut(TILE_VALUES).zip(tiles.windows(4).step_by(2)) {
        out.copy_from_slice(rows.as_flattened().as_flattened());
    }
}

/// Where a value of [`tiles`] goes when the crop is mirrored.
pub(super) fn mirrored_tile(index: usize) -> usize {
    let column = index % TILE_COLUMNS;
    index - column + (TILE_COLUMNS - 1 - column)
}
