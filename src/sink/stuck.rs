//! Finds the pods that are not getting on, for the status page and the report.

use std::cmp::Reverse;
use std::sync::Arc;

use super::span;
use crate::lifecycle::{Progress, Record, Text, Time, Tracker, is_trouble};

/// With no sign of trouble, a pod is not stuck until it has been starting for this long.
const SLOW_START_SECONDS: f64 = 60.0;

pub struct Stuck {
    pod: Arc<Record>,
    /// Since its creation, or its deadline.
    seconds: Option<f64>,
    is_stuck: bool,
}

/// The pods that are stuck, and the others that are starting or terminating; the oldest first.
pub fn stuck_and_underway(tracker: &Tracker, now: Time) -> (Vec<Stuck>, Vec<Stuck>) {
    let check = |pod: Arc<Record>| {
        let in_trouble = pod.waiting().any(|(_, reason)| is_trouble(reason));
        let (seconds, is_stuck) = match pod.progress() {
            Some(Progress::Terminating { deadline, .. }) => {
                (Some(now.seconds_since(deadline)), now > deadline)
            }
            Some(Progress::Starting { created, .. }) => {
                let age = now.seconds_since(created);
                (Some(age), in_trouble || age >= SLOW_START_SECONDS)
            }
            None => (None, in_trouble),
        };
        ((is_stuck || seconds.is_some()) && !tracker.is_blind_to(&pod)).then_some(Stuck {
            pod,
            seconds,
            is_stuck,
        })
    };
    let mut stuck: Vec<_> = tracker.pods().into_iter().filter_map(check).collect();
    stuck.sort_by_cached_key(|one| {
        (
            Reverse(one.seconds.map(|seconds| seconds as i64)),
            one.pod.info.name.clone(),
        )
    });
    stuck.into_iter().partition(|one| one.is_stuck)
}

impl Stuck {
    pub const COLUMNS: [&str; 6] = ["Namespace", "Pod", "Node", "State", "For", "Why"];

    pub fn cells(&self) -> [String; 6] {
        let trouble = self.pod.waiting().filter(|(_, reason)| is_trouble(reason));
        let trouble = trouble.map(|(container, reason)| format!("{}: {reason}", container.name));
        let (state, why) = match self.pod.progress() {
            Some(Progress::Terminating { blocker, .. }) => (
                if self.is_stuck {
                    "terminating, overdue"
                } else {
                    "terminating"
                },
                Some(format!("blocked by {}", blocker.as_str())),
            ),
            Some(Progress::Starting { phase, .. }) => {
                ("starting up", Some(format!("phase {}", phase.as_str())))
            }
            None => ("waiting", None),
        };
        let info = &self.pod.info;
        [
            info.namespace().into(),
            info.name.to_string(),
            info.node.as_deref().map_or("-", Text::as_str).into(),
            state.into(),
            self.seconds
                .filter(|seconds| *seconds > 0.0)
                .map_or("-".into(), |seconds| span(seconds.round())),
            why.into_iter()
                .chain(trouble)
                .collect::<Vec<_>>()
                .join("; "),
        ]
    }
}
