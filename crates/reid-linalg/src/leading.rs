//! The largest eigenpairs of a large matrix, by block Krylov iteration (Musco and Musco 2015).

use reid_core::Result;

use crate::{Eigen, Mat, Rng};

/// Blocks in the search space. Each costs one product with the matrix.
const STEPS: usize = 6;

/// Extra vectors in a block, which make the last wanted ones accurate.
const OVERSAMPLING: usize = 12;

/// Eigenpairs of a positive semidefinite matrix `A` of this `order`, of which the largest `count`
/// are accurate. `times` turns rows `x` into `x A`.
pub fn leading_eigen(order: usize, count: usize, times: impl Fn(&Mat) -> Mat) -> Result<Eigen> {
    let width = count.saturating_add(OVERSAMPLING);
    if width.saturating_mul(STEPS) >= order {
        return times(&Mat::identity(order)).eigen();
    }
    let mut rng = Rng::new(0);
    let mut block = Mat::from_fn(width, order, |_, _| rng.uniform(-1.0..1.0));
    let (mut basis, mut images) = (Mat::zeros(0, order), Mat::zeros(0, order));
    for _ in 0..STEPS {
        // Once leaves the rounding of what was taken away, which may be most of the block.
        block = orthonormal_beside(orthonormal_beside(block, &basis)?, &basis)?;
        basis.append(&block);
        block = times(&block);
        images.append(&block);
    }
    let Eigen { values, vectors } = basis.times_transposed(&images).eigen()?;
    Ok(Eigen { values, vectors: basis.transposed_times(&vectors) })
}

/// Orthonormal rows that span what `rows` add to the orthonormal rows of `basis`.
fn orthonormal_beside(rows: Mat, basis: &Mat) -> Result<Mat> {
    let negligible = 1e-14 * rows.inner(&rows);
    let known = rows.times_transposed(basis).times(basis);
    let rest = rows - &known;
    let axes = rest.gram().eigen()?.above(negligible);
    Ok(axes.scaled_vectors(|value| value.sqrt().recip()).transposed_times(&rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_leading_pairs_are_those_of_the_full_solver_at_any_rank() {
        let mut rng = Rng::new(1);
        for rank in [0, 7, 300] {
            let matrix =
                Mat::from_fn(rank, 200, |row, _| rng.normal() / (row + 5) as f64).scatter();
            let top = |pairs: Eigen| {
                let pairs = pairs.above(1e-9);
                pairs.select(0..pairs.values.len().min(10)).map(|value| value)
            };
            let found = top(leading_eigen(200, 10, |rows| rows.times(&matrix)).unwrap());
            let expected = top(matrix.eigen().unwrap());
            assert!((found - &expected).norm() <= 1e-3 * expected.norm(), "rank {rank}");
        }
    }
}
