//! What each route answers, with the demo behind it.

use std::io::Read;

use crate::support::{Exporter, Metrics, binary, eventually};

fn demo() -> Exporter {
    Exporter::start(binary().current_dir(std::env::temp_dir()).arg("demo")).ready()
}

#[test]
fn the_demo_shows_exits_with_no_cluster_and_ends_cleanly_on_sigterm() {
    let mut demo = demo();
    eventually(std::time::Duration::from_secs(60), || {
        match demo.metrics().sum("container_exits_total{cause=\"error\"}") {
            0.0 => Err("no exit yet".into()),
            _ => Ok(()),
        }
    });
    assert!(demo.get("/", &[]).text().contains("cause error"));
    assert!(demo.process.terminate().success());
}

#[test]
fn the_format_follows_accept() {
    let demo = demo();
    let text = demo.get("/metrics", &[]);
    assert_eq!(
        text.headers["content-type"],
        "text/plain; version=0.0.4; charset=utf-8"
    );
    assert!(
        text.text()
            .contains("# TYPE kube_lifecycle_exporter_relists_total counter\n")
            && !text.text().contains("# EOF")
    );

    let open = demo.get(
        "/metrics",
        &[(
            "Accept",
            "application/openmetrics-text;version=1.0.0,text/plain;q=0.5",
        )],
    );
    assert_eq!(
        open.headers["content-type"],
        "application/openmetrics-text; version=1.0.0; charset=utf-8"
    );
    assert!(
        open.text()
            .contains("# TYPE kube_lifecycle_exporter_relists counter\n")
            && open.text().ends_with("# EOF\n")
    );
}

#[test]
fn metrics_are_gzipped_on_request() {
    let reply = demo().get("/metrics", &[("Accept-Encoding", "gzip")]);
    assert_eq!(reply.headers["content-encoding"], "gzip");
    let mut text = String::new();
    flate2::read::GzDecoder::new(reply.body.as_slice())
        .read_to_string(&mut text)
        .unwrap();
    Metrics::parse(&text).assert("exporter_build_info 1\nexporter_watch_up 2");
}

#[cfg(target_os = "linux")]
#[test]
fn the_process_reports_on_itself() {
    let metrics = demo().metrics();
    assert!(
        metrics.sum("process_resident_memory_bytes") > 1e6 && metrics.sum("process_open_fds") > 3.0
    );
    assert!(
        (metrics.sum("process_start_time_seconds") - jiff::Timestamp::now().as_second() as f64)
            .abs()
            < 600.0
    );
}

#[test]
fn an_unknown_path_names_the_known_ones() {
    let reply = demo().get("/healthz", &[]);
    assert_eq!((reply.status, reply.text().contains("/livez")), (404, true));
}
