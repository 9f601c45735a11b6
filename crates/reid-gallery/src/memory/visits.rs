//! The visits in memory, found by key, by person and by end.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use reid_core::Time;

use crate::Visit;
use crate::visit::VisitKey;

#[derive(Default)]
pub(super) struct Visits {
    by_key: BTreeMap<VisitKey, Visit>,
    by_person: BTreeSet<(Arc<str>, VisitKey)>,
    by_end: BTreeSet<(Time, VisitKey)>,
}

impl Visits {
    pub(super) fn iter(&self) -> impl Iterator<Item = &Visit> {
        self.by_key.values()
    }

    /// No visit may have its key.
    pub(super) fn insert(&mut self, visit: Visit) {
        self.by_person.insert((visit.person.clone(), visit.key()));
        self.by_end.insert((visit.end, visit.key()));
        self.by_key.insert(visit.key(), visit);
    }

    pub(super) fn take(&mut self, key: &VisitKey) -> Option<Visit> {
        let visit = self.by_key.remove(key)?;
        self.by_person.remove(&(visit.person.clone(), key.clone()));
        self.by_end.remove(&(visit.end, key.clone()));
        Some(visit)
    }

    pub(super) fn of(&self, person: &str) -> impl Iterator<Item = &Visit> {
        let first = (Arc::from(person), (Time::MIN, Arc::default(), Arc::default()));
        let theirs = self.by_person.range(first..).take_while(move |(name, _)| **name == *person);
        theirs.map(|(_, key)| &self.by_key[key])
    }

    pub(super) fn ended_before(&self, time: Time) -> impl Iterator<Item = &Visit> {
        self.by_end.iter().take_while(move |(end, _)| *end < time).map(|(_, key)| &self.by_key[key])
    }
}
