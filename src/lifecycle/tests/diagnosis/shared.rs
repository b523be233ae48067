//! Causes that workloads have in common.

use super::*;
use crate::lifecycle::tests::jobs_and_replica_sets::job;

impl Cluster {
    /// Gives each of these workloads of the fleet a new pod, to which `change` happens.
    fn roll_out(
        &mut self,
        workloads: std::ops::Range<usize>,
        change: impl Fn(&Pod, i64) -> Pod,
    ) -> Vec<Pod> {
        let mut pods: Vec<_> = workloads
            .map(|index| self.create(&format!("app{index}")))
            .collect();
        self.change_all(&mut pods, change);
        pods
    }
}

#[test]
fn a_registry_is_to_blame_for_three_of_its_own_faults_or_ten_refusals() {
    for (failure, needed) in [(PullFailure::Timeout, 3), (PullFailure::Auth, 10)] {
        let mut cluster = Cluster::with(&fleet(20));
        cluster.roll_out(1..needed, fail_pull(failure));
        assert_eq!(cluster.wait(20).says("app1"), "failing image own");

        cluster.roll_out(0..1, fail_pull(failure));
        assert_eq!(cluster.says("app1"), "failing image registry");
        assert_eq!(
            cluster.shared_causes(),
            [format!("registry registry.example {needed}")]
        );
    }
}

#[test]
fn a_misspelt_image_is_its_owners_problem_even_while_the_registry_refuses_others() {
    let mut cluster = Cluster::with(&fleet(20));
    cluster.roll_out(0..15, fail_pull(PullFailure::Auth));
    cluster.roll_out(15..16, fail_pull(PullFailure::NotFound));
    assert_eq!(cluster.wait(60).says("app15"), "failing image own");
}

#[test]
fn a_problem_that_has_alerted_stays_its_owners_when_a_storm_begins() {
    let mut cluster = Cluster::with(&fleet(20));
    cluster.roll_out(0..1, fail_pull(PullFailure::Auth));
    cluster
        .wait(600)
        .roll_out(1..15, fail_pull(PullFailure::Auth));
    assert_eq!(cluster.wait(20).says("app0"), "failing image own");
    assert_eq!(cluster.says("app1"), "failing image registry");
}

#[test]
fn the_last_victims_get_a_back_off_to_recover_and_are_then_their_owners() {
    let mut cluster = Cluster::with(&fleet(20));
    let mut pods = cluster.roll_out(0..15, fail_pull(PullFailure::Auth));
    cluster.wait(600).change_all(&mut pods[1..], start);
    cluster.change_all(&mut pods[1..], become_ready);
    assert_eq!(cluster.wait(330).says("app0"), "failing image registry");
    assert_eq!(cluster.wait(60).says("app0"), "failing image own");
    assert!(cluster.shared_causes().is_empty());
}

#[test]
fn victims_keep_their_cause_while_one_after_another_recovers() {
    let mut cluster = Cluster::with(&fleet(20));
    let mut pods = cluster.roll_out(0..10, fail_pull(PullFailure::Auth));
    for pod in &mut pods[1..] {
        cluster.wait(200).change(pod, start);
        cluster.change(pod, become_ready);
    }
    assert_eq!(cluster.wait(330).says("app0"), "failing image registry");
    assert_eq!(cluster.wait(60).says("app0"), "failing image own");
}

#[test]
fn a_widespread_failure_goes_on_while_ten_of_its_victims_do() {
    for (left, whose) in [(49, "widespread"), (10, "widespread"), (9, "own")] {
        let mut pods = fleet(50);
        let mut cluster = Cluster::with(&pods);
        cluster.change_all(&mut pods, fail_probe).wait(300);
        cluster.change_all(&mut pods[left..], become_ready);
        assert_eq!(
            cluster.wait(400).says("app0"),
            format!("outage {whose}, down probe {whose}")
        );
    }
}

#[test]
fn running_out_of_memory_is_not_the_crash_that_all_others_have() {
    let run_out_of_memory = |pod: &Pod, second| {
        crash(pod, second).with_container(|container| {
            let exit = container.last.as_mut().unwrap();
            (exit.code, exit.reason) = (Some(137), Some("OOMKilled".into()));
        })
    };
    let mut pods = fleet(60);
    let mut cluster = Cluster::with(&pods);
    cluster.change_all(&mut pods[1..], crash).wait(20);
    cluster.change(&mut pods[0], run_out_of_memory).wait(20);
    assert_eq!(cluster.says("app0"), "outage own, down crash own");
    assert_eq!(cluster.shared_causes(), ["widespread  59"]);
}

#[test]
fn a_wave_is_all_that_changes_between_two_messages() {
    let mut cluster = Cluster::with(&fleet(20));
    let waves = |cluster: &mut Cluster| cluster.diagnosis().shared_causes[0].waves;
    let fails = fail_pull(PullFailure::Timeout);
    cluster.roll_out(0..3, &fails);
    cluster.wait(60).roll_out(3..4, &fails);
    assert_eq!(waves(cluster.wait(60)), 0, "none is old enough to alert");
    assert_eq!(waves(cluster.wait(1800)), 1);

    let mut pods = cluster.roll_out(4..6, &fails);
    cluster.wait(30).roll_out(6..7, &fails);
    assert_eq!(waves(cluster.wait(600)), 2);
    cluster.change_all(&mut pods, start);
    cluster.change_all(&mut pods, become_ready);
    assert_eq!(waves(cluster.wait(20)), 3);
    assert_eq!(waves(cluster.wait(4 * 3600)), 1);
}

#[test]
fn a_new_process_finds_a_storm_that_is_old() {
    let failing = |index| fail_pull(PullFailure::Auth)(&new_pod(&format!("app{index}"), 0), 0);
    let mut cluster = Cluster::with(&(0..10).map(failing).collect::<Vec<_>>());
    assert_eq!(cluster.says("app0"), "outage registry, down image registry");
}

#[test]
fn ten_workloads_that_find_no_room_share_that_cause() {
    let mut cluster = Cluster::with(&fleet(20));
    cluster.roll_out(0..9, find_no_room);
    assert_eq!(cluster.wait(300).says("app0"), "stuck resources own");
    cluster.roll_out(9..10, find_no_room);
    assert_eq!(cluster.says("app0"), "stuck resources capacity");
}

#[test]
fn widespread_takes_fifty_workloads_and_a_tenth_of_all() {
    for (all, failing, whose) in [(100, 49, "own"), (100, 50, "widespread"), (600, 59, "own")] {
        let mut pods = fleet(all);
        let mut cluster = Cluster::with(&pods);
        cluster
            .change_all(&mut pods[..failing], fail_probe)
            .wait(20);
        assert_eq!(
            cluster.says("app0"),
            format!("outage {whose}, down probe {whose}")
        );
    }
}

#[test]
fn a_widespread_failure_hides_neither_another_reason_nor_a_later_failure() {
    let mut pods = fleet(100);
    let mut cluster = Cluster::with(&pods);
    cluster.change_all(&mut pods[..60], fail_probe).wait(30);
    cluster.change(&mut pods[60], crash).wait(400);
    cluster.change(&mut pods[61], fail_probe).wait(20);
    assert_eq!(cluster.says("app60"), "outage own, down crash own");
    assert_eq!(cluster.says("app61"), "outage own, down probe own");
    assert_eq!(cluster.shared_causes(), ["widespread  60"]);
}

#[test]
fn a_bad_rollout_during_a_widespread_failure_is_its_owners() {
    let of_revision = |pod: Pod, hash: &str| pod.labelled("controller-revision-hash", hash);
    let mut pods = fleet(60);
    pods.push(of_revision(serving("api"), "api-old"));
    let mut cluster = Cluster::with(&pods);
    cluster.change_all(&mut pods[..60], crash).wait(20);
    let mut canary = of_revision(new_pod("api", cluster.second), "api-new");
    cluster.change(&mut canary, start).wait(2);
    cluster.change(&mut canary, crash).wait(20);
    assert_eq!(
        cluster.says("app0"),
        "outage widespread, down crash widespread"
    );
    assert_eq!(cluster.says("api"), "failing crash own");
}

#[test]
fn a_slow_rollout_of_everything_is_no_storm() {
    let mut cluster = Cluster::with(&fleet(100));
    cluster.roll_out(0..100, start);
    assert!(cluster.wait(400).shared_causes().is_empty());
}

#[test]
fn misspelt_images_that_were_left_over_the_weeks_make_no_storm_of_the_next() {
    let left_over = |day: i64| {
        let pod = new_pod(&format!("old{day}"), -86_400 * day);
        fail_pull(PullFailure::NotFound)(&pod, 0)
    };
    let mut cluster = Cluster::with(&(1..15).map(left_over).collect::<Vec<_>>());
    cluster.roll_out(0..1, fail_pull(PullFailure::NotFound));
    assert_eq!(cluster.wait(200).says("app0"), "outage own, down image own");
    assert!(cluster.shared_causes().is_empty());
}

#[test]
fn a_job_that_runs_out_of_time_has_the_cause_that_its_pod_waited_for() {
    let mut cluster = Cluster::with(&fleet(20));
    cluster.roll_out(0..15, fail_pull(PullFailure::Auth));
    let mut pod = new_pod("etl", 1000)
        .owned_by("Job", "etl")
        .restarting(RestartPolicy::Never);
    cluster.change(&mut pod, fail_pull(PullFailure::Auth));
    cluster.wait(300).remove(&pod);
    cluster.story.watch(&job("etl", JobOutcome::Deadline, 1300));
    cluster.story.watch(&job("own", JobOutcome::Deadline, 1300));
    assert_eq!(cluster.wait(600).says("etl"), "failing job_failed registry");
    assert_eq!(cluster.says("own"), "failing job_failed own");
}

#[test]
fn a_missing_secret_is_its_owners_problem_even_while_storage_fails_others() {
    let mut cluster = Cluster::with(&fleet(20));
    for index in 0..15 {
        let error = match index {
            0 => "secret \"db\" not found",
            1 => "configmap references non-existent config key: url",
            _ => "rpc error: code = DeadlineExceeded",
        };
        let message = format!("MountVolume.SetUp failed for volume \"data\" : {error}");
        let pod = cluster.create(&format!("app{index}"));
        let unmounted = event(&pod, 1000, "FailedMount", &message);
        cluster.story.hear(&unmounted);
    }
    assert_eq!(cluster.wait(60).says("app0"), "failing mount own");
    assert_eq!(cluster.says("app1"), "failing mount own");
    assert_eq!(cluster.shared_causes(), ["mount node-2 13"]);
}
