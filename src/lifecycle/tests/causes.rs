use super::story::*;
use crate::lifecycle::*;

const PROBE: &str = "Container app failed liveness probe, will be restarted";

#[test]
fn an_exit_in_a_deletion_is_a_shutdown_unless_it_crashed_or_ran_out_of_time() {
    // The run ends at second 5.
    for (code, requested, grace, expected) in [
        (143, 4, 30, "shutdown"),
        (1, 7, 30, "shutdown"),
        (1, 8, 30, "error"),
        (139, 4, 30, "error"),
        (137, 2, 4, "grace_expired"),
        (137, 2, 5, "shutdown"),
    ] {
        let mut story = Story::new();
        story.see(&pod("web").exited(0, code).deleting(requested, grace));
        assert_eq!(story.runs(), format!("start, {code} {expected}"));
    }
}

#[test]
fn a_shortened_grace_period_can_expire() {
    let web = pod("web");
    let mut story = Story::new();
    story
        .see(&web.running(0).deleting(2, 30))
        .see(&web.exited(0, 137).deleting(2, 3));
    assert_eq!(story.runs(), "start, 137 grace_expired");
}

#[test]
fn the_kubelets_closing_request_is_no_deadline() {
    let web = pod("web");
    let mut story = Story::new();
    story
        .see(&web.running(0).deleting(2, 30))
        .delete(&web.exited(0, 137).deleting(5, 0));
    assert_eq!(story.runs(), "start, 137 shutdown");
}

#[test]
fn an_eviction_does_not_explain_the_runs_that_ended_before_it() {
    let evicted = pod("web").with(|pod| {
        pod.containers.insert(
            0,
            Container {
                kind: ContainerKind::Init,
                name: "setup".into(),
                ..pod.exited(0, 0).containers[0].clone()
            },
        );
        pod.reason = Some("Evicted".into());
        pod.phase = Phase::Failed;
        pod.initialized = Some(Condition {
            holds: true,
            since: None,
        });
    });
    let mut story = Story::new();
    story.see(&evicted.exited(1, 143).after(exit(0, 3)));
    assert_eq!(
        story.runs(),
        "start, 0 completed, start, 3 error, restart, 143 evicted"
    );
}

#[test]
fn a_probe_kill_explains_its_own_run_and_repeats_of_its_code() {
    let web = pod("web");
    let mut story = Story::new();
    story
        .see(&web.running(0))
        .hear(&event(&web, 4, "Killing", PROBE));
    story
        .see(&web.exited(0, 137))
        .see(&web.exited(1, 137))
        .see(&web.exited(2, 0));
    assert_eq!(
        story.runs(),
        "start, 137 probe, restart, 137 probe, restart, 0 completed"
    );
}

#[test]
fn kills_that_are_replayed_before_their_exits_each_explain_their_own_run() {
    let web = pod("web");
    let changed = "Container app definition changed, will be restarted";
    let kills = [
        event(&web, 4, "Killing", PROBE),
        event(&web, 14, "Killing", changed),
        event(&web, 34, "Killing", &PROBE.replace("liveness", "startup")),
    ];
    for (is_pod_known, order) in [(true, [0, 1, 2]), (true, [2, 0, 1]), (false, [0, 1, 2])] {
        let mut story = Story::new();
        if is_pod_known {
            story.see(&web.running(0));
        }
        for index in order {
            story.hear(&kills[index]);
        }
        story.see(&web).see(&web.running(0));
        for (run, code) in [(0, 137), (1, 143), (2, 1), (3, 2)] {
            story.see(&web.exited(run, code));
        }
        assert_eq!(
            story.runs(),
            "start, 137 probe, restart, 143 shutdown, restart, 1 error, restart, 2 probe"
        );
    }
}

#[test]
fn a_run_that_has_its_own_kill_leaves_that_of_the_next_second_to_the_next_run() {
    let web = pod("web");
    let at_once = Terminated {
        started: Some(at(5)),
        finished: Some(at(6)),
        ..exit(1, 143)
    };
    let mut story = Story::new();
    story
        .see(&web.running(0))
        .hear(&event(&web, 4, "Killing", PROBE))
        .hear(&event(&web, 6, "Killing", "FailedPostStartHook"));
    story.see(&web.exited(0, 143)).see(&web.ended(1, at_once));
    assert_eq!(story.runs(), "start, 143 probe, restart, 143 start_error");
}

#[test]
fn a_probe_kill_that_arrives_late_is_not_pinned_on_the_next_crash() {
    let web = pod("web");
    let mut story = Story::new();
    story
        .see(&web.running(1).after(exit(0, 143)))
        .hear(&event(&web, 4, "Killing", PROBE))
        .see(&web.exited(1, 2));
    assert_eq!(story.runs(), "start, 143 error, restart, 2 error");
}

#[test]
fn a_probe_loop_that_began_before_the_baseline_is_known_by_its_old_event() {
    let web = pod("web");
    let mut story = Story::from_baseline(
        &[web.running(1).after(exit(0, 137))],
        &[event(&web, 4, "Killing", PROBE)],
    );
    assert_eq!(story.see(&web.exited(1, 137)).runs(), "137 probe");
}

#[test]
fn a_sidecar_that_fails_while_the_main_container_will_restart_is_an_error() {
    for (policy, expected) in [
        (RestartPolicy::Always, "error"),
        (RestartPolicy::OnFailure, "error"),
        (RestartPolicy::Never, "shutdown"),
    ] {
        let web = pod("web").exited(0, 1).with(|pod| {
            pod.restart_policy = policy;
            pod.containers.push(Container {
                kind: ContainerKind::Sidecar,
                name: "proxy".into(),
                ..Container::default()
            });
        });
        assert_eq!(
            Story::new().see(&web.exited(0, 2)).runs(),
            format!("start, 1 error, start, 2 {expected}")
        );
    }
}

#[test]
fn signals_are_named_from_the_code() {
    let signal = |code| {
        let mut story = Story::new();
        story.see(&pod("web").exited(0, code));
        story.pick(|change| {
            if let Change::Exited(exit) = change {
                Some(exit.signal())
            } else {
                None
            }
        })[0]
    };
    assert_eq!(
        [129, 137, 139, 143, 159].map(signal),
        ["SIGHUP", "SIGKILL", "SIGSEGV", "SIGTERM", "SIGSYS"].map(Some)
    );
    assert_eq!([0, 128, 160, 255, i32::MIN].map(signal), [None; 5]);
}

#[test]
fn a_run_that_ended_out_of_sight_leaves_a_later_runs_probe_kill_alone() {
    let web = pod("web");
    let mut story = Story::new();
    story
        .see(&web.running(0))
        .hear(&event(&web, 14, "Killing", PROBE))
        .see(&web.running(2).after(exit(1, 2)));
    assert_eq!(story.runs(), "start, ? unknown, restart, 2 probe, restart");
}

#[test]
fn a_dead_sandbox_explains_the_exit_even_if_a_new_one_shows_first() {
    let sandbox =
        |pod: Pod, holds| pod.with(|pod| pod.sandbox = Some(Condition { holds, since: None }));
    let web = pod("web");
    let mut story = Story::new();
    story
        .see(&sandbox(web.running(0), false))
        .see(&sandbox(web.running(0), true));
    story
        .see(&sandbox(web.exited(0, 137), true))
        .see(&sandbox(web.exited(1, 137), true));
    assert_eq!(story.runs(), "start, 137 node, restart, 137 error");
}

#[test]
fn a_static_pod_that_returns_after_a_node_shutdown_is_no_longer_evicted() {
    let etcd = pod("etcd").with(|pod| {
        (pod.static_hash, pod.disruption) =
            (Some("5f3c".into()), Some("TerminationByKubelet".into()))
    });
    let mut story = Story::new();
    story
        .see(&etcd.exited(0, 143).with(|pod| pod.phase = Phase::Failed))
        .see(&etcd.running(1));
    story.see(&etcd.waiting(1, "CrashLoopBackOff").after(exit(1, 1)));
    assert_eq!(story.runs(), "start, 143 evicted, restart, 1 error");
    assert_eq!(story.tracker.pods()[0].waiting().count(), 1);
}

#[test]
fn an_old_error_code_yields_to_a_probes_event_and_is_forgotten_after_a_long_run() {
    let web = pod("web");
    let mut story = Story::new();
    story
        .see(&web.exited(0, 1))
        .hear(&event(&web, 14, "Killing", PROBE))
        .see(&web.exited(1, 1));
    let stopped = Terminated {
        finished: Some(at(9000)),
        ..exit(2, 1)
    };
    story.see(&web.ended(2, stopped).deleting(9000, 30));
    assert_eq!(
        story.runs(),
        "start, 1 error, restart, 1 probe, restart, 1 shutdown"
    );
}
