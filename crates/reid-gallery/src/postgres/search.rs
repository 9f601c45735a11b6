//! Searches: in the server for vectors, and in the client for other codes.

use pgvector::Vector;
use postgres::{Client, IsolationLevel, Transaction};
use reid_core::{Result, Samples};

use super::pool::OrFail;
use super::schema::{FILTER, Schema, filter_values, item};
use crate::scan::{Center, Selection, Table};
use crate::{CodeSpace, Hit, Search};

/// Numbers that the client fetches at a time.
const FETCHED_NUMBERS: usize = 1 << 20;

pub(super) fn search(
    client: &mut Client,
    schema: &Schema,
    space: CodeSpace<'_>,
    queries: &[Samples<'_>],
    search: &Search,
) -> Result<Vec<Vec<Hit>>> {
    // All queries of a call see the gallery at one moment.
    let transaction = client.build_transaction().isolation_level(IsolationLevel::RepeatableRead);
    let transaction = transaction.read_only(true).start().or_fail()?;
    let mut searcher = Searcher { transaction, schema, search };
    if !schema.is_vector {
        return searcher.in_client(space, queries);
    }
    let walk = searcher.prepare_walk()?;
    queries.iter().map(|frames| searcher.in_server(&Center::of(frames), walk.as_deref())).collect()
}

struct Searcher<'a> {
    transaction: Transaction<'a>,
    schema: &'a Schema,
    search: &'a Search,
}

impl Searcher<'_> {
    /// The items that a walk of the HNSW index finds, as SQL, if a walk is wanted and possible.
    fn prepare_walk(&mut self) -> Result<Option<String>> {
        let wanted = self.search.hnsw_breadth.filter(|_| !self.search.farthest);
        let (Some(breadth), Ok(kind)) = (wanted, self.schema.hnsw_type()) else { return Ok(None) };
        let Schema { name, header, .. } = self.schema;
        let index = format!("SELECT WHERE to_regclass('{name}.items_by_code') IS NOT NULL");
        if self.transaction.query_opt(&index, &[]).or_fail()?.is_none() {
            return Ok(None);
        }
        // pgvector filters after the walk. An iterative scan walks on until enough rows pass.
        let settings = format!(
            "SET LOCAL hnsw.ef_search = {breadth}; SET LOCAL hnsw.iterative_scan = relaxed_order"
        );
        self.transaction.batch_execute(&settings).or_fail()?;
        let (dim, candidates) = (header.dim, breadth.max(self.search.count).min(i32::MAX as usize));
        Ok(Some(format!(
            "SELECT * FROM {name}.items WHERE {FILTER}
             ORDER BY code::{kind}({dim}) <-> $6::vector::{kind}({dim}) LIMIT {candidates}"
        )))
    }

    fn in_server(&mut self, query: &Center, walk: Option<&str>) -> Result<Vec<Hit>> {
        if let Some(walk) = walk {
            let hits = self.best_among(walk, query)?;
            // A narrow filter can exhaust the walk, and a few people can fill it.
            if hits.len() == self.search.count {
                return Ok(hits);
            }
        }
        self.best_among(&format!("SELECT * FROM {}.items WHERE {FILTER}", self.schema.name), query)
    }

    fn best_among(&mut self, items: &str, query: &Center) -> Result<Vec<Hit>> {
        // Squaring the operator's result also keeps the index from answering an exact search.
        let mut rows = format!(
            "SELECT key, person, camera, time, (code <-> $6::vector) ^ 2 AS distance
             FROM ({items}) AS admitted"
        );
        if self.search.by_person {
            let person = "person, CASE WHEN person IS NULL THEN key END";
            rows = format!(
                "SELECT DISTINCT ON ({person}) * FROM ({rows}) AS measured
                 ORDER BY {person}, distance, key"
            );
        }
        let direction = if self.search.farthest { "DESC" } else { "ASC" };
        let count = self.search.count.min(i32::MAX as usize);
        let sql = format!(
            "SELECT * FROM ({rows}) AS hits ORDER BY distance {direction}, key LIMIT {count}"
        );
        let mean = Vector::from(query.mean.clone());
        let mut values = filter_values(&self.search.filter);
        values.push(&mean);
        let hit = |row| {
            let item = item(row)?;
            Ok(Hit { item, distance: row.try_get::<_, f64>(4).or_fail()? as f32 + query.spread })
        };
        self.transaction.query(&sql, &values).or_fail()?.iter().map(hit).collect()
    }

    /// Streams the admitted codes through the metric, keeping only the hits so far.
    fn in_client(
        &mut self,
        space: CodeSpace<'_>,
        queries: &[Samples<'_>],
    ) -> Result<Vec<Vec<Hit>>> {
        let name = &self.schema.name;
        let sql =
            format!("SELECT key, person, camera, time, code FROM {name}.items WHERE {FILTER}");
        let portal = self.transaction.bind(&sql, &filter_values(&self.search.filter)).or_fail()?;
        let at_a_time = FETCHED_NUMBERS.div_ceil(space.dim()).min(1 << 16);
        let mut best = vec![Vec::new(); queries.len()];
        loop {
            let rows = self.transaction.query_portal(&portal, at_a_time as i32).or_fail()?;
            let mut table = Table::new(space);
            for row in &rows {
                let record = self.schema.record(row)?;
                table.push(0, record.item, &record.code);
            }
            let found = table.snapshot().search(space, queries, self.search)?;
            for (best, found) in best.iter_mut().zip(found) {
                let mut selection = Selection::new(self.search);
                found.iter().chain(&*best).for_each(|hit| selection.offer(&hit.item, hit.distance));
                *best = selection.hits();
            }
            if rows.len() < at_a_time {
                return Ok(best);
            }
        }
    }
}
