//! An operator's corrections in a gallery, and the means to undo them. Both are the store's notes:
//! corrections have negative ids, and the history has positive ones.

use std::collections::HashMap;

use reid_core::{Correction, Labels, Result, Statement, Stretch, Time};
use reid_data::results::{correction_from_line, correction_to_line};
use reid_gallery::{Edit, Item, Note, Visit};
use reid_track::review::Leg;

use super::{Batch, Gallery, track_of};

impl Gallery {
    /// What an operator has said about the gallery's tracks. Its visits show that already.
    pub fn corrections(&self) -> Result<Vec<Correction>> {
        let notes = self.store.notes()?.into_iter().filter(|note| note.id() < 0);
        let corrections = notes.filter_map(|note| correction_from_line(note.text()));
        Ok(corrections.map(|own| own.with_origin("a correction in the gallery")).collect())
    }

    /// Those that are about the crops with these `labels` alone. [Give](crate::Linking::with_corrections)
    /// them to linking, or footage that is linked again loses them.
    pub fn corrections_for(&self, labels: &Labels) -> Result<Vec<Correction>> {
        let (mut corrections, mut tracks) = (self.corrections()?, HashMap::<_, Vec<_>>::new());
        for label in labels.as_slice().iter().filter(|_| !corrections.is_empty()) {
            let Some((track, seconds)) = label.track().zip(label.time()) else { continue };
            tracks
                .entry((label.camera().unwrap_or_default(), track))
                .or_default()
                .push(Time::from_seconds(seconds)?);
        }
        let is_shown = |own: &Stretch| {
            let times = tracks.get(&(own.camera(), own.track())).into_iter().flatten();
            own.start().zip(own.end()).is_some_and(|(start, end)| {
                times.copied().any(|time| (start..=end).contains(&time))
            })
        };
        corrections.retain(|own| own.stretches().iter().all(is_shown));
        Ok(corrections)
    }

    /// What an operator's program has noted under positive ids, to undo its changes. It may name
    /// anybody, so any erasure removes all of it.
    pub fn history(&self) -> Result<Vec<Note>> {
        Ok(self.store.notes()?.into_iter().filter(|note| note.id() > 0).collect())
    }

    /// The edits that remove the history, and all that says who these items and visits are.
    pub(super) fn notes_to_erase(&self, items: &[Item], visits: &[Visit]) -> Result<Vec<Edit>> {
        let of_visits =
            visits.iter().map(|own| Leg::new(own.camera(), own.track(), Some(own.span()), 0.0));
        let of_items = items.iter().map(|own| {
            let (camera, track) =
                track_of(own).unwrap_or((own.camera().unwrap_or_default(), own.key()));
            Leg::new(camera, track, own.time().map(Into::into), 0.0)
        });
        let legs = Vec::from_iter(of_visits.chain(of_items));
        let is_theirs = |own: Correction| {
            let mut stretches = own.stretches().iter();
            !matches!(own.statement(), Statement::Nobody(_))
                && stretches.any(|own| legs.iter().any(|leg| leg.seconds_in(own).is_some()))
        };
        let notes = self.store.notes()?.into_iter();
        let erased = notes.filter(|note| {
            note.id() > 0 || correction_from_line(note.text()).is_none_or(is_theirs)
        });
        Ok(erased.map(|note| Edit::RemoveNote(note.id())).collect())
    }
}

impl Batch<'_> {
    /// Keeps a [correction](Gallery::corrections) until the first of its stretches expires. It moves
    /// no item or visit.
    pub fn add_correction(self, correction: &Correction) -> Self {
        let (line, end) = (
            correction_to_line(correction),
            correction.stretches().iter().filter_map(Stretch::end).min(),
        );
        self.edit(Edit::Note(Note::new(id_of(&line), end, line)))
    }

    /// Removes it, if it is there.
    pub fn remove_correction(self, correction: &Correction) -> Self {
        self.edit(Edit::RemoveNote(id_of(&correction_to_line(correction))))
    }
}

/// For programs that work with the store's own edits.
impl FromIterator<Edit> for Batch<'_> {
    fn from_iter<T: IntoIterator<Item = Edit>>(edits: T) -> Self {
        edits.into_iter().fold(Self::new(), Self::edit)
    }
}

fn id_of(line: &str) -> i64 {
    i64::from_le_bytes(blake3::hash(line.as_bytes()).as_bytes().as_chunks().0[0]) | i64::MIN
}
