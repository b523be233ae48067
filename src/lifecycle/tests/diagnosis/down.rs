//! When a workload is down, and for how long.

use super::*;

#[test]
fn a_workload_is_down_from_when_its_last_ready_pod_fails_until_one_is_ready() {
    let mut first = serving("api");
    let mut second = first.with(|pod| (pod.name, pod.uid) = ("api-b".into(), "b".into()));
    let mut cluster = Cluster::with(&[first.clone(), second.clone()]);
    cluster.change(&mut first, crash).wait(100);
    assert_eq!(cluster.says("api"), "failing crash own");

    cluster.change(&mut second, fail_probe).wait(50);
    assert_eq!(cluster.down("api"), Some(50));
    assert_eq!(
        cluster.says("api"),
        "outage own, down crash own, down probe own"
    );

    cluster.change(&mut second, become_ready);
    assert_eq!(cluster.says("api"), "failing crash own");
    cluster.wait(30).change(&mut second, fail_probe).wait(5);
    assert_eq!(cluster.down("api"), Some(5), "that was a new outage");
}

#[test]
fn an_outage_goes_on_while_pods_and_reasons_change() {
    let mut pod = serving("api");
    let mut cluster = Cluster::with(&[pod.clone()]);
    cluster
        .change(&mut pod, crash)
        .wait(2)
        .remove(&pod)
        .wait(20);
    assert!(cluster.down("api").is_some(), "with no pod at all");

    let mut pod = cluster.create("api");
    cluster.wait(200);
    assert_eq!(cluster.says("api"), "outage own, down starting own");
    cluster
        .change(&mut pod, fail_pull(PullFailure::NotFound))
        .wait(78);
    assert_eq!(cluster.down("api"), Some(300));
}

#[test]
fn a_moment_of_readiness_before_each_crash_ends_no_outage() {
    let mut pod = serving("api");
    let mut cluster = Cluster::with(&[pod.clone()]);
    for _ in 0..4 {
        cluster.change(&mut pod, crash).wait(38);
        cluster
            .change(&mut pod, start)
            .change(&mut pod, become_ready);
        assert_eq!(cluster.wait(2).down("api"), None);
    }
    assert_eq!(cluster.change(&mut pod, crash).down("api"), Some(160));
}

#[test]
fn a_workload_that_is_no_longer_wanted_is_not_down() {
    let mut pod = serving("api");
    let mut cluster = Cluster::with(&[pod.clone()]);
    cluster.change(&mut pod, crash).wait(200);
    cluster
        .change(&mut pod, delete_by_owner)
        .remove(&pod)
        .wait(90);
    assert_eq!(cluster.says("api"), "");
    cluster.wait(120);
    assert!(cluster.story.tracker.histories().all().next().is_none());

    cluster.create("api");
    assert_eq!(cluster.wait(300).says("api"), "slow starting own");
}

#[test]
fn what_its_owner_does_is_no_outage_however_slow_the_new_pod() {
    let mut pod = serving("api");
    let mut cluster = Cluster::with(&[pod.clone()]);
    cluster
        .change(&mut pod, delete_by_owner)
        .wait(5)
        .remove(&pod);
    cluster.create("api");
    assert_eq!(cluster.wait(600).says("api"), "slow starting own");
}

#[test]
fn the_replacement_of_an_evicted_pod_gets_the_time_that_that_pod_took() {
    let mut pod = serving_after("api", 240);
    let mut cluster = Cluster::with(&[pod.clone()]);
    cluster.change(&mut pod, evict).wait(25).remove(&pod);
    cluster.create("api");
    assert_eq!(cluster.wait(239).down("api"), None);
    assert_eq!(cluster.wait(11).down("api"), Some(10));
    assert_eq!(cluster.says("api"), "outage own, down disrupted own");
}

#[test]
fn a_replacement_that_finds_no_room_gets_no_time() {
    let mut pod = serving_after("api", 240);
    let mut cluster = Cluster::with(&[pod.clone()]);
    cluster.change(&mut pod, evict).remove(&pod);
    let mut pod = cluster.create("api");
    cluster.change(&mut pod, find_no_room).wait(120);
    assert_eq!(cluster.down("api"), Some(120));
    assert_eq!(cluster.says("api"), "outage own, down resources own");
}

#[test]
fn a_deleted_pod_whose_like_finds_no_room_is_an_outage_and_a_rollout_that_waits_is_not() {
    for (revision, says) in [
        ("api-old", "outage own, down resources own"),
        ("api-new", "stuck resources own"),
    ] {
        let mut pod = serving("api").labelled("controller-revision-hash", "api-old");
        let mut cluster = Cluster::with(&[pod.clone()]);
        cluster
            .change(&mut pod, delete_by_owner)
            .wait(5)
            .remove(&pod);
        let mut pod = new_pod("api", cluster.second).labelled("controller-revision-hash", revision);
        cluster.change(&mut pod, find_no_room).wait(120);
        assert_eq!(cluster.says("api"), says);
    }
}

#[test]
fn replacements_that_are_evicted_in_turn_do_not_restart_the_clock() {
    let mut pod = serving("api");
    let mut cluster = Cluster::with(&[pod.clone()]);
    for _ in 0..8 {
        cluster.change(&mut pod, evict).remove(&pod);
        pod = cluster.create("api");
        cluster.wait(25);
    }
    assert_eq!(cluster.down("api"), Some(197));
}

#[test]
fn a_pod_that_was_evicted_long_ago_does_not_make_a_new_pod_an_outage() {
    let evicted = set_ready(&serving("api"), false, 100)
        .failed()
        .for_reason("Evicted");
    let mut cluster = Cluster::with(&[evicted, new_pod("api", 990)]);
    assert_eq!(cluster.wait(200).says("api"), "slow starting own");
}

#[test]
fn a_new_workload_may_stumble_and_then_start_slowly() {
    let mut cluster = Cluster::with(&[]);
    let mut pulls = cluster.create("pulls");
    let mut crashes = cluster.create("crashes");
    cluster.change(&mut pulls, fail_pull(PullFailure::Timeout));
    cluster
        .change(&mut crashes, start)
        .wait(5)
        .change(&mut crashes, crash);
    assert_eq!(cluster.wait(25).down("pulls"), Some(30));

    cluster
        .change(&mut pulls, start)
        .change(&mut crashes, start)
        .wait(200);
    assert_eq!(cluster.says("pulls"), "slow starting own");
    assert_eq!(cluster.says("crashes"), "failing crash own");
}

#[test]
fn a_new_workload_that_has_failed_for_two_minutes_is_down_for_good() {
    let mut cluster = Cluster::with(&[]);
    let mut pod = cluster.create("api");
    cluster
        .change(&mut pod, fail_pull(PullFailure::Timeout))
        .wait(135);
    cluster.change(&mut pod, start).wait(165);
    assert_eq!(cluster.down("api"), Some(300));
}

#[test]
fn batch_work_and_bare_pods_are_never_down() {
    let of_job = serving("a").owned_by("Job", "import");
    let of_workflow = serving("b")
        .owned_by("Workflow", "etl")
        .restarting(RestartPolicy::OnFailure);
    let bare = serving("c").with(|pod| pod.owner = None);
    let mut pods = [of_job, of_workflow, bare];
    let mut cluster = Cluster::with(&pods);
    cluster.change_all(&mut pods, crash).wait(200);
    for workload in ["import", "etl", "c-0"] {
        assert_eq!(cluster.says(workload), "failing crash own");
    }
}

#[test]
fn a_new_process_dates_an_outage_by_the_clusters_own_times() {
    let mut cluster = Cluster::with(&[fail_probe(&serving("api"), 700)]);
    assert_eq!(cluster.down("api"), Some(300));
}

#[test]
fn while_pods_are_not_watched_an_outage_neither_ends_nor_grows() {
    let mut pod = serving("api");
    let mut cluster = Cluster::with(&[pod.clone()]);
    cluster.change(&mut pod, crash).wait(200);
    cluster.story.signal(Resource::Pods, WatchSignal::Down);
    assert_eq!(cluster.down("api"), Some(200));
    assert_eq!(cluster.wait(600).down("api"), Some(200));
    assert_eq!(cluster.says("api"), "outage own, down crash own");

    cluster.story.signal(Resource::Pods, WatchSignal::Up);
    assert_eq!(cluster.down("api"), Some(800));
}
