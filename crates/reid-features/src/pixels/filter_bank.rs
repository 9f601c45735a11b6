//! Convolution with large symmetric kernels, through the cosine transform.
//!
//! If borders are reflected, a kernel that is even in x and in y only scales each coefficient of
//! the image's cosine transform (Martucci 1994). So one transform serves a whole bank, the cost
//! does not grow with the kernel, and a smooth kernel needs only the lowest frequencies.

use std::f64::consts::PI;
use std::fmt;

use reid_core::{Matrix, Result, Rows};
use reid_linalg::{Mat, multiply};

use super::Size;

/// Frequencies that a filter passes at less than this share of its largest gain are left out.
const NEGLIGIBLE_GAIN: f64 = 1e-5;

/// A kernel that is even in x and in y, stored as the quadrant where neither is negative.
pub(crate) struct Kernel(Mat);

impl Kernel {
    /// The kernel `weight(x, y)`, which reaches `across` and `down` pixels from its center.
    pub(crate) fn new(across: usize, down: usize, weight: impl Fn(f64, f64) -> f64) -> Self {
        Self(Mat::from_fn(down + 1, across + 1, |y, x| weight(x as f64, y as f64)))
    }

    /// The sum of `term(weight)` over all four quadrants.
    pub(crate) fn sum_of(&self, term: impl Fn(f64) -> f64) -> f64 {
        let row_sum = |y: usize| -> f64 {
            self.0.row(y).iter().enumerate().map(|(x, &weight)| copies(x) * term(weight)).sum()
        };
        (0..self.0.nrows()).map(|y| copies(y) * row_sum(y)).sum()
    }

    /// Replaces each weight by `change(weight)`.
    pub(crate) fn map(mut self, change: impl Fn(f64) -> f64) -> Self {
        self.0.as_mut_slice().iter_mut().for_each(|weight| *weight = change(*weight));
        self
    }

    /// The factor for each vertical (row) and horizontal (column) frequency.
    fn gains(&self, size: Size) -> Mat {
        let waves = |len: usize, taps: usize| {
            let wave = |frequency, tap| (PI * (frequency * tap) as f64 / len as f64).cos();
            Mat::from_fn(len, taps, |frequency, tap| copies(tap) * wave(frequency, tap))
        };
        let vertical = waves(size.height, self.0.nrows()).times(&self.0);
        vertical.times_transposed(&waves(size.width, self.0.ncols()))
    }
}

/// How often an offset occurs on a whole axis.
fn copies(offset: usize) -> f64 {
    if offset == 0 { 1.0 } else { 2.0 }
}

/// Filters for planes of one size.
#[derive(Clone)]
pub(crate) struct FilterBank {
    vertical: Matrix,
    horizontal: Matrix,
    filters: Vec<Filter>,
}

/// The gains that matter, and the inverse transform of those frequencies.
#[derive(Clone)]
struct Filter {
    gains: Matrix,
    vertical: Matrix,
    horizontal: Matrix,
}

impl FilterBank {
    pub(crate) fn new(size: Size, kernels: impl IntoIterator<Item = Kernel>) -> Self {
        let (down, across) = (cosine_basis(size.height), cosine_basis(size.width));
        let filter = |kernel: Kernel| {
            let gains = without_negligible(&kernel.gains(size));
            let vertical = Matrix::from_fn(size.height, gains.nrows(), |y, k| down.row(k)[y]);
            Filter {
                horizontal: across.view().slice(0..gains.ncols()).to_matrix(),
                vertical,
                gains,
            }
        };
        let filters: Vec<Filter> = kernels.into_iter().map(filter).collect();
        let rows = filters.iter().map(|filter| filter.gains.nrows()).max().unwrap_or(1);
        let columns = filters.iter().map(|filter| filter.gains.ncols()).max().unwrap_or(1);
        Self {
            vertical: down.view().slice(0..rows).to_matrix(),
            horizontal: Matrix::from_fn(size.width, columns, |x, k| across.row(k)[x]),
            filters,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.filters.len()
    }

    /// The response of each filter to `plane`, in order.
    pub(crate) fn responses(
        &self,
        plane: &[f32],
    ) -> Result<impl Iterator<Item = Matrix> + use<'_>> {
        let plane = Rows::new(plane, self.horizontal.nrows())?;
        let spectrum =
            multiply(multiply(self.vertical.view(), plane).view(), self.horizontal.view());
        Ok(self.filters.iter().map(move |filter| {
            let mut passed = filter.gains.clone();
            for (index, coefficients) in spectrum.iter().take(passed.nrows()).enumerate() {
                passed.row_mut(index).iter_mut().zip(coefficients).for_each(|(gain, c)| *gain *= c);
            }
            multiply(
                filter.vertical.view(),
                multiply(passed.view(), filter.horizontal.view()).view(),
            )
        }))
    }
}

impl fmt::Debug for FilterBank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FilterBank({} filters)", self.len())
    }
}

/// The orthonormal cosine transform of type II, with one frequency in each row.
fn cosine_basis(len: usize) -> Matrix {
    Matrix::from_fn(len, len, |frequency, at| {
        let angle = PI * frequency as f64 * (at as f64 + 0.5) / len as f64;
        ((copies(frequency) / len as f64).sqrt() * angle.cos()) as f32
    })
}

/// The smallest top left corner of `gains` that holds all that matter.
fn without_negligible(gains: &Mat) -> Matrix {
    let largest = gains.as_slice().iter().fold(0.0, |largest, gain| gain.abs().max(largest));
    let (mut rows, mut columns) = (1, 1);
    for (at, gain) in gains.as_slice().iter().enumerate() {
        if gain.abs() > NEGLIGIBLE_GAIN * largest {
            (rows, columns) = (at / gains.ncols() + 1, columns.max(at % gains.ncols() + 1));
        }
    }
    Matrix::from_fn(rows, columns, |row, column| gains.row(row)[column] as f32)
}
