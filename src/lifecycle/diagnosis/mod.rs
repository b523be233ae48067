//! Says what is wrong with each workload. The gauges, and so the alerts and the dashboards, `status`
//! and the page all read this one answer.
//!
//! [`diagnose`] takes four steps:
//!
//! 1. `lost_nodes` finds the nodes that have stopped working under their pods.
//! 2. `findings` says what is wrong with each pod, controller and Job.
//! 3. `case` weighs a workload's findings against its history, and `outage` says if it is down.
//! 4. `shared` finds the causes that workloads have in common.
//!
//! It writes its conclusions back to the histories, so [`Rounds`] also calls it while nobody asks.

mod case;
mod census;
mod findings;
mod lost_nodes;
mod outage;
mod rollouts;
mod rounds;
mod shared;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

pub use findings::Finding;
pub use rounds::Rounds;

use crate::lifecycle::model::{
    PodInfo, Reason, Severity, SharedCause, Text, Time, UnreadyReason, Workload,
};
use crate::lifecycle::pod::record::Record;
use crate::lifecycle::pod::signs::Unready;
use crate::lifecycle::tracker::{Rollout, Tracker};
use crate::lifecycle::workloads::histories::LostNode;
use lost_nodes::LostNodes;

pub struct Diagnosis {
    /// One for each workload that has a problem or a pod under way, in the order of their names.
    pub workloads: Vec<Verdict>,
    /// Those with most victims first.
    pub shared_causes: Vec<SharedTrouble>,
    /// The lost nodes that have pods, with the seconds for which each has been lost.
    pub lost_nodes: Vec<(Text, f64)>,
    /// See [`Tracker::rollouts`].
    pub rollouts: Vec<Rollout>,
    lost: LostNodes,
}

/// What is wrong with one workload.
pub struct Verdict {
    /// Stands in for the workload's pods.
    pub subject: Arc<PodInfo>,
    pub ready_pods: usize,
    /// The pods that should be Ready.
    pub expected_pods: usize,
    pub down: Option<Down>,
    /// One for each reason, the worst first.
    pub problems: Vec<Problem>,
    /// One for each pod, controller or Job that is in trouble or under way.
    pub findings: Vec<Finding>,
    /// Its pods are not watched now. `expected_pods`, `down` and `problems` are as they were last
    /// seen, and nothing else is known.
    pub is_stale: bool,
}

impl Verdict {
    /// The one with most crashes in a row, or else the oldest.
    pub fn worst_finding(&self, problem: &Problem) -> Option<&Finding> {
        let findings = self
            .findings
            .iter()
            .filter(|it| it.reason == problem.reason);
        findings.min_by_key(|finding| (finding.severity, Reverse(finding.crash_streak)))
    }

    pub fn problem(&self, reason: Reason) -> Option<&Problem> {
        self.problems
            .iter()
            .find(|problem| problem.reason == reason)
    }
}

pub struct Down {
    pub seconds: f64,
    pub shared_cause: Option<SharedCause>,
}

/// The findings of a workload that have one reason.
pub struct Problem {
    pub severity: Severity,
    pub reason: Reason,
    pub seconds: f64,
    /// It began with the workload's latest rollout, and only that revision's pods have it.
    pub came_with_rollout: bool,
    pub shared_cause: Option<SharedCause>,
}

/// A shared cause, and how far it reaches.
pub struct SharedTrouble {
    pub cause: SharedCause,
    pub workloads: usize,
    /// Those whose problem is old enough to alert.
    pub lasting_workloads: usize,
    /// How long the victim that went down first has been down.
    pub down_seconds: Option<f64>,
    /// How often it has gained or lost lasting victims.
    pub waves: u32,
}

pub fn diagnose(tracker: &mut Tracker, now: Time) -> Diagnosis {
    let pods = census::Pods::of(tracker);
    let lost = LostNodes::find(tracker, &pods);
    let (mut cases, unwatched) = census::open_cases(tracker, &pods, &lost, now);
    let rollouts = tracker.rollouts(now);
    for case in &mut cases {
        if let Some(rollout) = rollouts::rollout_of(&case.history.subject.workload, &rollouts) {
            case.stalled_pod = rollout.stall.as_ref().map(|stall| stall.pod.clone());
            case.revision_on_trial = rollouts::revision_on_trial(rollout);
        }
        case.weigh(now);
    }

    let mut storms = tracker.histories().storms.clone();
    let setting = shared::Setting {
        tracker,
        lost: &lost,
        is_partly_blind: !unwatched.is_empty(),
        now,
    };
    let mut victims = shared::assign(&mut cases, &mut storms, &pods, setting);

    let mut workloads = Vec::with_capacity(cases.len());
    let histories = tracker.histories_mut();
    histories.storms = storms;
    for case in cases {
        if case.is_closed(now) {
            histories.forget(&case.history.subject.workload);
        } else {
            histories.put(case.history.clone());
        }
        workloads.extend(case.into_verdict(now));
    }
    let mut last_seen = None;
    for mut history in unwatched {
        let blind_since = *history.blind_since.get_or_insert(now);
        last_seen = last_seen.max(Some(blind_since));
        victims.add_blamed(&history, blind_since);
        workloads.extend(case::stale_verdict(&history, blind_since));
        histories.put(history);
    }
    workloads.sort_unstable_by(|one, other| one.subject.workload.cmp(&other.subject.workload));

    let lost_nodes = match last_seen {
        Some(last_seen) if pods.is_empty() => ages(&histories.lost_nodes, last_seen),
        _ => {
            histories.lost_nodes = lost.with_pods();
            ages(&histories.lost_nodes, now)
        }
    };
    rollouts::mark_problems(&mut workloads, &rollouts, now);
    let mut shared_causes = victims.into_troubles();
    shared::follow_victims(&mut shared_causes, &mut histories.storms, now);
    Diagnosis {
        workloads,
        rollouts,
        shared_causes,
        lost_nodes,
        lost,
    }
}

fn ages(nodes: &[LostNode], now: Time) -> Vec<(Text, f64)> {
    let age = |node: &LostNode| (node.name.clone(), now.seconds_since(node.since).max(0.0));
    nodes.iter().map(age).collect()
}

impl Diagnosis {
    pub fn problem(&self, workload: &Workload, reason: Reason) -> Option<&Problem> {
        let by_name = |verdict: &Verdict| (*verdict.subject.workload).cmp(workload);
        let index = self.workloads.binary_search_by(by_name).ok()?;
        self.workloads[index].problem(reason)
    }

    /// Why a pod is not Ready. Its own status cannot tell that its node is lost.
    pub fn why_unready(&self, pod: &Record) -> Option<Unready> {
        why_unready(pod, &self.lost)
    }

    /// Keeps only what concerns the wanted pods.
    pub fn retain(&mut self, is_wanted: impl Fn(&PodInfo) -> bool) {
        self.rollouts.retain(|rollout| is_wanted(&rollout.subject));
        let mut reasons = HashMap::<Arc<Workload>, Vec<Reason>>::new();
        for verdict in &self.workloads {
            for finding in &verdict.findings {
                if is_wanted(finding.pod.as_ref().unwrap_or(&verdict.subject)) {
                    let of_workload = reasons.entry(verdict.subject.workload.clone());
                    of_workload.or_default().push(finding.reason);
                }
            }
        }
        self.workloads.retain_mut(|verdict| {
            let Some(reasons) = reasons.get(&verdict.subject.workload) else {
                return false;
            };
            verdict
                .problems
                .retain(|problem| reasons.contains(&problem.reason));
            true
        });
    }
}

fn why_unready(pod: &Record, lost: &LostNodes) -> Option<Unready> {
    let unready = pod.unready()?;
    Some(match lost.since_for(&pod.info) {
        Some(lost_since) if unready.reason == UnreadyReason::Starting => {
            Unready::for_lost_node(unready.since.max(lost_since))
        }
        _ => unready.clone(),
    })
}
