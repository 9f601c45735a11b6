//! Loops over `f64` rows, written so that the compiler can use vector instructions.

use reid_linalg::Mat;

const LANES: usize = 8;

/// Runs `work` with this processor's widest vector instructions. They reach only the code that is
/// inlined into `work`, so the closure needs `#[inline(always)]`.
#[inline(always)]
pub(super) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

#[inline(always)]
fn sum_of(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a, a_tail), (b, b_tail)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    sums.iter().sum::<f64>() + a_tail.iter().zip(b_tail).map(|(&a, &b)| term(a, b)).sum::<f64>()
}

#[inline(always)]
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    sum_of(a, b, |a, b| a * b)
}

#[inline(always)]
pub(super) fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    sum_of(a, b, |a, b| (a - b) * (a - b))
}

#[inline(always)]
pub(super) fn add_scaled(sum: &mut [f64], factor: f64, term: &[f64]) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += factor * term);
}

/// The squared distance between the two rows of each pair.
pub(super) fn pair_distances(codes: &Mat, pairs: &[(usize, usize)]) -> Vec<f64> {
    let mut distances = vec![0.0; pairs.len()];
    vectorized(
        #[inline(always)]
        || {
            for (distance, &(a, b)) in distances.iter_mut().zip(pairs) {
                *distance = squared_distance(codes.row(a), codes.row(b));
            }
        },
    );
    distances
}

/// The gradient in `L` of the weighted sum of [`pair_distances`], where `codes = points L`.
pub(super) fn pair_gradient(
    points: &Mat,
    codes: &Mat,
    pairs: &[(usize, usize)],
    weights: &[f64],
) -> Mat {
    let mut forces = Mat::zeros(codes.nrows(), codes.ncols());
    vectorized(
        #[inline(always)]
        || {
            for (&(a, b), &weight) in pairs.iter().zip(weights).filter(|(_, w)| **w != 0.0) {
                for (own, other) in [(a, b), (b, a)] {
                    let ends = codes.row(own).iter().zip(codes.row(other));
                    for (force, (own, other)) in forces.row_mut(own).iter_mut().zip(ends) {
                        *force += weight * (own - other);
                    }
                }
            }
        },
    );
    points.transposed_times(&forces) * 2.0
}
