//! The linker's result in small, which is all that corrections need.

use std::collections::{HashMap, HashSet};

use reid_core::{Error, Result, Span, Stretch, Time, Tracklet};

use crate::link::{Decision, Evidence, Solution};

/// A part of a track that shows one person throughout, or nobody.
#[derive(Debug, Clone, PartialEq)]
pub struct Leg {
    pub(super) camera: String,
    pub(super) track: String,
    pub(super) span: Option<Span>,
    pub(super) clear_seconds: f32,
    pub(super) person: Option<usize>,
    pub(super) name: Option<String>,
    pub(super) is_certain: bool,
}

impl Leg {
    /// A leg that is nobody's.
    pub fn new(camera: &str, track: &str, span: Option<Span>, clear_seconds: f32) -> Self {
        let (camera, track) = (camera.to_owned(), track.to_owned());
        Self { camera, track, span, clear_seconds, person: None, name: None, is_certain: false }
    }

    /// Gives it to a person.
    #[must_use]
    pub fn with_person(self, person: usize) -> Self {
        Self { person: Some(person), ..self }
    }

    /// Sets the name that the data gives its track, which is certain.
    #[must_use]
    pub fn with_name(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    /// The camera's name.
    pub fn camera(&self) -> &str {
        &self.camera
    }

    /// The track's name.
    pub fn track(&self) -> &str {
        &self.track
    }

    /// When, if that is known.
    pub fn span(&self) -> Option<Span> {
        self.span
    }

    /// The seconds for which it shows somebody whole, with nobody in front.
    pub fn clear_seconds(&self) -> f32 {
        self.clear_seconds
    }

    /// The person's number.
    pub fn person(&self) -> Option<usize> {
        self.person
    }

    /// Whether somebody has said who it is, by a name or as the same as another.
    pub fn is_certain(&self) -> bool {
        self.is_certain
    }

    /// The leg as a correction names it.
    pub fn stretch(&self) -> Stretch {
        let track = Stretch::new(&self.camera, &self.track);
        self.span().iter().fold(track, |track, span| track.since(span.start()).until(span.end()))
    }
}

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

/// Who is who before any correction.
#[derive(Debug, Clone, PartialEq)]
pub struct Proposal {
    pub(super) legs: Vec<Leg>,
    pub(super) ties: Vec<Tie>,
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
        Self { legs, ties }
    }

    /// The legs of all tracks, nobody's included.
    pub fn legs(&self) -> &[Leg] {
        &self.legs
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
