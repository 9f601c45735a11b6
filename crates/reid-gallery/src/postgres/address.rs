//! Where a gallery is, and how to get in. No part that could be a password reaches a message.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fmt};

use reid_core::Result;
use tokio_postgres::Config;

use super::passfile;
use super::settings::{Settings, invalid, malformed};

const DEFAULT_GALLERY: &str = "reid";
const DEFAULT_PORT: u16 = 5432;
const DEFAULT_CONNECTIONS: usize = 10;
const DEFAULT_TIMEOUT_SECONDS: u32 = 30;
const MAX_SHARDS: u16 = 1024;

/// A server that does not answer must not stop a tracking program for minutes.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const TCP_TIMEOUT: Duration = Duration::from_secs(30);

/// PostgreSQL cuts longer identifiers short.
const MAX_NAME_BYTES: usize = 63;

/// Where builds of libpq look for a socket when no host is named.
const SOCKET_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];

/// The settings that the driver reads as libpq does, with its name for each.
const FOR_DRIVER: [(&str, &str); 11] = [
    ("options", "options"),
    ("application_name", "application_name"),
    ("target_session_attrs", "target_session_attrs"),
    ("load_balance_hosts", "load_balance_hosts"),
    ("channel_binding", "channel_binding"),
    ("sslnegotiation", "sslnegotiation"),
    ("keepalives", "keepalives"),
    ("keepalives_idle", "keepalives_idle"),
    ("keepalives_interval", "keepalives_interval"),
    ("keepalives_count", "keepalives_retries"),
    ("keepalives_retries", "keepalives_retries"),
];

pub(super) struct Address {
    pub(super) settings: Settings,
    /// To be tried in turn. There is at least one.
    pub(super) servers: Vec<Server>,
    user: String,
    /// The gallery's schema. It holds only `a-z`, `0-9` and `_`, so it is safe inside SQL.
    pub(super) gallery: String,
    /// How long the server may be silent without being at work.
    pub(super) timeout: Option<Duration>,
    pub(super) connect_timeout: Option<Duration>,
    pub(super) connections: usize,
    /// The parts in which a new gallery is spread over a cluster.
    pub(super) shards: Option<u16>,
}

pub(super) struct Server {
    host: String,
    address: Option<IpAddr>,
    port: u16,
}

impl Server {
    pub(super) fn is_socket(&self) -> bool {
        self.address.is_none() && self.host.starts_with('/')
    }

    /// Whether a connection to it stays on this machine.
    fn is_local(&self) -> bool {
        match self.address.or_else(|| self.host.parse().ok()) {
            Some(address) => address.to_canonical().is_loopback(),
            None => self.is_socket() || self.host.eq_ignore_ascii_case("localhost"),
        }
    }
}

impl Address {
    pub(super) fn parse(text: &str) -> Result<Self> {
        Self::of(Settings::parse(text, |name| env::var(name).ok())?)
    }

    fn of(settings: Settings) -> Result<Self> {
        let gallery = settings.get("gallery").unwrap_or(DEFAULT_GALLERY).to_owned();
        let is_plain = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '_');
        if settings.is_blank("gallery")
            || gallery.len() > MAX_NAME_BYTES
            || !gallery.chars().all(is_plain)
        {
            return Err(invalid("needs a `gallery` of 1 to 63 characters from a-z, 0-9 and _"));
        }
        let seconds = |count: u32| (count > 0).then(|| Duration::from_secs(count.into()));
        let timeout = seconds(settings.number("timeout")?.unwrap_or(DEFAULT_TIMEOUT_SECONDS));
        let connect_timeout = match settings.number::<i32>("connect_timeout")? {
            Some(count) => seconds(count.max(0).unsigned_abs()),
            None => Some(timeout.unwrap_or(Duration::MAX).min(CONNECT_TIMEOUT)),
        };
        let connections = settings.number::<std::num::NonZeroU16>("connections")?;
        let shards = settings.number("shards")?;
        if shards.is_some_and(|shards| !(1..=MAX_SHARDS).contains(&shards)) {
            return Err(invalid(format!("needs from 1 to {MAX_SHARDS} `shards`")));
        }
        let user = settings.get("user").map(str::to_owned).or_else(|| whoami::username().ok());
        Ok(Self {
            servers: servers(&settings)?,
            user: user.ok_or_else(|| invalid("needs a `user`"))?,
            gallery,
            timeout,
            connect_timeout,
            connections: connections.map_or(DEFAULT_CONNECTIONS, |count| count.get().into()),
            shards,
            settings,
        })
    }

    /// All but the password and TLS.
    pub(super) fn config(&self, server: &Server) -> Result<Config> {
        let mut words = String::new();
        for (name, for_driver) in FOR_DRIVER {
            let Some(value) = self.settings.get(name) else { continue };
            let word =
                format!("{for_driver}='{}' ", value.replace('\\', "\\\\").replace('\'', "\\'"));
            let refusal = |_| invalid(format!("has a `{name}` that reid cannot honour"));
            word.parse::<Config>().map_err(refusal)?;
            words += &word;
        }
        let mut config: Config = words.parse().map_err(|_| malformed())?;
        config.host(&server.host).port(server.port).user(&self.user).dbname(self.database());
        if let Some(address) = server.address {
            config.hostaddr(address);
        }
        // The driver would take this one for seconds.
        let milliseconds = self.settings.number("tcp_user_timeout")?;
        config.tcp_user_timeout(milliseconds.map_or(TCP_TIMEOUT, Duration::from_millis));
        Ok(config)
    }

    /// The password file is read for each connection, so a changed password needs no restart.
    pub(super) fn password(&self, server: &Server) -> Result<Option<Vec<u8>>> {
        if let Some(password) = self.settings.bytes("password") {
            return Ok(Some(password.to_vec()));
        }
        let usual = || own_file(".pgpass", "pgpass.conf");
        let Some(path) = self.settings.get("passfile").map(PathBuf::from).or_else(usual) else {
            return Ok(None);
        };
        let host = if SOCKET_FOLDERS.contains(&&*server.host) { "localhost" } else { &server.host };
        passfile::look_up(&path, [host, &server.port.to_string(), self.database(), &self.user])
    }

    /// Unlike in libpq, another machine is verified unless the user says otherwise.
    pub(super) fn ssl_mode(&self) -> &str {
        let is_local = self.servers.iter().all(Server::is_local);
        let may_go_unverified = is_local && self.settings.get("sslrootcert").is_none();
        let default = if may_go_unverified { "prefer" } else { "verify-full" };
        self.settings.get("sslmode").unwrap_or(default)
    }

    fn database(&self) -> &str {
        self.settings.get("dbname").unwrap_or(&self.user)
    }
}

/// Where libpq looks for one of the user's files.
pub(super) fn own_file(on_unix: &str, on_windows: &str) -> Option<PathBuf> {
    if cfg!(windows) {
        return Some(Path::new(&env::var_os("APPDATA")?).join("postgresql").join(on_windows));
    }
    Some(env::home_dir()?.join(on_unix))
}

fn servers(settings: &Settings) -> Result<Vec<Server>> {
    let list = |name| settings.get(name).map_or(Vec::new(), |list| list.split(',').collect());
    let (hosts, addresses, ports): (Vec<&str>, _, _) =
        (list("host"), list("hostaddr"), list("port"));
    let count = hosts.len().max(addresses.len()).max(1);
    let fits = |list: &[&str]| list.is_empty() || list.len() == count;
    if !fits(&hosts) || !fits(&addresses) || !(fits(&ports) || ports.len() == 1) {
        return Err(invalid("has different numbers of hosts, addresses and ports"));
    }
    let server = |index: usize| {
        let given = |value: &&&str| !value.is_empty();
        let port = ports.get(index).or(ports.first()).filter(given);
        let port = port.map_or(Some(DEFAULT_PORT), |port| port.parse().ok())?;
        let address = addresses.get(index).filter(given);
        let host = hosts.get(index).filter(given).or(address).copied();
        let host = host.unwrap_or_else(|| default_host(port)).to_owned();
        Some(Server { host, address: address.map(|text| text.parse()).transpose().ok()?, port })
    };
    (0..count).map(server).collect::<Option<_>>().ok_or_else(malformed)
}

fn default_host(port: u16) -> &'static str {
    let has_socket = |folder: &&str| Path::new(folder).join(format!(".s.PGSQL.{port}")).exists();
    SOCKET_FOLDERS.into_iter().find(has_socket).unwrap_or("localhost")
}

/// The host, port, database and gallery, without the user or the password.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Server { host, port, .. } = &self.servers[0];
        let database = self.settings.get("dbname").unwrap_or_default();
        write!(f, "postgres://{host}:{port}/{database}?gallery={}", self.gallery)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str, variables: &[(&str, &str)]) -> Result<Address> {
        let variable = |name: &str| variables.iter().find(|v| v.0 == name).map(|v| v.1.to_owned());
        Address::of(Settings::parse(text, variable)?)
    }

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
            "postgres://db/people&password=hunter2",
            "postgres://me:hunter2@db/people?gallery=A;B",
            "host=db password=hunter2",
            "host=db password=x hunter2",
            "host=db password='x hunter2",
            "host= password=hunter2",
            "host=db dbname=postgres://me:hunter2@db",
        ] {
            let shown = parse(url, &[]).map_or_else(|e| format!("{e:?}"), |a| a.to_string());
            assert!(!shown.contains("hunter2"), "{shown}");
        }
    }

    #[test]
    fn a_url_words_and_variables_say_the_same() {
        let all =
            [("PGHOST", "::1,b"), ("PGPORT", "1,2"), ("PGUSER", "me"), ("PGPASSWORD", "it's @")];
        let others = [("PGHOST", "other"), ("PGPASSWORD", "other")];
        for (text, variables) in [
            ("postgres://me:it's%20%40@[::1]:1,b:2/people", &others[..]),
            (r"host = ::1,b port=1,2  user=me password='it\'s @' dbname=people", &others),
            ("postgres:///people", &all),
        ] {
            let address = parse(text, variables).unwrap();
            let servers = Vec::from_iter(address.servers.iter().map(|s| (&*s.host, s.port)));
            assert_eq!(servers, [("::1", 1), ("b", 2)], "{text}");
            assert_eq!((&*address.user, address.database()), ("me", "people"));
            assert_eq!(address.password(&address.servers[1]).unwrap().unwrap(), b"it's @");
        }
    }

    #[test]
    fn only_this_machine_goes_unverified_by_default() {
        for (text, mode) in [
            ("host=db", "verify-full"),
            ("host=192.0.2.1", "verify-full"),
            ("host=localhost hostaddr=192.0.2.1", "verify-full"),
            ("host=localhost,db", "verify-full"),
            ("host=localhost sslrootcert=root.pem", "verify-full"),
            ("host=db sslmode=disable", "disable"),
            ("host=localhost", "prefer"),
            ("host=db hostaddr=127.0.0.1", "prefer"),
            ("host=::1,/tmp", "prefer"),
        ] {
            assert_eq!(parse(text, &[]).unwrap().ssl_mode(), mode, "{text}");
        }
    }

    #[test]
    fn what_cannot_be_honoured_is_refused_by_name() {
        for (text, variable, name) in [
            ("host=db sslcrl=revoked.pem", ("", ""), "sslcrl"),
            ("host=db", ("PGSERVICE", "lobby"), "PGSERVICE"),
            ("host=db", ("PGGSSENCMODE", "require"), "gssencmode"),
            ("host=db target_session_attrs=prefer-standby", ("", ""), "target_session_attrs"),
            ("host=db connections=0", ("", ""), "connections"),
        ] {
            let config = parse(text, &[variable]).and_then(|a| a.config(&a.servers[0]));
            assert!(config.unwrap_err().to_string().contains(name), "{text}");
        }
        assert!(parse("host=db gssencmode=disable", &[]).is_ok());
    }
}
