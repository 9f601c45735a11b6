//! Changes to a gallery, and the one routine that makes them in every store.

use std::collections::HashSet;
use std::ops::AddAssign;
use std::time::SystemTime;

use reid_core::{Error, Result};

use crate::item::{check_name, micros};
use crate::{CodeSpace, Record, cap};

/// Records handed to a store at a time.
const RUN: usize = 512;

/// One step of an atomic write.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Edit {
    /// Adds a record, in place of any with its key.
    Put(Record),
    /// Removes the item with this key, if there is one.
    Remove(String),
    /// Removes all items of this person, and then [scrubs](crate::Store::scrub) the store.
    RemovePerson(String),
    /// Gives all items of one person to another.
    Merge {
        /// The name that disappears.
        from: String,
        /// The name that stays.
        into: String,
    },
    /// Removes the items whose time is earlier than this. Items without a time stay.
    Expire(SystemTime),
    /// Thins a person's items to the latest one and the most varied of the others.
    Cap {
        /// The person.
        person: String,
        /// The most items to keep, from 1 to 1,024.
        views: usize,
    },
}

impl Edit {
    pub(crate) fn check(&self, space: CodeSpace<'_>) -> Result<()> {
        match self {
            Self::Put(Record { item, code, .. }) => {
                item.check()?;
                space.check_code(code).map_err(|error| error.at(format!("item {:?}", item.key())))
            }
            Self::Remove(key) => check_name("key", key),
            Self::RemovePerson(person) => check_name("person", person),
            Self::Merge { from, into } => {
                check_name("person", from).and(check_name("person", into))
            }
            Self::Expire(_) => Ok(()),
            Self::Cap { person, views: 1..=cap::MAX_VIEWS } => check_name("person", person),
            Self::Cap { views, .. } => {
                let problem = format!("must be from 1 to {}, not {views}", cap::MAX_VIEWS);
                Err(Error::parameter("cap", problem))
            }
        }
    }
}

/// What a write did, counted in items.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Changes {
    added: usize,
    replaced: usize,
    removed: usize,
    merged: usize,
}

impl Changes {
    /// Items with a new key.
    pub fn added(self) -> usize {
        self.added
    }

    /// Items that took the place of one with the same key.
    pub fn replaced(self) -> usize {
        self.replaced
    }

    /// Items removed by key, by person, by age or by the cap.
    pub fn removed(self) -> usize {
        self.removed
    }

    /// Items given to another person.
    pub fn merged(self) -> usize {
        self.merged
    }
}

impl AddAssign for Changes {
    fn add_assign(&mut self, other: Self) {
        self.added += other.added;
        self.replaced += other.replaced;
        self.removed += other.removed;
        self.merged += other.merged;
    }
}

/// A store's open transaction. Each count is of the items affected.
pub(crate) trait Writer {
    /// Adds records with different keys, and counts those that replaced another.
    fn put(&mut self, records: &[&Record]) -> Result<usize>;
    fn remove(&mut self, keys: &[&str]) -> Result<usize>;
    fn remove_person(&mut self, person: &str) -> Result<usize>;
    fn merge(&mut self, from: &str, into: &str) -> Result<usize>;
    fn expire(&mut self, before: i64) -> Result<usize>;
    /// A person's records without their crops, in the order in which they were written.
    fn views(&mut self, person: &str) -> Result<Vec<Record>>;
}

/// Makes checked `edits`. After an error the caller must roll back.
pub(crate) fn apply(
    writer: &mut dyn Writer,
    space: CodeSpace<'_>,
    mut edits: &[Edit],
) -> Result<Changes> {
    let mut changes = Changes::default();
    while let Some(edit) = edits.first() {
        let mut done = 1;
        match edit {
            Edit::Put(_) => {
                let records = leading_records(edits);
                let replaced = writer.put(&records)?;
                changes.replaced += replaced;
                changes.added += records.len() - replaced;
                done = records.len();
            }
            Edit::Remove(key) => changes.removed += writer.remove(&[key])?,
            Edit::RemovePerson(person) => changes.removed += writer.remove_person(person)?,
            Edit::Merge { from, into } if from == into => {}
            Edit::Merge { from, into } => changes.merged += writer.merge(from, into)?,
            Edit::Expire(before) => changes.removed += writer.expire(micros(*before))?,
            Edit::Cap { person, views } => {
                let mut records = writer.views(person)?;
                let surplus = cap::surplus(&mut records, *views, space.metric)?;
                if !surplus.is_empty() {
                    changes.removed += writer.remove(&surplus)?;
                }
            }
        }
        edits = &edits[done..];
    }
    Ok(changes)
}

/// The records at the start of `edits`, up to the first key that repeats.
fn leading_records(edits: &[Edit]) -> Vec<&Record> {
    let mut keys = HashSet::new();
    let records = edits.iter().take(RUN).map_while(|edit| match edit {
        Edit::Put(record) if keys.insert(record.item.key()) => Some(record),
        _ => None,
    });
    records.collect()
}
