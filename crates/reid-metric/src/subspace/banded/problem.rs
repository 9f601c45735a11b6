//! One band's eigenproblem, in whichever space is smaller.

use reid_core::{Matrix, Result, Rows};
use reid_linalg::{Eigen, Mat, leading_eigen};

use super::scatters::Scatters;
use crate::rows::centered;
use crate::subspace::xqda::axis_weight;

/// With differences `D` and centered means `M` as rows, solves `M'M w = μ (D'D + ρ I) w`.
/// XQDA's eigenvalue is `λ = 2μ + 1/2`.
#[derive(Debug)]
pub(super) struct Problem {
    form: Form,
    /// The traces of `D'D` and of `M'M`.
    spreads: (f64, f64),
    people: usize,
    matched_people: usize,
}

#[derive(Debug)]
enum Form {
    Primal(Scatters),
    /// `D D'`, `D M'` and `M M'`, and the places of the rows of `D` and then `M` in the basis.
    Dual {
        within: Mat,
        mixed: Mat,
        between: Mat,
        places: Vec<usize>,
        basis_dim: usize,
    },
}

impl Problem {
    /// The problem whose axes are given in the descriptor's own columns.
    pub(super) fn primal(scatters: Scatters, people: usize, matched_people: usize) -> Self {
        let spreads = (scatters.within.trace(), scatters.between.trace());
        Self { form: Form::Primal(scatters), spreads, people, matched_people }
    }

    /// The problem whose axes are weighted sums of contrasts. `products` has the dot products of all
    /// contrasts, of which `differences` and `means` name some.
    pub(super) fn dual(
        products: Rows<'_>,
        differences: &[usize],
        means: &[usize],
        matched_people: usize,
    ) -> Self {
        let part = |a: &[usize], b: &[usize]| {
            Mat::from_fn(a.len(), b.len(), |i, j| products.row(a[i])[b[j]].into())
        };
        let within = part(differences, differences);
        let mixed = centered(part(means, differences)).transposed();
        let between = centered(centered(part(means, means)).transposed());
        let spreads = (within.trace(), between.trace());
        let (places, basis_dim) = ([differences, means].concat(), products.ncols());
        let form = Form::Dual { within, mixed, between, places, basis_dim };
        Self { form, spreads, people: means.len(), matched_people }
    }

    /// Up to `dim` axes as rows, best first, with `ρ` as `ridge` times the mean squared distance
    /// of a matching pair. There are none if all people have one mean.
    pub(super) fn solve(&self, ridge: f64, dim: usize) -> Result<Mat> {
        let (within, between) = self.spreads;
        // The floors stay above the rounding of the products, which were summed in `f32`.
        let rho = (ridge * within / self.matched_people as f64)
            .max(1e-6 * within)
            .max(1e-4 * between / self.people as f64)
            .max(1e-60);
        Ok(match &self.form {
            Form::Primal(Scatters { within, between }) => {
                let whiten = within.clone().plus_diagonal(rho).inverse_cholesky()?;
                let whitened = |x: &Mat| x.times(&whiten).times(between).times_transposed(&whiten);
                let best =
                    useful(leading_eigen(within.nrows(), dim, whitened)?.above(NEGLIGIBLE), dim);
                best.scaled_vectors(weight).transposed_times(&whiten)
            }
            Form::Dual { within, mixed, between, places, basis_dim } => {
                // Woodbury: ρ (D'D + ρ I)⁻¹ = I - D' (D D' + ρ I)⁻¹ D.
                let whiten = within.clone().plus_diagonal(rho).inverse_cholesky()?;
                let explained = whiten.times(mixed);
                let left = (between.clone() - &explained.scatter()) * rho.recip();
                let best = useful(left.eigen()?.above(NEGLIGIBLE), dim);
                let of_means = centered(best.scaled_vectors(|mu| weight(mu) / (rho * mu.sqrt())));
                let of_differences = whiten.transposed_times(&explained.times(&of_means)) * -1.0;
                let mut axes = Mat::zeros(*basis_dim, of_means.ncols());
                let rows = (0..of_differences.nrows()).map(|row| of_differences.row(row));
                let rows = rows.chain((0..of_means.nrows()).map(|row| of_means.row(row)));
                places
                    .iter()
                    .zip(rows)
                    .for_each(|(&at, row)| axes.row_mut(at).copy_from_slice(row));
                axes.transposed()
            }
        })
    }
}

/// Eigenvalues this small are rounding.
const NEGLIGIBLE: f64 = 1e-9;

/// The pairs with `λ > 1`, or else the first alone.
fn useful(pairs: Eigen, dim: usize) -> Eigen {
    let count = pairs.values.iter().filter(|&&mu| mu > 0.25).count();
    pairs.select(0..count.clamp(1, dim).min(pairs.values.len()))
}

fn weight(mu: f64) -> f64 {
    axis_weight(2.0 * mu + 0.5)
}

/// The eigenpairs of `rows' rows` that are not negligible, largest first.
pub(super) fn principal_axes(rows: &Mat) -> Result<Eigen> {
    if rows.ncols() <= rows.nrows() {
        return Ok(rows.scatter().eigen()?.above(NEGLIGIBLE));
    }
    let pairs = rows.gram().eigen()?.above(NEGLIGIBLE);
    let vectors = rows.transposed_times(&pairs.scaled_vectors(|value| value.sqrt().recip()));
    Ok(Eigen { vectors, ..pairs })
}

/// The matrices side by side. There must be at least one.
pub(super) fn side_by_side<'a>(parts: impl Iterator<Item = &'a Matrix> + Clone) -> Result<Matrix> {
    let nrows = parts.clone().next().map_or(0, Matrix::nrows);
    let ncols = parts.clone().map(Matrix::ncols).sum();
    let mut values = Vec::with_capacity(nrows * ncols);
    for row in 0..nrows {
        parts.clone().for_each(|part| values.extend_from_slice(part.row(row)));
    }
    Matrix::new(values, ncols)
}

#[cfg(test)]
mod tests {
    use reid_linalg::{Rng, gram};

    use super::*;

    #[test]
    fn both_forms_solve_the_stated_eigenproblem() {
        let mut rng = Rng::new(3);
        let rows = Matrix::from_fn(12, 9, |_, _| rng.normal() as f32);
        let (differences, means) = ([0, 2, 4, 6, 8], [1, 3, 5, 7, 9]);
        let exact = Mat::from_rows(rows.view());
        let within = exact.select_rows(&differences).scatter();
        let rho = 0.1 * within.trace() / 5.0;
        let between = centered(exact.select_rows(&means)).scatter();
        let pairs = between.generalized_eigen(&within.plus_diagonal(rho)).unwrap().above(0.25);
        let expected = pairs.scaled_vectors(weight).gram();

        let (within, between) = (exact.select_rows(&differences).scatter(), between.clone());
        let primal = Problem::primal(Scatters { within, between }, 5, 5).solve(0.1, 9).unwrap();
        let dual = Problem::dual(gram(rows.view()).view(), &differences, &means, 5);
        let dual = dual.solve(0.1, 9).unwrap().times(&exact);
        for axes in [primal, dual] {
            assert!((axes.scatter() - &expected).norm() < 1e-4 * expected.norm());
        }
    }
}
