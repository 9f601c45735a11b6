//! Whose certificates to accept.
//!
//! PostgreSQL's manual makes certificates that rustls's own verifier refuses: self-signed ones, ones of
//! X.509 version 1, and ones that name their host only in the common name. OpenSSL takes them, but
//! needs a system library, or Perl and a long build. Chains and signatures are still left to rustls.

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_cert::der::oid::db::{rfc4519, rfc5280};
use x509_cert::der::{Decode, Encode};
use x509_cert::{Certificate, TbsCertificate, Version};

const VERSION_1: &str = "the server's certificate is of X.509 version 1, which cannot be checked. \
    Issue it again with an extension: `openssl x509 -req ... -extfile <(echo \
    subjectAltName=DNS:HOST)`";

#[derive(Debug)]
pub(super) struct Trust {
    pub(super) roots: RootCertStore,
    /// A server may show one of these itself, as a self-signed one does.
    pub(super) pinned: Vec<CertificateDer<'static>>,
    pub(super) checks_name: bool,
}

#[derive(Debug)]
pub(super) struct Verifier {
    /// Without it, any certificate will do whose key signed the handshake.
    pub(super) trust: Option<Trust>,
    pub(super) algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(trust) = &self.trust else { return Ok(ServerCertVerified::assertion()) };
        let fields = fields(certificate)?;
        if trust.pinned.iter().any(|pinned| pinned == certificate) {
            check_dates(&fields, now)?;
        } else if fields.version == Version::V1 {
            return Err(Error::General(VERSION_1.to_owned()));
        } else {
            let parsed = ParsedCertificate::try_from(certificate)?;
            let (roots, algorithms) = (&trust.roots, self.algorithms.all);
            verify_server_cert_signed_by_trust_anchor(
                &parsed,
                roots,
                intermediates,
                now,
                algorithms,
            )
            .map_err(|cause| {
                Error::General(format!(
                    "{cause}; `sslrootcert` must hold the server's own certificate, or the \
                         authority that signed it with `basicConstraints=CA:FALSE`"
                ))
            })?;
        }
        if trust.checks_name {
            check_name(certificate, &fields, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if fields(certificate).is_ok_and(|fields| fields.version == Version::V1) {
            return Err(Error::General(VERSION_1.to_owned()));
        }
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = fields(certificate)?.subject_public_key_info.to_der().map_err(bad_encoding)?;
        crypto::verify_tls13_signature_with_raw_key(
            message,
            &key.into(),
            signature,
            &self.algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn fields(certificate: &CertificateDer<'_>) -> Result<TbsCertificate, Error> {
    Ok(Certificate::from_der(certificate).map_err(bad_encoding)?.tbs_certificate)
}

fn bad_encoding(_: x509_cert::der::Error) -> Error {
    CertificateError::BadEncoding.into()
}

fn check_dates(fields: &TbsCertificate, now: UnixTime) -> Result<(), Error> {
    if now.as_secs() < fields.validity.not_before.to_unix_duration().as_secs() {
        return Err(CertificateError::NotValidYet.into());
    }
    if now.as_secs() > fields.validity.not_after.to_unix_duration().as_secs() {
        return Err(CertificateError::Expired.into());
    }
    Ok(())
}

/// The common name counts only in a certificate without alternative names.
fn check_name(
    certificate: &CertificateDer<'_>,
    fields: &TbsCertificate,
    name: &ServerName<'_>,
) -> Result<(), Error> {
    let mut extensions = fields.extensions.iter().flatten();
    if extensions.any(|extension| extension.extn_id == rfc5280::ID_CE_SUBJECT_ALT_NAME) {
        return verify_server_name(&ParsedCertificate::try_from(certificate)?, name);
    }
    let host = name.to_str();
    let wildcard = match name {
        ServerName::DnsName(_) => host.split_once('.').map(|(_, domain)| format!("*.{domain}")),
        _ => None,
    };
    let mut attributes = fields.subject.0.iter().flat_map(|part| part.0.iter());
    let common = attributes.find(|attribute| attribute.oid == rfc4519::CN);
    let is_common =
        |name: &str| common.is_some_and(|c| c.value.value().eq_ignore_ascii_case(name.as_bytes()));
    if is_common(&host) || wildcard.is_some_and(|wildcard| is_common(&wildcard)) {
        return Ok(());
    }
    Err(Error::General(format!(
        "the server's certificate is not valid for {host}; issue it with that name as its \
         subjectAltName, or use sslmode=verify-ca"
    )))
}
