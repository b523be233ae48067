//! The routes of the status page, which `--web.disable-status-page` leaves out together.

use std::io;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::response::{Response, Result};
use axum::routing::get;
use http::{HeaderMap, HeaderValue, StatusCode, Uri, header};

use super::address::Address;
use super::{Status, View, json, page};
use crate::web::Query;
use crate::web::routes::Web;

const NO_SCRIPTS: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub fn routes() -> Router<Arc<Web>> {
    Router::new()
        .route("/", get(as_page))
        .route("/status.json", get(as_json))
}

async fn as_page(State(web): State<Arc<Web>>, uri: Uri, headers: HeaderMap) -> Result<Response> {
    let content_type = "text/html; charset=utf-8";
    let mut response = answer(&web, &uri, &headers, content_type, page::write).await?;
    response.headers_mut().insert(
        header::CONTENT_SECURITY_POLICY,
        HeaderValue::from_static(NO_SCRIPTS),
    );
    Ok(response)
}

async fn as_json(State(web): State<Arc<Web>>, uri: Uri, headers: HeaderMap) -> Result<Response> {
    answer(&web, &uri, &headers, "application/json", json::write).await
}

async fn answer(
    web: &Web,
    uri: &Uri,
    headers: &HeaderMap,
    content_type: &'static str,
    render: fn(&View, &mut dyn io::Write) -> io::Result<()>,
) -> Result<Response> {
    let address = Address::parse(uri.query().unwrap_or_default())
        .map_err(|advice| (StatusCode::BAD_REQUEST, advice))?;
    let write = move |status: Status, out: &mut dyn io::Write| render(&status.view(address), out);
    let response = web.page(uri, headers, content_type, Query::Status, write);
    Ok(response.await?)
}
