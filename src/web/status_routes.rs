//! The routes of the status page, which `--web.disable-status-page` leaves out together.

use std::io;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::response::{IntoResponse, Response, Result};
use axum::routing::get;
use http::{HeaderMap, StatusCode, Uri};

use super::answers::{self, Answers};
use super::bodies::Answer;
use super::error_pages::{HTML, error_page, way_to_front, with_policy};
use super::negotiate;
use super::query::Query;
use super::status::{Address, Status};

pub fn routes(pages: Answers) -> Router {
    Router::new()
        .route("/", get(as_page))
        .route("/status.json", get(as_json))
        .fallback(not_found)
        .with_state(pages)
}

async fn as_page(State(pages): State<Answers>, uri: Uri, headers: HeaderMap) -> Response {
    let address = match Address::parse(uri.query().unwrap_or_default()) {
        Ok(address) => address,
        Err(bad) => return error_page(StatusCode::BAD_REQUEST, &bad.advice, &bad.remainder.link()),
    };
    let same_again = address.link();
    match answer(&pages, &uri, address, Status::write_page).await {
        Ok(answer) => with_policy(answers::respond(answer, &headers, HTML)),
        Err(status) => error_page(status, "the exporter is stopping", &same_again),
    }
}

async fn as_json(State(pages): State<Answers>, uri: Uri, headers: HeaderMap) -> Result<Response> {
    let address = Address::parse(uri.query().unwrap_or_default())
        .map_err(|bad| (StatusCode::BAD_REQUEST, bad.advice + "\n"))?;
    let answer = answer(&pages, &uri, address, Status::write_json).await?;
    Ok(answers::respond(answer, &headers, "application/json"))
}

/// A browser gets a page, and any other client a line.
async fn not_found(uri: Uri, headers: HeaderMap) -> Response {
    let advice = "try /, /status.json, /metrics, /livez or /readyz";
    if !negotiate::accepts_html(&headers) {
        return (StatusCode::NOT_FOUND, format!("not found; {advice}\n")).into_response();
    }
    error_page(StatusCode::NOT_FOUND, advice, &way_to_front(&uri))
}

/// Requests for the same `uri` share an answer, so nothing else may decide what is rendered.
async fn answer(
    pages: &Answers,
    uri: &Uri,
    address: Address,
    render: fn(&Status, Address, &mut dyn io::Write) -> io::Result<()>,
) -> Result<Answer, StatusCode> {
    let write = move |status: Arc<Status>, out: &mut dyn io::Write| render(&status, address, out);
    pages.get(uri.to_string(), Query::Status, write).await
}
