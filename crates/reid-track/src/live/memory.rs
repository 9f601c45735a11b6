//! The people who have a final answer, each as a few tracks.

use std::collections::BTreeMap;

use reid_core::{Span, Time, Tracklet};

use super::knowledge::Knowledge;
use super::look::Look;
use super::marks::Marks;
use super::presence::Presence;
use super::window::TrackKey;
use crate::cues::Profile;
use crate::link::Tail;

const MOST_LEGS: usize = 24;

/// One person's part of one track.
#[derive(Debug, Clone)]
pub(super) struct Leg {
    pub(super) look: Look,
    pub(super) tail: Option<Tail>,
    /// Its track and its span as the caller knows them, unless it is from an earlier run.
    pub(super) origin: Option<(TrackKey, Span)>,
}

#[derive(Debug)]
pub(super) struct Person {
    /// The clearest first.
    pub(super) legs: Vec<Leg>,
    pub(super) profile: Profile,
    pub(super) presence: Presence,
    pub(super) marks: Marks,
    /// What the cues of neighbors have said about them and each other person.
    pub(super) ties: BTreeMap<usize, f32>,
    /// False while they seem to be furniture.
    pub(super) is_somebody: bool,
}

impl Person {
    pub(super) fn new(leg: Leg, presence: Presence, marks: Marks, is_somebody: bool) -> Self {
        let (profile, ties) = Default::default();
        Self { legs: vec![leg], profile, presence, marks, ties, is_somebody }
    }

    pub(super) fn tracks(&self) -> Vec<&Tracklet> {
        self.legs.iter().map(|leg| &leg.look.tracklet).collect()
    }

    pub(super) fn last_seen(&self) -> Time {
        self.presence.span.end()
    }

    /// Makes the profile anew. Of too many legs, the faintest of the older half go.
    pub(super) fn portray(&mut self, knowledge: &Knowledge) {
        let seconds = |leg: &Leg| leg.look.tracklet.clear_seconds();
        self.legs.sort_by_key(|leg| leg.look.tracklet.track());
        while self.legs.len() > MOST_LEGS {
            let older = self.legs[..self.legs.len() / 2].iter().map(seconds).enumerate();
            let faintest = older.min_by(|a, b| a.1.total_cmp(&b.1));
            self.legs.remove(faintest.map_or(0, |own| own.0));
        }
        self.legs.sort_by(|a, b| seconds(b).total_cmp(&seconds(a)));
        let tracks = Vec::from_iter(self.legs.iter().map(|leg| (&leg.look.tracklet, leg.tail)));
        self.profile = knowledge.profile(&tracks);
    }
}

#[derive(Debug, Default)]
pub(super) struct Memory {
    pub(super) people: BTreeMap<usize, Person>,
}

impl Memory {
    /// Adds `new` to whoever has the number already.
    pub(super) fn add(&mut self, number: usize, mut new: Person, knowledge: &Knowledge) {
        let ties = std::mem::take(&mut new.ties);
        if let Some(mut old) = self.people.remove(&number) {
            old.legs.append(&mut new.legs);
            old.presence.absorb(&new.presence);
            old.marks.absorb(&new.marks);
            old.is_somebody |= new.is_somebody;
            new = old;
        }
        new.portray(knowledge);
        self.people.insert(number, new);
        ties.into_iter().for_each(|(other, log_odds)| self.tie([number, other], log_odds));
    }

    pub(super) fn remove(&mut self, number: usize) -> Option<Person> {
        let person = self.people.remove(&number)?;
        for other in person.ties.keys() {
            self.people.get_mut(other).map(|other| other.ties.remove(&number));
        }
        Some(person)
    }

    pub(super) fn tie(&mut self, [a, b]: [usize; 2], log_odds: f32) {
        if a != b && log_odds != 0.0 && [a, b].iter().all(|own| self.people.contains_key(own)) {
            for [own, other] in [[a, b], [b, a]] {
                let ties = self.people.get_mut(&own).map(|own| &mut own.ties);
                ties.into_iter().for_each(|ties| *ties.entry(other).or_default() += log_odds);
            }
        }
    }
}
