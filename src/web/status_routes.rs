//! The routes of the status page, which `--web.disable-status-page` leaves out together.

use std::io;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::response::Response;
use axum::routing::get;
use http::{HeaderMap, HeaderValue, StatusCode, Uri, header};

use super::routes::Web;
use super::{Query, Status};

pub fn routes() -> Router<Arc<Web>> {
    Router::new().route("/", get(status_page))
}

async fn status_page(
    State(web): State<Arc<Web>>,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response, StatusCode> {
    let write = |status: Status, out: &mut dyn io::Write| out.write_all(status.render().as_bytes());
    let content_type = "text/html; charset=utf-8";
    let mut response = web
        .page(&uri, &headers, content_type, Query::Status, write)
        .await?;
    let policy =
        HeaderValue::from_static("default-src 'none'; style-src 'unsafe-inline'; img-src data:");
    response
        .headers_mut()
        .insert(header::CONTENT_SECURITY_POLICY, policy);
    Ok(response)
}
