//! The store that lives in memory.

mod contents;
mod transaction;
mod visits;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Mutex;
use std::time::Duration;

use reid_core::{Context, Result, Samples};

use crate::edit::need_current_model;
use crate::item::check_name;
use crate::scan::Snapshot;
use crate::store::{Header, lock, sealed::Sealed};
use crate::writer::apply;
use crate::{
    Changes, CodeSpace, Edit, Filter, Hit, Item, Note, Recoding, Record, Search, Store, VideoFile,
    Visit,
};
use contents::Contents;
use transaction::transact;

/// A store that lasts as long as its process.
pub struct MemoryStore {
    header: Header,
    contents: Mutex<Contents>,
}

impl MemoryStore {
    /// An empty store, whose model has no bytes until they are set.
    pub fn new(space: CodeSpace<'_>) -> Result<Self> {
        Ok(Self { header: Header::of(space)?, contents: Mutex::new(Contents::new(space)) })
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
        Ok(lock(&self.contents).model.clone())
    }

    fn revision(&self) -> Result<i64> {
        Ok(lock(&self.contents).revision)
    }

    fn replace_model(
        &self,
        space: CodeSpace<'_>,
        old: &[u8],
        model: &[u8],
        recoding: &Recoding,
    ) -> Result<Option<Vec<String>>> {
        self.header.check(space).and(recoding.check(space))?;
        let mut contents = lock(&self.contents);
        if contents.model != old {
            return Ok(None);
        }
        space.check_revision(contents.revision)?;
        let missed = transact(&mut contents, |writer| recoding.apply(writer))?;
        if missed.is_empty() {
            (contents.model, contents.revision) = (model.to_vec(), recoding.next_revision(space));
        }
        Ok(Some(missed))
    }

    fn write(&self, space: CodeSpace<'_>, edits: &[Edit], cx: &Context) -> Result<Changes> {
        self.header.check_edits(space, edits)?;
        let mut contents = lock(&self.contents);
        if need_current_model(edits) {
            space.check_revision(contents.revision)?;
        }
        transact(&mut contents, |writer| apply(writer, space, edits, cx))
    }

    fn search(
        &self,
        space: CodeSpace<'_>,
        queries: &[Samples<'_>],
        search: &Search,
        cx: &Context,
    ) -> Result<Vec<Vec<Hit>>> {
        self.header.check_search(space, queries, search)?;
        let contents = lock(&self.contents);
        space.check_revision(contents.revision)?;
        let snapshot = contents.table.snapshot();
        drop(contents);
        snapshot.search(space, queries, search, cx)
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

    fn records(&self, filter: &Filter) -> Result<Vec<Record>> {
        filter.check()?;
        let contents = lock(&self.contents);
        let table = &contents.table;
        let admitted = (0..table.len()).filter(|&slot| filter.admits(table.item(slot)));
        let mut records = Vec::from_iter(admitted.map(|slot| table.record(slot)));
        records.sort_unstable_by(|a, b| a.item.key.cmp(&b.item.key));
        Ok(records)
    }

    fn visits(&self, filter: &Filter) -> Result<Vec<Visit>> {
        filter.check()?;
        Ok(lock(&self.contents)
            .visits
            .iter()
            .filter(|visit| filter.admits_visit(visit))
            .cloned()
            .collect())
    }

    fn counters(&self) -> Result<BTreeMap<String, i64>> {
        Ok(lock(&self.contents).counters.clone())
    }

    fn groups(&self) -> Result<BTreeMap<String, String>> {
        Ok(lock(&self.contents).groups.clone())
    }

    fn videos(&self) -> Result<Vec<VideoFile>> {
        Ok(lock(&self.contents).videos.values().cloned().collect())
    }

    fn notes(&self) -> Result<Vec<Note>> {
        Ok(lock(&self.contents).notes.values().cloned().collect())
    }

    fn retention(&self) -> Result<Option<Duration>> {
        Ok(lock(&self.contents).retention)
    }

    fn get(&self, key: &str) -> Result<Option<Record>> {
        check_name("key", key)?;
        Ok(lock(&self.contents).get(key))
    }

    fn former_names(&self) -> Result<Vec<(String, String)>> {
        let contents = lock(&self.contents);
        let pairs = contents.former_names.iter().flat_map(|(person, names)| {
            names.iter().map(move |name| (name.clone(), person.clone()))
        });
        Ok(Vec::from_iter(BTreeSet::from_iter(pairs)))
    }
}
