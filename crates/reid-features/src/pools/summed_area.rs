//! Means over rectangles of a pool's canvas, in constant time.

use std::array;
use std::ops::Range;

use super::feature::SIZE;
use crate::pixels::vector::sized;
use crate::pixels::vectorized;

const STRIDE: usize = SIZE.width + 1;

/// An integral image of `N` interleaved channels.
#[derive(Debug, Default)]
pub(super) struct SummedArea<const N: usize>(Vec<f64>);

impl<const N: usize> SummedArea<N> {
    /// Sums `channels(pixel)`, with pixels numbered row after row.
    #[inline(always)]
    pub(super) fn fill(&mut self, channels: impl Fn(usize) -> [f64; N]) {
        // The first row and column are never written, and stay 0.
        let (sums, _) = sized(&mut self.0, N * STRIDE * (SIZE.height + 1)).as_chunks_mut::<N>();
        vectorized(
            #[inline(always)]
            || {
                for y in 0..SIZE.height {
                    let (above, row) = sums[y * STRIDE..][..2 * STRIDE].split_at_mut(STRIDE);
                    let mut along_row = [0.0; N];
                    for x in 0..SIZE.width {
                        let pixel = channels(y * SIZE.width + x);
                        for channel in 0..N {
                            along_row[channel] += pixel[channel];
                            row[x + 1][channel] = above[x + 1][channel] + along_row[channel];
                        }
                    }
                }
            },
        );
    }

    pub(super) fn mean(&self, columns: &Range<usize>, rows: &Range<usize>) -> [f64; N] {
        let (sums, _) = self.0.as_chunks::<N>();
        let corners = |y: usize| [columns.start, columns.end].map(|x| &sums[y * STRIDE + x]);
        let ([a, b], [c, d]) = (corners(rows.start), corners(rows.end));
        let share = 1.0 / (columns.len() * rows.len()) as f64;
        array::from_fn(|channel| (a[channel] - b[channel] - c[channel] + d[channel]) * share)
    }
}
