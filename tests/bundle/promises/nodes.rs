//! Nodes that are lost, or reboot.

use super::cluster::{Cluster, Owner, fleet_size};
use super::heard::{DOWN, PAGE};
use super::pod::Pod;
use super::storms::{count_of, heard_beside_a_crash_loop};
use crate::alerts::notifications::{OPERATORS, OWNERS};

const LOST: &str = "KubeLifecycleNodeLost";

/// Kubernetes evicts the pod five minutes after its node was lost. Gives the replacement.
fn lose_and_replace(owner: &mut Owner, pod: &mut Pod, second: i64) -> Pod {
    pod.at(second)
        .lose()
        .at(second + 300)
        .evict_from_lost_node();
    owner.at(second + 300).pod("spare")
}

/// A workload that keeps a Ready pod while its other one is on this node.
fn with_two_replicas(cluster: &Cluster, name: &str, node: &str) -> (Owner, Pod) {
    let mut owner = cluster.deployment(name, 2);
    owner.serving("spare");
    let pod = owner.serving(node);
    (owner, pod)
}

#[test]
fn twenty_nodes_are_lost() {
    let cluster = Cluster::default();
    let names: Vec<_> = (0..20).map(|index| format!("node-{index:02}")).collect();
    for name in &names {
        cluster.node(name).at(10).lose();
    }
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    for (mut owner, mut pod) in cluster.fleet(&names) {
        lose_and_replace(&mut owner, &mut pod, 10)
            .at(325)
            .run()
            .ready();
    }
    let heard = heard_beside_a_crash_loop(&cluster);
    let first = heard.is_one_storm(10 + PAGE, &["node-07"]);
    assert_eq!(count_of(first, LOST), 20);
    assert_eq!(count_of(first, DOWN), fleet_size());
    assert!(heard.all_clear("app7").is_some_and(|second| second > 325));
}

#[test]
fn the_only_pod_of_any_owner_is_not_resolved_at_its_eviction() {
    let cluster = Cluster::default();
    cluster.node("node-7").at(10).lose();
    let owners = [("StatefulSet", "db"), ("Database", "ledger")];
    for (kind, name) in owners {
        let mut pod = cluster.owner(kind, name, 1).serving("node-7");
        pod.at(10).lose().at(310).evict_from_lost_node();
    }
    let mut agent = cluster.owner("DaemonSet", "agent", 1).serving("node-7");
    agent.at(10).lose();
    let mut job = cluster.owner("Job", "report", 1);
    lose_and_replace(&mut job.at(-200).roll_out(), &mut job.serving("node-7"), 10)
        .run()
        .ready();

    let heard = cluster.heard_until(1500);
    let first = heard.tells(OPERATORS, 10 + PAGE, &["node-7", "shop/db", "shop/ledger"]);
    assert!(!first.says("job shop/report"), "a Job is never down");
    assert_eq!(heard.messages.len(), 1);
}

#[test]
fn stateful_sets_are_replaced_only_once_their_node_is_back_or_removed() {
    let cluster = Cluster::default();
    cluster.node("back").at(10).lose().at(900).heal();
    cluster.node("removed").at(10).lose().at(900).remove();
    let replacement = |name, node| {
        let mut owner = cluster.owner("StatefulSet", name, 1);
        let mut pod = owner.serving(node);
        pod.at(10).lose().at(310).evict_from_lost_node();
        pod.at(910).stop(0);
        owner.at(912).pod("back")
    };
    replacement("db", "back").at(960).run().at(1100).ready();
    let mut pod = replacement("queue", "removed");
    pod.at(914).fail_mount().at(1030).fail_mount();
    pod.at(1150).run().at(1160).ready();

    let heard = cluster.heard_until(1440);
    heard.is_one_storm(10 + PAGE, &[LOST, "shop/db", "shop/queue"]);
    heard.count_is(OWNERS, 0);
}

#[test]
fn a_second_node_is_not_hidden_behind_the_first() {
    let cluster = Cluster::default();
    let mut owner = cluster.deployment("web", 3);
    owner.serving("spare");
    for (node, second) in [("node-1", 10), ("node-2", 400)] {
        cluster.node(node).at(second).lose();
        let mut pod = owner.at(-3000).serving(node);
        lose_and_replace(&mut owner, &mut pod, second).run().ready();
    }
    let heard = cluster.heard_until(1500);
    heard.tells(OPERATORS, 10 + 390, &[LOST, "node-1"]);
    heard.tells(OPERATORS, 400 + 630, &[LOST, "node-2"]);
    assert_eq!(heard.messages.len(), 2);
}

#[test]
fn a_node_dies_during_its_drain() {
    let cluster = Cluster::default();
    cluster.node("node-1").at(5).cordon().at(50).lose();
    let (mut owner, mut pod) = with_two_replicas(&cluster, "web", "node-1");
    pod.at(10).evict().at(50).lose();
    owner.at(10).serving("spare");
    let heard = cluster.heard_until(1200);
    heard.tells(OPERATORS, 50 + 390, &[LOST, "node-1"]);
    assert_eq!(heard.messages.len(), 1);
}

#[test]
fn a_pod_is_bound_to_a_node_that_has_just_died() {
    let cluster = Cluster::default();
    cluster.node("node-1").at(50).lose();
    let mut owner = cluster.owner("StatefulSet", "db", 1);
    owner.serving("spare").at(15).ask_to_delete().stop(0);
    owner.at(20).pending().bind_unanswered("node-1");
    let heard = cluster.heard_until(1200);
    heard.tells(OPERATORS, 50 + PAGE, &[LOST, "node-1", "shop/db"]);
    assert_eq!(heard.messages.len(), 1);
}

#[test]
fn a_long_reboot_is_the_nodes_outage_and_no_crash() {
    let cluster = Cluster::default();
    cluster.node("node-1").at(10).lose().at(100).boot();
    let mut pod = cluster.owner("StatefulSet", "db", 1).serving("node-1");
    pod.at(10).lose().at(102).find_rebooted().at(110).run();
    pod.at(280).ready();
    let heard = cluster.heard_until(1200);
    let first = heard.is_one_storm(10 + PAGE, &["node-1", "shop/db"]);
    assert!(!first.says("crash"));
    assert!(heard.all_clear("db").is_some_and(|second| second > 280));
    heard.count_is(OWNERS, 0);
}

#[test]
fn a_node_keeps_rebooting() {
    let cluster = Cluster::default();
    let mut node = cluster.node("node-1");
    let (_, mut pod) = with_two_replicas(&cluster, "web", "node-1");
    for second in [100, 400, 700] {
        node.at(second).boot();
        pod.at(second + 2)
            .find_rebooted()
            .at(second + 10)
            .run()
            .ready();
    }
    let heard = cluster.heard_until(1200);
    let message = heard.tells(OPERATORS, 820, &["KubeLifecycleNodeRebooting", "node-1"]);
    assert!(message.second > 700);
    assert_eq!(heard.messages.len(), 1);
}

#[test]
fn the_replacements_find_no_room() {
    let cluster = Cluster::default();
    cluster.node("node-1").at(10).lose();
    for (mut owner, mut pod) in cluster.fleet(&["node-1"]) {
        pod.at(10).lose().at(310).evict_from_lost_node();
        owner.at(310).pending().find_no_room();
    }
    let heard = heard_beside_a_crash_loop(&cluster);
    heard.is_one_storm(10 + PAGE, &[LOST, "node-1"]);
    assert_eq!(heard.all_clear("app7"), None);
}

#[test]
fn a_replacement_that_crashes_becomes_its_owners() {
    let cluster = Cluster::default();
    cluster.node("node-1").at(10).lose().at(400).remove();
    let mut owner = cluster.deployment("web", 1);
    let mut pod = owner.serving("node-1");
    let mut replacement = lose_and_replace(&mut owner, &mut pod, 10);
    pod.at(440).vanish();
    replacement.at(320).run().at(322).crash_until(1800);
    let heard = cluster.heard_until(1800);
    heard.is_one_storm(10 + PAGE, &["node-1", "shop/web"]);
    heard.tells(OWNERS, 322 + 360, &["shop/web", "42"]);
    assert_eq!(heard.all_clear("web"), None);
}

#[test]
fn a_workload_with_a_pod_on_a_lost_node_is_told_of_its_own_crashes() {
    let cluster = Cluster::default();
    cluster.node("node-1").at(10).lose();
    let mut owner = cluster.owner("DaemonSet", "agent", 3);
    owner.serving("node-1").at(10).lose();
    owner.serving("node-2");
    owner.serving("node-3").at(400).crash_until(1200);
    let heard = cluster.heard_until(1200);
    heard.tells(OWNERS, 400 + 270, &["shop/agent", "42"]);
    heard.count_is(OWNERS, 1);
    heard.count_is(OPERATORS, 1);
}

#[test]
fn a_job_that_its_node_failed_says_so() {
    let cluster = Cluster::default();
    cluster.node("node-1").at(10).lose();
    let mut job = cluster.owner("Job", "report", 1);
    let mut pod = job.serving("node-1");
    pod.at(10).lose().at(310).evict_from_lost_node();
    job.at(312).job_fails();
    let heard = cluster.heard_until(1200);
    heard.is_one_storm(10 + 390, &[LOST, "node-1"]);
    heard.tells(OPERATORS, 720, &["KubeLifecycleJobFailed", "shop/report"]);
    heard.count_is(OWNERS, 0);
}

#[test]
fn a_job_that_a_short_reboot_failed_is_told_with_its_node_and_its_pod() {
    let cluster = Cluster::default();
    cluster.node("node-1").at(20).boot();
    let mut job = cluster.owner("Job", "report", 1);
    let mut pod = job.serving("node-1");
    pod.at(22).fail_in_reboot();
    job.at(23).job_fails();
    let heard = cluster.heard_until(480);
    heard.is_one_storm(23 + PAGE, &[LOST, "node-1", "shop/report", &pod.name]);
    assert_eq!(heard.messages.len(), 1);
}
