//! What the node agent says in its Event about a container. The Event's count is the total.

use serde::{Deserialize, Serialize};

use crate::lifecycle::model::Time;

/// The agent writes this as JSON, in the annotation [`Self::ANNOTATION`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OomReport {
    /// How many kills the Event's version before this one lacked, for a reader that never saw it.
    pub new: u32,
    /// In bytes.
    pub memory_limit: Option<u64>,
    /// The latest kill in each of the last few runs that had one, the oldest first.
    pub runs: Vec<RunKill>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct RunKill {
    /// The restart count with which the run began.
    pub run: i32,
    /// By the node's clock, which also dates the run's end.
    pub time: Time,
}

impl OomReport {
    pub const REASON: &str = "ProcessOOMKilled";
    pub const ANNOTATION: &str = "kube-lifecycle-exporter/oom-kills";
    pub const MOST_RUNS: usize = 8;
    /// A kill a second would take three years to get here, so a higher total is not the agent's.
    pub const HIGHEST_TOTAL: u32 = 100_000_000;

    /// `None` for what no agent would write.
    pub fn read(annotation: &str, total: u32) -> Option<Self> {
        let report: Self = serde_json::from_str(annotation).ok()?;
        let is_plausible = total <= Self::HIGHEST_TOTAL
            && report.new <= total
            && report.runs.len() <= Self::MOST_RUNS
            && report.runs.iter().all(|kill| kill.time > Time::MIN);
        is_plausible.then_some(report)
    }
}
