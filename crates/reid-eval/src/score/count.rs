//! The ranks of a few distances in a row, without sorting the row.

use pulp::{Arch, Simd, WithSimd};

/// Vectors that stay in registers while they meet every threshold.
const PIECE: usize = 8;

/// How many distances lie below a threshold, and how many at or below it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Count {
    pub(super) below: usize,
    pub(super) through: usize,
}

/// The [`Count`] of `row` for each of `thresholds`, which are distances of the row in strictly
/// ascending order. Gives `None` if a distance is not finite.
pub(super) fn count(row: &[f32], thresholds: &[f32]) -> Option<Vec<Count>> {
    let pass = Arch::new().dispatch(Counting { row, thresholds })?;
    // Ties are rare, and noticing one costs less than counting them for each threshold.
    let below = if pass.equal == thresholds.len() {
        pass.through.iter().map(|through| through - 1).collect()
    } else {
        let lower: Vec<f32> = thresholds.iter().map(|threshold| threshold.next_down()).collect();
        Arch::new().dispatch(Counting { row, thresholds: &lower })?.through
    };
    Some(
        below
            .into_iter()
            .zip(pass.through)
            .map(|(below, through)| Count { below, through })
            .collect(),
    )
}

/// One pass over a row.
struct Counting<'a> {
    row: &'a [f32],
    thresholds: &'a [f32],
}

#[derive(Debug, PartialEq, Eq)]
struct Pass {
    /// The distances at or below each threshold.
    through: Vec<usize>,
    /// The distances that equal some threshold.
    equal: usize,
}

impl WithSimd for Counting<'_> {
    type Output = Option<Pass>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (pieces, _) = S::as_simd_f32s(self.row).0.as_chunks::<PIECE>();
        let rest = &self.row[size_of_val(pieces) / size_of::<f32>()..];
        let mut tallies = vec![simd.splat_u32s(0); self.thresholds.len()];
        let mut equal = simd.splat_u32s(0);
        // Zero times a distance is NaN just when the distance is not finite.
        let (zero, mut poison) = (simd.splat_f32s(0.0), simd.splat_f32s(0.0));
        for &piece in pieces {
            let mut least = piece[0];
            for distances in piece {
                least = simd.min_f32s(least, distances);
                poison = simd.mul_add_e_f32s(distances, zero, poison);
            }
            let least = simd.reduce_min_f32s(least);
            // The least threshold that each distance does not pass: the only one it can equal.
            let mut ceilings = [simd.splat_f32s(f32::NAN); PIECE];
            for (&threshold, tally) in self.thresholds.iter().zip(&mut tallies).rev() {
                // A good method ranks its matches early, so most pieces lie above most thresholds.
                if threshold < least {
                    break;
                }
                let threshold = simd.splat_f32s(threshold);
                for (distances, ceiling) in piece.into_iter().zip(&mut ceilings) {
                    let is_within = simd.less_than_or_equal_f32s(distances, threshold);
                    *tally = add_where(simd, *tally, is_within);
                    *ceiling = simd.select_f32s(is_within, threshold, *ceiling);
                }
            }
            for (distances, ceiling) in piece.into_iter().zip(ceilings) {
                equal = add_where(simd, equal, simd.equal_f32s(distances, ceiling));
            }
        }
        if simd.reduce_sum_f32s(poison).is_nan() || !rest.iter().all(|value| value.is_finite()) {
            return None;
        }
        let mut pass = Pass { through: Vec::with_capacity(tallies.len()), equal: sum::<S>(equal) };
        for (&threshold, tally) in self.thresholds.iter().zip(tallies) {
            pass.through.push(sum::<S>(tally) + rest.iter().filter(|&&at| at <= threshold).count());
            pass.equal += rest.iter().filter(|&&at| at == threshold).count();
        }
        Some(pass)
    }
}

#[inline(always)]
fn add_where<S: Simd>(simd: S, tally: S::u32s, mask: S::m32s) -> S::u32s {
    simd.add_u32s(tally, simd.select_u32s(mask, simd.splat_u32s(1), simd.splat_u32s(0)))
}

#[inline(always)]
fn sum<S: Simd>(lanes: S::u32s) -> usize {
    pulp::bytemuck::cast_slice::<_, u32>(&[lanes]).iter().map(|&lane| lane as usize).sum()
}

#[cfg(test)]
mod tests {
    use reid_linalg::Rng;

    use super::*;

    /// The distinct answers of the instruction sets that this machine has.
    fn on_every_path(row: &[f32], thresholds: &[f32]) -> Vec<Option<Pass>> {
        let counting = || Counting { row, thresholds };
        let mut answers = vec![
            Arch::new().dispatch(counting()),
            Simd::vectorize(pulp::Scalar::new(), counting()),
        ];
        #[cfg(target_arch = "x86_64")]
        answers.extend(pulp::x86::V3::try_new().map(|avx2| Simd::vectorize(avx2, counting())));
        answers.dedup();
        answers
    }

    #[test]
    fn counts_agree_with_plain_comparisons() {
        let mut rng = Rng::new(1);
        for len in [1, 15, 127, 128, 129, 700, 3000] {
            for values in [3, 900, 1 << 24] {
                let row: Vec<f32> = (0..len).map(|_| rng.below(values) as f32 - 1.0).collect();
                let mut thresholds: Vec<f32> = (0..9).map(|_| row[rng.below(len)]).collect();
                thresholds.sort_by(f32::total_cmp);
                thresholds.dedup();
                let naive = |&threshold: &f32| Count {
                    below: row.iter().filter(|&&distance| distance < threshold).count(),
                    through: row.iter().filter(|&&distance| distance <= threshold).count(),
                };
                assert_eq!(count(&row, &thresholds), Some(thresholds.iter().map(naive).collect()));
                assert_eq!(on_every_path(&row, &thresholds).len(), 1);
            }
        }
    }

    #[test]
    fn a_distance_that_is_not_finite_is_found_anywhere() {
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            for column in 0..300 {
                let mut row = vec![f32::MAX; 300];
                row[column] = bad;
                assert_eq!(on_every_path(&row, &[1.0]), [None]);
            }
        }
    }
}
