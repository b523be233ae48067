//! Each kill counts once, whatever restarts, expires or refuses.

use std::time::{Duration, Instant};

use super::{LEDGER, REPORT, cluster, kills};
use crate::support::node::{Cgroups, Node};
use crate::support::{Fault, Verb, eventually};

#[test]
fn kills_before_the_first_agent_are_a_baseline_and_those_between_two_agents_count() {
    let (api, node) = (cluster(&["web", "db"]), Node::of_files(Cgroups::V2));
    let (web, db) = (node.start("web", 0), node.start("db", 0));
    node.kill(&web, 7);
    let exporter = api.exporter(&[]);
    let agent = node.agent(&api, &[]);
    node.kill(&web, 2);
    exporter.reaches(&kills("web", 2));

    drop(agent);
    node.kill(&web, 3);
    node.kill(&db, 1);
    let agent = node.agent(&api, &[]);
    exporter.reaches(&(kills("web", 5) + &kills("db", 1)));

    drop(agent);
    api.expire_events(REPORT);
    node.kill(&web, 1);
    let agent = node.agent(&api, &[]);
    exporter.reaches(&(kills("web", 6) + &kills("db", 1)));

    // With no ledger it cannot know what was counted, so it counts nothing twice.
    drop(agent);
    api.expire_events(LEDGER);
    let _agent = node.agent(&api, &[]);
    node.kill(&web, 1);
    exporter.reaches(&(kills("web", 7) + &kills("db", 1)));
}

#[test]
fn an_agent_that_dies_between_its_ledger_and_its_report_loses_nothing() {
    let (api, node) = (cluster(&["web"]), Node::of_files(Cgroups::V2));
    let web = node.start("web", 0);
    let exporter = api.exporter(&[]);
    let agent = node.agent(&api, &[]);
    api.script(Verb::Write, "events", [Fault::None, Fault::Hang]);
    node.kill(&web, 2);
    api.await_faults();
    drop(agent);
    node.remove(&web);
    let next = node.start("web", 1);
    node.kill(&next, 1);
    let _agent = node.agent(&api, &[]);
    exporter.reaches(&kills("web", 3));
}

#[test]
fn what_an_api_server_does_not_take_is_written_later() {
    let (api, node) = (cluster(&["web"]), Node::of_files(Cgroups::V2));
    let web = node.start("web", 0);
    node.start("agent", 0);
    let exporter = api.exporter(&[]);
    let mut agent = node.agent(&api, &[]);
    let faults = [Fault::Proxy(404), Fault::None, Fault::Status(403)];
    api.script(Verb::Write, "events", faults);
    node.kill(&web, 2);
    agent.stderr.wait_for("cannot store the ledger");
    node.remove(&web);
    agent.stderr.wait_for("cannot report on pod shop/web");
    exporter.reaches(&kills("web", 2));
    assert!(agent.terminate().success());
}

#[test]
fn a_container_that_restarts_in_a_loop_costs_few_writes_and_has_an_exact_total() {
    let (api, node) = (cluster(&["web"]), Node::of_files(Cgroups::V2));
    node.start("agent", 0);
    let first = node.start("web", 0);
    let exporter = api.exporter(&[]);
    let _agent = node.agent(&api, &[]);
    let (began, before) = (Instant::now(), api.requests(Verb::Write, "events").len());
    node.remove(&first);
    let runs: Vec<_> = (1..=40).map(|run| node.start("web", run)).collect();
    for _ in 0..25 {
        runs.iter().for_each(|run| node.kill(run, 1));
    }
    exporter.reaches(&kills("web", 1000));
    runs.iter().for_each(|run| node.remove(run));

    let writes = api.requests(Verb::Write, "events").len() - before;
    let rounds = began.elapsed().as_secs() as usize / 10 + 1;
    assert!(writes <= 2 * rounds + 1, "{writes} in {rounds} rounds");
    assert_eq!(api.written_events(REPORT).len(), 1);
}

#[test]
fn an_exporter_counts_only_what_is_new_to_it_through_restarts_and_lists() {
    let (api, node) = (cluster(&["web"]), Node::of_files(Cgroups::V2));
    let web = node.start("web", 0);
    drop(node.agent(&api, &[]));
    let kill_and_report = |count| {
        node.kill(&web, count);
        drop(node.agent(&api, &[]));
    };
    kill_and_report(4);

    let folder = tempfile::tempdir().unwrap();
    let storage = format!("--storage.path={}", folder.path().display());
    let mut exporter = api.exporter(&[&storage]);
    let found = exporter.reaches("container_oom_memory_limit_bytes 33554432");
    assert!(found.select("container_process_oom_kills_total").is_empty());
    let last_kill = "container_last_process_oom_kill_timestamp_seconds{pod=\"web\"}";
    assert_eq!(found.select(last_kill).len(), 1);
    kill_and_report(2);
    exporter.reaches(&kills("web", 2));

    exporter.process.terminate();
    kill_and_report(3);
    let exporter = api.exporter(&[&storage]);
    exporter.reaches(&kills("web", 5));
    let mut raised = api.written_events(REPORT).remove(0);
    raised["count"] = 10.into();
    api.gap(|| api.put(raised));
    exporter.reaches(&kills("web", 6));
}

#[test]
fn the_count_goes_on_in_an_exporter_that_it_was_handed_over_to() {
    let (api, node) = (cluster(&["web"]), Node::of_files(Cgroups::V2));
    api.create_secret("state");
    let web = node.start("web", 0);
    let mut exporter = api.exporter(&["--storage.handover=state"]);
    drop(node.agent(&api, &[]));
    node.kill(&web, 2);
    let _agent = node.agent(&api, &[]);
    exporter.reaches(&kills("web", 2));
    exporter.process.terminate();
    node.kill(&web, 3);
    let exporter = api.exporter(&["--storage.handover=state"]);
    exporter.reaches(&kills("web", 5));
}

#[test]
fn it_writes_nothing_in_a_namespace_that_is_left_out() {
    let (api, node) = (cluster(&[]), Node::of_files(Cgroups::V2));
    let (web, vault) = (node.start("web", 0), node.start("vault", 0));
    let link = format!(
        "vault_shop_app-{}.log",
        crate::support::node::id("vault", 0)
    );
    std::fs::remove_file(node.logs().join(link)).unwrap();
    node.name("secrets", "vault", 0);
    drop(node.agent(&api, &[]));
    node.kill(&vault, 1);
    node.kill(&web, 1);
    let _agent = node.agent(&api, &["--exclude-namespaces=secrets"]);
    let events = eventually(Duration::from_secs(60), || {
        let events = api.written_events(REPORT);
        (!events.is_empty()).then_some(events).ok_or("none".into())
    });
    assert_eq!(events.len(), 1);
    assert_eq!(events[0]["involvedObject"]["name"], "web");
}
