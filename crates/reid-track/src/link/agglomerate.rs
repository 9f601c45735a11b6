//! Joins the best pair of people, again and again, among those that are neighbors.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use rayon::prelude::*;
use reid_core::{Context, Result};

use crate::people::People;

/// A person keeps only this many neighbors, so that a merge takes a bounded time.
const MOST_NEIGHBORS: usize = 48;

/// Whether two pieces cannot be one person.
pub(super) type Excludes<'a> = &'a dyn Fn(usize, usize) -> bool;

/// Two pieces whose people are neighbors, and by how much those are worth joining.
#[derive(Debug, Clone, Copy)]
pub(super) struct Merge {
    pub(super) ends: [usize; 2],
    pub(super) margin: f32,
}

/// Scores pairs of people.
pub(super) trait Judge: Sync {
    /// Positive if the people of the two pieces are worth joining.
    fn margin(&self, people: &People, ends: [usize; 2]) -> f32;

    /// Learns that the person `gone` is now a part of `kept`.
    fn absorb(&mut self, kept: usize, gone: usize);
}

/// A merge, as it was scored when its people had these numbers of pieces.
struct Offer(Merge, [usize; 2]);

impl Ord for Offer {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.margin.total_cmp(&other.0.margin).then(other.0.ends.cmp(&self.0.ends))
    }
}

impl PartialOrd for Offer {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Offer {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Offer {}

/// Joins `people` along `edges` while any margin is positive, and tells the merges in order.
pub(super) fn agglomerate(
    people: &mut People,
    edges: Vec<[usize; 2]>,
    judge: &mut impl Judge,
    excludes: Excludes<'_>,
    cx: &Context,
) -> Result<Vec<Merge>> {
    let mut neighbors = vec![Vec::new(); people.track_count()];
    let (mut offers, mut merges) = (BinaryHeap::new(), Vec::new());
    for merge in scored(people, edges, judge) {
        let [a, b] = merge.ends;
        neighbors[people.of(a)].push([a, b]);
        neighbors[people.of(b)].push([b, a]);
        offers.push(Offer(merge, sizes(people, merge.ends)));
    }
    while let Some(Offer(merge, then)) = offers.pop().filter(|offer| offer.0.margin > 0.0) {
        let [a, b] = merge.ends;
        if then != sizes(people, merge.ends) || !people.can_join(a, b, excludes) {
            continue;
        }
        cx.check_cancelled()?;
        let before = [people.of(a), people.of(b)];
        people.join(a, b);
        let kept = people.of(a);
        judge.absorb(kept, before[usize::from(before[0] == kept)]);
        merges.push(merge);

        let edges = before.map(|person| std::mem::take(&mut neighbors[person])).concat();
        let mut near = scored(people, edges, judge);
        near.sort_by(|a, b| b.margin.total_cmp(&a.margin));
        near.truncate(MOST_NEIGHBORS);
        neighbors[kept] = near.iter().map(|merge| merge.ends).collect();
        offers.extend(near.into_iter().map(|merge| Offer(merge, sizes(people, merge.ends))));
    }
    Ok(merges)
}

fn sizes(people: &People, ends: [usize; 2]) -> [usize; 2] {
    ends.map(|piece| people.with(piece).len())
}

/// The first of `edges` between each two people, with its margin.
fn scored(people: &People, mut edges: Vec<[usize; 2]>, judge: &impl Judge) -> Vec<Merge> {
    let pair =
        |&[a, b]: &[usize; 2]| [people.of(a).min(people.of(b)), people.of(a).max(people.of(b))];
    edges.retain(|&[a, b]| people.of(a) != people.of(b));
    edges.sort_by_key(pair);
    edges.dedup_by_key(|edge| pair(edge));
    let scored = edges.into_par_iter().with_min_len(256);
    scored.map(|ends| Merge { ends, margin: judge.margin(people, ends) }).collect()
}
