//! One band's eigenproblem, in whichever space is smaller.

use reid_core::{Matrix, Result, Rows};
use reid_linalg::{Eigen, Mat, transposed_multiply};

use crate::subspace::xqda::axis_weight;

/// In what coordinates rows are given, and axes are found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Basis {
    /// The descriptor's own columns.
    Columns,
    /// A row's dot products with all contrasts. An axis is then a weighted sum of contrasts.
    Contrasts,
}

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
    /// `D'D` and `M`.
    Primal { within: Mat, means: Mat },
    /// `D D'`, `D M'` and `M M'`, and the places of the rows of `D` and then `M` in the basis.
    Dual { within: Mat, mixed: Mat, between: Mat, places: Vec<usize>, basis_dim: usize },
}

impl Problem {
    /// `differences` and `means` name rows of `contrasts`.
    pub(super) fn new(
        basis: Basis,
        contrasts: Rows<'_>,
        differences: &[usize],
        means: &[usize],
        matched_people: usize,
    ) -> Self {
        let (form, spreads) = match basis {
            Basis::Columns => {
                let rows = contrasts.select(differences);
                let within = Mat::from_rows(transposed_multiply(rows.view(), rows.view()).view());
                let means = centered(Mat::from_rows(contrasts.select(means).view()));
                let spreads = (within.trace(), means.inner(&means));
                (Form::Primal { within, means }, spreads)
            }
            Basis::Contrasts => {
                let products = |a: &[usize], b: &[usize]| {
                    Mat::from_fn(a.len(), b.len(), |i, j| contrasts.row(a[i])[b[j]].into())
                };
                let within = products(differences, differences);
                let mixed = centered(products(means, differences)).transposed();
                let between = centered(centered(products(means, means)).transposed());
                let spreads = (within.trace(), between.trace());
                let (places, basis_dim) = ([differences, means].concat(), contrasts.ncols());
                (Form::Dual { within, mixed, between, places, basis_dim }, spreads)
            }
        };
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
            Form::Primal { within, means } => {
                let whiten = within.clone().plus_diagonal(rho).inverse_cholesky()?;
                let best = useful(principal_axes(&means.times_transposed(&whiten))?, dim);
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

/// The rows less their mean.
pub(crate) fn centered(mut rows: Mat) -> Mat {
    let share = 1.0 / rows.nrows() as f64;
    let mean = Mat::from_fn(1, rows.nrows(), |_, _| share).times(&rows);
    for row in 0..rows.nrows() {
        rows.row_mut(row).iter_mut().zip(mean.row(0)).for_each(|(value, mean)| *value -= mean);
    }
    rows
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

        let solve = |basis, rows: &Matrix| {
            Problem::new(basis, rows.view(), &differences, &means, 5).solve(0.1, 9).unwrap()
        };
        let primal = solve(Basis::Columns, &rows);
        let dual = solve(Basis::Contrasts, &gram(rows.view())).times(&exact);
        for axes in [primal, dual] {
            assert!((axes.scatter() - &expected).norm() < 1e-4 * expected.norm());
        }
    }
}
