//! Joins the best two groups, again and again.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use rayon::prelude::*;
use reid_core::{Context, Result};

use super::{Group, Odds, groups_near, in_order, owners, union};

/// A merged group keeps its best neighbors only, so that a merge takes a bounded time.
const MOST_NEIGHBORS: usize = 64;

/// Two groups that were joined.
pub(crate) type Merge<'a> = [&'a [usize]; 2];

/// Two groups by their numbers. A merged group gets a new number, which voids the old offers.
#[derive(Debug, PartialEq)]
struct Offer(f32, [usize; 2]);

impl Eq for Offer {}

impl Ord for Offer {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0).then(other.1.cmp(&self.1))
    }
}

impl PartialOrd for Offer {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Joins `groups` while any two have log odds above `least`, and tells `observe` of each merge.
pub(crate) fn merged<O: Odds>(
    odds: &O,
    mut groups: Vec<Group>,
    least: f32,
    mut observe: impl FnMut(Merge<'_>),
    cx: &Context,
) -> Result<Vec<Group>> {
    let owners = owners(&groups, odds.item_count());
    let mut summaries: Vec<_> = groups.par_iter().map(|own| Some(odds.summary(own))).collect();
    let mut neighbors: Vec<_> =
        groups.par_iter().map(|own| groups_near(odds, own, &owners)).collect();
    let offer =
        |summaries: &[Option<O::Summary>], pair: [usize; 2]| match pair.map(|at| &summaries[at]) {
            [Some(a), Some(b)] => Ok(Offer(odds.log_odds(a, b)?, pair)),
            _ => Ok(Offer(f32::NEG_INFINITY, pair)),
        };
    let pairs = neighbors.iter().enumerate().flat_map(|(a, near)| {
        near.iter().filter(move |&&b| a != b).map(move |&b| [a.min(b), a.max(b)])
    });
    let mut pairs = Vec::from_iter(pairs);
    pairs.par_sort_unstable();
    pairs.dedup();
    let offers = pairs.into_par_iter().map(|pair| offer(&summaries, pair));
    let offers: Vec<_> = offers.collect::<Result<_>>()?;
    let mut offers = BinaryHeap::from_iter(offers.into_iter().filter(|offer| offer.0 > least));
    let mut successors = Vec::from_iter(0..groups.len());

    while let Some(Offer(_, pair)) = offers.pop() {
        if pair.iter().any(|&at| successors[at] != at) {
            continue;
        }
        cx.check_cancelled()?;
        let [a, b] = pair.map(|at| std::mem::take(&mut groups[at]));
        observe([&a, &b]);
        let new = groups.len();
        groups.push(union(&a, &b));
        summaries.push(Some(odds.summary(&groups[new])));
        successors.push(new);
        pair.into_iter().for_each(|at| (successors[at], summaries[at]) = (new, None));

        let near = pair.map(|at| std::mem::take(&mut neighbors[at])).concat();
        let mut near = Vec::from_iter(near.into_iter().map(|at| latest(&mut successors, at)));
        near.sort_unstable();
        near.dedup();
        let near = near.into_iter().filter(|&at| at != new).map(|at| offer(&summaries, [at, new]));
        let mut near: Vec<_> = near.collect::<Result<_>>()?;
        near.sort_unstable_by(|a, b| b.cmp(a));
        neighbors.push(near.iter().take(MOST_NEIGHBORS).map(|offer| offer.1[0]).collect());
        offers.extend(near.into_iter().take_while(|offer| offer.0 > least));
    }
    Ok(in_order(groups))
}

/// The group that `group` is now a part of.
fn latest(successors: &mut [usize], mut group: usize) -> usize {
    while successors[group] != group {
        successors[group] = successors[successors[group]];
        group = successors[group];
    }
    group
}
