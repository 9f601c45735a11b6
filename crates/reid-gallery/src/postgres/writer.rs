//! Edits as SQL.

use pgvector::Vector;
use postgres::types::ToSql;
use postgres::{Client, IsolationLevel, Transaction};
use reid_core::{Error, ErrorKind, Result};

use super::pool::OrFail;
use super::schema::Schema;
use crate::edit::{Writer, apply};
use crate::{Changes, CodeSpace, Edit, Item, Record, bytes};

pub(super) fn write(
    client: &mut Client,
    schema: &Schema,
    space: CodeSpace<'_>,
    edits: &[Edit],
) -> Result<Changes> {
    // At a stricter level a writer that waited for the lock would fail instead of going next.
    let transaction = client.build_transaction().isolation_level(IsolationLevel::ReadCommitted);
    let mut writer = SqlWriter { transaction: transaction.start().or_fail()?, schema };
    let name = &schema.name;
    let take_turn = format!("SELECT FROM {name}.gallery WHERE fingerprint = $1 FOR UPDATE");
    if writer.execute(&take_turn, &[&space.fingerprint])? == 0 {
        let message = "the gallery was replaced by one of another model; open it again";
        return Err(Error::new(ErrorKind::ModelMismatch, message));
    }
    let changes = apply(&mut writer, space, edits)?;
    let growth = changes.added() as i64 - changes.removed() as i64;
    writer.execute(&format!("UPDATE {name}.gallery SET items = items + $1"), &[&growth])?;
    let unknown = "the commit was not confirmed, so the write may or may not have been made";
    writer.transaction.commit().or_fail().map_err(|error| error.at(unknown))?;
    Ok(changes)
}

struct SqlWriter<'a> {
    transaction: Transaction<'a>,
    schema: &'a Schema,
}

impl SqlWriter<'_> {
    fn execute(&mut self, sql: &str, values: &[&(dyn ToSql + Sync)]) -> Result<usize> {
        Ok(self.transaction.execute(sql, values).or_fail()? as usize)
    }

    fn delete(&mut self, condition: &str, value: &(dyn ToSql + Sync)) -> Result<usize> {
        self.execute(&format!("DELETE FROM {}.items WHERE {condition}", self.schema.name), &[value])
    }
}

impl Writer for SqlWriter<'_> {
    fn put(&mut self, records: &[&Record]) -> Result<usize> {
        let items = || records.iter().map(|record| &record.item);
        let keys: Vec<_> = items().map(Item::key).collect();
        let people: Vec<_> = items().map(Item::person).collect();
        let cameras: Vec<_> = items().map(Item::camera).collect();
        let times: Vec<_> = items().map(|item| item.micros).collect();
        let crops: Vec<_> =
            records.iter().map(|record| record.crop().map(bytes::of_crop)).collect();
        let codes = records.iter().map(|record| record.code());
        let (code_type, codes): (_, Box<dyn ToSql + Sync>) = if self.schema.is_vector {
            ("vector", Box::new(Vec::from_iter(codes.map(|code| Vector::from(code.to_vec())))))
        } else {
            ("bytea", Box::new(Vec::from_iter(codes.map(bytes::of_code))))
        };
        let replaced = self.remove(&keys)?;
        let sql = format!(
            "INSERT INTO {}.items (key, person, camera, time, code, crop) SELECT * FROM unnest(
                $1::text[], $2::text[], $3::text[], $4::bigint[], $5::{code_type}[], $6::bytea[])",
            self.schema.name
        );
        self.execute(&sql, &[&keys, &people, &cameras, &times, &*codes, &crops])?;
        Ok(replaced)
    }

    fn remove(&mut self, keys: &[&str]) -> Result<usize> {
        self.delete("key = ANY($1)", &keys)
    }

    fn remove_person(&mut self, person: &str) -> Result<usize> {
        self.delete("person = $1", &person)
    }

    fn merge(&mut self, from: &str, into: &str) -> Result<usize> {
        let sql = format!("UPDATE {}.items SET person = $2 WHERE person = $1", self.schema.name);
        self.execute(&sql, &[&from, &into])
    }

    fn expire(&mut self, before: i64) -> Result<usize> {
        self.delete("time < $1", &before)
    }

    fn views(&mut self, person: &str) -> Result<Vec<Record>> {
        let sql = format!(
            "SELECT key, person, camera, time, code FROM {}.items WHERE person = $1 ORDER BY id",
            self.schema.name
        );
        let rows = self.transaction.query(&sql, &[&person]).or_fail()?;
        rows.iter().map(|row| self.schema.record(row)).collect()
    }
}
