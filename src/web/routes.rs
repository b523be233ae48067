//! Which paths there are, and what answers them.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::State;
use axum::response::Response;
use axum::routing::get;
use axum::{Router, middleware};
use http::{HeaderMap, StatusCode, Uri};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};

use super::access::{self, Gate};
use super::answers::{self, Queue};
use super::{Query, negotiate, status};
use crate::metrics::{Format, Scraper, Snapshot};

#[derive(Debug, Clone, Copy)]
pub enum StatusPage {
    Served,
    Disabled,
}

/// The gate stands before the whole router, so a new route is covered as soon as it is added.
pub fn router(web: Web, gate: Arc<Gate>, status_page: StatusPage) -> Router {
    let (status_routes, not_found) = match status_page {
        StatusPage::Served => (
            status::routes(),
            "not found; try /, /status.json, /metrics, /livez or /readyz\n",
        ),
        StatusPage::Disabled => (
            Router::new(),
            "not found; the status page is disabled. Try /metrics, /livez or /readyz\n",
        ),
    };
    Router::new()
        .route("/metrics", get(metrics))
        .route("/livez", get(liveness))
        .route("/readyz", get(readiness))
        .merge(status_routes)
        .fallback(async move || (StatusCode::NOT_FOUND, not_found))
        .with_state(Arc::new(web))
        .layer(middleware::from_fn_with_state(gate, access::guard))
}

/// What the routes share.
pub struct Web {
    queries: mpsc::Sender<Query>,
    ready: Arc<AtomicBool>,
    counting_thread: Handle,
    scrapes: Queue,
    /// Apart from the scrapes, which must not wait behind readers of the page.
    pages: Queue,
}

impl Web {
    pub fn new(
        queries: mpsc::Sender<Query>,
        ready: Arc<AtomicBool>,
        counting_thread: Handle,
    ) -> Self {
        Self {
            queries,
            ready,
            counting_thread,
            scrapes: Queue::default(),
            pages: Queue::default(),
        }
    }

    /// Answers a request for the status. What `query` and `write` do must follow from `uri` alone,
    /// since requests for the same one share an answer.
    pub async fn page<T: Send + 'static>(
        &self,
        uri: &Uri,
        headers: &HeaderMap,
        content_type: &'static str,
        query: impl FnOnce(oneshot::Sender<T>) -> Query + Send + 'static,
        write: impl FnOnce(T, &mut dyn io::Write) -> io::Result<()> + Send + 'static,
    ) -> Result<Response, StatusCode> {
        let making = answers::make(self.queries.clone(), query, write);
        let answer = self.pages.answer(uri.to_string(), making).await?;
        Ok(answers::respond(answer, headers, content_type))
    }
}

/// It is the thread that counts whose life matters, so that one must run a task.
async fn liveness(State(web): State<Arc<Web>>) -> Result<&'static str, StatusCode> {
    let answer = web.counting_thread.spawn(async { "ok\n" });
    answer.await.map_err(|_| StatusCode::SERVICE_UNAVAILABLE)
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
    let query = move |reply| Query::Metrics(scraper, reply);
    let write = move |snapshot: Snapshot, out: &mut dyn io::Write| {
        snapshot.with_process_metrics().write(format, out)
    };
    let making = answers::make(web.queries.clone(), query, write);
    let subject = format!("{format:?} for {scraper:?}");
    let answer = web.scrapes.answer(subject, making).await?;
    Ok(answers::respond(answer, &headers, content_type))
}
