//! Runs every command of the guides to `why` and `gate`, in a namespace that stands for `shop`.

use serde_json::json;

use super::{eventually_says, picky, service, wait_until_rolled_out};
use crate::guide::{Guide, Shell};
use crate::harness::spec::{container, job, with};
use crate::harness::{Namespace, PATIENCE, exporter_command};
use crate::support::eventually;

#[test]
fn their_commands_work_and_those_that_why_suggests_end_the_incident() {
    let namespace = Namespace::create("guides");
    let labelled = |object| {
        with(
            object,
            json!({"metadata": {"name": "web", "labels": {"release": "web"}}}),
        )
    };
    // Its bad pod never turns Ready, so the good one stays, as in the guides' example.
    let api = |mode| {
        let check = json!({"exec": {"command": ["sh", "-c", "[ $MODE = careful ]"]}, "periodSeconds": 2, "timeoutSeconds": 30});
        service("api", with(picky(mode), json!({"readinessProbe": check})))
    };
    namespace.apply(&[
        labelled(service("web", picky("careful"))),
        api("careful"),
        job("migrate", container("true")),
    ]);
    wait_until_rolled_out(&namespace, "deploy/api");
    namespace.apply(&[api("reckless")]);
    eventually_says(
        exporter_command().args(["why", "api", "-n", &namespace.name]),
        &["times in a row"],
    );

    let shell = Shell::new();
    let [explanation, ..] = ["docs/why.md", "docs/kubectl.md", "docs/gate.md"]
        .map(|page| Guide::open(page, &[("shop", &namespace.name)], &shell).follow_all());

    // The log first, since going back takes its pod away. Between two runs there may be none.
    let (_, suggestions) = explanation.split_once("\nNext\n").unwrap();
    for command in suggestions.lines().rev() {
        eventually(PATIENCE, || shell.try_run(command));
    }
    wait_until_rolled_out(&namespace, "deploy/api");
}
