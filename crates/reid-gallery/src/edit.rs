//! Changes to a gallery, and the one routine that makes them in every store.

use std::collections::HashSet;
use std::ops::AddAssign;

use reid_core::{Context, Error, Result, Time};

use crate::item::check_name;
use crate::{CodeSpace, Record, Visit, cap};

/// Records handed to a store at a time.
const RUN: usize = 512;

/// A run also ends once it has this many bytes of codes and crops.
const RUN_BYTES: usize = 32 << 20;

/// One step of an atomic write.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Edit {
    /// Adds a record, in place of any with its key.
    Put(Record),
    /// Removes the item with this key, if there is one.
    Remove(String),
    /// Removes all items and visits of whoever has this name or had it before a merge, and then
    /// [scrubs](crate::Store::scrub) the store.
    RemovePerson(String),
    /// Gives all items and visits of one person to another.
    Merge {
        /// The name that disappears.
        from: String,
        /// The name that stays.
        into: String,
    },
    /// Removes the items whose time is earlier than this, and the visits that ended earlier. Items
    /// without a time stay.
    Expire(Time),
    /// Thins a person's items to the latest one and the most varied of the others.
    Cap {
        /// The person.
        person: String,
        /// The most items to keep, from 1 to 1,024.
        views: usize,
    },
    /// Records a name that a person had before a merge, as a merge does by itself.
    FormerName {
        /// The name that disappeared.
        name: String,
        /// The person's name now.
        person: String,
    },
    /// Adds a visit, in place of any with its camera, track and start.
    Visit(Visit),
    /// Sets a counter to `value`, unless it is higher already. Nothing lowers or removes one.
    RaiseCounter {
        /// The counter.
        name: String,
        /// The least that it is afterwards.
        value: i64,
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
            Self::Merge { from, into } | Self::FormerName { name: from, person: into } => {
                check_name("person", from).and(check_name("person", into))
            }
            Self::Expire(_) => Ok(()),
            Self::Visit(visit) => visit.check(),
            Self::RaiseCounter { name, .. } => check_name("counter", name),
            Self::Cap { person, views: 1..=cap::MAX_VIEWS } => check_name("person", person),
            Self::Cap { views, .. } => {
                let problem = format!("must be from 1 to {}, not {views}", cap::MAX_VIEWS);
                Err(Error::parameter("cap", problem))
            }
        }
    }
}

/// Whether `edits` add or compare codes, and so need the current revision of the model.
pub(crate) fn need_current_model(edits: &[Edit]) -> bool {
    edits.iter().any(|edit| matches!(edit, Edit::Put(_) | Edit::Cap { .. }))
}

/// What a write did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Changes {
    added: usize,
    replaced: usize,
    removed: usize,
    merged: usize,
    removed_visits: usize,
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

    /// Visits removed by person or by age.
    pub fn removed_visits(self) -> usize {
        self.removed_visits
    }
}

impl AddAssign for Changes {
    fn add_assign(&mut self, other: Self) {
        self.added += other.added;
        self.replaced += other.replaced;
        self.removed += other.removed;
        self.merged += other.merged;
        self.removed_visits += other.removed_visits;
    }
}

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
    fn remove_visits(&mut self, person: &str) -> Result<usize>;
    fn merge_visits(&mut self, from: &str, into: &str) -> Result<usize>;
    fn expire_visits(&mut self, before: Time) -> Result<usize>;
    fn raise_counter(&mut self, name: &str, value: i64) -> Result<()>;
    fn people_once_named(&mut self, name: &str) -> Result<Vec<String>>;
    fn add_former_name(&mut self, name: &str, person: &str) -> Result<()>;
    /// Forgets a person's former names, and returns them.
    fn take_former_names(&mut self, person: &str) -> Result<Vec<String>>;
    /// Forgets the former names of people who lost their last item or visit in this transaction.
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
                let replaced = writer.put(&records)?;
                changes.replaced += replaced;
                changes.added += records.len() - replaced;
                done = records.len();
            }
            Edit::Remove(key) => changes.removed += writer.remove(&[key])?,
            Edit::RemovePerson(person) => changes += erase(writer, person)?,
            Edit::Merge { from, into } if from == into => {}
            Edit::Merge { from, into } => changes.merged += merge(writer, from, into)?,
            Edit::FormerName { name, person } => writer.add_former_name(name, person)?,
            Edit::Expire(before) => {
                changes.removed += writer.expire(*before)?;
                changes.removed_visits += writer.expire_visits(*before)?;
            }
            Edit::Visit(_) => {
                let visits = leading_visits(edits);
                writer.put_visits(&visits)?;
                done = visits.len();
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
    }
    Ok(merged)
}

/// The records at the start of `edits`, up to the first key that repeats.
fn leading_records(edits: &[Edit]) -> Vec<&Record> {
    let (mut keys, mut bytes) = (HashSet::new(), 0);
    let records = edits.iter().take(RUN).map_while(|edit| match edit {
        Edit::Put(record) if bytes < RUN_BYTES && keys.insert(record.item.key()) => {
            bytes += size_of_val(record.code()) + record.crop().map_or(0, |crop| crop.rgb().len());
            Some(record)
        }
        _ => None,
    });
    records.collect()
}

/// The visits at the start of `edits`, up to the first that replaces one of them.
fn leading_visits(edits: &[Edit]) -> Vec<&Visit> {
    let mut keys = HashSet::new();
    let visits = edits.iter().take(RUN).map_while(|edit| match edit {
        Edit::Visit(visit) if keys.insert(visit.key()) => Some(visit),
        _ => None,
    });
    visits.collect()
}
