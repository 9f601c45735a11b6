//! The best items or people seen so far.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};

use crate::{Hit, Item, Search};

/// Ordered by cost and then by key, so the result does not depend on the order of the scan.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    cost: f32,
    item: &'a Item,
}

impl Ord for Candidate<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.cost.total_cmp(&other.cost).then_with(|| self.item.key.cmp(&other.item.key))
    }
}

impl PartialOrd for Candidate<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate<'_> {}

/// The items that count as one person.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Group<'a> {
    Person(&'a str),
    Track { camera: Option<&'a str>, track: &'a str },
}

impl<'a> Group<'a> {
    fn of(item: &'a Item) -> Option<Self> {
        let track = || item.track().map(|track| Self::Track { camera: item.camera(), track });
        item.person().map(Self::Person).or_else(track)
    }
}

#[derive(Clone)]
pub(crate) struct Selection<'a> {
    search: &'a Search,
    best: BTreeSet<Candidate<'a>>,
    /// In a search for people, each person's entry in `best`.
    people: HashMap<Group<'a>, Candidate<'a>>,
    limit: f32,
}

impl<'a> Selection<'a> {
    pub(crate) fn new(search: &'a Search) -> Self {
        Self { search, best: BTreeSet::new(), people: HashMap::new(), limit: f32::INFINITY }
    }

    /// In a search for the nearest, no item beyond this distance can still be a hit.
    pub(super) fn limit(&self) -> f32 {
        self.limit
    }

    #[inline]
    pub(crate) fn offer(&mut self, item: &'a Item, distance: f32) {
        let cost = self.oriented(distance);
        if cost <= self.limit {
            self.insert(Candidate { cost, item });
        }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        other.best.into_iter().for_each(|candidate| self.insert(candidate));
    }

    pub(crate) fn hits(&self) -> Vec<Hit> {
        let hit =
            |&Candidate { cost, item }| Hit { item: item.clone(), distance: self.oriented(cost) };
        self.best.iter().map(hit).collect()
    }

    /// Turns a distance into a cost, or back. Adding 0 turns -0 into 0, so that the two tie.
    #[inline]
    fn oriented(&self, value: f32) -> f32 {
        (if self.search.farthest { -value } else { value }) + 0.0
    }

    fn insert(&mut self, candidate: Candidate<'a>) {
        let count = self.search.count;
        if self.best.len() == count && self.best.last().is_none_or(|worst| *worst < candidate) {
            return;
        }
        if let Some(person) = Group::of(candidate.item).filter(|_| self.search.by_person) {
            if self.people.get(&person).is_some_and(|known| *known < candidate) {
                return;
            }
            if let Some(beaten) = self.people.insert(person, candidate) {
                self.best.remove(&beaten);
            }
        }
        self.best.insert(candidate);
        if self.best.len() > count
            && let Some(person) = self.best.pop_last().and_then(|worst| Group::of(worst.item))
        {
            self.people.remove(&person);
        }
        if let Some(worst) = self.best.last().filter(|_| self.best.len() == count) {
            self.limit = worst.cost;
        }
    }
}
