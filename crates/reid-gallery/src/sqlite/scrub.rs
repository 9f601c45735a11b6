//! Removing the traces of removed items.
//!
//! `secure_delete` zeroes a removed row, but not its older versions in the log, nor the copies that
//! moving it between pages left behind. So the file is rebuilt and the log emptied.

use std::path::Path;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use reid_core::{Context, Error, ErrorKind, Result};
use rusqlite::Connection;

use super::connection::{self, PATIENCE, PAUSE};
use super::rows::{OrFail, number};
use super::writer;
use crate::store::lock;

/// How long one attempt to empty the log waits for its readers.
const ATTEMPT: Duration = Duration::from_millis(100);

pub(super) fn scrub(connection: &mut Connection, folder: &Path, cx: &Context) -> Result<()> {
    // The new stamp tells the rebuilt file from earlier copies, whose pages lie elsewhere.
    let erasures = writer::transact(connection, |c| number(c, "SELECT unscrubbed FROM gallery"))?;
    connection::cancellable(connection, cx, |connection| vacuum(connection, folder))?;
    // A checkpoint holds up other writers while it waits, and cannot be cancelled.
    connection.busy_timeout(ATTEMPT).or_fail()?;
    let emptied = empty_log(connection, cx);
    connection::wait_for_locks(connection).and(emptied)?;
    if erasures > 0 {
        let sql = "UPDATE gallery SET unscrubbed = 0 WHERE unscrubbed = ?1";
        writer::transact(connection, |connection| connection.execute(sql, [erasures]).or_fail())?;
    }
    Ok(())
}

fn empty_log(connection: &Connection, cx: &Context) -> Result<()> {
    let start = Instant::now();
    // The first column says whether another connection was in the way.
    while number(connection, "PRAGMA wal_checkpoint(TRUNCATE)")? != 0 {
        if start.elapsed() > PATIENCE {
            return Err(Error::new(ErrorKind::Storage, "another program kept reading the log"));
        }
        cx.check_cancelled()?;
        thread::sleep(10 * PAUSE);
    }
    Ok(())
}

/// `VACUUM` makes a nameless copy of the gallery. The temporary folder may be too small for it, or
/// on a disk that is not encrypted, so it goes into `folder`.
fn vacuum(connection: &Connection, folder: &Path) -> Result<()> {
    // The setting is the whole process's. SQLite reads and writes it under a mutex of its own.
    static TURN: Mutex<()> = Mutex::new(());
    const SETTING: &str = "temp_store_directory";
    let Some(folder) = folder.to_str() else {
        // A pragma cannot name this folder.
        return connection.execute_batch("PRAGMA temp_store = MEMORY; VACUUM").or_fail();
    };
    let _turn = lock(&TURN);
    let before: String =
        connection.pragma_query_value(None, SETTING, |row| row.get(0)).unwrap_or_default();
    connection.pragma_update(None, SETTING, folder).or_fail()?;
    let outcome = connection.execute_batch("VACUUM");
    outcome.and(connection.pragma_update(None, SETTING, before)).or_fail()
}
