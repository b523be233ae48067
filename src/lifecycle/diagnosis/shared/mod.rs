//! Finds the causes that workloads have in common, so that one cause gives one notification.
//!
//! `suspects` says which shared cause each problem would have, if enough others had it too, and
//! `widespread` looks at those that are left. Here a problem then gets its blame, which must be
//! steady: an alert resolves when its labels change.

mod nodes;
mod suspects;
mod victims;
mod waves;
mod widespread;

use std::collections::HashSet;

pub use victims::Victims;

use super::SharedTrouble;
use super::case::Case;
use super::census::Pods;
use super::lost_nodes::LostNodes;
use crate::lifecycle::model::{JobOutcome, Reason, Severity, SharedCause, SharedKind, Time};
use crate::lifecycle::tracker::Tracker;
use crate::lifecycle::workloads::histories::{Aftermath, Blame, KnownProblem, Storm};

/// How long a cause that is over keeps its victims, once none recovers any more. They can take a
/// five-minute back-off to notice, and their owners need not hear of that.
const AFTERMATH_SECONDS: f64 = 360.0;
/// A controller's back-off is 1,000 s.
const AFTERMATH_OF_A_WEBHOOK_SECONDS: f64 = 1060.0;
/// A new process learns of a storm's victims over a moment, as its lists come in.
const SETTLING_SECONDS: f64 = 30.0;
const OUTAGE_ALERTS_AFTER: f64 = 120.0;

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub tracker: &'a Tracker,
    pub lost: &'a LostNodes,
    /// Some workloads in trouble are not watched now, so no cause can be seen to end.
    pub is_partly_blind: bool,
    pub now: Time,
}

/// Where a problem is: the index of its case, and its index in that case's history.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    case: usize,
    problem: usize,
}

/// A problem that has a shared cause by what can be seen now.
struct Match {
    place: Place,
    cause: SharedCause,
}

/// Gives each problem and each outage its blame, and brings `storms` up to date.
pub fn assign(
    cases: &mut [Case],
    storms: &mut Vec<Storm>,
    pods: &Pods,
    setting: Setting,
) -> Victims {
    let now = setting.now;
    let mut matches = suspects::matches(cases, storms, setting);
    matches.extend(widespread::matches(cases, &matches, storms, pods, now));
    update_storms(storms, &matches, setting);
    let standing: HashSet<_> = storms.iter().map(|storm| &storm.cause).collect();

    let mut victims = Victims::default();
    matches.sort_by_key(|found| found.place.case);
    let mut remaining = matches.as_slice();
    for (index, case) in cases.iter_mut().enumerate() {
        let count = remaining.partition_point(|found| found.place.case == index);
        let (of_case, rest) = remaining.split_at(count);
        remaining = rest;
        blame_case(case, of_case, &standing, now);
        victims.add(&case.history, of_case.iter().map(|found| &found.cause), now);
    }
    victims
}

fn update_storms(storms: &mut Vec<Storm>, matches: &[Match], setting: Setting) {
    let mut active: HashSet<_> = matches.iter().map(|found| &found.cause).collect();
    storms.retain_mut(|storm| {
        if active.remove(&storm.cause) || setting.is_partly_blind {
            storm.aftermath = None;
            return true;
        }
        storm.aftermath.get_or_insert(Aftermath {
            since: setting.now,
            victims: usize::MAX,
        });
        keeps_its_victims(storm, setting.now)
    });
    storms.extend(active.into_iter().map(|cause| Storm {
        cause: cause.clone(),
        aftermath: None,
        waves: None,
    }));
    storms.sort_unstable_by(|one, other| one.cause.cmp(&other.cause));
}

fn keeps_its_victims(storm: &Storm, now: Time) -> bool {
    let longest = match storm.cause.kind {
        SharedKind::Admission => AFTERMATH_OF_A_WEBHOOK_SECONDS,
        _ => AFTERMATH_SECONDS,
    };
    let aftermath = storm.aftermath;
    aftermath.is_none_or(|aftermath| now.seconds_since(aftermath.since) < longest)
}

/// Lets each storm note how many victims it has now, and gives each trouble its storm's waves.
pub fn follow_victims(troubles: &mut [SharedTrouble], storms: &mut [Storm], now: Time) {
    for trouble in troubles {
        if let Ok(index) = storms.binary_search_by(|storm| storm.cause.cmp(&trouble.cause)) {
            let storm = &mut storms[index];
            note_recoveries(storm, trouble.workloads, now);
            trouble.waves = waves::count(&mut storm.waves, trouble.lasting_workloads, now);
        }
    }
}

/// While victims still recover one after another, the rest have not outlasted their cause.
fn note_recoveries(storm: &mut Storm, victims: usize, now: Time) {
    if let Some(aftermath) = &mut storm.aftermath
        && victims < aftermath.victims
    {
        aftermath.since = now;
        aftermath.victims = victims;
    }
}

/// A Job has the shared cause that its pods were failing for, or waiting for until it ran out of time.
fn cause_of_failed_job(case: &Case) -> Option<SharedCause> {
    let job = case.findings_of(Reason::JobFailed).next()?;
    let ran_out_of_time = job.detail.as_deref() == Some(JobOutcome::Deadline.as_str());
    let problems = case.history.problems.iter();
    let mut of_pods = problems.filter(|problem| match problem.reason {
        Reason::JobFailed => false,
        Reason::FailedPods => true,
        _ => ran_out_of_time,
    });
    of_pods.find_map(|problem| problem.blame.shared_cause.clone())
}

/// The cause of an earlier problem that this one follows from. It does not keep that cause going.
fn inherited_cause(case: &Case, reason: Reason) -> Option<SharedCause> {
    if reason == Reason::JobFailed {
        return cause_of_failed_job(case);
    }
    // A StatefulSet's pod is replaced only once its node is back, or has been removed.
    let mut findings = case.findings_of(reason);
    let lost = findings.find_map(|finding| nodes::replaced_by(finding, case))?;
    Some(SharedCause::new(SharedKind::Node, &lost.node))
}

fn blame_case(case: &mut Case, matches: &[Match], standing: &HashSet<&SharedCause>, now: Time) {
    for index in 0..case.history.problems.len() {
        let inherited = inherited_cause(case, case.history.problems[index].reason);
        let inherited = inherited.as_ref().filter(|cause| standing.contains(cause));
        let found = matches.iter().find(|found| found.place.problem == index);
        let found = inherited.or(found.map(|found| &found.cause));
        let problem = &mut case.history.problems[index];
        let has_alerted = is_old_enough_to_alert(problem, now);
        update_blame(&mut problem.blame, found, has_alerted, standing, now);
    }

    let history = &mut case.history;
    let Some(outage) = &mut history.outage else {
        return;
    };
    // Any problem of its own would keep the workload down once the shared cause is mended.
    let mut causes = Vec::new();
    for problem in &history.problems {
        if problem.gone.is_none() && problem.severity == Severity::Down {
            causes.push(problem.blame.shared_cause.as_ref());
        }
    }
    let found = causes.into_iter().min().flatten();
    let has_alerted = now.seconds_since(outage.since) >= OUTAGE_ALERTS_AFTER;
    let has_own_problem = found.is_none() && outage.pause.is_none();
    if has_own_problem && !has_alerted && is_failing_by_itself(&history.problems) {
        outage.blame.shared_cause = None;
    }
    update_blame(&mut outage.blame, found, has_alerted, standing, now);
}

fn is_failing_by_itself(problems: &[KnownProblem]) -> bool {
    problems.iter().any(|problem| {
        let is_waiting = matches!(problem.reason, Reason::Starting | Reason::Disrupted);
        problem.gone.is_none() && problem.blame.shared_cause.is_none() && !is_waiting
    })
}

/// `found` is the cause that it has by what can be seen now.
fn update_blame(
    blame: &mut Blame,
    found: Option<&SharedCause>,
    has_alerted: bool,
    standing: &HashSet<&SharedCause>,
    now: Time,
) {
    let is_settled = has_alerted && now.seconds_since(blame.noticed) >= SETTLING_SECONDS;
    let keeps_its_blame = match (&blame.shared_cause, found) {
        (None, _) => is_settled,
        // Only the kind is a label of its alerts, so the subject can follow the facts.
        (Some(known), Some(found)) if known.kind == found.kind => false,
        // What looked widespread has turned out to have a cause that can be named.
        (Some(known), Some(_)) if known.kind == SharedKind::Widespread && !is_settled => false,
        (Some(known), _) => standing.contains(known),
    };
    if !keeps_its_blame {
        blame.shared_cause = found.cloned();
    }
}

fn is_old_enough_to_alert(problem: &KnownProblem, now: Time) -> bool {
    now.seconds_since(problem.since) >= alerts_after(problem)
}

/// The age, in seconds, at which the shipped rules may tell a problem's owner of it.
fn alerts_after(problem: &KnownProblem) -> f64 {
    match problem.reason {
        _ if problem.severity == Severity::Down => OUTAGE_ALERTS_AFTER,
        Reason::JobFailed => 60.0,
        Reason::Disrupted => 120.0,
        Reason::Crash => 180.0,
        Reason::Config | Reason::Image | Reason::Mount | Reason::Sandbox => 180.0,
        Reason::Node | Reason::Probe | Reason::Gate => 300.0,
        Reason::CreationBlocked | Reason::FailedPods | Reason::Terminating => 300.0,
        Reason::Resources | Reason::Volume | Reason::Placement => 600.0,
        // A stalled rollout.
        Reason::Starting if problem.severity == Severity::Failing => 180.0,
        Reason::Starting | Reason::Gated => 900.0,
    }
}

/// Each problem that stands, with its place.
fn standing_problems(cases: &[Case]) -> impl Iterator<Item = (Place, &Case, &KnownProblem)> {
    cases.iter().enumerate().flat_map(|(case_index, case)| {
        let problems = case.history.problems.iter().enumerate();
        let standing = problems.filter(|(_, problem)| problem.gone.is_none());
        standing.map(move |(index, problem)| {
            let place = Place {
                case: case_index,
                problem: index,
            };
            (place, case, problem)
        })
    })
}
