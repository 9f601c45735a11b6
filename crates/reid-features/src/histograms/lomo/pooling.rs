//! The largest count of each code along a row of windows.

use super::pyramid::Codes;
use crate::pixels::vector::{sized, zeroed};
use crate::pixels::vectorized;

/// The side of a cell. A window is 2 × 2 cells, and the next window starts one cell on.
pub(super) const CELL: usize = 5;

/// How many rows of windows fit in `height` pixels.
pub(super) fn window_rows(height: usize) -> usize {
    height / CELL - 1
}

/// Histograms of two rows of cells. A window has 100 pixels, so bytes are enough.
#[derive(Default)]
pub(super) struct Pooling {
    upper: Vec<u8>,
    lower: Vec<u8>,
}

impl Pooling {
    /// Appends `bins` maxima for each row of windows to `out`. `PADDED` is a power of two that is
    /// at least `bins`, which spares bounds checks and partial vectors.
    pub(super) fn pool<const PADDED: usize>(
        &mut self,
        codes: &Codes<'_>,
        bins: usize,
        out: &mut Vec<u8>,
    ) {
        let width = codes.size.width;
        let len = width / CELL * PADDED;
        let bands =
            codes.codes.chunks_exact(CELL * width).zip(codes.foreground.chunks(CELL * width));
        for (band, (codes, foreground)) in bands.enumerate() {
            std::mem::swap(&mut self.upper, &mut self.lower);
            let lower = zeroed(&mut self.lower, len).as_chunks_mut::<PADDED>().0;
            for (codes, foreground) in codes.chunks(width).zip(foreground.chunks(width)) {
                count(codes.as_chunks().0, foreground.as_chunks().0, lower);
            }
            if band > 0 {
                let upper = sized(&mut self.upper, len).as_chunks().0;
                out.extend_from_slice(&maxima(upper, lower)[..bins]);
            }
        }
    }
}

#[inline(always)]
fn count<const N: usize>(codes: &[[u16; CELL]], flags: &[[u8; CELL]], cells: &mut [[u8; N]]) {
    for ((cell, codes), flags) in cells.iter_mut().zip(codes).zip(flags) {
        for (&code, &flag) in codes.iter().zip(flags) {
            cell[usize::from(code) % N] += flag;
        }
    }
}

fn maxima<const N: usize>(upper: &[[u8; N]], lower: &[[u8; N]]) -> [u8; N] {
    vectorized(
        #[inline(always)]
        || {
            let mut maxima = [0; N];
            for (upper, lower) in upper.windows(2).zip(lower.windows(2)) {
                for (bin, most) in maxima.iter_mut().enumerate() {
                    *most =
                        (upper[0][bin] + upper[1][bin] + lower[0][bin] + lower[1][bin]).max(*most);
                }
            }
            maxima
        },
    )
}
