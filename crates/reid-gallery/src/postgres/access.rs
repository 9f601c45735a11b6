//! How a call gets its transaction, on one server and on a cluster.

use std::sync::atomic::Ordering;

use reid_core::{Context, Error, ErrorKind, Result};

use super::cluster::{self, Turn};
use super::tables::{self, Tables};
use super::transaction::{READ, READ_LATEST, Transaction, WRITE};
use super::{PostgresStore, schema};

/// How far a transaction on a cluster got.
enum Attempt<T> {
    Done(T),
    /// A worker has not finished an earlier commit.
    Unsettled,
    /// It collided with another write.
    Collided(Error),
}

impl PostgresStore {
    /// Runs `read` on the gallery as it is at one moment.
    pub(super) fn read<T>(
        &self,
        cx: &Context,
        mut read: impl FnMut(&mut Transaction<'_>, &Tables) -> Result<T>,
    ) -> Result<T> {
        let Some(cluster) = &self.cluster else { return self.read_loosely(cx, read) };
        self.retry(cx, &Turn::Alone, |_| {
            let mut transaction = Transaction::begin(&self.pool, READ_LATEST, cx)?;
            let entered = cluster.enter_to_read(&mut transaction);
            tables::or_missing(entered, &transaction)?;
            let tables = self.tables(&mut transaction, Tables::read)?;
            if !cluster.is_settled(&mut transaction)? {
                return Ok(Attempt::Unsettled);
            }
            read(&mut transaction, &tables).map(Attempt::Done)
        })
    }

    /// Like [`read`](Self::read), but on a cluster it holds up no write and may see a part of one.
    pub(super) fn read_loosely<T>(
        &self,
        cx: &Context,
        read: impl FnOnce(&mut Transaction<'_>, &Tables) -> Result<T>,
    ) -> Result<T> {
        let outcome = Transaction::begin(&self.pool, READ, cx).and_then(|mut transaction| {
            let tables = self.tables(&mut transaction, Tables::read)?;
            read(&mut transaction, &tables)
        });
        outcome.map_err(|error| error.at(self.pool.address()))
    }

    /// Runs `change` and commits it. On one server, writes go one at a time.
    pub(super) fn change<T>(
        &self,
        cx: &Context,
        turn: &Turn<'_>,
        mut change: impl FnMut(&mut Transaction<'_>, &Tables) -> Result<T>,
    ) -> Result<T> {
        if self.needs_upgrade.load(Ordering::Relaxed) {
            schema::upgrade(&self.pool).map_err(|error| error.at(self.pool.address()))?;
            self.needs_upgrade.store(false, Ordering::Relaxed);
        }
        self.retry(cx, turn, |turn| {
            let mut transaction = Transaction::begin(&self.pool, WRITE, cx)?;
            let Some(cluster) = &self.cluster else {
                let tables = self.tables(&mut transaction, Tables::lock)?;
                let outcome = change(&mut transaction, &tables)?;
                return transaction.commit().and(Ok(Attempt::Done(outcome)));
            };
            let mut work = || {
                let awaited = cluster.await_turn(&mut transaction, turn);
                tables::or_missing(awaited, &transaction)?;
                let tables = self.tables(&mut transaction, Tables::read)?;
                if turn.must_see_all() && !cluster.is_settled(&mut transaction)? {
                    return Ok(None);
                }
                let outcome = change(&mut transaction, &tables)?;
                cluster.enter_to_commit(&mut transaction).and(Ok(Some(outcome)))
            };
            match work() {
                Ok(Some(outcome)) => transaction.commit().and(Ok(Attempt::Done(outcome))),
                Ok(None) => Ok(Attempt::Unsettled),
                Err(error) if transaction.refusal.as_ref().is_some_and(cluster::is_collision) => {
                    Ok(Attempt::Collided(error))
                }
                Err(error) => Err(error),
            }
        })
    }

    /// Tries again once after a collision, alone, and once after recovering unfinished commits.
    fn retry<T>(
        &self,
        cx: &Context,
        mut turn: &Turn<'_>,
        mut attempt: impl FnMut(&Turn<'_>) -> Result<Attempt<T>>,
    ) -> Result<T> {
        let mut has_recovered = false;
        let error = loop {
            match attempt(turn) {
                Ok(Attempt::Done(outcome)) => return Ok(outcome),
                Ok(Attempt::Collided(_)) if !matches!(turn, Turn::Alone) => turn = &Turn::Alone,
                Ok(Attempt::Unsettled) if has_recovered => break cluster::unsettled(),
                Ok(Attempt::Unsettled) => match cluster::recover(&self.pool, cx) {
                    Ok(()) => has_recovered = true,
                    Err(error) => break error,
                },
                Ok(Attempt::Collided(error)) | Err(error) => break error,
            }
        };
        Err(error.at(self.pool.address()))
    }

    /// Fails if the gallery that was opened has since been dropped and made anew as another.
    fn tables(
        &self,
        transaction: &mut Transaction<'_>,
        find: fn(&mut Transaction<'_>, &str) -> Result<Tables>,
    ) -> Result<Tables> {
        let tables = find(transaction, &self.pool.address().gallery)?;
        self.header.check_unreplaced(&tables.header)?;
        if tables.cluster.is_some() != self.cluster.is_some() {
            let message = "the gallery was replaced by one with other `shards`; open it again";
            return Err(Error::new(ErrorKind::Storage, message));
        }
        Ok(tables)
    }
}
