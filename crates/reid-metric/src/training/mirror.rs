//! Averages a descriptor with that of its mirror image, which has the same numbers in another order.

use rayon::prelude::*;
use reid_core::{Error, Extractor, Matrix, Result};

/// The extractor's mirrored columns, once they are known to be swaps of its own columns.
pub(super) fn checked_mirror(extractor: &dyn Extractor) -> Result<Option<&[usize]>> {
    let Some(columns) = extractor.mirrored_columns() else { return Ok(None) };
    let (count, dim) = (columns.len(), extractor.layout().dim());
    let unpaired = (0..count).find(|&column| columns.get(columns[column]) != Some(&column));
    let problem = match unpaired {
        _ if count != dim => format!("has {count} entries for {dim} columns"),
        Some(column) => format!("does not bring column {column} back when it is applied twice"),
        None => return Ok(Some(columns)),
    };
    Err(Error::input(format!("the descriptor's `mirrored_columns` {problem}")))
}

/// Each descriptor averaged with that of its mirror image, if `mirrored_columns` is given.
pub(super) fn average_with_mirror(mut rows: Matrix, mirrored_columns: Option<&[usize]>) -> Matrix {
    let Some(columns) = mirrored_columns else { return rows };
    // Mirroring twice changes nothing, so columns move in pairs.
    let pairs: Vec<_> = columns.iter().copied().enumerate().filter(|(a, b)| a < b).collect();
    rows.as_mut_slice().par_chunks_mut(columns.len()).with_min_len(16).for_each(|row| {
        for &(a, b) in &pairs {
            let mean = 0.5 * (row[a] + row[b]);
            (row[a], row[b]) = (mean, mean);
        }
    });
    rows
}
