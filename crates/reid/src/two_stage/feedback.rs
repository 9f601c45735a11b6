//! What the results marked as unlike say about the others.
//!
//! Among the many easy negatives, boosting would hardly notice them, and alone they are too few and
//! too like the query to boost on. So they are compared with each candidate directly.

use reid_core::{Matrix, Rows};
use reid_linalg::squared_distances;

/// With this many marks, they count half as much as the rest of the search.
const MARKS_FOR_HALF_TRUST: f32 = 4.0;

/// The share of the final cost that so many marks decide.
pub(super) fn share_of(marks: usize) -> f32 {
    let trust = marks as f32 / (marks as f32 + MARKS_FOR_HALF_TRUST);
    trust / (1.0 + trust)
}

/// `(p - u) / (p + u)` for each row of `features`, with `p` its distance from the center of the
/// `positives`, and `u` its mean distance from the `unliked` rows.
pub(super) fn costs(features: &Matrix, positives: &Matrix, unliked: &[usize]) -> Vec<f32> {
    let distances_from = |row: &[f32]| {
        let mut squares = vec![0.0; features.nrows()];
        squared_distances(row, features.view(), &mut squares);
        squares.into_iter().map(f32::sqrt)
    };
    let from_unliked = mean(unliked.iter().map(|&row| distances_from(features.row(row))));
    let center = mean(Rows::from(positives).iter().map(|row| row.iter().copied()));
    let ratio = |(p, u): (f32, f32)| (p - u) / (p + u + f32::MIN_POSITIVE);
    distances_from(&center).zip(from_unliked).map(ratio).collect()
}

fn mean(lists: impl ExactSizeIterator<Item = impl Iterator<Item = f32>>) -> Vec<f32> {
    let count = lists.len() as f32;
    let shares = lists.map(|list| list.map(|value| value / count).collect::<Vec<_>>());
    let add = |sum: Vec<f32>, list: Vec<f32>| sum.iter().zip(list).map(|(a, b)| a + b).collect();
    shares.reduce(add).unwrap_or_default()
}
