//! A gallery whose items are spread over the workers of a Citus cluster.
//!
//! Citus commits a write on all workers or none, but not at one moment, and a query has no snapshot
//! across them. So searches and commits pass a gate: any number of either, but never both. Before
//! its commit, a writer waits only for those that it could disturb: see [`Turn`].
//!
//! All locks are the coordinator's.

use std::collections::BTreeSet;
use std::thread;
use std::time::{Duration, Instant};

use reid_core::{Context, Error, ErrorKind, Result};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;

use super::connector::OrFail;
use super::pool::Pool;
use super::transaction::{Transaction, WRITE};
use crate::Edit;

/// The server's table of locks is small. A write that thins more people than this goes alone.
const MAX_LOCKED_PEOPLE: usize = 256;

/// A commit that has not reached a worker after this long was cut short.
const LONGEST_COMMIT: Duration = Duration::from_secs(1);

const TALLIES: usize = 64;

/// Whom a write waits for.
pub(super) enum Turn<'a> {
    /// All other writers. Merges and erasures reach items that they do not name.
    Alone,
    /// Only those who thin one of these people. If two of these writes do meet on a row, the one
    /// that the server refuses is made again alone.
    Shared { thinned: Vec<&'a str>, removes: bool },
}

impl<'a> Turn<'a> {
    pub(super) fn of(edits: &'a [Edit]) -> Self {
        let (mut thinned, mut removes) = (Vec::new(), false);
        for edit in edits {
            match edit {
                Edit::Merge { .. }
                | Edit::RemovePerson(_)
                | Edit::FormerName { .. }
                | Edit::ForgetName { .. }
                | Edit::Note(_)
                | Edit::RemoveNote(_)
                | Edit::RemoveVisit(_)
                | Edit::SetGroup { .. }
                | Edit::Video(_)
                | Edit::SetRetention(_)
                | Edit::ExpectCounter { .. } => return Self::Alone,
                Edit::Cap { person, .. } => thinned.push(person.as_str()),
                Edit::Remove(_) => removes = true,
                Edit::Put(_) | Edit::Visit(_) | Edit::Expire(_) | Edit::RaiseCounter { .. } => {}
            }
        }
        if thinned.len() > MAX_LOCKED_PEOPLE {
            Self::Alone
        } else {
            Self::Shared { thinned, removes }
        }
    }

    /// Whether the write would be wrong if it overlooked an item.
    pub(super) fn must_see_all(&self) -> bool {
        !matches!(self, Self::Shared { removes: false, .. })
    }
}

/// Whether a write was refused only for meeting another.
pub(super) fn is_collision(refusal: &SqlState) -> bool {
    [SqlState::T_R_DEADLOCK_DETECTED, SqlState::UNIQUE_VIOLATION].contains(refusal)
}

/// The numbers of a gallery's advisory locks. Each person's is a hash, and lies above these.
#[derive(Clone, Copy)]
enum Lock {
    Writing = -2,
    Expiring = -1,
}

#[derive(Clone)]
pub(super) struct Cluster {
    /// The gallery's schema, quoted for SQL.
    name: String,
}

impl Cluster {
    pub(super) fn new(gallery: &str) -> Self {
        Self { name: format!("\"{gallery}\"") }
    }

    /// Spreads the items of a new gallery.
    pub(super) fn create(&self, transaction: &mut Transaction<'_>, shards: u16) -> Result<()> {
        if transaction.query("SELECT FROM pg_extension WHERE extname = 'citus'", &[])?.is_empty() {
            let message = "`shards` needs the coordinator of a Citus cluster, and this database has no \
                           extension `citus`";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let sql = include_str!("cluster.sql").replace("{shards}", &shards.to_string());
        transaction.run(&sql.replace("{schema}", &self.name))
    }

    /// Waits for the commits under way, and keeps others waiting until the transaction ends.
    pub(super) fn enter_to_read(&self, transaction: &mut Transaction<'_>) -> Result<()> {
        // A replica allows no stronger mode. The setting takes those of HNSW to the workers.
        transaction.run(&format!(
            "SET LOCAL citus.propagate_set_commands = 'local'; LOCK {}.gate IN ROW EXCLUSIVE MODE",
            self.name
        ))
    }

    /// Waits for the searches under way, and keeps others waiting until every worker has committed.
    pub(super) fn enter_to_commit(&self, transaction: &mut Transaction<'_>) -> Result<()> {
        transaction.run(&format!("LOCK {}.gate IN SHARE MODE", self.name))
    }

    pub(super) fn await_turn(
        &self,
        transaction: &mut Transaction<'_>,
        turn: &Turn<'_>,
    ) -> Result<()> {
        match turn {
            Turn::Alone => self.lock(transaction, "", &[Lock::Writing as i32]),
            Turn::Shared { thinned, .. } => {
                self.lock(transaction, "_shared", &[Lock::Writing as i32])?;
                self.lock_people(transaction, thinned)
            }
        }
    }

    pub(super) fn lock_people(
        &self,
        transaction: &mut Transaction<'_>,
        people: &[&str],
    ) -> Result<()> {
        let number = |person: &&str| (crc32fast::hash(person.as_bytes()) >> 1) as i32;
        // Taken in one order, they cannot deadlock.
        self.lock(transaction, "", &Vec::from_iter(BTreeSet::from_iter(people.iter().map(number))))
    }

    /// Two writers who remove the same old items could lock the shards in opposite orders.
    pub(super) fn lock_expiry(&self, transaction: &mut Transaction<'_>) -> Result<()> {
        self.lock(transaction, "", &[Lock::Expiring as i32])
    }

    fn lock(&self, transaction: &mut Transaction<'_>, mode: &str, numbers: &[i32]) -> Result<()> {
        if numbers.is_empty() {
            return Ok(());
        }
        let sql = format!(
            "SELECT FROM unnest($1) AS number,
                 pg_advisory_xact_lock{mode}('{}.gate'::regclass::oid::integer, number)",
            self.name
        );
        transaction.query(&sql, &[(&numbers, Type::INT4_ARRAY)]).map(drop)
    }

    pub(super) fn count(&self, transaction: &mut Transaction<'_>) -> Result<i64> {
        let sql = format!("SELECT coalesce(sum(items), 0)::bigint FROM {}.tallies", self.name);
        transaction.query_one(&sql, &[])?.try_get(0).or_fail()
    }

    pub(super) fn add_to_count(
        &self,
        transaction: &mut Transaction<'_>,
        growth: i64,
    ) -> Result<()> {
        let sql = format!(
            "INSERT INTO {}.tallies VALUES (pg_backend_pid() % {TALLIES}, $1)
             ON CONFLICT (slot) DO UPDATE SET items = tallies.items + $1",
            self.name
        );
        transaction.execute(&sql, &[(&growth, Type::INT8)]).map(drop)
    }

    /// Whether every acknowledged write can be seen. A worker that fails during a commit comes back
    /// with its part on disk but hidden, until Citus's recovery gets to it.
    pub(super) fn is_settled(&self, transaction: &mut Transaction<'_>) -> Result<bool> {
        let mut awaited = self.hidden_commits(transaction)?;
        let start = Instant::now();
        while !awaited.is_empty() && start.elapsed() < LONGEST_COMMIT {
            thread::sleep(start.elapsed() / 2);
            awaited = &awaited & &self.hidden_commits(transaction)?;
        }
        Ok(awaited.is_empty())
    }

    /// Those that the coordinator has made, and a worker has only prepared.
    fn hidden_commits(&self, transaction: &mut Transaction<'_>) -> Result<BTreeSet<String>> {
        let sql = format!("SELECT (pg_prepared_xact()).gid FROM {}.probes", self.name);
        let prepared = first_column(transaction.query(&sql, &[])?)?;
        if prepared.is_empty() {
            return Ok(prepared);
        }
        let sql = "SELECT gid FROM pg_dist_transaction WHERE gid = ANY($1)";
        first_column(transaction.query(sql, &[(&Vec::from_iter(prepared), Type::TEXT_ARRAY)])?)
    }
}

/// Has Citus finish the commits that were cut short, now and not within a minute.
pub(super) fn recover(pool: &Pool, cx: &Context) -> Result<()> {
    let mut transaction = Transaction::begin(pool, WRITE, cx)?;
    transaction
        .run("SELECT recover_prepared_transactions()")
        .map_err(|error| error.at(unsettled()))?;
    transaction.commit()
}

pub(super) fn unsettled() -> Error {
    let message = "a worker has yet to finish a write that its failure cut short; Citus has it do so \
                   within `citus.recover_2pc_interval`";
    Error::new(ErrorKind::Storage, message)
}

fn first_column(rows: Vec<tokio_postgres::Row>) -> Result<BTreeSet<String>> {
    rows.iter().map(|row| row.try_get(0).or_fail()).collect()
}
