//! Factorizations of symmetric matrices.
//!
//! All run on one thread: the rounding of faer's threaded solvers depends on the thread count.

use faer::Par;
use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use reid_core::{Error, ErrorKind, Result};

use crate::Mat;

/// Eigenvalues in ascending order, with their eigenvectors.
#[derive(Debug, Clone)]
pub struct Eigen {
    /// The eigenvalues, lowest first.
    pub values: Vec<f64>,
    /// Column `k` belongs to `values[k]`.
    pub vectors: Mat,
}

impl Eigen {
    /// The eigenpairs at `indices`, in that order.
    pub fn select(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let indices: Vec<usize> = indices.into_iter().collect();
        let values = indices.iter().map(|&index| self.values[index]).collect();
        Self { values, vectors: self.vectors.select_columns(indices) }
    }

    /// The eigenpairs whose value is above `threshold`, largest first.
    pub fn above(&self, threshold: f64) -> Self {
        self.select((0..self.values.len()).rev().filter(|&index| self.values[index] > threshold))
    }

    /// The eigenvectors, each multiplied by `factor` of its eigenvalue.
    pub fn scaled_vectors(&self, factor: impl Fn(f64) -> f64) -> Mat {
        let factors: Vec<f64> = self.values.iter().map(|&value| factor(value)).collect();
        self.vectors.clone().scale_columns(&factors)
    }

    /// The matrix whose eigenvalues are `function` of these: its logarithm, say.
    pub fn map(&self, function: impl Fn(f64) -> f64) -> Mat {
        self.scaled_vectors(function).times_transposed(&self.vectors)
    }
}

fn numerical(problem: &str) -> Error {
    Error::new(ErrorKind::Numerical, problem)
}

fn from_faer(matrix: &faer::Mat<f64>) -> Mat {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[(row, column)])
}

impl Mat {
    /// The eigendecomposition of a symmetric matrix, with orthonormal vectors.
    pub fn eigen(&self) -> Result<Eigen> {
        if !self.as_slice().iter().all(|value| value.is_finite()) {
            return Err(numerical("a matrix overflowed; scale the features down"));
        }
        let order = self.nrows();
        let largest = self.as_slice().iter().fold(0.0, |largest, value| value.abs().max(largest));
        if largest == 0.0 {
            return Ok(Eigen { values: vec![0.0; order], vectors: Self::identity(order) });
        }
        // At unit scale the solver's tolerances mean the same for every caller.
        let scaled = faer::Mat::from_fn(order, order, |row, column| self[(column, row)] / largest);
        let (mut values, mut vectors) = (Diag::zeros(order), faer::Mat::zeros(order, order));
        let wanted = ComputeEigenvectors::Yes;
        let scratch = self_adjoint_evd_scratch::<f64>(order, wanted, Par::Seq, Default::default());
        self_adjoint_evd(
            scaled.as_ref(),
            values.as_mut(),
            Some(vectors.as_mut()),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .map_err(|_| numerical("the eigensolver did not converge"))?;
        let values = values.column_vector().iter().map(|value| value * largest).collect();
        Ok(Eigen { values, vectors: from_faer(&vectors) })
    }

    /// Solves `self v = λ base v` for a positive definite `base`, with `v' base v = 1`.
    pub fn generalized_eigen(&self, base: &Self) -> Result<Eigen> {
        let whiten = base.inverse_cholesky()?;
        let Eigen { values, vectors } = whiten.times(self).times_transposed(&whiten).eigen()?;
        Ok(Eigen { values, vectors: whiten.transposed_times(&vectors) })
    }

    /// The lower triangular `G` with `G G' = self`. Fails unless `self` is positive definite.
    pub fn cholesky(&self) -> Result<Self> {
        Ok(from_faer(&self.lower_factor()?))
    }

    /// The inverse of [`cholesky`](Self::cholesky), which whitens: `G⁻¹ self G⁻ᵀ = I`.
    pub fn inverse_cholesky(&self) -> Result<Self> {
        let mut inverse = faer::Mat::zeros(self.nrows(), self.nrows());
        invert_lower_triangular(inverse.as_mut(), self.lower_factor()?.as_ref(), Par::Seq);
        Ok(from_faer(&inverse))
    }

    /// The inverse of a positive definite matrix.
    pub fn inverse_spd(&self) -> Result<Self> {
        Ok(self.inverse_cholesky()?.scatter())
    }

    fn lower_factor(&self) -> Result<faer::Mat<f64>> {
        let mut factor = self.as_faer().to_owned();
        let scratch = cholesky_in_place_scratch::<f64>(self.nrows(), Par::Seq, Default::default());
        cholesky_in_place(
            factor.as_mut(),
            Default::default(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .map_err(|_| numerical("a matrix that must be positive definite is not"))?;
        for column in 1..factor.ncols() {
            factor.col_as_slice_mut(column)[..column].fill(0.0);
        }
        Ok(factor)
    }
}
