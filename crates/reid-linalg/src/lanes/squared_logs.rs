//! The sum of the squared logarithms of a matrix's eigenvalues, without finding them.
//!
//! With `u = λ + 1/λ - 2` and `c(t) = 1 / (4 cosh²(t/2))`,
//!
//! `ln² λ = ∫ ln(1 + c(t) u) dt` over all `t`.
//!
//! Summed over the eigenvalues of `M`, the integrand is `ln det(I + c U)` with `U = M + M⁻¹ - 2I`.
//! So the characteristic polynomial of `U` is enough, and the midpoint rule converges geometrically.

use pulp::Simd;

use super::{Lanes, reflect, triangle};

/// The step in `t`, which leaves a relative error of 1e-5.
const STEP: f64 = 1.25;
const NODES: usize = 11;

/// Up to this trace of `U` the nodes reach far enough, and `f32` keeps the small eigenvalues.
const LARGEST_TRACE: f32 = 1e5;

/// Computes `Σ ln² λ` for matrices up to some order, without allocating.
#[derive(Debug)]
pub struct SquaredLogs<S: Simd> {
    /// Each node's `c` and weight.
    nodes: [(f32, f32); NODES],
    scratch: Vec<Lanes<S>>,
}

impl<S: Simd> SquaredLogs<S> {
    /// For matrices of at most `order` rows.
    #[inline(always)]
    pub fn new(simd: S, order: usize) -> Self {
        Self { nodes: nodes(), scratch: vec![Lanes::splat(simd, 0.0); 4 * (order + 1)] }
    }

    /// The sum for the `M` with `u = M + M⁻¹ - 2I`, which has `order` rows and is overwritten.
    ///
    /// A lane that cannot be computed to about four digits comes out as NaN or infinite.
    #[inline(always)]
    pub fn sum(&mut self, u: &mut [Lanes<S>], order: usize) -> Lanes<S> {
        let (reflecting, polynomials) = self.scratch.split_at_mut(2 * (order + 1));
        let (v, w) = reflecting.split_at_mut(order + 1);
        if order == 6 {
            // The compiler does not unroll this loop, and the loops inside need a known length.
            clear_row(u, &mut v[..5], w);
            clear_row(u, &mut v[..4], w);
            clear_row(u, &mut v[..3], w);
            clear_row(u, &mut v[..2], w);
        } else {
            for row in (2..order).rev() {
                clear_row(u, &mut v[..row], w);
            }
        }
        let coefficients = characteristic_polynomial(u, order, polynomials);
        let zero = u[0].constant(0.0);
        let mut sum = zero;
        for (c, weight) in self.nodes {
            let (c, mut excess) = (zero.constant(c), coefficients[order]);
            for power in (1..order).rev() {
                excess = coefficients[power].plus_product(excess, c);
            }
            sum = sum.plus_product((excess * c).ln_1p(), zero.constant(weight));
        }
        let trace = coefficients[1];
        trace.if_above(LARGEST_TRACE, zero.constant(f32::NAN), sum)
    }
}

/// Reflects row `v.len()` onto the entry beside the diagonal, leaving the others in it stale.
#[inline(always)]
fn clear_row<S: Simd>(matrix: &mut [Lanes<S>], v: &mut [Lanes<S>], scratch: &mut [Lanes<S>]) {
    let row = v.len();
    v.copy_from_slice(&matrix[triangle(row)..][..row]);
    let (beta, landed) = reflect::onto_last_axis(v);
    reflect::both_sides(matrix, row, v, beta, scratch);
    matrix[triangle(row) + row - 1] = landed;
}

/// The nodes with `t > 0`, weighted for their mirror images too.
fn nodes() -> [(f32, f32); NODES] {
    let ratio = (-STEP).exp();
    std::array::from_fn(|index| {
        let s = ratio.sqrt() * ratio.powi(index as i32);
        let (c, weight) = (s / (1.0 + s).powi(2), 2.0 * STEP);
        if index < NODES - 1 {
            return (c as f32, weight as f32);
        }
        // The last node stands for the whole geometric tail, matching two of its moments.
        ((c / (1.0 + ratio)) as f32, (weight * (1.0 + ratio) / (1.0 - ratio)) as f32)
    })
}

/// The coefficients of `det(I + c T)` by rising powers of `c`, where `T` is the three middle
/// diagonals of `matrix`.
#[inline(always)]
fn characteristic_polynomial<'a, S: Simd>(
    matrix: &[Lanes<S>],
    order: usize,
    scratch: &'a mut [Lanes<S>],
) -> &'a [Lanes<S>] {
    let scratch = &mut scratch[..2 * (order + 1)];
    scratch.fill(matrix[0].constant(0.0));
    let (minor, previous) = scratch.split_at_mut(order + 1);
    minor[0] = matrix[0].constant(1.0);
    for row in 0..order {
        let at = triangle(row) + row;
        for power in (1..row + 2).rev() {
            previous[power] = minor[power];
            minor[power] = minor[power].plus_product(matrix[at], minor[power - 1]);
            if power > 1 {
                let coupling = matrix[at - 1] * matrix[at - 1];
                minor[power] = minor[power].minus_product(coupling, previous[power - 2]);
            }
        }
        previous[0] = minor[0];
    }
    minor
}
