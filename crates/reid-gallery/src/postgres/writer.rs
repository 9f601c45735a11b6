//! Edits as SQL.

use std::collections::BTreeSet;
use std::time::Duration;

use reid_core::{Context, Error, ErrorKind, Result, Time};
use tokio_postgres::types::{ToSql, Type};

use super::connector::OrFail;
use super::hnsw::{self, Hnsw};
use super::tables::{ITEM, Tables, VERSION};
use super::transaction::{Transaction, Value};
use crate::edit::need_current_model;
use crate::writer::{Writer, apply};
use crate::{
    Changes, CodeSpace, Edit, Item, Note, Recoding, Record, VideoFile, Visit, bytes, checksum,
};

/// Numbers of codes that one statement replaces.
const RECODED_NUMBERS: usize = 1 << 20;

/// PostgreSQL drops a connection that sends a message of 1 GiB.
const MAX_MODEL_BYTES: usize = 1_000_000_000;

pub(super) fn check_size(model: &[u8]) -> Result<()> {
    if model.len() > MAX_MODEL_BYTES {
        return Err(Error::new(
            ErrorKind::LimitExceeded,
            "the model is over PostgreSQL's limit of 1 GB",
        ));
    }
    Ok(())
}

/// Edits inside an open transaction.
pub(super) struct SqlWriter<'a, 'pool> {
    transaction: &'a mut Transaction<'pool>,
    tables: &'a Tables,
    /// The people who have lost an item or a visit.
    shrunk: BTreeSet<String>,
}

impl<'a, 'pool> SqlWriter<'a, 'pool> {
    pub(super) fn new(transaction: &'a mut Transaction<'pool>, tables: &'a Tables) -> Result<Self> {
        if tables.version < VERSION {
            let message = "the gallery was replaced by one of an older version; open it again";
            return Err(Error::new(ErrorKind::Storage, message));
        }
        Ok(Self { transaction, tables, shrunk: BTreeSet::new() })
    }

    pub(super) fn write(
        mut self,
        space: CodeSpace<'_>,
        edits: &[Edit],
        cx: &Context,
    ) -> Result<Changes> {
        if need_current_model(edits) {
            space.check_revision(self.tables.revision)?;
        }
        let changes = apply(&mut self, space, edits, cx)?;
        let growth = changes.added() as i64 - changes.removed() as i64;
        self.tables.add_to_count(self.transaction, growth)?;
        Ok(changes)
    }

    pub(super) fn replace_model(
        mut self,
        space: CodeSpace<'_>,
        old: &[u8],
        model: &[u8],
        recoding: &Recoding,
    ) -> Result<Option<Vec<String>>> {
        if self.execute("SELECT 1 FROM {}.model WHERE bytes = $1", &[(&old, Type::BYTEA)])? == 0 {
            return Ok(None);
        }
        space.check_revision(self.tables.revision)?;
        let missed = recoding.apply(&mut self)?;
        if missed.is_empty() {
            let revision = recoding.next_revision(space);
            self.execute("UPDATE {}.model SET bytes = $1", &[(&model, Type::BYTEA)])?;
            self.execute("UPDATE {}.gallery SET revision = $1", &[(&revision, Type::INT8)])?;
        }
        Ok(Some(missed))
    }

    /// In `sql`, `{}` stands for the gallery's schema.
    fn execute(&mut self, sql: &str, values: &[Value<'_>]) -> Result<usize> {
        self.transaction.execute(&sql.replace("{}", &self.tables.name), values)
    }

    /// The first column of each row, where it is not null, and the number of rows.
    fn names(&mut self, sql: &str, values: &[Value<'_>]) -> Result<(Vec<String>, usize)> {
        let rows = self.transaction.query(&sql.replace("{}", &self.tables.name), values)?;
        let names = rows.iter().filter_map(|row| row.try_get(0).or_fail().transpose());
        Ok((names.collect::<Result<_>>()?, rows.len()))
    }

    /// `rows` is a table and a condition.
    fn delete(&mut self, rows: &str, values: &[Value<'_>]) -> Result<usize> {
        let (people, removed) =
            self.names(&format!("DELETE FROM {{}}.{rows} RETURNING person"), values)?;
        self.shrunk.extend(people);
        Ok(removed)
    }

    fn records(&mut self, condition: &str, value: Value<'_>) -> Result<Vec<Record>> {
        let (columns, items) = (self.tables.record_columns(), self.tables.items());
        let sql = format!("SELECT {columns} FROM {items} WHERE {condition} ORDER BY id");
        self.transaction.query(&sql, &[value])?.iter().map(|row| self.tables.record(row)).collect()
    }

    /// The codes of `records` as one value, which must be `$1`.
    fn codes(&mut self, records: &[&Record]) -> Result<Codes> {
        if let Ok(index) = Hnsw::of(self.tables)
            && let Some(record) = records.iter().find(|record| !index.can_hold(record.code()))
            && index.exists(self.transaction)?
        {
            return Err(hnsw::overflow().at(format!("item {:?}", record.item.key())));
        }
        let each = Vec::from_iter(records.iter().map(|record| bytes::of_code(record.code())));
        let checksums =
            records.iter().zip(&each).map(|(r, code)| checksum::of(&r.item, code)).collect();
        let (dim, pgvector) = (self.tables.header.dim, &self.tables.pgvector);
        Ok(if self.tables.is_vector {
            let numbers = Vec::from_iter(records.iter().flat_map(|record| record.code()).copied());
            let nth = format!("($1)[(n - 1) * {dim} + 1 : n * {dim}]::{pgvector}.vector");
            Codes { value: Box::new(numbers), kind: Type::FLOAT4_ARRAY, nth, checksums }
        } else {
            let nth =
                format!("substr($1, ((n - 1) * {0} + 1)::integer, {0})", dim * size_of::<f32>());
            Codes { value: Box::new(each.concat()), kind: Type::BYTEA, nth, checksums }
        })
    }
}

struct Codes {
    value: Box<dyn ToSql + Sync>,
    kind: Type,
    /// SQL for the code of row `n`, counted from 1.
    nth: String,
    checksums: Vec<i64>,
}

impl Writer for SqlWriter<'_, '_> {
    fn put(&mut self, records: &[&Record]) -> Result<usize> {
        let items = || records.iter().map(|record| &record.item);
        let keys: Vec<_> = items().map(Item::key).collect();
        let people: Vec<_> = items().map(Item::person).collect();
        let cameras: Vec<_> = items().map(Item::camera).collect();
        let times: Vec<_> = items().map(|item| item.micros).collect();
        let tracks: Vec<_> = items().map(Item::track).collect();
        let crops = records.iter().map(|record| record.crop().map(bytes::of_crop).transpose());
        let crops = crops.collect::<Result<Vec<_>>>()?;
        let Codes { value, kind, nth, checksums } = self.codes(records)?;
        let replaced = self.remove(&keys)?;
        let sql = format!(
            "INSERT INTO {{}}.items ({ITEM}, checksum, crop, code) SELECT {ITEM}, checksum, crop, {nth}
             FROM unnest($2, $3, $4, $5, $6, $7, $8) WITH ORDINALITY AS new ({ITEM}, checksum, crop, n)"
        );
        let values: [Value<'_>; 8] = [
            (&*value, kind),
            (&keys, Type::TEXT_ARRAY),
            (&people, Type::TEXT_ARRAY),
            (&cameras, Type::TEXT_ARRAY),
            (&times, Type::INT8_ARRAY),
            (&tracks, Type::TEXT_ARRAY),
            (&checksums, Type::INT8_ARRAY),
            (&crops, Type::BYTEA_ARRAY),
        ];
        self.execute(&sql, &values)?;
        Ok(replaced)
    }

    fn remove(&mut self, keys: &[&str]) -> Result<usize> {
        self.delete("items WHERE key = ANY($1)", &[(&keys, Type::TEXT_ARRAY)])
    }

    fn remove_person(&mut self, person: &str) -> Result<usize> {
        self.execute("DELETE FROM {}.items WHERE person = $1", &[(&person, Type::TEXT)])
    }

    fn merge(&mut self, from: &str, into: &str) -> Result<usize> {
        let sql = "UPDATE {}.items SET person = $2, checksum = (checksum + $3) & 4294967295
                   WHERE person = $1";
        let shift = checksum::of_merge(from, into);
        self.execute(sql, &[(&from, Type::TEXT), (&into, Type::TEXT), (&shift, Type::INT8)])
    }

    fn expire(&mut self, before: Time) -> Result<usize> {
        if let Some(cluster) = &self.tables.cluster {
            cluster.lock_expiry(self.transaction)?;
        }
        self.delete("items WHERE time < $1", &[(&before.micros(), Type::INT8)])
    }

    fn views(&mut self, person: &str) -> Result<Vec<Record>> {
        self.records("person = $1", (&person, Type::TEXT))
    }

    fn seen_by(&mut self, cameras: &[String]) -> Result<Vec<Record>> {
        self.records("camera = ANY($1)", (&cameras, Type::TEXT_ARRAY))
    }

    fn set_codes(&mut self, records: &[Record]) -> Result<()> {
        for part in records.chunks(RECODED_NUMBERS.div_ceil(self.tables.header.dim)) {
            let keys = Vec::from_iter(part.iter().map(|record| record.item.key()));
            let Codes { value, kind, nth, checksums } = self.codes(&Vec::from_iter(part))?;
            let sql = format!(
                "UPDATE {{}}.items SET code = {nth}, checksum = new.checksum
                 FROM unnest($2, $3) WITH ORDINALITY AS new (key, checksum, n)
                 WHERE items.key = new.key"
            );
            self.execute(
                &sql,
                &[(&*value, kind), (&keys, Type::TEXT_ARRAY), (&checksums, Type::INT8_ARRAY)],
            )?;
        }
        Ok(())
    }

    fn put_visits(&mut self, visits: &[&Visit]) -> Result<()> {
        let [people, cameras, tracks] = [Visit::person, Visit::camera, Visit::track]
            .map(|name| Vec::from_iter(visits.iter().copied().map(name)));
        let (starts, ends): (Vec<_>, Vec<_>) =
            visits.iter().map(|visit| (visit.start.micros(), visit.end.micros())).unzip();
        let values: [Value<'_>; 5] = [
            (&starts, Type::INT8_ARRAY),
            (&cameras, Type::TEXT_ARRAY),
            (&tracks, Type::TEXT_ARRAY),
            (&people, Type::TEXT_ARRAY),
            (&ends, Type::INT8_ARRAY),
        ];
        let replaced =
            "visits WHERE (start_time, camera, track) IN (SELECT * FROM unnest($1, $2, $3))";
        self.delete(replaced, &values[..3])?;
        let sql = "INSERT INTO {}.visits (start_time, camera, track, person, end_time)
                   SELECT * FROM unnest($1, $2, $3, $4, $5)";
        self.execute(sql, &values).map(drop)
    }

    fn remove_visit(&mut self, visit: &Visit) -> Result<usize> {
        let (start, camera, track) = (visit.start.micros(), visit.camera(), visit.track());
        self.delete(
            "visits WHERE (start_time, camera, track) = ($1, $2, $3)",
            &[(&start, Type::INT8), (&camera, Type::TEXT), (&track, Type::TEXT)],
        )
    }

    fn remove_visits(&mut self, person: &str) -> Result<usize> {
        self.execute("DELETE FROM {}.visits WHERE person = $1", &[(&person, Type::TEXT)])
    }

    fn merge_visits(&mut self, from: &str, into: &str) -> Result<usize> {
        let sql = "UPDATE {}.visits SET person = $2 WHERE person = $1";
        self.execute(sql, &[(&from, Type::TEXT), (&into, Type::TEXT)])
    }

    fn expire_visits(&mut self, before: Time) -> Result<usize> {
        self.delete("visits WHERE end_time < $1", &[(&before.micros(), Type::INT8)])
    }

    fn put_video(&mut self, video: &VideoFile) -> Result<()> {
        let (start, end) = (video.span.start().micros(), video.span.end().micros());
        let sql = "INSERT INTO {}.videos VALUES ($1, $2, $3, $4, $5, $6)
                   ON CONFLICT (start_time, camera) DO UPDATE
                   SET (end_time, path, fps, digest) = ($3, $4, $5, $6)";
        let values: [Value<'_>; 6] = [
            (&video.camera, Type::TEXT),
            (&start, Type::INT8),
            (&end, Type::INT8),
            (&video.path, Type::TEXT),
            (&video.fps, Type::FLOAT8),
            (&video.digest, Type::TEXT),
        ];
        self.execute(sql, &values).map(drop)
    }

    fn expire_videos(&mut self, before: Time) -> Result<()> {
        let sql = "DELETE FROM {}.videos WHERE end_time < $1";
        self.execute(sql, &[(&before.micros(), Type::INT8)]).map(drop)
    }

    fn put_note(&mut self, Note { id, time, text }: &Note) -> Result<()> {
        let sql = "INSERT INTO {}.notes VALUES ($1, $2, $3)
                   ON CONFLICT (id) DO UPDATE SET (time, text) = ($2, $3)";
        let micros = time.map(Time::micros);
        self.execute(sql, &[(id, Type::INT8), (&micros, Type::INT8), (text, Type::TEXT)]).map(drop)
    }

    fn remove_note(&mut self, id: i64) -> Result<()> {
        self.execute("DELETE FROM {}.notes WHERE id = $1", &[(&id, Type::INT8)]).map(drop)
    }

    fn expire_notes(&mut self, before: Time) -> Result<()> {
        let sql = "DELETE FROM {}.notes WHERE time < $1";
        self.execute(sql, &[(&before.micros(), Type::INT8)]).map(drop)
    }

    fn set_retention(&mut self, retention: Option<Duration>) -> Result<()> {
        let micros = retention.map(bytes::of_duration);
        self.execute("UPDATE {}.gallery SET retention = $1", &[(&micros, Type::INT8)]).map(drop)
    }

    fn replace_group(&mut self, person: &str, group: Option<&str>) -> Result<Option<String>> {
        let sql = "DELETE FROM {}.person_groups WHERE person = $1 RETURNING name";
        let before = self.names(sql, &[(&person, Type::TEXT)])?.0.pop();
        if let Some(group) = group {
            let sql = "INSERT INTO {}.person_groups VALUES ($1, $2)";
            self.execute(sql, &[(&person, Type::TEXT), (&group, Type::TEXT)])?;
        }
        Ok(before)
    }

    fn counter(&mut self, name: &str) -> Result<Option<i64>> {
        let sql = format!("SELECT value FROM {}.counters WHERE name = $1", self.tables.name);
        let row = self.transaction.query(&sql, &[(&name, Type::TEXT)])?.pop();
        row.map(|row| row.try_get(0).or_fail()).transpose()
    }

    fn raise_counter(&mut self, name: &str, value: i64) -> Result<()> {
        let sql = "INSERT INTO {}.counters VALUES ($1, $2)
                   ON CONFLICT (name) DO UPDATE SET value = greatest(counters.value, $2)";
        self.execute(sql, &[(&name, Type::TEXT), (&value, Type::INT8)]).map(drop)
    }

    fn people_once_named(&mut self, name: &str) -> Result<Vec<String>> {
        Ok(self
            .names("SELECT person FROM {}.former_names WHERE name = $1", &[(&name, Type::TEXT)])?
            .0)
    }

    fn add_former_name(&mut self, name: &str, person: &str) -> Result<()> {
        let sql = "INSERT INTO {}.former_names (name, person) SELECT $1, $2
                   WHERE NOT EXISTS (SELECT FROM {}.former_names WHERE name = $1 AND person = $2)";
        self.execute(sql, &[(&name, Type::TEXT), (&person, Type::TEXT)]).map(drop)
    }

    fn take_former_names(&mut self, person: &str) -> Result<Vec<String>> {
        let sql = "DELETE FROM {}.former_names WHERE person = $1 RETURNING name";
        Ok(self.names(sql, &[(&person, Type::TEXT)])?.0)
    }

    fn forget_absent_people(&mut self) -> Result<()> {
        let shrunk = Vec::from_iter(std::mem::take(&mut self.shrunk));
        if shrunk.is_empty() {
            return Ok(());
        }
        let sql = "SELECT person FROM {}.former_names WHERE person = ANY($1)
                   UNION SELECT person FROM {}.person_groups WHERE person = ANY($1)";
        for person in self.names(sql, &[(&shrunk, Type::TEXT_ARRAY)])?.0 {
            // Of two writers who each remove one of the last two items, the second must see both.
            if let Some(cluster) = &self.tables.cluster {
                cluster.lock_people(self.transaction, &[&person])?;
            }
            let sql = |table| format!("SELECT person FROM {{}}.{table} WHERE person = $1 LIMIT 1");
            let mut count =
                |table| Ok::<_, Error>(self.names(&sql(table), &[(&person, Type::TEXT)])?.1);
            if count("visits")? == 0 && count("items")? == 0 {
                self.take_former_names(&person)?;
                self.replace_group(&person, None)?;
            }
        }
        Ok(())
    }
}
