//! Who may ask, and what a browser may do with the answer.
//!
//! The secret is the first part of every path. A cookie would not do, since browsers send those of
//! `localhost` to every port, and so to other people's programs.

use std::fmt;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use crate::refusal::{self, Refusal, Result};

const HEADERS: [(&str, &str); 7] = [
    ("cache-control", "no-store"),
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
         media-src 'self'; connect-src 'self'; form-action 'none'; base-uri 'none'; \
         frame-ancestors 'none'",
    ),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

/// 128 random bits.
#[derive(Clone)]
pub(crate) struct Secret(String);

impl Secret {
    pub(crate) fn random() -> std::result::Result<Self, getrandom::Error> {
        Ok(Self(format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?)))
    }

    pub(crate) fn text(&self) -> &str {
        &self.0
    }

    /// BLAKE3's hashes are compared in constant time.
    fn is(&self, guess: &str) -> bool {
        blake3::hash(guess.as_bytes()) == blake3::hash(self.0.as_bytes())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret")
    }
}

/// Passes a request on without its secret, or refuses it.
pub(crate) async fn admit(
    State(secret): State<Secret>,
    mut request: Request,
    next: Next,
) -> Response {
    let mut response = match check(&secret, &request) {
        Err(refusal) if is_for_a_tab(request.headers()) => refusal.into_text(),
        Err(refusal) => refusal.into_response(),
        // The page's addresses are relative, so they need the slash.
        Ok(None) => Redirect::temporary(&format!("{}/", secret.text())).into_response(),
        Ok(Some(rest)) => {
            *request.uri_mut() = rest;
            refusal::as_json(next.run(request).await).await
        }
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Gives the path and the query that follow the secret, if there is a path.
fn check(secret: &Secret, request: &Request) -> Result<Option<Uri>> {
    let forbidden = |reason: &str| Refusal::new(StatusCode::FORBIDDEN, reason);
    let (headers, uri) = (request.headers(), request.uri());
    let host = text(headers, header::HOST.as_str()).filter(|host| is_loopback(host));
    let host = host.ok_or_else(|| {
        forbidden(
            "this server answers only as 127.0.0.1 or localhost; a proxy must send that as Host",
        )
    })?;
    let path = uri.path().strip_prefix('/').unwrap_or_default();
    let (guess, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
    if !secret.is(guess) {
        return Err(forbidden(
            "open the whole address that `reid serve` printed when it last started",
        ));
    }
    // A link in a mail may open the page itself, which holds no data.
    let is_link = rest.len() <= 1 && is_for_a_tab(headers);
    if is_from_another_site(headers, host) && !is_link {
        return Err(forbidden("pages of other sites may not use this server"));
    }
    let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    let rest = (!rest.is_empty()).then(|| format!("{rest}{query}").parse::<Uri>());
    rest.transpose().map_err(|cause| Refusal::new(StatusCode::BAD_REQUEST, cause.to_string()))
}

/// Any other name may be one that its owner has pointed here, to pass for the page's own site.
/// A tunnel may change the port.
fn is_loopback(host: &str) -> bool {
    let is_ours = |name: &str| ["127.0.0.1", "localhost", "[::1]"].contains(&&*name.to_lowercase());
    !host.contains('@') && host.parse::<Authority>().is_ok_and(|own| is_ours(own.host()))
}

/// Behind a proxy, `Origin` differs from `Host`, so it counts only if the browser says no more.
fn is_from_another_site(headers: &HeaderMap, host: &str) -> bool {
    match headers.get("sec-fetch-site") {
        Some(site) => site != "same-origin" && site != "none",
        None => headers.get(header::ORIGIN).is_some_and(|own| *own != format!("http://{host}")),
    }
}

fn is_for_a_tab(headers: &HeaderMap) -> bool {
    text(headers, "sec-fetch-dest") == Some("document")
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
