//! The tools for whoever arrives late: `status`, the status page and `/status.json`.

mod command;
mod incidents;
mod page;
mod unreadable;

use serde_json::{Value, json};

use crate::support::ApiServer;
use crate::support::objects::{Pod, time};

/// What `status` prints, where it succeeds.
#[track_caller]
fn status(api: &ApiServer, arguments: &[&str]) -> String {
    let output = api.command(&["status"]).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn status_json(api: &ApiServer, arguments: &[&str]) -> Value {
    serde_json::from_str(&status(api, &[arguments, &["-o", "json"]].concat())).unwrap()
}

/// Some fields of each row of a section, joined by spaces.
fn rows(section: &Value, fields: &[&str]) -> Vec<String> {
    let text = |value: &Value| match value {
        Value::String(text) => text.clone(),
        Value::Null => "-".into(),
        other => other.to_string(),
    };
    let describe = |row: &Value| {
        let cells: Vec<_> = fields.iter().map(|field| text(&row[field])).collect();
        cells.join(" ")
    };
    section.as_array().unwrap().iter().map(describe).collect()
}

fn ready(pod: &Pod) -> Pod {
    let condition = json!([{"type": "Ready", "status": "True", "lastTransitionTime": time(0)}]);
    pod.running(0).set("status.conditions", condition)
}

fn unschedulable(pod: &Pod) -> Pod {
    let condition = json!([{
        "type": "PodScheduled", "status": "False", "reason": "Unschedulable",
        "message": "0/1 nodes are available: 1 Insufficient cpu.", "lastTransitionTime": time(-9000),
    }]);
    pod.set("spec.nodeName", Value::Null)
        .set("metadata.creationTimestamp", time(-9000))
        .set("status.conditions", condition)
}

/// `web` crashes on both nodes but has a Ready replica, `db` is down, and `report` has long waited
/// for room. In the namespace `far`, `away` crashes.
fn troubled_cluster() -> ApiServer {
    let api = ApiServer::start();
    let member =
        |set: &str, number: u32| Pod::new(&format!("{set}-{number}")).owned_by("StatefulSet", set);
    api.put(ready(&member("web", 0)));
    api.put(member("web", 1).exited(0, 3));
    api.put(member("web", 2).set("spec.nodeName", "node-2").exited(4, 3));
    api.put(member("db", 0).exited(0, 137));
    api.put(unschedulable(&member("report", 0)));
    api.put(
        Pod::new("away")
            .set("metadata.namespace", "far")
            .exited(0, 1),
    );
    api
}
