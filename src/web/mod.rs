//! The routes. They hold no state of their own, and ask the task that does.

mod bodies;
mod listener;
mod negotiate;
mod status;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use flate2::{Compression, write::GzEncoder};
use http::{HeaderMap, HeaderValue, StatusCode, header};
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, mpsc, oneshot};

pub use listener::bind;
pub use status::{Board, Status};

use crate::metrics::{Format, Scraper, Snapshot};
use bodies::Bodies;

pub enum Query {
    Metrics(Scraper, oneshot::Sender<Snapshot>),
    Status(oneshot::Sender<Status>),
}

struct Web {
    queries: mpsc::Sender<Query>,
    ready: Arc<AtomicBool>,
    /// One answer is made at a time, however many ask.
    turn: Arc<Semaphore>,
    bodies: Bodies,
}

/// Serves for ever.
pub async fn serve(listener: TcpListener, queries: mpsc::Sender<Query>, ready: Arc<AtomicBool>) {
    let web = Web {
        queries,
        ready,
        turn: Arc::new(Semaphore::new(1)),
        bodies: Bodies::default(),
    };
    let router = Router::new()
        .route("/", get(status_page))
        .route("/metrics", get(metrics))
        .route("/livez", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .fallback(async || {
            (
                StatusCode::NOT_FOUND,
                "not found; try /, /metrics, /livez or /readyz\n",
            )
        });
    listener::accept(listener, router.with_state(Arc::new(web))).await;
}

async fn readiness(State(web): State<Arc<Web>>) -> (StatusCode, &'static str) {
    if web.ready.load(Ordering::Relaxed) {
        (StatusCode::OK, "ok\n")
    } else {
        (
            StatusCode::SERVICE_UNAVAILABLE,
            "waiting for the first list; / and the log say why\n",
        )
    }
}

async fn metrics(State(web): State<Arc<Web>>, headers: HeaderMap) -> Result<Response, StatusCode> {
    let is_prometheus = headers.contains_key("x-prometheus-scrape-timeout-seconds");
    let scraper = if is_prometheus {
        Scraper::Prometheus
    } else {
        Scraper::Other
    };
    let format = negotiate::format(&headers);
    let content_type = match format {
        Format::OpenMetrics => "application/openmetrics-text; version=1.0.0; charset=utf-8",
        Format::Text => "text/plain; version=0.0.4; charset=utf-8",
    };
    let write = move |snapshot: Snapshot, out: &mut dyn io::Write| {
        snapshot.with_process_metrics().write(format, out)
    };
    web.answer(
        &headers,
        content_type,
        |reply| Query::Metrics(scraper, reply),
        write,
    )
    .await
}

async fn status_page(
    State(web): State<Arc<Web>>,
    headers: HeaderMap,
) -> Result<Response, StatusCode> {
    let write = |status: Status, out: &mut dyn io::Write| out.write_all(status.render().as_bytes());
    let mut response = web
        .answer(&headers, "text/html; charset=utf-8", Query::Status, write)
        .await?;
    let policy =
        HeaderValue::from_static("default-src 'none'; style-src 'unsafe-inline'; img-src data:");
    response
        .headers_mut()
        .insert(header::CONTENT_SECURITY_POLICY, policy);
    Ok(response)
}

impl Web {
    /// Asks for a copy of the state, and writes it out on another thread.
    async fn answer<T: Send + 'static>(
        &self,
        headers: &HeaderMap,
        content_type: &'static str,
        query: impl FnOnce(oneshot::Sender<T>) -> Query,
        write: impl FnOnce(T, &mut dyn io::Write) -> io::Result<()> + Send + 'static,
    ) -> Result<Response, StatusCode> {
        let made = async {
            let turn = self.turn.clone().acquire_owned().await?;
            let (reply, state) = oneshot::channel();
            self.queries
                .send(query(reply))
                .await
                .map_err(|_| anyhow::anyhow!("shutting down"))?;
            let state = state.await?;
            let compress = move || {
                let _turn = turn;
                let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
                write(state, &mut gzip).and_then(|()| gzip.finish())
            };
            anyhow::Ok(tokio::task::spawn_blocking(compress).await??)
        };
        let gzipped = made.await.map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?;
        let as_gzip = negotiate::accepts_gzip(headers);
        let head = [
            (header::CONTENT_TYPE, content_type),
            (header::VARY, "Accept, Accept-Encoding"),
            (header::CACHE_CONTROL, "no-store"),
        ];
        let encoding = as_gzip.then_some([(header::CONTENT_ENCODING, "gzip")]);
        Ok((head, encoding, self.bodies.stream(gzipped, as_gzip)).into_response())
    }
}
