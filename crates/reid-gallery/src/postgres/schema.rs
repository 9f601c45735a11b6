//! A gallery's tables, and how their rows are read.

use pgvector::Vector;
use postgres::error::SqlState;
use postgres::types::ToSql;
use postgres::{Client, Row};
use reid_core::{Error, ErrorKind, Result};

use super::pool::OrFail;
use crate::store::Header;
use crate::{CodeSpace, Filter, Item, Record, bytes};

const VERSION: i32 = 1;

/// pgvector's limits: on a `vector` column, and on an HNSW index of `vector` and of `halfvec`.
const MAX_VECTOR_DIM: usize = 16_000;
const MAX_HNSW_DIM: usize = 2000;
const MAX_HALF_HNSW_DIM: usize = 4000;

/// Names the advisory lock under which galleries are created.
const CREATION_LOCK: i64 = u32::from_be_bytes(*b"reid") as i64;

/// The condition for [`filter_values`]. The server plans each query with the values in hand.
pub(super) const FILTER: &str = "(cardinality($1::text[]) = 0 OR camera = ANY($1))
    AND (cardinality($2::text[]) = 0 OR camera IS NULL OR camera <> ALL($2))
    AND ($3::text IS NULL OR person = $3)
    AND ($4::bigint IS NULL OR time >= $4) AND ($5::bigint IS NULL OR time < $5)";

pub(super) fn filter_values(filter: &Filter) -> Vec<&(dyn ToSql + Sync)> {
    let Filter { cameras, excluded_cameras, person, since, before } = filter;
    vec![cameras, excluded_cameras, person, since, before]
}

pub(super) struct Schema {
    /// Quoted for SQL.
    pub(super) name: String,
    pub(super) header: Header,
    /// Whether codes are pgvector's `vector`, which the server can search, or plain bytes.
    pub(super) is_vector: bool,
}

impl Schema {
    pub(super) fn create(
        client: &mut Client,
        gallery: &str,
        space: CodeSpace<'_>,
        model: &[u8],
    ) -> Result<Self> {
        let is_vector = space.is_euclidean() && space.dim() <= MAX_VECTOR_DIM;
        let schema = Self { name: format!("\"{gallery}\""), header: Header::of(space)?, is_vector };
        let (name, dim) = (&schema.name, space.dim());
        let mut transaction = client.transaction().or_fail()?;
        transaction.execute("SELECT pg_advisory_xact_lock($1)", &[&CREATION_LOCK]).or_fail()?;
        if is_vector {
            let enabled = transaction.batch_execute("CREATE EXTENSION IF NOT EXISTS vector");
            let advice = "install pgvector and run `CREATE EXTENSION vector` as a superuser";
            enabled.or_fail().map_err(|error| error.at(advice))?;
        }
        let code = if is_vector { format!("vector({dim})") } else { "bytea".to_owned() };
        let tables = include_str!("schema.sql").replace("{schema}", name).replace("{code}", &code);
        // `CREATE SCHEMA IF NOT EXISTS` needs the right to create one even where it exists.
        let find = "SELECT FROM pg_namespace WHERE nspname = $1::text";
        if transaction.query_opt(find, &[&gallery]).or_fail()?.is_none() {
            transaction.batch_execute(&format!("CREATE SCHEMA {name}")).or_fail()?;
        }
        transaction.batch_execute(&tables).or_fail()?;
        let sql = format!("INSERT INTO {name}.gallery VALUES ($1, $2, $3, $4, 0)");
        let (fingerprint, dim) = (space.fingerprint, dim as i64);
        transaction.execute(&sql, &[&VERSION, &fingerprint, &dim, &is_vector]).or_fail()?;
        transaction
            .execute(&format!("INSERT INTO {name}.model VALUES ($1)"), &[&model])
            .or_fail()?;
        transaction.commit().or_fail()?;
        Ok(schema)
    }

    pub(super) fn open(client: &mut Client, gallery: &str) -> Result<Self> {
        let name = format!("\"{gallery}\"");
        let found = client.query_one(&format!("SELECT * FROM {name}.gallery"), &[]);
        if found.as_ref().is_err_and(|error| error.code() == Some(&SqlState::UNDEFINED_TABLE)) {
            return Err(Error::new(ErrorKind::NotFound, "there is no such gallery"));
        }
        let row = found.or_fail()?;
        let foreign = |_| Error::new(ErrorKind::Damaged, "this schema is not a gallery");
        let version: i32 = row.try_get("version").map_err(foreign)?;
        if version > VERSION {
            let message = format!(
                "the gallery has schema version {version}, and this release reads up to \
                 {VERSION}; upgrade reid"
            );
            return Err(Error::new(ErrorKind::NewerVersion, message));
        }
        let header = Header {
            fingerprint: row.try_get("fingerprint").map_err(foreign)?,
            dim: row.try_get::<_, i64>("dim").map_err(foreign)? as usize,
        };
        Ok(Self { name, header, is_vector: row.try_get("is_vector").map_err(foreign)? })
    }

    /// The type that an HNSW index of these codes holds.
    pub(super) fn hnsw_type(&self) -> Result<&'static str> {
        match self.header.dim {
            ..=MAX_HNSW_DIM if self.is_vector => Ok("vector"),
            ..=MAX_HALF_HNSW_DIM if self.is_vector => Ok("halfvec"),
            _ => Err(Error::new(
                ErrorKind::Unsupported,
                format!(
                    "pgvector's HNSW needs Euclidean codes of at most {MAX_HALF_HNSW_DIM} numbers; \
                     exact search still works"
                ),
            )),
        }
    }

    /// Reads the columns `key, person, camera, time, code`.
    pub(super) fn record(&self, row: &Row) -> Result<Record> {
        let code = if self.is_vector {
            row.try_get::<_, Vector>(4).or_fail()?.into()
        } else {
            bytes::to_code(row.try_get(4).or_fail()?, self.header.dim)?
        };
        Ok(Record::new(item(row)?, code))
    }
}

/// Reads the columns `key, person, camera, time`.
pub(super) fn item(row: &Row) -> Result<Item> {
    let name = |column| Ok(row.try_get::<_, Option<&str>>(column).or_fail()?.map(Into::into));
    let key = row.try_get::<_, &str>(0).or_fail()?.into();
    Ok(Item { key, person: name(1)?, camera: name(2)?, micros: row.try_get(3).or_fail()? })
}
