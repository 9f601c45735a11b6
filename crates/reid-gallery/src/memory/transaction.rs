//! Edits in memory, which can be taken back.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use reid_core::{Result, Time};

use super::contents::Contents;
use crate::visit::VisitKey;
use crate::writer::Writer;
use crate::{Note, Record, VideoFile, Visit};

pub(super) fn transact<T>(
    contents: &mut Contents,
    work: impl FnOnce(&mut dyn Writer) -> Result<T>,
) -> Result<T> {
    let mut transaction = Transaction { contents, undo: Vec::new() };
    let outcome = work(&mut transaction)?;
    transaction.undo.clear();
    Ok(outcome)
}

/// Changes the contents in place, and takes back what is still in `undo` when it is dropped.
struct Transaction<'a> {
    contents: &'a mut Contents,
    undo: Vec<Undo>,
}

enum Undo {
    Remove(Arc<str>),
    Restore(Box<(i64, Record)>),
    ForgetName(Box<(String, String)>),
    RestoreNames(Box<(String, BTreeSet<String>)>),
    RemoveVisit(Box<VisitKey>),
    RestoreVisit(Box<Visit>),
    RestoreCounter(Box<(String, Option<i64>)>),
    RestoreGroup(Box<(String, Option<String>)>),
    RestoreVideo(Box<((Time, String), Option<VideoFile>)>),
    RestoreNote(Box<(i64, Option<Note>)>),
    RestoreRetention(Option<Duration>),
}

/// Sets or removes an entry, and returns what it held.
fn replace<K: Ord, V>(map: &mut BTreeMap<K, V>, key: K, value: Option<V>) -> Option<V> {
    match value {
        Some(value) => map.insert(key, value),
        None => map.remove(&key),
    }
}

impl Transaction<'_> {
    fn insert(&mut self, id: i64, record: &Record) {
        self.contents.insert(id, record);
        self.undo.push(Undo::Remove(record.item.key.clone()));
    }

    /// Changes a record, which keeps its place in the order of writing.
    fn change(&mut self, key: &str, change: impl FnOnce(&mut Record)) {
        let Some((id, mut record)) = self.contents.take(key) else { return };
        self.undo.push(Undo::Restore(Box::new((id, record.clone()))));
        change(&mut record);
        self.insert(id, &record);
    }

    fn remove_all(&mut self, keys: &[impl AsRef<str>]) -> usize {
        let before = self.undo.len();
        let taken = keys.iter().filter_map(|key| self.contents.take(key.as_ref()));
        self.undo.extend(taken.map(|taken| Undo::Restore(Box::new(taken))));
        self.undo.len() - before
    }

    fn take_visits(&mut self, keys: Vec<VisitKey>) -> usize {
        let before = self.undo.len();
        let taken = keys.iter().filter_map(|key| self.contents.visits.take(key));
        self.undo.extend(taken.map(|visit| Undo::RestoreVisit(Box::new(visit))));
        self.undo.len() - before
    }

    fn put_visit(&mut self, visit: Visit) {
        self.take_visits(vec![visit.key()]);
        self.undo.push(Undo::RemoveVisit(Box::new(visit.key())));
        self.contents.visits.insert(visit);
    }

    fn replace_note(&mut self, id: i64, note: Option<Note>) {
        let before = replace(&mut self.contents.notes, id, note);
        self.undo.push(Undo::RestoreNote(Box::new((id, before))));
    }

    fn replace_video(&mut self, key: (Time, String), video: Option<VideoFile>) {
        let before = replace(&mut self.contents.videos, key.clone(), video);
        self.undo.push(Undo::RestoreVideo(Box::new((key, before))));
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        while let Some(step) = self.undo.pop() {
            match step {
                Undo::Remove(key) => drop(self.contents.take(&key)),
                Undo::Restore(taken) => self.contents.insert(taken.0, &taken.1),
                Undo::ForgetName(added) => {
                    let names = self.contents.former_names.entry(added.0).or_default();
                    names.remove(&added.1);
                }
                Undo::RestoreNames(taken) => {
                    drop(self.contents.former_names.insert(taken.0, taken.1))
                }
                Undo::RemoveVisit(key) => drop(self.contents.visits.take(&key)),
                Undo::RestoreVisit(visit) => self.contents.visits.insert(*visit),
                Undo::RestoreCounter(old) => {
                    replace(&mut self.contents.counters, old.0, old.1);
                }
                Undo::RestoreGroup(old) => drop(replace(&mut self.contents.groups, old.0, old.1)),
                Undo::RestoreVideo(old) => drop(replace(&mut self.contents.videos, old.0, old.1)),
                Undo::RestoreNote(old) => drop(replace(&mut self.contents.notes, old.0, old.1)),
                Undo::RestoreRetention(old) => self.contents.retention = old,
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
            self.change(key, |record| record.item.person = Some(into.into()));
        }
        Ok(keys.len())
    }

    fn expire(&mut self, before: Time) -> Result<usize> {
        let keys = self.contents.table.keys_before(before.micros());
        Ok(self.remove_all(&keys))
    }

    fn views(&mut self, person: &str) -> Result<Vec<Record>> {
        Ok(self.contents.slots_of(person).map(|slot| self.contents.table.record(slot)).collect())
    }

    fn seen_by(&mut self, cameras: &[String]) -> Result<Vec<Record>> {
        let table = &self.contents.table;
        let is_theirs =
            |&slot: &usize| cameras.iter().any(|c| table.item(slot).camera() == Some(c));
        Ok((0..table.len()).filter(is_theirs).map(|slot| table.record(slot)).collect())
    }

    fn set_codes(&mut self, records: &[Record]) -> Result<()> {
        for Record { item, code, .. } in records {
            self.change(item.key(), |record| record.code.clone_from(code));
        }
        Ok(())
    }

    fn put_visits(&mut self, visits: &[&Visit]) -> Result<()> {
        visits.iter().for_each(|&visit| self.put_visit(visit.clone()));
        Ok(())
    }

    fn remove_visit(&mut self, visit: &Visit) -> Result<usize> {
        Ok(self.take_visits(vec![visit.key()]))
    }

    fn remove_visits(&mut self, person: &str) -> Result<usize> {
        Ok(self.take_visits(self.contents.visits.of(person).map(Visit::key).collect()))
    }

    fn merge_visits(&mut self, from: &str, into: &str) -> Result<usize> {
        let visits = Vec::from_iter(self.contents.visits.of(from).cloned());
        for visit in &visits {
            self.put_visit(Visit { person: into.into(), ..visit.clone() });
        }
        Ok(visits.len())
    }

    fn expire_visits(&mut self, before: Time) -> Result<usize> {
        Ok(self.take_visits(self.contents.visits.ended_before(before).map(Visit::key).collect()))
    }

    fn put_video(&mut self, video: &VideoFile) -> Result<()> {
        self.replace_video((video.span.start(), video.camera.clone()), Some(video.clone()));
        Ok(())
    }

    fn expire_videos(&mut self, before: Time) -> Result<()> {
        let old = self.contents.videos.iter().filter(|(_, video)| video.span.end() < before);
        for key in Vec::from_iter(old.map(|(key, _)| key.clone())) {
            self.replace_video(key, None);
        }
        Ok(())
    }

    fn put_note(&mut self, note: &Note) -> Result<()> {
        self.replace_note(note.id, Some(note.clone()));
        Ok(())
    }

    fn remove_note(&mut self, id: i64) -> Result<()> {
        self.replace_note(id, None);
        Ok(())
    }

    fn expire_notes(&mut self, before: Time) -> Result<()> {
        let old =
            self.contents.notes.values().filter(|note| note.time.is_some_and(|time| time < before));
        Vec::from_iter(old.map(Note::id)).into_iter().try_for_each(|id| self.remove_note(id))
    }

    fn set_retention(&mut self, retention: Option<Duration>) -> Result<()> {
        let before = std::mem::replace(&mut self.contents.retention, retention);
        self.undo.push(Undo::RestoreRetention(before));
        Ok(())
    }

    fn replace_group(&mut self, person: &str, group: Option<&str>) -> Result<Option<String>> {
        let before = replace(&mut self.contents.groups, person.into(), group.map(Into::into));
        self.undo.push(Undo::RestoreGroup(Box::new((person.into(), before.clone()))));
        Ok(before)
    }

    fn counter(&mut self, name: &str) -> Result<Option<i64>> {
        Ok(self.contents.counters.get(name).copied())
    }

    fn raise_counter(&mut self, name: &str, value: i64) -> Result<()> {
        let before = self.contents.counters.get(name).copied();
        self.contents.counters.insert(name.to_owned(), value.max(before.unwrap_or(value)));
        self.undo.push(Undo::RestoreCounter(Box::new((name.to_owned(), before))));
        Ok(())
    }

    fn people_once_named(&mut self, name: &str) -> Result<Vec<String>> {
        let people = self.contents.former_names.iter().filter(|(_, names)| names.contains(name));
        Ok(people.map(|(person, _)| person.clone()).collect())
    }

    fn add_former_name(&mut self, name: &str, person: &str) -> Result<()> {
        let former_names = self.contents.former_names.entry(person.to_owned()).or_default();
        if former_names.insert(name.to_owned()) {
            self.undo.push(Undo::ForgetName(Box::new((person.to_owned(), name.to_owned()))));
        }
        Ok(())
    }

    fn take_former_names(&mut self, person: &str) -> Result<Vec<String>> {
        let names = self.contents.former_names.remove(person).unwrap_or_default();
        self.undo.push(Undo::RestoreNames(Box::new((person.to_owned(), names.clone()))));
        Ok(Vec::from_iter(names))
    }

    fn forget_absent_people(&mut self) -> Result<()> {
        let shrunk = self.undo.iter().filter_map(|step| match step {
            Undo::Restore(taken) => taken.1.item.person.clone(),
            Undo::RestoreVisit(visit) => Some(visit.person.clone()),
            _ => None,
        });
        for person in BTreeSet::from_iter(shrunk) {
            let has_items = self.contents.slots_of(&person).next().is_some();
            if !has_items && self.contents.visits.of(&person).next().is_none() {
                self.take_former_names(&person)?;
                self.replace_group(&person, None)?;
            }
        }
        Ok(())
    }
}
