//! Takes people out of the model that a gallery keeps. Handles go on with theirs, whose codes still fit.

use std::sync::atomic::Ordering;

use reid_core::{Result, Rows, State, Time};
use reid_gallery::{Filter, Recoding};
use reid_metric::forgetting;

use super::Gallery;

impl Gallery {
    /// Removes the rows of the training people whom `codes` show.
    pub(super) fn forget_people(&self, codes: Rows<'_>) -> Result<()> {
        let registry = crate::registry();
        self.edit_model(|model| forgetting::without_people(model, codes, &registry)).map(drop)
    }

    /// The model's rows have no time, so all of them go with the first item that is earlier than `time`.
    pub(super) fn forget_before(&self, time: Time) -> Result<()> {
        if !self.has_forgotten.load(Ordering::Relaxed)
            && self.count(&Filter::new().before(time))? > 0
        {
            self.edit_model(forgetting::without_anybody)?;
            self.has_forgotten.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Removes whoever was erased from the same model in `other`, with all traces.
    pub(super) fn forget_like(&self, other: &Self) -> Result<()> {
        let Some(pruned) = other.stored_model()? else { return Ok(()) };
        let has_changed = self.edit_model(|model| forgetting::pruned_like(model, &pruned))?;
        if has_changed { self.scrub() } else { Ok(()) }
    }

    /// The file of a model that is to be stored, without whoever was erased from the one that is.
    pub(super) fn without_the_erased(&self, model: Vec<u8>) -> Result<Vec<u8>> {
        let Some(pruned) = self.stored_model()? else { return Ok(model) };
        let rest = forgetting::pruned_like(&reid_format::from_bytes(&model)?, &pruned)?;
        rest.map_or(Ok(model), |rest| reid_format::to_bytes(&rest))
    }

    /// Tells whether `edit` changed anything.
    fn edit_model(&self, edit: impl FnOnce(&State) -> Result<Option<State>>) -> Result<bool> {
        // Another handle may have changed the model since this one was opened.
        let space = self.space().with_revision(self.store.revision()?);
        let Some(model) = self.stored_model()? else { return Ok(false) };
        let Some(model) = edit(&model)? else { return Ok(false) };
        self.store.replace_model(space, &reid_format::to_bytes(&model)?, &Recoding::default())?;
        Ok(true)
    }

    /// `None` if the store keeps none, or a damaged one, which must not stop an erasure.
    fn stored_model(&self) -> Result<Option<State>> {
        Ok(reid_format::from_bytes(&self.store.model()?).ok())
    }
}
