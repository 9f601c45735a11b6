//! Histograms of scale-invariant local ternary patterns (Liao et al. 2010).

use super::cells::{HEIGHT, Plane, SLABS, STRIPS, WIDTH, write_strips};
use crate::pixels::color::LUMA_601;

/// Four neighbors, each darker, brighter or alike.
const CODES: usize = 81;

/// How far away the neighbors are, in cells, and by what share they must differ.
const PATTERNS: [(usize, f32); 6] = [(1, 0.08), (1, 0.3), (2, 0.08), (2, 0.3), (4, 0.08), (4, 0.3)];
const MARGIN: usize = 4;
const PADDED_WIDTH: usize = WIDTH + 2 * MARGIN;

/// Keeps noise in dark pixels from counting as texture.
const DARK_LEVEL: f32 = 4.0;

pub(super) const TEXTURE_BINS: usize = PATTERNS.len() * CODES;

#[inline(always)]
pub(super) fn histograms([red, green, blue]: &[Plane; 3], weights: &Plane, out: &mut [f32]) {
    let mut gray = [[0.0; PADDED_WIDTH]; HEIGHT];
    for (y, row) in gray.iter_mut().enumerate() {
        for (x, gray) in row.iter_mut().enumerate() {
            let cell = y * WIDTH + x.saturating_sub(MARGIN).min(WIDTH - 1);
            let luma = LUMA_601[0] * red[cell] + LUMA_601[1] * green[cell];
            *gray = luma + LUMA_601[2] * blue[cell] + DARK_LEVEL;
        }
    }
    let mut slabs = [[[0.0; CODES]; PATTERNS.len()]; SLABS];
    for (y, weights) in weights.chunks_exact(WIDTH).enumerate() {
        for (counts, (radius, tolerance)) in slabs[y * SLABS / HEIGHT].iter_mut().zip(PATTERNS) {
            for (code, weight) in codes(&gray, y, radius, tolerance).into_iter().zip(weights) {
                counts[code as usize] += weight;
            }
        }
    }
    write_strips(slabs.as_flattened().as_flattened(), &mut out[..STRIPS * TEXTURE_BINS]);
}

/// The codes of one row: digits in base 3 for the right, upper, left and lower neighbor.
#[inline(always)]
fn codes(gray: &[[f32; PADDED_WIDTH]], y: usize, radius: usize, tolerance: f32) -> [u32; WIDTH] {
    let run = |y: usize, x: usize| &gray[y][x..][..WIDTH];
    let neighbors = [
        (run(y, MARGIN + radius), 1),
        (run(y.saturating_sub(radius), MARGIN), 3),
        (run(y, MARGIN - radius), 9),
        (run((HEIGHT - 1).min(y + radius), MARGIN), 27),
    ];
    let mut codes = [0; WIDTH];
    for (neighbors, place) in neighbors {
        for ((code, &neighbor), center) in codes.iter_mut().zip(neighbors).zip(run(y, MARGIN)) {
            let darker = neighbor < center * (1.0 - tolerance);
            let brighter = neighbor > center * (1.0 + tolerance);
            *code += place * (u32::from(darker) + 2 * u32::from(brighter));
        }
    }
    codes
}

/// Where a bin goes when the crop is mirrored: the right and left digits change places.
pub(super) fn mirrored_bin(bin: usize) -> usize {
    let (right, left) = (bin % 3, bin / 9 % 3);
    bin - right - 9 * left + left + 9 * right
}
