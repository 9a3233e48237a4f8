//! Why a request was not carried out.

use std::error::Error;

use axum::http::StatusCode;
use serde_json::{Value, json};

/// A status, with a JSON body that holds a message for people.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub(crate) status: StatusCode,
    pub(crate) body: Value,
}

impl Refusal {
    pub(crate) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self {
            status,
            body: json!({ "message": message.into() }),
        }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, message)
    }

    pub(crate) fn forbidden(message: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, message)
    }

    /// A refusal that the user can overrule, by sending `value` back.
    pub(crate) fn conflict(message: impl Into<String>, key: &str, value: Value) -> Self {
        let mut refusal = Self::new(StatusCode::CONFLICT, message);
        refusal.body[key] = value;
        refusal
    }

    pub(crate) fn message(&self) -> &str {
        self.body["message"].as_str().unwrap_or_default()
    }
}

impl<E: Error> From<E> for Refusal {
    fn from(error: E) -> Self {
        let causes = std::iter::successors(error.source(), |cause| (*cause).source());
        Self::invalid(causes.fold(error.to_string(), |message, cause| {
            format!("{message}:\n{cause}")
        }))
    }
}
