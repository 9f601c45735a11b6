//! Takes people out of the model that a gallery keeps. Handles go on with theirs, whose codes still fit.

use std::sync::atomic::Ordering;

use reid_core::{Matrix, Result, State, Time};
use reid_gallery::{Edit, Filter, Recoding, Record};
use reid_metric::forgetting;

use super::Gallery;

impl Gallery {
    /// Removes the rows of the training people whom `records` show.
    pub(super) fn forget_people(&self, records: &[Record]) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let codes = records.iter().flat_map(Record::code).copied().collect();
        let (codes, registry) = (Matrix::new(codes, self.model.code_dim())?, crate::registry());
        self.edit_model(|model| forgetting::without_people(model, codes.view(), &registry))
            .map(drop)
    }

    /// The model's rows have no time, so all of them go with the first item that is earlier than `time`,
    /// be it stored or among `edits`. A null space needs rows, and loses only the people of such items.
    pub(super) fn forget_before(&self, time: Time, edits: &[Edit]) -> Result<()> {
        if self.has_forgotten.load(Ordering::Relaxed) {
            return Ok(());
        }
        let stored = self.items(&Filter::new().before(time))?;
        let mut expired = Vec::new();
        for edit in edits {
            let Edit::Put(record) = edit else { continue };
            let is_early = record.item().time().is_some_and(|own| own < time);
            if is_early && self.space().check_code(record.code()).is_ok() {
                expired.push(Record::new(record.item().clone(), record.code()));
            }
        }
        if stored.is_empty() && expired.is_empty() {
            return Ok(());
        }
        self.edit_model(forgetting::without_anybody)?;
        if state_in(&self.store.model()?).is_some_and(|model| forgetting::has_null_space(&model)) {
            expired.extend(self.readable(stored.iter())?);
            return self.forget_people(&expired);
        }
        self.has_forgotten.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// Removes whoever was erased from the same model in `other`, with all traces.
    pub(super) fn forget_like(&self, other: &Self) -> Result<()> {
        let Some(pruned) = state_in(&other.store.model()?) else { return Ok(()) };
        let has_changed = self.edit_model(|model| forgetting::pruned_like(model, &pruned))?;
        if has_changed { self.scrub() } else { Ok(()) }
    }

    /// Tells whether `edit` changed anything. It starts again whenever another writer came first.
    fn edit_model(&self, edit: impl Fn(&State) -> Result<Option<State>>) -> Result<bool> {
        loop {
            let old = self.store.model()?;
            let Some(model) = state_in(&old) else { return Ok(false) };
            let Some(model) = edit(&model)? else { return Ok(false) };
            let new = reid_format::to_bytes(&model)?;
            // Another handle may have changed the model since this one was opened.
            let space = self.space().with_revision(self.store.revision()?);
            if self.store.replace_model(space, &old, &new, &Recoding::default())?.is_some() {
                return Ok(true);
            }
        }
    }
}

/// The file of a `model` that is to be stored, without whoever was erased from the `stored` one.
pub(super) fn without_the_erased(model: &[u8], stored: &[u8]) -> Result<Vec<u8>> {
    let rest = match state_in(stored).zip(state_in(model)) {
        Some((pruned, model)) => forgetting::pruned_like(&model, &pruned)?,
        None => None,
    };
    rest.map_or_else(|| Ok(model.to_vec()), |rest| reid_format::to_bytes(&rest))
}

/// `None` if there is no model, or a damaged one, which must not stop an erasure.
fn state_in(bytes: &[u8]) -> Option<State> {
    reid_format::from_bytes(bytes).ok()
}

#[cfg(test)]
mod tests {
    use std::sync::Once;

    use reid_core::{Label, Labels, Rows};
    use reid_gallery::Item;
    use reid_metric::NullSpace;

    use super::*;
    use crate::Pipeline;

    #[test]
    fn an_erasure_in_the_midst_of_another_is_not_undone() {
        let rows = Matrix::from_fn(24, 32, |row, at| {
            f32::from(at == row / 3) + 0.1 * f32::from(at == 8 + row)
        });
        let labels = Labels::from_iter((0..24).map(|row| Label::new((row / 3).to_string())));
        let model = Pipeline::for_embeddings(NullSpace::new()).train_embeddings(&rows, &labels);
        let mut gallery = Gallery::in_memory(model.unwrap()).unwrap();
        // Only this makes a gallery in memory store its model.
        gallery.set_model(gallery.model().clone()).unwrap();
        let people = ["Ann", "Bob", "Cy"];
        let items = people.map(|name| Item::new(name).with_person(name));
        gallery.add_all(items.into_iter().zip(rows.iter().step_by(3))).unwrap();
        let records = people.map(|name| gallery.get(name).unwrap().unwrap());
        let without = |model: &State, person: usize| {
            let code = Rows::single(records[person].code());
            forgetting::without_people(model, code, &crate::registry())
        };

        let meanwhile = Once::new();
        let erase_ann = |model: &State| {
            meanwhile.call_once(|| assert_eq!(gallery.remove_person("Bob").unwrap().removed(), 1));
            without(model, 0)
        };
        assert!(gallery.edit_model(erase_ann).unwrap());
        let stored = state_in(&gallery.store.model().unwrap()).unwrap();
        let are_held = [0, 1, 2].map(|person| without(&stored, person).unwrap().is_some());
        assert_eq!(are_held, [false, false, true]);
    }
}
