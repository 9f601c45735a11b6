use pulp::{Arch, Simd, WithSimd};

use super::{Lanes, Logarithm, triangle};
use crate::{Mat, Rng};

/// Compares each lane with the logarithm from an `f64` eigendecomposition.
#[derive(Clone, Copy)]
struct Trial {
    order: usize,
    /// The size of the matrix, and of the vector whose square is added.
    scales: (f64, f64),
    tolerance: f64,
}

impl Trial {
    /// Lane 0 holds a multiple of the identity, where no reflection is defined.
    fn draw(self, lane: usize) -> (Mat, Mat) {
        let mut rng = Rng::stream(self.order as u64, lane as u64);
        let spread = if lane == 0 { 0.0 } else { 1.0 / self.order as f64 };
        let factor = Mat::from_fn(self.order, self.order, |_, _| spread * rng.normal());
        let matrix = factor.gram().plus_diagonal(0.01) * self.scales.0;
        (matrix, Mat::from_fn(self.order, 1, |_, _| self.scales.1 * rng.normal()))
    }
}

impl WithSimd for Trial {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let order = self.order;
        let entries: Vec<_> = (0..order).flat_map(|i| (0..=i).map(move |j| (i, j))).collect();
        let mut matrix = vec![Lanes::splat(simd, 0.0); triangle(order)];
        let mut vector = matrix[..order].to_vec();
        for lane in 0..S::F32_LANES {
            let (drawn, m) = self.draw(lane);
            for (slot, &(i, j)) in matrix.iter_mut().zip(&entries) {
                slot.as_mut_slice()[lane] = drawn[(i, j)] as f32;
                vector[i].as_mut_slice()[lane] = m[(i, 0)] as f32;
            }
        }
        let mut rotated = matrix.clone();
        let mut logarithm = Logarithm::new(simd, order, 1e-6..1e3);
        logarithm.of_sum(&mut matrix, &vector);
        logarithm.up_to_rotation(&mut rotated);
        for lane in 0..S::F32_LANES {
            let unpack = |packed: &[Lanes<S>]| {
                let entry = |i: usize, j: usize| packed[triangle(i.max(j)) + i.min(j)];
                Mat::from_fn(order, order, |i, j| entry(i, j).as_slice()[lane].into())
            };
            let (drawn, m) = self.draw(lane);
            let expected = (m.gram() + &drawn).eigen().unwrap().map(f64::ln);
            let error = (unpack(&matrix) - &expected).norm();
            assert!(error < self.tolerance, "order {order}, lane {lane}: {error}");
            let found = unpack(&rotated).eigen().unwrap().values;
            for (found, value) in found.iter().zip(drawn.eigen().unwrap().values) {
                assert!((found - value.ln()).abs() < self.tolerance, "{found} is not ln {value}");
            }
        }
    }
}

fn on_each_instruction_set(trial: Trial) {
    Arch::new().dispatch(trial);
    Arch::Scalar.dispatch(trial);
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = pulp::x86::V3::try_new() {
        Simd::vectorize(avx2, trial);
    }
}

#[test]
fn logarithms_match_the_eigendecomposition() {
    for order in [1, 2, 3, 6, 9, 46] {
        on_each_instruction_set(Trial { order, scales: (1.0, 1.0), tolerance: 1e-3 });
        on_each_instruction_set(Trial { order, scales: (100.0, 0.0), tolerance: 1e-3 });
    }
}

#[test]
fn a_long_vector_does_not_drown_the_small_eigenvalues() {
    // The eigenvalues span more than the seven digits of an `f32`.
    on_each_instruction_set(Trial { order: 9, scales: (2e-4, 5.0), tolerance: 1e-3 });
}
