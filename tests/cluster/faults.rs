//! Counts stay exact while parts of Kubernetes die.

use std::path::PathBuf;

use serde_json::Value;

use crate::harness::spec::{crashing, pod, taking_orders};
use crate::harness::{
    Namespace, PATIENCE, Runtime, directory, in_own_cluster, start_part, stop_part, try_kubectl,
};
use crate::support::eventually;

const PUPPETS: [&str; 2] = ["left", "right"];

#[test]
fn starts_and_exits_equal_containerds_through_the_death_of_the_api_server_and_the_kubelet() {
    in_own_cluster(|| {
        let namespace = Namespace::create("faults");
        let runtime = Runtime::follow(&namespace);
        let exporter = namespace.exporter(&[]);
        // This one is dead too while the API server is, so its saved positions get a 410.
        let state = tempfile::tempdir().unwrap();
        let storage = format!("--storage.path={}", state.path().display());
        let killed = namespace.exporter(&[&storage]);
        let crash = |times| {
            for _ in 0..times {
                order_crashes(&runtime);
                wait_for_puppets(&runtime);
            }
        };
        namespace.apply(&PUPPETS.map(puppet));
        namespace.apply(&[pod("loop", crashing(6, 4))]);
        wait_for_puppets(&runtime);
        namespace.wait_for("pod/loop", |pod| {
            pod["status"]["containerStatuses"][0]["restartCount"].as_u64() > Some(0)
        });
        crash(1);

        killed.reaches("pod_creations_total 3");
        drop(killed);
        // A restarted API server still serves a watch from the very last version.
        namespace.kubectl(&["label", "pod", "loop", "changed=yes"]);
        stop_part("apiserver");
        exporter.reaches(r#"exporter_watch_up{resource="pods"} 0"#);
        // More runs than a status can show.
        crash(4);
        start_part("apiserver");
        crash(1);
        eventually(PATIENCE, || try_kubectl(&["get", "--raw", "/readyz"]));
        let restored = namespace.exporter(&[&storage]);
        // A kubelet that dies between creating and starting a container raises the restart count for a run
        // that never was, and the API cannot tell. So it dies while none is starting.
        namespace.wait_until_running("loop", 6);

        stop_part("kubelet");
        order_crashes(&runtime);
        start_part("kubelet");
        wait_for_puppets(&runtime);
        crash(1);

        for pod in PUPPETS {
            namespace.wait_until_running(pod, 8);
        }
        exporter.reaches(r#"exporter_watch_up{resource="pods"} 1"#);
        namespace.delete_pods();
        let metrics = exporter.reaches("pod_deletions_total 3");
        runtime.assert_agrees(&metrics);
        metrics.assert("container_starts_total 25\ncontainer_restarts_total 22");

        let metrics = restored.reaches("pod_deletions_total 3");
        runtime.assert_agrees(&metrics);
        let relists = metrics.sum(r#"exporter_relists_total{resource="pods"}"#);
        assert!(
            relists >= 1.0,
            "no 410: {:#?}",
            restored.process.stderr.all()
        );
    });
}

/// A pod that crashes when a file with its name appears, which works with no API server and no kubelet.
fn puppet(name: &str) -> Value {
    let script = format!(
        "trap 'exit 0' TERM; until rm /orders/{name} 2>/dev/null; do sleep 0.2; done; exit 3"
    );
    pod(name, taking_orders(&orders(), &script))
}

fn orders() -> PathBuf {
    directory().join("orders")
}

/// Returns once the puppets' present runs have ended.
fn order_crashes(runtime: &Runtime) {
    let doomed = running_puppets(runtime);
    for name in PUPPETS {
        std::fs::write(orders().join(name), "").unwrap();
    }
    eventually(PATIENCE, || {
        match running_puppets(runtime)
            .iter()
            .find(|id| doomed.contains(id))
        {
            Some(id) => Err(format!("{id} still runs")),
            None => Ok(()),
        }
    });
}

fn wait_for_puppets(runtime: &Runtime) {
    eventually(PATIENCE, || match running_puppets(runtime) {
        running if running.len() == PUPPETS.len() => Ok(()),
        running => Err(format!("only {running:?} run")),
    });
}

fn running_puppets(runtime: &Runtime) -> Vec<String> {
    let runs = runtime
        .runs()
        .into_iter()
        .filter(|run| PUPPETS.contains(&run.pod.as_str()));
    runs.filter(|run| run.started && run.exit_code.is_none())
        .map(|run| run.id)
        .collect()
}
