//! Pods and Events as the API server sends them.

use serde_json::{Value, json};

pub const SECRET: &str = "hunter2";

/// A time this many seconds from now, as the API writes it.
pub fn time(offset: i64) -> String {
    format!(
        "{:.0}",
        jiff::Timestamp::now() + jiff::SignedDuration::from_secs(offset)
    )
}

/// A bare pod in the namespace `shop`, with one container that has no status yet.
#[derive(Debug, Clone)]
pub struct Pod(pub Value);

impl Pod {
    pub fn new(name: &str) -> Self {
        Self(json!({
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": name, "namespace": "shop", "uid": format!("uid-{name}"), "creationTimestamp": time(-5)},
            "spec": {
                "nodeName": "node-1",
                "containers": [{"name": "app", "image": "reg.example/app:1", "args": [SECRET], "env": [{"name": "KEY", "value": SECRET}]}],
            },
            "status": {"phase": "Pending"},
        }))
    }

    /// Sets a path such as `metadata.uid` or `spec.containers.0.name`.
    pub fn set(&self, path: &str, value: impl Into<Value>) -> Self {
        let mut pod = self.clone();
        *path
            .split('.')
            .fold(&mut pod.0, |parent, key| match key.parse::<usize>() {
                Ok(index) => &mut parent[index],
                Err(_) => &mut parent[key],
            }) = value.into();
        pod
    }

    pub fn owned_by(&self, kind: &str, name: &str) -> Self {
        self.set(
            "metadata.ownerReferences",
            json!([{"kind": kind, "name": name, "uid": format!("uid-{name}"), "controller": true}]),
        )
    }

    fn run_id(&self, run: u32) -> String {
        format!(
            "containerd://{}-{run}",
            self.0["metadata"]["uid"].as_str().unwrap()
        )
    }

    fn exit(&self, run: u32, code: i32) -> Value {
        let reason = if code == 137 { "OOMKilled" } else { "Error" };
        let at = &self.0["metadata"]["creationTimestamp"];
        json!({"terminated": {
            "containerID": self.run_id(run), "exitCode": code, "reason": reason, "message": SECRET, "startedAt": at, "finishedAt": at,
        }})
    }

    fn in_state(&self, run: u32, state: Value) -> Self {
        let name = &self.0["spec"]["containers"][0]["name"];
        let status = json!([{"name": name, "containerID": self.run_id(run), "restartCount": run, "state": state}]);
        self.set("status.phase", "Running")
            .set("status.containerStatuses", status)
    }

    pub fn running(&self, run: u32) -> Self {
        self.in_state(
            run,
            json!({"running": {"startedAt": self.0["metadata"]["creationTimestamp"]}}),
        )
    }

    /// 137 stands for an OOM kill.
    pub fn exited(&self, run: u32, code: i32) -> Self {
        self.in_state(run, self.exit(run, code))
    }

    /// Running again, after the run before exited with `code`.
    pub fn restarted(&self, run: u32, code: i32) -> Self {
        self.running(run).set(
            "status.containerStatuses.0.lastState",
            self.exit(run - 1, code),
        )
    }

    pub fn waiting(&self, reason: &str) -> Self {
        let name = &self.0["spec"]["containers"][0]["name"];
        self.set(
            "status.containerStatuses",
            json!([{"name": name, "state": {"waiting": {"reason": reason, "message": SECRET}}}]),
        )
    }

    /// With its deadline this many seconds from now.
    pub fn terminating(&self, deadline: i64) -> Self {
        self.set("metadata.deletionTimestamp", time(deadline))
            .set("metadata.deletionGracePeriodSeconds", 30)
    }

    pub fn event(&self, reason: &str, message: &str, count: u32) -> Value {
        let metadata = &self.0["metadata"];
        json!({
            "apiVersion": "v1",
            "kind": "Event",
            "metadata": {"name": format!("{}.{reason}", metadata["name"].as_str().unwrap()), "namespace": metadata["namespace"]},
            "involvedObject": {
                "kind": "Pod", "namespace": metadata["namespace"], "name": metadata["name"], "uid": metadata["uid"],
                "fieldPath": "spec.containers{app}",
            },
            "reason": reason, "message": message, "count": count, "type": "Normal",
            "firstTimestamp": time(0), "lastTimestamp": time(0),
        })
    }

    /// The node agent's Event, with this annotation.
    pub fn oom_report(&self, total: u32, annotation: &str) -> Value {
        let mut event = self.event("ProcessOOMKilled", "The kernel OOM-killed", total);
        event["metadata"]["annotations"]["kube-lifecycle-exporter/oom-kills"] = annotation.into();
        event
    }

    pub fn pull_failed(&self, count: u32) -> Value {
        let error = format!("GET https://reg.example/token?key={SECRET}: 401 Unauthorized");
        self.event(
            "Failed",
            &format!("Failed to pull image \"reg.example/app:1\": {error}"),
            count,
        )
    }
}

impl From<Pod> for Value {
    fn from(pod: Pod) -> Self {
        pod.0
    }
}
