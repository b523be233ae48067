//! A whole scrape of a cluster in which everything has happened once, against a stored copy.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::objects::{Pod, time};
use crate::support::{ApiServer, eventually, project, read};

const GOLDEN: &str = "tests/data/golden-scrape.txt";

fn replica(deployment: &str) -> Pod {
    Pod::new(&format!("{deployment}-7d644695c9-x2k4p"))
        .owned_by("ReplicaSet", &format!("{deployment}-7d644695c9"))
        .set("metadata.labels.pod-template-hash", "7d644695c9")
        .set("spec.restartPolicy", "Always")
}

fn condition(kind: &str, status: &str) -> Value {
    json!({"type": kind, "status": status, "lastTransitionTime": time(0)})
}

fn ready(pod: &Pod, status: &str) -> Pod {
    let conditions = [
        condition("PodScheduled", "True"),
        condition("Initialized", "True"),
        condition("ContainersReady", status),
        condition("Ready", status),
    ];
    pod.set("status.conditions", conditions.to_vec())
}

fn controller_event(kind: &str, name: &str, reason: &str, message: &str) -> Value {
    let mut event = Pod::new(name).event(reason, message, 1);
    event["involvedObject"] =
        json!({"kind": kind, "namespace": "shop", "name": name, "uid": format!("uid-{name}")});
    event
}

/// What has been wrong for ten minutes when the exporter starts.
fn stage_old_trouble(api: &ApiServer) {
    let old = |name| replica(name).set("metadata.creationTimestamp", time(-600));
    let unschedulable = json!([{
        "type": "PodScheduled", "status": "False", "reason": "Unschedulable",
        "message": "0/1 nodes are available: 1 Insufficient cpu.", "lastTransitionTime": time(-600),
    }]);
    api.put(
        old("too-big")
            .set("spec.nodeName", Value::Null)
            .set("status.conditions", unschedulable),
    );
    let never_ready = old("stalled");
    api.put(never_ready.running(0));
    let former = Pod::new("stalled-old")
        .owned_by("ReplicaSet", "stalled-68886f5d89")
        .set("metadata.labels.pod-template-hash", "68886f5d89")
        .set("metadata.creationTimestamp", time(-9000));
    api.put(ready(&former.running(0), "True"));
    api.put(
        old("held")
            .exited(0, 0)
            .set("status.phase", "Succeeded")
            .terminating(-300)
            .set("metadata.deletionGracePeriodSeconds", 0)
            .set("metadata.finalizers", json!(["example.com/hold"])),
    );
}

fn node(name: &str, ready: &str, boot_id: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Node",
        "metadata": {"name": name, "uid": format!("uid-{name}")},
        "status": {"conditions": [condition("Ready", ready)], "nodeInfo": {"bootID": boot_id}},
    })
}

fn stage_node_trouble(api: &ApiServer) {
    api.put(node("node-2", "Unknown", "first"));
    api.put(replica("stranded").set("spec.nodeName", "node-2"));
    api.put(node("node-3", "True", "first"));
    api.put(node("node-3", "True", "second"));
}

fn stage_a_whole_life(api: &ApiServer) {
    let web = replica("web");
    let pulled = r#"Successfully pulled image "reg.example/app:1" in 2s (3s including waiting)"#;
    api.put(web.clone());
    api.put(web.event("Pulled", pulled, 1));
    for status in ["True", "False", "True"] {
        api.put(ready(&web.running(0), status));
    }
    api.put(web.event("FailedPreStopHook", "PreStopHook failed", 1));
    api.put(ready(&web.running(0), "True").terminating(30));
    let stopped = web
        .exited(0, 143)
        .set(
            "status.containerStatuses.0.state.terminated.finishedAt",
            time(0),
        )
        .terminating(30);
    api.put(stopped.clone());
    api.delete(stopped);
}

fn stage_failures(api: &ApiServer) {
    let cache = replica("cache");
    api.put(cache.running(0));
    api.put(cache.restarted(1, 137));
    api.put(cache.oom_report(2, r#"{"new":2,"runs":[]}"#));

    // Its status and its Event say the same, since either may arrive last.
    let mut private = replica("private").waiting("ErrImagePull");
    private.0["status"]["containerStatuses"][0]["state"]["waiting"]["message"] =
        format!("{}: 401 Unauthorized", crate::support::objects::SECRET).into();
    api.put(private.clone());
    api.put(private.pull_failed(1));

    let mut preempted = condition("DisruptionTarget", "True");
    preempted["reason"] = "PreemptionByScheduler".into();
    api.put(replica("spare").set("status.conditions", json!([preempted])));

    let report = Pod::new("report-x2k4p")
        .owned_by("Job", "report")
        .set("spec.restartPolicy", "Never");
    api.put(report.exited(0, 3).set("status.phase", "Failed"));
    let quota = r#"Error creating: pods "db-0" is forbidden: exceeded quota: none"#;
    api.put(controller_event("StatefulSet", "db", "FailedCreate", quota));
    let gave_up = "Job has reached the specified backoff limit";
    api.put(controller_event(
        "Job",
        "report",
        "BackoffLimitExceeded",
        gave_up,
    ));
}

/// Puts `*` in place of each value that depends on the clock or the machine.
fn without_timings(scrape: &str) -> String {
    let mask = |line: &str| {
        let (series, _value) = line.rsplit_once(' ').unwrap();
        let name = series.split('{').next().unwrap();
        let is_timing = name.contains("_seconds") && !name.ends_with("_count");
        if line.starts_with('#') || !is_timing {
            format!("{line}\n")
        } else {
            format!("{series} *\n")
        }
    };
    // Only Linux has the metrics of a process.
    let is_of_process = |line: &str| line.starts_with("process_") || line.contains(" process_");
    let lines = scrape.lines().filter(|line| !is_of_process(line));
    let masked: String = lines.map(mask).collect();
    masked.replace(
        concat!("version=\"", env!("CARGO_PKG_VERSION")),
        "version=\"*",
    )
}

#[test]
fn a_scrape_is_as_the_stored_one() {
    let api = ApiServer::start();
    stage_old_trouble(&api);
    let exporter = api.exporter(&[]);
    stage_a_whole_life(&api);
    stage_node_trouble(&api);
    stage_failures(&api);
    // These are the last pod, Event and node.
    exporter.reaches("pod_outcomes_total 1\njob_outcomes_total 1\nnode_reboots_total 1");
    let scrape = || without_timings(&exporter.get("/metrics", &[]).text());

    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(project(GOLDEN), scrape()).unwrap();
    }
    let golden = std::fs::read_to_string(project(GOLDEN)).unwrap();
    eventually(Duration::from_secs(10), || {
        let scrape = scrape();
        if scrape == golden {
            return Ok(());
        }
        let only_in = |one: &str, other: &str| {
            let lines = one
                .lines()
                .filter(|line| !other.lines().any(|own| own == *line));
            lines.collect::<Vec<_>>().join("\n")
        };
        Err(format!(
            "the scrape differs from {GOLDEN}. If it should, run UPDATE=1 cargo test.\nGone:\n{}\nNew:\n{}",
            only_in(&golden, &scrape),
            only_in(&scrape, &golden)
        ))
    });
}

#[test]
fn the_stored_scrape_has_every_metric_about_the_cluster() {
    let golden = read(GOLDEN);
    let reference = read("docs/metrics.md");
    let names: Vec<_> = reference
        .lines()
        .filter_map(|row| row.strip_prefix("| `kube_lifecycle_")?.split('`').next())
        .filter(|name| !name.starts_with("exporter_"))
        .collect();
    let is_missing = |name: &&&str| !golden.contains(&format!("# TYPE kube_lifecycle_{name} "));
    let missing: Vec<_> = names.iter().filter(is_missing).collect();
    assert!(names.len() >= 34 && missing.is_empty(), "{missing:?}");
}
