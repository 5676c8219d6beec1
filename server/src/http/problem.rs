//! Errors, as RFC 9457 problem documents.

use std::time::Duration;

use hyper::StatusCode;
use hyper::header::{CONTENT_TYPE, HeaderValue, RETRY_AFTER, WWW_AUTHENTICATE};
use schemars::JsonSchema;
use serde::Serialize;
use warp::Reply;
use warp::reply::Response;

use crate::metrics::METRICS;
use crate::store::{Refusal, StoreError};

pub const MEDIA_TYPE: &str = "application/problem+json";

/// An RFC 9457 problem document.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Problem {
    #[serde(rename = "type")]
    kind: &'static str,
    title: &'static str,
    status: u16,
    code: Code,
    /// The cause, in words.
    detail: String,
    #[serde(skip)]
    retry_after_s: u64,
}

/// Stable, for programs to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Invalid,
    Unauthenticated,
    Origin,
    NotFound,
    MethodNotAllowed,
    AlreadyInRoom,
    RoomFull,
    WrongStatus,
    TooLarge,
    RateLimited,
    InternalError,
    AtCapacity,
    Unavailable,
}

impl Code {
    pub fn because(self, detail: impl ToString) -> Problem {
        let status = self.status();
        Problem {
            kind: "about:blank",
            title: status.canonical_reason().expect("these statuses are standard"),
            status: status.as_u16(),
            code: self,
            detail: detail.to_string(),
            retry_after_s: if self == Self::AtCapacity { 5 } else { 1 },
        }
    }

    fn status(self) -> StatusCode {
        match self {
            Self::Invalid => StatusCode::BAD_REQUEST,
            Self::Unauthenticated => StatusCode::UNAUTHORIZED,
            Self::Origin => StatusCode::FORBIDDEN,
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            Self::AlreadyInRoom | Self::RoomFull | Self::WrongStatus => StatusCode::CONFLICT,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            Self::InternalError => StatusCode::INTERNAL_SERVER_ERROR,
            Self::AtCapacity | Self::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

impl Problem {
    pub fn is(&self, code: Code) -> bool {
        self.code == code
    }

    pub fn retry_after(self, wait: Duration) -> Self {
        Self { retry_after_s: wait.as_secs() + 1, ..self }
    }
}

impl Reply for Problem {
    fn into_response(self) -> Response {
        if let Ok(serde_json::Value::String(code)) = serde_json::to_value(self.code) {
            METRICS.note_problem(code);
        }
        let mut response = warp::reply::json(&self).into_response();
        *response.status_mut() = self.code.status();
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(MEDIA_TYPE));
        match self.status {
            401 => headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")),
            429 | 503 => headers.insert(RETRY_AFTER, self.retry_after_s.into()),
            _ => None,
        };
        response
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        error.report();
        match error {
            StoreError::Refused(refusal, detail) => match refusal {
                Refusal::Invalid => Code::Invalid,
                Refusal::NotFound => Code::NotFound,
                Refusal::AlreadyInRoom => Code::AlreadyInRoom,
                Refusal::RoomFull => Code::RoomFull,
                Refusal::WrongStatus => Code::WrongStatus,
                Refusal::AtCapacity => Code::AtCapacity,
                Refusal::RateLimited => Code::RateLimited,
            }
            .because(detail),
            StoreError::Unavailable(_) => Code::Unavailable.because("the database is unavailable"),
            StoreError::Data(_) => {
                Code::InternalError.because("the server failed; its log has the cause")
            }
        }
    }
}
