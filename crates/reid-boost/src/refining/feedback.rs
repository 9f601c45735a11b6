//! What the marked results say about the others.
//!
//! A liked result is another view of the person, so the model's distances from it count beside the
//! query's. Unliked results say little: they resemble the query, and so does the match. They only
//! nudge a ranking that rests on the pool's features. The weights were chosen on PRID 2011 and on
//! the training people of Market-1501.

use reid_core::{Matrix, Rows};
use reid_linalg::squared_distances;

use super::Mark;
use super::costs::standardized;

/// What a liked result counts beside the query. More gains more from a true like, and loses more
/// by a mistaken one.
const LIKE_WEIGHT: f32 = 0.5;

/// Fewer unliked results than this teach nothing, and are only skipped. It was chosen on VIPeR.
pub(super) const LEAST_UNLIKES: usize = 10;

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

/// If the marks strike out the top of the `first` order: the results that were passed over there, and
/// the next one. Skipping would show these first, and refining must not bury them.
///
/// Marks do not tell which ranking the operator read. The one in which they lie higher counts, and
/// the first one if they tie.
pub(super) fn next_in_line(
    first: &[usize],
    refined: &[usize],
    marks: &[Option<Mark>],
) -> Vec<usize> {
    let depth = |order: &[usize]| {
        order.iter().rposition(|&at| marks[at].is_some()).map_or(0, |last| last + 1)
    };
    let (read, marked) = (depth(first), marks.iter().flatten().count());
    let fits_first = (1..=depth(refined)).contains(&read) && read <= 2 * marked;
    if !fits_first || marks.contains(&Some(Mark::Like)) {
        return Vec::new();
    }
    first.iter().copied().take(read + 1).filter(|&at| marks[at].is_none()).collect()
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
