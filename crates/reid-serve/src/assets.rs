//! The page's files, which are part of the program. No path of a request reaches the file system.

use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode, Uri};
use axum::response::IntoResponse;

use crate::refusal::{Refusal, Result};

struct Asset {
    name: &'static str,
    media_type: &'static str,
    text: &'static str,
}

const ASSETS: &[Asset] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub(crate) async fn serve(method: Method, uri: Uri) -> Result {
    let name = uri.path().strip_prefix('/').filter(|name| !name.is_empty()).unwrap_or("index.html");
    match ASSETS.iter().find(|asset| asset.name == name) {
        Some(asset) if method.is_safe() => {
            Ok(([(CONTENT_TYPE, asset.media_type)], asset.text).into_response())
        }
        _ => Err(Refusal::new(StatusCode::NOT_FOUND, "there is nothing at this address")),
    }
}
