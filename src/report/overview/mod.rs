//! What is wrong now and what failed lately, worst first. `status`, `replay` and the status page
//! each show an [`Overview`] in their own way, and its JSON field names are a public contract.

mod failures;
mod nodes;
mod pods;
mod problem;
mod ranking;
mod shared;
mod survey;
mod tally;
mod why;

use std::sync::Arc;

use serde::{Serialize, Serializer};

pub use failures::Failure;
pub use nodes::Node;
pub use pods::{Listed, Pod};
pub use problem::Problem;
pub use ranking::Grouping;
pub use shared::Shared;
pub use survey::Survey;
pub use tally::Tally;

use super::{Selection, counted};
use crate::lifecycle::diagnosis::{Diagnosis, Finding, Verdict, diagnose};
use crate::lifecycle::{LastFailure, PackedRecord, Severity, Text, Time, Tracker};
use tally::{Mishap, Occurrence};

/// The diagnosis, with a copy of the tracker's state. It can be looked through on another thread.
pub struct Situation {
    pub now: Time,
    /// Without those whose watch is down, which may have changed.
    pods: Vec<Arc<PackedRecord>>,
    /// See [`Tracker::unreadable_pods`].
    unreadable_pods: Vec<Text>,
    diagnosis: Diagnosis,
    last_failures: Vec<LastFailure>,
}

impl Situation {
    pub fn of(tracker: &mut Tracker, now: Time) -> Self {
        let mut pods = tracker.packed_pods();
        pods.retain(|pod| !tracker.is_blind_to(pod.namespace()));
        Self {
            now,
            pods,
            unreadable_pods: tracker.unreadable_pods().cloned().collect(),
            diagnosis: diagnose(tracker, now),
            last_failures: (tracker.last_failures(now))
                .chain(tracker.last_process_kills(now))
                .cloned()
                .collect(),
        }
    }

    pub fn pods(&self) -> &[Arc<PackedRecord>] {
        &self.pods
    }

    pub fn diagnosis(&self) -> &Diagnosis {
        &self.diagnosis
    }

    pub fn last_failures(&self) -> &[LastFailure] {
        &self.last_failures
    }

    pub fn selected_pods(&self, selection: &Selection) -> impl Iterator<Item = &PackedRecord> {
        let pods = self.pods.iter().map(Arc::as_ref);
        pods.filter(|pod| selection.admits_packed(pod))
    }

    /// A sentence, if pods that may be selected made no sense. Only their namespaces are known.
    pub fn unreadable_among(&self, selection: &Selection) -> Option<String> {
        let may_be_selected = |it: &&Text| it.is_empty() || selection.admits_namespace(it);
        let count = self.unreadable_pods.iter().filter(may_be_selected).count();
        let pods = counted(count, "pod");
        (count > 0)
            .then(|| format!("The state of {pods} could not be read. The log names the field."))
    }

    /// One for each selected pod, controller or Job that is in trouble or under way.
    pub fn findings(&self, selection: &Selection) -> impl Iterator<Item = (&Verdict, &Finding)> {
        let all = self.diagnosis.workloads.iter().flat_map(|verdict| {
            let findings = verdict.findings.iter();
            findings.map(move |finding| (verdict, finding))
        });
        all.filter(|(verdict, finding)| {
            selection.admits_pod(finding.pod.as_ref().unwrap_or(&verdict.subject))
        })
    }
}

#[derive(Serialize)]
pub struct Overview<'a> {
    #[serde(serialize_with = "rfc3339")]
    pub time: Time,
    /// How many pods were looked at.
    pub pods: usize,
    pub shared_causes: Vec<Shared<'a>>,
    pub problems: Vec<Problem<'a>>,
    /// The pods that are starting or terminating, and not yet late.
    #[serde(skip)]
    pub underway: Vec<Problem<'a>>,
    pub failures: Vec<Failure<'a>>,
    pub nodes: Vec<Node<'a>>,
}

impl<'a> Overview<'a> {
    pub fn new(
        situation: &'a Situation,
        tally: &'a Tally,
        selection: &Selection,
        grouping: Grouping,
    ) -> Self {
        let (underway, troubles): (Vec<_>, Vec<_>) = situation
            .findings(selection)
            .partition(|(_, finding)| finding.severity == Severity::Underway);
        // A row is large and there may be one for every pod, so each reader makes them as it goes.
        let row = |&(verdict, finding): &_| Problem::new(verdict, finding, situation.now);
        Self {
            time: situation.now,
            pods: situation.selected_pods(selection).count(),
            shared_causes: shared::select(
                &situation.diagnosis,
                troubles.iter().map(row),
                selection,
            ),
            nodes: nodes::rank(&troubles, tally, selection),
            problems: ranking::rank(troubles.iter().map(row), grouping),
            underway: ranking::rank(underway.iter().map(row), grouping),
            failures: failures::rank(tally, selection, situation.now),
        }
    }
}

pub fn rfc3339<S: Serializer>(time: &Time, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("{time:.0}"))
}
