//! The node agent and the exporter together, with a scripted API server between them.
#![cfg(target_os = "linux")]

mod kernel;
mod layouts;
mod once;
mod readers;

use crate::support::ApiServer;
use crate::support::objects::Pod;

const REPORT: &str = "ProcessOOMKilled";
const LEDGER: &str = "CountingOOMKills";

/// A server with these pods running.
fn cluster(pods: &[&str]) -> ApiServer {
    let api = ApiServer::start();
    for pod in pods {
        api.put(Pod::new(pod).running(0));
    }
    api
}

/// What [`Exporter::reaches`](crate::support::Exporter::reaches) takes.
fn kills(pod: &str, count: u32) -> String {
    format!("container_process_oom_kills_total{{workload=\"{pod}\",container=\"app\"}} {count}\n")
}
