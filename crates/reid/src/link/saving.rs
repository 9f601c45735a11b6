//! What a folder keeps of a result beside its tables.

use std::path::Path;

use reid_core::{Correction, Result};
use reid_track::review::{Known, Leg, Proposal};

use super::kept_looks;
use super::links::Links;
use crate::model::Model;
use crate::saved::{self, CORRECTIONS, MODEL, SavedResult};

/// The model by which a result's `folder` was linked: its own, or else the one that was given and is
/// kept with its recordings.
pub fn model_of_folder(folder: impl AsRef<Path>) -> Result<Option<Model>> {
    let own = folder.as_ref().join(MODEL);
    if own.exists() {
        return Model::load(own).map(Some);
    }
    let kept = kept_looks::read_in(folder.as_ref());
    kept.map(|state| Model::from_bytes(state.bytes("model")?, &crate::registry())).transpose()
}

impl Links {
    /// The corrections that linking had: those from elsewhere, and those of the `folder`'s own file.
    fn corrections_by_source(&self, folder: &Path) -> (Vec<Correction>, Vec<Correction>) {
        let own = folder.join(CORRECTIONS).canonicalize().ok();
        self.provenance.corrections.iter().cloned().partition(|correction| {
            let file = correction.origin().and_then(|origin| origin.rsplit_once(", row "));
            own.is_none() || file.and_then(|(file, _)| Path::new(file).canonicalize().ok()) != own
        })
    }

    /// Saves what corrections need in `folder`, whose tables have just been written.
    pub(super) fn save_proposal(&self, folder: &Path) -> Result<()> {
        let visits = self
            .legs
            .iter()
            .map(|leg| Leg::of_visit(leg.person, &leg.camera, &leg.track, leg.span));
        let (visits, corrections) = (Vec::from_iter(visits), &self.provenance.corrections);
        let proposal = match self.proposal() {
            Some(proposal) => proposal.clone().matching(corrections, &visits)?,
            None => Proposal::of_visits(visits),
        };
        // What the corrections say is left to them, so that they can be taken back.
        let said = proposal.corrected(corrections)?;
        let known = self.journeys().map(|legs| {
            let person = legs[0].person;
            let name = self.names.get(&person).filter(|_| said.name_of(person).is_none());
            let group = self.group_of(person).filter(|_| said.group_of(person).is_none());
            (person, Known::new(name.map(String::as_str), group, self.is_returning(person)))
        });
        let (given, own) = self.corrections_by_source(folder);
        let (proposal, row_tracks) =
            (proposal.with_known(known), self.provenance.row_tracks.clone());
        SavedResult { folder: folder.to_owned(), proposal, given, row_tracks }.save()?;
        saved::note_applied(folder, &own)
    }
}
