//! Where pixels and patches lie in memory.
//!
//! Patches are centered on every second pixel. A plane is therefore split into four phases, by the
//! parity of row and column, so that neighboring patches read neighboring numbers. Rows end in a
//! spare place, which is the border for pixels and a patch of no weight for patches. The whole grid
//! can then be walked as one long row.

use crate::pixels::Size;
use crate::pixels::vector::zeroed;

pub(super) const SIZE: Size = Size::STANDARD;
pub(super) const STRIPS: usize = 7;
pub(super) const STRIP_HEIGHT: usize = SIZE.height / 4;

const STRIDE: usize = SIZE.width / 2 + 1;

/// The places in the grid of patches, and in one strip. Both are whole numbers of vectors.
pub(super) const PATCHES: usize = STRIDE * SIZE.height / 2;
pub(super) const STRIP_PATCHES: usize = STRIDE * STRIP_HEIGHT / 2;

const PHASE: usize = PATCHES + 2 * STRIDE + 2;

/// The length of a plane that is split into phases.
pub(super) const SPLIT_PLANE: usize = 4 * PHASE;

const PATCH_SIDE: usize = 5;
pub(super) const PATCH_AREA: usize = PATCH_SIDE * PATCH_SIDE;

/// Where the pixels of the first patch lie in a split plane. Those of patch `k` lie `k` further on.
pub(super) const TAPS: [usize; PATCH_AREA] = {
    let (mut taps, mut tap) = ([0; PATCH_AREA], 0);
    while tap < PATCH_AREA {
        let (x, y) = (tap % PATCH_SIDE, tap / PATCH_SIDE);
        taps[tap] = (y % 2 * 2 + x % 2) * PHASE + y / 2 * STRIDE + x / 2;
        tap += 1;
    }
    taps
};

/// Copies `change` of each pixel of `plane` into the split plane `out`, whose border stays.
#[inline(always)]
pub(super) fn split(plane: &[f32], out: &mut [f32], change: impl Fn(f32) -> f32) {
    for (y, row) in plane.as_chunks::<{ SIZE.width }>().0.iter().enumerate() {
        let start = y % 2 * 2 * PHASE + (y / 2 + 1) * STRIDE + 1;
        let (even, odd) = out[start..].split_at_mut(PHASE);
        for ((even, odd), pair) in even.iter_mut().zip(odd).zip(row.as_chunks::<2>().0) {
            (*even, *odd) = (change(pair[0]), change(pair[1]));
        }
    }
}

/// Fills the grid of patches with `weight` of the index of each center pixel.
pub(super) fn sample_centers(out: &mut Vec<f32>, weight: impl Fn(usize) -> f32) {
    for (y, row) in zeroed(out, PATCHES).chunks_mut(STRIDE).enumerate() {
        for (x, out) in row[..STRIDE - 1].iter_mut().enumerate() {
            // A strip of no weight at all is then weighted evenly.
            *out = weight(2 * (y * SIZE.width + x)).max(1e-12);
        }
    }
}
