//! Errors, as a status and `{"error": "..."}`.

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use reid::ErrorKind;
use serde_json::json;

const MOST_MESSAGE_BYTES: usize = 4096;

pub(crate) type Result<T = Response> = std::result::Result<T, Refusal>;

#[derive(Debug)]
pub(crate) struct Refusal {
    status: StatusCode,
    message: String,
}

impl Refusal {
    pub(crate) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    /// For a person who has opened an address.
    pub(crate) fn into_text(self) -> Response {
        (self.status, format!("Refused: {}.", self.message)).into_response()
    }
}

impl From<reid::Error> for Refusal {
    fn from(error: reid::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::InvalidInput | ErrorKind::InvalidParameter => StatusCode::BAD_REQUEST,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Unsupported | ErrorKind::ModelMismatch => StatusCode::CONFLICT,
            ErrorKind::LimitExceeded => StatusCode::PAYLOAD_TOO_LARGE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, error.to_string())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, Json(json!({"error": self.message}))).into_response()
    }
}

/// Gives the errors of axum itself, which are plain text or empty, the same form.
pub(crate) async fn as_json(response: Response) -> Response {
    let is_json = response.headers().get(CONTENT_TYPE).is_some_and(|own| own == "application/json");
    if response.status().as_u16() < 400 || is_json {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let text = axum::body::to_bytes(body, MOST_MESSAGE_BYTES).await.unwrap_or_default();
    let message = match text.is_empty() {
        true => head.status.to_string(),
        false => String::from_utf8_lossy(&text).into_owned(),
    };
    head.headers.remove(CONTENT_TYPE);
    head.headers.remove(CONTENT_LENGTH);
    let is_bad_json = head.status == StatusCode::UNPROCESSABLE_ENTITY;
    let status = if is_bad_json { StatusCode::BAD_REQUEST } else { head.status };
    (head.headers, Refusal::new(status, message)).into_response()
}
