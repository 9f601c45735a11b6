//! The ranks of a few distances in a row, without sorting the row.

use pulp::{Arch, Simd, WithSimd};

/// Thresholds that share each load. Their counters fill the registers of AVX2.
const GROUP: usize = 4;

/// How many distances lie below a threshold, and how many at or below it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Count {
    pub(super) below: usize,
    pub(super) through: usize,
}

/// The [`Count`] of `row` for each of `thresholds`, or `None` if a distance is not finite.
pub(super) fn count(row: &[f32], thresholds: &[f32]) -> Option<Vec<Count>> {
    Arch::new().dispatch(Counting { row, thresholds })
}

struct Counting<'a> {
    row: &'a [f32],
    thresholds: &'a [f32],
}

impl WithSimd for Counting<'_> {
    type Output = Option<Vec<Count>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Self::Output {
        if !self.row.iter().fold(true, |finite, value| finite & value.is_finite()) {
            return None;
        }
        let mut counts = Vec::with_capacity(self.thresholds.len().next_multiple_of(GROUP));
        for &threshold in self.thresholds {
            let (mut below, mut through) = (0_u32, 0_u32);
            for &distance in self.row {
                below = below.wrapping_add(u32::from(distance < threshold));
                through = through.wrapping_add(u32::from(distance <= threshold));
            }
            counts.push(Count { below: below as usize, through: through as usize });
        }
        Some(counts)
    }
}
