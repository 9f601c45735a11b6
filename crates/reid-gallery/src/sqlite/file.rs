//! Making a gallery's file: a new one, or a copy.

use std::path::{Path, PathBuf};
use std::{fs, io};

use reid_core::{Error, ErrorKind, Result};
use rusqlite::Connection;
use tempfile::TempPath;

use super::rows::{OrFail, io_error};
use super::{connection, log, schema};
use crate::store::Header;

pub(super) fn create(path: &Path, header: &Header, model: &[u8]) -> Result<()> {
    Draft::for_file(path)?.finish(|connection| schema::create(connection, header, model))
}

/// A file that is built under another name, so that a crash leaves a whole gallery or none.
pub(super) struct Draft {
    draft: TempPath,
    path: PathBuf,
}

impl Draft {
    pub(super) fn for_file(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path).map_err(io_error)?;
        let leftovers = [log::path_of(&path), log::index_of(&path)];
        let leftovers = Vec::from_iter(leftovers.into_iter().filter(|file| file.exists()));
        if path.exists() {
            return Err(Error::new(ErrorKind::Io, "the file exists; choose another name"));
        }
        // They belong to a gallery that was deleted, and SQLite would replay them into the new one.
        for file in leftovers {
            match fs::remove_file(file) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(io_error(cause))?,
                _ => {}
            }
        }
        let draft = tempfile::Builder::new().prefix(".reid-").tempfile_in(folder_of(&path));
        let draft = draft.map_err(|cause| io_error(cause.kind().into()))?.into_temp_path();
        Ok(Self { draft, path })
    }

    /// Fills it with the gallery as of one moment, and with no trace of removed items.
    pub(super) fn copy_from(&self, source: &Connection) -> Result<()> {
        let name = self.draft.as_os_str().as_encoded_bytes();
        source.execute("VACUUM main INTO CAST(?1 AS TEXT)", [name]).or_fail().map(drop)
    }

    pub(super) fn finish(self, fill: impl FnOnce(&mut Connection) -> Result<()>) -> Result<()> {
        let mut connection = connection::open_to_write(&self.draft)?;
        connection.execute_batch("PRAGMA journal_mode = MEMORY").or_fail()?;
        fill(&mut connection)?;
        connection.execute_batch("PRAGMA journal_mode = WAL").or_fail()?;
        connection.close().map_err(|(_, cause)| cause).or_fail()?;
        self.draft.persist_noclobber(&self.path).map_err(|failure| io_error(failure.error))?;
        // As in SQLite itself, a folder that cannot be synced is no error.
        let _ = fs::File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
