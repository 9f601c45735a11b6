//! Plain loops, compiled for the widest vector instructions that the processor has.
//!
//! The compiler neither reorders nor fuses floating-point operations, so such a loop gives the same
//! bits on every processor. The helpers here stand in for operations that would keep it scalar.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

use pulp::Arch;

/// Adding this leaves a small number's nearest integer in the low bits of the sum.
const ROUNDER: f32 = 12_582_912.0;

/// Runs `work` with vector instructions enabled. Only inlined code gets them, so mark the closure
/// and what it calls `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(work)
}

/// The nearest integer, with ties to even, for a magnitude under 2²². A saturating `as` cast does
/// not vectorize.
#[inline(always)]
pub(crate) fn nearest(value: f32) -> i32 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
}

/// Which of `bins` equal parts of 0 to 1 holds `value`. The end bins take what lies outside.
#[inline(always)]
pub(crate) fn bin(value: f32, bins: usize) -> u8 {
    nearest((value * bins as f32).floor()).max(0).min(bins as i32 - 1) as u8
}

/// The cube root of a positive number, by Newton's method on its reciprocal, which needs no
/// division.
#[inline(always)]
pub(crate) fn cube_root(value: f32) -> f32 {
    // Dividing the exponent by -3 gives a first guess within 4%.
    let mut inverse = f32::from_bits(0x54a2_1d2a - value.to_bits() / 3);
    let third = value * (1.0 / 3.0);
    for _ in 0..3 {
        inverse *= 4.0 / 3.0 - (third * inverse) * (inverse * inverse);
    }
    value * inverse * inverse
}

/// The natural logarithm of a positive, normal number.
#[inline(always)]
pub(crate) fn logarithm(value: f32) -> f32 {
    // With value = 2ᵉ m and m between √½ and √2, ln m = 2 artanh((m - 1) / (m + 1)).
    let exponent = (value.to_bits() as i32).wrapping_sub(FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32::from_bits(value.to_bits().wrapping_sub((exponent as u32) << 23));
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let series = 2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0)));
    exponent as f32 * LN_2 + ratio * series
}

/// The sum of `term(value)`, in an order that does not depend on the width of the vectors.
#[inline(always)]
pub(crate) fn sum_of(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let (runs, rest) = values.as_chunks::<64>();
    let mut sums = [0.0; 64];
    for run in runs {
        for (sum, &value) in sums.iter_mut().zip(run) {
            *sum += term(value);
        }
    }
    sums.iter().sum::<f32>() + rest.iter().map(|&value| term(value)).sum::<f32>()
}

/// The mean and the standard deviation of `values`.
pub(crate) fn mean_and_deviation(values: &[f32]) -> (f32, f32) {
    vectorized(
        #[inline(always)]
        || {
            let count = values.len() as f32;
            let mean = sum_of(values, |value| value) / count;
            (mean, (sum_of(values, |value| (value - mean) * (value - mean)) / count).sqrt())
        },
    )
}

/// Writes the entry of `table` for each of `keys`. One load fetches eight keys.
pub(crate) fn look_up<T: Copy>(table: &[T; 256], keys: &[u8], out: &mut [T]) {
    let ((runs, rest), (out_runs, out_rest)) = (keys.as_chunks(), out.as_chunks_mut::<8>());
    for (out, &run) in out_runs.iter_mut().zip(runs) {
        let word = u64::from_le_bytes(run);
        *out = std::array::from_fn(|at| table[usize::from((word >> (8 * at)) as u8)]);
    }
    out_rest.iter_mut().zip(rest).for_each(|(out, &key)| *out = table[usize::from(key)]);
}

/// `buffer` with `len` items, whose values are left over from its last use.
#[inline(always)]
pub(crate) fn sized<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    buffer.resize(len, T::default());
    &mut buffer[..len]
}

/// `buffer` with `len` zeros.
#[inline(always)]
pub(crate) fn zeroed<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    buffer.clear();
    sized(buffer, len)
}
