//! A gallery's tables as one transaction finds them, and how their rows are read.

use reid_core::{Error, ErrorKind, Result, Span, Time};
use tokio_postgres::Row;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{FromSqlOwned, Type};

use super::cluster::Cluster;
use super::connector::OrFail;
use super::transaction::{Transaction, Value};
use crate::store::Header;
use crate::{Filter, Item, Note, Record, VideoFile, Visit, bytes};

pub(super) const VERSION: i32 = 4;

/// pgvector's limit on a `vector` column.
pub(super) const MAX_VECTOR_DIM: usize = 16_000;

/// The columns that [`item`] reads. They come first, and then the code if it is wanted.
pub(super) const ITEM: &str = "key, person, camera, time, track";

/// The condition for [`filter_values`]. The server plans each query with the values in hand.
pub(super) const FILTER: &str = "(cardinality($1) = 0 OR camera = ANY($1))
    AND (cardinality($2) = 0 OR camera IS NULL OR camera <> ALL($2))
    AND ($3 IS NULL OR person = $3) AND ($4 IS NULL OR time >= $4) AND ($5 IS NULL OR time < $5)
    AND (cardinality($6) = 0 OR key <> ALL($6))";

/// The same for visits, which have no key: it takes the first five values.
pub(super) const VISIT_FILTER: &str = "(cardinality($1) = 0 OR camera = ANY($1))
    AND camera <> ALL($2) AND ($3 IS NULL OR person = $3)
    AND ($4 IS NULL OR end_time >= $4) AND ($5 IS NULL OR start_time < $5)";

pub(super) fn filter_values(filter: &Filter) -> Vec<Value<'_>> {
    let Filter { cameras, excluded_cameras, person, since, before, excluded_keys } = filter;
    vec![
        (cameras, Type::TEXT_ARRAY),
        (excluded_cameras, Type::TEXT_ARRAY),
        (person, Type::TEXT),
        (since, Type::INT8),
        (before, Type::INT8),
        (excluded_keys, Type::TEXT_ARRAY),
    ]
}

pub(super) struct Tables {
    /// The gallery's schema, quoted for SQL.
    pub(super) name: String,
    /// pgvector's schema, quoted for SQL.
    pub(super) pgvector: String,
    pub(super) version: i32,
    pub(super) header: Header,
    pub(super) revision: i64,
    /// In microseconds.
    pub(super) retention: Option<i64>,
    /// On a cluster it stays 0.
    count: i64,
    pub(super) cluster: Option<Cluster>,
    /// Whether codes are pgvector's `vector`, which the server can search, or plain bytes.
    pub(super) is_vector: bool,
}

impl Tables {
    pub(super) fn read(transaction: &mut Transaction<'_>, gallery: &str) -> Result<Self> {
        Self::select(transaction, gallery, "")
    }

    /// Also waits for the other writers, and keeps them waiting.
    pub(super) fn lock(transaction: &mut Transaction<'_>, gallery: &str) -> Result<Self> {
        Self::select(transaction, gallery, "FOR UPDATE")
    }

    fn select(transaction: &mut Transaction<'_>, gallery: &str, lock: &str) -> Result<Self> {
        let name = format!("\"{gallery}\"");
        let sql = format!(
            "SELECT *, (SELECT extnamespace::regnamespace::text FROM pg_extension
                        WHERE extname = 'vector') AS pgvector,
                    to_regclass('{name}.gate') IS NOT NULL AS is_spread
             FROM {name}.gallery {lock}"
        );
        let found = transaction.query_one(&sql, &[]);
        let row = or_missing(found, transaction)?;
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
        Ok(Self {
            name,
            pgvector: row.try_get::<_, Option<String>>("pgvector").or_fail()?.unwrap_or_default(),
            version,
            header,
            revision: if version == 1 { 0 } else { row.try_get("revision").map_err(foreign)? },
            retention: if version < 3 {
                None
            } else {
                row.try_get("retention").map_err(foreign)?
            },
            count: row.try_get("items").map_err(foreign)?,
            cluster: row.try_get::<_, bool>("is_spread").or_fail()?.then(|| Cluster::new(gallery)),
            is_vector: row.try_get("is_vector").map_err(foreign)?,
        })
    }

    /// The number of items, without reading them.
    pub(super) fn count(&self, transaction: &mut Transaction<'_>) -> Result<i64> {
        self.cluster.as_ref().map_or(Ok(self.count), |cluster| cluster.count(transaction))
    }

    pub(super) fn add_to_count(
        &self,
        transaction: &mut Transaction<'_>,
        growth: i64,
    ) -> Result<()> {
        if let Some(cluster) = &self.cluster {
            return cluster.add_to_count(transaction, growth);
        }
        let sql = format!("UPDATE {}.gallery SET items = items + $1", self.name);
        transaction.execute(&sql, &[(&growth, Type::INT8)]).map(drop)
    }

    /// What to select items from. Version 1 reads like the later ones.
    pub(super) fn items(&self) -> String {
        let name = &self.name;
        match self.version {
            1 => format!(
                "(SELECT id, key, person, camera, time, code, crop, NULL::text AS track,
                         NULL::bigint AS checksum FROM {name}.items) AS items"
            ),
            _ => format!("{name}.items"),
        }
    }

    /// The columns that [`record`](Self::record) reads. Only built-in types cross the wire, so the
    /// driver prepares no statements to look types up.
    pub(super) fn record_columns(&self) -> String {
        format!("{ITEM}, {}", if self.is_vector { "code::real[]" } else { "code" })
    }

    pub(super) fn record(&self, row: &Row) -> Result<Record> {
        let code = if self.is_vector {
            row.try_get(5).or_fail()?
        } else {
            bytes::to_code(row.try_get(5).or_fail()?, self.header.dim)?
        };
        Ok(Record::new(item(row)?, code))
    }
}

/// Reports a missing table or schema as a missing gallery.
pub(super) fn or_missing<T>(outcome: Result<T>, transaction: &Transaction<'_>) -> Result<T> {
    match transaction.refusal {
        Some(SqlState::UNDEFINED_TABLE | SqlState::INVALID_SCHEMA_NAME) => {
            Err(Error::new(ErrorKind::NotFound, "there is no such gallery"))
        }
        _ => outcome,
    }
}

pub(super) fn item(row: &Row) -> Result<Item> {
    let name = |column| Ok(row.try_get::<_, Option<&str>>(column).or_fail()?.map(Into::into));
    let key = row.try_get::<_, &str>(0).or_fail()?.into();
    let micros = row.try_get(3).or_fail()?;
    Ok(Item { key, person: name(1)?, camera: name(2)?, micros, track: name(4)? })
}

pub(super) fn visit(row: &Row) -> Result<Visit> {
    let name = |column| row.try_get::<_, &str>(column).or_fail().map(Into::into);
    let time = |column| row.try_get(column).or_fail().map(Time::from_micros);
    Ok(Visit {
        person: name("person")?,
        camera: name("camera")?,
        track: name("track")?,
        start: time("start_time")?,
        end: time("end_time")?,
    })
}

pub(super) fn note(row: &Row) -> Result<Note> {
    let micros: Option<i64> = row.try_get("time").or_fail()?;
    let (id, text) = (row.try_get("id").or_fail()?, row.try_get("text").or_fail()?);
    Ok(Note { id, time: micros.map(Time::from_micros), text })
}

pub(super) fn video(row: &Row) -> Result<VideoFile> {
    let time = |column| row.try_get(column).or_fail().map(Time::from_micros);
    Ok(VideoFile {
        camera: row.try_get("camera").or_fail()?,
        span: Span::between(time("start_time")?, time("end_time")?),
        path: row.try_get("path").or_fail()?,
        fps: row.try_get("fps").or_fail()?,
        digest: row.try_get("digest").or_fail()?,
    })
}

pub(super) fn pair<T: FromSqlOwned>(row: &Row) -> Result<(String, T)> {
    Ok((row.try_get(0).or_fail()?, row.try_get(1).or_fail()?))
}
