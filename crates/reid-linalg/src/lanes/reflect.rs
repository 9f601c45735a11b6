//! Householder reflections `H = I - β v v'` of the leading coordinates.

use pulp::Simd;

use super::{Lanes, triangle};

/// A vector whose squared length is below this counts as zero, and is left alone.
const NEGLIGIBLE: f32 = 1e-24;

/// Turns `x` into the `v` that reflects it onto its last axis. Returns `β` and where `x` lands.
#[inline(always)]
pub(super) fn onto_last_axis<S: Simd>(x: &mut [Lanes<S>]) -> (Lanes<S>, Lanes<S>) {
    let squared_length = Lanes::dot(x, x);
    let (length, last) = (squared_length.sqrt(), x.len() - 1);
    // Landing on the far side avoids cancellation in `v`.
    let signed_length = x[last].if_above(0.0, length, -length);
    x[last] = x[last] + signed_length;
    let beta = length.constant(1.0) / (signed_length * x[last]);
    (squared_length.if_above(NEGLIGIBLE, beta, beta.constant(0.0)), -signed_length)
}

/// Replaces the symmetric `matrix` of `order` rows by `H matrix H`.
#[inline(always)]
pub(super) fn both_sides<S: Simd>(
    matrix: &mut [Lanes<S>],
    order: usize,
    v: &[Lanes<S>],
    beta: Lanes<S>,
    scratch: &mut [Lanes<S>],
) {
    let size = v.len();
    let w = &mut scratch[..size];
    for i in 0..size {
        let row = &matrix[triangle(i)..][..i + 1];
        let mut sum = row[i] * v[i];
        for j in 0..i {
            sum = sum.plus_product(row[j], v[j]);
            w[j] = w[j].plus_product(row[j], v[i]);
        }
        w[i] = sum;
    }
    // With w = β (A v - (β v'A v / 2) v), the leading block becomes A - v w' - w v'.
    let along = Lanes::dot(v, w) * (beta * 0.5);
    for i in 0..size {
        w[i] = w[i].minus_product(along, v[i]) * beta;
    }
    for i in 0..size {
        let row = &mut matrix[triangle(i)..][..i + 1];
        for j in 0..i + 1 {
            row[j] = row[j].minus_product(v[i], w[j]).minus_product(w[i], v[j]);
        }
    }
    for i in size..order {
        let row = &mut matrix[triangle(i)..][..size];
        let along = Lanes::dot(row, v) * beta;
        for j in 0..size {
            row[j] = row[j].minus_product(along, v[j]);
        }
    }
}
