//! A result's folder as corrections need it. They apply at once, with no pixels and no linking.
//!
//! ```no_run
//! let result = reid::saved::SavedResult::open("people")?;
//! let people = result.corrected(&result.corrections()?)?;
//! println!("{} people, {} questions", people.person_count(), people.questions().len());
//! # Ok::<(), reid::Error>(())
//! ```

mod status;
mod tables;

use std::fs;
use std::path::{Path, PathBuf};

use reid_core::{Correction, Error, ErrorKind, Label, Result, State};
use reid_data::read_corrections;
use reid_track::review::{People, Proposal};

pub use status::{Lock, is_up_to_date};
#[cfg(feature = "images")]
pub(crate) use status::{note_applied, note_pending};
pub(crate) use tables::proposal_of_tables;

/// The table of visits, which every result has.
pub const VISITS: &str = "visits.csv";

/// The manifest with its people, if crops were linked.
pub const PEOPLE: &str = "people.csv";

/// The model, if linking learned one.
pub const MODEL: &str = "site.model";

/// The folder's own corrections.
pub const CORRECTIONS: &str = "corrections.csv";

/// Who is who before any correction.
pub const PROPOSAL: &str = "proposal.safetensors";

/// A copy of the corrections that linking was given from elsewhere. They come before the folder's own.
pub const GIVEN: &str = "given-corrections.csv";

/// Where an operator's program keeps what it needs to undo. Erasure deletes it.
pub const HISTORY: &str = ".reid-history";

pub(crate) const VISITORS: &str = "visitors.csv";

const KIND: &str = "result";

/// The proposal of a result's folder.
#[derive(Debug, Clone)]
pub struct SavedResult {
    pub(crate) folder: PathBuf,
    pub(crate) proposal: Proposal,
    pub(crate) given: Vec<Correction>,
    /// The track of each row of a manifest, which may have named none.
    pub(crate) row_tracks: Vec<String>,
}

impl SavedResult {
    /// Saves `proposal` in the folder of a result, in place of its own.
    /// [`update_folder`](crate::link::update_folder) then writes the tables that follow from it.
    #[cfg(feature = "images")]
    pub fn create(folder: impl AsRef<Path>, proposal: Proposal) -> Result<Self> {
        let result = Self {
            folder: folder.as_ref().to_owned(),
            proposal,
            given: Vec::new(),
            row_tracks: Vec::new(),
        };
        let _tables = Lock::tables(&result.folder)?;
        note_pending(&result.folder)?;
        reid_data::ResultFolder::new(&result.folder)
            .with_file(PROPOSAL)
            .amend(|_| result.save())?;
        Ok(result)
    }

    /// A folder of release 0.2 has no proposal, so its visits stand for one.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let (folder, path) = (folder.as_ref().to_owned(), folder.as_ref().join(PROPOSAL));
        check_is_result(&folder)?;
        let (proposal, row_tracks) = match path.exists() {
            true => {
                let bytes = fs::read(&path).map_err(|cause| Error::io(&path, cause))?;
                decode(&bytes).map_err(|error| error.at(path.display()))?
            }
            false => (proposal_of_tables(&folder)?, Vec::new()),
        };
        Ok(Self { given: corrections_in(&folder.join(GIVEN))?, folder, proposal, row_tracks })
    }

    /// Who is who before any correction.
    pub fn proposal(&self) -> &Proposal {
        &self.proposal
    }

    /// Reads the folder's own corrections as they are now.
    pub fn corrections(&self) -> Result<Vec<Correction>> {
        corrections_in(&self.folder.join(CORRECTIONS))
    }

    /// Who is who if these are the folder's own `corrections`.
    pub fn corrected(&self, corrections: &[Correction]) -> Result<People> {
        self.proposal.corrected_where_known(&[&self.given, corrections].concat())
    }

    /// The track that linking took a row of the folder's `people.csv` for. Junk is no row.
    pub fn track_of<'a>(&'a self, row: usize, label: &'a Label) -> Option<&'a str> {
        label.track().or(self.row_tracks.get(row).map(String::as_str))
    }

    /// Writes the proposal, and the corrections that come with it.
    #[cfg(feature = "images")]
    pub(crate) fn save(&self) -> Result<()> {
        let given = self.folder.join(GIVEN);
        if !self.given.is_empty() {
            reid_data::write_corrections(given, &self.given)?;
        } else if given.exists() {
            fs::remove_file(&given).map_err(|cause| Error::io(&given, cause))?;
        }
        let tracks = serde_json::json!(self.row_tracks).to_string();
        let state = State::new(KIND, 1).with_bytes("row_tracks", tracks.into_bytes());
        let bytes = reid_format::to_bytes(&state.with_child(self.proposal.to_state()))?;
        reid_data::write_atomically(&self.folder.join(PROPOSAL), |file| file.write_all(&bytes))
    }
}

pub(crate) fn check_is_result(folder: &Path) -> Result<()> {
    if folder.join(VISITS).exists() {
        return Ok(());
    }
    let problem = format!("this is not the folder of a result: it has no {VISITS}");
    Err(Error::new(ErrorKind::NotFound, problem).at(folder.display()))
}

fn decode(bytes: &[u8]) -> Result<(Proposal, Vec<String>)> {
    let state: State = reid_format::from_bytes(bytes)?;
    state.check(KIND, 1)?;
    let tracks = serde_json::from_slice(state.bytes("row_tracks")?);
    Ok((Proposal::from_state(state.child(0)?)?, tracks.map_err(|cause| state.damaged(cause))?))
}

fn corrections_in(path: &Path) -> Result<Vec<Correction>> {
    if path.exists() { read_corrections(path) } else { Ok(Vec::new()) }
}
