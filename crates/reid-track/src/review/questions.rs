//! The doubts that are left, in order of what an answer would gain.

use std::collections::{HashMap, HashSet};

use super::forest::{Edge, Forest};
use super::proposal::Role;
use crate::statistics::{confidence, probability};

/// Sums of evidence are too bold far from 0, where one leg of somebody else misleads all cues at once.
/// So doubt falls only with this power of the log odds.
const DOUBT_POWER: f32 = 1.5;

/// Whether two legs are one person, with all that belongs to each.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Question {
    pub(super) legs: [usize; 2],
    pub(super) tie: usize,
    pub(super) is_linked: bool,
    pub(super) is_near_miss: bool,
    pub(super) log_odds: f32,
    /// The seconds of clear sight that an answer is expected to put right.
    gain: f32,
}

impl Question {
    /// Their places in [`People::legs`](super::People::legs).
    pub fn legs(&self) -> [usize; 2] {
        self.legs
    }

    /// Whether they are taken for one person now.
    pub fn is_linked(&self) -> bool {
        self.is_linked
    }

    /// Whether they are taken for two, but nearly were not.
    pub fn is_near_miss(&self) -> bool {
        self.is_near_miss
    }

    /// The probability that they are one.
    pub fn probability(&self) -> f32 {
        confidence(self.log_odds)
    }
}

/// The probability that a decision with these log odds in its favor is wrong.
fn doubt(log_odds: f32) -> f32 {
    probability(-log_odds.signum() * DOUBT_POWER * log_odds.abs().ln_1p())
}

impl Forest<'_> {
    /// `leg_of` has the leg of each node that is somebody's.
    pub(super) fn questions(&self, leg_of: &[Option<usize>]) -> Vec<Question> {
        let question = |(edge, stake): (Edge, f32), is_linked: bool| {
            let ([a, b], tie, log_odds) =
                (edge.nodes.map(|at| leg_of[at]), edge.tie?, edge.log_odds);
            let is_near_miss = !is_linked && self.proposal.ties[tie].role == Role::NearMiss;
            let gain = stake * doubt(if is_linked { log_odds } else { -log_odds });
            Some(Question { legs: [a?, b?], tie, is_linked, is_near_miss, log_odds, gain })
        };
        let links = self.links().filter_map(|own| question(own, true));
        let misses = self.misses().into_iter().filter_map(|own| question(own, false));
        let mut all = Vec::from_iter(links.chain(misses));
        all.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        all
    }

    /// Each edge that holds, with the weight of its smaller end. An answer is about those two legs,
    /// and says less about the others that hang on them.
    fn links(&self) -> impl Iterator<Item = (Edge, f32)> {
        let edges = self.edges.iter().enumerate();
        edges.filter(|(at, edge)| self.nodes[edge.nodes[0]].edges.contains(at)).map(|(_, &edge)| {
            let [a, b] = edge.nodes.map(|node| self.nodes[node].weight());
            (edge, a.min(b))
        })
    }

    /// The likeliest tie between any two people who may be one, with the weight of the smaller.
    fn misses(&self) -> Vec<(Edge, f32)> {
        let is_open = |&(_, role): &(usize, Role)| match role {
            Role::Link => false,
            Role::NearMiss | Role::LongShot => true,
            Role::Alternative(link) => self.is_cut.get(link) == Some(&true),
        };
        let ties = self.proposal.ties.iter().map(|tie| tie.role).enumerate().filter(is_open);
        let mut edges = Vec::from_iter(ties.map(|(tie, _)| self.edge_of(tie)));
        edges.sort_by(|a, b| b.log_odds.total_cmp(&a.log_odds));
        let weights = self.members.iter().map(|(&person, nodes)| (person, self.weight(nodes)));
        let (weights, mut asked) = (HashMap::<_, _>::from_iter(weights), HashSet::new());
        let miss = |edge: Edge| {
            let [a, b] = edge.nodes.map(|node| self.nodes[node].person);
            let (a, b) = a.zip(b).filter(|&(a, b)| a != b && asked.insert((a.min(b), a.max(b))))?;
            let is_open = self.objection(&self.members[&a], &self.members[&b]).is_none();
            is_open.then(|| (edge, weights[&a].min(weights[&b])))
        };
        edges.into_iter().filter_map(miss).collect()
    }
}
