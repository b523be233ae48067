//! Sits under kube's watcher, to see and bound what it does not: whether a watch is connected,
//! a server that has gone silent or hangs up at once, and `Retry-After`.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use futures::{Stream, stream};
use http::{Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Limited, StreamBody};
use hyper::body::Frame;
use kube::Client;
use kube::client::Body;
use kube::core::Status;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};
use tower::BoxError;

use super::{Connection, pace};

/// A watch that ends sooner than this, with nothing sent, was not working.
const SHORTEST_WATCH: Duration = Duration::from_millis(500);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(300);
const LONGEST_REFUSAL: usize = 64 << 10;

pub struct Transport {
    connection: Arc<Connection>,
    /// How long the server may say nothing.
    patience: Duration,
    /// Notified whenever the server accepts a watch.
    pub connected: Notify,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    retry_after: Option<Duration>,
    last_watch: Option<Instant>,
}

impl Transport {
    pub fn new(connection: Arc<Connection>, patience: Duration) -> Arc<Self> {
        Arc::new(Self {
            connection,
            patience,
            connected: Notify::new(),
            state: Mutex::default(),
        })
    }

    pub fn client(self: &Arc<Self>) -> Client {
        let transport = self.clone();
        Client::new(
            tower::service_fn(move |request| transport.clone().send(request)),
            "",
        )
    }

    /// What the last refusal asked for.
    pub fn take_retry_after(&self) -> Duration {
        self.state()
            .retry_after
            .take()
            .unwrap_or_default()
            .min(LONGEST_RETRY_AFTER)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn send(
        self: Arc<Self>,
        request: Request<Body>,
    ) -> Result<Response<StreamBody<impl Stream<Item = io::Result<Frame<Bytes>>>>>, BoxError> {
        let is_watch = request
            .uri()
            .query()
            .is_some_and(|query| query.contains("watch=true"));
        if is_watch {
            // The watcher reconnects in a tight loop for as long as the server answers 200.
            let last = self.state().last_watch;
            if let Some(last) = last {
                tokio::time::sleep_until(last + SHORTEST_WATCH).await;
            }
            self.state().last_watch = Some(Instant::now());
        }
        let patience = self.patience;
        let response = timeout(patience, self.connection.client().send(request))
            .await
            .map_err(|_| silence(patience))??;

        let retry_after = response
            .headers()
            .get(header::RETRY_AFTER)
            .and_then(|value| value.to_str().ok()?.parse().ok());
        self.state().retry_after = retry_after.map(Duration::from_secs);
        if response.status() == StatusCode::UNAUTHORIZED {
            self.connection.renew().await;
        }
        if !response.status().is_success() {
            return Err(refusal(response, patience).await.into());
        }
        if is_watch {
            self.connected.notify_one();
        }
        let content_due = is_watch.then(|| Instant::now() + SHORTEST_WATCH);
        Ok(response.map(|body| StreamBody::new(frames(body, patience, content_due))))
    }
}

/// kube trusts the code in the body, which a proxy's answer need not have.
async fn refusal(response: Response<Body>, patience: Duration) -> kube::Error {
    let (head, body) = response.into_parts();
    let body = timeout(patience, Limited::new(body, LONGEST_REFUSAL).collect())
        .await
        .ok()
        .and_then(Result::ok);
    let status = body.and_then(|body| serde_json::from_slice::<Status>(&body.to_bytes()).ok());
    let status = status
        .unwrap_or_else(|| Status::failure(head.status.canonical_reason().unwrap_or_default(), ""));
    kube::Error::Api(status.with_code(head.status.as_u16()).boxed())
}

fn silence(patience: Duration) -> io::Error {
    io::Error::other(format!(
        "the server said nothing for {}",
        humantime::format_duration(patience)
    ))
}

/// The body, ending in an error where it stalls, breaks, or is empty and over before `content_due`.
fn frames(
    body: Body,
    patience: Duration,
    content_due: Option<Instant>,
) -> impl Stream<Item = io::Result<Frame<Bytes>>> {
    stream::unfold(Some((body, content_due)), move |state| async move {
        let (mut body, content_due) = state?;
        let error = match timeout(patience, body.frame()).await {
            Ok(Some(Ok(frame))) => {
                pace::note_traffic();
                return Some((Ok(frame), Some((body, None))));
            }
            Ok(None) if content_due.is_none_or(|due| Instant::now() >= due) => return None,
            Ok(None) => io::Error::other("the server ended the watch at once"),
            // In our own words, since kube passes over an error that it knows as a cut connection.
            Ok(Some(Err(_))) => io::Error::other("the connection broke"),
            Err(_) => silence(patience),
        };
        Some((Err(error), None))
    })
}
