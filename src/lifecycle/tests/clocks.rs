//! A deletion, under every clock that can be off and every delay.

use super::story::*;
use crate::lifecycle::*;

/// A pod is created at second 0 and starts at 2. Its deletion is asked for at 100 with 30 s of
/// grace. The container stops `shutdown` seconds later, and the pod goes one second after that.
#[derive(Debug, Clone, Copy, Default)]
struct World {
    /// How many seconds each clock is ahead.
    node: i64,
    api_server: i64,
    ours: i64,
    /// Nothing arrives from the first of these seconds until the second.
    stall: (i64, i64),
    /// The pod's start is in our first list.
    in_baseline: bool,
}

impl World {
    /// The exit's cause, the shutdown's seconds, and the seconds until the pod was gone.
    fn play(self, code: i32, shutdown: i64) -> (&'static str, Option<f64>, Option<f64>) {
        let arrives = |second| {
            let (from, until) = self.stall;
            self.ours
                + if (from..until).contains(&second) {
                    until
                } else {
                    second
                }
        };
        let end = 100 + shutdown;
        let started = Some(at(2 + self.node));
        let created = pod("web").with(|pod| pod.created = Some(at(self.api_server)));
        let running = created
            .running(0)
            .with_container(|c| c.state = State::Running(started));
        let exited = created.ended(
            0,
            Terminated {
                started,
                finished: Some(at(end + self.node)),
                ..exit(0, code)
            },
        );
        let deleting = |pod: &Pod| pod.deleting(100 + self.api_server, 30);

        let mut story = if self.in_baseline {
            Story::from_baseline(std::slice::from_ref(&running), &[])
        } else {
            let mut story = Story::new();
            story
                .at(arrives(0))
                .see(&created)
                .at(arrives(2))
                .see(&running);
            story
        };
        story.at(arrives(100)).see(&deleting(&running));
        story.at(arrives(end)).see(&deleting(&exited));
        story.at(arrives(end + 1)).delete(&deleting(&exited));

        let cause = story.pick(|change| match change {
            Change::Exited(exit) => Some(exit.cause.as_str()),
            _ => None,
        });
        let (gone, stopped) = story.deletions()[0];
        (cause[0], stopped, gone)
    }
}

#[test]
fn no_wrong_clock_changes_a_cause_or_a_duration() {
    let worlds = [-300, -40, -5, 5, 40, 300].into_iter().flat_map(|offset| {
        [
            World {
                node: offset,
                ..World::default()
            },
            World {
                ours: offset,
                ..World::default()
            },
            World {
                api_server: offset,
                ..World::default()
            },
            World {
                node: offset,
                in_baseline: true,
                ..World::default()
            },
        ]
    });
    for world in worlds {
        for (code, shutdown, cause) in [
            (143, 1, "shutdown"),
            (0, 8, "shutdown"),
            (1, 20, "shutdown"),
            (137, 2, "shutdown"),
            (137, 30, "grace_expired"),
        ] {
            let expected = (cause, Some(shutdown as f64), Some((shutdown + 1) as f64));
            assert_eq!(
                world.play(code, shutdown),
                expected,
                "{world:?}, code {code}"
            );
        }
    }
}

#[test]
fn a_late_watch_or_a_pause_does_not_change_a_shutdown() {
    for in_baseline in [false, true] {
        for stall in [(99, 120), (99, 105), (103, 128), (99, 600)] {
            let world = World {
                stall,
                in_baseline,
                ..World::default()
            };
            let (cause, stopped, gone) = world.play(0, 8);
            assert_eq!((cause, stopped), ("shutdown", Some(8.0)), "{world:?}");
            assert!((8.0..=9.0).contains(&gone.unwrap()), "{world:?}: {gone:?}");
        }
    }
}

#[test]
fn the_time_that_a_busy_kubelet_takes_to_report_is_part_of_the_termination() {
    // The request arrives on time. The exit at second 101 and the pod's end both come at 107.
    let world = World {
        stall: (101, 107),
        ..World::default()
    };
    assert_eq!(world.play(143, 1), ("shutdown", Some(1.0), Some(7.0)));
}

#[test]
fn the_date_of_the_kubelets_closing_request_tells_a_slow_kubelet_from_a_late_watch() {
    // The request at second 100 arrives on time. The exit at 101 and the pod's end both come at 122.
    for (closed, terminating) in [
        // The kubelet took that long.
        (122, 22.0),
        // The watch did.
        (101, 1.0),
        // Each took a part.
        (112, 12.0),
        // An older API server gives the closing request the date of the first.
        (100, 1.0),
    ] {
        let web = pod("web");
        let exited = web.ended(
            0,
            Terminated {
                finished: Some(at(101)),
                ..exit(0, 143)
            },
        );
        let mut story = Story::new();
        story.see(&web).at(1).see(&web.running(0));
        story.at(100).see(&web.running(0).deleting(100, 30));
        story.at(122).see(&exited.deleting(100, 30));
        story.delete(&exited.deleting(closed, 0));
        assert_eq!(
            story.deletions(),
            [(Some(terminating), Some(1.0))],
            "closed at {closed}"
        );
    }
}

#[test]
fn a_crash_that_is_reported_only_after_the_deletion_is_still_a_crash() {
    let web = pod("web");
    let mut story = Story::new();
    story.see(&web).at(1).see(&web.running(0));
    story.at(60).see(&web.running(0).deleting(60, 30));
    assert_eq!(
        story.at(70).see(&web.exited(0, 4).deleting(60, 30)).runs(),
        "start, 4 error"
    );
}

#[test]
fn a_terminated_container_obeyed_the_deletion_that_came_before_it_whatever_the_times_say() {
    for code in [143, -1_073_741_510] {
        let web = pod("web").deleting(60, 30);
        let mut story = Story::new();
        story.sight(&web.running(0), false, Sighting::Late).sight(
            &web.exited(0, code),
            false,
            Sighting::Late,
        );
        assert_eq!(story.runs(), format!("start, {code} shutdown"));
    }
}

#[test]
fn a_deletion_that_arrives_late_with_nothing_to_date_its_end_gives_no_sample() {
    let web = pod("web");
    let mut story = Story::new();
    story
        .see(&web)
        .at(120)
        .see(&web.deleting(100, 30))
        .delete(&web.deleting(100, 30));
    assert_eq!(story.deletions(), [(None, None)]);
}

#[test]
fn a_failure_on_a_node_whose_clock_is_far_off_is_dated_by_ours() {
    for now in [-7200, 7200] {
        let mut story = Story::new();
        story
            .at(now)
            .see(&pod("web").running(0))
            .see(&pod("web").exited(0, 1));
        let times: Vec<_> = story
            .tracker
            .last_failures(at(now))
            .map(|failure| failure.time)
            .collect();
        assert_eq!(times, [at(now)]);
    }
}

#[test]
fn a_node_whose_clock_falls_behind_after_the_start_gives_itself_away_by_a_condition() {
    let web = pod("web");
    let mut story = Story::new();
    story
        .see(&web)
        .at(1)
        .see(&web.running(0))
        .at(10)
        .see(&web.running(0).deleting(10, 30));
    assert_eq!(
        story
            .at(11)
            .see(&web.exited(0, 1).ready(false, 5).deleting(10, 30))
            .runs(),
        "start, 1 shutdown"
    );
}

#[test]
fn what_one_pod_shows_of_a_nodes_clock_holds_for_the_others() {
    let (old, new) = (pod("old"), pod("new"));
    let mut story = Story::from_baseline(&[old.running(0)], &[]);
    story.see(&new).at(6).see(&new.running(0));
    // The node is 5 s behind, so this is a kill at the end of the grace period.
    let killed = Terminated {
        finished: Some(at(35)),
        ..exit(0, 137)
    };
    story
        .at(10)
        .see(&old.running(0).deleting(10, 30))
        .at(40)
        .see(&old.ended(0, killed).deleting(10, 30));
    assert_eq!(story.runs(), "start, 137 grace_expired");
}
