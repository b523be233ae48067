//! The checks that the other tests rely on can fail.

use std::io::{BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use crate::support::{Exporter, Metrics, Process, request_head};

#[test]
fn nan_meets_no_expectation() {
    let metrics = Metrics::parse("kube_lifecycle_container_exits_total NaN");
    assert!(metrics.check("container_exits_total 0 ~100").is_err());
}

#[test]
#[should_panic = "there is no metric container_exit_total"]
fn a_misspelt_metric_is_not_0() {
    Metrics::parse("").assert("container_exit_total 0");
}

#[test]
#[should_panic = "container_exits_total has no label code"]
fn a_misspelt_label_is_not_0() {
    Metrics::parse("").assert("container_exits_total{code=\"3\"} 0");
}

#[test]
#[should_panic = "there is no metric pod_startup_duration_seconds"]
fn a_histogram_without_its_suffix_is_not_0() {
    Metrics::parse("").assert("pod_startup_duration_seconds 0");
}

#[test]
fn a_metric_that_has_no_series_is_0() {
    Metrics::parse("").assert(
        r#"container_exits_total{namespace="shop",cause="oom"} 0
        pod_startup_duration_seconds_bucket{le="2"} 0"#,
    );
}

#[test]
#[should_panic = "the count went on"]
fn a_count_that_only_passes_through_is_not_reached() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let exporter = Exporter {
        address: listener.local_addr().unwrap().to_string(),
        process: Process::spawn(&mut Command::new("true")),
    };
    std::thread::spawn(move || {
        for (exits, mut stream) in (1..=2).zip(listener.incoming().flatten()) {
            request_head(BufReader::new(&stream));
            let body = format!("kube_lifecycle_container_exits_total {exits}\n");
            write!(stream, "HTTP/1.0 200 OK\r\n\r\n{body}").unwrap();
        }
    });
    exporter.reaches("container_exits_total 1");
}
