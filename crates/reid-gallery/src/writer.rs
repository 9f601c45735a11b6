//! The one routine that makes edits, and what it asks of each store.

use std::borrow::Cow;
use std::collections::HashSet;
use std::time::Duration;

use reid_core::{Context, Error, ErrorKind, Result, Time};

use crate::{Changes, CodeSpace, Edit, Note, Record, VideoFile, Visit, cap};

/// The most records or visits, and the most bytes of codes and crops, that a store gets at a time.
const CHUNK_ROWS: usize = 512;
const CHUNK_BYTES: usize = 32 << 20;

/// What a crop is taken to weigh before it is loaded.
const UNLOADED_CROP_BYTES: usize = 256 << 10;

/// A store's open transaction. Each count is of the items or visits affected.
pub(crate) trait Writer {
    /// Adds records with different keys, and counts those that replaced another.
    fn put(&mut self, records: &[&Record]) -> Result<usize>;
    fn remove(&mut self, keys: &[&str]) -> Result<usize>;
    fn remove_person(&mut self, person: &str) -> Result<usize>;
    fn merge(&mut self, from: &str, into: &str) -> Result<usize>;
    fn expire(&mut self, before: Time) -> Result<usize>;
    /// A person's records without their crops, in the order in which they were written.
    fn views(&mut self, person: &str) -> Result<Vec<Record>>;
    /// The records of `cameras`, without their crops.
    fn seen_by(&mut self, cameras: &[String]) -> Result<Vec<Record>>;
    /// Changes only the codes of stored records.
    fn set_codes(&mut self, records: &[Record]) -> Result<()>;
    /// Adds visits that differ in their camera, track or start.
    fn put_visits(&mut self, visits: &[&Visit]) -> Result<()>;
    fn remove_visit(&mut self, visit: &Visit) -> Result<usize>;
    fn remove_visits(&mut self, person: &str) -> Result<usize>;
    fn merge_visits(&mut self, from: &str, into: &str) -> Result<usize>;
    fn expire_visits(&mut self, before: Time) -> Result<usize>;
    fn put_video(&mut self, video: &VideoFile) -> Result<()>;
    fn expire_videos(&mut self, before: Time) -> Result<()>;
    fn put_note(&mut self, note: &Note) -> Result<()>;
    fn remove_note(&mut self, id: i64) -> Result<()>;
    fn expire_notes(&mut self, before: Time) -> Result<()>;
    fn set_retention(&mut self, retention: Option<Duration>) -> Result<()>;
    /// Sets or clears a person's group, and returns the one that they had.
    fn replace_group(&mut self, person: &str, group: Option<&str>) -> Result<Option<String>>;
    fn counter(&mut self, name: &str) -> Result<Option<i64>>;
    fn raise_counter(&mut self, name: &str, value: i64) -> Result<()>;
    fn people_once_named(&mut self, name: &str) -> Result<Vec<String>>;
    fn add_former_name(&mut self, name: &str, person: &str) -> Result<()>;
    /// Forgets a person's former names, and returns them.
    fn take_former_names(&mut self, person: &str) -> Result<Vec<String>>;
    /// Forgets the former names and the group of whoever has just lost their last item or visit.
    fn forget_absent_people(&mut self) -> Result<()>;
}

/// Makes checked `edits`. After an error the caller must roll back.
pub(crate) fn apply(
    writer: &mut dyn Writer,
    space: CodeSpace<'_>,
    mut edits: &[Edit],
    cx: &Context,
) -> Result<Changes> {
    let mut changes = Changes::default();
    while let Some(edit) = edits.first() {
        cx.check_cancelled()?;
        let mut done = 1;
        match edit {
            Edit::Put(_) => {
                let records = leading_records(edits);
                let records = records.into_iter().map(Record::loaded);
                let records = records.collect::<Result<Vec<_>>>()?;
                let replaced = writer.put(&Vec::from_iter(records.iter().map(Cow::as_ref)))?;
                changes.replaced += replaced;
                changes.added += records.len() - replaced;
                done = records.len();
            }
            Edit::Remove(key) => changes.removed += writer.remove(&[key])?,
            Edit::RemovePerson(person) => changes += erase(writer, person)?,
            Edit::Merge { from, into } if from == into => {}
            Edit::Merge { from, into } => changes.merged += merge(writer, from, into)?,
            Edit::FormerName { name, person } => writer.add_former_name(name, person)?,
            Edit::ForgetName { name, person } => {
                for other in writer.take_former_names(person)?.iter().filter(|&own| own != name) {
                    writer.add_former_name(other, person)?;
                }
            }
            Edit::Note(note) => writer.put_note(note)?,
            Edit::RemoveNote(id) => writer.remove_note(*id)?,
            Edit::Expire(before) => {
                changes.removed += writer.expire(*before)?;
                changes.removed_visits += writer.expire_visits(*before)?;
                writer.expire_videos(*before)?;
                writer.expire_notes(*before)?;
            }
            Edit::Visit(_) => {
                let visits = leading_visits(edits);
                writer.put_visits(&visits)?;
                done = visits.len();
            }
            Edit::RemoveVisit(visit) => changes.removed_visits += writer.remove_visit(visit)?,
            Edit::SetGroup { person, group } => {
                writer.replace_group(person, group.as_deref())?;
            }
            Edit::Video(video) => writer.put_video(video)?,
            Edit::SetRetention(retention) => writer.set_retention(*retention)?,
            Edit::ExpectCounter { name, value } => {
                if writer.counter(name)? != *value {
                    let message = format!("another program has raised the counter {name:?}");
                    return Err(Error::new(ErrorKind::Storage, message));
                }
            }
            Edit::RaiseCounter { name, value } => writer.raise_counter(name, *value)?,
            Edit::Cap { person, views } => {
                let records = writer.views(person)?;
                let surplus = cap::surplus(&records, *views, space.metric)?;
                if !surplus.is_empty() {
                    changes.removed += writer.remove(&surplus)?;
                }
            }
        }
        edits = &edits[done..];
    }
    writer.forget_absent_people()?;
    Ok(changes)
}

fn erase(writer: &mut dyn Writer, name: &str) -> Result<Changes> {
    let mut changes = Changes::default();
    for person in writer.people_once_named(name)?.iter().map(String::as_str).chain([name]) {
        changes.removed += writer.remove_person(person)?;
        changes.removed_visits += writer.remove_visits(person)?;
        writer.take_former_names(person)?;
        writer.replace_group(person, None)?;
    }
    Ok(changes)
}

fn merge(writer: &mut dyn Writer, from: &str, into: &str) -> Result<usize> {
    let merged = writer.merge(from, into)?;
    if merged + writer.merge_visits(from, into)? > 0 {
        let names = writer.take_former_names(from)?;
        for name in names.iter().map(String::as_str).chain([from]).filter(|&name| name != into) {
            writer.add_former_name(name, into)?;
        }
        if let Some(group) = writer.replace_group(from, None)? {
            let own = writer.replace_group(into, None)?;
            writer.replace_group(into, Some(&own.unwrap_or(group)))?;
        }
    }
    Ok(merged)
}

/// The records at the start of `edits`, up to the first key that repeats.
fn leading_records(edits: &[Edit]) -> Vec<&Record> {
    let (mut keys, mut bytes) = (HashSet::new(), 0);
    let records = edits.iter().take(CHUNK_ROWS).map_while(|edit| match edit {
        Edit::Put(record) if bytes < CHUNK_BYTES && keys.insert(record.item.key()) => {
            bytes += size_of_val(record.code()) + record.crop().map_or(0, |crop| crop.rgb().len());
            bytes += record.loader.as_ref().map_or(0, |_| UNLOADED_CROP_BYTES);
            Some(record)
        }
        _ => None,
    });
    records.collect()
}

/// The visits at the start of `edits`, up to the first that replaces one of them.
fn leading_visits(edits: &[Edit]) -> Vec<&Visit> {
    let mut keys = HashSet::new();
    let visits = edits.iter().take(CHUNK_ROWS).map_while(|edit| match edit {
        Edit::Visit(visit) if keys.insert(visit.key()) => Some(visit),
        _ => None,
    });
    visits.collect()
}
