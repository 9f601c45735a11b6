//! Matrix products, in blocks of output rows.

use faer::linalg::matmul::matmul;
use faer::traits::RealField;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;
use reid_core::{Matrix, Rows};

use crate::Mat;

/// Tall enough to repay packing the right-hand side, short enough to share among threads.
const BLOCK_ROWS: usize = 160;

/// Below this many multiplications, waking another thread costs more than it saves.
const PARALLEL_WORK: usize = 1 << 23;

fn sequential<T: RealField>(out: &mut [T], left: MatRef<'_, T>, right: MatRef<'_, T>) {
    let out = MatMut::from_row_major_slice_mut(out, left.nrows(), right.ncols());
    // faer's kernels want a column-major result, which the transposed product is.
    let (out, left, right) = (out.transpose_mut(), right.transpose(), left.transpose());
    matmul(out, Accum::Replace, left, right, T::one_impl(), Par::Seq);
}

fn product<T: RealField>(out: &mut [T], left: MatRef<'_, T>, right: MatRef<'_, T>) {
    if out.len() * left.ncols() < PARALLEL_WORK {
        return sequential(out, left, right);
    }
    let height = left.nrows().div_ceil(left.nrows().div_ceil(BLOCK_ROWS));
    out.par_chunks_mut(height * right.ncols()).enumerate().for_each(|(block, out)| {
        sequential(out, left.subrows(block * height, out.len() / right.ncols()), right);
    });
}

/// `x x'`, of which only the lower triangle is multiplied out.
fn symmetric_product<T: RealField + Copy>(out: &mut [T], x: MatRef<'_, T>) {
    let order = x.nrows();
    if order <= BLOCK_ROWS {
        sequential(out, x, x.transpose());
    } else {
        let blocks = out.par_chunks_mut(BLOCK_ROWS * order).with_max_len(1).enumerate();
        blocks.for_each(|(block, out)| {
            let (first, height) = (block * BLOCK_ROWS, out.len() / order);
            let lower = MatMut::from_row_major_slice_mut(out, height, order);
            let lower = lower.subcols_mut(0, first + height).transpose_mut();
            let (above, own) = (x.subrows(0, first + height), x.subrows(first, height));
            matmul(lower, Accum::Replace, above, own.transpose(), T::one_impl(), Par::Seq);
        });
    }
    for row in 0..order {
        for column in row + 1..order {
            out[row * order + column] = out[column * order + row];
        }
    }
}

fn view(rows: Rows<'_>) -> MatRef<'_, f32> {
    MatRef::from_row_major_slice(rows.as_slice(), rows.nrows(), rows.ncols())
}

fn product_f32(left: MatRef<'_, f32>, right: MatRef<'_, f32>) -> Matrix {
    let mut out = Matrix::zeros(left.nrows(), right.ncols());
    product(out.as_mut_slice(), left, right);
    out
}

fn product_f64(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat {
    let mut out = Mat::zeros(left.nrows(), right.ncols());
    product(out.as_mut_slice(), left, right);
    out
}

/// `a b`.
pub fn multiply(a: Rows<'_>, b: Rows<'_>) -> Matrix {
    product_f32(view(a), view(b))
}

/// `a b'`: the dot product of each row of `a` with each row of `b`.
pub fn multiply_transposed(a: Rows<'_>, b: Rows<'_>) -> Matrix {
    product_f32(view(a), view(b).transpose())
}

/// `a b'` into `out`, on the calling thread, for callers that do their own blocking.
pub fn multiply_transposed_into(a: Rows<'_>, b: Rows<'_>, out: &mut [f32]) {
    sequential(out, view(a), view(b).transpose());
}

/// `a' b`.
pub fn transposed_multiply(a: Rows<'_>, b: Rows<'_>) -> Matrix {
    product_f32(view(a).transpose(), view(b))
}

/// `x x'`, exactly symmetric.
pub fn gram(x: Rows<'_>) -> Matrix {
    let mut out = Matrix::zeros(x.nrows(), x.nrows());
    symmetric_product(out.as_mut_slice(), view(x));
    out
}

/// `x' x`, exactly symmetric.
pub fn scatter(x: Rows<'_>) -> Matrix {
    let mut out = Matrix::zeros(x.ncols(), x.ncols());
    symmetric_product(out.as_mut_slice(), view(x).transpose());
    out
}

impl Mat {
    pub(crate) fn as_faer(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(self.as_slice(), self.nrows(), self.ncols())
    }

    /// `self other`.
    pub fn times(&self, other: &Self) -> Self {
        product_f64(self.as_faer(), other.as_faer())
    }

    /// `self other'`.
    pub fn times_transposed(&self, other: &Self) -> Self {
        product_f64(self.as_faer(), other.as_faer().transpose())
    }

    /// `self' other`.
    pub fn transposed_times(&self, other: &Self) -> Self {
        product_f64(self.as_faer().transpose(), other.as_faer())
    }

    /// `self self'`, exactly symmetric: the dot products of the rows.
    pub fn gram(&self) -> Self {
        let mut out = Self::zeros(self.nrows(), self.nrows());
        symmetric_product(out.as_mut_slice(), self.as_faer());
        out
    }

    /// `self' self`, exactly symmetric: the sum of the rows' outer products.
    pub fn scatter(&self) -> Self {
        let mut out = Self::zeros(self.ncols(), self.ncols());
        symmetric_product(out.as_mut_slice(), self.as_faer().transpose());
        out
    }
}
