//! The costly products of one training set, made once and shared by all bands, folds and ridges.

use rayon::prelude::*;
use reid_core::{Context, Error, ErrorKind, Matrix, Metric, Result, Rows, TrainingSet};
use reid_linalg::{Mat, gram, multiply, multiply_transposed, part_starts};

use super::cohort::{Cohort, MOST_PEOPLE};
use super::contrasts::Contrasts;
use super::problem::{Problem, side_by_side};
use super::scatters::Scatters;
use crate::LinearMetric;
use crate::composite::{Columns, Joined, Member, Strip, strips};
use crate::rows::{centered, centered_rows, mean_row};
use crate::span::MAX_ORDER;

/// Strips that share a metric, and that metric's share of the distance.
#[derive(Debug)]
struct Band {
    strips: Vec<usize>,
    weight: f64,
}

impl Band {
    /// Each strip, the upper half, the lower half and the whole, without repeats.
    fn all_of(strips: &[Strip], count: usize) -> Vec<Self> {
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

    fn columns(&self, strips: &[Strip]) -> Columns {
        self.strips.iter().flat_map(|&strip| strips[strip].columns.runs()).collect()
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
    strips: Vec<Strip>,
    bands: Vec<Band>,
    contrasts: &'a Contrasts,
    /// For each strip, the dot products of the images and of the contrasts with all contrasts. Where
    /// there are so many images that the descriptor's own columns are cheaper, there are none.
    products: Vec<[Matrix; 2]>,
}

impl<'a> Workspace<'a> {
    pub(super) fn new(
        data: &TrainingSet<'a>,
        strip_count: usize,
        contrasts: &'a Contrasts,
        cx: &Context,
    ) -> Result<Self> {
        let rows = data.samples().rows();
        if rows.nrows().min(rows.ncols()) > MAX_ORDER {
            let message = format!(
                "{rows:?} has more than {MAX_ORDER} of both images and numbers; shorten the \
                 rows first, with `PerBand::new(RandomizedPca::new(300))`"
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        let strips = strips(data.samples().layout(), strip_count)?;
        let (bands, mean) = (Band::all_of(&strips, strip_count), mean_row(rows));
        let mut workspace = Self { rows, mean, strips, bands, contrasts, products: vec![] };
        // Most bands are far narrower than the rows, so the columns are cheaper well before that.
        if 2 * rows.nrows() <= rows.ncols() || rows.ncols() > MAX_ORDER {
            let products = workspace.strips.par_iter().map(|strip| {
                cx.check_cancelled()?;
                let products = gram(workspace.centered_columns(&strip.columns)?.view());
                let products = contrasts.apply(products.view());
                let images = Matrix::from_fn(rows.nrows(), rows.nrows(), |i, j| products.row(j)[i]);
                let contrasts = contrasts.apply(images.view());
                Ok([images, contrasts])
            });
            workspace.products = products.collect::<Result<_>>()?;
        }
        Ok(workspace)
    }

    pub(super) fn band_count(&self) -> usize {
        self.bands.len()
    }

    /// For each band, the task of learning from `people` and encoding the rows `held_out`.
    pub(super) fn tasks(
        &self,
        people: &[usize],
        held_out: &[usize],
        cx: &Context,
    ) -> Result<Vec<Task>> {
        let everyone = self.contrasts.people();
        let matched = people.iter().filter(|&&who| everyone[who].image_count() > 1).count();
        let cohort = Vec::from_iter(part_starts(people.len(), MOST_PEOPLE).map(|at| people[at]));

        if self.products.is_empty() {
            let scatters = Scatters::of(people, self.contrasts, self.rows, &self.mean, cx)?;
            let means = centered_rows(self.contrasts.mean_rows(&cohort, self.rows)?, &self.mean);
            let held_out = centered_rows(self.rows.select(held_out), &self.mean);
            let task = |band: &Band| {
                let columns = band.columns(&self.strips);
                Ok(Task {
                    problem: Problem::primal(scatters.select(&columns), people.len(), matched),
                    weight: band.weight,
                    means: columns.gather(means.view())?,
                    held_out: columns.gather(held_out.view())?,
                })
            };
            return self.bands.par_iter().map(task).collect();
        }

        let (differences, means) =
            (self.contrasts.differences(people), self.contrasts.means(people));
        let task = |band: &Band| {
            let parts = band.strips.iter().map(|&strip| &self.products[strip]);
            let contrasts = sum(parts.clone().map(|[_, contrasts]| contrasts.clone()));
            Task {
                problem: Problem::dual(contrasts.view(), &differences, &means, matched),
                weight: band.weight,
                means: contrasts.view().select(&self.contrasts.means(&cohort)),
                held_out: sum(parts.map(|[images, _]| images.view().select(held_out))),
            }
        };
        Ok(self.bands.par_iter().map(task).collect())
    }

    /// The projections of all bands, as one metric on descriptors.
    pub(super) fn metric(&self, solutions: &[Solution], dim: usize) -> Result<Box<dyn Metric>> {
        let contrasts_of =
            |strip: &Strip| Ok(self.contrasts.apply(self.centered_columns(&strip.columns)?.view()));
        let spanning = self.strips[..self.products.len()].par_iter().map(contrasts_of);
        let spanning: Vec<Matrix> = spanning.collect::<Result<_>>()?;
        let member = |(band, solution): (&Band, &Solution)| {
            let (scale, axes) = (solution.scale(dim), &solution.axes);
            let (count, length) = (dim.min(axes.nrows()), axes.ncols());
            let mut axes = Matrix::from_fn(count, length, |row, at| scale * axes.row(row)[at]);
            if !spanning.is_empty() {
                let parts =
                    band.strips.iter().map(|&at| multiply(axes.view(), spanning[at].view()));
                axes = side_by_side(parts.collect::<Vec<_>>().iter())?;
            }
            let columns = band.columns(&self.strips);
            let mean = columns.gather(self.mean.view())?;
            Ok(Member::new(columns, Box::new(LinearMetric::new(axes)?.centered_at(mean.row(0)))))
        };
        let useful = self.bands.par_iter().zip(solutions).filter(|(_, band)| band.axes.nrows() > 0);
        Ok(Joined::boxed(self.rows.ncols(), useful.map(member).collect::<Result<_>>()?))
    }

    fn centered_columns(&self, columns: &Columns) -> Result<Matrix> {
        Ok(centered_rows(columns.gather(self.rows)?, &columns.gather(self.mean.view())?))
    }
}

/// A band's dot products are the sums of its strips'.
fn sum(parts: impl Iterator<Item = Matrix>) -> Matrix {
    let add = |mut sum: Matrix, part: Matrix| {
        sum.as_mut_slice().iter_mut().zip(part.as_slice()).for_each(|(sum, term)| *sum += term);
        sum
    };
    parts.reduce(add).unwrap_or_else(|| Matrix::zeros(0, 0))
}
