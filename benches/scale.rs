//! Memory and time at Kubernetes' largest size, and under churn, against the scripted API server.
//!
//!     cargo bench --bench scale [-- PODS SHORT_LIVED_PODS]

#[path = "../tests/support/mod.rs"]
mod support;

#[expect(dead_code, reason = "each benchmark uses its own part")]
#[path = "cost/meter.rs"]
mod meter;

use std::time::{Duration, Instant};

use meter::Meter;
use serde_json::{Value, json};
use support::objects::{Pod, time};
use support::{ApiServer, Exporter, eventually};

const PULLED: &str =
    "Successfully pulled image \"reg.example/app:1\" in 1.5s (2s including waiting)";

fn main() {
    let mut sizes = std::env::args().filter_map(|argument| argument.parse::<usize>().ok());
    let (pods, short_lived) = (
        sizes.next().unwrap_or(150_000),
        sizes.next().unwrap_or(1_000_000),
    );

    println!(
        "| Pods | To ready | CPU to ready | Memory when ready | CPU in all | Peak memory | Series | Scrape |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    let [quarter, _, whole] = [pods / 4, pods / 2, pods].map(hold);
    let growth: Vec<_> = whole
        .iter()
        .zip(quarter)
        .map(|(whole, quarter)| whole / quarter)
        .collect();
    println!(
        "\nFour times the pods: {:.1}× the time to ready, {:.1}× the CPU, {:.1}× the peak memory.\n",
        growth[0], growth[1], growth[2]
    );

    println!("| Pods that have passed | Memory | Series |\n|---|---|---|");
    let memory = churn(short_lived);
    println!(
        "\nMemory at the end: {:.2}× that after the first fifth.",
        memory[4] / memory[0]
    );
}

/// Scraping a large exporter over and over would be most of its work, so wait until it is idle.
fn settle(meter: &Meter) {
    eventually(Duration::from_secs(600), || {
        let before = meter.cpu_seconds();
        std::thread::sleep(Duration::from_millis(200));
        (meter.cpu_seconds() == before)
            .then_some(())
            .ok_or("it is still busy".into())
    });
}

/// About 4 KB: two containers, ten pods a Deployment, 200 a namespace, 30 a node.
fn production_pod(number: usize, restarts: u32, created: &str) -> Pod {
    let (owner, names) = (
        format!("application-{}-7d644695c9", number / 10),
        ["app", "proxy"],
    );
    let env: Vec<_> = (0..20)
        .map(|n| json!({"name": format!("SETTING_{n}"), "value": format!("value-of-setting-{n}")}))
        .collect();
    let specs = names.map(|name| json!({"name": name, "image": format!("reg.example/team-{}/{name}:1.42.0", number / 10), "env": env}));
    let status = |index: usize, run: u32| {
        let id = |run| format!("containerd://{number:032x}{index:016x}{run:016x}");
        let last = (run > 0).then(|| {
            json!({"containerID": id(run - 1), "exitCode": 1, "reason": "Error", "startedAt": created, "finishedAt": created})
        });
        json!({"name": names[index], "containerID": id(run), "restartCount": run,
            "state": {"running": {"startedAt": created}}, "lastState": {"terminated": last}})
    };
    let conditions = [
        "PodReadyToStartContainers",
        "Initialized",
        "Ready",
        "ContainersReady",
        "PodScheduled",
    ]
    .map(|kind| json!({"type": kind, "status": "True", "lastTransitionTime": created}));
    Pod(json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": format!("{owner}-{:05}", number % 10), "namespace": format!("team-{}", number / 200),
            "uid": format!("{number:08x}-0000-4000-8000-000000000000"), "creationTimestamp": created,
            "labels": {"app.kubernetes.io/name": "application", "team": "team", "pod-template-hash": "7d644695c9"},
            "ownerReferences": [{"kind": "ReplicaSet", "name": owner, "uid": owner, "controller": true}],
        },
        "spec": {"nodeName": format!("node-{}", number / 30), "containers": specs},
        "status": {"phase": "Running", "conditions": conditions, "containerStatuses": [status(0, restarts), status(1, 0)]},
    }))
}

/// Lists pods that each have an Event, crashes every one, and relists. Returns the seconds to ready,
/// the CPU seconds in all, and the peak memory.
fn hold(pods: usize) -> [f64; 3] {
    let (api, created) = (ApiServer::start(), time(-3600));
    for number in 0..pods {
        let pod = production_pod(number, 0, &created);
        api.put(pod.event("Pulled", PULLED, 1));
        api.put(pod);
    }
    api.compact();
    let start = Instant::now();
    let exporter = Exporter::start(&mut api.command(&[])).ready();
    let meter = Meter::of(&exporter.process.child);
    let (to_ready, cpu_to_ready, memory_when_ready) = (
        start.elapsed().as_secs_f64(),
        meter.cpu_seconds(),
        meter.resident_mib(),
    );

    (0..pods).for_each(|number| api.put(production_pod(number, 1, &created)));
    settle(&meter);
    api.gap(|| api.delete(production_pod(0, 1, &created)));
    eventually(Duration::from_secs(600), || {
        let watching = exporter
            .process
            .stderr
            .all()
            .iter()
            .filter(|line| line.contains("watching pods"))
            .count();
        (watching > 1).then_some(()).ok_or("no relist".into())
    });
    settle(&meter);
    let metrics = exporter.reaches(&format!(
        "container_starts_total {pods}\ncontainer_exits_total{{exit_code=\"1\"}} {pods}\ncontainer_exits_total {}
        pod_deletions_total 1\nimage_pulls_total 0\nexporter_relists_total 2\nexporter_watch_up 2",
        pods + 2
    ));

    let start = Instant::now();
    exporter.get("/metrics", &[("Accept-Encoding", "gzip")]);
    let (scrape, cpu, peak) = (
        start.elapsed().as_secs_f64(),
        meter.cpu_seconds(),
        meter.peak_mib(),
    );
    println!(
        "| {pods} | {to_ready:.1} s | {cpu_to_ready:.1} s | {memory_when_ready:.0} MiB | {cpu:.1} s | {peak:.0} MiB | {} | {scrape:.2} s |",
        metrics.sum("exporter_series")
    );
    [to_ready, cpu, peak]
}

/// Passes pods of uniquely named Jobs, the worst case for series, each with two Events. Returns the
/// memory after each fifth.
fn churn(pods: usize) -> Vec<f64> {
    let api = ApiServer::start();
    let exporter = api.exporter(&[]);
    let meter = Meter::of(&exporter.process.child);
    let mut passed = 0;
    let mut pass = || {
        let pod =
            Pod::new(&format!("job-{passed}-x7k2p")).owned_by("Job", &format!("job-{passed}"));
        let pod = pod.set("metadata.namespace", format!("team-{}", passed % 10));
        let events: [Value; 2] = [pod.pull_failed(1), pod.event("Pulled", PULLED, 1)];
        api.put(pod.running(0));
        events.iter().for_each(|event| api.put(event.clone()));
        api.delete(pod.exited(0, 3));
        events.into_iter().for_each(|event| api.delete(event));
        passed += 1;
    };
    let fifths = (1..=5).map(|fifth| {
        (0..pods / 5).for_each(|_| pass());
        settle(&meter);
        let passed = pods / 5 * fifth;
        let counters = [
            "container_starts_total",
            "container_exits_total",
            "pod_deletions_total",
            "image_pulls_total",
            "image_pull_failures_total",
        ];
        let metrics = exporter.reaches(&counters.map(|name| format!("{name} {passed}\n")).concat());
        api.compact();
        let memory = meter.resident_mib();
        println!(
            "| {passed} | {memory:.0} MiB | {} |",
            metrics.sum("exporter_series")
        );
        memory
    });
    fifths.collect()
}
