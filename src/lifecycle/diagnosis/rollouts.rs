//! Whether a problem came with a rollout.

use std::sync::Arc;

use super::{Diagnosis, Problem, Verdict};
use crate::lifecycle::model::{Reason, Text, Time, Workload};
use crate::lifecycle::tracker::Rollout;

/// The cluster dates a rollout, and we date a problem.
const CLOCK_SECONDS: f64 = 5.0;
/// Failures of an older revision within this long of a rollout show that they are nothing new.
const LATELY_SECONDS: i64 = 3600;

/// `rollouts` are in the order of their workloads' names.
pub fn rollout_of<'a>(workload: &Arc<Workload>, rollouts: &'a [Rollout]) -> Option<&'a Rollout> {
    let index = rollouts.binary_search_by_key(&workload, |it| &it.subject.workload);
    Some(&rollouts[index.ok()?])
}

pub fn mark_problems(verdicts: &mut [Verdict], rollouts: &[Rollout], now: Time) {
    for verdict in verdicts {
        let Some(rollout) = rollout_of(&verdict.subject.workload, rollouts) else {
            continue;
        };
        let mut problems = std::mem::take(&mut verdict.problems);
        for problem in &mut problems {
            problem.came_with_rollout = came_with(problem, verdict, rollout, now);
        }
        verdict.problems = problems;
    }
}

/// The newest revision, if pods of an older one are still Ready.
pub fn revision_on_trial(rollout: &Rollout) -> Option<Text> {
    let is_on_trial = rollout.older.iter().any(|older| older.ready_pods > 0);
    is_on_trial.then(|| rollout.newest.hash.clone())
}

/// It did if it began after the rollout, and only the new pods have it.
fn came_with(problem: &Problem, verdict: &Verdict, rollout: &Rollout, now: Time) -> bool {
    let is_from_outside = problem.shared_cause.is_some()
        || matches!(
            problem.reason,
            Reason::Node | Reason::Disrupted | Reason::Terminating
        );
    let began_after = problem.seconds <= now.seconds_since(rollout.newest.start) + CLOCK_SECONDS;
    let findings = verdict
        .findings
        .iter()
        .filter(|it| it.reason == problem.reason);
    let mut pods = findings.filter_map(|finding| finding.pod.as_ref());
    !rollout.older.is_empty()
        && !is_from_outside
        && began_after
        && pods.all(|pod| pod.revision.as_ref() == Some(&rollout.newest.hash))
        && !(problem.reason == Reason::Crash && was_failing_before(rollout))
}

fn was_failing_before(rollout: &Rollout) -> bool {
    let lately = rollout.newest.start.plus_seconds(-LATELY_SECONDS);
    let mut failures = rollout.older.iter().filter_map(|it| it.last_failure);
    failures.any(|time| time > lately)
}

impl Diagnosis {
    /// Whether a problem came with it, or failures that may be over for now, such as an OOM kill.
    pub fn has_brought_trouble(&self, rollout: &Rollout) -> bool {
        let workload = &rollout.subject.workload;
        let verdict = (self.workloads).binary_search_by_key(&workload, |it| &it.subject.workload);
        let problems = verdict.map_or(&[][..], |index| &self.workloads[index].problems);
        let has_new_failures = rollout.newest.failures > 0 && !rollout.older.is_empty();
        problems.iter().any(|problem| problem.came_with_rollout)
            || (has_new_failures && !was_failing_before(rollout))
    }
}
