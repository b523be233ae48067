//! Prometheus' own linter on the text 0.0.4 output.

use std::fs::File;
use std::process::Command;

use crate::harness::output;
use crate::support::{binary, paths, temporary_file};

#[track_caller]
pub fn check(exposition: &str) {
    assert!(
        exposition.contains("\nkube_lifecycle_container_exits_total{"),
        "nothing to check:\n{exposition}"
    );
    let file = temporary_file(exposition);
    let mut promtool = Command::new("promtool");
    if let Err(findings) = output(
        promtool
            .args(["check", "metrics"])
            .stdin(File::open(&file).unwrap()),
    ) {
        panic!("{findings}");
    }
}

#[test]
fn promtool_finds_nothing_in_the_replay_of_any_recording() {
    for recording in paths("tests/data/recordings", "") {
        let file = recording.join("watch.jsonl.gz");
        check(&output(binary().args(["replay", "--output", "metrics"]).arg(file)).unwrap());
    }
}
