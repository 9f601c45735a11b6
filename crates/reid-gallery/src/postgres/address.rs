//! Reads a `postgres://` URL. No part of it that could be a password reaches a message.

use std::fmt;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use postgres::Config;
use postgres::config::Host;
use reid_core::{Error, Result};

use super::tls::Trust;

const DEFAULT_GALLERY: &str = "reid";
const DEFAULT_PORT: u16 = 5432;

/// PostgreSQL cuts longer identifiers short.
const MAX_NAME_BYTES: usize = 63;

/// A server that does not answer must not stop a tracking program for minutes.
const TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Address {
    pub(super) config: Config,
    pub(super) trust: Trust,
    /// The gallery's schema. It holds only `a-z`, `0-9` and `_`, so it is safe inside SQL.
    pub(super) gallery: String,
}

impl Address {
    pub(super) fn parse(url: &str) -> Result<Self> {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        // The driver ends the password at the first `@`, and would take the rest for a host.
        if query.contains('@') || base.matches('@').count() > 1 {
            return Err(invalid("is ambiguous: in a password, write `@` as %40 and `?` as %3F"));
        }
        let (mut gallery, mut trust) = (DEFAULT_GALLERY.to_owned(), Trust::Anyone);
        let mut for_driver = Vec::new();
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            match parameter.split_once('=') {
                Some(("gallery", name)) => name.clone_into(&mut gallery),
                Some(("sslrootcert", "system") | ("sslmode", "verify-ca" | "verify-full")) => {
                    for_driver.push("sslmode=require");
                    if trust == Trust::Anyone {
                        trust = Trust::System;
                    }
                }
                Some(("sslrootcert", path)) => {
                    trust =
                        Trust::File(percent_decode_str(path).decode_utf8_lossy().as_ref().into());
                }
                _ => for_driver.push(parameter),
            }
        }
        let is_plain = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '_');
        if !(1..=MAX_NAME_BYTES).contains(&gallery.len()) || !gallery.chars().all(is_plain) {
            return Err(invalid("needs a `gallery` of 1 to 63 characters from a-z, 0-9 and _"));
        }
        let config = format!("{base}?{}", for_driver.join("&")).parse().map_err(|_| {
            invalid(
                "is malformed or has an unknown parameter; it should read \
                     postgres://USER:PASSWORD@HOST:PORT/DATABASE?gallery=NAME&sslmode=MODE",
            )
        })?;
        Ok(Self { config: with_defaults(config), trust, gallery })
    }
}

fn with_defaults(mut config: Config) -> Config {
    if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
        config.password(password);
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(TIMEOUT);
    }
    if config.get_tcp_user_timeout().is_none() {
        config.tcp_user_timeout(3 * TIMEOUT);
    }
    config
}

fn invalid(problem: &str) -> Error {
    Error::input(format!("the PostgreSQL URL {problem}"))
}

/// The host, port, database and gallery, without the user or the password.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let host = match self.config.get_hosts().first() {
            Some(Host::Tcp(host)) => host,
            _ => "",
        };
        let port = self.config.get_ports().first().unwrap_or(&DEFAULT_PORT);
        let database = self.config.get_dbname().unwrap_or_default();
        write!(f, "postgres://{host}:{port}/{database}?gallery={}", self.gallery)
    }
}

#[cfg(test)]
mod tests {
    use postgres::config::SslMode;

    use super::*;

    #[test]
    fn a_password_is_in_no_message() {
        for url in [
            "postgres://me:hunter2@db/people",
            "postgres://db/people?user=me&password=hunter2",
            "postgres://me:x@hunter2@db/people",
            "postgres://me:x?hunter2@db/people",
            "postgres://me:x/hunter2@db/people",
            "postgres://me:hunter2/people",
            "postgres://db/people?password=x@hunter2",
            "postgres://db/people?password=x&hunter2=1",
            "postgres://me:hunter2@db/people?gallery=A;B",
        ] {
            let shown = Address::parse(url).map_or_else(|e| format!("{e:?}"), |a| a.to_string());
            assert!(!shown.contains("hunter2"), "{shown}");
        }
    }

    #[test]
    fn tls_settings_are_read_in_any_order() {
        let file = || Trust::File("/my ca.pem".into());
        for (query, mode, trust) in [
            ("", SslMode::Prefer, Trust::Anyone),
            ("sslmode=disable", SslMode::Disable, Trust::Anyone),
            ("sslmode=require", SslMode::Require, Trust::Anyone),
            ("sslmode=verify-full", SslMode::Require, Trust::System),
            ("sslrootcert=system", SslMode::Require, Trust::System),
            ("sslmode=verify-full&sslrootcert=/my%20ca.pem", SslMode::Require, file()),
            ("sslrootcert=/my%20ca.pem&sslmode=verify-ca", SslMode::Require, file()),
        ] {
            let address = Address::parse(&format!("postgres://me@db/people?{query}")).unwrap();
            assert_eq!((address.config.get_ssl_mode(), address.trust), (mode, trust), "{query}");
        }
    }
}
