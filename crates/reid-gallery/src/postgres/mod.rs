//! The store in PostgreSQL.

mod access;
mod address;
mod check;
mod cluster;
mod connector;
mod hnsw;
mod passfile;
mod pool;
mod schema;
mod search;
mod settings;
mod tables;
mod tls;
mod transaction;
mod verifier;
mod writer;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use reid_core::{Context, Error, Result, Samples};
use tokio_postgres::Row;
use tokio_postgres::types::Type;

use crate::edit::erase_somebody;
use crate::item::check_name;
use crate::store::{Header, sealed::Sealed};
use crate::{
    Changes, CodeSpace, Edit, Filter, Hit, Item, Note, Recoding, Record, Search, Store, VideoFile,
    Visit, bytes,
};
use cluster::{Cluster, Turn};
use connector::OrFail;
use hnsw::Hnsw;
use pool::Pool;
use search::Searcher;
use tables::{FILTER, ITEM, Tables, VISIT_FILTER, filter_values};
use transaction::{Transaction, Value};
use writer::SqlWriter;

/// A store in one schema of a PostgreSQL database with pgvector 0.8 or later.
///
/// Euclidean codes of up to 16,000 numbers are searched in the server. Other codes are kept as
/// bytes, and each search streams all that pass its filter to the client.
///
/// The address is a URL, `postgres://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE`, or words such as
/// `host=HOST dbname=DATABASE`. It takes libpq's settings, variables and files, and these:
///
/// | Setting | Meaning |
/// | --- | --- |
/// | `gallery` | The schema; `reid` by default |
/// | `timeout` | Seconds until a server that neither answers nor works is given up; 30 by default |
/// | `connections` | The most that the store holds; 10 by default |
/// | `shards` | Spreads a new gallery over the workers of a Citus cluster, in this many parts |
///
/// While the server is down, calls fail; when it is back, they work again. Calls block, so async
/// programs must make them from a blocking thread.
pub struct PostgresStore {
    pool: Pool,
    header: Header,
    cluster: Option<Cluster>,
    needs_upgrade: AtomicBool,
    warnings: Vec<String>,
}

impl PostgresStore {
    /// Creates a gallery. Fails if its schema already holds one.
    pub fn create(url: &str, space: CodeSpace<'_>, model: &[u8]) -> Result<Self> {
        writer::check_size(model)?;
        let pool = Pool::new(url)?;
        schema::create(&pool, space, model).map_err(|error| error.at(pool.address()))?;
        Self::start(pool)
    }

    /// Opens a gallery. An older schema stays as it is until the first write.
    pub fn open(url: &str) -> Result<Self> {
        Self::start(Pool::new(url)?)
    }

    /// `url` without its user, password and settings, for showing to people.
    pub fn redact(url: &str) -> String {
        address::Address::parse(url).map_or_else(|_| "postgres://".into(), |url| url.to_string())
    }

    fn start(pool: Pool) -> Result<Self> {
        let (Tables { header, cluster, version, .. }, warnings) =
            schema::open(&pool).map_err(|error| error.at(pool.address()))?;
        let needs_upgrade = AtomicBool::new(version < tables::VERSION);
        Ok(Self { pool, header, cluster, needs_upgrade, warnings })
    }

    /// Queries a table that came with `version`. In `sql`, `{}` stands for the gallery's schema.
    fn list<T>(
        &self,
        version: i32,
        sql: &str,
        values: &[Value<'_>],
        read: fn(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.read_loosely(&Context::new(), |transaction, tables| {
            if tables.version < version {
                return Ok(Vec::new());
            }
            transaction.query(&sql.replace("{}", &tables.name), values)?.iter().map(read).collect()
        })
    }
}

impl fmt::Debug for PostgresStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PostgresStore({})", self.pool.address())
    }
}

impl Sealed for PostgresStore {}

impl Store for PostgresStore {
    fn fingerprint(&self) -> &str {
        &self.header.fingerprint
    }

    fn model(&self) -> Result<Vec<u8>> {
        self.read_loosely(&Context::new(), |transaction, Tables { name, .. }| {
            transaction
                .query_one(&format!("SELECT bytes FROM {name}.model"), &[])?
                .try_get(0)
                .or_fail()
        })
    }

    fn revision(&self) -> Result<i64> {
        self.read_loosely(&Context::new(), |_, tables| Ok(tables.revision))
    }

    fn replace_model(
        &self,
        space: CodeSpace<'_>,
        old: &[u8],
        model: &[u8],
        recoding: &Recoding,
    ) -> Result<Option<Vec<String>>> {
        self.header.check(space).and(recoding.check(space)).and(writer::check_size(model))?;
        self.change(&Context::new(), &Turn::Alone, |transaction, tables| {
            SqlWriter::new(transaction, tables)?.replace_model(space, old, model, recoding)
        })
    }

    fn write(&self, space: CodeSpace<'_>, edits: &[Edit], cx: &Context) -> Result<Changes> {
        self.header.check_edits(space, edits)?;
        let changes = self.change(cx, &Turn::of(edits), |transaction, tables| {
            SqlWriter::new(transaction, tables)?.write(space, edits, cx)
        })?;
        // A rewrite would stop a whole cluster, so there the administrator chooses the moment.
        if erase_somebody(edits) && self.cluster.is_none() {
            let state = "the write is done, but traces of the person remain until a scrub succeeds";
            self.scrub(cx).map_err(|error| error.at(state))?;
        }
        Ok(changes)
    }

    fn search(
        &self,
        space: CodeSpace<'_>,
        queries: &[Samples<'_>],
        search: &Search,
        cx: &Context,
    ) -> Result<Vec<Vec<Hit>>> {
        self.header.check_search(space, queries, search)?;
        self.read(cx, |transaction, tables| {
            space.check_revision(tables.revision)?;
            Searcher { transaction, tables, search }.run(space, queries, cx)
        })
    }

    fn count(&self, filter: &Filter) -> Result<usize> {
        filter.check()?;
        let count = self.read(&Context::new(), |transaction, tables| {
            if filter.admits_all() {
                return tables.count(transaction);
            }
            let sql = format!("SELECT count(*) FROM {} WHERE {FILTER}", tables.items());
            transaction.query_one(&sql, &filter_values(filter))?.try_get(0).or_fail()
        })?;
        Ok(count as usize)
    }

    fn items(&self, filter: &Filter) -> Result<Vec<Item>> {
        filter.check()?;
        self.read(&Context::new(), |transaction, tables| {
            let sql = format!("SELECT {ITEM} FROM {} WHERE {FILTER} ORDER BY key", tables.items());
            transaction.query(&sql, &filter_values(filter))?.iter().map(tables::item).collect()
        })
    }

    fn records(&self, filter: &Filter) -> Result<Vec<Record>> {
        filter.check()?;
        self.read(&Context::new(), |transaction, tables| {
            let (columns, items) = (tables.record_columns(), tables.items());
            let sql = format!("SELECT {columns} FROM {items} WHERE {FILTER} ORDER BY key");
            transaction
                .query(&sql, &filter_values(filter))?
                .iter()
                .map(|row| tables.record(row))
                .collect()
        })
    }

    fn visits(&self, filter: &Filter) -> Result<Vec<Visit>> {
        filter.check()?;
        let sql = format!(
            "SELECT * FROM {{}}.visits WHERE {VISIT_FILTER} ORDER BY start_time, camera, track"
        );
        self.list(2, &sql, &filter_values(filter)[..5], tables::visit)
    }

    fn counters(&self) -> Result<BTreeMap<String, i64>> {
        self.list(2, "SELECT name, value FROM {}.counters", &[], tables::pair)
            .map(BTreeMap::from_iter)
    }

    fn groups(&self) -> Result<BTreeMap<String, String>> {
        let sql = "SELECT person, name FROM {}.person_groups";
        self.list(3, sql, &[], tables::pair).map(BTreeMap::from_iter)
    }

    fn videos(&self) -> Result<Vec<VideoFile>> {
        self.list(3, "SELECT * FROM {}.videos ORDER BY start_time, camera", &[], tables::video)
    }

    fn notes(&self) -> Result<Vec<Note>> {
        self.list(4, "SELECT * FROM {}.notes ORDER BY id", &[], tables::note)
    }

    fn retention(&self) -> Result<Option<Duration>> {
        self.read_loosely(&Context::new(), |_, tables| Ok(tables.retention.map(bytes::to_duration)))
    }

    fn get(&self, key: &str) -> Result<Option<Record>> {
        check_name("key", key)?;
        self.read(&Context::new(), |transaction, tables| {
            let (columns, items) = (tables.record_columns(), tables.items());
            let sql = format!("SELECT {columns}, crop FROM {items} WHERE key = $1");
            let Some(row) = transaction.query(&sql, &[(&key, Type::TEXT)])?.pop() else {
                return Ok(None);
            };
            let crop: Option<&[u8]> = row.try_get("crop").or_fail()?;
            Ok(Some(tables.record(&row)?.with_crop(crop.map(bytes::to_crop).transpose()?)))
        })
    }

    fn former_names(&self) -> Result<Vec<(String, String)>> {
        self.list(
            2,
            "SELECT name, person FROM {}.former_names ORDER BY name, person",
            &[],
            tables::pair,
        )
    }

    fn scrub(&self, cx: &Context) -> Result<()> {
        let schema = self.change(cx, &Turn::Alone, |_, tables| Ok(tables.name.clone()))?;
        let tables = ["items", "visits", "former_names", "person_groups", "notes", "model"];
        let sql = format!("VACUUM FULL {}", tables.map(|own| format!("{schema}.{own}")).join(", "));
        let rewritten = Transaction::autocommit(&self.pool, cx).and_then(|mut own| own.run(&sql));
        rewritten.map_err(|error| error.at(self.pool.address()))
    }

    fn check(&self, cx: &Context) -> Result<Vec<Error>> {
        check::check(self, cx)
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn build_hnsw(&self, cx: &Context) -> Result<()> {
        self.change(cx, &Turn::Alone, |transaction, tables| Hnsw::of(tables)?.build(transaction))
    }
}
