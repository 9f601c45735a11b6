//! The parameters that several of these learners share.

use reid_core::{Error, Result};
use reid_linalg::Mat;

use crate::span::NEGLIGIBLE;

/// Small enough to change nothing after PCA, large enough to keep a singular scatter invertible.
pub(super) const DEFAULT_RIDGE: f64 = 1e-3;

/// Adds `ridge` times the mean eigenvalue to the diagonal.
pub(super) fn regularized(scatter: Mat, ridge: f64) -> Result<Mat> {
    check_not_negative("ridge", ridge)?;
    let mean_eigenvalue = scatter.trace() / scatter.nrows() as f64;
    Ok(scatter.plus_diagonal(ridge * mean_eigenvalue + NEGLIGIBLE))
}

pub(super) fn check_not_negative(name: &str, value: f64) -> Result<()> {
    if !(0.0..f64::INFINITY).contains(&value) {
        return Err(Error::parameter(name, format!("must be 0 or more and finite, not {value}")));
    }
    Ok(())
}

/// How many of the `available` directions to keep: half, unless a number was asked for.
pub(super) fn output_dim(asked: Option<usize>, available: usize) -> Result<usize> {
    match asked {
        Some(0) => Err(Error::parameter("dim", "must be at least 1")),
        Some(dim) => Ok(dim.min(available)),
        None => Ok((available / 2).max(1)),
    }
}

/// The eigenvectors of the `count` lowest eigenvalues.
pub(super) fn lowest_eigenvectors(matrix: &Mat, count: usize) -> Result<Mat> {
    Ok(matrix.eigen()?.vectors.select_columns(0..count))
}
