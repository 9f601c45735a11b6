//! The linker's result in small, which is all that corrections need.

use std::collections::{BTreeMap, HashMap, HashSet};

use reid_core::{Error, Result, Span, Time, Tracklet};

use super::leg::{Leg, Trim};
use super::numbering::Numbering;
use crate::link::{Decision, Evidence, Solution};

/// What the linker made of a [`Tie`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Link,
    NearMiss,
    /// Less likely than a near miss, but worth a question once those are answered.
    LongShot,
    /// Where the smaller side of the link at this place would go without it.
    Alternative(usize),
}

/// The evidence that two legs, each with all that belongs to it, are one person.
#[derive(Debug, Clone, PartialEq)]
pub struct Tie {
    pub(super) legs: [usize; 2],
    /// The moment of each leg that fits the other side best. If the leg is cut, the tie goes
    /// with that.
    pub(super) moments: [Time; 2],
    pub(super) log_odds: f32,
    pub(super) evidence: Evidence,
    pub(super) role: Role,
    /// Whether the smaller side would count as a person on its own.
    pub(super) is_whole: bool,
}

impl Tie {
    /// A judgement from elsewhere about the legs at these places: a link if its log odds are above 0,
    /// and else a near miss. If a leg is cut, it goes with the first part.
    pub fn new(legs: [usize; 2], log_odds: f32) -> Self {
        let role = if log_odds > 0.0 { Role::Link } else { Role::NearMiss };
        Self {
            legs,
            moments: [Time::MIN; 2],
            log_odds,
            evidence: Evidence::new(log_odds),
            role,
            is_whole: true,
        }
    }

    /// The ties of a `solution` of `tracklets`, given the place of the leg of each tracklet.
    pub fn all_of(solution: &Solution, tracklets: &[Tracklet], leg_of: &[usize]) -> Vec<Self> {
        let middle = |at: usize| tracklets[at].span().map(Span::middle).unwrap_or_default();
        let tie = |decision: &Decision, role| Self {
            legs: decision.tracklets().map(|at| leg_of[at]),
            moments: decision.tracklets().map(middle),
            log_odds: decision.log_odds,
            evidence: decision.evidence().clone(),
            role,
            is_whole: decision.is_whole,
        };
        let mut ties = Vec::from_iter(solution.links().iter().map(|own| tie(own, Role::Link)));
        for (place, link) in solution.links().iter().enumerate() {
            ties.extend(link.alternatives.iter().map(|own| tie(own, Role::Alternative(place))));
        }
        ties.extend(solution.near_misses().iter().map(|own| tie(own, Role::NearMiss)));
        ties.extend(solution.long_shots.iter().map(|own| tie(own, Role::LongShot)));
        ties
    }
}

/// What a gallery or an earlier result says of a person. A correction overrules it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Known {
    pub(super) name: Option<String>,
    pub(super) group: Option<String>,
    pub(super) is_returning: bool,
}

impl Known {
    /// Their name and their group, and whether they had been seen before.
    pub fn new(name: Option<&str>, group: Option<&str>, is_returning: bool) -> Self {
        Self { name: name.map(str::to_owned), group: group.map(str::to_owned), is_returning }
    }
}

/// Who is who before any correction.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Proposal {
    pub(super) legs: Vec<Leg>,
    pub(super) ties: Vec<Tie>,
    pub(super) known: BTreeMap<usize, Known>,
    /// Of corrected legs, each by the place of the leg that it starts in, and its span.
    pub(super) trims: BTreeMap<(usize, Span), Trim>,
    pub(super) numbering: Numbering,
}

impl Proposal {
    /// `legs` come track after track, each track's in order. Their people are numbered anew: from 1 in
    /// order of first appearance, passing over numbers that are somebody's name.
    pub fn new(mut legs: Vec<Leg>, ties: Vec<Tie>) -> Self {
        let taken = legs.iter().filter_map(|leg| leg.name.as_ref()?.parse().ok());
        let taken = HashSet::<usize>::from_iter(taken);
        let mut free = (1..).filter(|number| !taken.contains(number));
        let mut order = Vec::from_iter(legs.iter_mut());
        order.sort_by_key(|leg| leg.span.map(Span::start));
        let mut numbers = HashMap::new();
        for leg in order {
            leg.person =
                leg.person.and_then(|own| *numbers.entry(own).or_insert_with(|| free.next()));
        }
        Self { legs, ties, ..Self::default() }
    }

    /// Adds what is known of some people, by their numbers.
    #[must_use]
    pub fn with_known(mut self, people: impl IntoIterator<Item = (usize, Known)>) -> Self {
        self.known.extend(people.into_iter().filter(|(_, known)| *known != Known::default()));
        self
    }

    /// The legs of all tracks, nobody's included.
    pub fn legs(&self) -> &[Leg] {
        &self.legs
    }

    /// Whether it says why anybody is linked, or might have been. One [of visits](Self::of_visits) does not.
    pub fn has_ties(&self) -> bool {
        !self.ties.is_empty()
    }

    /// Fails if a tie leads to no leg, as they are of another solution.
    pub(super) fn check(&self) -> Result<()> {
        let is_known = |tie: &Tie| tie.legs.iter().all(|&leg| leg < self.legs.len());
        match self.ties.iter().all(is_known) {
            true => Ok(()),
            false => Err(Error::input("a link of the result leads to none of its legs")),
        }
    }
}
