//! New codes for the items of some cameras, which a store takes together with a changed model.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use reid_core::Result;

use crate::item::check_name;
use crate::writer::Writer;
use crate::{CodeSpace, Record};

/// The codes that [`Store::replace_model`](crate::Store::replace_model) puts in place of those of
/// some cameras' items.
///
/// They are made before the store is locked, so each remembers which code it is to replace.
#[derive(Debug, Clone, Default)]
pub struct Recoding {
    cameras: Vec<String>,
    codes: HashMap<Arc<str>, (u64, Vec<f32>)>,
}

impl Recoding {
    /// A recoding of every item of `cameras`, which has no codes yet.
    pub fn of(cameras: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { cameras: cameras.into_iter().map(Into::into).collect(), codes: HashMap::new() }
    }

    /// Sets the new code of a stored record.
    pub fn insert(&mut self, stored: &Record, code: impl Into<Vec<f32>>) {
        self.codes.insert(stored.item.key.clone(), (digest(&stored.code), code.into()));
    }

    /// The number of records that have a new code.
    pub fn count(&self) -> usize {
        self.codes.len()
    }

    /// The store's revision afterwards. It rises even if the cameras have no items yet.
    pub(crate) fn next_revision(&self, space: CodeSpace<'_>) -> i64 {
        space.revision + i64::from(!self.cameras.is_empty())
    }

    pub(crate) fn check(&self, space: CodeSpace<'_>) -> Result<()> {
        self.cameras.iter().try_for_each(|camera| check_name("camera", camera))?;
        self.codes.iter().try_for_each(|(key, (_, code))| {
            space.check_code(code).map_err(|error| error.at(format!("item {key:?}")))
        })
    }

    /// Replaces the codes, or changes nothing and returns the keys that it has no code for.
    pub(crate) fn apply(&self, writer: &mut dyn Writer) -> Result<Vec<String>> {
        if self.cameras.is_empty() {
            return Ok(Vec::new());
        }
        let (mut recoded, mut missed) = (Vec::new(), Vec::new());
        for Record { item, code, .. } in writer.seen_by(&self.cameras)? {
            match self.codes.get(&item.key).filter(|(old, _)| *old == digest(&code)) {
                Some((_, new)) => recoded.push(Record::new(item, new.as_slice())),
                None => missed.push(item.key().to_owned()),
            }
        }
        if missed.is_empty() {
            writer.set_codes(&recoded)?;
        }
        Ok(missed)
    }
}

fn digest(code: &[f32]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytemuck::cast_slice(code));
    hasher.finish()
}
