//! Reading rows, and SQLite's errors.

use std::io;

use reid_core::{Error, ErrorKind, Result, Span, Time};
use rusqlite::{Connection, ErrorCode, Params, Row, RowIndex};

use crate::{Filter, Item, Note, Record, VideoFile, Visit, bytes};

/// The columns that [`item`] reads. They come first, and then `code` if it is wanted.
pub(super) const ITEM: &str = "key, person, camera, time, track";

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
                Some(ErrorCode::OperationInterrupted) => {
                    return Error::new(ErrorKind::Cancelled, "the work was cancelled");
                }
                Some(_) => (ErrorKind::Storage, "SQLite failed"),
            };
            Error::new(kind, format!("{problem} ({cause})")).with_source(cause)
        })
    }
}

pub(super) fn damaged(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Damaged, message)
}

pub(super) fn io_error(cause: io::Error) -> Error {
    Error::new(ErrorKind::Io, cause.to_string()).with_source(cause)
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

pub(super) fn item(row: &Row<'_>) -> rusqlite::Result<Item> {
    let (key, person, camera) = (row.get(0)?, row.get(1)?, row.get(2)?);
    Ok(Item { key, person, camera, micros: row.get(3)?, track: row.get(4)? })
}

pub(super) fn code<'a>(row: &'a Row<'_>) -> &'a [u8] {
    blob(row, 5).unwrap_or_default()
}

pub(super) fn blob<'a>(row: &'a Row<'_>, column: impl RowIndex) -> Option<&'a [u8]> {
    row.get_ref(column).ok()?.as_blob().ok()
}

pub(super) fn record(row: &Row<'_>, dim: usize) -> Result<Record> {
    Ok(Record::new(item(row).or_fail()?, bytes::to_code(code(row), dim)?))
}

pub(super) fn collect<T>(
    connection: &Connection,
    sql: &str,
    parameters: impl Params,
    read: impl Fn(&Row<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut all = Vec::new();
    for_each(connection, sql, parameters, |row| read(row).map(|one| all.push(one)))?;
    Ok(all)
}

pub(super) fn items(connection: &Connection, filter: &Filter) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    let sql = format!("SELECT {ITEM} FROM items WHERE {}", of_person(filter));
    for_each(connection, &sql, [&filter.person], |row| {
        items.extend(Some(item(row).or_fail()?).filter(|item| filter.admits(item)));
        Ok(())
    })?;
    Ok(items)
}

pub(super) fn records(connection: &Connection, filter: &Filter, dim: usize) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    let sql = format!("SELECT {ITEM}, code FROM items WHERE {}", of_person(filter));
    for_each(connection, &sql, [&filter.person], |row| {
        if filter.admits(&item(row).or_fail()?) {
            records.push(record(row, dim)?);
        }
        Ok(())
    })?;
    Ok(records)
}

pub(super) fn visits(connection: &Connection, filter: &Filter) -> Result<Vec<Visit>> {
    let sql = format!(
        "SELECT person, camera, track, start_time, end_time FROM visits WHERE {} AND end_time >= ?2",
        of_person(filter)
    );
    let mut visits = Vec::new();
    for_each(connection, &sql, (&filter.person, filter.since.unwrap_or(i64::MIN)), |row| {
        let (person, camera, track, start, end) = row.try_into().or_fail()?;
        let [start, end] = [start, end].map(Time::from_micros);
        let visit = Visit { person, camera, track, start, end };
        visits.extend(filter.admits_visit(&visit).then_some(visit));
        Ok(())
    })?;
    Ok(visits)
}

pub(super) fn videos(connection: &Connection) -> Result<Vec<VideoFile>> {
    let sql = "SELECT camera, start_time, end_time, path, fps, digest FROM videos
               ORDER BY start_time, camera";
    collect(connection, sql, [], |row| {
        let (camera, start, end, path, fps, digest) = row.try_into().or_fail()?;
        let span = Span::between(Time::from_micros(start), Time::from_micros(end));
        Ok(VideoFile { camera, span, path, fps, digest })
    })
}

pub(super) fn notes(connection: &Connection) -> Result<Vec<Note>> {
    collect(connection, "SELECT id, time, text FROM notes ORDER BY id", [], |row| {
        let (id, micros, text): (_, Option<i64>, _) = row.try_into().or_fail()?;
        Ok(Note { id, time: micros.map(Time::from_micros), text })
    })
}

/// The part of `filter` that an index answers. Its person is `?1`.
fn of_person(filter: &Filter) -> &'static str {
    if filter.person.is_some() { "person = ?1" } else { "?1 IS NULL" }
}
