//! The kernels that take one pass over a packed map.

use std::f32::consts::{LN_2, LOG2_E};

use pulp::Simd;

#[derive(Clone, Copy)]
pub(crate) enum Activation {
    /// Between the lowest and the highest value.
    Clamp(f32, f32),
    Sigmoid,
    /// x · sigmoid(x)
    Silu,
    /// 1 / √(x + ε)
    InverseRoot(f32),
}

#[derive(Clone, Copy)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
}

impl Activation {
    #[inline(always)]
    pub(super) fn run<S: Simd>(self, simd: S, values: &mut [S::f32s]) {
        match self {
            Self::Clamp(low, high) => {
                for value in values {
                    *value = clamp(simd, *value, low, high);
                }
            }
            Self::Sigmoid => {
                for value in values {
                    *value = over_sigmoids_denominator(simd, simd.splat_f32s(1.0), *value);
                }
            }
            Self::Silu => {
                for value in values {
                    *value = over_sigmoids_denominator(simd, *value, *value);
                }
            }
            Self::InverseRoot(epsilon) => {
                for value in values {
                    let root = simd.sqrt_f32s(simd.add_f32s(*value, simd.splat_f32s(epsilon)));
                    *value = simd.div_f32s(simd.splat_f32s(1.0), root);
                }
            }
        }
    }
}

impl Arithmetic {
    /// A shorter `second` is repeated.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        self,
        simd: S,
        first: &[S::f32s],
        second: &[S::f32s],
        output: &mut [S::f32s],
    ) {
        for (output, first) in output.chunks_mut(second.len()).zip(first.chunks(second.len())) {
            for ((output, &a), &b) in output.iter_mut().zip(first).zip(second) {
                *output = match self {
                    Self::Add => simd.add_f32s(a, b),
                    Self::Subtract => simd.sub_f32s(a, b),
                    Self::Multiply => simd.mul_f32s(a, b),
                };
            }
        }
    }
}

/// The mean of the pixels of `input`, each of which is as long as the `output`.
#[inline(always)]
pub(super) fn mean<S: Simd>(simd: S, input: &[S::f32s], output: &mut [S::f32s]) {
    // Summing block by block keeps the rounding error small on large maps.
    const BLOCK: usize = 64;
    let pitch = output.len();
    let share = simd.splat_f32s(pitch as f32 / input.len() as f32);
    output.fill(simd.splat_f32s(0.0));
    for block in input.chunks(BLOCK * pitch) {
        for (vector, mean) in output.iter_mut().enumerate() {
            let mut sum = simd.splat_f32s(0.0);
            for &value in block[vector..].iter().step_by(pitch) {
                sum = simd.add_f32s(sum, value);
            }
            *mean = simd.mul_add_e_f32s(sum, share, *mean);
        }
    }
}

/// The value comes second, since x86 then keeps a NaN.
#[inline(always)]
fn clamp<S: Simd>(simd: S, value: S::f32s, low: f32, high: f32) -> S::f32s {
    simd.min_f32s(simd.splat_f32s(high), simd.max_f32s(simd.splat_f32s(low), value))
}

/// `numerator` / (1 + e⁻ˣ)
#[inline(always)]
fn over_sigmoids_denominator<S: Simd>(simd: S, numerator: S::f32s, x: S::f32s) -> S::f32s {
    // Beyond this bound the sigmoid is 0 or 1 for all purposes, and would lead to subnormal numbers.
    let power = exp(simd, clamp(simd, simd.neg_f32s(x), -40.0, 40.0));
    simd.div_f32s(numerator, simd.add_f32s(simd.splat_f32s(1.0), power))
}

/// eˣ = 2ⁿ · eʳ for |x| up to 87, with a whole n, and Taylor's series for the small r.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    // Adding this rounds to a whole number, and leaves the exponent of 2ⁿ in the lowest bits.
    let shift = simd.splat_f32s(12_582_912.0 + 127.0);
    let shifted = simd.mul_add_e_f32s(x, simd.splat_f32s(LOG2_E), shift);
    let rest = simd.mul_add_e_f32s(simd.sub_f32s(shifted, shift), simd.splat_f32s(-LN_2), x);
    let mut series = simd.splat_f32s(1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = simd.mul_add_e_f32s(series, rest, simd.splat_f32s(coefficient));
    }
    let bits = simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(shifted), simd.splat_u32s(23));
    simd.mul_f32s(series, simd.transmute_f32s_u32s(bits))
}
