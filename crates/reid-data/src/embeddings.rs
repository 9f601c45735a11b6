//! A user's own embeddings, and what may be wrong with them.

use std::collections::HashMap;

use reid_core::{Labels, Matrix};

use crate::reading::{Reading, a_few};

/// A row this many times as long as the median one outweighs a hundred others in a covariance.
const OUTLYING: f64 = 10.0;

/// Lengths vary widely if the ninth decile is this many times the first.
const WIDE_SPREAD: f64 = 2.0;

/// The lengths of shorter rows vary widely by chance.
const FEWEST_COLUMNS: usize = 16;

/// An array of embeddings with a label for each row, from
/// [`Reader::open_embeddings`](crate::Reader::open_embeddings).
#[derive(Debug, Clone)]
pub struct Embeddings {
    pub(crate) rows: Matrix,
    pub(crate) labels: Labels,
    pub(crate) reading: Reading,
    pub(crate) array_rows: Vec<usize>,
}

impl Embeddings {
    /// Embeddings that were not read from files.
    pub fn new(rows: Matrix, labels: Labels) -> Self {
        let array_rows = (0..rows.nrows()).collect();
        Self { rows, labels, reading: Reading::default(), array_rows }
    }

    /// The embeddings.
    pub fn rows(&self) -> &Matrix {
        &self.rows
    }

    /// Each one's label.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// How the manifest was understood, and what was left out.
    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// A row's place in the array, which differs once junk is left out. Like slice indexing, it
    /// panics if there is no such row.
    pub fn array_row(&self, row: usize) -> usize {
        self.array_rows[row]
    }

    /// Names the rows that repeat another or are far too long, and says if the lengths vary widely,
    /// unless the rows will be scaled to unit length.
    pub fn warnings(&self, is_scaled: bool) -> Vec<String> {
        let length = |row: &[f32]| row.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>().sqrt();
        let lengths: Vec<_> = self.rows.iter().map(length).collect();
        let mut sorted = lengths.clone();
        sorted.sort_by(f64::total_cmp);
        let [short, median, long] = [1, 5, 9].map(|tenths| sorted[sorted.len() * tenths / 10]);
        let rows_where = |is_odd: &dyn Fn(f64) -> bool| {
            let odd = (0..lengths.len()).filter(|&row| is_odd(lengths[row]));
            Some(a_few(odd.map(|row| self.name(row)))).filter(|names| !names.is_empty())
        };

        let mut warnings = Vec::from_iter(self.repeats());
        warnings.extend(rows_where(&|length| length > OUTLYING * median).map(|rows| {
            format!(
                "some embeddings are over {OUTLYING} times as long as most, and can spoil the \
                 training: {rows} (counting from 0)"
            )
        }));
        if self.rows.ncols() < FEWEST_COLUMNS {
            return warnings;
        }
        let zeros = rows_where(&|length| length == 0.0);
        warnings
            .extend(zeros.map(|rows| format!("some embeddings are 0: {rows} (counting from 0)")));
        if !is_scaled && long > WIDE_SPREAD * short {
            warnings.push(format!(
                "the lengths of the embeddings vary widely, from {short:.2e} to {long:.2e} between \
                 the first and the ninth decile; if only their directions matter, add \
                 the setting `unit_length`"
            ));
        }
        warnings
    }

    fn repeats(&self) -> Option<String> {
        let mut first_seen = HashMap::new();
        let mut repeats = self.rows.iter().enumerate().filter_map(|(row, numbers)| {
            let bytes: Vec<_> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
            let first = *first_seen.entry(blake3::hash(&bytes)).or_insert(row);
            (first != row).then_some([first, row])
        });
        let [first, repeat] = repeats.next()?.map(|row| self.name(row));
        Some(format!(
            "{first} and {repeat} are the same embedding (counting from 0); repeats in all: {}",
            1 + repeats.count()
        ))
    }

    fn name(&self, row: usize) -> String {
        format!("row {}", self.array_row(row))
    }
}
