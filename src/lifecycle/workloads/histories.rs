//! What is remembered of a workload's troubles, so that they outlive its pods.
//!
//! The tracker notes here what happens between two diagnoses: a pod stops serving, or starts to.
//! The diagnosis writes the rest, and forgets a workload once nothing is wrong with it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::lifecycle::model::{
    Archive, FitPod, PodInfo, Reason, Severity, SharedCause, Text, Time, TrackedMap, UnreadyReason,
    Workload, fingerprint,
};
use crate::lifecycle::pod::record::Record;
use crate::lifecycle::pod::service::{Service, ServiceState};

/// A kubelet can report that a pod is unready this long before it says that it evicted it.
const REMOVAL_LAG_SECONDS: i64 = 120;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// Stands in for the workload's pods, and gives its series their labels.
    pub subject: Arc<PodInfo>,
    /// When a pod last stopped serving.
    pub served_until: Option<Time>,
    /// How, unless its owner is known to have done it.
    pub loss: Option<Loss>,
    /// What that pod took to become Ready.
    pub startup_seconds: Option<u16>,
    /// The lost or rebooted node that last cost it a pod.
    pub node: Option<LostWith>,
    /// Since when it has had no pod, nor a controller that wants one.
    pub empty_since: Option<Time>,
    /// The pods that should be Ready.
    pub expected_pods: usize,
    pub outage: Option<Outage>,
    pub problems: Vec<KnownProblem>,
    /// Since when its pods are not watched. Its ages stand still from then.
    pub blind_since: Option<Time>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Loss {
    /// The pod failed.
    Failure,
    /// It was evicted or preempted, or went with its node.
    Removal {
        /// From when a replacement had its time to start. `None` until there is one.
        replaced: Option<Time>,
    },
    /// It was simply deleted. That was its owner's doing if a pod of another revision follows.
    Deletion {
        /// The fingerprint of its revision.
        revision: u64,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LostWith {
    pub node: Text,
    pub time: Time,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outage {
    pub since: Time,
    /// It lasts until a pod is Ready, even if nothing fails any more.
    pub is_confirmed: bool,
    /// It seems to be over, but goes on if the workload fails again at once.
    pub pause: Option<Pause>,
    pub blame: Blame,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Pause {
    ReadySince(Time),
    /// A workload that has never served has stopped failing, and is starting.
    StartingSince(Time),
    /// Its ReplicaSets want no pod, as they also do in the middle of a Recreate rollout.
    NoneWanted,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KnownProblem {
    pub reason: Reason,
    pub severity: Severity,
    pub since: Time,
    /// When no pod had it any more. It is kept a moment, since the next pod may.
    pub gone: Option<Time>,
    pub blame: Blame,
}

/// Whose a problem or an outage is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Blame {
    /// `None` where it is the workload's own.
    pub shared_cause: Option<SharedCause>,
    /// When the diagnosis first met it.
    pub noticed: Time,
}

/// A shared cause that stands, or did until lately.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Storm {
    pub cause: SharedCause,
    /// `None` while the cause stands.
    pub aftermath: Option<Aftermath>,
    /// `None` until a victim is old enough to alert.
    pub waves: Option<Waves>,
}

/// The time in which a cause that is over keeps its victims.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Aftermath {
    /// When the cause ended, or a victim last recovered.
    pub since: Time,
    /// The fewest victims that it has had. One that comes and goes must not prolong it.
    pub victims: usize,
}

/// How often a storm has gained or lost victims.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Waves {
    pub began: Time,
    pub count: u32,
    pub victims: usize,
    pub last_change: Time,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LostNode {
    pub name: Text,
    pub since: Time,
}

#[derive(Default)]
pub struct Histories {
    by_workload: TrackedMap<History>,
    pub storms: Vec<Storm>,
    /// Those of the last diagnosis, which stand while the pods are not watched.
    pub lost_nodes: Vec<LostNode>,
}

impl History {
    pub fn new(pod: &PodInfo) -> Self {
        Self {
            subject: Arc::new(PodInfo::stand_in(pod.workload.clone(), pod.labels.clone())),
            served_until: None,
            loss: None,
            startup_seconds: None,
            node: None,
            empty_since: None,
            expected_pods: 0,
            outage: None,
            problems: Vec::new(),
            blind_since: None,
        }
    }

    /// The age stands still while there is no pod, since the workload may have been deleted.
    pub fn seconds_of(&self, outage: &Outage, now: Time) -> f64 {
        let until = self.empty_since.unwrap_or(now);
        until.seconds_since(outage.since).max(0.0)
    }

    fn note_end_of_service(&mut self, pod: &Record, ended: Time) {
        if self.served_until.is_some_and(|known| known > ended) {
            return;
        }
        let service = pod.service();
        let was_removed = service
            .removal
            .is_some_and(|removal| removal.time <= ended.plus_seconds(REMOVAL_LAG_SECONDS));
        let has_failed = pod
            .unready()
            .is_some_and(|unready| unready.reason.is_trouble());
        self.served_until = Some(ended);
        self.startup_seconds = service.startup_seconds.or(self.startup_seconds);
        self.loss = if has_failed || service.is_marked_with_node {
            Some(Loss::Failure)
        } else if was_removed {
            Some(Loss::Removal { replaced: None })
        } else {
            let revision = pod.info.revision.as_ref().map(fingerprint);
            revision.map(|revision| Loss::Deletion { revision })
        };
    }
}

impl Histories {
    pub fn get(&self, workload: &Workload) -> Option<&History> {
        self.by_workload.get(&key(workload))
    }

    pub fn all(&self) -> impl Iterator<Item = &History> {
        self.by_workload.values()
    }

    /// One that has not changed is not saved again.
    pub fn put(&mut self, history: History) {
        if self.get(&history.subject.workload) != Some(&history) {
            self.by_workload
                .insert(key(&history.subject.workload), history);
        }
    }

    pub fn forget(&mut self, workload: &Workload) {
        self.by_workload.remove(&key(workload));
    }

    /// Takes in a new version of a pod. `before` is the pod's service as it was.
    pub fn note_version(&mut self, pod: &Record, before: Service, now: Time) {
        let service = pod.service();
        if service == before || service.runs_to_completion {
            return;
        }
        match service.state {
            ServiceState::Serving => self.note_ready(&pod.info.workload, now),
            ServiceState::EndedAt(ended) => {
                let mut history = self.get_or_new(&pod.info);
                history.note_end_of_service(pod, ended);
                if let Some(lost_with) = lost_with_node(pod, ended) {
                    history.node = Some(lost_with);
                }
                self.put(history);
            }
            ServiceState::NotYet => {}
        }
    }

    /// A pod can go while it is Ready, when it is deleted by force or we were not watching.
    pub fn note_gone(&mut self, pod: &Record, now: Time) {
        if pod.is_ready() && !pod.service().runs_to_completion {
            let mut history = self.get_or_new(&pod.info);
            history.note_end_of_service(pod, now);
            self.put(history);
        }
    }

    fn note_ready(&mut self, workload: &Workload, now: Time) {
        let Some(mut history) = self.get(workload).cloned() else {
            return;
        };
        history.loss = None;
        if let Some(outage) = &mut history.outage {
            outage.pause = Some(Pause::ReadySince(now));
        }
        self.put(history);
    }

    fn get_or_new(&self, pod: &PodInfo) -> History {
        let known = self.get(&pod.workload).cloned();
        known.unwrap_or_else(|| History::new(pod))
    }

    pub fn archive<A: Archive>(&mut self, archive: &mut A) -> Result<(), A::Error> {
        archive.map("histories", &mut self.by_workload)?;
        archive.value("storms", &mut self.storms)?;
        archive.value("lost_nodes", &mut self.lost_nodes)
    }

    pub fn fit(&mut self, fit_pod: &mut FitPod) {
        self.by_workload
            .fit(|history| fit_pod(&mut history.subject));
    }
}

fn lost_with_node(pod: &Record, ended: Time) -> Option<LostWith> {
    let service = pod.service();
    let is_by_node = service.is_marked_with_node
        || service.removal.is_some_and(|removal| removal.is_by_node)
        || pod
            .unready()
            .is_some_and(|unready| unready.reason == UnreadyReason::Node);
    let node = pod.info.node.as_deref().filter(|_| is_by_node)?;
    Some(LostWith {
        node: node.clone(),
        time: ended,
    })
}

fn key(workload: &Workload) -> u64 {
    fingerprint((&workload.namespace, &workload.kind, &workload.name))
}
