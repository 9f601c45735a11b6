//! The store that lives in memory.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex};

use reid_core::{Image, Result, Samples};

use crate::edit::{Writer, apply};
use crate::item::check_name;
use crate::scan::{Snapshot, Table};
use crate::store::{Header, lock, sealed::Sealed};
use crate::{Changes, CodeSpace, Edit, Filter, Hit, Item, Record, Search, Store};

/// A store that lasts as long as its process.
pub struct MemoryStore {
    header: Header,
    model: Mutex<Vec<u8>>,
    contents: Mutex<Contents>,
}

impl MemoryStore {
    /// An empty store, whose model has no bytes until they are set.
    pub fn new(space: CodeSpace<'_>) -> Result<Self> {
        let header = Header::of(space)?;
        let contents = Contents {
            table: Table::new(space),
            slots: HashMap::new(),
            people: BTreeMap::new(),
            crops: HashMap::new(),
            last_id: 0,
        };
        Ok(Self { header, model: Mutex::default(), contents: Mutex::new(contents) })
    }

    fn snapshot(&self) -> Snapshot {
        lock(&self.contents).table.snapshot()
    }
}

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryStore").field("header", &self.header).finish_non_exhaustive()
    }
}

impl Sealed for MemoryStore {}

impl Store for MemoryStore {
    fn fingerprint(&self) -> &str {
        &self.header.fingerprint
    }

    fn model(&self) -> Result<Vec<u8>> {
        Ok(lock(&self.model).clone())
    }

    fn set_model(&self, space: CodeSpace<'_>, model: &[u8]) -> Result<()> {
        self.header.check(space)?;
        *lock(&self.model) = model.to_vec();
        Ok(())
    }

    fn write(&self, space: CodeSpace<'_>, edits: &[Edit]) -> Result<Changes> {
        self.header.check_edits(space, edits)?;
        let mut contents = lock(&self.contents);
        let mut transaction = Transaction { contents: &mut contents, undo: Vec::new() };
        let changes = apply(&mut transaction, space, edits)?;
        transaction.undo.clear();
        Ok(changes)
    }

    fn search(
        &self,
        space: CodeSpace<'_>,
        queries: &[Samples<'_>],
        search: &Search,
    ) -> Result<Vec<Vec<Hit>>> {
        self.header.check_search(space, queries, search)?;
        self.snapshot().search(space, queries, search)
    }

    fn count(&self, filter: &Filter) -> Result<usize> {
        filter.check()?;
        Ok(self.snapshot().count(filter))
    }

    fn items(&self, filter: &Filter) -> Result<Vec<Item>> {
        filter.check()?;
        let mut items: Vec<Item> = self.snapshot().items(filter).cloned().collect();
        items.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        Ok(items)
    }

    fn get(&self, key: &str) -> Result<Option<Record>> {
        check_name("key", key)?;
        let contents = lock(&self.contents);
        let record = contents.slots.get(key).map(|&slot| contents.table.record(slot));
        Ok(record.map(|record| record.with_crop(contents.crops.get(key).cloned())))
    }
}

struct Contents {
    table: Table,
    slots: HashMap<Arc<str>, usize>,
    /// The slots of each person, by the items' ids, which count up as items are written.
    people: BTreeMap<(Arc<str>, i64), usize>,
    crops: HashMap<Arc<str>, Image>,
    last_id: i64,
}

impl Contents {
    fn insert(&mut self, id: i64, record: &Record) {
        let slot = self.table.push(id, record.item.clone(), &record.code);
        self.note_slot(slot);
        if let Some(crop) = &record.crop {
            self.crops.insert(record.item.key.clone(), crop.clone());
        }
    }

    fn take(&mut self, key: &str) -> Option<(i64, Record)> {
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

    fn slots_of(&self, person: &str) -> impl Iterator<Item = usize> {
        let ids = (Arc::from(person), i64::MIN)..=(Arc::from(person), i64::MAX);
        self.people.range(ids).map(|(_, &slot)| slot)
    }

    fn keys_of(&self, person: &str) -> Vec<Arc<str>> {
        self.slots_of(person).map(|slot| self.table.item(slot).key.clone()).collect()
    }
}

/// Changes the contents in place, and takes back what is still in `undo` when it is dropped.
struct Transaction<'a> {
    contents: &'a mut Contents,
    undo: Vec<Undo>,
}

enum Undo {
    Remove(Arc<str>),
    Restore(Box<(i64, Record)>),
}

impl Transaction<'_> {
    fn insert(&mut self, id: i64, record: &Record) {
        self.contents.insert(id, record);
        self.undo.push(Undo::Remove(record.item.key.clone()));
    }

    fn remove_all(&mut self, keys: &[impl AsRef<str>]) -> usize {
        let before = self.undo.len();
        let taken = keys.iter().filter_map(|key| self.contents.take(key.as_ref()));
        self.undo.extend(taken.map(|taken| Undo::Restore(Box::new(taken))));
        self.undo.len() - before
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        while let Some(step) = self.undo.pop() {
            match step {
                Undo::Remove(key) => drop(self.contents.take(&key)),
                Undo::Restore(taken) => self.contents.insert(taken.0, &taken.1),
            }
        }
    }
}

impl Writer for Transaction<'_> {
    fn put(&mut self, records: &[&Record]) -> Result<usize> {
        let mut replaced = 0;
        for record in records {
            replaced += self.remove_all(&[record.item.key()]);
            self.contents.last_id += 1;
            self.insert(self.contents.last_id, record);
        }
        Ok(replaced)
    }

    fn remove(&mut self, keys: &[&str]) -> Result<usize> {
        Ok(self.remove_all(keys))
    }

    fn remove_person(&mut self, person: &str) -> Result<usize> {
        Ok(self.remove_all(&self.contents.keys_of(person)))
    }

    fn merge(&mut self, from: &str, into: &str) -> Result<usize> {
        let keys = self.contents.keys_of(from);
        for key in &keys {
            let Some((id, mut record)) = self.contents.take(key) else { continue };
            self.undo.push(Undo::Restore(Box::new((id, record.clone()))));
            record.item.person = Some(into.into());
            self.insert(id, &record);
        }
        Ok(keys.len())
    }

    fn expire(&mut self, before: i64) -> Result<usize> {
        let keys = self.contents.table.keys_before(before);
        Ok(self.remove_all(&keys))
    }

    fn views(&mut self, person: &str) -> Result<Vec<Record>> {
        Ok(self.contents.slots_of(person).map(|slot| self.contents.table.record(slot)).collect())
    }
}
