//! The ranks of a few distances in a row, in one pass and without sorting the row.

use pulp::{Arch, Simd, WithSimd};

/// Vectors that stay in registers while they meet every threshold.
const PIECE: usize = 16;

/// How many distances lie below a threshold, and how many at or below it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Count {
    pub(super) below: usize,
    pub(super) through: usize,
}

/// The [`Count`] of `row` for each of the ascending `thresholds`, or `None` if a distance is not
/// finite.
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
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (pieces, _) = S::as_simd_f32s(self.row).0.as_chunks::<PIECE>();
        let rest = &self.row[size_of_val(pieces) / size_of::<f32>()..];
        let (zero, one) = (simd.splat_f32s(0.0), simd.splat_u32s(1));
        let mut tallies = vec![[simd.splat_u32s(0); 2]; self.thresholds.len()];
        // Zero times a distance is NaN just when the distance is not finite.
        let mut poison = zero;
        for piece in pieces {
            let mut least = piece[0];
            for &distances in piece {
                least = simd.min_f32s(least, distances);
                poison = simd.mul_add_e_f32s(distances, zero, poison);
            }
            // A good method ranks its matches early, so most pieces lie above most thresholds.
            let least = simd.reduce_min_f32s(least);
            for (&threshold, tally) in self.thresholds.iter().zip(&mut tallies).rev() {
                if threshold < least {
                    break;
                }
                let (threshold, [mut below, mut through]) = (simd.splat_f32s(threshold), *tally);
                for &distances in piece {
                    let is_below = simd.less_than_f32s(distances, threshold);
                    let is_within = simd.less_than_or_equal_f32s(distances, threshold);
                    below = simd.select_u32s(is_below, simd.add_u32s(below, one), below);
                    through = simd.select_u32s(is_within, simd.add_u32s(through, one), through);
                }
                *tally = [below, through];
            }
        }
        if simd.reduce_sum_f32s(poison).is_nan() || !rest.iter().all(|value| value.is_finite()) {
            return None;
        }
        let mut counts = Vec::with_capacity(tallies.len());
        for (&threshold, [below, through]) in self.thresholds.iter().zip(tallies) {
            counts.push(Count {
                below: sum::<S>(below) + rest.iter().filter(|&&at| at < threshold).count(),
                through: sum::<S>(through) + rest.iter().filter(|&&at| at <= threshold).count(),
            });
        }
        Some(counts)
    }
}

#[inline(always)]
fn sum<S: Simd>(lanes: S::u32s) -> usize {
    pulp::bytemuck::cast_slice::<_, u32>(&[lanes]).iter().map(|&lane| lane as usize).sum()
}

#[cfg(test)]
mod tests {
    use reid_linalg::Rng;

    use super::*;

    /// The answers of every instruction set that this machine has.
    fn on_every_path(row: &[f32], thresholds: &[f32]) -> Vec<Option<Vec<Count>>> {
        let counting = || Counting { row, thresholds };
        let mut answers =
            vec![count(row, thresholds), Simd::vectorize(pulp::Scalar::new(), counting())];
        #[cfg(target_arch = "x86_64")]
        answers.extend(pulp::x86::V3::try_new().map(|avx2| Simd::vectorize(avx2, counting())));
        answers.dedup();
        answers
    }

    #[test]
    fn counts_agree_with_plain_comparisons() {
        let mut rng = Rng::new(1);
        for len in [0, 1, 15, 127, 256, 257, 700, 3000] {
            let row: Vec<f32> = (0..len).map(|_| rng.below(900) as f32 - 100.0).collect();
            let thresholds = [-200.0, -99.0, -0.0, 3.0, 3.5, 400.0, f32::MAX];
            let naive = thresholds.map(|threshold| Count {
                below: row.iter().filter(|&&distance| distance < threshold).count(),
                through: row.iter().filter(|&&distance| distance <= threshold).count(),
            });
            assert_eq!(on_every_path(&row, &thresholds), [Some(naive.to_vec())]);
        }
    }

    #[test]
    fn a_distance_that_is_not_finite_is_found_anywhere() {
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            for column in 0..600 {
                let mut row = vec![f32::MAX; 600];
                row[column] = bad;
                assert_eq!(on_every_path(&row, &[1.0]), [None]);
            }
        }
    }
}
