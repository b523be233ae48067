//! The chart, installed with Helm in a namespace that enforces the `restricted` Pod Security Standard.

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Namespace, PATIENCE, kubeconfig, kubectl, output, publish_exporter_image};
use crate::support::{Metrics, eventually, http_get, project, temporary_file};

const CHART: &str = "deploy/chart";
pub const NAME: &str = "kube-lifecycle-exporter";
pub const REGISTRY: &str = "localhost:5000";
/// Short, for a short zero-hold. It is also the scrape's timeout, so no shorter on a busy machine.
pub const INTERVAL: &str = "2s";

/// Uninstalled when dropped.
pub struct Release {
    pub home: Namespace,
    /// Those of every test, and this one's. Helm merges them.
    values: [Value; 2],
}

impl Release {
    /// A namespace to install in, for a test that must first put something there.
    pub fn new_home() -> Namespace {
        let home = Namespace::create("exporter");
        kubectl(&[
            "label",
            "namespace",
            &home.name,
            "pod-security.kubernetes.io/enforce=restricted",
        ]);
        home
    }

    pub fn install(values: Value) -> Self {
        Self::install_in(Self::new_home(), values)
    }

    pub fn install_in(home: Namespace, values: Value) -> Self {
        Self::install_chart(CHART, home, values)
    }

    pub fn install_chart(chart: &str, home: Namespace, values: Value) -> Self {
        publish_exporter_image();
        let defaults =
            json!({"image": {"registry": REGISTRY}, "serviceMonitor": {"interval": INTERVAL}});
        let release = Self {
            home,
            values: [defaults, values],
        };
        let installed = release.run_helm(chart, &["install"]);
        installed.unwrap_or_else(|error| panic!("{error}"));
        release
    }

    pub fn watching(namespace: &Namespace) -> Self {
        Self::install(json!({"namespaces": [namespace.name]})).ready()
    }

    /// Runs a Helm command with the chart and the values that it was installed with.
    pub fn helm(&self, arguments: &[&str]) -> String {
        self.try_helm(arguments)
            .unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn try_helm(&self, arguments: &[&str]) -> Result<String, String> {
        self.run_helm(CHART, arguments)
    }

    fn run_helm(&self, chart: &str, arguments: &[&str]) -> Result<String, String> {
        let mut command = self.helm_command();
        command.args(arguments).arg(NAME).arg(project(chart));
        let files = self
            .values
            .iter()
            .map(|values| temporary_file(&values.to_string()));
        let files: Vec<_> = files.collect();
        for file in &files {
            command.arg("-f").arg(file.path());
        }
        output(&mut command)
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
