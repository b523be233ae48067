//! What the exporter costs beside kube-state-metrics, on a real API server full of pods.
//!
//! `cargo bench --bench cost -- --peer PATH`, as root.

#[path = "../../tests/cluster/harness/mod.rs"]
mod harness;
#[path = "../../tests/support/mod.rs"]
mod support;

mod events;
mod meter;
mod report;
mod server;
mod stages;
mod subject;

use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::Duration;

use clap::Parser;

/// Measures the exporter beside kube-state-metrics, and prints a Markdown table.
///
/// Set CLUSTER_ETCD to an etcd of 3.5.13 or later for the API server to list from its cache, or stream.
#[derive(Parser)]
struct Options {
    /// A kube-state-metrics binary
    #[arg(
        long,
        required_unless_present = "events",
        value_parser = |path: &str| std::fs::canonicalize(path)
    )]
    peer: Option<PathBuf>,
    /// Instead, compare the ways to read Events
    #[arg(long, conflicts_with = "peer")]
    events: bool,
    /// How many pods to fill the API server with
    #[arg(long, default_value_t = 20_000, value_parser = clap::value_parser!(u32).range(1..))]
    pods: u32,
    /// How long to wait before reading the memory at rest. The peer gives memory back after about 5 minutes
    #[arg(long, default_value = "7m", value_parser = humantime::parse_duration)]
    rest: Duration,
    /// How many times to start each program; the figures of a start are medians
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    starts: u32,
    /// Pass --streaming-lists to the exporter
    #[arg(long)]
    streaming_lists: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
    /// The cluster is up, and this process is in its network
    #[arg(long, hide = true)]
    inside: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    if options.inside {
        match &options.peer {
            Some(peer) => print!("{}", stages::measure(&options, peer)),
            None => events::measure(),
        }
        return ExitCode::SUCCESS;
    }
    // A shell's trap brings the cluster down on Ctrl-C too.
    let script =
        r#"trap '"$0" down' EXIT; "$0" install >&2 && "$0" up --no-node && "$0" run "$@" --inside"#;
    let mut shell = Command::new("bash");
    shell
        .args(["-c", script])
        .arg(support::project("tests/cluster/cluster"));
    shell
        .arg(std::env::current_exe().unwrap())
        .args(std::env::args_os().skip(1));
    shell.env(harness::ALONE, "1");
    shell.env(
        "CLUSTER_DIR",
        std::env::temp_dir().join(format!("cluster-cost-{}", std::process::id())),
    );
    if shell.status().expect("cannot run bash").success() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
