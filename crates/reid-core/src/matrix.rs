//! Rows of `f32`: descriptors, codes and distances.

use std::fmt;
use std::ops::Range;

use crate::{Error, Result};

/// A borrowed row-major matrix.
///
/// ```
/// let rows = reid_core::Rows::new(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 3)?;
/// assert_eq!(rows.nrows(), 2);
/// assert_eq!(rows.row(1), [4.0, 5.0, 6.0]);
/// # Ok::<(), reid_core::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq)]
pub struct Rows<'a> {
    values: &'a [f32],
    nrows: usize,
    ncols: usize,
}

impl<'a> Rows<'a> {
    /// Views `values` as rows of `ncols` numbers. Fails unless they divide evenly.
    pub fn new(values: &'a [f32], ncols: usize) -> Result<Self> {
        if ncols == 0 || !values.len().is_multiple_of(ncols) {
            let count = values.len();
            return Err(Error::input(format!("{count} numbers do not make whole rows of {ncols}")));
        }
        Ok(Self { values, nrows: values.len() / ncols, ncols })
    }

    /// Views `row` as a matrix of one row.
    pub fn single(row: &'a [f32]) -> Self {
        Self { values: row, nrows: 1, ncols: row.len() }
    }

    /// The number of rows.
    pub fn nrows(self) -> usize {
        self.nrows
    }

    /// The length of a row.
    pub fn ncols(self) -> usize {
        self.ncols
    }

    /// One row. Like slice indexing, it panics if there is no such row.
    #[inline]
    pub fn row(self, index: usize) -> &'a [f32] {
        &self.values[index * self.ncols..][..self.ncols]
    }

    /// The rows in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a [f32]> + Clone {
        (0..self.nrows).map(move |index| self.row(index))
    }

    /// All numbers, row after row.
    pub fn as_slice(self) -> &'a [f32] {
        self.values
    }

    /// A run of rows. Like slice indexing, it panics if the range is out of bounds.
    #[must_use]
    pub fn slice(self, range: Range<usize>) -> Self {
        let values = &self.values[range.start * self.ncols..range.end * self.ncols];
        Self { values, nrows: range.len(), ncols: self.ncols }
    }

    /// Copies the rows at `indices`. Like slice indexing, it panics if one is out of bounds.
    pub fn select(self, indices: &[usize]) -> Matrix {
        let mut values = Vec::with_capacity(indices.len() * self.ncols);
        for &index in indices {
            values.extend_from_slice(self.row(index));
        }
        Matrix { values, nrows: indices.len(), ncols: self.ncols }
    }

    /// Copies all rows.
    pub fn to_matrix(self) -> Matrix {
        Matrix { values: self.values.to_vec(), nrows: self.nrows, ncols: self.ncols }
    }

    /// Fails, naming the row and column, if a number is NaN or infinite.
    pub fn check_finite(self) -> Result<()> {
        // A fold without an early exit vectorizes; the search runs only on failure.
        if self.values.iter().fold(true, |finite, value| finite & value.is_finite()) {
            return Ok(());
        }
        let at = self.values.iter().take_while(|value| value.is_finite()).count();
        let (row, column, value) = (at / self.ncols, at % self.ncols, self.values[at]);
        Err(Error::input(format!(
            "row {row} holds {value} in column {column} (counting from 0); numbers must be finite"
        )))
    }
}

impl fmt::Debug for Rows<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rows({} × {})", self.nrows, self.ncols)
    }
}

impl<'a> From<&'a Matrix> for Rows<'a> {
    fn from(matrix: &'a Matrix) -> Self {
        matrix.view()
    }
}

/// An owned row-major matrix.
#[derive(Clone, PartialEq)]
pub struct Matrix {
    values: Vec<f32>,
    nrows: usize,
    ncols: usize,
}

impl Matrix {
    /// Takes `values` as rows of `ncols` numbers. Fails unless they divide evenly.
    pub fn new(values: Vec<f32>, ncols: usize) -> Result<Self> {
        let nrows = Rows::new(&values, ncols)?.nrows();
        Ok(Self { values, nrows, ncols })
    }

    /// A matrix of zeros.
    pub fn zeros(nrows: usize, ncols: usize) -> Self {
        Self { values: vec![0.0; nrows * ncols], nrows, ncols }
    }

    /// A matrix whose entries are `entry(row, column)`.
    pub fn from_fn(nrows: usize, ncols: usize, mut entry: impl FnMut(usize, usize) -> f32) -> Self {
        let mut values = Vec::with_capacity(nrows * ncols);
        for row in 0..nrows {
            values.extend((0..ncols).map(|column| entry(row, column)));
        }
        Self { values, nrows, ncols }
    }

    /// Borrows the matrix.
    #[inline]
    pub fn view(&self) -> Rows<'_> {
        Rows { values: &self.values, nrows: self.nrows, ncols: self.ncols }
    }

    /// The number of rows.
    pub fn nrows(&self) -> usize {
        self.nrows
    }

    /// The length of a row.
    pub fn ncols(&self) -> usize {
        self.ncols
    }

    /// One row. Like slice indexing, it panics if there is no such row.
    #[inline]
    pub fn row(&self, index: usize) -> &[f32] {
        self.view().row(index)
    }

    /// One row, to change. Like slice indexing, it panics if there is no such row.
    #[inline]
    pub fn row_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.values[index * self.ncols..][..self.ncols]
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[f32]> + Clone {
        self.view().iter()
    }

    /// All numbers, row after row.
    pub fn as_slice(&self) -> &[f32] {
        &self.values
    }

    /// All numbers, row after row, to change.
    pub fn as_mut_slice(&mut self) -> &mut [f32] {
        &mut self.values
    }

    /// Gives up the numbers, row after row.
    pub fn into_vec(self) -> Vec<f32> {
        self.values
    }

    /// Adds `rows` at the end. Fails if their length differs.
    pub fn append(&mut self, rows: Rows<'_>) -> Result<()> {
        if rows.ncols != self.ncols {
            let (given, expected) = (rows.ncols, self.ncols);
            return Err(Error::input(format!("rows have {given} numbers, not {expected}")));
        }
        self.values.extend_from_slice(rows.values);
        self.nrows += rows.nrows;
        Ok(())
    }
}

impl fmt::Debug for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Matrix({} × {})", self.nrows, self.ncols)
    }
}
