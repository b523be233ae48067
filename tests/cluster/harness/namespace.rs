//! A namespace that belongs to one test.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use super::{PATIENCE, apply, directory, exporter_command, kubectl, try_kubectl};
use crate::support::{Exporter, eventually};

/// Deleted, with its pods, when dropped.
pub struct Namespace {
    pub name: String,
}

impl Namespace {
    /// The name gets a random ending, so that a test can run again on the same cluster.
    pub fn create(prefix: &str) -> Self {
        let name = format!("{prefix}-{:06x}", fastrand::u32(..1 << 24));
        // Pods are refused until this account exists, and its controller may be busy.
        apply(
            &name,
            &[
                json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}),
                json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}}),
            ],
        );
        Self { name }
    }

    #[track_caller]
    pub fn kubectl(&self, arguments: &[&str]) -> String {
        kubectl(&[&["-n", &self.name], arguments].concat())
    }

    #[track_caller]
    pub fn apply(&self, objects: &[Value]) {
        apply(&self.name, objects);
    }

    /// One object, such as `pod/web`, or a list, such as `events`.
    #[track_caller]
    pub fn get(&self, what: &str) -> Value {
        serde_json::from_str(&self.kubectl(&["get", what, "-o", "json"])).unwrap()
    }

    /// Waits until what [`Self::get`] gives meets a condition.
    #[track_caller]
    pub fn wait_for(&self, what: &str, condition: impl Fn(&Value) -> bool) -> Value {
        eventually(PATIENCE, || {
            let text = try_kubectl(&["-n", &self.name, "get", what, "-o", "json"])?;
            let object = serde_json::from_str(&text).unwrap();
            if condition(&object) {
                Ok(object)
            } else {
                Err(format!("{what} is still {object}"))
            }
        })
    }

    /// Waits until a pod's first container runs, after so many restarts.
    #[track_caller]
    pub fn wait_until_running(&self, pod: &str, restarts: u32) {
        self.wait_for(&format!("pod/{pod}"), |pod| {
            let status = &pod["status"]["containerStatuses"][0];
            status["restartCount"] == restarts && status["state"]["running"].is_object()
        });
    }

    /// Crashes a `fragile` pod so many times, each once the API has shown the run before.
    #[track_caller]
    pub fn crash(&self, pod: &str, times: u32) {
        for restarts in 0..times {
            self.wait_until_running(pod, restarts);
            self.signal(pod, "USR1");
        }
        self.wait_until_running(pod, times);
    }

    /// Sends a signal to the main process of a pod's first container.
    pub fn signal(&self, pod: &str, signal: &str) {
        // The end of the container kills the exec too, which may then report a failure.
        let kill = format!("kill -{signal} 1");
        let _ = try_kubectl(&["-n", &self.name, "exec", pod, "--", "sh", "-c", &kill]);
    }

    /// Waits until a pod is `Succeeded` or `Failed`.
    #[track_caller]
    pub fn wait_until_finished(&self, pod: &str) {
        self.wait_for(&format!("pod/{pod}"), |pod| {
            matches!(
                pod["status"]["phase"].as_str(),
                Some("Succeeded" | "Failed")
            )
        });
    }

    /// Waits until the API shows a pod whose first container was OOM-killed.
    #[track_caller]
    pub fn wait_for_an_oom_kill(&self) {
        self.wait_for("pods", |pods| {
            pods["items"].as_array().unwrap().iter().any(|pod| {
                let state = &pod["status"]["containerStatuses"][0]["state"];
                state["terminated"]["reason"] == "OOMKilled"
            })
        });
    }

    /// Deletes every pod and waits until they are gone.
    #[track_caller]
    pub fn delete_pods(&self) {
        self.kubectl(&["delete", "pods", "--all", "--wait=false"]);
        self.wait_for("pods", |pods| pods["items"] == json!([]));
    }

    /// The binary, set to watch only this namespace.
    pub fn exporter_command(&self) -> Command {
        let mut command = exporter_command();
        command.args(["--namespaces", &self.name]);
        command
    }

    /// An exporter of this namespace that has its baseline.
    #[track_caller]
    pub fn exporter(&self, flags: &[&str]) -> Exporter {
        let exporter = Exporter::start(self.exporter_command().args(flags)).ready();
        // It turns ready without the Events if their list is slow.
        exporter.reaches(r#"exporter_watch_up{resource="events"} 1"#);
        exporter
    }

    /// Writes a kubeconfig that has only the rights of this namespace's `default` service account.
    pub fn account_kubeconfig(&self) -> PathBuf {
        let token = self.kubectl(&["create", "token", "default"]);
        let cluster = json!({"server": "https://127.0.0.1:443", "certificate-authority": directory().join("ca.crt")});
        let config = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "account", "user": {"token": token.trim()}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "account"}}],
        });
        let path = directory().join(format!("kubeconfig-{}", self.name));
        std::fs::write(&path, config.to_string()).unwrap();
        path
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        let _ = try_kubectl(&["delete", "namespace", &self.name, "--wait=false"]);
    }
}
