//! A request that failed: its status, and the cause in words.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;
use twinbit::{Error, embed, hash};

use super::request::Json;

#[derive(Debug)]
pub struct Problem {
    status: StatusCode,
    pub cause: String,
}

impl Problem {
    pub fn new(status: StatusCode, cause: impl ToString) -> Self {
        Self { status, cause: cause.to_string() }
    }

    pub fn bad_request(cause: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause)
    }

    pub fn internal(cause: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, cause)
    }

    pub fn bug() -> Self {
        Self::internal(crate::BUG)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::UnknownItem(_) | Error::NoPreview { .. } => StatusCode::NOT_FOUND,
            Error::Busy(_) | Error::NoCollection(_) => StatusCode::CONFLICT,
            Error::Embed(embed::Error::Input(_)) | Error::Hash(hash::Error::Training(_)) => {
                StatusCode::BAD_REQUEST
            }
            Error::Io { .. }
            | Error::ReadOnly(_)
            | Error::TooNew { .. }
            | Error::OtherModel { .. }
            | Error::Database(_)
            | Error::Embed(_)
            | Error::Hash(_)
            | Error::Index(_) => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::BAD_REQUEST,
        };
        Self::new(status, error)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, Json(json!({ "error": self.cause }))).into_response()
    }
}
