//! One workload fails by itself. No outage is silent, and none is said to be over before it is.

use super::cluster::Cluster;
use super::heard::{DOWN, PAGE, Stack};
use crate::alerts::notifications::OWNERS;

#[test]
fn an_earlier_oom_kill_does_not_mute_an_outage() {
    let cluster = Cluster::default();
    let mut owner = cluster.deployment("api", 2);
    let mut pods = [owner.serving("node-1"), owner.serving("node-2")];
    pods[0].at(10).run_out_of_memory().run().ready();
    for pod in &mut pods {
        pod.at(250).crash_until(900);
    }
    let heard = cluster.heard_until(900);
    heard.tells(OWNERS, 120, &["OOM-killed", &pods[0].name, "64Mi"]);
    heard.tells(OWNERS, 250 + PAGE + 60, &[DOWN, "0 of 2", "exit code 42"]);
    heard.count_is(OWNERS, 2);
}

#[test]
fn one_off_jobs_do_not_take_the_name_of_a_service() {
    let cluster = Cluster::default();
    for index in 0..60 {
        let letters = format!("{index:04}").into_bytes().into_iter().map(|digit| {
            let syllables = ["ab", "ec", "id", "of", "ug", "ah", "ej", "ik", "ol", "um"];
            syllables[usize::from(digit - b'0')]
        });
        let mut job = cluster.owner("Job", &format!("import-{}", letters.collect::<String>()), 1);
        job.serving("node-1").at(-200).finish(0);
        job.at(-200).job_succeeds();
    }
    let mut pod = cluster.deployment("checkout", 1).serving("node-1");
    pod.at(0).crash_until(PAGE);
    let stack = Stack {
        flags: &["--max-workloads-per-namespace=50"],
        ..Stack::default()
    };
    let heard = stack.play(&cluster, PAGE);
    heard.tells(OWNERS, PAGE, &["shop/checkout", "42"]);
    assert_eq!(heard.messages.len(), 1);
}

#[test]
fn more_outages_than_a_namespace_has_names_for_are_each_told() {
    let cluster = Cluster::default();
    let names = ["cart", "checkout", "search"];
    for name in names {
        let mut pod = cluster.deployment(name, 1).serving("node-1");
        pod.at(0).crash_until(PAGE);
    }
    let stack = Stack {
        flags: &["--max-workloads-per-namespace=1"],
        ..Stack::default()
    };
    let heard = stack.play(&cluster, PAGE);
    for name in names {
        heard.tells(OWNERS, PAGE, &[DOWN, &format!("shop/{name}")]);
    }
}

#[test]
fn each_replacement_is_evicted_before_it_is_ready() {
    let cluster = Cluster::default();
    let mut owner = cluster.deployment("search", 1);
    let mut pod = owner.serving("node-1");
    for second in (10..1200).step_by(25) {
        pod.at(second).evict().stop(0);
        pod = owner.at(second).pod("node-1");
        pod.run();
    }
    let heard = cluster.heard_until(1200);
    heard.tells(OWNERS, 300, &[DOWN, "shop/search"]);
    assert_eq!(heard.messages.len(), 1);
}

#[test]
fn a_replica_keeps_being_preempted() {
    let cluster = Cluster::default();
    let mut training = cluster.deployment("training", 1);
    let mut owner = cluster.deployment("search", 2);
    owner.serving("node-2");
    let mut pod = owner.serving("node-1");
    for second in (10..1200).step_by(100) {
        let preemptor = training.at(second - 1).serving("node-1");
        pod.at(second).preempt_for(&preemptor).stop(0);
        pod = owner.at(second).serving("node-1");
    }
    let heard = cluster.heard_until(1200);
    heard.tells(
        OWNERS,
        720,
        &["KubeLifecyclePodsDisrupted", "shop/search", "training"],
    );
    assert_eq!(heard.messages.len(), 1);
}

#[test]
fn a_workload_loses_its_pod_and_finds_no_room() {
    let cluster = Cluster::default();
    let mut owner = cluster.deployment("web", 1);
    owner.serving("node-1").at(10).evict().at(12).stop(0);
    owner.at(10).pending().find_no_room();
    let heard = cluster.heard_until(1200);
    heard.tells(OWNERS, 10 + PAGE, &[DOWN, "cpu"]);
    assert_eq!(heard.messages.len(), 1);
}

#[test]
fn a_container_that_hangs_is_told_with_the_probe_that_kills_it() {
    let cluster = Cluster::default();
    let mut pod = cluster.deployment("web", 1).serving("node-1");
    for second in [10, 100, 250] {
        pod.at(second).fail_probe();
        let end = if second == 10 { 85 } else { second + 135 };
        pod.at(end).be_killed_by_probe().at(end + 2).run().ready();
    }
    let heard = cluster.heard_until(360);
    heard.tells(
        OWNERS,
        10 + PAGE,
        &[DOWN, "probe (liveness)", "exit code 137"],
    );
}

#[test]
fn an_outage_goes_on_while_its_pods_and_its_reason_change() {
    for kind in ["ReplicaSet", "StatefulSet", "DaemonSet", "Database"] {
        let cluster = Cluster::default();
        let mut owner = cluster.owner(kind, "web", 1);
        let mut pod = owner.serving("node-1");
        pod.at(10).fail_probe().at(60).crash_until(250);
        pod.at(300).ask_to_delete().stop(0);
        let mut pod = owner.at(305).pod("node-1");
        pod.at(310).fail_pull("not found");
        pod.at(500).ask_to_delete().stop(0);
        owner.at(505).pod("node-1").at(510).run().at(900).ready();
        let heard = cluster.heard_until(1320);
        heard.tells(OWNERS, 10 + PAGE, &[DOWN, "shop/web"]);
        assert!(heard.all_clear("web").is_some_and(|second| second > 900));
        assert_eq!(heard.messages.len(), 2, "{kind}");
    }
}

#[test]
fn an_outage_ends_when_no_pod_is_wanted() {
    let cluster = Cluster::default();
    let mut owner = cluster.deployment("web", 1);
    let mut pod = owner.serving("node-1");
    pod.at(10).crash_until(400).at(400).ask_to_delete().stop(0);
    owner.at(400).scale(0);
    let heard = cluster.heard_until(900);
    assert!(heard.all_clear("web").is_some_and(|second| second > 400));
    assert_eq!(heard.messages.len(), 2);
}

#[test]
fn a_controller_cannot_replace_its_last_pod() {
    for kind in ["ReplicaSet", "StatefulSet"] {
        let cluster = Cluster::default();
        let mut owner = cluster.owner(kind, "web", 1);
        owner.serving("node-1").at(10).ask_to_delete().stop(0);
        for second in [10, 20, 50, 170, 500] {
            owner
                .at(second)
                .refused("pods \"web\" is forbidden: exceeded quota: compute");
        }
        let heard = cluster.heard_until(900);
        heard.tells(OWNERS, 10 + PAGE, &[DOWN, "quota"]);
        assert_eq!(heard.messages.len(), 1, "{kind}");
    }
}

#[test]
fn a_job_says_what_ended_it() {
    let cluster = Cluster::default();
    cluster.node("node-1").at(5).cordon();
    let training = cluster.deployment("training", 1).at(5).serving("node-2");
    let mut drained = cluster.owner("Job", "report", 1);
    drained.serving("node-1").at(10).evict().at(11).stop(143);
    let mut preempted = cluster.owner("Job", "backup", 1);
    let mut pod = preempted.serving("node-2");
    pod.at(10).preempt_for(&training).at(11).stop(143);
    for job in [&mut drained, &mut preempted] {
        job.at(12).job_fails();
    }
    let heard = cluster.heard_until(600);
    heard.tells(OWNERS, PAGE, &["shop/report", "drain"]);
    heard.tells(OWNERS, PAGE, &["shop/backup", "training"]);
    assert_eq!(heard.messages.len(), 2);
}

#[test]
fn a_rollout_that_is_never_ready_is_told_in_five_minutes_with_its_probes_failure() {
    let cluster = Cluster::default();
    let mut old = cluster.deployment("web", 1);
    old.serving("node-1");
    let mut pod = old.at(10).roll_out().pod("node-1");
    pod.at(12).run().at(22).fail_probe();
    let heard = cluster.heard_until(1200);
    let why = "kube-lifecycle-exporter why deployment/web -n shop";
    heard.tells(
        OWNERS,
        310,
        &["KubeLifecycleRolloutStalled", "http_404", why],
    );
    assert_eq!(heard.messages.len(), 1);
}

#[test]
fn a_crash_that_came_with_a_rollout_says_so_and_one_that_did_not_does_not() {
    let cluster = Cluster::default();
    let mut old = cluster.deployment("web", 1);
    old.serving("node-1");
    let mut new = old.at(10).roll_out();
    new.pod("node-1").at(12).run().at(14).crash_until(900);
    let mut pod = cluster.deployment("api", 1).serving("node-1");
    pod.at(14).crash_until(900);
    let heard = cluster.heard_until(900);
    heard.tells(OWNERS, 300, &["shop/web", "app:2", "came with the rollout"]);
    assert!(!heard.tells(OWNERS, 300, &["shop/api"]).says("rollout"));
    assert_eq!(heard.messages.len(), 2);
}

#[test]
fn a_crash_loop_is_told_though_each_pod_is_replaced_when_it_crashes() {
    let cluster = Cluster::default();
    let mut owner = cluster.owner("Fleet", "game", 2);
    owner.serving("node-1");
    for second in (10..900).step_by(45) {
        let mut pod = owner.at(second).pod("node-1");
        pod.at(second + 1).run().at(second + 2).finish(42);
        pod.at(second + 3).ask_to_delete().stop(0);
    }
    let heard = cluster.heard_until(900);
    heard.tells(
        OWNERS,
        420,
        &["KubeLifecycleContainerCrashing", "shop/game", "42"],
    );
}
