//! Tallies failures by workload, for the status page and the report.

use std::collections::HashMap;
use std::sync::Arc;

use crate::lifecycle::{Cause, Change, Outcome, PodInfo, Text, Time, Transition, Workload};

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Key {
    workload: Arc<Workload>,
    container: Option<Text>,
    code: Option<i32>,
    cause: String,
}

#[derive(Debug, Clone)]
pub struct Failure {
    key: Key,
    pub count: u64,
    pub last: Time,
    pub last_pod: Arc<PodInfo>,
}

impl Failure {
    pub const COLUMNS: [&str; 9] = [
        "Count",
        "Namespace",
        "Workload",
        "Container",
        "Code",
        "Cause",
        "Last pod",
        "Node",
        "Last seen",
    ];

    pub fn cells(&self) -> [String; 9] {
        let Key {
            workload,
            container,
            code,
            cause,
        } = &self.key;
        [
            self.count.to_string(),
            workload.namespace.to_string(),
            workload.to_string(),
            container.as_deref().unwrap_or("-").into(),
            code.map_or("-".into(), |code| code.to_string()),
            cause.clone(),
            self.last_pod.name.to_string(),
            self.last_pod
                .node
                .as_deref()
                .map_or("-", Text::as_str)
                .into(),
            format!("{:.0}", self.last),
        ]
    }
}

pub struct Failures {
    tally: HashMap<Key, Failure>,
    /// Past this many rows, the half that failed longest ago is forgotten.
    capacity: usize,
    pub forgotten: u64,
}

impl Failures {
    pub fn new(capacity: usize) -> Self {
        Self {
            tally: HashMap::new(),
            capacity,
            forgotten: 0,
        }
    }

    pub fn record(&mut self, transition: &Transition) {
        let (code, cause, count) = match &transition.change {
            Change::Exited(exit) if exit.cause.is_failure() => {
                (exit.code, exit.cause.as_str().into(), 1)
            }
            Change::OomKilled(exit) => (
                exit.code,
                format!("{} (reported late)", Cause::Oom.as_str()),
                1,
            ),
            // Else a long crash loop that was seen once would rank as one failure.
            Change::Missed { runs, .. } => (None, "unknown (missed runs)".into(), *runs),
            Change::PullFailed { pull, reason } => {
                (None, format!("pull failed: {reason}"), pull.count)
            }
            // Such a pod has no exit to show for it.
            Change::Ended {
                outcome: Outcome::Rejected,
            } => (None, "pod rejected".into(), 1),
            _ => return,
        };
        let container = transition
            .container
            .as_ref()
            .map(|container| container.name.clone());
        let key = Key {
            workload: transition.pod.workload.clone(),
            container,
            code,
            cause,
        };
        let (last, last_pod) = (transition.time, transition.pod.clone());
        let failure = self.tally.entry(key.clone()).or_insert(Failure {
            key,
            count: 0,
            last,
            last_pod: last_pod.clone(),
        });
        failure.count += u64::from(count);
        if last >= failure.last {
            (failure.last, failure.last_pod) = (last, last_pod);
        }
        if self.tally.len() > self.capacity {
            let mut times: Vec<_> = self.tally.values().map(|failure| failure.last).collect();
            let median = *times.select_nth_unstable(self.capacity / 2).1;
            let oldest = self
                .tally
                .extract_if(|_, failure| failure.last <= median)
                .take(self.capacity / 2);
            self.forgotten += oldest.map(|(_, failure)| failure.count).sum::<u64>();
        }
    }

    /// The most frequent first.
    pub fn ranked(&self) -> Vec<&Failure> {
        let mut failures: Vec<_> = self.tally.values().collect();
        failures.sort_by_key(|failure| (std::cmp::Reverse(failure.count), &failure.key));
        failures
    }
}
