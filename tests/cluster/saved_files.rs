//! `replay` on files that kubectl itself wrote.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::harness::spec::{container, crashing, glutton, once, pod, with};
use crate::harness::{Namespace, PATIENCE, kubectl, kubectl_command, output};
use crate::support::{Metrics, Process, binary, eventually};

#[test]
fn replay_gives_the_exit_counts_of_the_live_exporter() {
    let namespace = Namespace::create("saved");
    let folder = tempfile::tempdir().unwrap();
    let exporter = namespace.exporter(&[]);
    let save = |name: &str, arguments: &[&str]| {
        let path = folder.path().join(name);
        let mut command = kubectl_command(&["-n", &namespace.name, "get"]);
        (
            Process::adopt(command.args(arguments).stdout(File::create(&path).unwrap())),
            path,
        )
    };
    let (_watch, wrapped) = save(
        "wrapped.json",
        &["pods", "--watch", "--output-watch-events", "-o", "json"],
    );
    let (_watch, events) = save("events.json", &["events", "--watch", "-o", "json"]);

    // A snapshot shows two runs of a container, so until it is taken none has more.
    namespace.apply(&[
        pod("exits-3", once(container("exit 3"))),
        pod("oom", once(glutton())),
        pod(
            "no-command",
            once(with(container(""), json!({"command": ["/missing"]}))),
        ),
        pod("restarted", crashing(1, 5)),
    ]);
    for pod in ["exits-3", "oom", "no-command"] {
        namespace.wait_until_finished(pod);
    }
    namespace.wait_until_running("restarted", 1);
    let live = exporter.reaches("container_exits_total 4");
    for format in ["json", "yaml"] {
        let (mut kubectl, snapshot) = save(
            &format!("snapshot.{format}"),
            &["pods,events", "-o", format],
        );
        assert!(kubectl.wait().success());
        assert_eq!(
            exits(&replay(&[&snapshot]).unwrap()),
            exits(&live),
            "from -o {format}"
        );
    }

    wait_for_text(&wrapped, "\"restarted\"");
    wait_for_text(&events, "\"restarted\"");
    namespace.apply(&[pod("loop", crashing(3, 6))]);
    namespace.wait_until_running("loop", 3);
    namespace.delete_pods();
    let live = exporter.reaches("pod_deletions_total 5\ncontainer_exits_total 9");
    for files in [[&wrapped, &events], [&events, &wrapped]] {
        // kubectl may still be writing.
        let saved = eventually(PATIENCE, || {
            let saved = replay(&files)?;
            saved
                .check("pod_deletions_total 5\nimage_pulls_total 9")
                .map(|()| saved)
        });
        assert_eq!(exits(&saved), exits(&live));
    }
}

#[test]
fn a_cluster_info_dump_is_read_as_a_stream_and_as_a_folder() {
    let namespace = Namespace::create("dumped");
    let chatty = r#"echo '{"kind": "Pod", "broken'; echo ---; printf 'no line break'; exit 3"#;
    let git_sha = json!({"env": [{"name": "GIT_SHA", "value": "123e456"}]});
    namespace.apply(&[
        pod("chatty", once(with(container(chatty), git_sha))),
        pod("oom", once(glutton())),
    ]);
    for pod in ["chatty", "oom"] {
        namespace.wait_until_finished(pod);
    }
    let expected = r#"pod_creations_total 2
        container_exits_total 2
        container_exits_total{workload="chatty",exit_code="3"} 1
        image_pulls_total 2"#;

    let saved = tempfile::tempdir().unwrap();
    for format in ["json", "yaml"] {
        let dump = [
            "cluster-info",
            "dump",
            "--namespaces",
            &namespace.name,
            "-o",
            format,
        ];
        let stream = saved.path().join(format!("stream.{format}"));
        let folder = saved.path().join(format);
        // The Events can trail the pods.
        eventually(PATIENCE, || {
            fs::write(&stream, kubectl(&dump)).unwrap();
            replay(&[&stream])?.check(expected)
        });
        assert!(
            fs::read_to_string(&stream)
                .unwrap()
                .contains("no line break")
        );
        output(
            kubectl_command(&dump)
                .arg("--output-directory")
                .arg(&folder),
        )
        .unwrap();
        replay(&[&folder]).unwrap().assert(expected);
    }
}

fn replay(files: &[&PathBuf]) -> Result<Metrics, String> {
    output(binary().args(["replay", "--output", "metrics"]).args(files))
        .map(|text| Metrics::parse(&text))
}

fn exits(metrics: &Metrics) -> Vec<String> {
    let samples = metrics.select("container_exits_total");
    let mut lines: Vec<_> = samples
        .iter()
        .map(|sample| format!("{:?} {}", sample.labels, sample.value))
        .collect();
    lines.sort();
    lines
}

fn wait_for_text(file: &Path, text: &str) {
    eventually(PATIENCE, || {
        fs::read_to_string(file)
            .unwrap()
            .contains(text)
            .then_some(())
            .ok_or(format!("{file:?} lacks {text}"))
    });
}
