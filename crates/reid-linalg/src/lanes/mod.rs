//! Small symmetric matrices, one to each vector lane.
//!
//! A matrix is a slice of [`Lanes`] that lists its lower triangle row after row. Everything here
//! is inlined, so call it from inside [`pulp::WithSimd::with_simd`] and outside closures, which
//! would lose the instruction set. An order that is known at compile time unrolls the loops.

mod logarithm;
mod number;
mod reflect;
mod squared_logs;
#[cfg(test)]
mod tests;

pub use logarithm::Logarithm;
pub use number::Lanes;
pub use squared_logs::SquaredLogs;

/// The entries in a triangle of `order` rows, which is also where row `order` starts.
#[inline(always)]
pub const fn triangle(order: usize) -> usize {
    order * (order + 1) / 2
}
