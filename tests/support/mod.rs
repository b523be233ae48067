//! What every test of the real binary needs: the process, its metrics, and waiting.
#![allow(
    dead_code,
    unused_imports,
    reason = "each test crate uses its own part"
)]

mod api_server;
mod exporter;
mod files;
pub mod grafana;
mod metrics;
#[cfg(unix)]
pub mod node;
pub mod objects;
pub mod recording;
pub mod tls;

use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use api_server::{ApiServer, Fault, Format, Verb};
pub use exporter::{Exporter, Lines, Process, Reply, binary, http_get};
pub use files::{items, paths, read, temporary_file};
pub use metrics::Metrics;

/// A path in the checkout.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The request line and the headers, for a server that a test plays itself.
pub fn request_head(input: impl BufRead) -> Vec<String> {
    input
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect()
}

/// Polls until `attempt` succeeds, and fails the test with its last error after `limit`.
#[track_caller]
pub fn eventually<T>(limit: Duration, mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let deadline = Instant::now() + limit;
    let mut pause = Duration::from_millis(10);
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(error) if Instant::now() > deadline => panic!("not within {limit:?}: {error}"),
            Err(_) => std::thread::sleep(pause),
        }
        pause = (pause * 2).min(Duration::from_millis(250));
    }
}
