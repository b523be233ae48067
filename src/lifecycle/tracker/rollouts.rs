//! The revisions of a workload as they stand, and whether its rollout has stalled.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Tracker;
use crate::lifecycle::model::{
    ContainerInfo, PodInfo, Text, Time, UnreadyReason, Workload, fingerprint,
};
use crate::lifecycle::pod::record::{PackedRecord, Progress, Record};
use crate::lifecycle::workloads::revisions::{KnownRevision, Lineage};

const SHORTEST_STALL_SECONDS: f64 = 180.0;
/// A new pod may take this many times as long as those of the former revision did.
const SLOWDOWN: f64 = 3.0;

#[derive(Debug, Clone)]
pub struct Rollout {
    /// Stands in for the workload's pods.
    pub subject: Arc<PodInfo>,
    pub newest: Revision,
    /// The one before, even if it has no pods left, and then any others that have.
    pub older: Vec<Revision>,
    pub stall: Option<Stall>,
}

#[derive(Debug, Clone)]
pub struct Revision {
    pub hash: Text,
    /// That of its main container. `None` until it has had a pod.
    pub image: Option<Text>,
    /// When its rollout began, or a rollback began it anew.
    pub start: Time,
    pub ready_pods: usize,
    /// Without those that have finished or are being deleted.
    pub unready_pods: usize,
    /// Its crashes, OOM kills and losses of readiness since its start.
    pub failures: u32,
    pub last_failure: Option<Time>,
}

/// The pod of the newest revision that has run longest without becoming Ready.
#[derive(Debug, Clone)]
pub struct Stall {
    pub pod: Arc<PodInfo>,
    pub container: Option<Arc<ContainerInfo>>,
    pub reason: UnreadyReason,
    pub detail: Option<Text>,
    pub seconds: f64,
}

impl Rollout {
    /// The newest, and those that still have pods.
    pub fn present_revisions(&self) -> impl Iterator<Item = &Revision> {
        let older = self.older.iter();
        let with_pods = older.filter(|it| it.ready_pods + it.unready_pods > 0);
        [&self.newest].into_iter().chain(with_pods)
    }
}

impl Tracker {
    /// The rollouts that began within 30 minutes or are not complete, by their workloads' names.
    pub fn rollouts(&self, now: Time) -> Vec<Rollout> {
        let underway: HashSet<_> = self.workloads.revisions.underway(now).collect();
        if underway.is_empty() {
            return Vec::new();
        }
        let mut pods = HashMap::<Arc<Workload>, Vec<_>>::new();
        let is_wanted = |pod: &PackedRecord| {
            pod.revision().is_some() && underway.contains(&fingerprint(&**pod.workload()))
        };
        for pod in self.store.select(is_wanted) {
            pods.entry(pod.workload().clone()).or_default().push(pod);
        }
        let mut rollouts: Vec<_> = (pods.iter())
            .filter_map(|(workload, pods)| self.rollout_among(workload, pods, now))
            .collect();
        rollouts.sort_unstable_by(|one, other| one.subject.workload.cmp(&other.subject.workload));
        rollouts
    }

    /// A workload's latest rollout, however long ago. `None` if it has no pod with a revision.
    pub fn rollout_of(&self, workload: &Workload, now: Time) -> Option<Rollout> {
        let pods = self.store.select(|pod| **pod.workload() == *workload);
        self.rollout_among(workload, &pods, now)
    }

    /// The revisions that are known of a workload, with the newest last and no pods counted.
    pub fn revisions_of(&self, workload: &Workload) -> Vec<Revision> {
        let Some(lineage) = self.workloads.revisions.of(workload) else {
            return Vec::new();
        };
        let known = lineage.revisions.iter();
        let mut revisions: Vec<_> = known.map(|known| count(lineage, known, &[])).collect();
        let newest = lineage.newest().map(|newest| &newest.hash);
        revisions.sort_by_key(|revision| Some(&revision.hash) == newest);
        revisions
    }

    fn rollout_among(
        &self,
        workload: &Workload,
        pods: &[Arc<PackedRecord>],
        now: Time,
    ) -> Option<Rollout> {
        if self.is_blind_to(&workload.namespace) {
            return None;
        }
        let lineage = self.workloads.revisions.of(workload)?;
        let newest = lineage.newest()?;
        let former = lineage.former();
        let is_new = |pod: &PackedRecord| pod.revision() == Some(&newest.hash);
        let speaker = pods.iter().max_by_key(|pod| (is_new(pod), pod.labels()))?;
        let others = lineage.revisions.iter().filter(|known| {
            known.hash != newest.hash && former.is_none_or(|former| former.hash != known.hash)
        });
        let others = others.map(|known| count(lineage, known, pods));
        let others = others.filter(|it| it.ready_pods + it.unready_pods > 0);
        // If none of its pods was ever seen, they may have been as slow.
        let stall = former
            .filter(|it| it.first_pod.is_some())
            .and_then(|former| {
                let usual = former.time_to_ready.map_or(0, |it| it.seconds());
                let limit = (SLOWDOWN * f64::from(usual)).max(SHORTEST_STALL_SECONDS);
                let waiting = pods.iter().filter(|pod| is_new(pod) && !pod.is_calm());
                let stalls = waiting.filter_map(|pod| Stall::of(&pod.unpack(), now));
                let stalls = stalls.filter(|stall| stall.seconds >= limit);
                stalls.max_by(|one, other| {
                    let by_age = one.seconds.total_cmp(&other.seconds);
                    by_age.then_with(|| other.pod.name.cmp(&one.pod.name))
                })
            });
        let former = former.map(|former| count(lineage, former, pods));
        Some(Rollout {
            subject: Arc::new(PodInfo::stand_in(
                speaker.workload().clone(),
                speaker.labels().into(),
            )),
            newest: count(lineage, newest, pods),
            older: former.into_iter().chain(others).collect(),
            stall,
        })
    }
}

fn count(lineage: &Lineage, known: &KnownRevision, pods: &[Arc<PackedRecord>]) -> Revision {
    let own = || {
        pods.iter()
            .filter(|pod| pod.revision() == Some(&known.hash))
    };
    let is_unready = |pod: &PackedRecord| !pod.is_calm() && pod.unpack().unready().is_some();
    Revision {
        hash: known.hash.clone(),
        image: known.main_container.as_ref().map(|it| it.image.clone()),
        start: lineage.start_of(known),
        ready_pods: own().filter(|pod| pod.is_ready()).count(),
        unready_pods: own().filter(|pod| is_unready(pod)).count(),
        failures: known.failures.max(known.process_kills),
        last_failure: known.last_failure,
    }
}

impl Stall {
    /// A pod that waits for a node, an image or a Secret has a reason of its own.
    fn of(pod: &Record, now: Time) -> Option<Self> {
        let unready = pod.unready()?;
        let is_running = match unready.reason {
            UnreadyReason::Starting => pod.any_running(),
            UnreadyReason::Crash => true,
            _ => false,
        };
        if !is_running || !matches!(pod.progress(), Some(Progress::Starting { .. })) {
            return None;
        }
        Some(Self {
            pod: pod.info.clone(),
            container: pod.container_to_look_at().cloned(),
            reason: unready.reason,
            detail: unready.detail().map(Text::from),
            seconds: now.seconds_since(pod.running_since()?),
        })
    }
}
