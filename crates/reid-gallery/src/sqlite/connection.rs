//! Connections to a gallery's file.
//!
//! Only SQLite may open the file: on Unix, closing any other handle to it would drop the locks
//! that this process holds on it.

use std::path::Path;
use std::thread;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use reid_core::{Context, Result};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::rows::OrFail;

/// How long to wait for another process to finish its write.
pub(super) const PATIENCE: Duration = Duration::from_secs(120);

/// Short and fixed. SQLite's own pauses grow to 100 ms, in which a busy writer always gets ahead.
pub(super) const PAUSE: Duration = Duration::from_millis(1);

/// Steps of SQLite's virtual machine between two looks at a cancel token.
const STEPS_PER_LOOK: i32 = 1000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Access {
    Full,
    /// Reads through the log and its index, which both exist, in step with any writer.
    Shared,
    /// Reads the file and its log without an index or locks.
    FileAndLog,
    /// Reads the file without its log or locks.
    FileAlone,
}

/// `path` must be absolute: SQLite gives names such as `:memory:` and `file:x` another meaning.
pub(super) fn open(path: &Path, access: Access) -> Result<Connection> {
    let read_only = |settings: &str| {
        let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        Connection::open_with_flags(format!("file:{path}?{settings}"), flags)
    };
    let connection = match access {
        Access::Full => {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            Connection::open_with_flags(path, flags)
        }
        Access::Shared => read_only("mode=ro"),
        Access::FileAndLog => {
            read_only(if cfg!(unix) { "vfs=unix-none" } else { "vfs=win32-none" })
        }
        Access::FileAlone => read_only("immutable=1"),
    };
    let mut connection = connection.or_fail()?;
    if access == Access::FileAndLog {
        // In this mode the log's index is kept in memory.
        connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE").or_fail()?;
    }
    copy_log_on_close(&connection, access == Access::Full)?;
    wait_for_locks(&mut connection)?;
    Ok(connection)
}

pub(super) fn open_to_write(path: &Path) -> Result<Connection> {
    let connection = open(path, Access::Full)?;
    // Each write goes on from the log into the file, so a file that is moved takes it along.
    let settings = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
                    PRAGMA foreign_keys = ON; PRAGMA cache_size = -16384;
                    PRAGMA wal_autocheckpoint = 1; PRAGMA journal_size_limit = 16777216";
    connection.execute_batch(settings).or_fail()?;
    Ok(connection)
}

pub(super) fn wait_for_locks(connection: &mut Connection) -> Result<()> {
    let wait = |attempts: i32| {
        thread::sleep(PAUSE);
        PAUSE * attempts.unsigned_abs() < PATIENCE
    };
    connection.busy_handler(Some(wait)).or_fail()
}

pub(super) fn copy_log_on_close(connection: &Connection, copies: bool) -> Result<()> {
    let setting = DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
    connection.set_db_config(setting, !copies).or_fail().map(drop)
}

/// Runs `work`, whose statements stop when `cx` is cancelled.
pub(super) fn cancellable<T>(
    connection: &mut Connection,
    cx: &Context,
    work: impl FnOnce(&mut Connection) -> Result<T>,
) -> Result<T> {
    cx.check_cancelled()?;
    let cx = cx.silent();
    let is_cancelled = move || cx.check_cancelled().is_err();
    connection.progress_handler(STEPS_PER_LOOK, Some(is_cancelled)).or_fail()?;
    let outcome = work(connection);
    connection.progress_handler(0, None::<fn() -> bool>).or_fail()?;
    outcome
}

/// Fails if the file no longer has the name that it was opened by. SQLite would go on writing to
/// a log that nobody reads again.
#[cfg(unix)]
pub(super) fn check_unmoved(connection: &Connection) -> Result<()> {
    use reid_core::{Error, ErrorKind};
    let mut has_moved = 0;
    let question = rusqlite::FileControl::HasMoved(&mut has_moved);
    connection.file_control(Some(rusqlite::MAIN_DB), question).or_fail()?;
    if has_moved == 0 {
        return Ok(());
    }
    let message = "the gallery was renamed, replaced or deleted while it was open; open it again";
    Err(Error::new(ErrorKind::Io, message))
}

/// Elsewhere, an open file cannot be moved.
#[cfg(not(unix))]
pub(super) fn check_unmoved(_: &Connection) -> Result<()> {
    Ok(())
}
