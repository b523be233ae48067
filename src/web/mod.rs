//! The web server. It holds none of the counts, and asks the task that does.
//!
//! A connection passes through `listener`, and each of its requests through `access` to `routes`.

mod access;
mod answers;
mod bodies;
mod config;
mod connections;
mod listener;
mod negotiate;
mod routes;
mod status;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Context;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};

pub use access::AuthFilter;
pub use routes::StatusPage;
pub use status::{Board, Status};

use crate::metrics::{Scraper, Snapshot};
use access::Gate;
use routes::Web;

pub enum Query {
    Metrics(Scraper, oneshot::Sender<Snapshot>),
    Status(oneshot::Sender<Status>),
}

pub struct Options {
    /// `HOST:PORT`, or `:PORT` for every interface.
    pub address: String,
    pub config_file: Option<PathBuf>,
    pub auth_filter: Option<AuthFilter>,
    pub status_page: StatusPage,
}

/// A server that has its port and its configuration, and does not answer yet.
pub struct Site {
    /// Such as `https://127.0.0.1:8080/`.
    pub url: String,
    listener: std::net::TcpListener,
    gate: Arc<Gate>,
    status_page: StatusPage,
}

impl Site {
    pub async fn open(options: Options) -> anyhow::Result<Self> {
        let gate = Gate::new(options.config_file, options.auth_filter)?;
        let listener = listener::bind(&options.address).await?;
        let scheme = match gate.settings().tls {
            Some(_) => "https",
            None => "http",
        };
        Ok(Self {
            url: format!("{scheme}://{}/", listener.local_addr()?),
            listener: listener.into_std()?,
            gate: Arc::new(gate),
            status_page: options.status_page,
        })
    }

    /// Serves for ever, on a thread of its own, so that no number of clients or handshakes takes
    /// time from the thread that counts.
    pub async fn serve(
        self,
        queries: mpsc::Sender<Query>,
        ready: Arc<AtomicBool>,
    ) -> anyhow::Result<()> {
        self.gate.warn_of_clear_text();
        let web = Web::new(queries, ready, tokio::runtime::Handle::current());
        let router = routes::router(web, self.gate.clone(), self.status_page);
        let serve = move || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?;
            runtime.block_on(async {
                let listener = TcpListener::from_std(self.listener)?;
                listener::accept(listener, self.gate, router).await;
                Ok(())
            })
        };
        let (report, outcome) = oneshot::channel();
        std::thread::Builder::new()
            .name("web".into())
            .spawn(move || report.send(serve()))
            .context("cannot start the web server's thread")?;
        outcome.await?
    }
}
