//! Gaussians as plain vectors, one to each vector lane.

use std::f32::consts::SQRT_2;
use std::ops::Range;

use pulp::Simd;
use reid_linalg::lanes::{Lanes, Logarithm, triangle};

/// The share of a covariance's trace that is added to its diagonal.
const RIDGE: f32 = 1e-3;

/// A smaller trace counts as this, so that a flat region has a ridge too.
const SMALLEST_TRACE: f32 = 0.01;

/// The length of the vector for a Gaussian in `dim` dimensions.
pub(super) const fn embedded_dim(dim: usize) -> usize {
    triangle(dim + 1)
}

/// Takes `log([[1, μ'], [μ, Σ + μ μ']])`, scaled to determinant 1.
///
/// The constant coordinate is listed last in the output, but kept first here. There the reflections
/// hardly mix it with the others, which preserves its very small eigenvalue.
pub(super) struct Embedding<S: Simd> {
    logarithm: Logarithm<S>,
    matrix: Vec<Lanes<S>>,
    vector: Vec<Lanes<S>>,
}

impl<S: Simd> Embedding<S> {
    /// For Gaussians in `dim` dimensions, whose matrices have their eigenvalues in `spectrum`.
    #[inline(always)]
    pub(super) fn new(simd: S, dim: usize, spectrum: Range<f64>) -> Self {
        let one = Lanes::splat(simd, 1.0);
        Self {
            logarithm: Logarithm::new(simd, dim + 1, spectrum),
            matrix: vec![one; embedded_dim(dim)],
            vector: vec![one; dim + 1],
        }
    }

    /// Where to put entry `i` of the mean.
    #[inline(always)]
    pub(super) fn mean(&mut self, i: usize) -> &mut Lanes<S> {
        &mut self.vector[i + 1]
    }

    /// Where to put an entry of the covariance with `j <= i`.
    #[inline(always)]
    pub(super) fn covariance(&mut self, i: usize, j: usize) -> &mut Lanes<S> {
        &mut self.matrix[triangle(i + 1) + j + 1]
    }

    /// Writes the vector of the Gaussian that was put in, which is used up.
    #[inline(always)]
    pub(super) fn finish(&mut self, dim: usize, out: &mut [Lanes<S>]) {
        let order = dim + 1;
        let matrix = &mut self.matrix[..triangle(order)];
        let zero = matrix[0].constant(0.0);
        for row in 0..order {
            matrix[triangle(row)] = zero;
        }
        let ridge = trace(matrix, order).max(zero + SMALLEST_TRACE) * RIDGE;
        for row in 1..order {
            matrix[triangle(row) + row] = matrix[triangle(row) + row] + ridge;
        }
        self.logarithm.of_sum(matrix, &self.vector[..order]);

        let mean_logarithm = trace(matrix, order) * (1.0 / order as f32);
        let mut at = 0;
        for i in 1..order {
            out[at] = matrix[triangle(i) + i] - mean_logarithm;
            for j in i + 1..order {
                out[at + j - i] = matrix[triangle(j) + i] * SQRT_2;
            }
            out[at + order - i] = matrix[triangle(i)] * SQRT_2;
            at += order - i + 1;
        }
        out[at] = matrix[0] - mean_logarithm;
    }
}

#[inline(always)]
fn trace<S: Simd>(matrix: &[Lanes<S>], order: usize) -> Lanes<S> {
    let mut sum = matrix[0];
    for row in 1..order {
        sum = sum + matrix[triangle(row) + row];
    }
    sum
}
