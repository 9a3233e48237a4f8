//! Turns requests into calls, and answers into responses.

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};

use crate::api::Api;
use crate::assets;
use crate::guard::Guard;
use crate::refusal::Refusal;

/// Room for a model of some 50,000 icons and as many links.
const MAX_REQUEST_BYTES: usize = 16 << 20;

const PAGE_POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const REPORT_POLICY: &str =
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'";

#[derive(Debug)]
pub(crate) struct Shared {
    pub(crate) guard: Guard,
    pub(crate) api: Api,
}

/// One handler takes every request, so that none can miss the guard.
pub(crate) fn router(shared: Arc<Shared>) -> Router {
    Router::new().fallback(handle).with_state(shared)
}

async fn handle(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let is_get = request.method() == Method::GET;
    answer(shared, request).await.unwrap_or_else(|refusal| {
        let body = match is_get {
            true => respond("text/plain", PAGE_POLICY, refusal.message().to_owned()),
            false => respond("application/json", PAGE_POLICY, refusal.body.to_string()),
        };
        (refusal.status, body).into_response()
    })
}

async fn answer(shared: Arc<Shared>, request: Request) -> Result<Response, Refusal> {
    let (head, body) = request.into_parts();
    let path = shared
        .guard
        .admit(&head.method, head.uri.path(), &head.headers)?;
    let found = match (head.method, path.strip_prefix("/api/")) {
        (Method::POST, Some(name)) => Some(call(Arc::clone(&shared), name.to_owned(), body).await?),
        (Method::GET, None) => get(&shared, path),
        _ => None,
    };
    found.ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "there is nothing at this address"))
}

fn get(shared: &Shared, path: &str) -> Option<Response> {
    if path.is_empty() {
        return Some(Redirect::temporary(&format!("/{}/", shared.guard.token())).into_response());
    }
    if let Some(id) = path.strip_prefix("/report/") {
        return Some(respond(
            "text/html",
            REPORT_POLICY,
            shared.api.runs.report(id.parse().ok()?)?,
        ));
    }
    let (media_type, content) = assets::find(path.strip_prefix('/')?)?;
    Some(respond(media_type, PAGE_POLICY, content))
}

async fn call(shared: Arc<Shared>, name: String, body: Body) -> Result<Response, Refusal> {
    let too_large = || {
        let message = format!(
            "the editor takes requests of up to {} MB",
            MAX_REQUEST_BYTES >> 20
        );
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    };
    if body.size_hint().lower() > MAX_REQUEST_BYTES as u64 {
        return Err(too_large());
    }
    let body = to_bytes(body, MAX_REQUEST_BYTES)
        .await
        .map_err(|_| too_large())?;
    let answer = tokio::task::spawn_blocking(move || shared.api.call(&name, &body)).await??;
    Ok(respond("application/json", PAGE_POLICY, answer))
}

fn respond(media_type: &str, policy: &str, body: impl Into<Body>) -> Response {
    let content_type = format!("{media_type}; charset=utf-8");
    let headers = [
        (CONTENT_TYPE, content_type.as_str()),
        (CONTENT_SECURITY_POLICY, policy),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ];
    (headers, body.into()).into_response()
}
