//! Edits as SQL.

use std::collections::BTreeSet;
use std::time::Duration;

use reid_core::{Context, Result, Time};
use rusqlite::{Connection, Params, TransactionBehavior, params};

use super::connection::check_unmoved;
use super::rows::{self, ITEM, OrFail, number};
use super::{log, schema};
use crate::edit::{erase_somebody, need_current_model};
use crate::writer::{Writer, apply};
use crate::{Changes, CodeSpace, Edit, Note, Recoding, Record, VideoFile, Visit, bytes, checksum};

/// A reader that is more changes behind than this reads the whole gallery again.
pub(super) const KEPT_CHANGES: i64 = 20_000;

/// Runs `work` in a write transaction. Success means that it is on disk, under the gallery's name.
pub(super) fn transact<T>(
    connection: &mut Connection,
    work: impl FnOnce(&Connection) -> Result<T>,
) -> Result<T> {
    check_unmoved(connection)?;
    // Taking the write lock at once makes a second writer wait instead of fail.
    let transaction =
        connection.transaction_with_behavior(TransactionBehavior::Immediate).or_fail()?;
    schema::upgrade(&transaction).map_err(|error| error.at("upgrading the schema"))?;
    let outcome = work(&transaction)?;
    forget_old_changes(&transaction)?;
    log::stamp(&transaction)?;
    check_unmoved(&transaction)?;
    transaction.commit().or_fail()?;
    check_unmoved(connection)
        .map_err(|error| error.at("the write may or may not have been made"))?;
    Ok(outcome)
}

fn forget_old_changes(connection: &Connection) -> Result<()> {
    let sql = "DELETE FROM changes WHERE number <= (SELECT max(number) FROM changes) - ?1";
    connection.prepare_cached(sql).or_fail()?.execute([KEPT_CHANGES]).or_fail().map(drop)
}

/// Edits inside an open transaction.
pub(super) struct SqlWriter<'a> {
    connection: &'a Connection,
    space: CodeSpace<'a>,
    /// The people who have lost an item or a visit.
    shrunk: BTreeSet<String>,
}

impl<'a> SqlWriter<'a> {
    pub(super) fn new(connection: &'a Connection, space: CodeSpace<'a>) -> Self {
        Self { connection, space, shrunk: BTreeSet::new() }
    }

    pub(super) fn write(mut self, edits: &[Edit], cx: &Context) -> Result<Changes> {
        if need_current_model(edits) {
            self.check_revision()?;
        }
        if erase_somebody(edits) {
            self.execute("UPDATE gallery SET unscrubbed = unscrubbed + 1", [])?;
        }
        let space = self.space;
        apply(&mut self, space, edits, cx)
    }

    pub(super) fn replace_model(
        mut self,
        old: &[u8],
        model: &[u8],
        recoding: &Recoding,
    ) -> Result<Option<Vec<String>>> {
        let mut is_old =
            self.connection.prepare("SELECT 1 FROM model WHERE bytes = ?1").or_fail()?;
        if !is_old.exists([old]).or_fail()? {
            return Ok(None);
        }
        self.check_revision()?;
        let missed = recoding.apply(&mut self)?;
        if missed.is_empty() {
            self.execute("UPDATE model SET bytes = ?1", [model])?;
            self.execute("UPDATE gallery SET revision = ?1", [recoding.next_revision(self.space)])?;
        }
        Ok(Some(missed))
    }

    fn check_revision(&self) -> Result<()> {
        self.space.check_revision(number(self.connection, "SELECT revision FROM gallery")?)
    }

    fn execute(&self, sql: &str, parameters: impl Params) -> Result<usize> {
        self.connection.prepare_cached(sql).or_fail()?.execute(parameters).or_fail()
    }

    fn names(&self, sql: &str, name: &str) -> Result<Vec<String>> {
        rows::collect(self.connection, sql, [name], |row| row.get(0).or_fail())
    }

    fn records(&self, condition: &str, name: &str) -> Result<Vec<Record>> {
        let sql = format!("SELECT {ITEM}, code FROM items WHERE {condition} ORDER BY id");
        rows::collect(self.connection, &sql, [name], |row| rows::record(row, self.space.dim()))
    }

    /// Runs a `DELETE` that returns each row's person.
    fn delete(&mut self, sql: &str, parameters: impl Params) -> Result<usize> {
        let people: Vec<Option<String>> =
            rows::collect(self.connection, sql, parameters, |row| Ok(row.get(0).ok()))?;
        let removed = people.len();
        self.shrunk.extend(people.into_iter().flatten());
        Ok(removed)
    }
}

impl Writer for SqlWriter<'_> {
    fn put(&mut self, records: &[&Record]) -> Result<usize> {
        let keys: Vec<&str> = records.iter().map(|record| record.item.key()).collect();
        let replaced = self.remove(&keys)?;
        let sql =
            format!("INSERT INTO items ({ITEM}, code, checksum) VALUES (?, ?, ?, ?, ?, ?, ?)");
        let mut insert = self.connection.prepare_cached(&sql).or_fail()?;
        for Record { item, code, crop, .. } in records {
            let code = bytes::of_code(code);
            let (key, person, camera) = (item.key(), item.person(), item.camera());
            let checksum = checksum::of(item, &code);
            let values = params![key, person, camera, item.micros, item.track(), code, checksum];
            insert.execute(values).or_fail()?;
            if let Some(crop) = crop {
                let sql = "INSERT INTO crops VALUES (last_insert_rowid(), ?1)";
                self.execute(sql, [bytes::of_crop(crop)?])?;
            }
        }
        Ok(replaced)
    }

    fn remove(&mut self, keys: &[&str]) -> Result<usize> {
        // Most keys are new, and asking is cheaper than a `DELETE` that returns rows.
        let mut find =
            self.connection.prepare_cached("SELECT 1 FROM items WHERE key = ?1").or_fail()?;
        let mut removed = 0;
        for key in keys {
            if find.exists([key]).or_fail()? {
                removed +=
                    self.delete("DELETE FROM items WHERE key = ?1 RETURNING person", [key])?;
            }
        }
        Ok(removed)
    }

    fn remove_person(&mut self, person: &str) -> Result<usize> {
        self.execute("DELETE FROM items WHERE person = ?1", [person])
    }

    fn merge(&mut self, from: &str, into: &str) -> Result<usize> {
        let sql = "UPDATE items SET person = ?2, checksum = (checksum + ?3) & 0xFFFFFFFF
                   WHERE person = ?1";
        self.execute(sql, params![from, into, checksum::of_merge(from, into)])
    }

    fn expire(&mut self, before: Time) -> Result<usize> {
        self.delete("DELETE FROM items WHERE time < ?1 RETURNING person", [before.micros()])
    }

    fn views(&mut self, person: &str) -> Result<Vec<Record>> {
        self.records("person = ?1", person)
    }

    fn seen_by(&mut self, cameras: &[String]) -> Result<Vec<Record>> {
        let records = cameras.iter().map(|camera| self.records("camera = ?1", camera));
        Ok(records.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn set_codes(&mut self, records: &[Record]) -> Result<()> {
        for Record { item, code, .. } in records {
            let code = bytes::of_code(code);
            let sql = "UPDATE items SET code = ?2, checksum = ?3 WHERE key = ?1";
            self.execute(sql, params![item.key(), code, checksum::of(item, &code)])?;
        }
        Ok(())
    }

    fn put_visits(&mut self, visits: &[&Visit]) -> Result<()> {
        for visit @ Visit { person, camera, track, start, end } in visits {
            self.remove_visit(visit)?;
            let sql = "INSERT INTO visits VALUES (?, ?, ?, ?, ?)";
            self.execute(sql, params![person, camera, track, start.micros(), end.micros()])?;
        }
        Ok(())
    }

    fn remove_visit(&mut self, Visit { camera, track, start, .. }: &Visit) -> Result<usize> {
        let sql =
            "DELETE FROM visits WHERE (start_time, camera, track) = (?, ?, ?) RETURNING person";
        self.delete(sql, params![start.micros(), camera, track])
    }

    fn remove_visits(&mut self, person: &str) -> Result<usize> {
        self.execute("DELETE FROM visits WHERE person = ?1", [person])
    }

    fn merge_visits(&mut self, from: &str, into: &str) -> Result<usize> {
        self.execute("UPDATE visits SET person = ?2 WHERE person = ?1", [from, into])
    }

    fn expire_visits(&mut self, before: Time) -> Result<usize> {
        self.delete("DELETE FROM visits WHERE end_time < ?1 RETURNING person", [before.micros()])
    }

    fn put_video(&mut self, video: &VideoFile) -> Result<()> {
        let VideoFile { camera, span, path, fps, digest } = video;
        let sql = "INSERT OR REPLACE INTO videos VALUES (?, ?, ?, ?, ?, ?)";
        let (start, end) = (span.start().micros(), span.end().micros());
        self.execute(sql, params![camera, start, end, path, fps, digest]).map(drop)
    }

    fn expire_videos(&mut self, before: Time) -> Result<()> {
        self.execute("DELETE FROM videos WHERE end_time < ?1", [before.micros()]).map(drop)
    }

    fn put_note(&mut self, Note { id, time, text }: &Note) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO notes VALUES (?, ?, ?)";
        self.execute(sql, params![id, time.map(Time::micros), text]).map(drop)
    }

    fn remove_note(&mut self, id: i64) -> Result<()> {
        self.execute("DELETE FROM notes WHERE id = ?1", [id]).map(drop)
    }

    fn expire_notes(&mut self, before: Time) -> Result<()> {
        self.execute("DELETE FROM notes WHERE time < ?1", [before.micros()]).map(drop)
    }

    fn set_retention(&mut self, retention: Option<Duration>) -> Result<()> {
        self.execute("UPDATE gallery SET retention = ?1", [retention.map(bytes::of_duration)])
            .map(drop)
    }

    fn replace_group(&mut self, person: &str, group: Option<&str>) -> Result<Option<String>> {
        let sql = "DELETE FROM person_groups WHERE person = ?1 RETURNING name";
        let before = self.names(sql, person)?.pop();
        if let Some(group) = group {
            self.execute("INSERT INTO person_groups VALUES (?1, ?2)", [person, group])?;
        }
        Ok(before)
    }

    fn counter(&mut self, name: &str) -> Result<Option<i64>> {
        let sql = "SELECT value FROM counters WHERE name = ?1";
        Ok(rows::collect(self.connection, sql, [name], |row| row.get(0).or_fail())?.pop())
    }

    fn raise_counter(&mut self, name: &str, value: i64) -> Result<()> {
        let sql = "INSERT INTO counters VALUES (?1, ?2)
                   ON CONFLICT (name) DO UPDATE SET value = max(value, ?2)";
        self.execute(sql, params![name, value]).map(drop)
    }

    fn people_once_named(&mut self, name: &str) -> Result<Vec<String>> {
        self.names("SELECT person FROM former_names WHERE name = ?1", name)
    }

    fn add_former_name(&mut self, name: &str, person: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO former_names VALUES (?1, ?2)", [name, person]).map(drop)
    }

    fn take_former_names(&mut self, person: &str) -> Result<Vec<String>> {
        self.names("DELETE FROM former_names WHERE person = ?1 RETURNING name", person)
    }

    fn forget_absent_people(&mut self) -> Result<()> {
        for table in ["former_names", "person_groups"] {
            let sql = format!(
                "DELETE FROM {table} WHERE person = ?1
                 AND NOT EXISTS (SELECT 1 FROM items WHERE person = ?1)
                 AND NOT EXISTS (SELECT 1 FROM visits WHERE person = ?1)"
            );
            self.shrunk.iter().try_for_each(|person| self.execute(&sql, [person]).map(drop))?;
        }
        Ok(())
    }
}
