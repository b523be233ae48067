//! The API server under load.

use std::process::Command;

use crate::harness::{directory, output, start_part, stop_part, try_kubectl};
use crate::meter::{LIMIT, Meter};
use crate::support::{eventually, project};

pub fn fill(pods: u32) {
    load(&["fill", &pods.to_string()]);
}

pub fn crash_every_pod(pods: u32) {
    load(&["crash", &pods.to_string(), "1"]);
}

fn load(arguments: &[&str]) {
    output(Command::new(project("tests/cluster/load.py")).args(arguments)).unwrap();
}

/// Deletes a pod while the API server is down. The new server has no history for a watch to resume from, so
/// a client learns of the deletion only by listing again.
pub fn lose_a_pod_in_a_restart() {
    stop_part("apiserver");
    let etcdctl = |arguments: &[&str]| output(Command::new("etcdctl").args(arguments)).unwrap();
    let key = etcdctl(&[
        "get",
        "/registry/pods/",
        "--prefix",
        "--keys-only",
        "--limit",
        "1",
    ]);
    etcdctl(&["del", key.trim()]);
    start_part("apiserver");
    eventually(LIMIT, || try_kubectl(&["get", "--raw", "/readyz"]));
}

/// The API server, as the cluster's own `/proc` shows it.
pub fn meter() -> Meter {
    let pid = |part| {
        std::fs::read_to_string(directory().join("pid").join(part))
            .unwrap()
            .trim()
            .to_owned()
    };
    Meter::new(format!("/proc/{}/root/proc/{}", pid("unshare"), pid("apiserver")).into())
}

pub fn versions() -> String {
    let first_line = |program: &str| {
        output(Command::new(program).arg("--version"))
            .unwrap()
            .lines()
            .next()
            .unwrap()
            .replace(" Version:", "")
    };
    let etcd = std::env::var("CLUSTER_ETCD").unwrap_or("etcd".into());
    format!("{}, {}", first_line("kube-apiserver"), first_line(&etcd))
}
