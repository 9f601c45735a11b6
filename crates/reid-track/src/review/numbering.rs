//! The numbers of the people whom corrections make.
//!
//! A counter would shift all later numbers whenever an earlier correction is changed or taken back.
//! So each leg has a slot among the numbers after the proposal's own, and a new person takes that of
//! their clearest leg.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::forest::Forest;
use super::proposal::Proposal;

/// How a proposal numbers the people whom corrections make.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Numbering {
    /// With the numbers that a gallery has given in place of some slots' own.
    ByLeg(BTreeMap<usize, usize>),
    /// In order of the corrections, starting with these. The tables beside a proposal that was saved
    /// in version 1 show such numbers.
    InOrder(Vec<usize>),
}

impl Default for Numbering {
    fn default() -> Self {
        Self::ByLeg(BTreeMap::new())
    }
}

/// The numbers that are left while corrections are applied.
#[derive(Debug)]
pub(super) struct Spares {
    /// The number of slot 0, which is above all that the proposal knows.
    first: usize,
    used_slots: BTreeSet<usize>,
}

impl Spares {
    pub(super) fn of(proposal: &Proposal) -> Self {
        let given = match &proposal.numbering {
            Numbering::ByLeg(given) => given.values().max(),
            Numbering::InOrder(given) => given.iter().max(),
        };
        let last = proposal.legs.iter().filter_map(|leg| leg.person).chain(given.copied()).max();
        Self { first: last.unwrap_or(0) + 1, used_slots: BTreeSet::new() }
    }
}

impl Forest<'_> {
    /// Makes a new person of `group`, with a number that `is_allowed`.
    pub(super) fn add_person(&mut self, group: Vec<usize>, is_allowed: impl Fn(usize) -> bool) {
        let (mut slot, step) = match self.proposal.numbering {
            Numbering::ByLeg(_) => (self.clearest_leg(&group), self.proposal.legs.len()),
            Numbering::InOrder(_) => (self.spares.used_slots.len(), 1),
        };
        while self.is_held(slot) || !is_allowed(self.number_of(slot)) {
            self.spares.used_slots.insert(slot);
            slot += step;
        }
        self.spares.used_slots.insert(slot);
        self.give(group, self.number_of(slot));
    }

    /// Legs count whole, since later corrections may cut them.
    fn clearest_leg(&self, group: &[usize]) -> usize {
        let legs = group.iter().map(|&node| self.nodes[node].leg);
        let clarity = |&leg: &usize| self.proposal.legs[leg].clear_seconds.to_bits();
        legs.max_by_key(|leg| (clarity(leg), Reverse(*leg))).unwrap_or_default()
    }

    /// A slot that is unused is free even if somebody has its number: a gallery took the two for one.
    fn is_held(&self, slot: usize) -> bool {
        self.spares.used_slots.contains(&slot) && self.members.contains_key(&self.number_of(slot))
    }

    fn number_of(&self, slot: usize) -> usize {
        let own = self.spares.first + slot;
        match &self.proposal.numbering {
            Numbering::ByLeg(given) => given.get(&slot).copied().unwrap_or(own),
            Numbering::InOrder(given) => {
                given.get(slot).copied().unwrap_or_else(|| own - given.len())
            }
        }
    }
}
