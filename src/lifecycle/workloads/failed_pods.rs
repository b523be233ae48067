//! Batch work whose pods keep failing, whether or not a Job is there to give up on them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::lifecycle::model::{
    Archive, Arrival, Cause, ContainerInfo, FitPod, Outcome, PodInfo, Recent, Time, TrackedMap,
    fingerprint,
};
use crate::lifecycle::pod::record::Record;

/// Fewer are retries, which often end well.
const IN_A_ROW: usize = 3;
const WITHIN_SECONDS: f64 = 3600.0;
/// With no further failure for this long, the work is taken to have been given up.
const OVER_AFTER_SECONDS: f64 = 1800.0;
const MOST: usize = 50_000;
const SUCCESSES_REMEMBERED: usize = 10_000;

/// The failures of a workload's pods since one last succeeded.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Failures {
    /// The pod that failed last.
    pub pod: Arc<PodInfo>,
    pub exit: Option<FailedExit>,
    pub latest: Time,
    /// As many as it takes to make a row of failures, the oldest first.
    earlier: Vec<Time>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FailedExit {
    pub container: Arc<ContainerInfo>,
    pub code: Option<i32>,
    pub cause: Cause,
}

pub struct FailedPods {
    by_workload: TrackedMap<Failures>,
    /// A list gives pods in any order, so it may show a success before the failures that it ended.
    listed_successes: Recent<Time>,
}

impl Default for FailedPods {
    fn default() -> Self {
        Self {
            by_workload: TrackedMap::default(),
            listed_successes: Recent::new(SUCCESSES_REMEMBERED),
        }
    }
}

impl FailedPods {
    /// Takes in a pod that has just been seen to have ended.
    pub fn note_end(&mut self, pod: &Record, arrival: Arrival) {
        if !pod.service().runs_to_completion {
            return;
        }
        let key = fingerprint(&pod.info.workload);
        let time = end_of(pod, arrival);
        match pod.outcome() {
            Some(Outcome::Succeeded) => {
                if !arrival.is_live() {
                    let known = self.listed_successes.get(key).copied();
                    let latest = known.map_or(time, |known| known.max(time));
                    self.listed_successes.insert(key, latest);
                }
                self.forget_until(key, time);
            }
            Some(Outcome::Failed | Outcome::Deadline) => {
                let success = self.listed_successes.get(key);
                if success.is_none_or(|success| *success < time) {
                    self.add_failure(key, pod, time);
                }
            }
            // The others are the doing of a node or a kubelet.
            _ => {}
        }
    }

    fn forget_until(&mut self, key: u64, success: Time) {
        if let Some(mut failures) = self.by_workload.remove(&key)
            && failures.latest > success
        {
            failures.earlier.retain(|time| *time > success);
            self.by_workload.insert(key, failures);
        }
    }

    fn add_failure(&mut self, key: u64, pod: &Record, time: Time) {
        let mut failures = Failures {
            pod: pod.info.clone(),
            exit: failed_exit(pod),
            latest: time,
            earlier: Vec::new(),
        };
        match self.by_workload.remove(&key) {
            Some(mut known) => {
                // A tie goes by the pod's name, so that every replica names the same pod.
                if (known.latest, &known.pod.name) > (time, &pod.info.name) {
                    std::mem::swap(&mut known, &mut failures);
                }
                failures.earlier.extend(known.earlier);
                failures.earlier.push(known.latest);
                failures.earlier.sort_unstable();
                let needless = failures.earlier.len().saturating_sub(IN_A_ROW - 1);
                failures.earlier.drain(..needless);
            }
            None if self.by_workload.len() >= MOST => return,
            None => {}
        }
        self.by_workload.insert(key, failures);
    }

    /// The workloads whose pods have failed often enough, and lately enough, to be a problem.
    pub fn in_a_row(&self, now: Time) -> impl Iterator<Item = &Failures> {
        self.by_workload.values().filter(move |failures| {
            failures.earlier.len() == IN_A_ROW - 1
                && failures.latest.seconds_since(failures.earlier[0]) <= WITHIN_SECONDS
                && now.seconds_since(failures.latest) < OVER_AFTER_SECONDS
        })
    }

    pub fn retain(&mut self, is_wanted: impl Fn(&PodInfo) -> bool) {
        self.by_workload.retain(|failures| is_wanted(&failures.pod));
    }

    pub fn sweep(&mut self, now: Time) {
        self.by_workload
            .retain(|failures| now.seconds_since(failures.latest) < WITHIN_SECONDS);
    }

    pub fn archive<A: Archive>(&mut self, archive: &mut A) -> Result<(), A::Error> {
        archive.map("failed_pods", &mut self.by_workload)
    }

    pub fn fit(&mut self, fit_pod: &mut FitPod) {
        self.by_workload.fit(|failures| fit_pod(&mut failures.pod));
    }
}

fn end_of(pod: &Record, arrival: Arrival) -> Time {
    if arrival.is_live() {
        return arrival.time;
    }
    let last_exit = pod.recent_exits().filter_map(|(_, end)| end.finished).max();
    let dated = last_exit.or(pod.created());
    dated.map_or(arrival.time, |time| time.min(arrival.time))
}

fn failed_exit(pod: &Record) -> Option<FailedExit> {
    let failed = pod.recent_exits().filter(|(_, end)| end.cause.is_failure());
    let (container, end) = failed.max_by_key(|(_, end)| end.finished)?;
    Some(FailedExit {
        container: container.clone(),
        code: end.code,
        cause: end.cause,
    })
}
