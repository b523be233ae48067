//! The web server. It holds none of the counts, and asks the task that does.
//!
//! A connection passes through `listener`, and each of its requests through `access` to `routes`.
//! Imports run on from there: `status_routes` → `answers` → `query` → `status`.

mod access;
mod answers;
mod bodies;
mod config;
mod connections;
mod error_pages;
mod listener;
mod negotiate;
mod query;
mod routes;
mod status;
mod status_routes;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Context;
use axum::Router;
use futures::future::try_join_all;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};

pub use access::{Access, AuthFilter};
pub use query::Query;
pub use routes::StatusPage;
pub use status::Board;

use access::Gate;

pub struct Options {
    /// `HOST:PORT`, or `:PORT` for every interface.
    pub address: String,
    pub access: Access,
    /// A second address, which serves the same to anyone who reaches it.
    pub status_address: Option<String>,
    pub status_page: StatusPage,
}

/// A server that has its ports and its configuration, and does not answer yet.
pub struct Site {
    /// Such as `https://127.0.0.1:8080/`.
    pub url: String,
    main_port: Port,
    status_port: Option<Port>,
    status_page: StatusPage,
}

impl Site {
    pub async fn open(options: Options) -> anyhow::Result<Self> {
        let main_port =
            Port::open(&options.address, "--web.listen-address", options.access).await?;
        let status_port = match &options.status_address {
            Some(address) => {
                Some(Port::open(address, "--web.status-address", Access::default()).await?)
            }
            None => None,
        };
        Ok(Self {
            url: main_port.url()?,
            main_port,
            status_port,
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
        self.main_port.gate.warn_of_clear_text();
        if let Some(port) = &self.status_port {
            tracing::info!("the status page needs no credentials at {}", port.url()?);
        }
        let counting_thread = tokio::runtime::Handle::current();
        let router = routes::router(queries, ready, counting_thread, self.status_page);
        let ports = std::iter::once(self.main_port).chain(self.status_port);
        let serve = move || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?;
            runtime.block_on(try_join_all(ports.map(|port| port.serve(router.clone()))))?;
            Ok(())
        };
        let (report, outcome) = oneshot::channel();
        std::thread::Builder::new()
            .name("web".into())
            .spawn(move || report.send(serve()))
            .context("cannot start the web server's thread")?;
        outcome.await?
    }
}

/// An address that is listened on, and who is answered there.
struct Port {
    listener: std::net::TcpListener,
    gate: Arc<Gate>,
}

impl Port {
    async fn open(address: &str, flag: &str, access: Access) -> anyhow::Result<Self> {
        let gate = Arc::new(Gate::new(access)?);
        let listener = listener::bind(address, flag).await?.into_std()?;
        Ok(Self { listener, gate })
    }

    fn url(&self) -> std::io::Result<String> {
        let scheme = match self.gate.settings().tls {
            Some(_) => "https",
            None => "http",
        };
        Ok(format!("{scheme}://{}/", self.listener.local_addr()?))
    }

    /// The gate stands before the whole router, so a new route is covered as soon as it is added.
    async fn serve(self, router: Router) -> std::io::Result<()> {
        let guard = axum::middleware::from_fn_with_state(self.gate.clone(), access::guard);
        let listener = TcpListener::from_std(self.listener)?;
        listener::accept(listener, self.gate, router.layer(guard)).await;
        Ok(())
    }
}
