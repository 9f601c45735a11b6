//! Chooses which tracks are compared, so that the work grows no faster than their number.
//!
//! A few thousand tracks are all compared with each other. More are dealt into overlapping blocks,
//! by time and by looks, and compared within those.

use reid_core::{Matrix, Time};
use reid_linalg::{Rng, multiply_transposed};

use crate::codes::{Codes, means, normalize};
use crate::statistics::highest;

const MOST_IN_ONE_BLOCK: usize = 8192;
const BLOCK: usize = 2048;

/// The cells of looks to which a track goes. With times, two blocks of time replace two of them.
const CELLS_PER_TRACK: usize = 4;
const SAMPLES_PER_CELL: usize = 32;
const CELL_ROUNDS: usize = 4;

/// The places of the tracks in each block, in ascending order. Their `times` are on one clock.
pub(crate) fn blocks(times: &[Option<Time>], codes: &Codes<'_>) -> Vec<Vec<usize>> {
    if times.len() <= MOST_IN_ONE_BLOCK {
        return vec![(0..times.len()).collect()];
    }
    let mut blocks = by_time(times);
    let all_timed = times.iter().all(Option::is_some);
    blocks.extend(by_looks(&codes.codes, CELLS_PER_TRACK - 2 * usize::from(all_timed)));
    blocks.iter_mut().for_each(|block| block.sort_unstable());
    blocks
}

/// Runs of time that overlap by half.
fn by_time(times: &[Option<Time>]) -> Vec<Vec<usize>> {
    let mut order = Vec::from_iter((0..times.len()).filter_map(|at| Some((times[at]?, at))));
    order.sort_unstable();
    let halves = order.len().div_ceil(BLOCK / 2).max(2);
    let edge = |half: usize| half * order.len() / halves;
    let run = |half| order[edge(half)..edge(half + 2)].iter().map(|&(_, at)| at).collect();
    (0..halves - 1).map(run).collect()
}

/// The cells of a k-means, with each track in its `cells_per_track` nearest.
fn by_looks(codes: &Matrix, cells_per_track: usize) -> Vec<Vec<usize>> {
    let count = (3 * codes.nrows() * cells_per_track).div_ceil(2 * BLOCK);
    let mut order = Vec::from_iter(0..codes.nrows());
    Rng::new(0).shuffle(&mut order);
    let sample = codes.view().select(&order[..count * SAMPLES_PER_CELL]);
    let mut centers = sample.view().slice(0..count).to_matrix();
    for _ in 0..CELL_ROUNDS {
        centers.as_mut_slice().chunks_exact_mut(codes.ncols()).for_each(normalize);
        let cosines = multiply_transposed(sample.view(), centers.view());
        let nearest = |row| highest(row, 1).first().map_or(0, |&(cell, _)| cell);
        centers = means(sample.view(), &Vec::from_iter(cosines.iter().map(nearest)), count);
    }
    centers.as_mut_slice().chunks_exact_mut(codes.ncols()).for_each(normalize);

    let mut cells = vec![Vec::new(); count];
    for batch in order.chunks(BLOCK) {
        let cosines = multiply_transposed(codes.view().select(batch).view(), centers.view());
        for (&track, row) in batch.iter().zip(cosines.iter()) {
            highest(row, cells_per_track).iter().for_each(|&(cell, _)| cells[cell].push(track));
        }
    }
    let parts = cells.iter().filter(|cell| !cell.is_empty()).flat_map(|cell| {
        cell.chunks(cell.len().div_ceil(cell.len().div_ceil(2 * BLOCK))).map(<[_]>::to_vec)
    });
    parts.collect()
}
