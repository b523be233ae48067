//! The kubelet's sequences of statuses, and the steps that each status is planned to give.

use super::story::*;
use crate::lifecycle::pod::runs::ledger::{Ledger, RunState};
use crate::lifecycle::pod::runs::plan::{Step, plan};
use crate::lifecycle::*;

/// Plans a version, enters the steps in the ledger, and describes them.
fn steps(ledger: &mut Ledger, version: &Pod) -> String {
    let over = RunState::Lost {
        cause: Cause::Unknown,
        oom_counted: false,
    };
    let mut words = Vec::new();
    for step in plan(ledger, &version.containers[0], version.phase) {
        words.push(match step {
            Step::Miss { runs, .. } => format!("miss {runs}"),
            Step::Start(run) => {
                ledger.begin(run.identity);
                format!("start #{}", run.identity.number)
            }
            Step::FailToStart(run, _) => {
                ledger.begin(run.identity);
                ledger.set_latest_state(over);
                format!("fail to start #{}", run.identity.number)
            }
            Step::Exit(exit, _) => {
                ledger.set_latest_state(over);
                format!("exit {}", exit.code.unwrap())
            }
            Step::Lose(_) => {
                ledger.set_latest_state(over);
                "lose".into()
            }
            Step::CorrectToOom(run, _) => {
                ledger.note_oom_counted(run.identity);
                "oom after all".into()
            }
            Step::AccountUpTo(count) => {
                ledger.account_up_to(count);
                format!("account up to {count}")
            }
        });
    }
    words.join(", ")
}

#[track_caller]
fn check(sequence: &[(Pod, &str)]) {
    let mut ledger = Ledger::default();
    for (index, (version, expected)) in sequence.iter().enumerate() {
        assert_eq!(steps(&mut ledger, version), *expected, "status {index}");
        assert_eq!(
            steps(&mut ledger, version),
            "",
            "a repeat of status {index}"
        );
    }
}

#[test]
fn a_crash_loop_that_shows_every_state() {
    let web = pod("web");
    check(&[
        (web.blank(), ""),
        (web.running(0), "start #0"),
        (web.exited(0, 1), "exit 1"),
        (web.running(1).after(exit(0, 1)), "start #1"),
        (web.exited(1, 2).after(exit(0, 1)), "exit 2"),
        (web.waiting(1, "CrashLoopBackOff").after(exit(1, 2)), ""),
        // A deletion in back-off moves the exits back by one slot.
        (web.exited(1, 2).after(exit(0, 1)), ""),
    ]);
}

#[test]
fn a_crash_loop_that_is_faster_than_its_statuses() {
    let web = pod("web");
    check(&[
        (
            web.exited(1, 2).after(exit(0, 1)),
            "start #0, exit 1, start #1, exit 2",
        ),
        (
            web.running(5).after(exit(4, 3)),
            "miss 2, start #4, exit 3, start #5",
        ),
        (
            web.waiting(6, "CrashLoopBackOff").after(exit(6, 4)),
            "lose, start #6, exit 4",
        ),
    ]);
}

#[test]
fn a_container_that_cannot_start() {
    let web = pod("web");
    check(&[
        (web.ended(0, start_error(0)), "fail to start #0"),
        (
            web.waiting(1, "RunContainerError").after(start_error(1)),
            "fail to start #1",
        ),
        (web.running(2).after(start_error(1)), "start #2"),
    ]);
}

#[test]
fn an_oom_kill_that_is_reported_late() {
    let web = pod("web");
    let oom = because("OOMKilled", exit(0, 137));
    check(&[
        (web.exited(0, 137), "start #0, exit 137"),
        (web.running(1).after(oom), "oom after all, start #1"),
    ]);
}

#[test]
fn a_reboot_that_resets_the_count() {
    let web = pod("web");
    check(&[
        (
            web.running(1).after(exit(0, 1)),
            "start #0, exit 1, start #1",
        ),
        (web.blank(), ""),
        (web.running(2).counted(0), "lose, start #0"),
        (
            web.running(3).counted(1).after(exit(2, 5)),
            "exit 5, start #1",
        ),
    ]);
}

#[test]
fn a_blank_status_between_two_of_the_same_run() {
    let web = pod("web");
    check(&[
        (web.running(0), "start #0"),
        (web.blank(), ""),
        (web.waiting(0, "ContainerCreating"), ""),
        (web.clone(), ""),
        (web.running(0), ""),
        (web.exited(0, 3), "exit 3"),
    ]);
}

#[test]
fn a_status_with_no_run_ends_one_if_it_shows_trouble_or_the_pod_is_over() {
    let web = pod("web");
    for last in [
        web.waiting(0, "ErrImagePull").without_id(),
        web.blank().failed(),
        web.failed(),
    ] {
        check(&[(web.running(0), "start #0"), (last, "lose")]);
    }
}

#[test]
fn a_container_that_the_kubelet_lost_track_of() {
    let web = pod("web");
    let lost = |count| {
        web.waiting(count, "ContainerCreating")
            .without_id()
            .after(invented())
    };
    check(&[
        (web.running(0), "start #0"),
        (lost(1), "lose, account up to 1"),
        (web.running(1).after(invented()), "start #1"),
    ]);
}

#[test]
fn an_evicted_pod_with_only_made_up_states() {
    let web = pod("web");
    let evicted = |count| web.ended(count, invented()).without_id().failed();
    check(&[(evicted(0), "")]);
    check(&[(evicted(0).after(invented()), "start #0, lose")]);
    check(&[(
        evicted(3).after(invented()),
        "miss 2, start #2, lose, account up to 3",
    )]);
    check(&[
        (web.running(0), "start #0"),
        (evicted(1).after(invented()), "lose, account up to 1"),
    ]);
}

#[test]
fn a_virtual_kubelet_whose_provider_lost_the_pod() {
    let web = pod("web");
    let not_found = web.ended(0, because("NotFound", exit(0, -137))).failed();
    check(&[(web.running(0), "start #0"), (not_found.clone(), "lose")]);
    check(&[(not_found, "start #0, lose")]);
}

#[test]
fn a_runtime_that_keeps_one_id_for_all_runs() {
    for id_in_terminations in [None, Some(Text::from("aci"))] {
        let ended = |run, code| Terminated {
            id: id_in_terminations.clone(),
            ..exit(run, code)
        };
        let aci = |pod: Pod| pod.with_container(|container| container.id = Some("aci".into()));
        let web = pod("web");
        check(&[
            (aci(web.running(0)), "start #0"),
            (aci(web.running(1).after(ended(0, 3))), "exit 3, start #1"),
            (
                aci(web.waiting(1, "CrashLoopBackOff").after(ended(1, 4))),
                "exit 4",
            ),
            (
                aci(web.ended(2, ended(2, 5)).after(ended(1, 4))),
                "start #2, exit 5",
            ),
            (
                aci(web.running(5).after(ended(4, 6))),
                "miss 1, start #4, exit 6, start #5",
            ),
        ]);
    }
}
