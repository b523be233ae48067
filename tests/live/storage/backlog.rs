//! A resumed exporter gets all of a gap's Events before any of its pods. That must change no count.

use super::Site;
use crate::support::objects::Pod;
use crate::support::recording::{path_of, play};
use crate::support::{ApiServer, Exporter, Format, Metrics, binary};

/// The counters that do not depend on when a change arrives.
const COUNTERS: [&str; 12] = [
    "container_starts_total",
    "container_restarts_total",
    "container_exits_total",
    "container_oom_kills_total",
    "container_hook_failures_total",
    "image_pulls_total",
    "image_pull_failures_total",
    "node_failures_total",
    "job_outcomes_total",
    "pod_outcomes_total",
    "pod_disruptions_total",
    "pod_readiness_losses_total",
];

const WITH_NODES: &str = "--extra-labels=node";

/// Each series that `replay` gives for the recording in its true order, and each counter's sum.
fn counts_in_order(name: &str) -> String {
    let mut replay = binary();
    replay.args(["replay", "--output=metrics", WITH_NODES]);
    let output = replay.arg(path_of(name)).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let metrics = Metrics::parse(&text);
    assert!(metrics.sum("container_exits_total") > 0.0);

    let series = text
        .lines()
        .filter_map(|line| line.strip_prefix("kube_lifecycle_"))
        .filter(|line| COUNTERS.iter().any(|name| line.starts_with(name)));
    let sums = COUNTERS.map(|name| {
        let mut sum = metrics.sum(name);
        if name == "image_pulls_total" {
            // The test adds one pull of its own, the marker's, after the recording.
            sum += 1.0;
        }
        format!("{name} {sum}")
    });
    let lines: Vec<_> = series.map(str::to_owned).chain(sums).collect();
    lines.join("\n")
}

fn assert_a_gap_loses_nothing_of(name: &str) {
    // The scripted server's protobuf lacks some fields that the recordings have.
    let site = Site {
        api: ApiServer::answering_in(Format::Json),
        folder: tempfile::tempdir().unwrap(),
    };
    let marker = Pod::new("marker");
    site.api.put(marker.clone());
    assert!(site.exporter(&[WITH_NODES]).process.terminate().success());
    play(&site.api, name);
    let present = r#"Container image "reg.example/app:1" already present on machine"#;
    site.api.put(marker.event("Pulled", present, 1));

    // Pods wait for the Events for 2 s at most, which a busy machine can exceed.
    // So they are refused until the last Event, the marker's, has been counted.
    site.api.refuse("pods", 503);
    let exporter = Exporter::start(site.api.command(&[WITH_NODES]).arg(site.flag()));
    exporter.reaches(r#"image_pulls_total{workload="marker"} 1"#);
    site.api.allow("pods");
    exporter.reaches(&counts_in_order(name));
}

#[test]
fn incidents_in_a_gap_count_as_if_watched() {
    assert_a_gap_loses_nothing_of("1.34-incidents");
}

#[test]
fn kills_and_hooks_in_a_gap_count_as_if_watched() {
    assert_a_gap_loses_nothing_of("1.34-kills-and-hooks");
}

#[test]
fn node_faults_in_a_gap_count_as_if_watched() {
    assert_a_gap_loses_nothing_of("1.34-node-faults");
}

#[test]
fn whole_lives_in_a_gap_count_as_if_watched() {
    for release in ["1.25", "1.30", "1.34"] {
        assert_a_gap_loses_nothing_of(release);
    }
}
