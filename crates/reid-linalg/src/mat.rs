//! The `f64` matrix in which learners accumulate and solve.

use std::ops::{Add, Index, IndexMut, Mul, Sub};

use reid_core::{Matrix, Rows};

/// A row-major `f64` matrix.
#[derive(Debug, Clone, PartialEq)]
pub struct Mat {
    values: Vec<f64>,
    nrows: usize,
    ncols: usize,
}

impl Mat {
    /// A matrix of zeros.
    pub fn zeros(nrows: usize, ncols: usize) -> Self {
        Self { values: vec![0.0; nrows * ncols], nrows, ncols }
    }

    /// The identity.
    pub fn identity(order: usize) -> Self {
        Self::zeros(order, order).plus_diagonal(1.0)
    }

    /// A matrix whose entries are `entry(row, column)`.
    pub fn from_fn(nrows: usize, ncols: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(nrows * ncols);
        for row in 0..nrows {
            values.extend((0..ncols).map(|column| entry(row, column)));
        }
        Self { values, nrows, ncols }
    }

    /// Widens stored rows.
    pub fn from_rows(rows: Rows<'_>) -> Self {
        let values = rows.as_slice().iter().map(|&value| f64::from(value)).collect();
        Self { values, nrows: rows.nrows(), ncols: rows.ncols() }
    }

    /// Narrows for storage.
    pub fn to_matrix(&self) -> Matrix {
        Matrix::from_fn(self.nrows, self.ncols, |row, column| self[(row, column)] as f32)
    }

    /// The number of rows.
    #[inline]
    pub fn nrows(&self) -> usize {
        self.nrows
    }

    /// The length of a row.
    #[inline]
    pub fn ncols(&self) -> usize {
        self.ncols
    }

    /// One row.
    #[inline]
    pub fn row(&self, index: usize) -> &[f64] {
        &self.values[index * self.ncols..][..self.ncols]
    }

    /// One row, to change.
    #[inline]
    pub fn row_mut(&mut self, index: usize) -> &mut [f64] {
        &mut self.values[index * self.ncols..][..self.ncols]
    }

    /// All numbers, row after row.
    #[inline]
    pub fn as_slice(&self) -> &[f64] {
        &self.values
    }

    /// All numbers, row after row, to change.
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [f64] {
        &mut self.values
    }

    /// Adds the rows of `other` below these.
    pub fn append(&mut self, other: &Self) {
        assert_eq!(self.ncols, other.ncols);
        self.values.extend_from_slice(&other.values);
        self.nrows += other.nrows;
    }

    /// The transpose.
    pub fn transposed(&self) -> Self {
        Self::from_fn(self.ncols, self.nrows, |row, column| self[(column, row)])
    }

    /// The rows at `indices`.
    pub fn select_rows(&self, indices: &[usize]) -> Self {
        Self::from_fn(indices.len(), self.ncols, |row, column| self[(indices[row], column)])
    }

    /// The columns at `indices`.
    pub fn select_columns(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let indices: Vec<usize> = indices.into_iter().collect();
        Self::from_fn(self.nrows, indices.len(), |row, column| self[(row, indices[column])])
    }

    /// Multiplies each column by its factor.
    pub fn scale_columns(mut self, factors: &[f64]) -> Self {
        assert_eq!(factors.len(), self.ncols);
        for row in 0..self.nrows {
            self.row_mut(row).iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
        }
        self
    }

    /// Adds `amount` to each diagonal entry.
    pub fn plus_diagonal(mut self, amount: f64) -> Self {
        for index in 0..self.nrows.min(self.ncols) {
            self[(index, index)] += amount;
        }
        self
    }

    /// Adds `factor * other`.
    pub fn add_scaled(&mut self, factor: f64, other: &Self) {
        assert_eq!((self.nrows, self.ncols), (other.nrows, other.ncols));
        self.values.iter_mut().zip(&other.values).for_each(|(sum, term)| *sum += factor * term);
    }

    /// The sum of the diagonal.
    pub fn trace(&self) -> f64 {
        (0..self.nrows.min(self.ncols)).map(|index| self[(index, index)]).sum()
    }

    /// The sum of entrywise products.
    pub fn inner(&self, other: &Self) -> f64 {
        assert_eq!((self.nrows, self.ncols), (other.nrows, other.ncols));
        self.values.iter().zip(&other.values).map(|(a, b)| a * b).sum()
    }

    /// The Frobenius norm.
    pub fn norm(&self) -> f64 {
        self.inner(self).sqrt()
    }
}

impl Index<(usize, usize)> for Mat {
    type Output = f64;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.row(row)[column]
    }
}

impl IndexMut<(usize, usize)> for Mat {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.row_mut(row)[column]
    }
}

impl Add<&Mat> for Mat {
    type Output = Mat;

    fn add(mut self, other: &Mat) -> Mat {
        self.add_scaled(1.0, other);
        self
    }
}

impl Sub<&Mat> for Mat {
    type Output = Mat;

    fn sub(mut self, other: &Mat) -> Mat {
        self.add_scaled(-1.0, other);
        self
    }
}

impl Mul<f64> for Mat {
    type Output = Mat;

    fn mul(mut self, factor: f64) -> Mat {
        self.values.iter_mut().for_each(|value| *value *= factor);
        self
    }
}
