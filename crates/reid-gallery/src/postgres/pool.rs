//! Connections, which are replaced when the server has dropped them.

use std::error::Error as _;
use std::sync::Mutex;
use std::time::Duration;

use postgres::Client;
use reid_core::{Error, ErrorKind, Result};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::address::Address;
use super::tls;
use crate::store::lock;

const PING_TIMEOUT: Duration = Duration::from_secs(5);

/// Holds as many connections as threads have needed at one time.
pub(super) struct Pool {
    pub(super) address: Address,
    tls: MakeRustlsConnect,
    idle: Mutex<Vec<Client>>,
}

impl Pool {
    pub(super) fn new(url: &str) -> Result<Self> {
        let address = Address::parse(url)?;
        Ok(Self { tls: tls::connector(&address.trust)?, address, idle: Mutex::default() })
    }

    /// Runs `work` on a live connection. It is never run twice, so no write is repeated.
    pub(super) fn run<T>(&self, work: impl FnOnce(&mut Client) -> Result<T>) -> Result<T> {
        let outcome = self.take().and_then(|mut client| {
            let outcome = work(&mut client);
            lock(&self.idle).push(client);
            outcome
        });
        outcome.map_err(|error| error.at(&self.address))
    }

    fn take(&self) -> Result<Client> {
        let idle = lock(&self.idle).pop();
        if let Some(mut client) = idle {
            if client.is_valid(PING_TIMEOUT).is_ok() {
                return Ok(client);
            }
            // What cut this connection has cut the others too.
            lock(&self.idle).clear();
        }
        self.address.config.connect(self.tls.clone()).or_fail()
    }
}

pub(super) trait OrFail<T> {
    fn or_fail(self) -> Result<T>;
}

impl<T> OrFail<T> for Result<T, postgres::Error> {
    fn or_fail(self) -> Result<T> {
        self.map_err(|error| {
            let message = match (error.as_db_error(), error.source()) {
                (Some(refusal), _) => format!("the server says: {}", refusal.message()),
                (None, Some(cause)) => format!("{error}: {cause}"),
                (None, None) => error.to_string(),
            };
            Error::new(ErrorKind::Storage, message)
        })
    }
}
