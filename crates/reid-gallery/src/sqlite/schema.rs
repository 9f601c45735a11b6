//! The tables, and their versions.

use reid_core::{Error, ErrorKind, Result};
use rusqlite::{Connection, TransactionBehavior, params};

use super::log;
use super::rows::{self, ITEM, OrFail, damaged, number};
use crate::store::Header;
use crate::{bytes, checksum};

const APPLICATION_ID: i64 = u32::from_be_bytes(*b"reid") as i64;
pub(super) const VERSION: i64 = 2;
pub(super) const TABLES: &str =
    concat!(include_str!("version_1.sql"), include_str!("version_2.sql"));

/// Lets a connection read version 1 as if it were version 2. Nothing is written to any file.
const DISGUISE: &str = "PRAGMA temp_store = MEMORY;
    CREATE TEMP VIEW gallery AS SELECT *, 0 AS revision, 0 AS unscrubbed FROM main.gallery;
    CREATE TEMP VIEW items AS SELECT *, NULL AS track, NULL AS checksum FROM main.items;
    CREATE TEMP TABLE former_names (name, person);
    CREATE TEMP TABLE visits (person, camera, track, start_time, end_time);
    CREATE TEMP TABLE counters (name, value)";

pub(super) fn create(connection: &mut Connection, header: &Header, model: &[u8]) -> Result<()> {
    let transaction = connection.transaction().or_fail()?;
    transaction.execute_batch(TABLES).or_fail()?;
    transaction.pragma_update(None, "application_id", APPLICATION_ID).or_fail()?;
    let sql = "INSERT INTO gallery (fingerprint, dim) VALUES (?1, ?2)";
    transaction.execute(sql, params![header.fingerprint, header.dim as i64]).or_fail()?;
    transaction.execute("INSERT INTO model VALUES (?1)", [model]).or_fail()?;
    log::stamp(&transaction)?;
    transaction.commit().or_fail()
}

/// Fails unless this is a gallery of a version that can be read.
pub(super) fn version(connection: &Connection) -> Result<i64> {
    if number(connection, "PRAGMA application_id")? != APPLICATION_ID {
        return Err(damaged("this is not a gallery"));
    }
    match number(connection, "PRAGMA user_version")? {
        ..1 => Err(damaged("the gallery's schema version is damaged")),
        version @ 1..=VERSION => Ok(version),
        version => Err(Error::new(
            ErrorKind::NewerVersion,
            format!(
                "the gallery has schema version {version}, and this release reads up to \
                 {VERSION}; upgrade reid"
            ),
        )),
    }
}

pub(super) fn header(connection: &Connection) -> Result<Header> {
    let header = connection.query_one("SELECT fingerprint, dim FROM gallery", [], |row| {
        Ok(Header { fingerprint: row.get(0)?, dim: row.get::<_, u32>(1)? as usize })
    });
    header.or_fail()
}

pub(super) fn disguise_version_1(connection: &Connection) -> Result<()> {
    connection.execute_batch(DISGUISE).or_fail()
}

/// Brings version 1 up to date in one transaction, unless another process just has.
pub(super) fn upgrade(connection: &mut Connection) -> Result<()> {
    let transaction =
        connection.transaction_with_behavior(TransactionBehavior::Immediate).or_fail()?;
    if version(&transaction)? == VERSION {
        return Ok(());
    }
    transaction.execute_batch(include_str!("version_2.sql")).or_fail()?;
    let sql = "SELECT id FROM items ORDER BY id";
    let ids = rows::collect(&transaction, sql, [], |row| row.get(0).or_fail())?;
    ids.into_iter().try_for_each(|id| upgrade_item(&transaction, id).or_fail())?;
    super::writer::forget_old_changes(&transaction)?;
    log::stamp(&transaction)?;
    transaction.commit().or_fail()
}

/// A crop that cannot be read stays as it is, for a check to name.
fn upgrade_item(connection: &Connection, id: i64) -> rusqlite::Result<()> {
    let sql = format!(
        "SELECT {ITEM}, code, pixels FROM items LEFT JOIN crops ON item = id WHERE id = ?1"
    );
    let (checksum, crop) = connection.prepare_cached(&sql)?.query_one([id], |row| {
        let checksum = rows::item(row).ok().map(|item| checksum::of(&item, rows::code(row)));
        let crop = rows::blob(row, "pixels").and_then(|raw| bytes::to_crop(raw).ok());
        Ok((checksum, crop.and_then(|crop| bytes::of_crop(&crop).ok())))
    })?;
    let sql = "UPDATE items SET checksum = ?2 WHERE id = ?1";
    connection.prepare_cached(sql)?.execute(params![id, checksum])?;
    if let Some(crop) = crop {
        let sql = "UPDATE crops SET pixels = ?2 WHERE item = ?1";
        connection.prepare_cached(sql)?.execute(params![id, crop])?;
    }
    Ok(())
}
