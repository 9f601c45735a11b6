//! All that the store in memory holds.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use reid_core::{Image, Time};

use super::visits::Visits;
use crate::scan::Table;
use crate::{CodeSpace, Note, Record, VideoFile};

pub(super) struct Contents {
    pub(super) table: Table,
    slots: HashMap<Arc<str>, usize>,
    /// The slots of each person, by the items' ids, which count up as items are written.
    people: BTreeMap<(Arc<str>, i64), usize>,
    crops: HashMap<Arc<str>, Image>,
    /// By the name that each person has now.
    pub(super) former_names: BTreeMap<String, BTreeSet<String>>,
    pub(super) visits: Visits,
    pub(super) counters: BTreeMap<String, i64>,
    pub(super) groups: BTreeMap<String, String>,
    /// By start and camera.
    pub(super) videos: BTreeMap<(Time, String), VideoFile>,
    pub(super) notes: BTreeMap<i64, Note>,
    pub(super) retention: Option<Duration>,
    pub(super) last_id: i64,
    pub(super) model: Vec<u8>,
    pub(super) revision: i64,
}

impl Contents {
    pub(super) fn new(space: CodeSpace<'_>) -> Self {
        Self {
            table: Table::new(space),
            slots: HashMap::new(),
            people: BTreeMap::new(),
            crops: HashMap::new(),
            former_names: BTreeMap::new(),
            visits: Visits::default(),
            counters: BTreeMap::new(),
            groups: BTreeMap::new(),
            videos: BTreeMap::new(),
            notes: BTreeMap::new(),
            retention: None,
            last_id: 0,
            model: Vec::new(),
            revision: 0,
        }
    }

    pub(super) fn get(&self, key: &str) -> Option<Record> {
        let record = self.table.record(*self.slots.get(key)?);
        Some(record.with_crop(self.crops.get(key).cloned()))
    }

    pub(super) fn insert(&mut self, id: i64, record: &Record) {
        let slot = self.table.push(id, record.item.clone(), &record.code);
        self.note_slot(slot);
        if let Some(crop) = &record.crop {
            self.crops.insert(record.item.key.clone(), crop.clone());
        }
    }

    pub(super) fn take(&mut self, key: &str) -> Option<(i64, Record)> {
        let slot = self.slots.remove(key)?;
        let id = self.table.id(slot);
        let record = self.table.record(slot).with_crop(self.crops.remove(key));
        if let Some(person) = &record.item.person {
            self.people.remove(&(person.clone(), id));
        }
        self.table.swap_remove(slot);
        if slot < self.table.len() {
            self.note_slot(slot);
        }
        Some((id, record))
    }

    fn note_slot(&mut self, slot: usize) {
        let item = self.table.item(slot);
        self.slots.insert(item.key.clone(), slot);
        if let Some(person) = &item.person {
            self.people.insert((person.clone(), self.table.id(slot)), slot);
        }
    }

    pub(super) fn slots_of(&self, person: &str) -> impl Iterator<Item = usize> {
        let ids = (Arc::from(person), i64::MIN)..=(Arc::from(person), i64::MAX);
        self.people.range(ids).map(|(_, &slot)| slot)
    }

    pub(super) fn keys_of(&self, person: &str) -> Vec<Arc<str>> {
        self.slots_of(person).map(|slot| self.table.item(slot).key.clone()).collect()
    }
}
