//! Reads a connection string as libpq does: a URL or `name=value` words, then the environment.
//!
//! The driver's own parser refuses `sslrootcert`, `passfile`, the `verify` modes and our settings,
//! and reads no variable. Those of sqlx and `gel-dsn` read only URLs.
//!
//! A mistyped password can spill into any other part, so no message quotes the string.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use reid_core::{Error, Result};

/// The settings that are understood, each with the variable that libpq takes its default from.
const KNOWN: &[(&str, &str)] = &[
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("passfile", "PGPASSFILE"),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("tcp_user_timeout", ""),
    ("keepalives", ""),
    ("keepalives_idle", ""),
    ("keepalives_interval", ""),
    ("keepalives_count", ""),
    ("keepalives_retries", ""),
    ("gallery", ""),
    ("timeout", ""),
    ("connections", ""),
    ("shards", ""),
];

/// libpq's other settings, with their variables and the values that hold here anyway.
const FIXED: &[(&str, &str, &[&str])] = &[
    ("service", "PGSERVICE", &[]),
    ("require_auth", "PGREQUIREAUTH", &[]),
    ("requirepeer", "PGREQUIREPEER", &[]),
    ("requiressl", "PGREQUIRESSL", &["0"]),
    ("gssencmode", "PGGSSENCMODE", &["disable", "prefer"]),
    ("sslcertmode", "PGSSLCERTMODE", &["allow"]),
    ("sslcompression", "PGSSLCOMPRESSION", &["0"]),
    ("sslcrl", "PGSSLCRL", &[]),
    ("sslcrldir", "PGSSLCRLDIR", &[]),
    ("sslpassword", "", &[]),
    ("sslsni", "PGSSLSNI", &["1"]),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", &["TLSv1", "TLSv1.1", "TLSv1.2"]),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", &["TLSv1.3"]),
    ("min_protocol_version", "PGMINPROTOCOLVERSION", &["3.0"]),
    ("client_encoding", "", &["UTF8", "utf8"]),
];

/// Settings by name. As in libpq, an empty value stands for the built-in default.
#[derive(Default)]
pub(super) struct Settings(BTreeMap<String, Vec<u8>>);

impl Settings {
    pub(super) fn parse(text: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let mut settings = Self::default();
        match text.strip_prefix("postgres://").or(text.strip_prefix("postgresql://")) {
            Some(url) => settings.read_url(url)?,
            None => settings.read_words(text).ok_or_else(malformed)?,
        }
        let all = KNOWN.iter().copied().chain(FIXED.iter().map(|&(name, from, _)| (name, from)));
        if !settings.0.keys().all(|given| all.clone().any(|(name, _)| name == given)) {
            return Err(malformed());
        }
        for (name, from) in all.filter(|(_, from)| !from.is_empty()) {
            if let Some(value) = variable(from) {
                settings.0.entry(name.to_owned()).or_insert(value.into());
            }
        }
        settings.check()?;
        Ok(settings)
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.bytes(name)?).ok()
    }

    pub(super) fn is_blank(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(Vec::is_empty)
    }

    pub(super) fn bytes(&self, name: &str) -> Option<&[u8]> {
        self.0.get(name).map(Vec::as_slice).filter(|value| !value.is_empty())
    }

    pub(super) fn number<T: std::str::FromStr>(&self, name: &str) -> Result<Option<T>> {
        let number = self.get(name).map(|value| value.trim().parse()).transpose();
        number.map_err(|_| invalid(format!("has a `{name}` that is not a number in its range")))
    }

    fn read_url(&mut self, url: &str) -> Result<()> {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        if query.contains('@') || base.matches('@').count() > 1 {
            return Err(invalid("is ambiguous: in a password, write `@` as %40 and `?` as %3F"));
        }
        let (login, place) = base.split_once('@').unwrap_or(("", base));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (servers, database) = place.split_once('/').unwrap_or((place, ""));
        let (hosts, ports): (Vec<_>, Vec<_>) = servers.split(',').map(host_and_port).unzip();
        let (hosts, ports) = (hosts.join(","), ports.join(","));
        let parts = [
            ("user", user),
            ("password", password),
            ("host", &hosts),
            ("port", &ports),
            ("dbname", database),
        ];
        let parts = parts.into_iter().filter(|(_, value)| !value.is_empty()).map(Some);
        let parameters =
            query.split('&').filter(|part| !part.is_empty()).map(|p| p.split_once('='));
        for setting in parts.chain(parameters) {
            let (name, value) = setting.ok_or_else(malformed)?;
            self.0.insert(name.to_owned(), percent_decode_str(value).collect());
        }
        Ok(())
    }

    fn read_words(&mut self, mut text: &str) -> Option<()> {
        while !text.trim().is_empty() {
            let (name, rest) = text.split_once('=')?;
            let quoted = rest.trim_start().strip_prefix('\'');
            let mut rest = quoted.unwrap_or(rest.trim_start()).chars();
            let mut value = String::new();
            loop {
                match (rest.next(), quoted.is_some()) {
                    (Some('\\'), _) => value.extend(rest.next()),
                    (Some('\''), true) | (None, false) => break,
                    (Some(space), false) if space.is_ascii_whitespace() => break,
                    (other, _) => value.push(other?),
                }
            }
            self.0.insert(name.trim().to_owned(), value.into());
            text = rest.as_str();
        }
        Some(())
    }

    fn check(&self) -> Result<()> {
        for (name, from, harmless) in FIXED {
            if self.bytes(name).is_some() && !self.get(name).is_some_and(|v| harmless.contains(&v))
            {
                let from = if from.is_empty() { String::new() } else { format!(" (or {from})") };
                return Err(invalid(format!("has a `{name}`{from} that reid cannot honour")));
            }
        }
        let may_be_shown = |value: &Vec<u8>| {
            str::from_utf8(value)
                .is_ok_and(|text| !text.contains("password=") && !text.contains("://"))
        };
        let mut others = self.0.iter().filter(|(name, _)| *name != "password");
        if others.all(|(_, value)| may_be_shown(value)) { Ok(()) } else { Err(malformed()) }
    }
}

fn host_and_port(server: &str) -> (&str, &str) {
    match server.strip_prefix('[').and_then(|ipv6| ipv6.split_once(']')) {
        Some((host, port)) => (host, port.strip_prefix(':').unwrap_or(port)),
        None => server.split_once(':').unwrap_or((server, "")),
    }
}

pub(super) fn invalid(problem: impl std::fmt::Display) -> Error {
    Error::input(format!("the PostgreSQL address {problem}"))
}

pub(super) fn malformed() -> Error {
    invalid(
        "is malformed or has an unknown parameter; it should read \
         postgres://USER:PASSWORD@HOST:PORT/DATABASE?gallery=NAME&sslmode=MODE or \
         host=HOST user=USER dbname=DATABASE gallery=NAME",
    )
}
