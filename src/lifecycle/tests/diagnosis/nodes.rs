//! Lost and rebooted nodes.

use super::*;

impl Cluster {
    fn show_node(&mut self, name: &str, change: impl FnOnce(&mut Node)) -> &mut Self {
        let mut node = Node {
            name: name.into(),
            ready: Some(Condition {
                holds: true,
                since: Some(at(0)),
            }),
            boot_id: Some("first".into()),
            ..Node::default()
        };
        change(&mut node);
        self.story.tell(Observation::Node {
            node: node.into(),
            deleted: false,
            sighting: Sighting::Live,
        });
        self
    }

    fn lose_node(&mut self, name: &str) -> &mut Self {
        let since = Some(at(self.second));
        self.show_node(name, |node| {
            node.is_silent = true;
            node.ready = Some(Condition {
                holds: false,
                since,
            });
        })
    }

    fn lost_nodes(&mut self) -> Vec<String> {
        let lost = self.diagnosis().lost_nodes.into_iter();
        lost.map(|(node, seconds)| format!("{node} {seconds}"))
            .collect()
    }
}

#[test]
fn a_stateful_set_stays_down_through_the_eviction_whether_or_not_nodes_are_watched() {
    for are_nodes_watched in [true, false] {
        let mut pod = serving("db");
        let mut cluster = Cluster::with(&[pod.clone()]);
        if are_nodes_watched {
            cluster.lose_node("node-1");
        }
        cluster.change(&mut pod, mark_with_node).wait(300);
        cluster.change(&mut pod, evict).wait(1500);
        assert_eq!(cluster.says("db"), "outage node, down node node");
        assert_eq!(cluster.down("db"), Some(1800));
        assert_eq!(cluster.lost_nodes(), ["node-1 1800"]);

        let mut restarted = Cluster {
            story: Story::new_at(2800, &[pod], &[]),
            ..cluster
        };
        assert_eq!(restarted.says("db"), "outage node, down node node");
        assert_eq!(restarted.down("db"), Some(1800));
    }
}

#[test]
fn each_lost_node_is_named_though_they_hit_one_workload() {
    let mut first = serving("db");
    let mut second = first.with(|pod| {
        (pod.name, pod.uid) = ("db-b".into(), "b".into());
        pod.node = Some("node-3".into());
    });
    let mut cluster = Cluster::with(&[first.clone(), second.clone()]);
    cluster
        .lose_node("node-1")
        .change(&mut first, mark_with_node)
        .wait(100);
    cluster
        .lose_node("node-3")
        .change(&mut second, mark_with_node)
        .wait(10);
    assert_eq!(cluster.lost_nodes(), ["node-1 110", "node-3 10"]);
    assert_eq!(cluster.shared_causes(), ["node node-1 1", "node node-3 1"]);
}

#[test]
fn a_node_that_dies_during_a_drain_is_lost_and_an_empty_one_is_not() {
    let mut pod = serving("db");
    let mut cluster = Cluster::with(&[pod.clone()]);
    cluster.change(&mut pod, evict).wait(45);
    cluster.lose_node("node-1").lose_node("node-9").wait(200);
    assert_eq!(cluster.lost_nodes(), ["node-1 200"]);
    assert_eq!(cluster.says("db"), "outage node, down node node");
}

#[test]
fn an_evicted_pod_stays_its_nodes_victim_while_the_healed_node_catches_up() {
    let mut pod = serving("db");
    let mut cluster = Cluster::with(&[pod.clone()]);
    cluster
        .lose_node("node-1")
        .change(&mut pod, mark_with_node)
        .wait(300);
    cluster.change(&mut pod, evict).wait(900);
    cluster.show_node("node-1", |_| ()).wait(40);
    assert_eq!(cluster.says("db"), "outage node, down terminating node");
    assert_eq!(
        cluster.wait(600).says("db"),
        "outage own, down terminating own"
    );
}

#[test]
fn a_pod_that_is_bound_to_a_lost_node_is_not_starting() {
    let mut cluster = Cluster::with(&[]);
    cluster.create("api");
    cluster.lose_node("node-2").wait(100);
    assert_eq!(cluster.says("api"), "outage node, down node node");
}

#[test]
fn a_new_node_that_is_not_ready_yet_is_not_lost() {
    let mut cluster = Cluster::with(&[]);
    cluster.create("network-plugin");
    cluster.show_node("node-2", |node| {
        node.ready = Some(Condition {
            holds: false,
            since: None,
        })
    });
    assert!(cluster.wait(100).lost_nodes().is_empty());
    assert_eq!(cluster.says("network-plugin"), "slow starting own");
}

#[test]
fn a_replacement_that_waits_is_the_nodes_victim_and_one_that_crashes_is_not() {
    let mut pods = [serving("waits"), serving("crashes")];
    let mut cluster = Cluster::with(&pods);
    cluster
        .lose_node("node-1")
        .change_all(&mut pods, mark_with_node)
        .wait(300);
    cluster.remove(&pods[0]).remove(&pods[1]);
    let mut waits = cluster.create("waits");
    let mut crashes = cluster.create("crashes");
    cluster.change(&mut waits, find_no_room);
    cluster
        .change(&mut crashes, start)
        .wait(1)
        .change(&mut crashes, crash)
        .wait(100);
    assert_eq!(cluster.says("waits"), "outage node, down resources node");
    assert_eq!(cluster.says("crashes"), "outage node, down crash own");

    cluster.show_node("node-1", |_| ()).wait(400);
    assert_eq!(cluster.says("waits"), "outage own, down resources own");
    assert_eq!(cluster.says("crashes"), "outage own, down crash own");
}

#[test]
fn a_lost_node_is_not_to_blame_for_a_rollout_a_missing_secret_or_a_daemon_elsewhere() {
    let hash = "controller-revision-hash";
    let as_daemon = |pod: Pod| pod.owned_by("DaemonSet", "logs");
    let mut pods = [
        serving("api").labelled(hash, "1"),
        serving("db"),
        as_daemon(serving("logs")),
    ];
    let mut cluster = Cluster::with(&pods);
    cluster.lose_node("node-1");
    cluster.change_all(&mut pods, mark_with_node).wait(400);

    let mut rolled_out = new_pod("api", 1400).labelled(hash, "2");
    cluster.change(&mut rolled_out, find_no_room);
    cluster.change(&mut as_daemon(new_pod("logs", 1400)), find_no_room);
    let db = cluster.create("db");
    let missing = "MountVolume.SetUp failed for volume \"key\" : secret \"db\" not found";
    let unmounted = event(&db, 1400, "FailedMount", missing);
    cluster.story.hear(&unmounted);
    cluster.wait(30);
    for (workload, own) in [("api", "resources"), ("logs", "resources"), ("db", "mount")] {
        let said = cluster.says(workload);
        assert!(said.contains(&format!("{own} own")), "{workload}: {said}");
    }
}

#[test]
fn a_pod_that_stays_on_a_lost_node_is_not_why_every_later_pod_waits() {
    for (after_the_eviction, whose) in [(0, "node"), (900, "own")] {
        let mut pod = serving("db");
        let mut cluster = Cluster::with(&[pod.clone()]);
        cluster.lose_node("node-1");
        cluster.change(&mut pod, mark_with_node).wait(300);
        cluster.change(&mut pod, evict).wait(after_the_eviction);
        let mut later = cluster.create("db");
        let said = cluster.change(&mut later, find_no_room).wait(30).says("db");
        assert!(said.contains(&format!("resources {whose}")), "{said}");
    }
}

#[test]
fn a_stateful_set_still_wants_the_pod_that_was_evicted_from_a_lost_node() {
    let mut lost = serving("db");
    let other = lost.with(|pod| {
        (pod.name, pod.uid) = ("db-b".into(), "b".into());
        pod.node = Some("node-3".into());
    });
    let mut cluster = Cluster::with(&[lost.clone(), other]);
    cluster.lose_node("node-1");
    cluster.change(&mut lost, mark_with_node).wait(300);
    let diagnosis = cluster.change(&mut lost, evict).wait(60).diagnosis();
    let verdict = &diagnosis.workloads[0];
    assert_eq!((verdict.ready_pods, verdict.expected_pods), (1, 2));
}

#[test]
fn crashes_that_follow_a_reboot_are_the_nodes_for_ten_minutes() {
    let mut pods = [serving("api"), serving("recovered")];
    let mut cluster = Cluster::with(&pods);
    cluster.show_node("node-1", |_| ()).lose_node("node-1");
    cluster.change_all(&mut pods, mark_with_node).wait(100);
    cluster.show_node("node-1", |node| node.boot_id = Some("second".into()));
    cluster.change(&mut pods[0], crash);
    cluster.change(&mut pods[1], become_ready).wait(120);
    cluster.change(&mut pods[1], crash).wait(20);
    assert_eq!(cluster.says("api"), "outage node, down crash node");
    assert_eq!(cluster.says("recovered"), "outage own, down crash own");
    assert_eq!(cluster.wait(490).says("api"), "outage own, down crash own");
}

#[test]
fn a_crowd_that_outlasts_its_lost_node_is_still_one_cause() {
    let mut pods = fleet(60);
    let mut cluster = Cluster::with(&pods);
    cluster.change_all(&mut pods, mark_with_node).wait(60);
    for (index, pod) in pods.iter().enumerate() {
        let replacement = new_pod(&format!("app{index}"), 1060).with(|pod| {
            pod.node = None;
            pod.unschedulable = Some(UnreadyReason::Volume);
        });
        cluster.remove(pod).story.see(&replacement);
    }
    assert_eq!(cluster.wait(400).shared_causes(), ["node node-1 60"]);
    assert_eq!(cluster.wait(400).shared_causes(), ["widespread  60"]);
    assert_eq!(
        cluster.says("app0"),
        "outage widespread, down volume widespread"
    );
}

#[test]
fn a_change_of_the_boot_id_is_one_reboot() {
    let mut cluster = Cluster::with(&[]);
    cluster.show_node("node-1", |_| ());
    for boot_id in [Some("first"), None, Some("second"), Some("second")] {
        cluster.show_node("node-1", |node| node.boot_id = boot_id.map(Text::from));
    }
    let reboots = cluster
        .story
        .pick(|change| matches!(change, Change::NodeRebooted).then_some(()));
    assert_eq!(reboots.len(), 1);
}
