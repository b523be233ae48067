//! Collects transitions, and keeps history apart from news.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Change, ContainerInfo, PodInfo, Transition};
use crate::lifecycle::model::{Sighting, Time};

/// When and how an object reached the tracker.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Arrival {
    pub time: Time,
    pub sighting: Sighting,
    /// It is history from before we began to count: remembered, but not reported.
    pub is_baseline: bool,
}

impl Arrival {
    /// For something that we conclude at `time`, and that happened at some moment before.
    pub fn inferred(time: Time) -> Self {
        Self {
            time,
            sighting: Sighting::Late,
            is_baseline: false,
        }
    }

    /// Whether `time` is also when it happened.
    pub fn is_live(self) -> bool {
        self.sighting == Sighting::Live
    }

    /// The same arrival, for something that it only implies.
    pub fn as_late(self) -> Self {
        Self {
            sighting: Sighting::Late,
            ..self
        }
    }
}

#[derive(Default)]
pub struct Output {
    /// What the tracker reports.
    pub news: Vec<Transition>,
    /// Failures that must not be counted, but that the workloads learn from.
    pub history: Vec<Transition>,
}

/// Reports the transitions of one pod at one arrival.
pub struct Emitter<'a> {
    pod: Arc<PodInfo>,
    pub arrival: Arrival,
    out: &'a mut Output,
}

impl<'a> Emitter<'a> {
    pub fn new(pod: &Arc<PodInfo>, arrival: Arrival, out: &'a mut Output) -> Self {
        Self {
            pod: pod.clone(),
            arrival,
            out,
        }
    }

    pub fn pod(&mut self, happened: Option<Time>, change: Change) {
        self.container(None, happened, change);
    }

    /// `happened` is when the API says that it did, which is used unless we saw it live.
    pub fn container(
        &mut self,
        container: Option<&Arc<ContainerInfo>>,
        happened: Option<Time>,
        change: Change,
    ) {
        let list = match change {
            Change::Explained { .. } => &mut self.out.history,
            Change::Exited(_)
            | Change::Missed { .. }
            | Change::ProcessesOomKilled { .. }
            | Change::Disrupted { .. }
            | Change::Ended { .. }
                if self.arrival.is_baseline =>
            {
                &mut self.out.history
            }
            _ if self.arrival.is_baseline => return,
            _ => &mut self.out.news,
        };
        let time = match happened {
            Some(happened) if !self.arrival.is_live() => happened,
            _ => self.arrival.time,
        };
        list.push(Transition {
            time,
            pod: self.pod.clone(),
            container: container.cloned(),
            change,
        });
    }
}
