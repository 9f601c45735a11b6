//! Replies that are not JSON.

use std::path::Path;

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use reid::Error;
use tower_http::services::ServeFile;

use crate::refusal::Result;

pub(crate) fn typed(media_type: &'static str, body: impl Into<Body>) -> Response {
    ([(CONTENT_TYPE, media_type)], body.into()).into_response()
}

/// As much of one of the server's own files as `request` asks for. It may be removed afterwards.
pub(crate) async fn file(path: &Path, request: Request) -> Result {
    let response = ServeFile::new(path).try_call(request).await;
    Ok(response.map_err(|cause| Error::io(path, cause))?.map(Body::new))
}

/// Has the browser save `reply` as `name`.
pub(crate) fn download(name: &str, reply: Response) -> Response {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    let spelt = |other: fn(u8) -> String| -> String {
        let spell = |byte| if is_plain(byte) { char::from(byte).into() } else { other(byte) };
        name.bytes().map(spell).collect()
    };
    // RFC 6266: the name in ASCII, and then in full for those who read that.
    let (plain, full) = (spelt(|_| "_".into()), spelt(|byte| format!("%{byte:02X}")));
    let disposition = format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{full}");
    ([(CONTENT_DISPOSITION, disposition)], reply).into_response()
}
