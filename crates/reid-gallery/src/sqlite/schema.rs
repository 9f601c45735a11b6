//! The tables, and their versions.

use reid_core::{Error, ErrorKind, Result};
use rusqlite::{Connection, params};

use super::log;
use super::rows::{self, ITEM, OrFail, damaged, number};
use crate::store::Header;
use crate::{bytes, checksum};

const APPLICATION_ID: i64 = u32::from_be_bytes(*b"reid") as i64;
pub(super) const VERSION: i64 = 4;

/// The statements that lead to each version from the one before.
const STEPS: [&str; VERSION as usize] = [
    include_str!("version_1.sql"),
    include_str!("version_2.sql"),
    include_str!("version_3.sql"),
    include_str!("version_4.sql"),
];

/// Temporary stand-ins for what older versions lack. They let a connection read an old gallery as
/// a current one, and write to no file.
const STAND_INS_OF_1: &str = "
    CREATE TEMP VIEW gallery AS
        SELECT *, 0 AS revision, 0 AS unscrubbed, NULL AS retention FROM main.gallery;
    CREATE TEMP VIEW items AS SELECT *, NULL AS track, NULL AS checksum FROM main.items;
    CREATE TEMP TABLE former_names (name, person);
    CREATE TEMP TABLE visits (person, camera, track, start_time, end_time);
    CREATE TEMP TABLE counters (name, value)";
const STAND_INS_OF_2: &str = "
    CREATE TEMP VIEW IF NOT EXISTS gallery AS SELECT *, NULL AS retention FROM main.gallery;
    CREATE TEMP TABLE person_groups (person, name);
    CREATE TEMP TABLE videos (camera, start_time, end_time, path, fps, digest)";
const STAND_INS_OF_3: &str = "CREATE TEMP TABLE notes (id, time, text)";

/// The statements that create the tables of `version`.
pub(super) fn tables(version: i64) -> String {
    STEPS[..version as usize].concat()
}

pub(super) fn create(connection: &mut Connection, header: &Header, model: &[u8]) -> Result<()> {
    let transaction = connection.transaction().or_fail()?;
    transaction.execute_batch(&tables(VERSION)).or_fail()?;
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

pub(super) fn add_stand_ins(connection: &Connection, version: i64) -> Result<()> {
    let missing = &[STAND_INS_OF_1, STAND_INS_OF_2, STAND_INS_OF_3][version as usize - 1..];
    missing.iter().try_for_each(|sql| {
        connection.execute_batch("PRAGMA temp_store = MEMORY").or_fail()?;
        connection.execute_batch(sql).or_fail()
    })
}

/// Brings an older schema up to date, inside the caller's transaction.
pub(super) fn upgrade(connection: &Connection) -> Result<()> {
    let version = version(connection)?;
    connection.execute_batch(&STEPS[version as usize..].concat()).or_fail()?;
    if version == 1 {
        let sql = "SELECT id FROM items ORDER BY id";
        let ids = rows::collect(connection, sql, [], |row| row.get(0).or_fail())?;
        ids.into_iter().try_for_each(|id| upgrade_item(connection, id).or_fail())?;
    }
    Ok(())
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
