//! Reads the parts of a request within fixed limits, and says what is wrong with them.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Problem;

const MAX_JSON_BYTES: usize = 1 << 20;
const BODY_PATIENCE: Duration = Duration::from_secs(60);

/// A JSON body, of a request or of a response.
pub struct Json<T = Value>(pub T);

/// The parameters in the address.
pub struct Parameters<T>(pub T);

/// The item that the address names.
pub struct Key(pub u64);

/// A body that declares more than `limit` bytes is refused unread.
pub async fn read_body(body: Body, limit: usize) -> Result<Bytes, Problem> {
    let too_large = || {
        let cause = format!("the body is larger than {} MiB", limit >> 20);
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, cause)
    };
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    match tokio::time::timeout(BODY_PATIENCE, axum::body::to_bytes(body, limit)).await {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(error)) if error.to_string().contains("length limit") => Err(too_large()),
        Ok(Err(error)) => Err(Problem::bad_request(error)),
        Err(_) => Err(Problem::new(StatusCode::REQUEST_TIMEOUT, "the body took over a minute")),
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for Json<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        let body = read_body(request.into_body(), MAX_JSON_BYTES).await?;
        let parsed = serde_json::from_slice(&body);
        parsed.map(Self).map_err(|error| Problem::bad_request(format!("bad JSON body: {error}")))
    }
}

impl IntoResponse for Json {
    fn into_response(self) -> Response {
        ([(header::CONTENT_TYPE, "application/json")], self.0.to_string()).into_response()
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Parameters<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let query = parts.uri.query().unwrap_or_default();
        serde_html_form::from_str(query).map(Self).map_err(|error| {
            // The parser does not say which parameter it tripped over.
            let is_bad = |pair: &&str| serde_html_form::from_str::<T>(pair).is_err();
            let culprit = query.split('&').find(is_bad).and_then(|pair| pair.split('=').next());
            Problem::bad_request(format!("bad parameter {}: {error}", culprit.unwrap_or("list")))
        })
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Key {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let path = Path::from_request_parts(parts, state).await;
        path.map(|Path(key)| Self(key))
            .map_err(|_| Problem::bad_request("an item's key is a whole number, as in its hit"))
    }
}
