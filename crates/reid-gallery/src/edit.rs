//! Changes to a gallery.

use std::ops::AddAssign;
use std::time::Duration;

use reid_core::{Error, Result, Time};

use crate::item::check_name;
use crate::{CodeSpace, Note, Record, VideoFile, Visit, cap};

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
    /// Removes the items and notes whose time is earlier than this, and the visits and videos that
    /// ended earlier. What has no time stays.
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
    /// Forgets that a person had a name, once their merge has been taken back.
    ForgetName {
        /// The former name.
        name: String,
        /// The person's name now.
        person: String,
    },
    /// Adds a note, in place of any with its id.
    Note(Note),
    /// Removes the note with this id, if there is one.
    RemoveNote(i64),
    /// Adds a visit, in place of any with its camera, track and start.
    Visit(Visit),
    /// Removes the visit with this one's camera, track and start, if there is one.
    RemoveVisit(Visit),
    /// Puts a person in a group, or in none. It is forgotten with their last item or visit.
    SetGroup {
        /// The person.
        person: String,
        /// The group, such as `staff`.
        group: Option<String>,
    },
    /// Notes where a video is kept, in place of any with its camera and start.
    Video(VideoFile),
    /// Stores the [retention](crate::Store::retention). It removes nothing.
    SetRetention(Option<Duration>),
    /// Fails the write unless a counter has this value, which shows that no other writer raised it.
    ExpectCounter {
        /// The counter.
        name: String,
        /// Its value, or `None` if it was never raised.
        value: Option<i64>,
    },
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
            Self::Merge { from, into }
            | Self::FormerName { name: from, person: into }
            | Self::ForgetName { name: from, person: into } => {
                check_name("person", from).and(check_name("person", into))
            }
            Self::Expire(_) | Self::SetRetention(_) | Self::RemoveNote(_) => Ok(()),
            Self::Note(note) => note.check(),
            Self::Visit(visit) | Self::RemoveVisit(visit) => visit.check(),
            Self::SetGroup { person, group } => {
                check_name("person", person)?;
                group.iter().try_for_each(|group| check_name("group", group))
            }
            Self::Video(video) => video.check(),
            Self::RaiseCounter { name, .. } | Self::ExpectCounter { name, .. } => {
                check_name("counter", name)
            }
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

/// Whether `edits` erase a person, after which the store must be scrubbed.
#[cfg(any(feature = "sqlite", feature = "postgres"))]
pub(crate) fn erase_somebody(edits: &[Edit]) -> bool {
    edits.iter().any(|edit| matches!(edit, Edit::RemovePerson(_)))
}

/// What a write did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Changes {
    pub(crate) added: usize,
    pub(crate) replaced: usize,
    pub(crate) removed: usize,
    pub(crate) merged: usize,
    pub(crate) removed_visits: usize,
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

    /// Visits removed one by one, by person or by age.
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
