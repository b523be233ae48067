//! The feed, from `tail` and from `--log-transitions`.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::objects::{Pod, time};
use crate::support::{ApiServer, Process};

fn tail(api: &ApiServer, arguments: &[&str]) -> Process {
    let process = Process::spawn(api.command(&["tail"]).args(arguments));
    process.stderr.wait_for("watching for transitions");
    process
}

/// The records up to the one that holds `last`, each as `pod transition`.
fn records(process: &Process, last: &str) -> Vec<String> {
    process.stdout.wait_for(last);
    let describe = |record: Value| {
        format!(
            "{} {}",
            record["pod"].as_str().unwrap(),
            record["transition"].as_str().unwrap()
        )
    };
    process
        .stdout
        .all()
        .iter()
        .map(|line| describe(serde_json::from_str(line).unwrap()))
        .collect()
}

#[test]
fn tail_and_the_server_give_each_transition_of_a_life_once() {
    let (api, web) = (ApiServer::start(), Pod::new("web"));
    api.put(Pod::new("old").restarted(3, 1));
    let (tail, server) = (
        tail(&api, &["-o", "json"]),
        api.exporter(&["--log-transitions"]),
    );
    let both_reach = |text| [&tail, &server.process].map(|process| process.stdout.wait_for(text));

    api.put(web.waiting("ContainerCreating"));
    both_reach("\"waiting\"");
    api.put(web.pull_failed(1));
    api.put(web.event(
        "Pulled",
        "Successfully pulled image \"reg.example/app:1\" in 2s (3s including waiting)",
        1,
    ));
    both_reach("\"pulled\"");
    let ready = web.running(0).set(
        "status.conditions",
        json!([{"type": "Ready", "status": "True", "lastTransitionTime": time(0)}]),
    );
    for version in [
        ready.clone(),
        ready,
        web.exited(0, 137),
        web.exited(0, 137).terminating(30),
    ] {
        api.put(version);
    }
    api.delete(web.exited(0, 137).terminating(30));

    let life = [
        "created",
        "waiting",
        "pull_failed",
        "pulled",
        "started",
        "ready",
        "exited",
        "terminating",
        "deleted",
    ];
    for process in [&tail, &server.process] {
        assert_eq!(
            records(process, "\"deleted\""),
            life.map(|transition| format!("web {transition}"))
        );
        let mut exit: Value = serde_json::from_str(&process.stdout.wait_for("\"exited\"")).unwrap();
        assert!(
            exit["time"]
                .take()
                .as_str()
                .unwrap()
                .parse::<jiff::Timestamp>()
                .is_ok()
        );
        let expected = json!({
            "time": null, "transition": "exited", "namespace": "shop", "pod": "web", "uid": "uid-web", "node": "node-1",
            "workload_type": "barepod", "workload": "web", "container": "app", "container_type": "regular",
            "container_id": "containerd://uid-web-0", "image": "reg.example/app:1",
            "exit_code": 137, "signal": "SIGKILL", "reason": "OOMKilled", "cause": "oom", "crash_streak": 1, "duration_seconds": 0.0,
        });
        assert_eq!(exit, expected);
    }
}

#[test]
fn filters_choose_by_namespace_workload_kind_and_failure() {
    let api = ApiServer::start();
    let expectations: [(&[&str], &[&str]); 7] = [
        (&["--pod=last", "--transition=exited"], &["last exited"]),
        (&["--node=node-1", "--failures", "-A"], &["last exited"]),
        (&["--transition=exited"], &["good exited", "last exited"]),
        (
            &["--transition=exited", "-A"],
            &["away exited", "good exited", "last exited"],
        ),
        (&["--transition=created", "-n", "far"], &["away created"]),
        (
            &["--workload=sts/final"],
            &["last created", "last started", "last exited"],
        ),
        (&["--failures", "-A"], &["away exited", "last exited"]),
    ];
    let tails = expectations.map(|(filter, _)| tail(&api, &[filter, &["--output=json"]].concat()));
    api.put(
        Pod::new("away")
            .set("metadata.namespace", "far")
            .set("spec.nodeName", "node-2")
            .exited(0, 1),
    );
    api.put(
        Pod::new("good")
            .set("spec.restartPolicy", "Never")
            .exited(0, 0),
    );
    api.put(
        Pod::new("last")
            .owned_by("StatefulSet", "final")
            .exited(0, 3),
    );
    for (tail, (filter, expected)) in tails.iter().zip(expectations) {
        let last = if filter.contains(&"far") {
            "away"
        } else {
            "\"exit_code\":3"
        };
        assert_eq!(records(tail, last), expected, "{filter:?}");
    }
}

#[test]
fn the_table_is_aligned_and_coloured_only_where_colour_is_wanted() {
    let api = ApiServer::start();
    let plain = tail(&api, &[]);
    let coloured = Process::spawn(api.command(&["tail"]).env("CLICOLOR_FORCE", "1"));
    coloured.stdout.wait_for("TRANSITION");
    api.put(Pod::new("web\u{1b}[2J\n").exited(0, 139));

    let (header, exit) = (
        plain.stdout.wait_for("TRANSITION"),
        plain.stdout.wait_for("exited"),
    );
    assert!(
        exit.ends_with("code 139 (SIGSEGV), cause error, ran 0s, image reg.example/app:1")
            && !exit.contains('\u{1b}'),
        "{exit}"
    );
    assert_eq!(
        (header.find("POD"), header.find("DETAILS")),
        (exit.find("web"), exit.find("code"))
    );
    assert!(
        coloured
            .stdout
            .wait_for("exited")
            .contains("\u{1b}[31mexited")
    );
}

#[test]
fn a_closed_pipe_ends_it_quietly_even_on_a_quiet_cluster() {
    let api = ApiServer::start();
    let (reader, writer) = std::io::pipe().unwrap();
    let mut tail = Process::adopt(
        api.command(&["tail", "-o", "json"])
            .stdout(writer)
            .stderr(Stdio::piped()),
    );
    tail.stderr.wait_for("watching for transitions");
    drop(reader);
    assert!(tail.wait().success());
    assert!(tail.stderr.all().iter().all(|line| line.contains("INFO")));
}
