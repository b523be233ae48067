use super::story::*;
use crate::lifecycle::*;

fn startups(story: &Story) -> Vec<Option<f64>> {
    story.pick(|change| match change {
        Change::StartedUp { phases, .. } => Some(phases.map(|phases| phases.iter().sum())),
        _ => None,
    })
}

#[test]
fn a_pod_that_was_pending_in_the_baseline_gives_a_startup_sample_and_a_started_one_does_not() {
    let (pending, started) = (pod("pending"), pod("started").running(0));
    let mut story = Story::from_baseline(&[pending.clone(), started.clone()], &[]);
    story
        .see(&pending.running(0).ready(true, 8))
        .see(&started.ready(true, 9));
    assert_eq!(startups(&story), [Some(8.0), None]);
}

#[test]
fn a_pod_that_finishes_without_being_ready_ends_its_startup_at_its_start() {
    let mut story = Story::new();
    story.see(&pod("job")).see(
        &pod("job")
            .exited(0, 0)
            .with(|pod| pod.phase = Phase::Succeeded),
    );
    assert_eq!(
        (startups(&story), story.outcomes()),
        (vec![Some(1.0)], vec!["succeeded"])
    );
}

#[test]
fn an_old_pod_that_has_become_unready_is_not_stuck_starting() {
    let story = Story::from_baseline(
        &[
            pod("was-ready").running(0).ready(false, 500),
            pod("never").running(0).ready(false, 0),
        ],
        &[],
    );
    let starting: Vec<_> = story
        .tracker
        .pods()
        .iter()
        .filter(|pod| pod.progress().is_some())
        .map(|pod| pod.info.name.to_string())
        .collect();
    assert_eq!(starting, ["never"]);
}

#[test]
fn a_pod_first_seen_after_restarts_no_longer_shows_its_startup() {
    assert_eq!(
        startups(Story::new().see(&pod("web").running(3).ready(true, 32))),
        [None]
    );
}

#[test]
fn a_termination_is_timed_from_the_arrival_of_its_request() {
    let web = pod("web");
    let mut story = Story::new();
    story
        .see(&web.running(0))
        .at(3)
        .see(&web.running(0).deleting(2, 30))
        .at(7)
        .delete(&web.exited(0, 0).deleting(7, 0));
    assert_eq!(story.deletions(), [(Some(4.0), Some(3.0))]);
}

#[test]
fn a_request_that_was_not_seen_live_is_dated_by_its_timestamp() {
    let web = pod("web");
    let mut story = Story::new();
    story
        .at(4)
        .list(&[web.running(0).deleting(2, 30)])
        .at(7)
        .delete(&web.exited(0, 0).deleting(7, 0));
    assert_eq!(story.deletions(), [(Some(5.0), Some(3.0))]);
}

#[test]
fn a_pod_that_went_at_an_unknown_moment_gives_no_terminating_sample() {
    let (late, vanished) = (
        pod("late").running(0).deleting(2, 30),
        pod("vanished").running(0).deleting(2, 30),
    );
    let mut story = Story::new();
    story
        .see(&late)
        .see(&vanished)
        .at(60)
        .sight(&late, true, Sighting::Late)
        .list(&[]);
    assert_eq!(story.deletions(), [(None, None); 2]);
    assert_eq!(story.runs(), "start, start, ? shutdown, ? shutdown");
}

#[test]
fn a_deletion_that_is_repeated_changes_nothing() {
    let web = pod("web").exited(0, 3);
    let mut story = Story::new();
    story.delete(&web).delete(&web).see(&web);
    assert_eq!(
        (story.runs().as_str(), story.deletions().len()),
        ("start, 3 error", 1)
    );
}

#[test]
fn only_a_pod_that_ended_before_its_deletion_has_an_outcome() {
    let failed = |name| pod(name).exited(0, 1).with(|pod| pod.phase = Phase::Failed);
    let mut story = Story::new();
    story
        .see(&failed("long-before").deleting(60, 0))
        .see(&failed("stopped-by-it").deleting(4, 30));
    assert_eq!(story.outcomes(), ["failed"]);
}

#[test]
fn a_relist_that_is_interrupted_sweeps_nothing() {
    let (one, two) = (pod("one").running(0), pod("two").running(0));
    let mut story = Story::from_baseline(&[one.clone(), two.clone()], &[]);
    story
        .signal(Resource::Pods, WatchSignal::ListStarted)
        .sight(&one, false, Sighting::Listed);
    assert!(story.transitions.is_empty());
    assert_eq!(story.list(&[two]).runs(), "? unknown");
}

#[test]
fn a_pod_that_cannot_be_read_is_neither_swept_nor_counted_as_new() {
    let unreadable = |name| Observation::UnreadablePod {
        namespace: "shop".into(),
        uid: pod(name).uid,
        deleted: false,
    };
    let mut story = Story::with(Options::default());
    story
        .signal(Resource::Pods, WatchSignal::ListStarted)
        .tell(unreadable("old"));
    story
        .signal(Resource::Pods, WatchSignal::ListEnded)
        .see(&pod("old").running(4).after(exit(3, 1)));
    story
        .signal(Resource::Pods, WatchSignal::ListStarted)
        .tell(unreadable("old"))
        .signal(Resource::Pods, WatchSignal::ListEnded);
    assert_eq!(
        (story.transitions.len(), story.tracker.pods().len()),
        (0, 1)
    );
}

#[test]
fn a_pod_that_is_terminating_at_first_sight_is_dated_by_its_timestamp() {
    let web = pod("web").running(0).deleting(100, 30);
    assert_eq!(
        Story::new()
            .at(600)
            .see(&web)
            .at(605)
            .delete(&web)
            .deletions(),
        [(Some(505.0), None)]
    );
}

#[test]
fn a_container_that_starts_during_the_deletion_or_ends_in_last_state_gives_a_shutdown_sample() {
    let web = pod("web").deleting(0, 30);
    let mut story = Story::new();
    story
        .see(&pod("web"))
        .see(&web)
        .see(&web.running(0))
        .at(6)
        .delete(&web.waiting(0, "CrashLoopBackOff").after(exit(0, 143)));
    assert_eq!(story.deletions(), [(Some(6.0), Some(5.0))]);
}

#[test]
fn a_deleted_pod_that_a_list_shows_again_is_followed_but_not_recounted() {
    let web = pod("web");
    let mut story = Story::new();
    story
        .delete(&web.exited(0, 2))
        .list(&[web.exited(0, 2)])
        .see(&web.exited(1, 3));
    assert_eq!(story.runs(), "start, 2 error, restart, 3 error");
}
