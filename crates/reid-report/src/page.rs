//! What all pages share.

use askama::Template;
use base64::Engine;
use reid_core::{Error, Result};

/// The HTML of one of this crate's pages.
pub fn render(page: &impl Template) -> Result<String> {
    page.render().map_err(|cause| Error::input(format!("cannot write the report: {cause}")))
}

/// For a `data:` address.
pub(crate) fn base64(bytes: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}
