//! The report and the transitions.

use std::process::Stdio;

use crate::support::objects::Pod;
use crate::support::{binary, project, read};
use crate::{case, json_lines, recording, replay};

/// The rows under a title, with single spaces between their cells.
fn section(report: &str, title: &str) -> Vec<String> {
    let rows = report
        .lines()
        .skip_while(|line| *line != title)
        .skip(1)
        .take_while(|line| !line.is_empty());
    rows.map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

#[test]
fn the_report_ranks_failures_and_the_slowest_of_each_kind() {
    let report = replay(&[], &[&recording("1.34")]).stdout;
    assert!(
        report.contains("Pods: 64. Container starts: 137. Exits: 149,"),
        "{report}"
    );
    for (title, start) in [
        (
            "Failures",
            "21 crash daemonset/liveness main 137 probe liveness-",
        ),
        (
            "Slowest image pulls",
            "3.3s pull slow localhost:5000/slow-3:a",
        ),
        ("Slowest terminations", "30.87s crash liveness-"),
    ] {
        assert!(section(&report, title)[1].starts_with(start), "{report}");
    }
    assert!(
        section(&report, "Failures")
            .iter()
            .any(|row| row.starts_with("4 pull barepod/unauthorized main - pull failed: auth"))
    );
    assert_eq!(
        section(&report, "What the files could not tell"),
        ["- Exits whose code the API never showed: 1."]
    );
}

#[test]
fn the_report_shows_what_is_stuck_at_the_datas_own_end() {
    let report = replay(&[], &[&case("stuck-now")]).stdout;
    let expected = [
        "shop dead-node node-1 terminating, overdue 14m30s blocked by containers",
        "shop held node-1 terminating, overdue 12m50s blocked by finalizer",
        "shop unplaced - starting up 10m phase scheduling",
        "shop unpulled node-1 starting up 10s phase starting; app: ImagePullBackOff",
    ];
    assert_eq!(section(&report, "Stuck at the end")[1..], expected);
    assert!(section(&report, "What the files could not tell")[0].contains("no Events"));
}

#[test]
fn missed_runs_are_one_record_with_a_count() {
    let records = json_lines(
        replay(&["--output=json"], &[&case("restart-count-jumps")])
            .stdout
            .as_bytes(),
    );
    let exits = records
        .iter()
        .filter(|record| record["transition"] == "exited");
    let exits: Vec<_> = exits
        .map(|exit| (exit["exit_code"].as_i64(), exit["count"].as_u64()))
        .collect();
    assert_eq!(exits, [(None, None), (None, Some(3)), (Some(3), None)]);
}

#[test]
fn every_field_and_kind_of_a_record_is_documented() {
    let manual = read("docs/feed.md");
    let files = [
        recording("1.34"),
        case("restart-count-jumps"),
        case("oom-reported-late"),
    ];
    let records = files
        .iter()
        .flat_map(|file| json_lines(replay(&["--output=json"], &[file]).stdout.as_bytes()));
    let names = records.flat_map(|record| {
        let kind = record["transition"].as_str().unwrap().to_owned();
        record
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .chain([kind])
            .collect::<Vec<_>>()
    });
    let names = std::collections::BTreeSet::from_iter(names);
    let missing: Vec<_> = names
        .iter()
        .filter(|name| !manual.contains(&format!("`{name}`")))
        .collect();
    assert!(names.len() > 30 && missing.is_empty(), "{missing:?}");
}

#[test]
fn a_closed_pipe_ends_every_output_quietly() {
    for output in ["report", "json", "metrics"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = binary();
        command
            .args(["replay", "-o", output])
            .arg(project("tests/data/cases/stuck-now.jsonl"));
        let outcome = command
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert!(
            outcome.status.success() && outcome.stderr.is_empty(),
            "{outcome:?}"
        );
    }
}

#[test]
fn a_snapshot_shows_a_pod_that_may_be_stuck_and_the_length_of_a_crash_loop() {
    let pods = [
        Pod::new("pending"),
        Pod::new("looping").restarted(200, 3),
        Pod::new("once").exited(0, 1),
    ];
    let report = replay(
        &["-n", "shop"],
        &[pods.map(|pod| pod.0.to_string()).concat().as_bytes()],
    )
    .stdout;
    assert!(
        section(&report, "Failures")[1]
            .starts_with("199 shop barepod/looping app - unknown (missed runs)"),
        "{report}"
    );
    assert!(
        report
            .split_once("Under way at")
            .unwrap()
            .1
            .contains("pending"),
        "{report}"
    );
}
