//! A mean and a covariance as points in a plain vector space (Hirzer 2014, equations 3.12 to 3.15).

use std::f64::consts::SQRT_2;

use reid_core::{Error, Matrix, Result, Rows};

/// The `2 d + 1` sigma points of a distribution in `d` dimensions, one in each row.
///
/// They are the mean `μ`, then `μ + √2 lⱼ` and then `μ - √2 lⱼ` for each column `lⱼ` of the lower
/// Cholesky factor of the covariance (Hirzer 2014, equations 3.12 to 3.14). Their mean is `μ`, and
/// a quarter of their scatter is the covariance. Unlike covariances, they can be compared by
/// Euclidean distance.
///
/// Only the lower triangle of `covariance` is read. A millionth of its mean variance is added to
/// the diagonal, so that a singular one has a factor. It fails on a negative eigenvalue beyond that.
///
/// ```
/// use reid_core::Rows;
///
/// let points = reid_features::sigma_points(&[10.0], Rows::single(&[2.0]))?;
/// assert_eq!(points.as_slice().iter().map(|x| x.round()).collect::<Vec<_>>(), [10.0, 12.0, 8.0]);
/// # Ok::<(), reid_core::Error>(())
/// ```
pub fn sigma_points(mean: &[f32], covariance: Rows<'_>) -> Result<Matrix> {
    let dim = mean.len();
    if dim == 0 || (covariance.nrows(), covariance.ncols()) != (dim, dim) {
        return Err(Error::input(format!("{covariance:?} is no covariance of {dim} numbers")));
    }
    Rows::single(mean).check_finite().map_err(|error| error.at("mean"))?;
    covariance.check_finite().map_err(|error| error.at("covariance"))?;

    let widened = |values: &[f32]| values.iter().copied().map(f64::from).collect::<Vec<_>>();
    let mut covariance = widened(covariance.as_slice());
    let trace: f64 = covariance.iter().step_by(dim + 1).sum();
    let ridge = (1e-6 * trace / dim as f64).max(f64::MIN_POSITIVE);
    let mut points = Matrix::zeros(2 * dim + 1, dim);
    write_sigma_points(&widened(mean), &mut covariance, ridge, points.as_mut_slice())?;
    Ok(points)
}

/// Overwrites the lower triangle of `covariance` with its factor, and allocates nothing.
#[inline(always)]
pub(super) fn write_sigma_points(
    mean: &[f64],
    covariance: &mut [f64],
    ridge: f64,
    points: &mut [f32],
) -> Result<()> {
    let (dim, factor) = (mean.len(), covariance);
    for column in 0..dim {
        let mut pivot = 0.0;
        for row in 0..dim {
            let mut entry = 0.0;
            if row >= column {
                let known = (0..column).map(|k| factor[row * dim + k] * factor[column * dim + k]);
                let rest = factor[row * dim + column] - known.sum::<f64>();
                if row == column {
                    if rest + ridge <= 0.0 {
                        return Err(Error::input("the covariance has a negative eigenvalue"));
                    }
                    pivot = (rest + ridge).sqrt();
                }
                entry = if row == column { pivot } else { rest / pivot };
                factor[row * dim + column] = entry;
            }
            points[(1 + column) * dim + row] = (mean[row] + SQRT_2 * entry) as f32;
            points[(1 + dim + column) * dim + row] = (mean[row] - SQRT_2 * entry) as f32;
        }
        points[column] = mean[column] as f32;
    }
    Ok(())
}
