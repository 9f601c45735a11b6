//! Moving a gallery to another model.

use std::collections::{HashMap, HashSet};

use reid_core::{Context, Event, Result};
use reid_gallery::{Edit, Filter, Item, Record};

use super::{Gallery, parts};

/// What [`Gallery::migrate`] did.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Migration {
    moved: usize,
    already_moved: usize,
    without_crop: Vec<String>,
}

impl Migration {
    /// The items that this call wrote.
    pub fn moved(&self) -> usize {
        self.moved
    }

    /// The items that an earlier call had written.
    pub fn already_moved(&self) -> usize {
        self.already_moved
    }

    /// The keys of the items that were left behind because they have no crop, in order.
    pub fn without_crop(&self) -> &[String] {
        &self.without_crop
    }
}

impl Gallery {
    /// Copies the items into `new`, whose model encodes their crops again. Keys, people and their
    /// former names and groups, cameras, times, tracks, crops, visits, videos, counters and the
    /// retention are kept, and this gallery does not change.
    ///
    /// After an interruption, or to catch up with later additions, call it again: items that are
    /// there already are passed over. Nothing is removed from `new`. If both galleries have the very
    /// same model, the codes are copied and no crop is needed.
    pub fn migrate(&self, new: &Gallery, cx: &Context) -> Result<Migration> {
        let items = self.items(&Filter::new())?;
        let keys = Vec::from_iter(items.iter().map(Item::key));
        new.model.warn_of_unseen(items.iter().map(Item::camera), cx);
        let there = new.items(&Filter::new())?;
        warn_of_strays(&keys, &there, cx);
        let there: HashSet<&str> = there.iter().map(Item::key).collect();
        let mut former_names = FormerNames::of(self)?;
        self.copy_all_but_items(new, &mut former_names, cx)?;
        if self.fingerprint == new.fingerprint {
            new.forget_like(self)?;
        }
        let copies_codes = self.has_the_model_of(new)?;
        let mut migration = Migration::default();
        self.for_each_part(&keys, "migrating", cx, |records| {
            let (mut edits, mut missing) = (Vec::new(), Vec::new());
            for record in records {
                let key = record.item().key();
                if record.crop().is_none() && !copies_codes {
                    migration.without_crop.push(key.to_owned());
                    continue;
                }
                edits.extend(
                    record.item().person().map_or(Vec::new(), |person| former_names.take(person)),
                );
                let is_copy = |copy: Record| {
                    (copy.item(), copy.crop()) == (record.item(), record.crop())
                        && (!copies_codes || copy.code() == record.code())
                };
                if there.contains(key) && new.get(key)?.is_some_and(is_copy) {
                    migration.already_moved += 1;
                } else {
                    missing.push(record);
                }
            }
            migration.moved += missing.len();
            if !copies_codes && !missing.is_empty() {
                let codes = parts::encode(&new.model, &missing, cx)?;
                let recoded = missing.into_iter().zip(codes.iter()).map(|(old, code)| {
                    Record::new(old.item().clone(), code).with_crop(old.into_crop())
                });
                missing = recoded.collect();
            }
            edits.extend(missing.into_iter().map(Edit::Put));
            if edits.is_empty() {
                Ok(())
            } else {
                new.store.write(new.space(), &edits, cx).map(drop)
            }
        })?;
        Ok(migration)
    }

    fn copy_all_but_items(
        &self,
        new: &Gallery,
        former_names: &mut FormerNames,
        cx: &Context,
    ) -> Result<()> {
        let mut edits = Vec::new();
        for visit in self.visits(&Filter::new())? {
            edits.extend(former_names.take(visit.person()));
            edits.push(Edit::Visit(visit));
        }
        let counters = self.store.counters()?.into_iter();
        edits.extend(counters.map(|(name, value)| Edit::RaiseCounter { name, value }));
        let groups = self.groups()?.into_iter();
        edits.extend(groups.map(|(person, group)| Edit::SetGroup { person, group: Some(group) }));
        edits.extend(self.videos()?.into_iter().map(Edit::Video));
        edits.extend(self.store.notes()?.into_iter().map(Edit::Note));
        edits.push(Edit::SetRetention(new.retention()?.or(self.retention()?)));
        new.store.write(new.space(), &edits, cx).map(drop)
    }

    /// The fingerprint alone leaves out the cameras that were added after training.
    fn has_the_model_of(&self, other: &Gallery) -> Result<bool> {
        if self.fingerprint != other.fingerprint {
            return Ok(false);
        }
        let [own, theirs] = [self, other].map(|gallery| gallery.model.to_bytes().ok());
        self.space().check_revision(self.store.revision()?)?;
        Ok(own.is_some() && own == theirs)
    }
}

/// The former names that are still to be copied, by the name that each person has now.
struct FormerNames(HashMap<String, Vec<String>>);

impl FormerNames {
    fn of(gallery: &Gallery) -> Result<Self> {
        let mut names: HashMap<String, Vec<String>> = HashMap::new();
        for (name, person) in gallery.former_names()? {
            names.entry(person).or_default().push(name);
        }
        Ok(Self(names))
    }

    /// They go into the write that first holds the person, so that erasure by them always works.
    fn take(&mut self, person: &str) -> Vec<Edit> {
        let names = self.0.remove(person).into_iter().flatten();
        names.map(|name| Edit::FormerName { name, person: person.to_owned() }).collect()
    }
}

/// `keys` are in order.
fn warn_of_strays(keys: &[&str], there: &[Item], cx: &Context) {
    let mut strays = there.iter().map(Item::key).filter(|key| keys.binary_search(key).is_err());
    if let Some(first) = strays.next() {
        cx.emit(&Event::Warning(&format!(
            "{} of the new gallery's items, such as {first:?}, are not in the old one, and stay; \
             whoever was erased from the old one must be erased there too",
            1 + strays.count()
        )));
    }
}
