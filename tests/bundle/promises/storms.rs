//! One cause gives at most three notifications, and hides no workload that fails by itself.

use super::cluster::{Cluster, Owner, fleet_size};
use super::heard::{DOWN, Heard, PAGE, Stack};
use super::pod::Pod;
use crate::alerts::alertmanager::example;
use crate::alerts::notifications::{Message, OPERATORS, OWNERS};
use crate::support::read;

const END: i64 = 1200;
const UNAUTHORIZED: &str = "unexpected status from HEAD request: 401 Unauthorized";
const WEBHOOK_IS_DOWN: &str = "Internal error occurred: failed calling webhook \"policy.example.com\": \
                               failed to call webhook: context deadline exceeded";

/// Adds a workload that starts to crash at second 120, which its owner must hear of as on a calm day.
#[track_caller]
pub fn heard_beside_a_crash_loop(cluster: &Cluster) -> Heard {
    cluster.node("calm");
    let mut pod = cluster.deployment("checkout", 1).serving("calm");
    pod.at(120).crash_until(END);
    let heard = cluster.heard_until(END);
    heard.tells(OWNERS, 120 + PAGE, &["shop/checkout", "42", &pod.name]);
    heard.count_is(OWNERS, 1);
    heard
}

pub fn count_of(message: &Message, name: &str) -> usize {
    let alerts = message.firing.iter();
    alerts.filter(|alert| alert.name() == name).count()
}

fn fleet(cluster: &Cluster) -> Vec<(Owner, Pod)> {
    let names = ["node-1", "node-2", "node-3"];
    for name in names {
        cluster.node(name);
    }
    cluster.fleet(&names)
}

/// Every workload gets a new revision at second 10, while its old pod goes on serving.
fn rollouts(cluster: &Cluster) -> Vec<Owner> {
    let fleet = fleet(cluster).into_iter();
    fleet.map(|(mut old, _)| old.at(10).roll_out()).collect()
}

fn fail_pulls(pod: &mut Pod, error: &str, end: i64) {
    for second in [12, 25, 50, 95, 180, 345, 650, 950] {
        if second < end {
            pod.at(second).fail_pull(error);
        }
    }
}

#[test]
fn a_registry_refuses_its_password() {
    let cluster = Cluster::default();
    for mut new in rollouts(&cluster) {
        fail_pulls(&mut new.pod("node-1"), UNAUTHORIZED, END);
    }
    let heard = heard_beside_a_crash_loop(&cluster);
    heard.is_one_storm(300, &["KubeLifecycleRegistryFailing", "registry.example"]);
    let last = heard.to(OPERATORS).last().unwrap();
    assert_eq!(
        count_of(last, "KubeLifecycleImagePullFailing"),
        fleet_size()
    );
}

#[test]
fn a_registry_comes_back_and_only_the_workload_with_a_wrong_tag_is_left() {
    let cluster = Cluster::default();
    let mut pods: Vec<_> = (rollouts(&cluster).iter_mut())
        .map(|new| new.pod("node-1"))
        .collect();
    for pod in &mut pods {
        fail_pulls(pod, "dial tcp 192.0.2.1:443: i/o timeout", 600);
    }
    for second in [650, 950, 1250] {
        pods[0]
            .at(second)
            .fail_pull("registry.example/app:2: not found");
    }
    for pod in &mut pods[1..] {
        pod.at(650).run().ready();
    }
    let heard = cluster.heard_until(1800);
    heard.is_one_storm(420, &["registry.example"]);
    assert!(heard.to(OPERATORS).last().unwrap().firing.is_empty());
    heard.tells(OWNERS, 650 + 600, &["team-0/app0", "not_found"]);
    heard.count_is(OWNERS, 1);
}

#[test]
fn a_registry_fails_one_rollout_after_another_and_a_late_outage_is_still_told() {
    const END: i64 = 3000;
    let cluster = Cluster::default();
    let mut fleet = fleet(&cluster);
    let timeout = "dial tcp 192.0.2.1:443: i/o timeout";
    let (mut last, mut only_pod) = fleet.pop().unwrap();
    let count = fleet.len() as i64;
    for (index, (old, _)) in (0..).zip(&mut fleet) {
        let second = 10 + index * 2400 / count;
        let mut pod = old.at(second).roll_out().pod("node-1");
        pod.at(second + 2).fail_pull(timeout);
    }
    only_pod.at(2400).evict().stop(0);
    last.at(2400).pod("node-1").at(2402).fail_pull(timeout);

    let heard = cluster.heard_until(END);
    let about_the_outage = heard.tells(OPERATORS, 2400 + PAGE + 300, &[DOWN, &last.workload]);
    let first = heard.tells(OPERATORS, 400, &["KubeLifecycleRegistryFailing"]);
    assert!(first.says("team-0/app0"));
    let before = heard
        .to(OPERATORS)
        .filter(|it| it.second < about_the_outage.second);
    assert_eq!(before.count(), 3);
    assert_eq!(heard.messages.len(), 4);
}

#[test]
fn no_node_has_room() {
    let cluster = Cluster::default();
    for mut new in rollouts(&cluster) {
        new.pending().find_no_room();
    }
    let heard = heard_beside_a_crash_loop(&cluster);
    let first = heard.is_one_storm(720, &["KubeLifecycleManyWorkloadsFailing", "cpu"]);
    assert_eq!(
        count_of(first, "KubeLifecyclePodUnschedulable"),
        fleet_size()
    );
}

#[test]
fn a_preemptor_leaves_no_room_for_anybody() {
    let cluster = Cluster::default();
    let training = cluster.deployment("training", 1).at(5).serving("node-1");
    for (mut owner, mut pod) in fleet(&cluster) {
        pod.at(10).preempt_for(&training).at(12).stop(0);
        owner.at(10).pending().find_no_room();
    }
    let heard = heard_beside_a_crash_loop(&cluster);
    let first = heard.is_one_storm(10 + PAGE, &["cpu"]);
    assert_eq!(count_of(first, DOWN), fleet_size());
}

#[test]
fn a_webhook_refuses_every_controller() {
    let cluster = Cluster::default();
    for mut new in rollouts(&cluster) {
        for second in [10, 20, 50, 170, 500, 1100] {
            new.at(second).refused(WEBHOOK_IS_DOWN);
        }
    }
    heard_beside_a_crash_loop(&cluster).is_one_storm(420, &["policy.example.com"]);
}

#[test]
fn controllers_that_are_slow_to_notice_a_mended_webhook_page_no_owner() {
    let cluster = Cluster::default();
    for index in 0..12 {
        let mut old = cluster.deployment(&format!("app{index}"), 1);
        old.serving("node-1");
        let mut new = old.at(10).roll_out();
        for second in [10, 20, 50, 170, 330] {
            new.at(second).refused(WEBHOOK_IS_DOWN);
        }
        new.object["status"]["conditions"].take();
        let next_try = if index < 6 { 400 } else { 1320 };
        new.at(next_try).scale(1).serving("node-1");
    }
    let heard = cluster.heard_until(1400);
    heard.is_one_storm(420, &["policy.example.com"]);
    heard.count_is(OWNERS, 0);
}

#[test]
fn one_node_can_make_no_sandbox() {
    let cluster = Cluster::default();
    for mut new in rollouts(&cluster) {
        let mut pod = new.pod("node-2");
        for second in (12..END).step_by(300) {
            pod.at(second).fail_sandbox();
        }
    }
    heard_beside_a_crash_loop(&cluster).is_one_storm(300, &["sandbox", "node-2"]);
}

#[test]
fn no_stateful_set_can_mount_its_volume() {
    let cluster = Cluster::default();
    for index in 0..12 {
        let mut owner = cluster.owner("StatefulSet", &format!("db{index}"), 1);
        let node = cluster.node(&format!("node-{index}")).name;
        owner.serving(&node).at(5).ask_to_delete().stop(0);
        let mut pod = owner.at(10).pod(&node);
        for second in (12..END).step_by(120) {
            pod.at(second).fail_mount();
        }
    }
    let heard = heard_beside_a_crash_loop(&cluster);
    let first = heard.is_one_storm(12 + PAGE, &["KubeLifecycleManyWorkloadsFailing", "mount"]);
    assert_eq!(count_of(first, DOWN), 12);
}

#[test]
fn everything_crashes_until_its_database_is_back() {
    let cluster = Cluster::default();
    let mut fleet = fleet(&cluster);
    fleet[0].1.at(10).crash_until(1800);
    for (index, (_, pod)) in fleet.iter_mut().enumerate().skip(1) {
        let start = 10 + index as i64 % 40;
        pod.at(start).crash_until(400).at(start + 630).run().ready();
    }
    let heard = cluster.heard_until(1800);
    let first = heard.is_one_storm(50 + PAGE, &["KubeLifecycleManyWorkloadsFailing"]);
    assert!(count_of(first, DOWN) > 0);
    assert!(heard.all_clear("app1").is_some_and(|second| second > 630));

    // The one that outlasts the cause becomes its owner's, and is never said to be over.
    heard.tells(OWNERS, 1320, &["team-0/app0", "42"]);
    heard.count_is(OWNERS, 1);
    assert_eq!(heard.all_clear("app0"), None);
}

#[test]
fn everything_runs_out_of_memory() {
    let cluster = Cluster::default();
    for (_, mut pod) in fleet(&cluster) {
        pod.at(10).run_out_of_memory();
        for second in [12, 25, 50, 95, 180, 345, 650] {
            pod.at(second).run().at(second + 2).run_out_of_memory();
        }
    }
    let heard = cluster.heard_until(900);
    heard.is_one_storm(10 + PAGE, &["widespread"]);
    heard.count_is(OWNERS, 0);
}

#[test]
fn every_job_fails() {
    let cluster = Cluster::default();
    for index in 0..fleet_size() {
        let mut job = cluster.owner("Job", &format!("report{index}x"), 1);
        let end = 20 + index as i64 % 30;
        job.at(10).pod("node-1").run().at(end).finish(3);
        job.at(end + 1).job_fails();
    }
    let heard = cluster.heard_until(900);
    heard.is_one_storm(50 + PAGE, &["KubeLifecycleManyWorkloadsFailing"]);
    heard.count_is(OWNERS, 0);
}

#[test]
fn the_pods_of_every_job_fail_for_a_quarter_of_an_hour_before_it_gives_up() {
    let cluster = Cluster::default();
    for index in 0..fleet_size() {
        let mut job = cluster.owner("Job", &format!("report{index}x"), 1);
        for second in [10, 80, 160, 260, 400, 620, 1000] {
            let end = second + 50 + index as i64 % 10;
            job.at(second).pod("node-1").run().at(end).finish(3);
        }
        job.at(1062).job_fails();
    }
    let heard = cluster.heard_until(1500);
    let words = ["widespread", "KubeLifecycleBatchPodsFailing"];
    heard.is_one_storm(660, &words);
    heard.tells(OPERATORS, 1500, &["KubeLifecycleJobFailed"]);
    heard.count_is(OWNERS, 0);
}

#[test]
fn no_rollout_becomes_ready() {
    let cluster = Cluster::default();
    for mut new in rollouts(&cluster) {
        new.pod("node-1").at(12).run().at(22).fail_probe();
    }
    let heard = heard_beside_a_crash_loop(&cluster);
    heard.is_one_storm(
        310,
        &[
            "KubeLifecycleManyWorkloadsFailing",
            "KubeLifecycleRolloutStalled",
        ],
    );
}

#[test]
fn the_scheduler_is_down() {
    let cluster = Cluster::default();
    for mut new in rollouts(&cluster) {
        new.pending();
    }
    heard_beside_a_crash_loop(&cluster).is_one_storm(1080, &["KubeLifecycleManyWorkloadsFailing"]);
}

#[test]
fn a_finalizer_holds_the_old_pods_of_everything() {
    let cluster = Cluster::default();
    for (mut old, mut pod) in fleet(&cluster) {
        old.at(10).roll_out().serving("node-1");
        old.at(20).scale(0);
        pod.add_finalizer().at(20).ask_to_delete().at(22).stop(0);
    }
    heard_beside_a_crash_loop(&cluster).is_one_storm(540, &["KubeLifecycleManyWorkloadsFailing"]);
}

#[test]
fn thirty_unrelated_crash_loops_give_thirty_notifications() {
    let cluster = Cluster::default();
    for (index, (_, pod)) in fleet(&cluster).iter_mut().take(30).enumerate() {
        pod.at(10 + index as i64);
        match index % 2 {
            0 => pod.crash_until(END),
            _ => pod.crash_unprobed_until(END),
        };
    }
    let heard = cluster.heard_until(END);
    heard.count_is(OWNERS, 30);
    heard.count_is(OPERATORS, 0);
}

#[test]
fn a_workload_that_was_already_down_stays_its_owners_when_a_storm_begins() {
    let cluster = Cluster::default();
    let mut fleet = fleet(&cluster);
    fleet[0].1.at(10).crash_until(END);
    for (_, pod) in &mut fleet[1..] {
        pod.at(300).fail_probe();
    }
    let heard = cluster.heard_until(END);
    heard.tells(OWNERS, 10 + PAGE, &["team-0/app0"]);
    heard.count_is(OWNERS, 1);
    heard.is_one_storm(300 + PAGE, &["widespread"]);
}

#[test]
fn the_route_for_teams_gives_each_one_message() {
    let cluster = Cluster::default();
    for mut new in rollouts(&cluster) {
        fail_pulls(&mut new.pod("node-1"), UNAUTHORIZED, END);
    }
    let uncommented = read(example()).replace("#| ", "");
    let stack = Stack {
        has_teams: true,
        route: Some(serde_saphyr::from_str(&uncommented).unwrap()),
        ..Stack::default()
    };
    let heard = stack.play(&cluster, END);
    heard.is_one_storm(300, &["registry.example"]);
    heard.count_is(OWNERS, 5);
    let message = heard.tells(OWNERS, 420, &["team-3-team"]);
    assert_eq!(message.firing.len(), fleet_size() / 5);
}
