//! A vector register with arithmetic operators.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2};
use std::ops::{Add, Div, Mul, Neg, Sub};

use pulp::Simd;

/// One `f32` in each lane of the instruction set `S`.
#[derive(Debug, Clone, Copy)]
pub struct Lanes<S: Simd> {
    simd: S,
    values: S::f32s,
}

impl<S: Simd> Lanes<S> {
    /// The number of lanes.
    pub const COUNT: usize = S::F32_LANES;

    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self { simd, values: simd.splat_f32s(value) }
    }

    /// The first [`COUNT`](Self::COUNT) of `values`.
    #[inline(always)]
    pub fn load(simd: S, values: &[f32]) -> Self {
        Self { simd, values: S::as_simd_f32s(&values[..Self::COUNT]).0[0] }
    }

    /// Overwrites the first [`COUNT`](Self::COUNT) of `out`.
    #[inline(always)]
    pub fn store(self, out: &mut [f32]) {
        S::as_mut_simd_f32s(&mut out[..Self::COUNT]).0[0] = self.values;
    }

    /// Puts each of the rows of `out.len()` numbers into a lane of `out`. Other lanes stay.
    ///
    /// Inlined, this would become gather instructions, which are several times slower.
    #[inline(never)]
    pub fn transpose(rows: &[f32], out: &mut [Self]) {
        let len = out.len();
        let quads = rows.chunks_exact(4 * len);
        for (lane, row) in (4 * quads.len()..).zip(quads.remainder().chunks(len)) {
            out.iter_mut().zip(row).for_each(|(out, &value)| out.as_mut_slice()[lane] = value);
        }
        for (index, quad) in quads.enumerate() {
            let [a, b, c, d] = [0, 1, 2, 3].map(|row| &quad[row * len..][..len]);
            for (at, out) in out.iter_mut().enumerate() {
                out.as_mut_slice()[4 * index..][..4].copy_from_slice(&[a[at], b[at], c[at], d[at]]);
            }
        }
    }

    /// The lanes.
    #[inline(always)]
    pub fn as_slice(&self) -> &[f32] {
        bytemuck::cast_slice(std::slice::from_ref(&self.values))
    }

    /// The lanes, to change.
    #[inline(always)]
    pub fn as_mut_slice(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(std::slice::from_mut(&mut self.values))
    }

    /// `value` in every lane of the same instruction set.
    #[inline(always)]
    pub fn constant(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    /// `self + a b`, fused where the processor can.
    #[inline(always)]
    pub fn plus_product(self, a: Self, b: Self) -> Self {
        self.with(self.simd.mul_add_e_f32s(a.values, b.values, self.values))
    }

    /// `self - a b`, fused where the processor can.
    #[inline(always)]
    pub fn minus_product(self, a: Self, b: Self) -> Self {
        self.with(self.simd.negate_mul_add_e_f32s(a.values, b.values, self.values))
    }

    /// The square root.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        self.with(self.simd.sqrt_f32s(self.values))
    }

    /// `ln(1 + self)` for `self > -1`, accurate also near 0. NaN from 1e37 up.
    #[inline(always)]
    pub fn ln_1p(self) -> Self {
        // 1 + self = 2^exponent (1 + rest), where 1 + rest lies between √½ and √2.
        let (mut exponent, mut scale) = (self + 1.0, self);
        for (exponent, scale) in exponent.as_mut_slice().iter_mut().zip(scale.as_mut_slice()) {
            let power = exponent.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i32 >> 23;
            (*exponent, *scale) =
                (power as f32, f32::from_bits((127_i32.wrapping_sub(power) << 23) as u32));
        }
        let rest = (scale - 1.0).plus_product(self, scale);
        let z = rest / (rest + 2.0);
        let mut series = self.constant(2.0 / 7.0);
        for coefficient in [2.0 / 5.0, 2.0 / 3.0, 2.0] {
            series = self.constant(coefficient).plus_product(series, z * z);
        }
        // Past 2^126 the scale underflows.
        let logarithm = (exponent * LN_2).plus_product(series, z);
        self.if_above(1e37, self.constant(f32::NAN), logarithm)
    }

    /// The larger of the two in each lane.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.with(self.simd.max_f32s(self.values, other.values))
    }

    /// The smaller of the two in each lane.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.with(self.simd.min_f32s(self.values, other.values))
    }

    /// `then` in the lanes where `self` exceeds `limit`, and `otherwise` in the rest.
    #[inline(always)]
    pub fn if_above(self, limit: f32, then: Self, otherwise: Self) -> Self {
        let above = self.simd.greater_than_f32s(self.values, self.simd.splat_f32s(limit));
        self.with(self.simd.select_f32s(above, then.values, otherwise.values))
    }

    /// The sum over the lanes.
    #[inline(always)]
    pub fn sum(self) -> f32 {
        self.simd.reduce_sum_f32s(self.values)
    }

    /// The dot product of two vectors in each lane. They must not be empty.
    #[inline(always)]
    pub fn dot(a: &[Self], b: &[Self]) -> Self {
        let b = &b[..a.len()];
        let mut sum = a[0] * b[0];
        for index in 1..a.len() {
            sum = sum.plus_product(a[index], b[index]);
        }
        sum
    }

    #[inline(always)]
    fn with(self, values: S::f32s) -> Self {
        Self { values, ..self }
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd> $trait for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.with(self.simd.$instruction(self.values, other.values))
            }
        }

        impl<S: Simd> $trait<f32> for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(self.constant(other))
            }
        }
    };
}

operator!(Add, add, add_f32s);
operator!(Sub, sub, sub_f32s);
operator!(Mul, mul, mul_f32s);
operator!(Div, div, div_f32s);

impl<S: Simd> Neg for Lanes<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.with(self.simd.neg_f32s(self.values))
    }
}
