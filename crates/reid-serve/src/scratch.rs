//! The private folder for videos that are cut for the browser.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use reid::{Error, Result};
use tempfile::{Builder, NamedTempFile, TempDir, TempPath};

const PREFIX: &str = "reid-serve-";

/// A file that is locked for as long as the folder's server runs.
const LOCK: &str = "lock";

/// The folder is removed when this is dropped, or else when the next server starts.
#[derive(Debug)]
pub(crate) struct Scratch {
    _lock: File,
    folder: TempDir,
}

impl Scratch {
    pub(crate) fn new(parent: &Path) -> Result<Self> {
        remove_abandoned(parent);
        Self::create(parent).map_err(|cause| Error::io(parent, cause))
    }

    fn create(parent: &Path) -> io::Result<Self> {
        let mut builder = Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(parent)?;
        // It gets its name only once it is locked, or another server could find it free.
        let lock = NamedTempFile::new_in(&folder)?;
        lock.as_file().lock()?;
        Ok(Self { _lock: lock.persist(folder.path().join(LOCK))?, folder })
    }

    /// An empty file, which is removed when its path is dropped.
    pub(crate) fn file(&self, extension: &str) -> Result<TempPath> {
        // The system may clear out the temporary files of a server that has run for weeks.
        reid::data::create_folder(self.folder.path())?;
        let file = Builder::new().suffix(&format!(".{extension}")).tempfile_in(&self.folder);
        Ok(file.map_err(|cause| Error::io(self.folder.path(), cause))?.into_temp_path())
    }
}

/// Removes the folders of servers that were killed. Those of other users cannot be read, and stay.
fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let (folder, lock) = (entry.path(), entry.path().join(LOCK));
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX) && lock.is_file();
        if is_ours && File::open(lock).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(folder);
        }
    }
}
