//! A pod that cannot be read is no good news, for as long as it stays so.

use std::time::Duration;

use serde_json::{Value, json};

use super::{ready, status, status_json};
use crate::support::objects::Pod;
use crate::support::{ApiServer, Exporter, Fault, Process, Verb, eventually};

const WARNING: &str = "The state of 1 pod could not be read. The log names the field.";

fn broken(name: &str) -> Pod {
    let crashed = Pod::new(name).exited(0, 3);
    crashed.set("status.containerStatuses.0.restartCount", "many")
}

fn cluster_with_a_healthy_pod() -> ApiServer {
    let api = ApiServer::start();
    api.put(ready(&Pod::new("web")));
    api
}

#[track_caller]
fn comes_to_say(exporter: &Exporter, state: &str, warnings: &[&str]) {
    eventually(Duration::from_secs(60), || {
        let page: Value = serde_json::from_slice(&exporter.get("/status.json", &[]).body).unwrap();
        let is_so = page["state"] == state && page["warnings"] == json!(warnings);
        is_so.then_some(()).ok_or(page.to_string())
    });
}

#[test]
fn the_page_knows_again_once_the_pod_is_readable_deleted_or_no_longer_listed() {
    let api = cluster_with_a_healthy_pod();
    let exporter = api.exporter(&[]);
    let endings: [(&str, &dyn Fn()); 3] = [
        ("web", &|| api.put(ready(&Pod::new("web")))),
        ("deleted", &|| api.delete(broken("deleted"))),
        ("unlisted", &|| api.gap(|| api.delete(broken("unlisted")))),
    ];
    for (name, end) in endings {
        api.put(broken(name));
        comes_to_say(&exporter, "unknown", &[WARNING]);
        end();
        comes_to_say(&exporter, "ok", &[]);
    }
}

#[test]
fn a_restart_that_lists_nothing_anew_does_not_forget_it() {
    let api = cluster_with_a_healthy_pod();
    api.put(broken("odd"));
    let folder = tempfile::tempdir().unwrap();
    let flag = format!("--storage.path={}", folder.path().display());
    for _ in 0..2 {
        let mut exporter = api.exporter(&[&flag]);
        comes_to_say(&exporter, "unknown", &[WARNING]);
        exporter.process.terminate();
    }
}

#[test]
fn an_item_of_a_list_that_has_not_even_a_name_counts_too() {
    let api = ApiServer::start();
    let items = json!([ready(&Pod::new("web")).0, "nonsense"]);
    let list = json!({"metadata": {"resourceVersion": "1"}, "items": items});
    api.script(Verb::List, "pods", [Fault::Body(list.to_string())]);
    comes_to_say(&api.exporter(&[]), "unknown", &[WARNING]);
}

#[test]
fn status_says_so_whether_it_lists_or_watches() {
    let api = cluster_with_a_healthy_pod();
    let watching = Process::spawn(&mut api.command(&["status", "-w"]));
    watching.stdout.wait_for("Wrong now");
    api.put(broken("odd"));
    watching.stdout.wait_for(WARNING);

    assert!(status(&api, &[]).contains("Wrong now\n  None in what could be seen."));
    assert_eq!(status_json(&api, &[])["warnings"], json!([WARNING]));
}
