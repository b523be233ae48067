//! The latest failed exit of each container of a workload, for each cause, and its latest
//! process that was OOM-killed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::lifecycle::model::{
    Archive, Cause, Change, ContainerInfo, Exit, ExitDetail, FitPod, PodInfo, Time, TrackedMap,
    Transition, fingerprint,
};

/// Past this many, the older half is forgotten.
const MOST: usize = 100_000;
/// An exit that is reported live, yet is dated this long ago, shows a wrong clock on its node.
const LONGEST_REPORTING_SECONDS: i64 = 300;
const PROCESS: &str = "process";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LastFailure {
    pub pod: Arc<PodInfo>,
    pub container: Arc<ContainerInfo>,
    pub cause: Cause,
    pub code: Option<i32>,
    pub detail: Option<ExitDetail>,
    /// For an OOM kill, in bytes; 0 if there was none.
    pub memory_limit: Option<u64>,
    pub time: Time,
    /// It is no exit: the node agent saw a process killed, and the container may have lived on.
    #[serde(default)]
    pub is_of_process: bool,
}

#[derive(Default)]
pub struct LastFailures(TrackedMap<LastFailure>);

impl LastFailures {
    pub fn note(&mut self, transition: &Transition, now: Time) {
        let Some(container) = &transition.container else {
            return;
        };
        let exit = match &transition.change {
            Change::Exited(exit) | Change::OomKilled(exit) => exit,
            Change::Explained { exit, was } => {
                self.withdraw(&transition.pod, container, *was, exit);
                exit
            }
            Change::ProcessesOomKilled {
                memory_limit, time, ..
            } => {
                return self.keep_if_latest(LastFailure {
                    pod: transition.pod.clone(),
                    container: container.clone(),
                    cause: Cause::Oom,
                    code: None,
                    detail: None,
                    memory_limit: Some(memory_limit.unwrap_or(0)),
                    time: time_of(*time, transition.time).min(now),
                    is_of_process: true,
                });
            }
            _ => return,
        };
        if !exit.is_failure() {
            return;
        }
        self.keep_if_latest(LastFailure {
            pod: transition.pod.clone(),
            container: container.clone(),
            cause: exit.cause,
            code: exit.code,
            detail: exit.detail,
            memory_limit: (exit.cause == Cause::Oom).then(|| exit.memory_limit.unwrap_or(0)),
            time: time_of(exit.finished, transition.time).min(now),
            is_of_process: false,
        });
    }

    fn keep_if_latest(&mut self, failure: LastFailure) {
        let kind = if failure.is_of_process {
            PROCESS
        } else {
            failure.cause.as_str()
        };
        let key = key(&failure.pod, &failure.container, kind);
        // A tie goes by the pod's name, so that every replica names the same pod.
        let is_latest = |known: &LastFailure| {
            (failure.time, &failure.pod.name) >= (known.time, &known.pod.name)
        };
        if self.0.get(&key).is_none_or(is_latest) {
            self.0.insert(key, failure);
        }
        if self.0.len() > MOST {
            let mut times: Vec<_> = self.0.values().map(|failure| failure.time).collect();
            let (_, median, _) = times.select_nth_unstable(MOST / 2);
            self.sweep(*median);
        }
    }

    /// The exits.
    pub fn after(&self, horizon: Time) -> impl Iterator<Item = &LastFailure> {
        let failures = self.0.values();
        failures.filter(move |failure| failure.time > horizon && !failure.is_of_process)
    }

    pub fn process_kills_after(&self, horizon: Time) -> impl Iterator<Item = &LastFailure> {
        let failures = self.0.values();
        failures.filter(move |failure| failure.time > horizon && failure.is_of_process)
    }

    /// The limit at an OOM kill, unless its container has had a later kill of the other kind.
    pub fn latest_memory_limit(&self, kill: &LastFailure) -> Option<u64> {
        let limit = kill.memory_limit?;
        let other_kind = if kill.is_of_process {
            Cause::Oom.as_str()
        } else {
            PROCESS
        };
        let other = self.0.get(&key(&kill.pod, &kill.container, other_kind));
        // The agent can fail to read the limit of a container that is gone.
        let is_outdated = other.is_some_and(|it| it.time > kill.time && it.memory_limit != Some(0));
        (!is_outdated).then_some(limit)
    }

    pub fn retain(&mut self, is_wanted: impl Fn(&PodInfo) -> bool) {
        self.0.retain(|failure| is_wanted(&failure.pod));
    }

    pub fn sweep(&mut self, horizon: Time) {
        self.0.retain(|failure| failure.time > horizon);
    }

    /// Takes back an exit that turns out to have had another cause.
    fn withdraw(&mut self, pod: &PodInfo, container: &ContainerInfo, was: Cause, exit: &Exit) {
        let key = key(pod, container, was.as_str());
        let is_that_exit = |known: &LastFailure| {
            known.pod.uid == pod.uid
                && known.code == exit.code
                && exit.finished.is_some_and(|it| known.time <= it)
        };
        if self.0.get(&key).is_some_and(is_that_exit) {
            self.0.remove(&key);
        }
    }

    pub fn archive<A: Archive>(&mut self, archive: &mut A) -> Result<(), A::Error> {
        archive.map("last_failures", &mut self.0)
    }

    pub fn fit(&mut self, fit_pod: &mut FitPod) {
        self.0.fit(|failure| fit_pod(&mut failure.pod));
    }
}

/// The node's own time, which every replica sees alike, unless that is plainly wrong.
fn time_of(happened: Option<Time>, reported: Time) -> Time {
    let earliest = reported.plus_seconds(-LONGEST_REPORTING_SECONDS);
    happened
        .filter(|happened| *happened >= earliest)
        .unwrap_or(reported)
}

/// `kind` is a cause, or [`PROCESS`].
fn key(pod: &PodInfo, container: &ContainerInfo, kind: &str) -> u64 {
    let workload = &pod.workload;
    let labels = pod.labels.join("\n");
    fingerprint((
        &workload.namespace,
        &workload.kind,
        &workload.name,
        labels,
        &container.name,
        kind,
    ))
}
