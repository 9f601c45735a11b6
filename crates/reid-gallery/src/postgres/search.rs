//! Searches: in the server for vectors, and in the client for other codes.

use std::thread;

use reid_core::{Context, Error, ErrorKind, Result, Samples};
use tokio_postgres::types::Type;

use super::connector::OrFail;
use super::hnsw::Hnsw;
use super::tables::{FILTER, ITEM, Tables, filter_values, item};
use super::transaction::Transaction;
use crate::scan::{Center, Selection, Table};
use crate::{CodeSpace, Hit, Search};

/// Numbers that the client fetches at a time.
const FETCHED_NUMBERS: usize = 1 << 20;

/// A search for people first tries this many items for each, which spares sorting the gallery.
const ITEMS_PER_PERSON: usize = 32;

pub(super) struct Searcher<'a, 'pool> {
    pub(super) transaction: &'a mut Transaction<'pool>,
    pub(super) tables: &'a Tables,
    pub(super) search: &'a Search,
}

impl<'a> Searcher<'a, '_> {
    pub(super) fn run(
        mut self,
        space: CodeSpace<'_>,
        queries: &[Samples<'_>],
        cx: &Context,
    ) -> Result<Vec<Vec<Hit>>> {
        if !self.tables.is_vector {
            return self.in_client(space, queries, cx);
        }
        let index = self.prepare_walk()?;
        let find = |frames| {
            let Center { mean, spread } = Center::of(frames);
            let mut hits = self.in_server(&mean, index.as_ref())?;
            hits.iter_mut().for_each(|hit| hit.distance += spread);
            Ok(hits)
        };
        queries.iter().map(find).collect()
    }

    /// The index and the breadth of the walk, if a walk is wanted and possible.
    fn prepare_walk(&mut self) -> Result<Option<(Hnsw<'a>, usize)>> {
        let wanted = self.search.hnsw_breadth.filter(|_| !self.search.farthest);
        let (Some(breadth), Ok(index)) = (wanted, Hnsw::of(self.tables)) else { return Ok(None) };
        if !index.exists(self.transaction)? {
            return Ok(None);
        }
        // pgvector filters after the walk. An iterative scan walks on until enough rows pass.
        self.transaction.run(&format!(
            "SET LOCAL hnsw.ef_search = {breadth}; SET LOCAL hnsw.iterative_scan = relaxed_order"
        ))?;
        Ok(Some((index, breadth)))
    }

    fn in_server(&mut self, query: &[f32], walk: Option<&(Hnsw<'_>, usize)>) -> Result<Vec<Hit>> {
        let (count, pgvector) = (self.search.count, &self.tables.pgvector);
        let (from, to) = (format!("OPERATOR({pgvector}.<->)"), format!("$7::{pgvector}.vector"));
        // Squaring the operator's result also keeps the index from answering an exact search.
        let columns = format!("{ITEM}, (code {from} {to}) ^ 2 AS distance");
        let admitted = format!("{columns} FROM {} WHERE {FILTER}", self.tables.items());
        if let Some((index, breadth)) = walk.filter(|(index, _)| index.can_hold(query)) {
            let (code, to) = (index.indexed("code"), index.indexed(&to));
            let sql = format!("SELECT {admitted} ORDER BY {code} {from} {to}");
            let Search { by_person, filter, .. } = self.search;
            let comes_in_order = !index.is_half && !by_person && filter.admits_all();
            let limit = if comes_in_order { count } else { count.max(*breadth) };
            let (hits, _) = self.best_of(&sql, limit, query)?;
            // A narrow filter can exhaust the walk, and a few people can fill it.
            if hits.len() == count {
                return Ok(hits);
            }
        }
        let order = if self.search.farthest { "distance DESC, key" } else { "distance, key" };
        let limit = count.saturating_mul(if self.search.by_person { ITEMS_PER_PERSON } else { 1 });
        let (hits, fetched) =
            self.best_of(&format!("SELECT {admitted} ORDER BY {order}"), limit, query)?;
        if hits.len() == count || fetched < limit {
            return Ok(hits);
        }
        let group = "person, CASE WHEN person IS NULL THEN track END,
                     CASE WHEN person IS NOT NULL THEN NULL WHEN track IS NULL THEN key ELSE camera END";
        let sql = format!(
            "SELECT * FROM (SELECT DISTINCT ON ({group}) {admitted} ORDER BY {group}, {order}) AS hits
             ORDER BY {order}"
        );
        Ok(self.best_of(&sql, count, query)?.0)
    }

    /// The hits among the first `limit` rows of a query, and the number of those rows.
    fn best_of(&mut self, sql: &str, limit: usize, query: &[f32]) -> Result<(Vec<Hit>, usize)> {
        let mut values = filter_values(&self.search.filter);
        values.push((&query, Type::FLOAT4_ARRAY));
        let rows = self
            .transaction
            .query(&format!("{sql} LIMIT {}", limit.min(i32::MAX as usize)), &values)?;
        let items = rows.iter().map(item).collect::<Result<Vec<_>>>()?;
        let mut selection = Selection::new(self.search);
        for (item, row) in items.iter().zip(&rows) {
            selection.offer(item, row.try_get::<_, f64>(5).or_fail()? as f32);
        }
        Ok((selection.hits(), rows.len()))
    }

    /// Streams the admitted codes through the metric, keeping only the hits so far.
    fn in_client(
        self,
        space: CodeSpace<'_>,
        queries: &[Samples<'_>],
        cx: &Context,
    ) -> Result<Vec<Vec<Hit>>> {
        let Self { transaction, tables, search } = self;
        let sql =
            format!("SELECT {} FROM {} WHERE {FILTER}", tables.record_columns(), tables.items());
        let at_a_time = FETCHED_NUMBERS.div_ceil(space.dim()).min(1 << 16);
        let mut best = vec![Vec::new(); queries.len()];
        let threads = OwnThreads::new()?;
        transaction.stream(&sql, &filter_values(&search.filter), at_a_time, |rows| {
            let mut table = Table::new(space);
            for row in rows {
                let record = tables.record(row)?;
                table.push(0, record.item, &record.code);
            }
            let found = threads.run(|| table.snapshot().search(space, queries, search, cx))?;
            for (best, found) in best.iter_mut().zip(found) {
                let mut selection = Selection::new(search);
                found.iter().chain(&*best).for_each(|hit| selection.offer(&hit.item, hit.distance));
                *best = selection.hits();
            }
            Ok(())
        })?;
        Ok(best)
    }
}

/// As many threads as the caller's rayon pool has. That pool's own may all be waiting for the
/// connection that this search holds.
struct OwnThreads(rayon::ThreadPool);

impl OwnThreads {
    fn new() -> Result<Self> {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
        pool.map(Self).map_err(|cause| Error::new(ErrorKind::Io, cause.to_string()))
    }

    /// A rayon thread that called `install` itself would take up other jobs while it waits.
    fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let outcome = thread::scope(|scope| scope.spawn(|| self.0.install(work)).join());
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
