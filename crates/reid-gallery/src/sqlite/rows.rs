//! Reading rows, and SQLite's errors.

use std::sync::Arc;

use reid_core::{Error, ErrorKind, Result};
use rusqlite::{Connection, ErrorCode, Params, Row};

use crate::{Filter, Item, Record, bytes};

pub(super) trait OrFail<T> {
    fn or_fail(self) -> Result<T>;
}

impl<T> OrFail<T> for rusqlite::Result<T> {
    fn or_fail(self) -> Result<T> {
        self.map_err(|cause| {
            let (kind, problem) = match cause.sqlite_error_code() {
                Some(ErrorCode::NotADatabase) => (ErrorKind::Damaged, "this is not a gallery"),
                // Without a code, a row is missing or holds the wrong type.
                Some(ErrorCode::DatabaseCorrupt) | None => {
                    (ErrorKind::Damaged, "the gallery is truncated or damaged")
                }
                Some(ErrorCode::DatabaseBusy) => {
                    (ErrorKind::Storage, "another program kept the gallery locked")
                }
                Some(ErrorCode::TooBig) => {
                    (ErrorKind::LimitExceeded, "a model or crop is over SQLite's limit of 1 GB")
                }
                Some(_) => (ErrorKind::Storage, "SQLite failed"),
            };
            Error::new(kind, format!("{problem} ({cause})"))
        })
    }
}

/// The result of a query for one integer.
pub(super) fn number(connection: &Connection, sql: &str) -> Result<i64> {
    connection.prepare_cached(sql).or_fail()?.query_one([], |row| row.get(0)).or_fail()
}

pub(super) fn for_each(
    connection: &Connection,
    sql: &str,
    parameters: impl Params,
    mut visit: impl FnMut(&Row<'_>) -> Result<()>,
) -> Result<()> {
    let mut statement = connection.prepare_cached(sql).or_fail()?;
    let mut rows = statement.query(parameters).or_fail()?;
    while let Some(row) = rows.next().or_fail()? {
        visit(row)?;
    }
    Ok(())
}

/// Reads the columns `key, person, camera, time`.
fn item(row: &Row<'_>) -> rusqlite::Result<Item> {
    let key: Arc<str> = row.get(0)?;
    Ok(Item { key, person: row.get(1)?, camera: row.get(2)?, micros: row.get(3)? })
}

/// Reads the columns `key, person, camera, time, code`.
pub(super) fn record(row: &Row<'_>, dim: usize) -> Result<Record> {
    let code = row.get_ref(4).or_fail()?.as_blob().unwrap_or_default();
    Ok(Record::new(item(row).or_fail()?, bytes::to_code(code, dim)?))
}

pub(super) fn items(connection: &Connection, filter: &Filter) -> Result<Vec<Item>> {
    let sql = match filter.person {
        Some(_) => "SELECT key, person, camera, time FROM items WHERE person = ?1",
        None => "SELECT key, person, camera, time FROM items WHERE ?1 IS NULL",
    };
    let mut items = Vec::new();
    for_each(connection, sql, [&filter.person], |row| {
        items.extend(Some(item(row).or_fail()?).filter(|item| filter.admits(item)));
        Ok(())
    })?;
    Ok(items)
}
