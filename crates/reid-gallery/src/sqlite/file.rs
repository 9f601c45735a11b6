//! Creating, checking and scrubbing a gallery's file.
//!
//! Only SQLite may open the file: on Unix, closing any other handle to it would drop the locks
//! that this process holds on it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use reid_core::{Error, ErrorKind, Result};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, params};

use super::rows::{OrFail, number};
use crate::store::Header;

const APPLICATION_ID: i64 = u32::from_be_bytes(*b"reid") as i64;
const SCHEMA_VERSION: i64 = 1;

/// How long to wait for another process to finish its write.
const PATIENCE: Duration = Duration::from_secs(120);

/// Short and fixed. SQLite's own pauses grow to 100 ms, in which a busy writer always gets ahead.
const PAUSE: Duration = Duration::from_millis(1);

/// Builds the file under another name, so that a crash leaves a whole gallery or none.
pub(super) fn create(path: &Path, header: &Header, model: &[u8]) -> Result<()> {
    let path = std::path::absolute(path).map_err(io_error)?;
    let log = log_of(&path);
    let had_log = log.exists();
    if path.exists() {
        return Err(Error::new(ErrorKind::Io, "the file exists; open it, or choose another name"));
    }
    if had_log {
        // It belongs to a gallery that was deleted, and SQLite would replay it into the new one.
        fs::remove_file(log).map_err(io_error)?;
    }
    let folder = path.parent().unwrap_or(&path);
    let draft = tempfile::Builder::new().prefix(".reid-").tempfile_in(folder);
    let draft = draft.map_err(|cause| io_error(cause.kind().into()))?.into_temp_path();
    let connection = connect(&draft)?;
    let schema = include_str!("schema.sql");
    let setup = format!(
        "PRAGMA journal_mode = MEMORY; BEGIN; {schema}
         PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION};"
    );
    connection.execute_batch(&setup).or_fail()?;
    let values = params![header.fingerprint, header.dim as i64];
    connection.execute("INSERT INTO gallery VALUES (?1, ?2)", values).or_fail()?;
    connection.execute("INSERT INTO model VALUES (?1)", [model]).or_fail()?;
    connection.execute_batch("COMMIT; PRAGMA journal_mode = WAL").or_fail()?;
    connection.close().map_err(|(_, cause)| cause).or_fail()?;
    draft.persist_noclobber(&path).map_err(|failure| io_error(failure.error))
}

/// A connection for reading, once the file has proved to be a whole gallery.
pub(super) fn open(path: &Path) -> Result<(Connection, Header)> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => {}
        Ok(_) => return Err(damaged("this is not a gallery, nor a file")),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
            return Err(Error::new(ErrorKind::NotFound, "there is no such gallery"));
        }
        Err(cause) => return Err(io_error(cause)),
    }
    let path = fs::canonicalize(path).map_err(io_error)?;
    let had_log = log_of(&path).exists();
    let mut connection = connect(&path)?;
    let header = check(&mut connection, &path);
    if header.is_err() && had_log {
        // Closing would otherwise copy the log into a file that is not ours to change.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).or_fail()?;
    }
    Ok((connection, header?))
}

pub(super) fn connect_to_write(path: &Path) -> Result<Connection> {
    let connection = connect(path)?;
    let settings = "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;
                    PRAGMA cache_size = -16384; PRAGMA journal_size_limit = 16777216";
    connection.execute_batch(settings).or_fail()?;
    Ok(connection)
}

/// `secure_delete` zeroes a removed row, but not its older versions in the log, nor the copies
/// that moving it between pages left behind. So the file is rebuilt and the log emptied.
pub(super) fn scrub(connection: &Connection) -> Result<()> {
    connection.execute_batch("VACUUM").or_fail()?;
    let start = Instant::now();
    // The first column says whether another connection was in the way.
    while number(connection, "PRAGMA wal_checkpoint(TRUNCATE)")? != 0 {
        if start.elapsed() > PATIENCE {
            return Err(Error::new(ErrorKind::Storage, "another program kept reading the log"));
        }
        thread::sleep(PAUSE);
    }
    Ok(())
}

fn connect(path: &Path) -> Result<Connection> {
    // SQLite gives relative names such as `:memory:` and `file:x` another meaning.
    let path = std::path::absolute(path).map_err(io_error)?;
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(path, flags).or_fail()?;
    let wait = |attempts: i32| {
        thread::sleep(PAUSE);
        PAUSE * attempts.unsigned_abs() < PATIENCE
    };
    connection.busy_handler(Some(wait)).or_fail()?;
    Ok(connection)
}

fn check(connection: &mut Connection, path: &Path) -> Result<Header> {
    let transaction = connection.transaction().or_fail()?;
    if number(&transaction, "PRAGMA application_id")? != APPLICATION_ID {
        return Err(damaged("this is not a gallery"));
    }
    let version = number(&transaction, "PRAGMA user_version")?;
    if version > SCHEMA_VERSION {
        let message = format!(
            "the gallery has schema version {version}, and this release reads up to \
             {SCHEMA_VERSION}; upgrade reid"
        );
        return Err(Error::new(ErrorKind::NewerVersion, message));
    }
    check_length(&transaction, path)?;
    let header = transaction.query_one("SELECT fingerprint, dim FROM gallery", [], |row| {
        Ok(Header { fingerprint: row.get(0)?, dim: row.get::<_, u32>(1)? as usize })
    });
    header.or_fail()
}

/// SQLite itself notices neither a part of the last page missing, nor lost pages behind a log.
fn check_length(connection: &Connection, path: &Path) -> Result<()> {
    let size = number(connection, "PRAGMA page_count")? * number(connection, "PRAGMA page_size")?;
    let has_log = fs::metadata(log_of(path)).is_ok_and(|log| log.len() > 0);
    if fs::metadata(path).map_err(io_error)?.len() >= size.unsigned_abs() {
        return Ok(());
    }
    let verdict = || connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0));
    if has_log && verdict().is_ok_and(|verdict: String| verdict == "ok") {
        return Ok(());
    }
    Err(damaged("the gallery is truncated"))
}

fn log_of(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push("-wal");
    name.into()
}

fn damaged(message: &str) -> Error {
    Error::new(ErrorKind::Damaged, message)
}

fn io_error(cause: io::Error) -> Error {
    Error::new(ErrorKind::Io, cause.to_string())
}
