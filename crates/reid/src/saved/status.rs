//! Who is writing to a folder, and which corrections its tables show.

use std::fs::{self, File, OpenOptions};
use std::path::Path;

use reid_core::{Correction, Error, Result};
use reid_data::results::correction_to_line;

use super::{CORRECTIONS, corrections_in};

/// Holds a hash of the folder's own corrections that the tables show. Without it, they show none.
const APPLIED: &str = ".reid-applied";

/// A turn at writing to a folder, among threads and programs. It ends when this is dropped.
#[derive(Debug)]
#[must_use]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Waits for a turn at reading, changing and writing the folder's own corrections.
    pub fn corrections(folder: &Path) -> Result<Self> {
        Self::take(&folder.join(".reid-corrections.lock"))
    }

    /// The tables have a lock of their own, since writing them takes longer than an answer may.
    /// Whoever needs both takes this one second.
    #[cfg(feature = "images")]
    pub(crate) fn tables(folder: &Path) -> Result<Self> {
        Self::take(&folder.join(".reid-tables.lock"))
    }

    fn take(path: &Path) -> Result<Self> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.append(true).create(true).open(path);
        file.and_then(|file| file.lock().map(|()| Self { _file: file }))
            .map_err(|cause| Error::io(path, cause))
    }
}

/// Whether the tables of a result's `folder` show its own corrections as they are now.
pub fn is_up_to_date(folder: impl AsRef<Path>) -> Result<bool> {
    let corrections = corrections_in(&folder.as_ref().join(CORRECTIONS))?;
    Ok(fs::read_to_string(folder.as_ref().join(APPLIED)).unwrap_or_default() == hash(&corrections))
}

/// Until the tables are all written, they show no list of corrections. This tells whether an earlier
/// writer left them so.
#[cfg(feature = "images")]
pub(crate) fn note_pending(folder: &Path) -> Result<bool> {
    const PENDING: &[u8] = b"pending\n";
    let was_pending = fs::read(folder.join(APPLIED)).is_ok_and(|text| text == PENDING);
    reid_data::write_atomically(&folder.join(APPLIED), |file| file.write_all(PENDING))?;
    Ok(was_pending)
}

#[cfg(feature = "images")]
pub(crate) fn note_applied(folder: &Path, corrections: &[Correction]) -> Result<()> {
    reid_data::write_atomically(&folder.join(APPLIED), |file| {
        file.write_all(hash(corrections).as_bytes())
    })
}

fn hash(corrections: &[Correction]) -> String {
    if corrections.is_empty() {
        return String::new();
    }
    let lines = String::from_iter(corrections.iter().map(correction_to_line));
    format!("{}\n", blake3::hash(lines.as_bytes()))
}
