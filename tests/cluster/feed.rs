//! `status`, `tail` and `--log-transitions`.

use serde_json::{Value, json};

use crate::harness::spec::{container, crashing, glutton, once, pod, with};
use crate::harness::{Namespace, PATIENCE, Runtime, exporter_command, output};
use crate::support::{Lines, Process, eventually};

#[test]
fn each_run_of_a_restarting_container_is_printed_once() {
    let namespace = Namespace::create("feed");
    let runtime = Runtime::follow(&namespace);
    let tail = Process::spawn(exporter_command().args([
        "tail",
        "-n",
        &namespace.name,
        "--output",
        "json",
    ]));
    tail.stderr.wait_for("watching for transitions");
    let server = namespace.exporter(&["--log-transitions"]);

    namespace.apply(&[pod("flaky", crashing(4, 3))]);
    namespace.wait_until_running("flaky", 4);
    namespace.delete_pods();

    let runs: Vec<_> = runtime.runs().into_iter().map(|run| run.id).collect();
    assert_eq!(runs.len(), 5);
    for feed in [&tail.stdout, &server.process.stdout] {
        feed.wait_for(r#""deleted""#);
        // Runs that the kubelet skips have no `started`, and one `exited` with a count and no ID.
        let skipped: u64 = records(feed, "exited")
            .iter()
            .filter_map(|record| record["count"].as_u64())
            .sum();
        for transition in ["started", "exited"] {
            let records = records(feed, transition);
            let shown = records
                .iter()
                .filter(|record| record["container_id"].is_string())
                .count() as u64;
            let counted: u64 = records
                .iter()
                .map(|record| record["count"].as_u64().unwrap_or(1))
                .sum();
            let expected = if transition == "started" {
                5 - skipped
            } else {
                5
            };
            assert_eq!(
                (shown + skipped, counted),
                (5, expected),
                "{transition} in {:#?}, of {runs:?}",
                feed.all()
            );
            let mut unseen = runs.clone();
            for id in records
                .iter()
                .filter_map(|record| record["container_id"].as_str())
            {
                let at = unseen.iter().position(|run| run == id);
                unseen.remove(at.unwrap_or_else(|| panic!("{id} is repeated, or not in {runs:?}")));
            }
            assert!(
                unseen.len() <= 3,
                "the last two runs were there to be seen: {records:#?}"
            );
        }
        for transition in ["created", "terminating", "deleted"] {
            assert_eq!(
                records(feed, transition).len(),
                1,
                "{transition} in {:#?}",
                feed.all()
            );
        }
    }
}

fn records(feed: &Lines, transition: &str) -> Vec<Value> {
    let all = feed
        .all()
        .into_iter()
        .map(|line| serde_json::from_str::<Value>(&line).unwrap());
    all.filter(|record| record["transition"] == transition)
        .collect()
}

#[test]
fn status_names_the_pods_of_a_cluster_that_is_already_broken() {
    let namespace = Namespace::create("late");
    let no_secret = json!({"envFrom": [{"secretRef": {"name": "absent"}}]});
    let too_big = json!({"resources": {"requests": {"cpu": "640"}}});
    namespace.apply(&[
        pod("no-secret", once(with(container("true"), no_secret))),
        pod("too-big", once(with(container("true"), too_big))),
        pod("oom", once(glutton())),
    ]);
    eventually(PATIENCE, || {
        let report = output(exporter_command().args(["status", "-n", &namespace.name]))?;
        for [pod, reason] in [
            ["no-secret", " config "],
            ["too-big", " resources "],
            ["oom", " 137 "],
        ] {
            if !report
                .lines()
                .any(|row| row.contains(pod) && row.contains(reason))
            {
                return Err(format!("no row has {pod} and{reason}in:\n{report}"));
            }
        }
        Ok(())
    });
}
