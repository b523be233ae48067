//! Pods that should run to completion, and keep failing.

use super::*;
use crate::lifecycle::tests::jobs_and_replica_sets::job;

const FAILING: &str = "failing failed_pods own";

/// A pod of the Job `etl` that ended with this code at this second.
fn attempt(code: i32, second: i64) -> Pod {
    let pod = new_pod("etl", second - 5).owned_by("Job", "etl");
    let pod = start(&pod.restarting(RestartPolicy::Never), second - 4);
    let ended = pod.with_container(|container| {
        container.state = State::Terminated(Terminated {
            id: container.id.clone(),
            code: Some(code),
            reason: Some(if code == 0 { "Completed" } else { "Error" }.into()),
            started: container.state.started(),
            finished: Some(at(second)),
        });
    });
    ended.with(|pod| {
        pod.phase = if code == 0 {
            Phase::Succeeded
        } else {
            Phase::Failed
        };
    })
}

impl Cluster {
    /// One attempt a minute, each with the next of these codes.
    fn attempts(&mut self, codes: &[i32]) -> &mut Self {
        for code in codes {
            let pod = attempt(*code, self.wait(60).second);
            self.story.see(&pod);
        }
        self
    }
}

#[test]
fn three_failed_pods_in_a_row_are_a_problem_until_one_succeeds() {
    let mut cluster = Cluster::with(&[]);
    assert_eq!(cluster.attempts(&[1, 1, 0, 1, 1]).says("etl"), "");
    assert_eq!(cluster.attempts(&[1]).says("etl"), FAILING);

    let diagnosis = cluster.attempts(&[1, 7]).diagnosis();
    let verdict = &diagnosis.workloads[0];
    assert_eq!(verdict.problems[0].seconds, 120.0);
    assert_eq!(verdict.findings[0].exit_code, Some(7));
    assert_eq!(cluster.attempts(&[0]).says("etl"), "");
}

#[test]
fn they_are_over_when_none_follows_or_the_job_gives_up() {
    let mut cluster = Cluster::with(&[]);
    assert_eq!(cluster.attempts(&[1, 1, 1]).wait(1790).says("etl"), FAILING);
    assert_eq!(cluster.wait(10).says("etl"), "");

    let second = cluster.attempts(&[1, 1, 1]).second;
    cluster.story.watch(&job("etl", JobOutcome::Failed, second));
    assert_eq!(cluster.says("etl"), "failing job_failed own");
}

#[test]
fn a_list_shows_them_in_any_order() {
    for (success, says) in [(500, FAILING), (750, ""), (950, "")] {
        let mut pods = [700, 800, 900].map(|second| attempt(1, second)).to_vec();
        pods.push(attempt(0, success));
        for _ in 0..pods.len() {
            pods.rotate_left(1);
            assert_eq!(Cluster::with(&pods).says("etl"), says, "{success}");
        }
    }
}
