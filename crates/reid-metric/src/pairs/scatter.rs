//! Sums of `w (x_i - x_j)(x_i - x_j)'` over pairs, in one matrix product.
//!
//! The *pull* on row `i` is the sum of `w (x_i - x_j)` over its pairs. With the pulls as the rows of
//! `P`, the sum of outer products is `X' P`.

use reid_linalg::Mat;

/// The sum of `weight (x_i - x_j)(x_i - x_j)'`.
pub(crate) fn weighted_scatter(x: &Mat, pairs: impl Iterator<Item = ((usize, usize), f64)>) -> Mat {
    let mut pulls = Mat::zeros(x.nrows(), x.ncols());
    add_pulls(&mut pulls, x, pairs);
    scatter_from_pulls(x, &pulls)
}

/// Adds the pulls of weighted pairs.
pub(crate) fn add_pulls(
    pulls: &mut Mat,
    x: &Mat,
    pairs: impl Iterator<Item = ((usize, usize), f64)>,
) {
    for ((a, b), weight) in pairs {
        for (row, other) in [(a, b), (b, a)] {
            for ((pull, own), other) in
                pulls.row_mut(row).iter_mut().zip(x.row(row)).zip(x.row(other))
            {
                *pull += weight * (own - other);
            }
        }
    }
}

/// The symmetric part of `X' P`.
pub(crate) fn scatter_from_pulls(x: &Mat, pulls: &Mat) -> Mat {
    let product = x.transposed_times(pulls);
    (product.transposed() + &product) * 0.5
}
