//! Calls the `cluster` script, to break a cluster or to have one alone.

use std::process::Command;

use super::{directory, output};
use crate::support::project;

/// Set in the environment of a process that has its cluster to itself.
pub const ALONE: &str = "CLUSTER_ALONE";

fn script(arguments: &[&str]) -> Command {
    let mut command = Command::new(project("tests/cluster/cluster"));
    command.args(arguments);
    command
}

/// Kills `apiserver`, `kubelet` or another part. Only for use within [`in_own_cluster`].
pub fn stop_part(part: &str) {
    assert!(
        std::env::var_os(ALONE).is_some(),
        "other tests share this cluster"
    );
    output(&mut script(&["stop", part])).unwrap();
}

pub fn start_part(part: &str) {
    output(&mut script(&["start", part])).unwrap();
}

/// Runs the calling test again in a new cluster, and there runs `test`.
///
/// It takes a new process, because a cluster's addresses exist only in its own network namespace.
pub fn in_own_cluster(test: impl FnOnce()) {
    if std::env::var_os(ALONE).is_some() {
        return test();
    }
    let mut own = directory().into_os_string();
    own.push("-alone");
    let call =
        |arguments: &[&str]| output(script(arguments).env("CLUSTER_DIR", &own).env(ALONE, "1"));
    let (program, thread) = (std::env::current_exe().unwrap(), std::thread::current());
    let again = [
        "run",
        program.to_str().unwrap(),
        "--exact",
        thread.name().unwrap(),
    ];
    let result = call(&["up"]).and_then(|_| call(&again));
    call(&["down"]).unwrap();
    let report = result.unwrap_or_else(|error| panic!("{error}"));
    assert!(
        report.contains(" 1 passed;"),
        "the test did not run:\n{report}"
    );
}
