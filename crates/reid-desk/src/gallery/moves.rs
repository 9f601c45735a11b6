//! What a change has moved in a gallery, and the edits that move it back.

use reid::{Error, ErrorKind, Filter, Gallery, Item, Record, Result, Time, Visit};
use reid_gallery::{Edit, Note};
use serde::{Deserialize, Serialize};

use crate::visit_id::VisitId;

const VERSION: u32 = 1;

/// A visit's person, camera and track, and its start and end in microseconds.
type StoredVisit = (String, String, String, i64, i64);

/// One change, as a gallery's history keeps it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Step {
    version: u32,
    pub(super) description: String,
    pub(super) subject: Option<VisitId>,
    /// The lines of the corrections that it removed, and of those that it added.
    pub(super) corrections: [Vec<String>; 2],
    /// A person's name before and after. All that is theirs goes back, with what came later.
    pub(super) renamed: Option<[String; 2]>,
    /// The visits before and after.
    visits: [Vec<StoredVisit>; 2],
    /// Each item's key, and its person before and after.
    items: Vec<(String, String, Option<String>)>,
    /// As they were before.
    pub(super) groups: Vec<(String, Option<String>)>,
    /// Each former name with its person: those that were there before, and those that undoing must forget.
    pub(super) former_names: [Vec<(String, String)>; 2],
}

impl Step {
    pub(super) fn of(note: &Note) -> Result<Self> {
        let step =
            serde_json::from_str(note.text()).ok().filter(|own: &Self| own.version == VERSION);
        step.ok_or_else(|| {
            Error::new(ErrorKind::Damaged, "the change was noted by a later release, or is damaged")
        })
    }

    /// It expires with anything that ended by `time`.
    pub(super) fn into_note(self, id: i64, time: Option<Time>) -> Result<Note> {
        let text = serde_json::to_string(&Self { version: VERSION, ..self });
        Ok(Note::new(id, time, text.map_err(|cause| Error::input(cause.to_string()))?))
    }

    pub(super) fn note_visits(&mut self, before: &[Visit], after: &[Visit]) {
        for (list, visits) in self.visits.iter_mut().zip([before, after]) {
            list.extend(visits.iter().map(|own| {
                (
                    own.person().into(),
                    own.camera().into(),
                    own.track().into(),
                    own.start().micros(),
                    own.end().micros(),
                )
            }));
        }
    }

    pub(super) fn note_items(&mut self, items: &[Item], to: Option<&str>) {
        let moves = items.iter().map(|own| {
            (own.key().into(), own.person().unwrap_or_default().into(), to.map(str::to_owned))
        });
        self.items.extend(moves);
    }

    /// Everybody whom it concerns, under any name.
    pub(super) fn people(&self) -> Vec<String> {
        let of_items = self.items.iter().flat_map(|own| [Some(&own.1), own.2.as_ref()]).flatten();
        let mut people = Vec::from_iter(of_items.chain(self.renamed.iter().flatten()).cloned());
        people.sort_unstable();
        people.dedup();
        people
    }

    /// The edits that take it back, unless what it moved is no longer where it was put.
    pub(super) fn reversal(&self, gallery: &Gallery) -> Result<Option<Vec<Edit>>> {
        let visit = |(person, camera, track, start, end): &StoredVisit| {
            Visit::new(person, camera, track, Time::from_micros(*start), Time::from_micros(*end))
        };
        let [before, after] =
            self.visits.each_ref().map(|own| Vec::from_iter(own.iter().map(visit)));
        for theirs in after.chunk_by(|a, b| a.person() == b.person()) {
            let held = gallery.visits(&Filter::new().with_person(theirs[0].person()))?;
            if !theirs.iter().all(|own| held.contains(own)) {
                return Ok(None);
            }
        }
        let mut edits = Vec::new();
        if let Some([old, new]) = &self.renamed {
            if is_held(old, gallery)? || !is_held(new, gallery)? {
                return Ok(None);
            }
            edits.push(Edit::Merge { from: new.clone(), into: old.clone() });
        }
        edits.extend(
            after.into_iter().map(Edit::RemoveVisit).chain(before.into_iter().map(Edit::Visit)),
        );
        for (key, before, after) in &self.items {
            let record = gallery.get(key)?.filter(|own| own.item().person() == after.as_deref());
            edits.extend(record.map(|record| given(record, Some(before))));
        }
        let [old, made] = self.former_names.clone();
        edits.extend(made.into_iter().map(|(name, person)| Edit::ForgetName { name, person }));
        edits.extend(old.into_iter().map(|(name, person)| Edit::FormerName { name, person }));
        edits.extend(
            self.groups.iter().cloned().map(|(person, group)| Edit::SetGroup { person, group }),
        );
        Ok(Some(edits))
    }
}

pub(super) fn is_held(person: &str, gallery: &Gallery) -> Result<bool> {
    let theirs = Filter::new().with_person(person);
    Ok(!gallery.visits(&theirs)?.is_empty() || !gallery.items(&theirs)?.is_empty())
}

/// The edit that gives a record to a person, or to nobody.
pub(super) fn given(record: Record, person: Option<&str>) -> Edit {
    let old = record.item();
    let item = person.into_iter().fold(Item::new(old.key()), Item::with_person);
    let item = old
        .track()
        .into_iter()
        .fold(old.camera().into_iter().fold(item, Item::with_camera), Item::with_track);
    let item = old.time().into_iter().fold(item, Item::with_time);
    Edit::Put(Record::new(item, record.code()).with_crop(record.into_crop()))
}
