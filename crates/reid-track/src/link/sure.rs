//! Groups that are one person beyond doubt, without a look at any pixel.

use std::sync::Arc;

use reid_core::{Context, FittedCue, Result, Tracklet};

use super::graph::Graph;
use super::windows::Windows;
use crate::solver::{Group, Odds, merged};

/// The log odds from which a group is pure enough to learn from.
pub(crate) const SURE: f32 = 2.0;

/// The places of the tracklets that the cues of neighbors join beyond doubt, such as the tracker's
/// word, motion and the floor. They need no codes, and a metric can learn from them.
pub fn sure_groups(
    tracklets: &[Tracklet],
    cues: &[Arc<dyn FittedCue>],
    cx: &Context,
) -> Result<Vec<Vec<usize>>> {
    if let Some(windows) = Windows::of(tracklets) {
        let each = windows.map("grouping", tracklets, |own, cx| sure_groups(own, cues, cx), cx)?;
        let placed = each.into_iter().flat_map(|(places, groups)| {
            groups.into_iter().map(|group| group.into_iter().map(|at| places[at]).collect())
        });
        return Ok(placed.collect());
    }
    let graphs = cues.iter().filter_map(|cue| Graph::of_cue(&**cue, tracklets).transpose());
    let graphs: Vec<_> = graphs.collect::<Result<_>>()?;
    joined(&Graph::sum(tracklets.len(), graphs.iter()), SURE, cx)
}

/// The groups that `graph` alone joins with more than `least` log odds.
pub(crate) fn joined(graph: &Graph, least: f32, cx: &Context) -> Result<Vec<Group>> {
    let items = 0..graph.item_count();
    let friends = items.clone().map(|item| graph.friends(item).collect()).collect();
    merged(&Summed { graph, friends }, items.map(|item| vec![item]).collect(), least, |_| {}, cx)
}

struct Summed<'a> {
    graph: &'a Graph,
    friends: Vec<Vec<usize>>,
}

impl Odds for Summed<'_> {
    type Summary = Group;

    fn item_count(&self) -> usize {
        self.friends.len()
    }

    fn neighbors(&self, item: usize) -> &[usize] {
        &self.friends[item]
    }

    fn summary(&self, group: &[usize]) -> Group {
        group.to_vec()
    }

    fn log_odds(&self, a: &Group, b: &Group) -> Result<f32> {
        Ok(self.graph.total(a, b))
    }
}
