//! What the node agent's Events count, and which exits they explain.

use super::story::*;
use crate::lifecycle::*;

/// The agent's Event, whose latest kill was in `run` at `second`.
fn report(pod: &Pod, total: u32, new: u32, run: i32, second: i64) -> PodEvent {
    let time = at(second);
    PodEvent {
        fact: Fact::ProcessesOomKilled(OomReport {
            new,
            memory_limit: Some(1 << 20),
            runs: vec![RunKill { run, time }],
        }),
        count: total,
        first: Some(at(2)),
        ..event(pod, second, "Created", "")
    }
}

fn counted(story: &Story) -> Vec<u32> {
    story.pick(|change| match change {
        Change::ProcessesOomKilled { count, .. } => Some(*count),
        _ => None,
    })
}

#[test]
fn an_error_137_is_an_oom_kill_whether_the_report_comes_before_or_after_it() {
    let web = pod("web");
    let kill = report(&web, 1, 1, 0, 5);
    let mut before = Story::new();
    before.see(&web.running(0)).at(5).hear(&kill);
    before.see(&web.exited(0, 137));
    assert_eq!(before.runs(), "start, 137 oom");

    let mut after = Story::new();
    after.see(&web.running(0)).at(5).see(&web.exited(0, 137));
    after.see(&web.running(1).after(exit(0, 137)));
    after.hear(&kill).hear(&kill);
    after.see(&web.running(1).after(because("OOMKilled", exit(0, 137))));
    assert_eq!(after.runs(), "start, 137 error, restart, oom after all");

    let listed = Story::new_at(9, &[web.exited(0, 137)], &[kill]);
    assert_eq!((listed.runs(), counted(&listed)), (String::new(), vec![]));
    for story in [before, after, listed] {
        assert_eq!(story.last_failures(), ["oom 137 web"]);
    }
}

#[test]
fn a_kill_that_the_runtime_reported_is_not_counted_again() {
    let web = pod("web");
    let mut story = Story::new();
    story.see(&web.running(0)).at(5);
    story.see(&web.ended(0, because("OOMKilled", exit(0, 137))));
    story.hear(&report(&web, 1, 1, 0, 5));
    assert_eq!(story.runs(), "start, 137 oom");
    assert_eq!(counted(&story), [1]);
}

#[test]
fn a_kill_explains_no_other_code_no_other_run_and_no_end_long_after_it() {
    let web = pod("web");
    for (run, end, expected) in [
        (0, exit(0, 1), "start, 1 error"),
        (1, exit(0, 137), "start, 137 error"),
        (0, lasting(0, 137, 1, 60), "start, 137 error"),
    ] {
        let mut story = Story::new();
        story.see(&web.running(0)).at(5);
        story.hear(&report(&web, 1, 1, run, 5));
        story.at(60).see(&web.ended(0, end));
        assert_eq!(story.runs(), expected);
    }
}

#[test]
fn a_reported_kill_is_not_told_again_when_the_run_that_outlived_it_ends() {
    let web = pod("web");
    let (stopped, out_of_time) = (web.deleting(59, 30), web.deleting(30, 30));
    for (pod, code, second, expected) in [
        (&stopped, 143, 60, "start, 143 shutdown"),
        (&stopped, 0, 60, "start, 0 shutdown"),
        (&out_of_time, 137, 60, "start, 137 grace_expired"),
        (&web, 3, 60, "start, 3 error"),
        (&web, 137, 60, "start, 137 oom"),
        (&web, 3, 6, "start, 3 oom"),
    ] {
        let mut story = Story::new();
        story.see(&web.running(0)).at(5);
        story.hear(&report(&web, 1, 1, 0, 5));
        let ended = pod.ended(0, because("OOMKilled", lasting(0, code, 1, second)));
        story.at(second).see(&pod.running(0));
        story.see(&ended).see(&ended.ready(false, second));
        assert_eq!(story.runs(), expected);
    }
}

#[test]
fn an_event_that_had_expired_before_the_baseline_adds_only_its_new_kills() {
    let web = pod("web");
    let mut story = Story::new_at(100, &[web.running(0)], &[]);
    story.hear(&report(&web, 9, 2, 0, 101));
    story.hear(&report(&web, 12, 3, 0, 111));
    assert_eq!(counted(&story), [2, 3]);
}

#[test]
fn kills_count_for_a_static_pod_and_for_a_pod_that_is_gone() {
    let web = pod("web").with(|pod| pod.static_hash = Some("hash".into()));
    let job = pod("job");
    let mut story = Story::new();
    story.see(&web.running(0)).see(&job.running(0));
    story.delete(&job.exited(0, 0)).at(9);
    story.hear(&report(&web, 2, 2, 0, 5));
    story.hear(&report(&job, 3, 3, 0, 4));
    assert_eq!(counted(&story), [2, 3]);
}

#[test]
fn a_kill_is_a_failure_of_its_revision_and_only_one_if_it_ends_the_container() {
    let web = pod("web-7d4b9c-x2k8f")
        .owned_by("ReplicaSet", "web-7d4b9c")
        .labelled("pod-template-hash", "7d4b9c");
    let mut story = Story::new();
    story.see(&web.running(0)).at(5);
    let workload = story.only_pod().info.workload.clone();
    let failures = |story: &Story| {
        let rollout = story.tracker.rollout_of(&workload, story.now);
        rollout.unwrap().newest.failures
    };
    assert_eq!(failures(story.hear(&report(&web, 1, 1, 0, 5))), 1);
    assert_eq!(failures(story.see(&web.exited(0, 137))), 1);
}
