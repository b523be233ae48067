//! What happened before the exporter started is not counted.

use serde_json::{Value, json};

use crate::harness::spec::{POLITE, container, crashing, once, pod, with};
use crate::harness::{Namespace, PATIENCE, Runtime};
use crate::support::eventually;

#[test]
fn old_crashes_and_old_events_add_nothing() {
    let namespace = Namespace::create("history");
    let image = |name| format!("localhost:5000/{name}:{}", namespace.name);
    namespace.apply(&[
        pod("crashed", crashing(2, 3)),
        pod("finished", once(container("exit 4"))),
        pod(
            "pulled",
            once(with(container(POLITE), json!({"image": image("absent")}))),
        ),
    ]);
    wait_for_events(&namespace, "pulled", "Failed", 1);
    namespace.kubectl(&[
        "set",
        "image",
        "pod/pulled",
        &format!("main={}", image("busybox")),
    ]);
    namespace.wait_until_running("pulled", 0);
    namespace.wait_until_running("crashed", 2);
    namespace.wait_until_finished("finished");
    for (pod, starts) in [("crashed", 3), ("finished", 1), ("pulled", 1)] {
        wait_for_events(&namespace, pod, "Started", starts);
    }

    let exporter = namespace.exporter(&[]);
    // One more run raises the counts of the old Events, and shows that both watches are live.
    namespace.signal("crashed", "TERM");
    wait_for_events(&namespace, "crashed", "Started", 4);
    exporter.reaches(
        r#"
        container_starts_total 1
        container_restarts_total 1
        container_exits_total 1
        container_exits_total{workload="crashed",exit_code="0"} 1
        image_pulls_total 1
        image_pulls_total{workload="crashed",result="cached"} 1
        image_pull_failures_total 0
        image_pull_duration_seconds_count 0
        pod_creations_total 0
        pod_outcomes_total 0
        pod_startup_duration_seconds_count 0
        "#,
    );
}

#[test]
fn a_crash_loop_counts_from_the_moment_the_exporter_joins_it() {
    const CRASHES: u32 = 8;
    let namespace = Namespace::create("mid-loop");
    let runtime = Runtime::follow(&namespace);
    namespace.apply(&[pod("loop", crashing(CRASHES, 3))]);
    let restarts = |pod: &Value| {
        pod["status"]["containerStatuses"][0]["restartCount"]
            .as_f64()
            .unwrap_or(0.0)
    };
    // The loop goes on while the exporter starts, so its baseline lies between these two.
    let ended_before = restarts(&namespace.wait_for("pod/loop", |pod| restarts(pod) >= 3.0));
    let exporter = namespace.exporter(&[]);
    let begun_after = runtime.runs().len() as f64;

    namespace.wait_until_running("loop", CRASHES);
    namespace.delete_pods();
    let metrics = exporter.reaches("pod_deletions_total 1");
    let runs = f64::from(CRASHES + 1);
    for name in ["container_starts_total", "container_exits_total"] {
        let (counted, possible) = (metrics.sum(name), runs - begun_after..=runs - ended_before);
        assert!(
            possible.contains(&counted),
            "{name} is {counted}, outside {possible:?}"
        );
    }
}

fn wait_for_events(namespace: &Namespace, pod: &str, reason: &str, at_least: u64) {
    eventually(PATIENCE, || {
        let events = namespace.get("events");
        let all = events["items"].as_array().unwrap().iter();
        let fitting =
            all.filter(|event| event["involvedObject"]["name"] == pod && event["reason"] == reason);
        let count: u64 = fitting.filter_map(|event| event["count"].as_u64()).sum();
        if count >= at_least {
            Ok(())
        } else {
            Err(format!("{pod} has {count} {reason} Events"))
        }
    });
}
