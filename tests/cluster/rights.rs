//! The exporter under the API server's real RBAC.

use std::process::Command;

use crate::harness::spec::{container, grant, once, pod};
use crate::harness::{Namespace, exporter_command};
use crate::support::{Exporter, Process};

const READ: &[&str] = &["list", "watch"];

fn as_account_of(namespace: &Namespace) -> Command {
    let mut command = exporter_command();
    command
        .arg("--kubeconfig")
        .arg(namespace.account_kubeconfig());
    command
}

#[test]
fn a_role_in_each_namespace_is_enough() {
    let [first, second, other] = ["first", "second", "other"].map(Namespace::create);
    for namespace in [&first, &second] {
        namespace.apply(&grant(&first.name, &["pods", "events"], READ));
    }
    let watched = format!("{},{}", first.name, second.name);
    let exporter = Exporter::start(as_account_of(&first).args(["--namespaces", &watched])).ready();
    exporter.reaches(r#"exporter_watch_up{resource="events"} 2"#);

    for namespace in [&other, &first, &second] {
        namespace.apply(&[pod("boom", once(container("exit 3")))]);
    }
    other.wait_until_finished("boom");
    for Namespace { name } in [&first, &second] {
        exporter.reaches(&format!(
            r#"
            container_exits_total{{namespace="{name}",exit_code="3"}} 1
            image_pulls_total{{namespace="{name}"}} 1
            exporter_watch_up{{watched_namespace="{name}"}} 2
            "#
        ));
    }
    exporter.metrics().assert("container_exits_total 2");
}

#[test]
fn without_the_right_to_pods_it_exits_and_names_the_right() {
    let namespace = Namespace::create("no-pods");
    namespace.apply(&grant(&namespace.name, &["events"], READ));
    let flags = [
        "--namespaces",
        &namespace.name,
        "--web.listen-address=127.0.0.1:0",
    ];
    let mut process = Process::spawn(as_account_of(&namespace).args(flags));

    assert_eq!(process.wait().code(), Some(1));
    let error = process.stderr.wait_for("cannot list and watch pods");
    assert!(error.contains(&namespace.name), "{error}");
}

#[test]
fn without_the_right_to_events_it_counts_all_but_pulls_and_says_so() {
    let namespace = Namespace::create("no-events");
    namespace.apply(&grant(&namespace.name, &["pods"], READ));
    let exporter =
        Exporter::start(as_account_of(&namespace).args(["--namespaces", &namespace.name])).ready();

    namespace.apply(&[pod("boom", once(container("exit 3")))]);
    namespace.wait_until_finished("boom");
    let metrics = exporter.reaches(
        r#"
        container_exits_total{exit_code="3"} 1
        image_pulls_total 0
        exporter_watch_up{resource="pods"} 1
        exporter_watch_up{resource="events"} 0
        "#,
    );
    assert_eq!(
        metrics
            .select(r#"exporter_watch_up{resource="events"}"#)
            .len(),
        1
    );
}
