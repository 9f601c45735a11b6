//! Divides items into groups, given the log odds that any two groups are one. It is a pure function,
//! and knows nothing of people.
//!
//! [`merged`] joins the best two groups again and again. [`moved`] then lets parts of groups change
//! sides, as an early merge knew less than the finished groups do.

mod merging;
mod moving;
#[cfg(test)]
mod tests;

use reid_core::Result;

pub(crate) use merging::merged;
pub(crate) use moving::{forced, moved};

/// Items in ascending order.
pub(crate) type Group = Vec<usize>;

/// Scores pairs of groups.
pub(crate) trait Odds: Sync {
    /// What it needs to know of a group, worked out once.
    type Summary: Send + Sync;

    fn item_count(&self) -> usize;

    /// The items that may belong with `item`. No others are tried.
    fn neighbors(&self, item: usize) -> &[usize];

    fn summary(&self, group: &[usize]) -> Self::Summary;

    /// Positive if the two are likelier one than two.
    fn log_odds(&self, a: &Self::Summary, b: &Self::Summary) -> Result<f32>;

    /// The pairs of items that speak against the two being one, each with what it takes from their
    /// log odds.
    fn clashes(&self, _a: &Self::Summary, _b: &Self::Summary) -> Vec<([usize; 2], f32)> {
        Vec::new()
    }
}

/// The place among `groups` of each item that is in one.
pub(crate) fn owners(groups: &[Group], item_count: usize) -> Vec<Option<usize>> {
    let mut owners = vec![None; item_count];
    for (place, group) in groups.iter().enumerate() {
        group.iter().for_each(|&item| owners[item] = Some(place));
    }
    owners
}

/// The groups that hold a neighbor of any of `items`, in ascending order.
pub(crate) fn groups_near(
    odds: &impl Odds,
    items: &[usize],
    owners: &[Option<usize>],
) -> Vec<usize> {
    let near = items.iter().flat_map(|&item| odds.neighbors(item)).filter_map(|&item| owners[item]);
    let mut near = Vec::from_iter(near);
    near.sort_unstable();
    near.dedup();
    near
}

pub(crate) fn union(a: &[usize], b: &[usize]) -> Group {
    let mut union = [a, b].concat();
    union.sort();
    union
}

pub(crate) fn without(group: &[usize], part: &[usize]) -> Group {
    group.iter().copied().filter(|item| part.binary_search(item).is_err()).collect()
}

/// Without empty groups, and in order of their first items.
fn in_order(mut groups: Vec<Group>) -> Vec<Group> {
    groups.retain(|group| !group.is_empty());
    groups.sort_unstable();
    groups
}
