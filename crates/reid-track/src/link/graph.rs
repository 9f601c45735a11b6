//! The evidence between items that are near each other, which adds up over groups.

use rayon::prelude::*;
use reid_core::{Error, FittedCue, Result, Tracklet};

/// For each item, the others of which something is known, in ascending order.
#[derive(Debug, Clone)]
pub(crate) struct Graph(Vec<Vec<(usize, f32)>>);

pub(crate) type Edge = ([usize; 2], f32);

impl Graph {
    /// Adds up the edges between the same two items, and drops those within one.
    pub(crate) fn new(item_count: usize, edges: impl IntoIterator<Item = Edge>) -> Self {
        let mut lists = vec![Vec::new(); item_count];
        for ([a, b], log_odds) in edges.into_iter().filter(|([a, b], own)| a != b && *own != 0.0) {
            lists[a].push((b, log_odds));
            lists[b].push((a, log_odds));
        }
        let summed = |mut list: Vec<(usize, f32)>| {
            list.sort_by_key(|edge| edge.0);
            let same = list.chunk_by(|a, b| a.0 == b.0);
            same.map(|own| (own[0].0, own.iter().map(|edge| edge.1).sum())).collect()
        };
        Self(lists.into_iter().map(summed).collect())
    }

    /// `None` for a cue that speaks of any two tracklets.
    pub(super) fn of_cue(cue: &dyn FittedCue, tracklets: &[Tracklet]) -> Result<Option<Self>> {
        let Some(pairs) = cue.pairs(tracklets) else { return Ok(None) };
        let edge = |pair: [usize; 2]| match pair.map(|at| tracklets.get(at)) {
            [Some(a), Some(b)] => Ok((pair, checked(cue, cue.log_odds(a, b))?)),
            _ => Err(Error::input(format!("the cue `{}` pairs unknown tracklets", cue.name()))),
        };
        let edges: Vec<_> = pairs.into_par_iter().map(edge).collect::<Result<_>>()?;
        Ok(Some(Self::new(tracklets.len(), edges)))
    }

    pub(super) fn sum<'a>(item_count: usize, graphs: impl Iterator<Item = &'a Self>) -> Self {
        Self::new(item_count, graphs.flat_map(Self::edges))
    }

    pub(super) fn item_count(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = Edge> {
        self.0.iter().enumerate().flat_map(|(a, list)| {
            list.iter().filter(move |edge| a < edge.0).map(move |&(b, own)| ([a, b], own))
        })
    }

    /// The items for which `item` has some evidence.
    pub(crate) fn friends(&self, item: usize) -> impl Iterator<Item = usize> {
        self.0[item].iter().filter(|edge| edge.1 > 0.0).map(|edge| edge.0)
    }

    /// The edges from one group to another, both in ascending order.
    pub(super) fn between<'a>(
        &'a self,
        a: &'a [usize],
        b: &'a [usize],
    ) -> impl Iterator<Item = Edge> {
        let (few, many) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        few.iter().flat_map(move |&item| {
            // Both lists ascend, so most edges fall before the next member and need no search.
            let mut rest = many;
            let across = self.0[item].iter().filter(move |&&(other, _)| {
                if rest.first().is_some_and(|&next| next < other) {
                    rest = &rest[rest.partition_point(|&member| member < other)..];
                }
                rest.first() == Some(&other)
            });
            across.map(move |&(other, own)| ([item, other], own))
        })
    }

    pub(crate) fn total(&self, a: &[usize], b: &[usize]) -> f32 {
        self.between(a, b).map(|edge| edge.1).sum()
    }
}

/// One cue's stray infinity would silently decide everything.
pub(crate) fn checked(cue: &dyn FittedCue, log_odds: Result<f32>) -> Result<f32> {
    let at_cue = |error: Error| error.at(format!("the cue `{}`", cue.name()));
    match log_odds.map_err(at_cue)? {
        finite if finite.is_finite() => Ok(finite),
        other => Err(at_cue(Error::input(format!("its evidence is {other}, and must be finite")))),
    }
}
