//! What the marked results say about the others.
//!
//! A liked result is another view of the person, so the model's distances from it count beside the
//! query's. Unliked results say little: they resemble the query, and so does the match. They only
//! nudge a ranking that rests on the pool's features. The constants were chosen on PRID 2011 and on
//! the training people of Market-1501.

use reid_core::{Matrix, Rows};
use reid_linalg::squared_distances;

use super::settings::standardized;

/// What a liked result counts beside the query. More gains more from a true like, and loses more
/// by a mistaken one.
const LIKE_WEIGHT: f32 = 0.5;

/// Beyond this share, unliked results push the match from the first place more often than onto it.
const MOST_UNLIKE_SHARE: f32 = 0.05;
const UNLIKES_FOR_HALF_SHARE: f32 = 2.0;

/// Takes the `distances` from one more liked result into the weighted mean that `costs` holds.
pub(super) fn add_liked(costs: &mut [f32], distances: &[f32], earlier_likes: usize) {
    let share = LIKE_WEIGHT / (1.0 + LIKE_WEIGHT * (earlier_likes + 1) as f32);
    for (cost, distance) in costs.iter_mut().zip(standardized(distances)) {
        *cost += share * (distance - *cost);
    }
}

/// The share of the final cost that so many unliked results decide.
pub(super) fn share_of(unliked: usize) -> f32 {
    MOST_UNLIKE_SHARE * unliked as f32 / (unliked as f32 + UNLIKES_FOR_HALF_SHARE)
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
