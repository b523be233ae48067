//! Counts failures by pod, container and kind, in bounded memory.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::lifecycle::{
    Cause, Change, ContainerInfo, ExitDetail, Hook, JobOutcome, LastFailure, Outcome, PodInfo,
    Recent, Refusal, SetupStep, Text, Time, Transition, UnreadyReason, Workload, fingerprint,
};
use crate::report::Selection;

const STOPPED_PODS_REMEMBERED: usize = 1_000;

/// A kind of failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mishap {
    Exit {
        code: Option<i32>,
        cause: Cause,
        detail: Option<ExitDetail>,
    },
    /// The runtime or the node agent said only after an exit that it was an OOM kill.
    LateOom {
        code: Option<i32>,
    },
    /// The node agent saw processes killed, and their container may have lived on.
    ProcessOom,
    /// The pod ended badly, with no exit to show for it.
    Pod(Outcome),
    Job(JobOutcome),
    ReadinessLost(UnreadyReason),
    /// Single probes, which a list shows in place of the losses that they led to.
    ReadinessProbe,
    Pull(&'static str),
    Setup(SetupStep),
    Hook(Hook),
    Creation(Refusal),
    /// Only a restart count proves them. Without them, a long crash loop that was seen once would
    /// look like one failure.
    MissedRuns,
}

/// Some failures of one kind, and the last of them.
#[derive(Debug, Clone)]
pub struct Occurrence {
    pub mishap: Mishap,
    pub count: u64,
    pub time: Time,
    pub pod: Arc<PodInfo>,
    pub container: Option<Arc<ContainerInfo>>,
}

impl Occurrence {
    pub fn container_name(&self) -> Option<&Text> {
        self.container.as_ref().map(|container| &container.name)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Key {
    workload: Arc<Workload>,
    container: Option<Arc<ContainerInfo>>,
    mishap: Mishap,
    node: Option<Arc<Text>>,
    /// The fingerprint of the pod's name. `None` in a row that several pods were merged into.
    pod: Option<u64>,
}

pub struct Tally {
    rows: HashMap<Key, Occurrence>,
    /// Past this many rows, older pods are merged and, if need be, older rows are forgotten.
    capacity: usize,
    pub forgotten: u64,
    /// Some failures are counted for their workload and node, and no longer for their pod.
    pub has_merged_pods: bool,
    /// The pods with an exit that says who stopped them. Their outcome would only repeat it.
    stopped_pods: Recent<()>,
}

impl Tally {
    pub fn new(capacity: usize) -> Self {
        Self {
            rows: HashMap::new(),
            capacity,
            forgotten: 0,
            has_merged_pods: false,
            stopped_pods: Recent::new(STOPPED_PODS_REMEMBERED),
        }
    }

    /// Each with the number of its failures that no other row has.
    pub fn occurrences(&self, selection: &Selection) -> impl Iterator<Item = (&Occurrence, u64)> {
        let selected = self.rows.iter().filter(|(key, row)| match key.pod {
            Some(_) => selection.admits_pod(&row.pod),
            None => selection.admits_pod(&PodInfo {
                name: Box::default(),
                ..PodInfo::clone(&row.pod)
            }),
        });
        let counted = selected.map(|(key, row)| (row, self.own_count(key, row)));
        counted.filter(|(_, count)| *count > 0)
    }

    /// Each as often as it has a row.
    pub fn workloads(&self) -> impl Iterator<Item = &Arc<Workload>> {
        self.rows.keys().map(|key| &key.workload)
    }

    /// A killed process that ended its container is in the row of that exit.
    fn own_count(&self, key: &Key, row: &Occurrence) -> u64 {
        if row.mishap != Mishap::ProcessOom {
            return row.count;
        }
        let code = Some(137);
        let on_time = Mishap::Exit {
            code,
            cause: Cause::Oom,
            detail: None,
        };
        let count_of = |mishap| {
            let exits = self.rows.get(&Key {
                mishap,
                ..key.clone()
            });
            exits.map_or(0, |exits| exits.count)
        };
        (row.count).saturating_sub(count_of(on_time) + count_of(Mishap::LateOom { code }))
    }

    pub fn record(&mut self, transition: &Transition) {
        let Some((mishap, count)) = mishap_of(&transition.change) else {
            return;
        };
        self.add(Occurrence {
            mishap,
            count: count.into(),
            time: transition.time,
            pod: transition.pod.clone(),
            container: transition.container.clone(),
        });
    }

    /// A copy that also has the last failures from before the counting began.
    pub fn with_earlier(&self, last_failures: &[LastFailure]) -> Self {
        let mut counted = HashSet::new();
        for row in self.rows.values() {
            let cause = match row.mishap {
                Mishap::Exit { cause, .. } => Some(cause),
                Mishap::LateOom { .. } => Some(Cause::Oom),
                Mishap::ProcessOom => None,
                _ => continue,
            };
            counted.insert((&row.pod.workload, row.container_name(), cause));
        }
        let mut copy = Self {
            rows: self.rows.clone(),
            forgotten: self.forgotten,
            has_merged_pods: self.has_merged_pods,
            ..Self::new(usize::MAX)
        };
        for failure in last_failures {
            let container = Some(&failure.container.name);
            let cause_of_exit = (!failure.is_of_process).then_some(failure.cause);
            if !counted.contains(&(&failure.pod.workload, container, cause_of_exit)) {
                copy.add(Occurrence {
                    mishap: cause_of_exit.map_or(Mishap::ProcessOom, |cause| Mishap::Exit {
                        code: failure.code,
                        cause,
                        detail: failure.detail,
                    }),
                    count: 1,
                    time: failure.time,
                    pod: failure.pod.clone(),
                    container: Some(failure.container.clone()),
                });
            }
        }
        copy
    }

    pub fn add(&mut self, new: Occurrence) {
        match new.mishap {
            Mishap::Exit {
                cause: Cause::Evicted | Cause::Deadline | Cause::Node,
                ..
            } => self.stopped_pods.insert(fingerprint(&*new.pod.uid), ()),
            Mishap::Pod(_) if self.stopped_pods.get(fingerprint(&*new.pod.uid)).is_some() => return,
            _ => {}
        }
        let key = Key {
            workload: new.pod.workload.clone(),
            container: new.container.clone(),
            mishap: new.mishap,
            node: new.pod.node.clone(),
            pod: Some(fingerprint(&*new.pod.name)),
        };
        self.count(key, new);
        if self.rows.len() > self.capacity {
            self.merge_older_pods();
            if self.rows.len() > self.capacity / 4 * 3 {
                self.forget_older_half();
            }
        }
    }

    fn count(&mut self, key: Key, new: Occurrence) {
        match self.rows.get_mut(&key) {
            Some(row) => {
                let count = row.count + new.count;
                if new.time >= row.time {
                    *row = new;
                }
                row.count = count;
            }
            None => {
                self.rows.insert(key, new);
            }
        }
    }

    /// Leaves a quarter of the room to the pods that failed last.
    fn merge_older_pods(&mut self) {
        let mut of_pods: Vec<_> = self.rows.extract_if(|key, _| key.pod.is_some()).collect();
        of_pods.sort_unstable_by_key(|(_, row)| Reverse(row.time));
        for (rank, (mut key, row)) in of_pods.into_iter().enumerate() {
            if rank >= self.capacity / 4 {
                key.pod = None;
                self.has_merged_pods = true;
            }
            self.count(key, row);
        }
    }

    fn forget_older_half(&mut self) {
        let half = self.rows.len() / 2;
        let mut times: Vec<_> = self.rows.values().map(|row| row.time).collect();
        let (_, median, _) = times.select_nth_unstable(half);
        let older = self.rows.extract_if(|_, row| row.time <= *median);
        self.forgotten += older.take(half).map(|(_, row)| row.count).sum::<u64>();
    }
}

/// The kind of failure that a change is, and how many it stands for.
fn mishap_of(change: &Change) -> Option<(Mishap, u32)> {
    let found = match change {
        Change::Exited(exit) if exit.is_failure() => {
            let mishap = Mishap::Exit {
                code: exit.code,
                cause: exit.cause,
                detail: exit.detail,
            };
            (mishap, 1)
        }
        Change::OomKilled(exit) => (Mishap::LateOom { code: exit.code }, 1),
        Change::ProcessesOomKilled { count, .. } => (Mishap::ProcessOom, *count),
        Change::Missed { runs, .. } => (Mishap::MissedRuns, *runs),
        Change::PullFailed { pull, reason } => (Mishap::Pull(reason), pull.count),
        Change::SetupFailed { step, count } => (Mishap::Setup(*step), *count),
        Change::HookFailed { hook, count } => (Mishap::Hook(*hook), *count),
        // A loss for any other reason follows an exit, which has its own row.
        Change::ReadinessLost {
            reason: reason @ (UnreadyReason::Probe | UnreadyReason::Gate | UnreadyReason::Node),
            ..
        } => (Mishap::ReadinessLost(*reason), 1),
        Change::Ended { outcome } if !matches!(outcome, Outcome::Succeeded | Outcome::Failed) => {
            (Mishap::Pod(*outcome), 1)
        }
        Change::CreationBlocked { reason, .. } => (Mishap::Creation(*reason), 1),
        Change::JobEnded { outcome, .. } if *outcome != JobOutcome::Succeeded => {
            (Mishap::Job(*outcome), 1)
        }
        _ => return None,
    };
    Some(found)
}
