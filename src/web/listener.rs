//! Accepts connections, and keeps idle and stalled ones from piling up.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::time::Duration;

use anyhow::anyhow;
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

/// Past this the oldest is closed. Refusing the newest would fail the kubelet's probes.
const MOST_CONNECTIONS: usize = 256;
const IDLE: Duration = Duration::from_secs(120);
const BUFFER: usize = 32 << 10;

/// `address` is `HOST:PORT`, or `:PORT` for every interface.
pub async fn bind(address: &str) -> anyhow::Result<TcpListener> {
    let bound = if address.starts_with(':') {
        match TcpListener::bind(format!("[::]{address}")).await {
            // The host has no IPv6.
            Err(error) if error.kind() != ErrorKind::AddrInUse => {
                TcpListener::bind(format!("0.0.0.0{address}")).await
            }
            bound => bound,
        }
    } else {
        TcpListener::bind(address).await
    };
    bound.map_err(|error| {
        anyhow!(
            "cannot listen on {address}: {error}. Choose another address with --web.listen-address"
        )
    })
}

pub async fn accept(listener: TcpListener, router: Router) {
    let mut connections: VecDeque<JoinHandle<_>> = VecDeque::new();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(IDLE)
        .max_buf_size(BUFFER);
    loop {
        let accepted = listener.accept().await;
        connections.retain(|connection| !connection.is_finished());
        // An error here is mostly a lack of descriptors, which closing one also mends.
        if (accepted.is_err() || connections.len() >= MOST_CONNECTIONS)
            && let Some(oldest) = connections.pop_front()
        {
            oldest.abort();
        }
        match accepted {
            Ok((stream, _)) => {
                // Without it, the end of an answer can wait 40 ms for an acknowledgement.
                let _ = stream.set_nodelay(true);
                let service = TowerToHyperService::new(router.clone());
                connections.push_back(tokio::spawn(
                    http.serve_connection(TokioIo::new(stream), service),
                ));
            }
            Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
        }
    }
}
