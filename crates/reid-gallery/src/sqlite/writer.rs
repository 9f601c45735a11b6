//! Edits as SQL.

use reid_core::Result;
use rusqlite::{Connection, Params, params};

use super::rows::{self, OrFail};
use crate::edit::{Writer, apply};
use crate::{Changes, CodeSpace, Edit, Record, bytes};

/// A reader that is more changes behind than this reads the whole gallery again.
pub(super) const KEPT_CHANGES: i64 = 20_000;

/// Makes `edits` inside the open transaction of `connection`.
pub(super) fn write(
    connection: &Connection,
    space: CodeSpace<'_>,
    edits: &[Edit],
) -> Result<Changes> {
    let mut writer = SqlWriter { connection, dim: space.dim() };
    let changes = apply(&mut writer, space, edits)?;
    let forget = "DELETE FROM changes WHERE number <= (SELECT max(number) FROM changes) - ?1";
    writer.execute(forget, [KEPT_CHANGES])?;
    Ok(changes)
}

struct SqlWriter<'a> {
    connection: &'a Connection,
    dim: usize,
}

impl SqlWriter<'_> {
    fn execute(&self, sql: &str, parameters: impl Params) -> Result<usize> {
        self.connection.prepare_cached(sql).or_fail()?.execute(parameters).or_fail()
    }
}

impl Writer for SqlWriter<'_> {
    fn put(&mut self, records: &[&Record]) -> Result<usize> {
        let keys: Vec<&str> = records.iter().map(|record| record.item.key()).collect();
        let replaced = self.remove(&keys)?;
        for Record { item, code, crop } in records {
            self.execute(
                "INSERT INTO items (key, person, camera, time, code) VALUES (?1, ?2, ?3, ?4, ?5)",
                params![
                    item.key(),
                    item.person(),
                    item.camera(),
                    item.micros,
                    bytes::of_code(code)
                ],
            )?;
            if let Some(crop) = crop {
                let sql = "INSERT INTO crops VALUES (last_insert_rowid(), ?1)";
                self.execute(sql, [bytes::of_crop(crop)])?;
            }
        }
        Ok(replaced)
    }

    fn remove(&mut self, keys: &[&str]) -> Result<usize> {
        let mut delete =
            self.connection.prepare_cached("DELETE FROM items WHERE key = ?1").or_fail()?;
        keys.iter().map(|key| delete.execute([key]).or_fail()).sum()
    }

    fn remove_person(&mut self, person: &str) -> Result<usize> {
        self.execute("DELETE FROM items WHERE person = ?1", [person])
    }

    fn merge(&mut self, from: &str, into: &str) -> Result<usize> {
        self.execute("UPDATE items SET person = ?2 WHERE person = ?1", [from, into])
    }

    fn expire(&mut self, before: i64) -> Result<usize> {
        self.execute("DELETE FROM items WHERE time < ?1", [before])
    }

    fn views(&mut self, person: &str) -> Result<Vec<Record>> {
        let sql = "SELECT key, person, camera, time, code FROM items WHERE person = ?1 ORDER BY id";
        let mut views = Vec::new();
        rows::for_each(self.connection, sql, [person], |row| {
            views.push(rows::record(row, self.dim)?);
            Ok(())
        })?;
        Ok(views)
    }
}
