//! Making connections, and telling whether an idle one still works.

use std::error::Error as _;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use deadpool::managed::{Manager, Metrics, RecycleError, RecycleResult};
use reid_core::{Error, ErrorKind, Result};
use tokio::time::timeout;
use tokio_postgres::config::{LoadBalanceHosts, SslMode};
use tokio_postgres::{Client, Config};

use super::address::{Address, Server};
use super::tls::Tls;

const PING_TIMEOUT: Duration = Duration::from_secs(5);

const VERIFIED_BY_DEFAULT: &str = "the server must show a certificate that can be verified; give \
    its root as `sslrootcert`, or choose a weaker `sslmode`";

pub(super) struct Connector {
    pub(super) address: Address,
    pub(super) tls: Tls,
    /// One for each of the address's servers.
    configs: Vec<Config>,
}

pub(super) struct Connection {
    pub(super) client: Client,
    /// Which of the address's servers it leads to.
    pub(super) server: usize,
    driver: tokio::task::AbortHandle,
}

impl Connection {
    /// Closes the socket without waiting for the server.
    pub(super) fn cut(&self) {
        self.driver.abort();
    }
}

impl Connector {
    pub(super) fn new(url: &str) -> Result<Self> {
        let address = Address::parse(url)?;
        let configs = address.servers.iter().map(|server| address.config(server));
        Ok(Self { configs: configs.collect::<Result<_>>()?, tls: Tls::new(&address)?, address })
    }

    pub(super) async fn connect_to(&self, index: usize) -> Result<Connection> {
        let (server, mut config) = (&self.address.servers[index], self.configs[index].clone());
        // As in libpq, a password file that cannot be used matters only if the server asks.
        let password = self.address.password(server);
        if let Ok(Some(password)) = &password {
            config.password(password);
        }
        let patience = self.address.connect_timeout.unwrap_or(Duration::MAX);
        let connected = timeout(patience, self.negotiate(index, server, config)).await;
        let connected = connected.unwrap_or_else(|_| Err(silence(patience)));
        connected.map_err(|error| match password {
            Err(unused) => error.at(format!("not using {unused}")),
            Ok(_) => error,
        })
    }

    async fn negotiate(
        &self,
        index: usize,
        server: &Server,
        mut config: Config,
    ) -> Result<Connection> {
        let modes = if server.is_socket() { &[SslMode::Disable] } else { self.tls.modes };
        let mut refusals = Vec::new();
        for &mode in modes {
            let cause = match config.ssl_mode(mode).connect(self.tls.connector.clone()).await {
                Ok((client, driver)) => {
                    let driver = tokio::spawn(driver).abort_handle();
                    return Ok(Connection { client, server: index, driver });
                }
                Err(cause) => cause,
            };
            // Unlike libpq, never answer a certificate that failed its check with plain text.
            let is_turned_away = cause.code().is_some_and(|code| code.code().starts_with("28"));
            let may_try_again = is_turned_away || is_from_tls(&cause) && !self.tls.checks_server;
            let is_about_tls = is_from_tls(&cause) || cause.to_string().contains("TLS");
            let is_by_default =
                self.tls.checks_server && self.address.settings.get("sslmode").is_none();
            refusals.push(match is_about_tls && is_by_default {
                true => failure(cause).at(VERIFIED_BY_DEFAULT),
                false => failure(cause),
            });
            if !may_try_again {
                break;
            }
        }
        Err(joined(refusals))
    }
}

impl Manager for Connector {
    type Type = Connection;
    type Error = Error;

    async fn create(&self) -> Result<Connection> {
        let mut order = Vec::from_iter(0..self.configs.len());
        if self.configs[0].get_load_balance_hosts() == LoadBalanceHosts::Random {
            let dice = RandomState::new();
            order.sort_by_key(|index| dice.hash_one(index));
        }
        let mut refusals = Vec::new();
        for index in order {
            match self.connect_to(index).await {
                Ok(connection) => return Ok(connection),
                Err(error) => refusals.push(error),
            }
        }
        Err(joined(refusals))
    }

    async fn recycle(&self, connection: &mut Connection, _: &Metrics) -> RecycleResult<Error> {
        let patience = self.address.timeout.unwrap_or(Duration::MAX).min(PING_TIMEOUT);
        if let Ok(Ok(())) = timeout(patience, connection.client.batch_execute("")).await {
            return Ok(());
        }
        connection.cut();
        Err(RecycleError::message("the connection is lost"))
    }
}

fn is_from_tls(error: &tokio_postgres::Error) -> bool {
    let cause = error.source().and_then(|cause| cause.downcast_ref::<std::io::Error>());
    cause.and_then(std::io::Error::get_ref).is_some_and(|cause| cause.is::<rustls::Error>())
}

pub(super) fn silence(patience: Duration) -> Error {
    let message = format!("the server did not answer within {} s", patience.as_secs());
    Error::new(ErrorKind::Storage, message)
}

/// The last of several refusals, with the messages of the others in front.
fn joined(mut refusals: Vec<Error>) -> Error {
    refusals.dedup_by_key(|refusal| refusal.to_string());
    let all = refusals.into_iter().reduce(|earlier, last| last.at(format!("{earlier}; then")));
    all.unwrap_or_else(|| Error::new(ErrorKind::Storage, "there is no server to try"))
}

fn failure(error: tokio_postgres::Error) -> Error {
    let message = match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => format!("the server says: {}", refusal.message()),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    };
    Error::new(ErrorKind::Storage, message).with_source(error)
}

pub(super) trait OrFail<T> {
    fn or_fail(self) -> Result<T>;
}

impl<T> OrFail<T> for Result<T, tokio_postgres::Error> {
    fn or_fail(self) -> Result<T> {
        self.map_err(failure)
    }
}
