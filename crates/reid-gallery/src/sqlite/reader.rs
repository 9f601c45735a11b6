//! Opening a gallery's file to read it, wherever it lies.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use reid_core::{Error, ErrorKind, Result};
use rusqlite::{Connection, ErrorCode, MAIN_DB};

use super::connection::{self, Access};
use super::log::{self, Origin};
use super::mirror::Mirror;
use super::rows::{OrFail, damaged, io_error, number};
use super::schema;
use crate::store::Header;

/// How often a read without locks is tried while another program changes the file.
const ATTEMPTS: usize = 10;

pub(super) struct Reader {
    pub(super) connection: Connection,
    pub(super) mirror: Option<Mirror>,
    /// Absolute, and without links.
    pub(super) path: PathBuf,
    pub(super) header: Header,
    version: i64,
    pub(super) access: Access,
    footprint: Footprint,
}

impl Reader {
    /// Fails, and changes nothing, unless the file proves to be a whole gallery.
    pub(super) fn open(path: &Path) -> Result<Self> {
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_file() => {}
            Ok(_) => return Err(damaged("this is not a gallery, nor a file")),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                return Err(Error::new(ErrorKind::NotFound, "there is no such gallery"));
            }
            Err(cause) => return Err(io_error(cause)),
        }
        let path = fs::canonicalize(path).map_err(io_error)?;
        let origin = log::check(&path)?;
        let footprint = Footprint::of(&path);
        let (mut connection, access) = connect(&path, &footprint)?;
        let transaction = connection.transaction().or_fail()?;
        let version = schema::version(&transaction)?;
        check_whole(&transaction, &path, origin)?;
        let header = schema::header(&transaction)?;
        drop(transaction);
        schema::add_stand_ins(&connection, version)?;
        connection.execute_batch("PRAGMA fullfsync = ON").or_fail()?;
        connection::copy_log_on_close(&connection, access == Access::Full)?;
        Ok(Self { connection, mirror: None, path, header, version, access, footprint })
    }

    /// Another connection to the same gallery.
    pub(super) fn reopen(&self) -> Result<Self> {
        let reader = Self::open(&self.path)?;
        self.header.check_unreplaced(&reader.header)?;
        Ok(reader)
    }

    /// Without locks, `read` counts only if the file was the same before and after it.
    pub(super) fn read<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        for _ in 0..ATTEMPTS {
            if self.is_outdated() {
                *self = self.reopen()?;
            }
            let outcome = read(self);
            if !self.is_outdated() {
                return outcome;
            }
        }
        Err(Error::new(ErrorKind::Storage, "another program kept changing the gallery"))
    }

    fn is_outdated(&self) -> bool {
        let is_unlocked = matches!(self.access, Access::FileAlone | Access::FileAndLog);
        let was_upgraded = || schema::version(&self.connection).is_ok_and(|now| now > self.version);
        is_unlocked && self.footprint != Footprint::of(&self.path)
            || self.version < schema::VERSION && was_upgraded()
    }
}

/// The length and the time of change of the file, its log and the log's index.
#[derive(PartialEq)]
struct Footprint([Option<(u64, Option<SystemTime>)>; 3]);

impl Footprint {
    fn of(path: &Path) -> Self {
        let files = [path, &log::path_of(path), &log::index_of(path)].map(fs::metadata);
        Self(files.map(|file| file.ok().map(|file| (file.len(), file.modified().ok()))))
    }
}

/// A connection that can write if the file and its folder allow it, and else one that makes no file.
fn connect(path: &Path, footprint: &Footprint) -> Result<(Connection, Access)> {
    let [_, log, index] = footprint.0;
    let mut connection = connection::open(path, Access::Full)?;
    // Closing must not copy a log into a file that turns out not to be ours to change.
    connection::copy_log_on_close(&connection, log.is_none())?;
    if !connection.is_readonly(MAIN_DB).or_fail()? {
        connection.busy_timeout(Duration::ZERO).or_fail()?;
        let refusal = connection.execute_batch("BEGIN IMMEDIATE; ROLLBACK").err();
        let refusal = refusal.and_then(|cause| cause.sqlite_error_code());
        if !matches!(refusal, Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen)) {
            connection::wait_for_locks(&mut connection)?;
            return Ok((connection, Access::Full));
        }
    }
    drop(connection);
    let access = match (log, index) {
        (Some(_), Some(_)) => Access::Shared,
        (Some((1.., _)), None) => Access::FileAndLog,
        _ => Access::FileAlone,
    };
    Ok((connection::open(path, access)?, access))
}

/// SQLite itself notices neither a part of the last page missing, nor lost pages behind a log.
fn check_whole(connection: &Connection, path: &Path, origin: Origin) -> Result<()> {
    let passes = |check: &str| {
        let verdict = connection.query_row(&format!("PRAGMA {check}(1)"), [], |row| row.get(0));
        verdict.is_ok_and(|verdict: String| verdict == "ok")
    };
    let size = number(connection, "PRAGMA page_count")? * number(connection, "PRAGMA page_size")?;
    let has_log = fs::metadata(log::path_of(path)).is_ok_and(|log| log.len() > 0);
    let is_short = fs::metadata(path).map_err(io_error)?.len() < size.unsigned_abs();
    if origin == Origin::Unknown && !passes("integrity_check") {
        return Err(damaged(format!("the gallery does not fit its log: {}", log::advice(path))));
    }
    if is_short && !(has_log && passes("quick_check")) {
        return Err(damaged("the gallery is truncated"));
    }
    Ok(())
}
