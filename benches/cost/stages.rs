//! The course of the benchmark. Each pair of figures is ours, then the peer's.

use std::time::{Duration, Instant};

use crate::report::{Report, Unit};
use crate::subject::Subject;
use crate::{Options, server};

/// The share of a core that the API server uses with no clients, with a margin.
const SERVER_IDLE: f64 = 0.1;

pub fn measure(options: &Options) -> Report {
    let pods = options.pods;
    let mut report = Report::new(format!("{pods} pods, {}", server::versions()));
    eprintln!("filling the API server");
    server::fill(pods);

    let subjects = first_sync(options, &mut report);
    rest(&subjects, options.rest, "memory at rest", &mut report);
    let relists = crashes(&subjects, pods, &mut report);
    rest(
        &subjects,
        options.rest,
        "memory at rest after the crashes",
        &mut report,
    );
    report.add(
        "peak memory before the relist",
        Unit::Mebibytes,
        peaks(&subjects),
        Some(15),
    );
    relist(&subjects, pods, relists);
    report.add(
        "peak memory through a relist",
        Unit::Mebibytes,
        peaks(&subjects),
        Some(15),
    );
    report
}

/// Starts one after the other, so that the API server's work can be told apart.
fn first_sync(options: &Options, report: &mut Report) -> [Subject; 2] {
    eprintln!("starting the exporter, then the peer");
    let pods = options.pods;
    let ours = Start::measure(
        || Subject::ours(options.streaming_lists),
        &format!("exporter_pods {pods}\nexporter_watch_up 2"),
    );
    let peer = Start::measure(
        || Subject::peer(&options.peer),
        &format!("kube_pod_owner {pods}"),
    );
    let both = |figure: fn(&Start) -> f64| [figure(&ours), figure(&peer)];
    report.add(
        "time to ready",
        Unit::Seconds,
        both(|start| start.seconds),
        None,
    );
    report.add(
        "CPU to first sync",
        Unit::Seconds,
        both(|start| start.cpu_seconds),
        Some(2),
    );
    report.add(
        "API server's CPU for the first list",
        Unit::Seconds,
        both(|start| start.server_seconds),
        None,
    );
    report.add(
        "list requests for pods (0 when streamed)",
        Unit::Count,
        both(|start| start.lists),
        None,
    );
    [ours.subject, peer.subject]
}

struct Start {
    subject: Subject,
    seconds: f64,
    cpu_seconds: f64,
    server_seconds: f64,
    lists: f64,
}

impl Start {
    fn measure(launch: impl FnOnce() -> Subject, synced: &str) -> Self {
        let (server, lists) = (server::meter(), server::pod_lists());
        server.settle(SERVER_IDLE);
        let (began, server_before) = (Instant::now(), server.cpu_seconds());
        let subject = launch();
        let finish = subject.finish(synced);
        Self {
            subject,
            seconds: (finish.at - began).as_secs_f64(),
            cpu_seconds: finish.cpu_seconds,
            server_seconds: server.cpu_seconds() - server_before,
            lists: server::pod_lists() - lists,
        }
    }
}

fn rest(subjects: &[Subject; 2], time: Duration, row: &str, report: &mut Report) {
    eprintln!("resting for {}", humantime::format_duration(time));
    std::thread::sleep(time);
    report.add(
        row,
        Unit::Mebibytes,
        subjects
            .each_ref()
            .map(|subject| subject.meter.resident_mib()),
        Some(3),
    );
}

/// Gives the number of our relists so far.
fn crashes(subjects: &[Subject; 2], pods: u32, report: &mut Report) -> f64 {
    eprintln!("crashing every pod");
    let before = subjects
        .each_ref()
        .map(|subject| subject.meter.cpu_seconds());
    server::crash_every_pod(pods);
    let ours = subjects[0].finish(&format!(
        r#"container_exits_total{{exit_code="1",cause="error"}} {pods}"#
    ));
    ours.metrics.assert(&exact_counts(pods, 0));
    let peer = subjects[1].finish(&format!("kube_pod_container_status_restarts_total {pods}"));

    let cpu = [ours.cpu_seconds - before[0], peer.cpu_seconds - before[1]];
    report.add(
        &format!("CPU for {pods} updates"),
        Unit::Seconds,
        cpu,
        Some(2),
    );
    let series = [&ours, &peer].map(|finish| finish.metrics.0.len() as f64);
    report.add(
        "series once every pod has crashed",
        Unit::Count,
        series,
        Some(2),
    );
    report.add(
        "scrape time",
        Unit::Milliseconds,
        subjects.each_ref().map(Subject::scrape_seconds),
        None,
    );
    ours.metrics.sum(RELISTS)
}

const RELISTS: &str = r#"exporter_relists_total{resource="pods"}"#;

fn relist([ours, peer]: &[Subject; 2], pods: u32, relists_before: f64) {
    eprintln!("forcing a relist");
    server::lose_a_pod_in_a_restart();
    let metrics = ours
        .finish(&format!("exporter_pods {}\nexporter_watch_up 2", pods - 1))
        .metrics;
    assert!(
        metrics.sum(RELISTS) > relists_before,
        "the exporter did not list again"
    );
    metrics.assert(&exact_counts(pods, 1));
    peer.finish(&format!("kube_pod_owner {}", pods - 1));
}

/// Our counts once every pod has crashed, and `lost` pods have vanished with both their containers running.
fn exact_counts(pods: u32, lost: u32) -> String {
    let exits = pods + 2 * lost;
    format!(
        "container_starts_total {pods}
         container_restarts_total {pods}
         container_exits_total {exits}
         pod_creations_total 0
         pod_deletions_total {lost}"
    )
}

fn peaks(subjects: &[Subject; 2]) -> [f64; 2] {
    subjects.each_ref().map(|subject| subject.meter.peak_mib())
}
