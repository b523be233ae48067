//! Builds Kubernetes objects.

use std::path::Path;

use serde_json::{Value, json};

/// A script that runs until SIGTERM and then exits with 0.
pub const POLITE: &str = "trap 'exit 0' TERM; sleep 1000 & wait";

/// `base` with the fields of `more` put over it.
pub fn with(mut base: Value, more: Value) -> Value {
    let Value::Object(more) = more else {
        panic!("{more} is not an object")
    };
    base.as_object_mut().unwrap().extend(more);
    base
}

/// A container named `main` that runs a shell script.
pub fn container(script: &str) -> Value {
    json!({"name": "main", "image": "localhost:5000/busybox:1", "command": ["sh", "-c", script]})
}

/// A container that runs out of memory, and ends with 137 and the reason `OOMKilled`.
///
/// containerd can miss an OOM kill that comes right after the container's start or right before its
/// exit, and then reports a plain error. So a child takes the kill, with a pause on either side.
pub fn glutton() -> Value {
    with(
        container("sleep 3; tail /dev/zero; sleep 3; exit 137"),
        json!({"resources": {"limits": {"memory": "32Mi"}}}),
    )
}

/// A pod spec whose container runs once.
pub fn once(container: Value) -> Value {
    json!({"containers": [container], "restartPolicy": "Never"})
}

/// A pod spec whose container runs until `Namespace::crash` makes it exit with `code`.
pub fn fragile(code: u8) -> Value {
    json!({"containers": [container(&format!("trap 'exit {code}' USR1; {POLITE}"))]})
}

/// A pod spec whose container exits with `code` so many times, and then runs until SIGTERM.
///
/// A busy kubelet skips some of those runs in the status, so their codes may never be known.
pub fn crashing(times: u32, code: u8) -> Value {
    let script =
        format!("echo >>/runs/log; [ $(wc -l </runs/log) -gt {times} ] || exit {code}; {POLITE}");
    json!({
        "containers": [with(container(&script), json!({"volumeMounts": [{"name": "runs", "mountPath": "/runs"}]}))],
        "volumes": [{"name": "runs", "emptyDir": {}}],
    })
}

/// A pod spec whose script shares a folder with the test, and sees it as `/orders`.
pub fn taking_orders(folder: &Path, script: &str) -> Value {
    json!({
        "containers": [with(container(script), json!({"volumeMounts": [{"name": "orders", "mountPath": "/orders"}]}))],
        "volumes": [{"name": "orders", "hostPath": {"path": folder, "type": "DirectoryOrCreate"}}],
    })
}

pub fn pod(name: &str, spec: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec})
}

pub fn deployment(name: &str, replicas: u32, spec: Value) -> Value {
    let labels = json!({"app": name});
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name},
        "spec": {
            "replicas": replicas,
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": spec},
        },
    })
}

/// A Job that makes one attempt.
pub fn job(name: &str, container: Value) -> Value {
    json!({
        "apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name},
        "spec": {"backoffLimit": 0, "template": {"spec": once(container)}},
    })
}

/// A Role and its binding, which let the `default` account of the namespace `account` use core resources.
pub fn grant(account: &str, resources: &[&str], verbs: &[&str]) -> [Value; 2] {
    let name = [resources, verbs].concat().join("-");
    let head = |kind| json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": kind, "metadata": {"name": name}});
    let binding = json!({
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": name},
        "subjects": [{"kind": "ServiceAccount", "name": "default", "namespace": account}],
    });
    [
        with(
            head("Role"),
            json!({"rules": [{"apiGroups": [""], "resources": resources, "verbs": verbs}]}),
        ),
        with(head("RoleBinding"), binding),
    ]
}
