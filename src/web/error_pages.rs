//! Errors as a browser gets them: a page with a way back.

use axum::response::{IntoResponse, Response};
use http::{StatusCode, Uri, header};

use super::status::page;

pub const HTML: &str = "text/html; charset=utf-8";

pub fn error_page(status: StatusCode, advice: &str, way_back: &str) -> Response {
    let what = status.canonical_reason().unwrap_or("Error");
    let page = page::error(what, advice, way_back);
    with_policy((status, [(header::CONTENT_TYPE, HTML)], page))
}

/// A relative link to the status page, with the filters that `uri` has.
pub fn way_to_front(uri: &Uri) -> String {
    let depth = uri.path().matches('/').count().saturating_sub(1);
    let query = uri.query().map(|query| format!("?{query}"));
    format!("./{}{}", "../".repeat(depth), query.unwrap_or_default())
}

pub fn with_policy(page: impl IntoResponse) -> Response {
    let policy = page::CONTENT_SECURITY_POLICY.as_str();
    ([(header::CONTENT_SECURITY_POLICY, policy)], page).into_response()
}
