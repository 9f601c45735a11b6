//! The store in PostgreSQL.

mod address;
mod pool;
mod schema;
mod search;
mod tls;
mod writer;

use std::fmt;

use postgres::Row;
use postgres::types::ToSql;
use reid_core::{Result, Samples};

use crate::item::check_name;
use crate::store::sealed::Sealed;
use crate::{Changes, CodeSpace, Edit, Filter, Hit, Item, Record, Search, Store, bytes};
use pool::{OrFail, Pool};
use schema::{FILTER, Schema, filter_values};

/// A store in one schema of a PostgreSQL database with pgvector 0.8 or later.
///
/// Euclidean codes of up to 16,000 numbers are searched in the server. Other codes are kept as
/// bytes, and each search streams all that pass its filter to the client.
///
/// The URL is `postgres://USER:PASSWORD@HOST:PORT/DATABASE`, with these parameters among others:
///
/// | Parameter | Meaning |
/// | --- | --- |
/// | `gallery` | The schema; `reid` by default |
/// | `sslmode` | `disable`; `prefer` (the default) or `require`, which encrypt; `verify-full` |
/// | `sslrootcert` | A PEM file of the authorities to trust, in place of the system's |
///
/// While the server is down, calls fail; when it is back, they work again. Calls block, so async
/// programs must make them from a blocking thread.
pub struct PostgresStore {
    pool: Pool,
    schema: Schema,
}

impl PostgresStore {
    /// Creates a gallery. Fails if its schema already holds one.
    pub fn create(url: &str, space: CodeSpace<'_>, model: &[u8]) -> Result<Self> {
        let pool = Pool::new(url)?;
        let schema =
            pool.run(|client| Schema::create(client, &pool.address.gallery, space, model))?;
        Ok(Self { pool, schema })
    }

    /// Opens a gallery.
    pub fn open(url: &str) -> Result<Self> {
        let pool = Pool::new(url)?;
        let schema = pool.run(|client| Schema::open(client, &pool.address.gallery))?;
        Ok(Self { pool, schema })
    }

    /// `url` without its user, password and settings, for showing to people.
    pub fn redact(url: &str) -> String {
        address::Address::parse(url).map_or_else(|_| "postgres://".into(), |url| url.to_string())
    }

    fn query(&self, sql: &str, values: &[&(dyn ToSql + Sync)]) -> Result<Vec<Row>> {
        self.pool.run(|client| client.query(sql, values).or_fail())
    }
}

impl fmt::Debug for PostgresStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PostgresStore({})", self.pool.address)
    }
}

impl Sealed for PostgresStore {}

impl Store for PostgresStore {
    fn fingerprint(&self) -> &str {
        &self.schema.header.fingerprint
    }

    fn model(&self) -> Result<Vec<u8>> {
        let sql = format!("SELECT bytes FROM {}.model", self.schema.name);
        self.pool.run(|client| client.query_one(&sql, &[]).and_then(|row| row.try_get(0)).or_fail())
    }

    fn set_model(&self, space: CodeSpace<'_>, model: &[u8]) -> Result<()> {
        self.schema.header.check(space)?;
        self.query(&format!("UPDATE {}.model SET bytes = $1", self.schema.name), &[&model])?;
        Ok(())
    }

    fn write(&self, space: CodeSpace<'_>, edits: &[Edit]) -> Result<Changes> {
        self.schema.header.check_edits(space, edits)?;
        self.pool.run(|client| writer::write(client, &self.schema, space, edits))
    }

    fn search(
        &self,
        space: CodeSpace<'_>,
        queries: &[Samples<'_>],
        search: &Search,
    ) -> Result<Vec<Vec<Hit>>> {
        self.schema.header.check_search(space, queries, search)?;
        self.pool.run(|client| search::search(client, &self.schema, space, queries, search))
    }

    fn count(&self, filter: &Filter) -> Result<usize> {
        filter.check()?;
        let name = &self.schema.name;
        let (sql, values) = if filter.admits_all() {
            (format!("SELECT items FROM {name}.gallery"), Vec::new())
        } else {
            (format!("SELECT count(*) FROM {name}.items WHERE {FILTER}"), filter_values(filter))
        };
        let count: i64 = self.pool.run(|client| {
            client.query_one(&sql, &values).and_then(|row| row.try_get(0)).or_fail()
        })?;
        Ok(count as usize)
    }

    fn items(&self, filter: &Filter) -> Result<Vec<Item>> {
        filter.check()?;
        let name = &self.schema.name;
        let sql = format!(
            "SELECT key, person, camera, time FROM {name}.items WHERE {FILTER} ORDER BY key"
        );
        self.query(&sql, &filter_values(filter))?.iter().map(schema::item).collect()
    }

    fn get(&self, key: &str) -> Result<Option<Record>> {
        check_name("key", key)?;
        let name = &self.schema.name;
        let sql = format!(
            "SELECT key, person, camera, time, code, crop FROM {name}.items WHERE key = $1"
        );
        let Some(row) = self.query(&sql, &[&key])?.pop() else { return Ok(None) };
        let crop = row.try_get::<_, Option<&[u8]>>(5).or_fail()?.map(bytes::to_crop).transpose()?;
        Ok(Some(self.schema.record(&row)?.with_crop(crop)))
    }

    fn build_hnsw(&self) -> Result<()> {
        let Schema { name, header, .. } = &self.schema;
        let (kind, dim) = (self.schema.hnsw_type()?, header.dim);
        let sql = format!(
            "CREATE INDEX IF NOT EXISTS items_by_code ON {name}.items
             USING hnsw ((code::{kind}({dim})) {kind}_l2_ops); ANALYZE {name}.items"
        );
        self.pool.run(|client| client.batch_execute(&sql).or_fail())
    }
}
