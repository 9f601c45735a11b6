//! The scatters of all columns, summed a few people at a time. Each band reads its own part.

use reid_core::{Context, Matrix, Result, Rows};
use reid_linalg::{Mat, scatter};

use super::contrasts::Contrasts;
use crate::composite::Columns;
use crate::rows::centered_rows;

/// Rows in one product. More would hardly be faster, and `f32` would round their sum.
const BLOCK_ROWS: usize = 2048;

/// With differences `D` and centered means `M` as rows: `D'D` and `M'M`.
#[derive(Debug)]
pub(super) struct Scatters {
    pub(super) within: Mat,
    pub(super) between: Mat,
}

impl Scatters {
    /// `center` lies near the mean of the rows, and only keeps the sums accurate.
    pub(super) fn of(
        people: &[usize],
        contrasts: &Contrasts,
        rows: Rows<'_>,
        center: &Matrix,
        cx: &Context,
    ) -> Result<Self> {
        let dim = rows.ncols();
        let (mut within, mut between, mut sum) =
            (Mat::zeros(dim, dim), Mat::zeros(dim, dim), Mat::zeros(1, dim));
        let (mut differences, mut means) = (Matrix::zeros(0, dim), Matrix::zeros(0, dim));
        for (place, &person) in people.iter().enumerate() {
            let own = contrasts.of_person(person, rows);
            let last = own.nrows() - 1;
            let mean = centered_rows(own.view().select(&[last]), center);
            differences.append(own.view().slice(0..last))?;
            means.append(mean.view())?;
            sum.add_scaled(1.0, &Mat::from_rows(mean.view()));
            for (block, total) in [(&mut differences, &mut within), (&mut means, &mut between)] {
                if block.nrows() >= BLOCK_ROWS || place + 1 == people.len() {
                    cx.check_cancelled()?;
                    total.add_scaled(1.0, &Mat::from_rows(scatter(block.view()).view()));
                    *block = Matrix::zeros(0, dim);
                }
            }
        }
        between.add_scaled(-1.0 / people.len() as f64, &sum.scatter());
        Ok(Self { within, between })
    }

    pub(super) fn select(&self, columns: &Columns) -> Self {
        let kept: Vec<usize> = columns.runs().flatten().collect();
        let part = |all: &Mat| Mat::from_fn(kept.len(), kept.len(), |i, j| all[(kept[i], kept[j])]);
        Self { within: part(&self.within), between: part(&self.between) }
    }
}
