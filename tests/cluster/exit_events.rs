//! `--emit-events`, as kubectl shows it.

use serde_json::Value;

use crate::harness::spec::{container, fragile, glutton, grant, once, pod};
use crate::harness::{Namespace, PATIENCE};
use crate::support::eventually;

#[test]
fn two_replicas_write_each_failure_once_where_kubectl_shows_it() {
    let namespace = Namespace::create("exit-events");
    namespace.apply(&grant(
        &namespace.name,
        &["pods", "events"],
        &["list", "watch"],
    ));
    namespace.apply(&grant(&namespace.name, &["events"], &["create", "patch"]));
    let kubeconfig = namespace.account_kubeconfig();
    let replicas = [(); 2].map(|()| {
        namespace.exporter(&[
            "--emit-events",
            "--kubeconfig",
            kubeconfig.to_str().unwrap(),
        ])
    });

    namespace.apply(&[
        pod("succeeds", once(container("exit 0"))),
        pod("exits-3", once(container("exit 3"))),
        pod("oom", once(glutton())),
    ]);
    for pod in ["succeeds", "exits-3", "oom"] {
        namespace.wait_until_finished(pod);
    }
    // A repeat is written after a pause, by which time either replica has written all that came before.
    namespace.apply(&[pod("repeats", fragile(5))]);
    namespace.crash("repeats", 2);
    for replica in &replicas {
        replica.reaches("container_exits_total 5");
    }
    let expected = [
        "exits-3 Warning ContainerExited x1",
        "oom Warning ContainerOOMKilled x1",
        "repeats Warning ContainerExited x2",
    ];
    eventually(PATIENCE, || {
        let written = written(&namespace);
        if written == expected {
            Ok(())
        } else {
            Err(format!("the Events are {written:?}"))
        }
    });

    let table = namespace.kubectl(&[
        "get",
        "events",
        "--field-selector",
        "involvedObject.name=exits-3",
    ]);
    for shown in [table, namespace.kubectl(&["describe", "pod", "exits-3"])] {
        let (_, message) = shown
            .split_once("ContainerExited")
            .unwrap_or_else(|| panic!("no Event in:\n{shown}"));
        let words: Vec<_> = message
            .lines()
            .next()
            .unwrap()
            .split([' ', '"', ',', '(', ')', '.'])
            .collect();
        assert!(
            ["main", "3", "error"]
                .iter()
                .all(|word| words.contains(word)),
            "{shown}"
        );
    }
}

/// The exporter's Events, each as `POD TYPE REASON xCOUNT`.
fn written(namespace: &Namespace) -> Vec<String> {
    let events = namespace.get("events");
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let ours = |event: &&Value| {
        ["ContainerExited", "ContainerOOMKilled"].contains(&&*text(&event["reason"]))
    };
    let summary = |event: &Value| {
        let words = [
            &event["involvedObject"]["name"],
            &event["type"],
            &event["reason"],
        ]
        .map(text);
        format!("{} x{}", words.join(" "), event["count"])
    };
    let mut written: Vec<_> = events["items"]
        .as_array()
        .unwrap()
        .iter()
        .filter(ours)
        .map(summary)
        .collect();
    written.sort();
    written
}
