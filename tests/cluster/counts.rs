//! `/metrics` against containerd's account and the test's own watch.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Instant;

use serde_json::{Value, json};

use crate::harness::spec::{POLITE, container, fragile, glutton, once, pod, with};
use crate::harness::{Namespace, PATIENCE, Runtime, kubectl_command};
use crate::promtool;

#[test]
fn every_kind_of_lifecycle_is_counted_as_containerd_saw_it() {
    let namespace = Namespace::create("counts");
    let runtime = Runtime::follow(&namespace);
    let exporter = namespace.exporter(&[]);
    let from = |image: &str| {
        let image = format!("localhost:5000/{image}:{}", namespace.name);
        once(with(container(POLITE), json!({"image": image})))
    };
    let setup = with(container("exit 7"), json!({"name": "setup"}));
    namespace.apply(&[
        pod("exits-3", once(container("exit 3"))),
        pod("oom", once(glutton())),
        pod(
            "init-fails",
            with(once(container(POLITE)), json!({"initContainers": [setup]})),
        ),
        pod("restarts", fragile(5)),
        pod(
            "slow-stop",
            once(container("trap 'sleep 3; exit 0' TERM; sleep 1000 & wait")),
        ),
        pod(
            "deaf",
            with(
                once(container("sleep 1000 & wait")),
                json!({"terminationGracePeriodSeconds": 4}),
            ),
        ),
        pod("slow-image", from("slow-2")),
        pod("no-image", from("absent")),
    ]);
    for pod in ["exits-3", "oom", "init-fails"] {
        namespace.wait_until_finished(pod);
    }
    namespace.crash("restarts", 2);
    for pod in ["slow-stop", "deaf", "slow-image"] {
        namespace.wait_until_running(pod, 0);
    }
    exporter.reaches(r#"containers_waiting{workload="no-image",reason="ImagePullBackOff"} 1"#);

    let watch = Watch::start(&namespace);
    namespace.delete_pods();
    let terminating = watch.terminating_seconds(8);
    let metrics = exporter.reaches(
        r#"
        pod_deletions_total 8
        image_pulls_total{workload="slow-image",registry="localhost:5000",result="pulled"} 1
        "#,
    );

    let runs = runtime.runs();
    // Shown only if the test fails.
    println!("containerd ran {runs:#?}");
    for series in metrics.select("container_exits_total") {
        println!("exits: {} of {:?}", series.value, series.labels);
    }
    runtime.assert_agrees(&metrics);
    // The last status of a deleted pod that has restarted can fall back to an earlier run, so the code of
    // its last run may never be shown.
    for run in runs.iter().filter(|run| run.pod != "restarts") {
        let labels = format!(
            r#"workload="{}",exit_code="{}""#,
            run.pod,
            run.exit_code.unwrap()
        );
        assert!(
            metrics.sum(&format!("container_exits_total{{{labels}}}")) >= 1.0,
            "no exit has {labels}"
        );
    }
    metrics.assert(
        r#"
        pod_creations_total 8
        container_starts_total 9
        container_restarts_total 2
        container_exits_total{workload="exits-3",exit_code="3",cause="error"} 1
        container_exits_total{workload="oom",exit_code="137",cause="oom"} 1
        container_oom_kills_total 1
        container_exits_total{workload="init-fails",container_type="init",exit_code="7",cause="error"} 1
        container_exits_total{workload="restarts",exit_code="5",cause="error"} 2
        container_exits_total{workload="restarts",cause="shutdown"} 1
        container_exits_total{workload="slow-stop",exit_code="0",cause="shutdown"} 1
        container_exits_total{workload="deaf",exit_code="137",cause="grace_expired"} 1
        image_pull_duration_seconds_count{workload="slow-image"} 1
        image_pulls_total{workload="no-image"} 0
        "#,
    );
    assert!(metrics.sum(r#"image_pull_duration_seconds_sum{workload="slow-image"}"#) >= 2.0);
    assert!(
        metrics.sum(r#"image_pull_failures_total{workload="no-image",reason="not_found"}"#) >= 1.0
    );
    for (pod, at_least) in [("slow-stop", 3.0), ("deaf", 4.0), ("slow-image", 0.0)] {
        let seconds = terminating[pod];
        assert!(seconds > at_least - 0.5, "{pod} went in {seconds} s");
        metrics.assert(&format!(
            r#"
            pod_terminating_duration_seconds_count{{workload="{pod}"}} 1
            pod_terminating_duration_seconds_sum{{workload="{pod}"}} {seconds} ~0.5
            "#
        ));
    }
    promtool::check(
        &exporter
            .get("/metrics", &[("Accept", "text/plain;version=0.0.4")])
            .text(),
    );
}

/// A watch of pods that notes when each change arrives.
struct Watch {
    kubectl: Child,
    changes: Receiver<(Instant, String)>,
}

impl Watch {
    /// Returns once the watch is live, which takes a pod to be there.
    fn start(namespace: &Namespace) -> Self {
        let path = format!(
            "/api/v1/namespaces/{}/pods?watch=1&resourceVersion=0",
            namespace.name
        );
        let mut kubectl = kubectl_command(&["get", "--raw", &path])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(kubectl.stdout.take().unwrap())
            .lines()
            .map_while(Result::ok);
        let (sender, changes) = channel();
        std::thread::spawn(move || {
            lines
                .map(|line| (Instant::now(), line))
                .try_for_each(|it| sender.send(it))
        });
        let watch = Self { kubectl, changes };
        watch
            .changes
            .recv_timeout(PATIENCE)
            .expect("the watch shows nothing");
        watch
    }

    /// The time from each pod's first terminating version to its deletion, once so many pods are gone.
    fn terminating_seconds(&self, pods: usize) -> HashMap<String, f64> {
        let (mut asked, mut seconds) = (HashMap::new(), HashMap::new());
        while seconds.len() < pods {
            let (at, line) = self
                .changes
                .recv_timeout(PATIENCE)
                .expect("the watch ended early");
            let change: Value = serde_json::from_str(&line).unwrap();
            let metadata = &change["object"]["metadata"];
            if metadata["deletionTimestamp"].is_string() {
                let name = metadata["name"].as_str().unwrap().to_owned();
                let since = *asked.entry(name.clone()).or_insert(at);
                if change["type"] == "DELETED" {
                    seconds.insert(name, (at - since).as_secs_f64());
                }
            }
        }
        seconds
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.kubectl.kill();
        let _ = self.kubectl.wait();
    }
}
