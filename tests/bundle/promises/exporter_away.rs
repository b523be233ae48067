//! Nothing resolves, and no alert changes its labels, while the exporter is replaced or blind.

use super::cluster::Cluster;
use super::heard::{Heard, Stack};
use crate::alerts::notifications::{OPERATORS, OWNERS};

const END: i64 = 2100;

/// Failures that all have been told by second 480. Only `mended` ends, at second 700.
pub fn troubled_cluster() -> Cluster {
    let cluster = Cluster::default();
    cluster.node("node-1");
    let serving = |name| cluster.deployment(name, 1).serving("node-1");
    serving("crashing").at(10).crash_until(END);
    serving("mended").at(10).fail_probe().at(700).ready();

    let mut partly = cluster.deployment("partly", 2);
    partly.serving("node-1");
    partly.serving("node-1").at(10).crash_until(END);

    cluster.node("node-7").at(10).lose();
    let mut db = cluster.owner("StatefulSet", "db", 1).serving("node-7");
    db.at(10).lose().at(310).evict_from_lost_node();

    let mut job = cluster.owner("Job", "report", 1);
    job.serving("node-1").at(10).finish(3);
    job.at(11).job_fails();
    cluster
}

/// After the first news, all that is sent about workloads is that `mended` is well again.
#[track_caller]
fn only_the_true_all_clear_is_sent(heard: &Heard, back_at: i64) {
    for (receiver, workload) in [
        (OWNERS, "shop/crashing"),
        (OWNERS, "shop/partly"),
        (OWNERS, "shop/report"),
        (OPERATORS, "shop/db"),
    ] {
        heard.tells(receiver, 480, &[workload]);
    }
    let later = heard.messages.iter().filter(|message| message.second > 480);
    for alert in later.flat_map(|message| message.firing.iter().chain(&message.resolved)) {
        let is_exporters = alert.name().starts_with("KubeLifecycleExporter");
        assert!(
            is_exporters || alert.label("workload") == "mended",
            "{alert:?}"
        );
    }
    let all_clear = heard.all_clear("mended").unwrap();
    assert!((back_at..back_at + 480).contains(&all_clear), "{all_clear}");
}

#[test]
fn the_exporter_is_replaced_with_no_stored_state() {
    let stack = Stack {
        replaced: Some(510..630),
        has_teams: true,
        ..Stack::default()
    };
    let heard = stack.play(&troubled_cluster(), END);
    only_the_true_all_clear_is_sent(&heard, 700);
    heard.tells(OWNERS, 480, &["KubeLifecycleJobFailed", "shop-team"]);
}

#[test]
fn the_exporter_is_gone_for_a_quarter_of_an_hour() {
    for is_managed in [false, true] {
        let stack = Stack {
            replaced: Some(510..1590),
            is_managed,
            ..Stack::default()
        };
        let heard = stack.play(&troubled_cluster(), END);
        only_the_true_all_clear_is_sent(&heard, 1590);
        heard.tells(OPERATORS, 1590, &["KubeLifecycleExporterAbsent"]);
    }
}

#[test]
fn the_exporter_is_blind_for_a_quarter_of_an_hour() {
    let stack = Stack {
        blind: Some(510..1410),
        ..Stack::default()
    };
    let heard = stack.play(&troubled_cluster(), END);
    only_the_true_all_clear_is_sent(&heard, 1410);
    heard.tells(OPERATORS, 1260, &["KubeLifecycleExporterBlind"]);
}

#[test]
fn the_exporter_is_replaced_in_a_storm() {
    let cluster = Cluster::default();
    for (_, mut pod) in cluster.fleet(&["node-1"]) {
        pod.at(10).crash_until(1500);
    }
    let stack = Stack {
        replaced: Some(600..660),
        ..Stack::default()
    };
    let heard = stack.play(&cluster, 1500);
    heard.tells(OPERATORS, 240, &["widespread"]);
    assert_eq!(heard.messages.len(), 1);
}

#[test]
fn an_outage_that_only_its_history_shows_outlasts_the_exporters_state() {
    let cluster = Cluster::default();
    let evicted = |name| {
        let mut owner = cluster.deployment(name, 1);
        owner.serving("node-1").at(10).evict().at(12).stop(0);
        let mut replacement = owner.at(10).pending();
        replacement.find_no_room();
        (owner, replacement)
    };
    evicted("waits");
    let (_, mut pod) = evicted("starts");
    pod.at(400).bind("node-2").run().at(700).ready();
    let (mut owner, mut pod) = evicted("unwanted");
    pod.at(700).vanish();
    owner.at(700).scale(0);

    let stack = Stack {
        replaced: Some(270..330),
        ..Stack::default()
    };
    let heard = stack.play(&cluster, 1080);
    assert_eq!(heard.all_clear("waits"), None);
    for name in ["starts", "unwanted"] {
        assert!(heard.all_clear(name).is_some_and(|second| second > 700));
    }
    heard.count_is(OWNERS, 5);
}
