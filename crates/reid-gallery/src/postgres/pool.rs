//! A limited number of connections, behind blocking calls.

use std::pin::pin;
use std::time::{Duration, Instant};

use deadpool::managed::{self, PoolError};
use reid_core::{Context, Error, ErrorKind, Result};
use tokio::runtime::{self, Runtime};
use tokio::time::timeout;

use super::address::Address;
use super::connector::Connector;

/// How often a call that waits looks at its cancel token.
const TICK: Duration = Duration::from_millis(50);

/// How long connections get to close cleanly.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(100);

pub(super) struct Pool {
    connections: managed::Pool<Connector>,
    /// It has no thread of its own: those that wait for it drive it.
    runtime: Runtime,
}

impl Pool {
    pub(super) fn new(url: &str) -> Result<Self> {
        let connector = Connector::new(url)?;
        let size = connector.address.connections;
        let connections =
            managed::Pool::builder(connector).max_size(size).build().map_err(failure)?;
        let runtime =
            runtime::Builder::new_current_thread().enable_all().build().map_err(failure)?;
        Ok(Self { connections, runtime })
    }

    pub(super) fn connector(&self) -> &Connector {
        self.connections.manager()
    }

    pub(super) fn address(&self) -> &Address {
        &self.connector().address
    }

    /// Waits for a free connection. Whoever holds one is bound by the deadline, so this ends.
    pub(super) fn take(&self, cx: &Context) -> Result<managed::Object<Connector>> {
        self.wait(self.connections.get(), cx)?.map_err(|error| match error {
            PoolError::Backend(error) => error,
            other => failure(other),
        })
    }

    /// Drops the idle connections: what cut one has usually cut them all.
    pub(super) fn clear(&self) {
        self.connections.retain(|connection, _| {
            connection.cut();
            false
        });
    }

    pub(super) fn wait<T>(&self, work: impl Future<Output = T>, cx: &Context) -> Result<T> {
        self.runtime.block_on(async {
            let mut work = pin!(work);
            loop {
                cx.check_cancelled()?;
                if let Ok(outcome) = timeout(TICK, &mut work).await {
                    return Ok(outcome);
                }
            }
        })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.connections.close();
        let start = Instant::now();
        while self.runtime.metrics().num_alive_tasks() > 0 && start.elapsed() < CLOSE_TIMEOUT {
            self.runtime.block_on(tokio::task::yield_now());
        }
    }
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Storage, format!("connections cannot be set up: {cause}"))
}
