//! Prometheus' own linter on the text 0.0.4 output.

use std::fs::File;
use std::process::Command;

use crate::harness::output;
use crate::support::{binary, project};

#[track_caller]
pub fn check(exposition: &str) {
    assert!(
        exposition.contains("\nkube_lifecycle_container_exits_total{"),
        "nothing to check:\n{exposition}"
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, exposition).unwrap();
    let mut promtool = Command::new("promtool");
    if let Err(findings) = output(promtool.args(["check", "metrics"]).stdin(File::open(&file).unwrap())) {
        panic!("{findings}");
    }
}

#[test]
fn promtool_finds_nothing_in_the_replay_of_any_recording() {
    let recordings: Vec<_> =
        project("tests/data/recordings").read_dir().unwrap().map(Result::unwrap).collect();
    assert!(!recordings.is_empty());
    for recording in recordings {
        let file = recording.path().join("watch.jsonl.gz");
        check(&output(binary().args(["replay", "--output", "metrics"]).arg(file)).unwrap());
    }
}
