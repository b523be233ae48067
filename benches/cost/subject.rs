//! The two programs that are measured, behind one face.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::harness::{exporter_command, kubeconfig};
use crate::meter::{LIMIT, Meter};
use crate::support::{Exporter, Metrics, Process, eventually, http_get};

/// The least that kube-state-metrics can export and still tell of exits and terminations.
const PEER_FAMILIES: [&str; 7] = [
    "kube_pod_owner",
    "kube_pod_deletion_timestamp",
    "kube_pod_container_status_restarts_total",
    "kube_pod_container_status_last_terminated_reason",
    "kube_pod_container_status_last_terminated_exitcode",
    "kube_pod_container_status_terminated_reason",
    "kube_pod_container_status_waiting_reason",
];

/// The share of a core below which a subject has nothing to do.
const IDLE: f64 = 0.01;

pub struct Subject {
    pub meter: Meter,
    process: Process,
    address: String,
}

impl Subject {
    pub fn ours(streaming_lists: bool) -> Self {
        let Exporter { process, address } = Exporter::start(
            exporter_command().args(streaming_lists.then_some("--streaming-lists")),
        );
        Self::new(process, address)
    }

    /// The ports are free, because the cluster's network is new.
    pub fn peer(program: &Path) -> Self {
        let mut command = Command::new(program);
        command.env_clear().arg("--kubeconfig").arg(kubeconfig());
        command.args([
            "--resources=pods",
            "--metric-allowlist",
            &PEER_FAMILIES.join(","),
        ]);
        command.args([
            "--host=127.0.0.1",
            "--port=8080",
            "--telemetry-host=127.0.0.1",
            "--telemetry-port=8081",
        ]);
        Self::new(Process::spawn(&mut command), "127.0.0.1:8080".into())
    }

    fn new(process: Process, address: String) -> Self {
        Self {
            meter: Meter::of(&process.child),
            process,
            address,
        }
    }

    fn scrape(&self) -> Result<Vec<u8>, String> {
        http_get(&format!("http://{}/metrics", self.address), &[]).map(|reply| reply.body)
    }

    /// The median of five scrapes, without compression.
    pub fn scrape_seconds(&self) -> f64 {
        let mut seconds = [(); 5].map(|()| {
            let start = Instant::now();
            self.scrape().unwrap();
            start.elapsed().as_secs_f64()
        });
        seconds.sort_by(f64::total_cmp);
        seconds[2]
    }

    /// Waits until the subject is at rest with the `expected` metrics.
    ///
    /// It is scraped only at rest and after the reading, so that looking is not counted as its work.
    pub fn finish(&self, expected: &str) -> Finish {
        eventually(LIMIT, || {
            let at = self.meter.settle(IDLE);
            let (cpu_seconds, log) = (
                self.meter.cpu_seconds(),
                self.process.stderr.all().join("\n"),
            );
            assert!(self.meter.is_alive(), "the process has ended:\n{log}");
            let metrics = Metrics::parse(&String::from_utf8_lossy(&self.scrape()?));
            metrics
                .check(expected)
                .map_err(|faults| format!("{faults}\n{log}"))?;
            Ok(Finish {
                at,
                cpu_seconds,
                metrics,
            })
        })
    }
}

/// The end of a piece of work.
pub struct Finish {
    pub at: Instant,
    /// Since the process started.
    pub cpu_seconds: f64,
    pub metrics: Metrics,
}
