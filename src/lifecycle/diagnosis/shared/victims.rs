//! Counts the workloads that fail for each shared cause.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::is_old_enough_to_alert;
use crate::lifecycle::diagnosis::SharedTrouble;
use crate::lifecycle::model::{Reason, Severity, SharedCause, Time};
use crate::lifecycle::workloads::histories::{History, KnownProblem};

#[derive(Default)]
pub struct Victims(BTreeMap<SharedCause, SharedTrouble>);

impl Victims {
    /// Counts a workload for each cause that it is blamed on, and for those that it has `also`:
    /// a second lost node, or a storm that began after its owner was told.
    pub(super) fn add<'a>(
        &mut self,
        history: &'a History,
        also: impl Iterator<Item = &'a SharedCause>,
        now: Time,
    ) {
        let problems = history.problems.iter().filter(|p| p.gone.is_none());
        let outage = history.outage.iter().find(|outage| outage.pause.is_none());
        let blames = problems.map(|problem| &problem.blame);
        let blames = blames.chain(outage.map(|outage| &outage.blame));
        let blamed = blames.filter_map(|blame| blame.shared_cause.as_ref());
        for cause in blamed.chain(also).collect::<BTreeSet<_>>() {
            let trouble = self.0.entry(cause.clone()).or_insert(SharedTrouble {
                cause: cause.clone(),
                workloads: 0,
                lasting_workloads: 0,
                down_seconds: None,
                waves: 0,
            });
            trouble.workloads += 1;
            let is_lasting = |problem: &KnownProblem| {
                let is_blamed = problem.blame.shared_cause.as_ref() == Some(cause);
                problem.gone.is_none()
                    && is_blamed
                    && has_an_alert(problem)
                    && is_old_enough_to_alert(problem, now)
            };
            if history.problems.iter().any(is_lasting) {
                trouble.lasting_workloads += 1;
            }
            if let Some(outage) = outage
                && let Some(blamed) = &outage.blame.shared_cause
                && blamed.kind == cause.kind
            {
                let seconds = history.seconds_of(outage, now);
                trouble.down_seconds = Some(seconds.max(trouble.down_seconds.unwrap_or(0.0)));
            }
        }
    }

    pub fn add_blamed(&mut self, history: &History, now: Time) {
        self.add(history, std::iter::empty(), now);
    }

    pub fn into_troubles(self) -> Vec<SharedTrouble> {
        let mut troubles: Vec<_> = self.0.into_values().collect();
        troubles.sort_by_key(|trouble| Reverse(trouble.workloads));
        troubles
    }
}

/// A pod that went with its node is told of by the node's alert, unless its workload is down.
fn has_an_alert(problem: &KnownProblem) -> bool {
    problem.reason != Reason::Node || problem.severity == Severity::Down
}
