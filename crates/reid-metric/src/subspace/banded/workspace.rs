//! The costly products of one training set, made once and shared by all bands, folds and ridges.

use rayon::prelude::*;
use reid_core::{Context, Error, ErrorKind, Matrix, Metric, Result, Rows, TrainingSet};
use reid_linalg::{Mat, gram, multiply, multiply_transposed};

use super::cohort::Cohort;
use super::contrasts::Contrasts;
use super::problem::{Basis, Problem, centered, side_by_side};
use crate::LinearMetric;
use crate::composite::{Columns, Joined, Member, Strip, centered_rows, mean_row};
use crate::span::MAX_ORDER;

/// Strips that share a metric, and that metric's share of the distance.
#[derive(Debug)]
pub(super) struct Band {
    strips: Vec<usize>,
    weight: f64,
}

impl Band {
    /// Each strip, the upper half, the lower half and the whole, without repeats.
    pub(super) fn all_of(strips: &[Strip], count: usize) -> Vec<Self> {
        let band = |levels: std::ops::RangeInclusive<usize>, weight| {
            let inside = |strip: &Strip| strip.level.is_some_and(|level| levels.contains(&level));
            Self { strips: (0..strips.len()).filter(|&at| inside(&strips[at])).collect(), weight }
        };
        let whole = Self { strips: (0..strips.len()).collect(), weight: 3.0 };
        let halves = [band(0..=(count - 1) / 2, 1.5), band(count / 2..=count, 1.5)];
        let singles = (0..count).map(|level| band(level..=level, 1.0));
        let mut bands = vec![whole];
        for band in halves.into_iter().chain(singles).filter(|band| !band.strips.is_empty()) {
            if bands.iter().all(|known| known.strips != band.strips) {
                bands.push(band);
            }
        }
        bands
    }
}

/// One band's problem for some of the people, with the rows that its axes will be applied to.
#[derive(Debug)]
pub(super) struct Task {
    problem: Problem,
    weight: f64,
    means: Matrix,
    held_out: Matrix,
}

/// One band's axes, and the codes that they give.
#[derive(Debug)]
pub(super) struct Solution {
    axes: Matrix,
    weight: f64,
    means: Matrix,
    held_out: Matrix,
}

impl Task {
    pub(super) fn solve(&self, ridge: f64, dim: usize) -> Result<Solution> {
        let axes = self.problem.solve(ridge, dim)?.to_matrix();
        let [means, held_out] =
            [&self.means, &self.held_out].map(|rows| multiply_transposed(rows.view(), axes.view()));
        Ok(Solution { axes, weight: self.weight, means, held_out })
    }
}

impl Solution {
    pub(super) fn dim(&self) -> usize {
        self.axes.nrows()
    }

    /// The first `dim` columns of `codes`, scaled so that people spread as far as the weight says.
    fn scaled(&self, codes: &Matrix, dim: usize) -> Matrix {
        let (dim, scale) = (dim.min(codes.ncols()), self.scale(dim));
        Matrix::from_fn(codes.nrows(), dim, |row, column| scale * codes.row(row)[column])
    }

    fn scale(&self, dim: usize) -> f32 {
        let kept = Mat::from_rows(self.means.view()).select_columns(0..dim.min(self.axes.nrows()));
        let spread = centered(kept).norm().powi(2) / self.means.nrows() as f64;
        if spread > 0.0 { (self.weight / spread).sqrt() as f32 } else { 1.0 }
    }

    /// The codes of the held-out rows, with `dim` numbers at most from each of `bands`.
    pub(super) fn held_out_codes(bands: &[Self], dim: usize, cohort: bool) -> Result<Matrix> {
        let codes = Self::join(bands, dim, |band| &band.held_out)?;
        Ok(if cohort { Self::cohort(bands, dim)?.apply(codes) } else { codes })
    }

    pub(super) fn cohort(bands: &[Self], dim: usize) -> Result<Cohort> {
        Cohort::fit(&Self::join(bands, dim, |band| &band.means)?)
    }

    fn join(bands: &[Self], dim: usize, rows: impl Fn(&Self) -> &Matrix) -> Result<Matrix> {
        Self::check_useful(bands)?;
        let parts: Vec<Matrix> = bands.iter().map(|band| band.scaled(rows(band), dim)).collect();
        side_by_side(parts.iter())
    }

    pub(super) fn check_useful(bands: &[Self]) -> Result<()> {
        if bands.iter().all(|band| band.dim() == 0) {
            return Err(Error::input("nothing tells the training people apart: all look alike"));
        }
        Ok(())
    }
}

#[derive(Debug)]
pub(super) struct Workspace<'a> {
    rows: Rows<'a>,
    mean: Matrix,
    strips: &'a [Strip],
    bands: &'a [Band],
    contrasts: &'a Contrasts,
    basis: Basis,
    /// For each strip, the images and their contrasts in the basis.
    products: Vec<[Matrix; 2]>,
}

impl<'a> Workspace<'a> {
    pub(super) fn new(
        data: &TrainingSet<'a>,
        strips: &'a [Strip],
        bands: &'a [Band],
        contrasts: &'a Contrasts,
        cx: &Context,
    ) -> Result<Self> {
        let rows = data.samples().rows();
        if rows.nrows().min(rows.ncols()) > MAX_ORDER {
            let message = format!(
                "{rows:?} has more than {MAX_ORDER} of both images and numbers; shorten the \
                 rows first, with `PerBand::new(RandomizedPca::new(400))`"
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let basis = if rows.nrows() <= rows.ncols() { Basis::Contrasts } else { Basis::Columns };
        let mean = mean_row(rows);
        let mut workspace = Self { rows, mean, strips, bands, contrasts, basis, products: vec![] };
        let products = strips.par_iter().map(|strip| {
            cx.check_cancelled()?;
            let mut images = workspace.centered_columns(&strip.columns)?;
            if basis == Basis::Contrasts {
                let products = contrasts.apply(gram(images.view()).view());
                images = Matrix::from_fn(rows.nrows(), rows.nrows(), |i, j| products.row(j)[i]);
            }
            let contrasts = contrasts.apply(images.view());
            Ok([images, contrasts])
        });
        workspace.products = products.collect::<Result<_>>()?;
        Ok(workspace)
    }

    /// For each band, the task of learning from `people` and encoding the rows `held_out`.
    pub(super) fn tasks(&self, people: &[usize], held_out: &[usize]) -> Result<Vec<Task>> {
        let (differences, means) =
            (self.contrasts.differences(people), self.contrasts.means(people));
        let everyone = self.contrasts.people();
        let matched = people.iter().filter(|&&who| everyone[who].image_count() > 1).count();
        let task = |band: &Band| {
            let parts = band.strips.iter().map(|&strip| &self.products[strip]);
            let images: Vec<_> =
                parts.clone().map(|[images, _]| images.view().select(held_out)).collect();
            let contrasts = self.combine(parts.map(|[_, contrasts]| contrasts))?;
            Ok(Task {
                problem: Problem::new(self.basis, contrasts.view(), &differences, &means, matched),
                weight: band.weight,
                means: contrasts.view().select(&means),
                held_out: self.combine(images.iter())?,
            })
        };
        self.bands.par_iter().map(task).collect()
    }

    /// The projections of all bands, as one metric on descriptors.
    pub(super) fn metric(&self, solutions: &[Solution], dim: usize) -> Result<Box<dyn Metric>> {
        let contrasts_of =
            |strip: &Strip| Ok(self.contrasts.apply(self.centered_columns(&strip.columns)?.view()));
        let spanning = if self.basis == Basis::Contrasts { self.strips } else { &[] };
        let spanning: Vec<Matrix> = spanning.par_iter().map(contrasts_of).collect::<Result<_>>()?;
        let member = |(band, solution): (&Band, &Solution)| {
            let (scale, axes) = (solution.scale(dim), &solution.axes);
            let (count, length) = (dim.min(axes.nrows()), axes.ncols());
            let mut axes = Matrix::from_fn(count, length, |row, at| scale * axes.row(row)[at]);
            if self.basis == Basis::Contrasts {
                let parts =
                    band.strips.iter().map(|&at| multiply(axes.view(), spanning[at].view()));
                axes = side_by_side(parts.collect::<Vec<_>>().iter())?;
            }
            let runs = band.strips.iter().flat_map(|&strip| self.strips[strip].columns.runs());
            let columns: Columns = runs.collect();
            let mean = columns.gather(self.mean.view())?;
            Ok(Member::new(columns, Box::new(LinearMetric::new(axes)?.centered_at(mean.row(0)))))
        };
        let useful = self.bands.par_iter().zip(solutions).filter(|(_, band)| band.axes.nrows() > 0);
        Ok(Joined::boxed(self.rows.ncols(), useful.map(member).collect::<Result<_>>()?))
    }

    fn centered_columns(&self, columns: &Columns) -> Result<Matrix> {
        Ok(centered_rows(columns.gather(self.rows)?, &columns.gather(self.mean.view())?))
    }

    /// A band's coordinates from those of its strips. Dot products simply add.
    fn combine<'m>(&self, mut parts: impl Iterator<Item = &'m Matrix> + Clone) -> Result<Matrix> {
        if self.basis == Basis::Columns {
            return side_by_side(parts);
        }
        let mut sum = parts.next().map_or_else(|| Matrix::zeros(0, 0), Matrix::clone);
        for part in parts {
            sum.as_mut_slice().iter_mut().zip(part.as_slice()).for_each(|(sum, term)| *sum += term);
        }
        Ok(sum)
    }
}
