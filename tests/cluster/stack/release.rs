//! The chart, installed with Helm in a namespace that enforces the `restricted` Pod Security Standard.

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::spec::with;
use crate::harness::{Namespace, PATIENCE, kubeconfig, kubectl, output, publish_exporter_image};
use crate::support::{Metrics, eventually, http_get, project, temporary_file};

pub const NAME: &str = "kube-lifecycle-exporter";
pub const REGISTRY: &str = "localhost:5000";
/// Short, for a short zero-hold. It is also the scrape's timeout, so no shorter on a busy machine.
pub const INTERVAL: &str = "2s";

/// Uninstalled when dropped.
pub struct Release {
    pub home: Namespace,
    values: Value,
}

impl Release {
    pub fn install(values: Value) -> Self {
        publish_exporter_image();
        let home = Namespace::create("exporter");
        kubectl(&[
            "label",
            "namespace",
            &home.name,
            "pod-security.kubernetes.io/enforce=restricted",
        ]);
        let defaults =
            json!({"image": {"registry": REGISTRY}, "serviceMonitor": {"interval": INTERVAL}});
        let release = Self {
            home,
            values: with(defaults, values),
        };
        release.helm(&["install"]);
        release
    }

    pub fn watching(namespace: &Namespace) -> Self {
        Self::install(json!({"namespaces": [namespace.name]})).ready()
    }

    /// Runs a Helm command with the chart and the values that it was installed with.
    pub fn helm(&self, arguments: &[&str]) -> String {
        let values = temporary_file(&self.values.to_string());
        let mut command = self.helm_command();
        command
            .args(arguments)
            .arg(NAME)
            .arg(project("deploy/chart"))
            .arg("-f")
            .arg(values.path());
        output(&mut command).unwrap_or_else(|error| panic!("{error}"))
    }

    fn helm_command(&self) -> Command {
        let mut command = Command::new("helm");
        command
            .arg("--kubeconfig")
            .arg(kubeconfig())
            .args(["-n", &self.home.name]);
        command.env(
            "KUBECACHEDIR",
            crate::harness::directory().join("kubectl-cache"),
        );
        command
    }

    /// Waits until every replica is of the newest version and ready.
    #[track_caller]
    pub fn ready(self) -> Self {
        self.home.wait_for(&format!("statefulset/{NAME}"), |set| {
            let (status, replicas) = (&set["status"], &set["spec"]["replicas"]);
            status["observedGeneration"] == set["metadata"]["generation"]
                && status["currentRevision"] == status["updateRevision"]
                && [&status["updatedReplicas"], &status["readyReplicas"]] == [replicas; 2]
        });
        self
    }

    /// Whether the exporter's account may do something, such as `["list", "pods", "-A"]`.
    pub fn may(&self, action: &[&str]) -> bool {
        let account = format!("--as=system:serviceaccount:{}:{NAME}", self.home.name);
        let mut command = crate::harness::kubectl_command(&["auth", "can-i", &account]);
        let answer = command.args(action).output().unwrap();
        match answer.stdout.as_slice() {
            b"yes\n" => true,
            b"no\n" => false,
            _ => panic!("{answer:?}"),
        }
    }
}

impl Drop for Release {
    fn drop(&mut self) {
        let _ = output(self.helm_command().args(["uninstall", NAME]));
    }
}

/// The name of a replica, as kubectl takes it.
pub fn replica(ordinal: u8) -> String {
    format!("pod/{NAME}-{ordinal}")
}

/// Waits until an exporter pod's own `/metrics` meets `expected`; see [`Metrics::check`].
#[track_caller]
pub fn pod_reaches(pod: &Value, expected: &str) -> Metrics {
    let url = format!(
        "http://{}:8080/metrics",
        pod["status"]["podIP"].as_str().unwrap()
    );
    eventually(PATIENCE, || {
        let metrics = Metrics::parse(&http_get(&url, &[])?.text());
        metrics.check(expected).map(|()| metrics)
    })
}
