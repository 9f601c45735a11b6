//! Encryption, as libpq's `ssl*` settings ask for it.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use reid_core::{Error, ErrorKind, Result};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, RootCertStore};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::address::{Address, own_file};
use super::passfile::check_private;
use super::settings::{Settings, invalid};
use super::verifier::{Trust, Verifier};

pub(super) struct Tls {
    pub(super) connector: MakeRustlsConnect,
    /// The second is tried if the server turns the first away.
    pub(super) modes: &'static [SslMode],
    pub(super) checks_server: bool,
}

impl Tls {
    pub(super) fn new(address: &Address) -> Result<Self> {
        let settings = &address.settings;
        let wants_system = settings.get("sslrootcert") == Some("system");
        let mode = match (address.ssl_mode(), wants_system) {
            ("require" | "verify-ca" | "verify-full", true) => "verify-full",
            (_, true) => return Err(invalid("needs sslmode=verify-full with sslrootcert=system")),
            (mode, false) => mode,
        };
        let modes: &[_] = match mode {
            "disable" => &[SslMode::Disable],
            "allow" => &[SslMode::Disable, SslMode::Require],
            "prefer" => &[SslMode::Prefer, SslMode::Disable],
            "require" | "verify-ca" | "verify-full" => &[SslMode::Require],
            _ => {
                return Err(invalid(
                    "needs an `sslmode` (or PGSSLMODE) of disable, allow, prefer, require, \
                     verify-ca or verify-full",
                ));
            }
        };
        let file = |setting, usual| file(settings, setting, usual).filter(|_| mode != "disable");
        let trust = match file("sslrootcert", "root.crt").filter(|_| !wants_system) {
            Some(path) => Some(trust_in_file(&path, mode)?),
            // Anybody can get a public authority to sign for some host of their own.
            None if mode == "verify-ca" => {
                return Err(invalid(
                    "needs a root certificate as `sslrootcert` for sslmode=verify-ca",
                ));
            }
            None => (mode == "verify-full").then(trust_in_system),
        };
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but is far lighter to build"
        )]
        let provider = Arc::new(crypto::ring::default_provider());
        let checks_server = trust.is_some();
        let verifier = Verifier { trust, algorithms: provider.signature_verification_algorithms };
        let builder = ClientConfig::builder_with_provider(provider.clone());
        let builder = builder.with_safe_default_protocol_versions().map_err(failure)?;
        let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match file("sslcert", "postgresql.crt") {
            Some(certificate) => {
                let key = file("sslkey", "postgresql.key");
                let key = key.ok_or_else(|| invalid("has an `sslcert` but no `sslkey`"))?;
                builder.with_client_cert_resolver(identity(&certificate, &key, &provider)?)
            }
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(Self { connector: MakeRustlsConnect::new(config), modes, checks_server })
    }
}

/// The file that `setting` names, or else the `usual` one if it exists.
fn file(settings: &Settings, setting: &str, usual: &str) -> Option<PathBuf> {
    settings.get(setting).map(PathBuf::from).or_else(|| usual_file(usual))
}

fn usual_file(name: &str) -> Option<PathBuf> {
    own_file(&format!(".postgresql/{name}"), name).filter(|path| path.exists())
}

fn trust_in_system() -> Trust {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    Trust { roots, pinned: Vec::new(), checks_name: true }
}

fn trust_in_file(path: &Path, mode: &str) -> Result<Trust> {
    if let Some(revoked) = usual_file("root.crl") {
        return Err(Error::io(&revoked, "reid cannot honour a list of revoked certificates"));
    }
    let pinned = certificates(path).map_err(|error| error.at("sslrootcert"))?;
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(pinned.iter().cloned());
    Ok(Trust { roots, pinned, checks_name: mode == "verify-full" })
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let all = CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let all = all.map_err(|cause| Error::io(path, cause))?;
    if all.is_empty() { Err(Error::io(path, "there is no PEM certificate in it")) } else { Ok(all) }
}

fn identity(
    certificate: &Path,
    key_file: &Path,
    provider: &CryptoProvider,
) -> Result<Arc<SingleCertAndKey>> {
    let chain = certificates(certificate).map_err(|error| error.at("sslcert"))?;
    let unusable = |cause: &dyn Display| {
        let problem = format!("it must be a PEM key without a passphrase ({cause})");
        Error::io(key_file, problem).at("sslkey")
    };
    // libpq lets the group read a key that root owns.
    check_private(key_file, 0o037).map_err(|error| error.at("sslkey"))?;
    let key = PrivateKeyDer::from_pem_file(key_file).map_err(|cause| unusable(&cause))?;
    let key = provider.key_provider.load_private_key(key).map_err(|cause| unusable(&cause))?;
    // Left unparsed, a certificate of X.509 version 1 works too.
    Ok(Arc::new(CertifiedKey::new(chain, key).into()))
}

fn failure(cause: impl Display) -> Error {
    Error::new(ErrorKind::Storage, format!("TLS cannot be set up: {cause}"))
}
