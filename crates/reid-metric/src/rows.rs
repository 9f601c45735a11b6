//! Means and lengths of rows.

use reid_core::{Matrix, Rows};
use reid_linalg::Mat;

pub(crate) fn mean_row(rows: Rows<'_>) -> Matrix {
    let mut sums = vec![0.0; rows.ncols()];
    for row in rows.iter() {
        sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
    }
    Matrix::from_fn(1, sums.len(), |_, column| (sums[column] / rows.nrows().max(1) as f64) as f32)
}

pub(crate) fn centered_rows(mut rows: Matrix, mean: &Matrix) -> Matrix {
    for row in rows.as_mut_slice().chunks_exact_mut(mean.ncols()) {
        row.iter_mut().zip(mean.row(0)).for_each(|(value, mean)| *value -= mean);
    }
    rows
}

/// Scales `row` to unit length, unless it is zero.
pub(crate) fn normalize(row: &mut [f32]) {
    let length = reid_linalg::dot(row, row).sqrt();
    if length > 0.0 {
        row.iter_mut().for_each(|value| *value /= length);
    }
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
