use super::story::*;
use crate::lifecycle::*;

#[test]
fn a_crash_loop_in_the_baseline_counts_only_from_there() {
    let web = pod("web");
    let mut story =
        Story::from_baseline(&[web.waiting(7, "CrashLoopBackOff").after(exit(7, 1))], &[]);
    assert!(story.transitions.is_empty());
    story
        .see(&web.running(8).after(exit(7, 1)))
        .see(&web.exited(8, 1).after(exit(7, 1)));
    assert_eq!(story.runs(), "restart, 1 error");
}

#[test]
fn an_exit_from_before_the_baseline_that_moves_into_sight_is_not_counted() {
    let web = pod("web");
    let mut story =
        Story::from_baseline(&[web.waiting(7, "CrashLoopBackOff").after(exit(7, 1))], &[]);
    story.delete(&web.exited(7, 1).after(exit(6, 1)).deleting(90, 30));
    assert_eq!(story.runs(), "");
}

#[test]
fn a_missed_run_that_shows_later_is_not_counted_again() {
    let web = pod("web");
    let mut story = Story::new();
    story
        .see(&web.exited(0, 1))
        .see(&web.waiting(2, "CrashLoopBackOff").after(exit(2, 1)));
    story.see(&web.exited(2, 1).after(exit(1, 1)));
    assert_eq!(story.runs(), "start, 1 error, missed 1, restart, 1 error");
}

#[test]
fn a_run_between_the_two_that_a_status_shows_is_missed_and_not_lost() {
    let web = pod("web");
    let mut story = Story::new();
    story
        .see(&web.running(0))
        .see(&web.exited(2, 3).after(exit(0, 1)));
    story.see(&web.running(4).after(exit(3, 2)));
    assert_eq!(
        story.runs(),
        "start, 1 error, missed 1, restart, 3 error, restart, 2 error, restart"
    );
}

#[test]
fn a_run_that_the_kubelet_removed_keeps_its_code_only_if_a_status_had_shown_it() {
    let (web, mut story) = (pod("web"), Story::new());
    story.see(&web.running(0)).see(&web.exited(0, 5));
    // Neither has a last state, and nothing shows the end of the first of them.
    story.see(&web.running(1)).see(&web.running(2));
    assert_eq!(story.runs(), "start, 5 error, restart, ? unknown, restart");
}

#[test]
fn a_last_status_that_falls_back_to_an_earlier_run_ends_the_later_one_without_a_code() {
    let (web, mut story) = (pod("web"), Story::new());
    let running = web.running(1).after(exit(0, 5));
    story.see(&running).at(20).see(&running.deleting(20, 30));
    story.delete(&web.exited(0, 5).deleting(20, 30));
    assert_eq!(story.runs(), "start, 5 error, restart, ? shutdown");
}

#[test]
fn an_old_run_that_lingers_in_the_status_counts_once() {
    let (web, mut story) = (pod("web"), Story::new());
    for run in [1, 2, 3, 4, 6] {
        story.see(&web.exited(run, 3).after(exit(0, 1)));
    }
    let again = "restart, 3 error";
    assert_eq!(
        story.runs(),
        format!("start, 1 error, {again}, {again}, {again}, {again}, missed 1, {again}")
    );
}

#[test]
fn a_run_that_only_last_state_shows_keeps_its_code_though_the_clock_went_back() {
    let web = pod("web");
    let mut story = Story::from_baseline(
        &[web.running(9).with_container(|c| c.restart_count = 0)],
        &[],
    );
    story.see(&web.running(2).after(exit(1, 3)));
    assert_eq!(story.runs(), "? unknown, restart, 3 error, restart");
}

#[test]
fn a_restart_count_that_rises_with_no_start_proves_no_run() {
    let web = pod("web");
    let no_container = |count| {
        web.waiting(count, "CreateContainerError")
            .with_container(|c| c.id = None)
    };
    let mut story = Story::new();
    story
        .see(&web.running(0))
        .see(&no_container(1).after(invented()))
        .see(&no_container(3).after(invented()));
    story.see(&web.running(3));
    assert_eq!(story.runs(), "start, ? unknown, restart");
}

#[test]
fn a_made_up_termination_before_the_first_run_is_no_run() {
    let mut story = Story::new();
    story.see(&pod("web").running(1).after(invented()));
    assert_eq!(story.runs(), "start");
}

#[test]
fn runs_without_ids_are_told_apart_by_their_start() {
    let web = pod("web");
    let anonymous = |pod: Pod| pod.with_container(|container| container.id = None);
    let mut story = Story::new();
    story
        .see(&anonymous(web.running(0)))
        .see(&anonymous(web.running(0)));
    story.see(&anonymous(web.running(1)).after(Terminated {
        id: None,
        ..exit(0, 2)
    }));
    assert_eq!(story.runs(), "start, 2 error, restart");
}

#[test]
fn a_failure_to_start_is_an_exit_and_a_restart_but_no_start() {
    let web = pod("web");
    let failure = |run| Terminated {
        started: None,
        ..because("StartError", exit(run, 128))
    };
    let mut story = Story::new();
    story
        .see(&web.ended(0, failure(0)))
        .see(&web.ended(1, failure(1)).after(failure(0)));
    assert_eq!(story.runs(), "128 start_error, 128 start_error");
    let restarts = story.pick(|change| {
        if let Change::Exited(exit) = change {
            Some(exit.failed_restart)
        } else {
            None
        }
    });
    assert_eq!(restarts, [false, true]);
}

#[test]
fn an_older_version_that_comes_again_changes_nothing() {
    let versioned =
        |pod: Pod, version| pod.with(|pod| pod.version = std::num::NonZeroU64::new(version));
    let (waiting, running) = (
        versioned(pod("web").waiting(0, "ContainerCreating"), 1),
        versioned(pod("web").running(0), 2),
    );
    let mut story = Story::new();
    story
        .see(&waiting)
        .see(&running)
        .see(&waiting)
        .see(&running);
    assert_eq!(story.runs(), "start");
}

#[test]
fn a_list_from_a_restored_etcd_is_believed_despite_its_lower_versions() {
    let versioned =
        |pod: Pod, version| pod.with(|pod| pod.version = std::num::NonZeroU64::new(version));
    let mut story = Story::new();
    story
        .see(&versioned(pod("web").running(0), 900))
        .list(&[versioned(pod("web").running(0), 5)]);
    story.see(&versioned(pod("web").exited(0, 3), 6));
    assert_eq!(story.runs(), "start, 3 error");
}

#[test]
fn an_absurd_restart_count_is_one_record() {
    let mut story = Story::new();
    story.see(
        &pod("web")
            .running(0)
            .with_container(|container| container.restart_count = i32::MAX),
    );
    assert_eq!(story.runs(), "missed 2147483647, restart");
}

#[test]
fn an_exit_names_the_image_that_ran_and_not_its_successor() {
    let web = pod("web");
    let changed = web.with_container(|container| container.image = "app:2".into());
    let mut story = Story::new();
    story
        .see(&web.running(0))
        .see(&changed.running(0))
        .see(&changed.running(1).after(exit(0, 143)));
    let images: Vec<_> = story
        .transitions
        .iter()
        .filter(|transition| {
            matches!(
                transition.change,
                Change::Started { .. } | Change::Exited(_)
            )
        })
        .filter_map(Transition::image)
        .collect();
    assert_eq!(images, ["app:1", "app:1", "app:2"]);
}

fn mirror(uid: &str, hash: &str) -> Pod {
    pod("etcd-node-1").with(|pod| {
        pod.uid = uid.into();
        pod.static_hash = Some(hash.into());
    })
}

#[test]
fn a_mirror_that_is_replaced_during_a_gap_keeps_its_runs() {
    let mut story = Story::new();
    story
        .see(&mirror("a", "5f3c").running(0))
        .list(&[mirror("b", "5f3c").running(0)]);
    assert_eq!(
        (story.runs().as_str(), story.tracker.pods().len()),
        ("start", 1)
    );
}

#[test]
fn a_static_pod_with_a_new_hash_ends_the_old_runs() {
    let mut story = Story::new();
    story
        .see(&mirror("a", "5f3c").running(0))
        .delete(&mirror("a", "5f3c").running(0))
        .see(&mirror("b", "77aa").running(0));
    assert_eq!(story.runs(), "start, ? shutdown, start");
}

#[test]
fn a_static_pod_whose_mirror_stays_away_ends_after_an_hour() {
    let mut story = Story::new();
    story
        .see(&mirror("a", "5f3c").running(0))
        .at(100)
        .delete(&mirror("a", "5f3c").running(0))
        .at(3699);
    assert_eq!(
        (story.runs().as_str(), story.tracker.pods().len()),
        ("start", 0)
    );
    assert_eq!(story.at(3700).runs(), "start, ? unknown");
}

#[test]
fn an_init_container_that_the_kubelet_assumes_to_have_succeeded_does_not_run_again() {
    let assumed = because(
        "Completed",
        Terminated {
            code: Some(0),
            ..Terminated::default()
        },
    );
    let mut story = Story::new();
    story.see(&pod("web").exited(0, 0)).see(
        &pod("web")
            .ended(0, assumed)
            .with_container(|container| container.id = None),
    );
    assert_eq!(story.runs(), "start, 0 completed");
}

#[test]
fn a_new_id_is_a_new_run_though_the_clock_and_the_count_went_back() {
    let web = pod("web");
    let count = |pod: Pod, count| pod.with_container(|container| container.restart_count = count);
    for (first, second, expected) in [
        (
            count(web.running(9), 0),
            web.exited(0, 3),
            "? unknown, restart, 3 error",
        ),
        (web.running(9), web.running(0), "? unknown, restart"),
        (
            web.running(9),
            web.exited(0, 3).after(exit(9, 2)),
            "2 error, restart, 3 error",
        ),
    ] {
        assert_eq!(
            Story::from_baseline(&[first], &[]).see(&second).runs(),
            expected
        );
    }
}

#[test]
fn a_restart_count_that_rises_under_one_run_proves_no_other() {
    let web = pod("web");
    let mut story = Story::new();
    story
        .see(&web.running(0))
        .see(
            &web.running(0)
                .with_container(|container| container.restart_count = 3),
        )
        .see(&web.running(4));
    assert_eq!(story.runs(), "start, ? unknown, restart");
}
