//! Many workloads that began to fail together, for no cause that can be named.

use std::collections::{HashMap, HashSet};

use super::{Match, Place, alerts_after, keeps_its_victims, standing_problems};
use crate::lifecycle::diagnosis::case::Case;
use crate::lifecycle::diagnosis::census::Pods;
use crate::lifecycle::model::{Cause, Reason, Severity, SharedCause, SharedKind, Time};
use crate::lifecycle::workloads::histories::{KnownProblem, Storm};

const FEWEST_WORKLOADS: usize = 50;
const SMALLEST_SHARE: usize = 10;
const WITHIN_SECONDS: i64 = 300;
/// A symptom that fewer of them have is those workloads' own, and must not be hidden by the storm.
const FEWEST_WITH_A_SYMPTOM: usize = 10;
/// Waiting is routine, as in a rollout of everything. It counts only shortly before it would alert.
const BEFORE_ITS_ALERT_SECONDS: f64 = 150.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Symptom {
    reason: Reason,
    /// The pods of the revision before it are spared, which points at the workload's own change.
    is_of_a_new_revision: bool,
    /// Exit codes differ from one program to the next, but this is a failure of another kind.
    is_out_of_memory: bool,
}

struct Onset {
    time: Time,
    symptom: Symptom,
    place: Place,
    /// It was put down to this storm before.
    is_victim: bool,
}

pub(super) fn matches(
    cases: &[Case],
    named: &[Match],
    storms: &[Storm],
    pods: &Pods,
    now: Time,
) -> Vec<Match> {
    let cause = SharedCause::new(SharedKind::Widespread, "");
    let named: HashSet<_> = named.iter().map(|found| found.place).collect();
    // A crowd that outlasts its cause is still a crowd.
    let others: HashSet<_> = (storms.iter())
        .filter(|storm| storm.cause != cause && keeps_its_victims(storm, now))
        .map(|storm| &storm.cause)
        .collect();
    let mut onsets = Vec::new();
    for (place, case, problem) in standing_problems(cases) {
        let blamed = problem.blame.shared_cause.as_ref();
        let has_no_other_cause =
            !named.contains(&place) && blamed.is_none_or(|blamed| !others.contains(blamed));
        if has_no_other_cause && counts(problem, now) {
            onsets.push(Onset {
                time: problem.since,
                symptom: Symptom {
                    reason: problem.reason,
                    is_of_a_new_revision: case.spares_older_revisions(problem.reason),
                    is_out_of_memory: (case.findings_of(problem.reason))
                        .all(|finding| finding.cause == Some(Cause::Oom.as_str())),
                },
                place,
                is_victim: blamed == Some(&cause),
            });
        }
    }
    // A storm goes on while enough of its victims share a symptom, and grows by less than it took
    // to begin.
    let has_begun = storms.iter().any(|storm| storm.cause == cause);
    if !has_begun && onsets.len() < FEWEST_WORKLOADS {
        return Vec::new();
    }
    onsets.sort_unstable_by_key(|onset| onset.time);

    let needed = if has_begun {
        FEWEST_WORKLOADS
    } else {
        FEWEST_WORKLOADS.max(pods.count_workloads().div_ceil(SMALLEST_SHARE))
    };
    let in_a_crowd = crowded(&onsets, needed);
    let mut members: Vec<_> = onsets.iter().zip(in_a_crowd).collect();
    members.retain(|(onset, is_in_a_crowd)| *is_in_a_crowd || onset.is_victim);

    let mut with_symptom = HashMap::<Symptom, usize>::new();
    for (onset, _) in &members {
        *with_symptom.entry(onset.symptom).or_default() += 1;
    }
    members.retain(|(onset, _)| with_symptom[&onset.symptom] >= FEWEST_WITH_A_SYMPTOM);
    let found = members.into_iter().map(|(onset, _)| Match {
        place: onset.place,
        cause: cause.clone(),
    });
    found.collect()
}

fn counts(problem: &KnownProblem, now: Time) -> bool {
    match problem.severity {
        Severity::Down | Severity::Failing => true,
        // Someone holds these back on purpose.
        _ if problem.reason == Reason::Gated => false,
        _ => now.seconds_since(problem.since) >= alerts_after(problem) - BEFORE_ITS_ALERT_SECONDS,
    }
}

/// For each onset, whether it is in some five minutes in which `needed` workloads began to fail.
fn crowded(onsets: &[Onset], needed: usize) -> Vec<bool> {
    let mut is_in_a_crowd = vec![false; onsets.len()];
    let mut onsets_by_case = HashMap::<usize, usize>::new();
    let mut first = 0;
    let mut marked_until = 0;
    for (last, onset) in onsets.iter().enumerate() {
        *onsets_by_case.entry(onset.place.case).or_default() += 1;
        while onsets[first].time.plus_seconds(WITHIN_SECONDS) < onset.time {
            let case = onsets[first].place.case;
            match onsets_by_case.get_mut(&case) {
                Some(count) if *count > 1 => *count -= 1,
                _ => _ = onsets_by_case.remove(&case),
            }
            first += 1;
        }
        if onsets_by_case.len() >= needed {
            is_in_a_crowd[first.max(marked_until)..=last].fill(true);
            marked_until = last + 1;
        }
    }
    is_in_a_crowd
}
