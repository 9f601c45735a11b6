//! pgvector's approximate index.

use reid_core::{Error, ErrorKind, Result};
use tokio_postgres::error::SqlState;

use super::tables::Tables;
use super::transaction::Transaction;

/// pgvector's limits on an index of `vector` and of `halfvec`.
const MAX_DIM: usize = 2000;
const MAX_HALF_DIM: usize = 4000;

/// The largest number of half precision.
const MAX_HALF: f32 = 65_504.0;

pub(super) struct Hnsw<'a> {
    tables: &'a Tables,
    pub(super) is_half: bool,
}

impl<'a> Hnsw<'a> {
    /// Fails if these codes can have no index.
    pub(super) fn of(tables: &'a Tables) -> Result<Self> {
        if !tables.is_vector || tables.header.dim > MAX_HALF_DIM {
            let message = format!(
                "pgvector's HNSW needs Euclidean codes of at most {MAX_HALF_DIM} numbers; exact \
                 search still works"
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        Ok(Self { tables, is_half: tables.header.dim > MAX_DIM })
    }

    pub(super) fn exists(&self, transaction: &mut Transaction<'_>) -> Result<bool> {
        let name = &self.tables.name;
        let sql = format!("SELECT WHERE to_regclass('{name}.items_by_code') IS NOT NULL");
        Ok(!transaction.query(&sql, &[])?.is_empty())
    }

    pub(super) fn build(&self, transaction: &mut Transaction<'_>) -> Result<()> {
        let (name, kind, code) = (&self.tables.name, self.kind(), self.indexed("code"));
        // Citus sends the whole text on to its workers, so each statement goes alone.
        let built = transaction.run(&format!(
            "CREATE INDEX IF NOT EXISTS items_by_code ON {name}.items
             USING hnsw (({code}) {kind}_l2_ops)"
        ));
        if transaction.refusal == Some(SqlState::NUMERIC_VALUE_OUT_OF_RANGE) {
            return Err(
                overflow().at("in an item, or one removed since the oldest open transaction began")
            );
        }
        built?;
        if self.is_half {
            // An expression has statistics of its own, which would sample the codes.
            transaction
                .run(&format!("ALTER INDEX {name}.items_by_code ALTER 1 SET STATISTICS 0"))?;
        }
        transaction.run(&format!("ANALYZE {name}.items"))
    }

    /// The vector `value` as the index holds it.
    pub(super) fn indexed(&self, value: &str) -> String {
        format!("{value}::{}({})", self.kind(), self.tables.header.dim)
    }

    pub(super) fn can_hold(&self, code: &[f32]) -> bool {
        !self.is_half || code.iter().all(|value| value.abs() <= MAX_HALF)
    }

    fn kind(&self) -> String {
        format!("{}.{}", self.tables.pgvector, if self.is_half { "halfvec" } else { "vector" })
    }
}

pub(super) fn overflow() -> Error {
    let message = format!(
        "an HNSW index keeps codes of over {MAX_DIM} numbers at half precision, which ends at \
         ±{MAX_HALF}; scale the embeddings down, or do without the index"
    );
    Error::new(ErrorKind::LimitExceeded, message)
}
