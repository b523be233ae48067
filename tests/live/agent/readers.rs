//! What people are shown of a Ready pod whose workers are killed.

use serde_json::{Value, json};

use super::{REPORT, cluster, kills};
use crate::support::node::{Cgroups, Node};
use crate::support::objects::{Pod, time};
use crate::support::{ApiServer, Format, Process};

fn printed(api: &ApiServer, arguments: &[&str]) -> String {
    let output = api.command(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_feed_the_page_status_and_why_show_the_kills_and_call_the_pod_well() {
    let api = ApiServer::answering_in(Format::Json);
    let node = Node::of_files(Cgroups::V2);
    let ready = json!([{"type": "Ready", "status": "True", "lastTransitionTime": time(0)}]);
    api.put(Pod::new("web").running(0).set("status.conditions", ready));
    let web = node.start("web", 0);
    let exporter = api.exporter(&["--log-transitions"]);
    drop(node.agent(&api, &[]));
    node.kill(&web, 5);
    let _agent = node.agent(&api, &[]);
    exporter.reaches(&(kills("web", 5) + "container_oom_kills_total 0"));

    let record = exporter.process.stdout.wait_for("process_oom_killed");
    let record: Value = serde_json::from_str(&record).unwrap();
    assert_eq!(record["count"], 5);
    assert_eq!(record["memory_limit_bytes"], 32 << 20);
    let tail = Process::spawn(&mut api.command(&["tail", "--since=1m"]));
    let line = tail.stdout.wait_for("process_oom_killed");
    assert!(line.ends_with("memory limit 32Mi, ×5"), "{line}");

    let of_page = exporter.get("/status.json", &[]).text();
    for json in [of_page, printed(&api, &["status", "-o=json"])] {
        let status: Value = serde_json::from_str(&json).unwrap();
        assert_eq!(status["problems"], json!([]));
        let [failure] = &status["failures"].as_array().unwrap()[..] else {
            panic!("{json}")
        };
        let shown = ["kind", "reason", "count", "pod"].map(|field| &failure[field]);
        assert_eq!(json!(shown), json!(["process", "oom", 5, "web"]));
    }
    let why = printed(&api, &["why", "pod/web"]);
    let evidence = "OOM-killed 5 processes of container app, whose memory limit is 32Mi";
    let line = why.lines().find(|line| line.contains(evidence));
    assert!(line.is_some_and(|line| !line.contains("times")), "{why}");
}

#[test]
fn a_kill_that_ends_its_container_is_one_failure_though_the_runtime_missed_it() {
    let exit = json!(["exit", "oom", 1]);
    assert_shown_after_a_fatal_kill(1, json!([exit]));
    assert_shown_after_a_fatal_kill(4, json!([["process", "oom", 3], exit]));
}

/// The last of `count` kills ends the container.
fn assert_shown_after_a_fatal_kill(count: u32, expected: Value) {
    let (api, node) = (cluster(&[]), Node::of_files(Cgroups::V2));
    let pod = Pod::new("web");
    api.put(pod.running(0));
    let web = node.start("web", 0);
    let exporter = api.exporter(&[]);
    drop(node.agent(&api, &[]));
    node.kill(&web, count);
    let exit = "status.containerStatuses.0.state.terminated";
    let ended = pod.exited(0, 137).set(&format!("{exit}.reason"), "Error");
    let _agent = node.agent(&api, &[]);
    exporter.reaches(&kills("web", count));
    let killed = api.written_events(REPORT)[0]["lastTimestamp"].clone();
    api.put(ended.set(&format!("{exit}.finishedAt"), killed));
    exporter.reaches("container_exits_total{cause=\"oom\"} 1\ncontainer_oom_kills_total 1");

    let of_page = exporter.get("/status.json", &[]).text();
    for json in [of_page, printed(&api, &["status", "-o=json"])] {
        let status: Value = serde_json::from_str(&json).unwrap();
        let failures = status["failures"].as_array().unwrap().iter();
        let shown = failures.map(|it| ["kind", "reason", "count"].map(|field| &it[field]));
        assert_eq!(json!(Vec::from_iter(shown)), expected);
    }
}

#[test]
fn reports_that_no_agent_would_write_count_nothing() {
    let api = cluster(&["web"]);
    let exporter = api.exporter(&[]);
    let web = Pod::new("web");
    let sound = r#"{"new":1,"runs":[]}"#;
    api.put(web.oom_report(i32::MAX as u32, sound));
    for annotation in [
        "",
        "[]",
        r#"{"new":-1,"runs":[]}"#,
        r#"{"new":9,"runs":[]}"#,
        r#"{"new":1,"runs":[{"run":0,"time":-9223372036854775808}]}"#,
        &"[".repeat(100_000),
    ] {
        api.put(web.oom_report(3, annotation));
    }
    let mut of_a_stranger = web.oom_report(3, sound);
    of_a_stranger["metadata"]["name"] = "other".into();
    of_a_stranger["involvedObject"]["fieldPath"] = "spec.containers{no-such}".into();
    api.put(of_a_stranger);
    api.put(web.oom_report(2, sound));
    exporter.reaches("container_process_oom_kills_total 2");
}
