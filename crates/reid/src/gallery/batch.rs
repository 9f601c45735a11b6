//! Changes that are made together.

use reid_core::Time;
use reid_gallery::{Edit, Item, Record, Visit};

use crate::model::Appearance;

/// Changes that [`Gallery::write`](super::Gallery::write) makes in order: all of them or none.
///
/// ```
/// use reid::{Batch, Gallery, Model};
///
/// let gallery = Gallery::in_memory(Model::for_embeddings("my network", 2)?)?;
/// gallery.add("blurred", &[1.0, 0.0])?;
/// let changes = gallery.write(Batch::new().remove("blurred").add("sharp", &[0.9, 0.1]))?;
/// assert_eq!((changes.removed(), changes.added()), (1, 1));
/// # Ok::<(), reid::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Batch<'a> {
    pub(super) steps: Vec<Step<'a>>,
}

#[derive(Debug, Clone)]
pub(super) enum Step<'a> {
    Add(Item, Appearance<'a>),
    Edit(Edit),
}

impl<'a> Batch<'a> {
    /// No changes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an item, in place of any with its key.
    pub fn add(mut self, item: impl Into<Item>, appearance: impl Into<Appearance<'a>>) -> Self {
        self.steps.push(Step::Add(item.into(), appearance.into()));
        self
    }

    /// Adds a gallery code that this gallery's model has made.
    pub(crate) fn add_record(self, record: Record) -> Self {
        self.edit(Edit::Put(record))
    }

    /// Adds a visit, in place of any with its camera, track and start.
    pub fn add_visit(self, visit: Visit) -> Self {
        self.edit(Edit::Visit(visit))
    }

    /// Puts a person in a group, such as `staff`, or with `None` in no group.
    pub fn set_group(self, person: impl Into<String>, group: Option<&str>) -> Self {
        self.edit(Edit::SetGroup { person: person.into(), group: group.map(str::to_owned) })
    }

    /// Sets a [counter](super::Gallery::counter) to `value`, unless it is higher already.
    pub fn raise_counter(self, name: impl Into<String>, value: i64) -> Self {
        self.edit(Edit::RaiseCounter { name: name.into(), value })
    }

    /// Removes the item under `key`, if there is one.
    pub fn remove(self, key: impl Into<String>) -> Self {
        self.edit(Edit::Remove(key.into()))
    }

    /// Erases a person, as [`Gallery::remove_person`](super::Gallery::remove_person) does.
    pub fn remove_person(self, person: impl Into<String>) -> Self {
        self.edit(Edit::RemovePerson(person.into()))
    }

    /// Gives all items and visits of the person `from` to the person `into`.
    pub fn merge(self, from: impl Into<String>, into: impl Into<String>) -> Self {
        self.edit(Edit::Merge { from: from.into(), into: into.into() })
    }

    /// Removes the items whose time is earlier than `time`, and the visits that ended earlier.
    /// Items without a time stay.
    pub fn expire(self, time: impl Into<Time>) -> Self {
        self.edit(Edit::Expire(time.into()))
    }

    pub(crate) fn edit(mut self, edit: Edit) -> Self {
        self.steps.push(Step::Edit(edit));
        self
    }
}
