//! A transaction whose statements have a deadline.
//!
//! Nothing outlasts it on the connection: no setting, prepared statement or lock. So a pooler may
//! hand the next transaction to another session.

use std::pin::pin;
use std::time::Duration;

use deadpool::managed::Object;
use reid_core::{Context, Error, ErrorKind, Result};
use tokio::time::timeout;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Row, SimpleQueryMessage};

use super::connector::{Connector, OrFail, silence};
use super::pool::Pool;

/// All statements see the gallery at one moment.
pub(super) const READ: &str = "REPEATABLE READ READ ONLY";

/// Each statement sees all that was committed before it.
pub(super) const READ_LATEST: &str = "READ COMMITTED READ ONLY";

/// At a stricter level, a writer that waited for a lock would fail instead of going next.
pub(super) const WRITE: &str = "READ COMMITTED";

/// How long to try to stop a statement that nobody waits for any more.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(1);

/// Whether session `$1`, or one whose lock it waits for, is at work or was within `$2` seconds.
const IS_AT_WORK: &str = "
    WITH RECURSIVE awaited (pid) AS (
        SELECT $1 UNION SELECT unnest(pg_blocking_pids(pid)) FROM awaited
    )
    SELECT FROM pg_stat_activity JOIN awaited USING (pid) WHERE CASE state
        WHEN 'active' THEN wait_event_type IS DISTINCT FROM 'Lock'
        WHEN 'disabled' THEN true
        ELSE state_change > now() - make_interval(secs => $2 / 2) END";

pub(super) type Value<'a> = (&'a (dyn ToSql + Sync), Type);

pub(super) struct Transaction<'a> {
    pool: &'a Pool,
    cx: Context,
    /// `None` once it has been given up.
    connection: Option<Object<Connector>>,
    /// The server's process, once it is known.
    session: Option<i32>,
    is_open: bool,
    /// Why the server refused the last statement that it refused.
    pub(super) refusal: Option<SqlState>,
}

impl<'a> Transaction<'a> {
    pub(super) fn begin(pool: &'a Pool, isolation: &str, cx: &Context) -> Result<Self> {
        Self::start(pool, Some(isolation), cx)
    }

    /// A connection for statements that cannot run inside a transaction.
    pub(super) fn autocommit(pool: &'a Pool, cx: &Context) -> Result<Self> {
        Self::start(pool, None, cx)
    }

    fn start(pool: &'a Pool, isolation: Option<&str>, cx: &Context) -> Result<Self> {
        let (connection, cx, is_open) = (Some(pool.take(cx)?), cx.clone(), isolation.is_some());
        let mut this = Self { pool, cx, connection, session: None, is_open, refusal: None };
        let begin = isolation.map(|level| format!("BEGIN ISOLATION LEVEL {level};"));
        let sql = begin.unwrap_or_default() + "SELECT pg_backend_pid()";
        let answers = this.wait(async |client| client.simple_query(&sql).await)?;
        this.session = answers.iter().find_map(|answer| match answer {
            SimpleQueryMessage::Row(row) => row.get(0)?.parse().ok(),
            _ => None,
        });
        Ok(this)
    }

    pub(super) fn query(&mut self, sql: &str, values: &[Value<'_>]) -> Result<Vec<Row>> {
        self.wait(async |client| client.query_typed(sql, values).await)
    }

    pub(super) fn query_one(&mut self, sql: &str, values: &[Value<'_>]) -> Result<Row> {
        let missing = || Error::new(ErrorKind::Damaged, "a row that every gallery has is missing");
        self.query(sql, values)?.pop().ok_or_else(missing)
    }

    /// Returns the number of rows affected.
    pub(super) fn execute(&mut self, sql: &str, values: &[Value<'_>]) -> Result<usize> {
        Ok(self.wait(async |client| client.execute_typed(sql, values).await)? as usize)
    }

    /// Runs several statements without values.
    pub(super) fn run(&mut self, sql: &str) -> Result<()> {
        self.wait(async |client| client.batch_execute(sql).await)
    }

    /// Hands `visit` the rows of a query, `count` at a time.
    pub(super) fn stream(
        &mut self,
        sql: &str,
        values: &[Value<'_>],
        count: usize,
        mut visit: impl FnMut(&[Row]) -> Result<()>,
    ) -> Result<()> {
        self.execute(&format!("DECLARE reid_rows NO SCROLL CURSOR FOR {sql}"), values)?;
        loop {
            let rows = self.query(&format!("FETCH {count} FROM reid_rows"), &[])?;
            visit(&rows)?;
            if rows.len() < count {
                return self.run("CLOSE reid_rows");
            }
        }
    }

    pub(super) fn commit(mut self) -> Result<()> {
        self.cx.check_cancelled()?;
        // From here on, cancelling would leave the outcome unknown.
        (self.cx, self.is_open) = (Context::new(), false);
        let unknown = "the commit was not confirmed, so the write may or may not have been made";
        self.run("COMMIT").map_err(|error| error.at(unknown))
    }

    fn wait<T>(
        &mut self,
        statement: impl AsyncFnOnce(&Client) -> Result<T, tokio_postgres::Error>,
    ) -> Result<T> {
        let lost = || Error::new(ErrorKind::Storage, "the connection was given up");
        let connection = self.connection.as_ref().ok_or_else(lost)?;
        let watched = self.watch(connection.server, statement(&connection.client));
        match self.pool.wait(watched, &self.cx).flatten() {
            Ok(answer) => {
                if let Err(error) = &answer {
                    self.refusal = error.code().cloned();
                }
                answer.or_fail()
            }
            Err(error) => {
                self.give_up();
                if error.kind() != ErrorKind::Cancelled {
                    self.pool.clear();
                }
                Err(error)
            }
        }
    }

    /// Waits for `answer` for as long as the server shows that it is working on it.
    async fn watch<T>(&self, server: usize, answer: impl Future<Output = T>) -> Result<T> {
        let Some(patience) = self.pool.address().timeout else { return Ok(answer.await) };
        let mut answer = pin!(answer);
        loop {
            if let Ok(answer) = timeout(patience, &mut answer).await {
                return Ok(answer);
            }
            if timeout(patience, self.is_at_work(server, patience)).await != Ok(Some(true)) {
                // The answer may have come meanwhile.
                let advice = "it hangs, or an idle session holds a lock; see the setting `timeout`";
                let late = timeout(Duration::ZERO, answer).await;
                return late.map_err(|_| {
                    Error::new(ErrorKind::Storage, format!("{}: {advice}", silence(patience)))
                });
            }
        }
    }

    async fn is_at_work(&self, server: usize, patience: Duration) -> Option<bool> {
        let (session, seconds) = (self.session?, patience.as_secs_f64());
        let connection = self.pool.connector().connect_to(server).await.ok()?;
        let values: [Value<'_>; 2] = [(&session, Type::INT4), (&seconds, Type::FLOAT8)];
        Some(!connection.client.query_typed(IS_AT_WORK, &values).await.ok()?.is_empty())
    }

    /// Closing the connection makes the server roll back, but not before the statement has ended.
    fn give_up(&mut self) {
        let Some(connection) = self.connection.take().map(Object::take) else { return };
        let (token, tls) =
            (connection.client.cancel_token(), self.pool.connector().tls.connector.clone());
        let cancel = async {
            let _ = timeout(CANCEL_TIMEOUT, token.cancel_query(tls)).await;
            connection.cut();
            tokio::task::yield_now().await;
        };
        let _ = self.pool.wait(cancel, &Context::new());
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        self.cx = Context::new();
        if self.is_open && self.run("ROLLBACK").is_err() {
            self.give_up();
        }
    }
}
