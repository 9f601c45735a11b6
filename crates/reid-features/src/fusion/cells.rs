//! The half-size grid on which the descriptor works, and its strips.

use crate::pixels::Size;

/// A cell is 2 × 2 pixels of the standard size.
pub(super) const WIDTH: usize = Size::STANDARD.width / 2;
pub(super) const HEIGHT: usize = Size::STANDARD.height / 2;
pub(super) const CELLS: usize = WIDTH * HEIGHT;

/// Each strip covers two neighboring slabs, so strips overlap by half.
pub(super) const SLABS: usize = 8;
pub(super) const STRIPS: usize = SLABS - 1;
pub(super) const SLAB_CELLS: usize = CELLS / SLABS;

/// One number for each cell, row after row.
pub(super) type Plane = [f32; CELLS];

/// The means over squares of `SIDE` × `SIDE` values of a plane that is `width` wide.
#[inline(always)]
pub(super) fn shrink<const SIDE: usize, const AREA: usize>(
    plane: &[impl Copy + Into<f32>],
    width: usize,
) -> [f32; AREA] {
    let mut means = [0.0; AREA];
    for (out, rows) in means.chunks_exact_mut(width / SIDE).zip(plane.chunks_exact(SIDE * width)) {
        for row in rows.chunks_exact(width) {
            for (out, run) in out.iter_mut().zip(row.as_chunks::<SIDE>().0) {
                *out += run.iter().map(|&value| value.into()).sum::<f32>() / (SIDE * SIDE) as f32;
            }
        }
    }
    means
}

/// Turns a histogram for each slab into the square root of each strip's shares.
#[inline(always)]
pub(super) fn write_strips(slabs: &[f32], out: &mut [f32]) {
    let bins = slabs.len() / SLABS;
    for ((out, upper), lower) in out.iter_mut().zip(slabs).zip(&slabs[bins..]) {
        *out = upper + lower;
    }
    for strip in out.chunks_exact_mut(bins) {
        let scale = crate::pixels::vector::sum_of(strip, |count| count).recip();
        strip.iter_mut().for_each(|count| *count = (*count * scale).sqrt());
    }
}
