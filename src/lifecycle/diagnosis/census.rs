//! Goes over the pods, and opens a case for each workload that is not simply well.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::case::Case;
use super::findings::{Finding, LOOPING_STREAK};
use super::lost_nodes::LostNodes;
use crate::lifecycle::model::{PodInfo, Reason, Text, Time, Workload};
use crate::lifecycle::pod::record::PackedRecord;
use crate::lifecycle::tracker::Tracker;
use crate::lifecycle::workloads::histories::History;

/// The pods whose watch is up, without those that have finished.
pub struct Pods {
    /// Ready, and with no crash that may still count. Nearly all are.
    settled: Vec<Arc<PackedRecord>>,
    unsettled: Vec<Arc<PackedRecord>>,
    nodes_of_settled: OnceCell<HashSet<Arc<Text>>>,
}

impl Pods {
    pub fn of(tracker: &Tracker) -> Self {
        let mut pods = tracker.packed_pods();
        pods.retain(|pod| {
            let has_finished = pod.is_calm() && !pod.is_ready();
            !has_finished && !tracker.is_blind_to(pod.namespace())
        });
        let unsettled = pods.extract_if(.., |pod| !pod.is_calm()).collect();
        Self {
            settled: pods,
            unsettled,
            nodes_of_settled: OnceCell::new(),
        }
    }

    pub fn unsettled(&self) -> impl Iterator<Item = &PackedRecord> {
        self.unsettled.iter().map(Arc::as_ref)
    }

    pub fn is_empty(&self) -> bool {
        self.settled.is_empty() && self.unsettled.is_empty()
    }

    pub fn has_settled_pod_on(&self, node: &Text) -> bool {
        let nodes = self.nodes_of_settled.get_or_init(|| {
            let nodes = self.settled.iter().filter_map(|pod| pod.node().cloned());
            nodes.collect()
        });
        nodes.contains(node)
    }

    pub fn count_workloads(&self) -> usize {
        let pods = self.settled.iter().chain(&self.unsettled);
        pods.map(|pod| pod.workload()).collect::<HashSet<_>>().len()
    }
}

struct Cases<'a> {
    tracker: &'a Tracker,
    by_workload: HashMap<Arc<Workload>, Case>,
}

impl Cases<'_> {
    fn of(&mut self, pod: &PodInfo) -> &mut Case {
        let tracker = self.tracker;
        let entry = self.by_workload.entry(pod.workload.clone());
        entry.or_insert_with(|| {
            let history = tracker.histories().get(&pod.workload).cloned();
            let history = history.unwrap_or_else(|| History::new(pod));
            Case::new(history, tracker.wanted_pods(&pod.workload))
        })
    }
}

/// Also returns the histories of the workloads whose pods are not watched now.
pub fn open_cases(
    tracker: &Tracker,
    pods: &Pods,
    lost: &LostNodes,
    now: Time,
) -> (Vec<Case>, Vec<History>) {
    let mut cases = Cases {
        tracker,
        by_workload: HashMap::new(),
    };
    for pod in pods.unsettled().map(PackedRecord::unpack) {
        let finding = Finding::of_pod(&pod, lost, now);
        let case = cases.of(&pod.info);
        case.add_pod(&pod, finding);
        case.has_crash_loop |= pod
            .crash_streaks(now)
            .any(|(_, crashes)| crashes >= LOOPING_STREAK);
    }
    for (pod, container, crashes) in tracker.streaks_between_pods(now) {
        let finding = Finding::between_pods(pod, container, crashes, now);
        if finding.is_looping() {
            cases.of(pod).loops_between_pods.push(finding);
        }
    }
    for blocked in tracker.blocked_controllers(now) {
        let finding = Finding::of_blocked(&blocked);
        cases.of(&blocked.subject).add(&blocked.subject, finding);
    }
    for (job, cause) in tracker.failed_jobs(now) {
        if !tracker.is_blind_to(job.subject.namespace()) {
            let finding = Finding::of_failed_job(job, cause);
            cases.of(&job.subject).add(&job.subject, finding);
        }
    }
    for failures in tracker.failed_pods(now) {
        if !tracker.is_blind_to(failures.pod.namespace()) {
            let case = cases.of(&failures.pod);
            // A Job that has given up says the same, and more.
            if case.findings_of(Reason::JobFailed).next().is_none() {
                case.add(&failures.pod, Finding::of_failed_pods(failures));
            }
        }
    }

    let mut unwatched = Vec::new();
    for history in tracker.histories().all() {
        if tracker.is_blind_to(history.subject.namespace()) {
            unwatched.push(history.clone());
        } else {
            cases.of(&history.subject);
        }
    }

    let mut cases = cases.by_workload;
    if !cases.is_empty() {
        for pod in &pods.settled {
            if let Some(case) = cases.get_mut(pod.workload()) {
                case.add_settled_pod(pod);
            }
        }
    }
    (cases.into_values().collect(), unwatched)
}
