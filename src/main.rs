//! Counts the lifecycle transitions of Kubernetes containers, for Prometheus.

#[cfg(target_os = "linux")]
mod agent;
mod cli;
mod commands;
#[cfg(test)]
mod docs;
mod inquiry;
mod lifecycle;
mod logging;
mod metrics;
mod report;
mod source;
mod storage;
mod web;

use std::io::Write;
use std::process::ExitCode;

/// One heap for all threads. With glibc's heap for each, the memory that one frees is of no use
/// to the others.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

fn main() -> std::io::Result<ExitCode> {
    let cli = cli::Cli::from_arguments();
    let format = cli.log_format;
    let mut log = logging::start(cli.log_level, format);
    exit_on_panic();
    let result = commands::run(cli, &log);
    match (&result, format) {
        (Ok(_), _) => {}
        (Err(error), logging::Format::Json) => tracing::error!("{error:#}"),
        (Err(error), logging::Format::Text) => log
            .writer
            .write_all(format!("error: {error:#}\n").as_bytes())?,
    }
    logging::drain();
    Ok(result.unwrap_or(ExitCode::FAILURE))
}

/// A process that has lost any thread or task must be restarted, not left to serve stale numbers.
fn exit_on_panic() {
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("this is a bug: {panic}");
        logging::drain();
        std::process::exit(101);
    }));
}
