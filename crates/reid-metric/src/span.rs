//! The coordinates in which learners work.
//!
//! They are centered, free of constant and dependent directions, never longer than the number of
//! rows, and scaled so that margins and tolerances mean the same for any features.

use reid_core::{Error, ErrorKind, Metric, Result, Rows};
use reid_linalg::Mat;

use crate::LinearMetric;

/// The largest square matrix that a learner decomposes.
pub(crate) const MAX_ORDER: usize = 6_000;

/// A direction with less than this share of the largest variance is rounding noise.
pub(crate) const NEGLIGIBLE: f64 = 1e-10;

/// Training rows in an orthonormal basis of the space that they span.
#[derive(Debug)]
pub(crate) struct Span {
    mean: Vec<f32>,
    /// The length, in the input's units, of one unit of the coordinates.
    unit: f64,
    basis: Basis,
    coordinates: Mat,
}

#[derive(Debug)]
enum Basis {
    /// The input's own columns, which are independent.
    Columns,
    /// The columns of this matrix.
    Axes(Mat),
    /// The columns of `rows' mix`. The product is as large as the data, so it is never formed.
    Rows { rows: Mat, mix: Mat },
}

impl Span {
    /// The whole span. The mean squared distance between two rows becomes 1.
    pub(crate) fn of(rows: Rows<'_>) -> Result<Self> {
        let span = Self::centered(rows)?;
        if rows.nrows() > rows.ncols() && has_full_rank(&span.coordinates.scatter()) {
            return Ok(span);
        }
        span.rotated(usize::MAX)
    }

    /// At most `dim` principal axes, the one of most variance first.
    pub(crate) fn principal(rows: Rows<'_>, dim: usize) -> Result<Self> {
        Self::centered(rows)?.rotated(dim)
    }

    /// One row for each training row.
    pub(crate) fn coordinates(&self) -> &Mat {
        &self.coordinates
    }

    /// The length of a row of coordinates.
    pub(crate) fn dim(&self) -> usize {
        self.coordinates.ncols()
    }

    /// The length, in the input's units, of one unit of the coordinates.
    pub(crate) fn unit(&self) -> f64 {
        self.unit
    }

    /// The map of input rows whose codes are their coordinates times `axes`.
    pub(crate) fn linear(&self, axes: &Mat) -> Result<LinearMetric> {
        let input_axes = match &self.basis {
            Basis::Columns => axes.transposed(),
            Basis::Axes(basis) => basis.times(axes).transposed(),
            Basis::Rows { rows, mix } => mix.times(axes).transposed_times(rows),
        };
        Ok(LinearMetric::new((input_axes * self.unit.recip()).to_matrix())?.centered_at(&self.mean))
    }

    /// [`linear`](Self::linear), as learners return it.
    pub(crate) fn metric(&self, axes: &Mat) -> Result<Box<dyn Metric>> {
        Ok(Box::new(self.linear(axes)?))
    }

    fn centered(rows: Rows<'_>) -> Result<Self> {
        let (count, dim) = (rows.nrows(), rows.ncols());
        if count.min(dim) > MAX_ORDER {
            let message = format!(
                "{count} rows of {dim} numbers need a square matrix of more than {MAX_ORDER} rows; \
                 reduce them with PCA first"
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message));
        }
        if rows.iter().all(|row| row == rows.row(0)) {
            return Err(Error::input("training needs at least two rows that differ"));
        }
        let mut mean = vec![0.0; dim];
        for row in rows.iter() {
            mean.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
        }
        mean.iter_mut().for_each(|sum| *sum /= count as f64);
        let mut centered = Mat::from_rows(rows);
        for row in centered.as_mut_slice().chunks_exact_mut(dim) {
            row.iter_mut().zip(&mean).for_each(|(value, mean)| *value -= mean);
        }
        let unit = centered.norm() * (2.0 / (count - 1) as f64).sqrt();
        let mean = mean.iter().map(|&value| value as f32).collect();
        Ok(Self { mean, unit, basis: Basis::Columns, coordinates: centered * unit.recip() })
    }

    fn rotated(self, dim: usize) -> Result<Self> {
        let rows = self.coordinates;
        let is_tall = rows.nrows() > rows.ncols();
        let eigen = if is_tall { rows.scatter() } else { rows.gram() }.eigen()?;
        let eigen = eigen.above(NEGLIGIBLE * eigen.values[eigen.values.len() - 1]);
        let leading = eigen.select(0..dim.min(eigen.values.len()));
        let (coordinates, basis) = if is_tall {
            (rows.times(&leading.vectors), Basis::Axes(leading.vectors))
        } else {
            let mix = leading.scaled_vectors(|value| value.sqrt().recip());
            (leading.scaled_vectors(f64::sqrt), Basis::Rows { rows, mix })
        };
        Ok(Self { basis, coordinates, ..self })
    }
}

fn has_full_rank(scatter: &Mat) -> bool {
    let floor = NEGLIGIBLE * scatter.trace();
    scatter
        .cholesky()
        .is_ok_and(|factor| (0..factor.nrows()).all(|index| factor[(index, index)].powi(2) > floor))
}

/// An `L` with `L L' = [M]+`: eigenvalues that are negative, or negligible, are left out.
///
/// If none is left, the result is the leading eigenvector, so that a metric can still be made.
pub(crate) fn positive_factor(matrix: &Mat) -> Result<Mat> {
    let eigen = matrix.eigen()?;
    let last = eigen.values.len() - 1;
    if eigen.values[last] <= 0.0 {
        return Ok(eigen.select([last]).vectors);
    }
    Ok(eigen.above(NEGLIGIBLE * eigen.values[last]).scaled_vectors(f64::sqrt))
}
