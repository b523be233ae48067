//! How many of an Event's occurrences are news. The kubelet repeats an Event by raising its count.

use serde::{Deserialize, Serialize};

use crate::lifecycle::model::{Arrival, Fact, PodEvent, PodInfo, fingerprint};

const MOST_PER_POD: usize = 512;

/// An Event as it reached the tracker.
#[derive(Serialize, Deserialize)]
pub struct Sighted {
    pub event: Box<PodEvent>,
    pub arrival: Arrival,
    /// It first occurred before the baseline, so its count includes history.
    pub predates_baseline: bool,
}

impl Sighted {
    pub fn concerns(&self, pod: &PodInfo) -> bool {
        let uid = self.event.pod_uid.as_ref();
        uid.is_none_or(|uid| *uid == *pod.uid || uid == pod.kubelet_uid())
    }
}

/// The last count of each of a pod's Events, least recently updated first. They stay with the
/// pod, since an Event that expired returns with its old count.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct EventCounts(Box<[(u64, u32)]>);

impl EventCounts {
    /// Remembers an Event's count, and returns how many of its occurrences are news.
    pub fn take_in(&mut self, sighted: &Sighted) -> u32 {
        let event = &sighted.event;
        let may_be_forgotten = self.0.len() == MOST_PER_POD;
        let rise = match self.update(event.key, event.count) {
            Some(before) => event.count.saturating_sub(before),
            None if sighted.predates_baseline || may_be_forgotten => match &event.fact {
                Fact::ProcessesOomKilled(report) => report.new,
                _ => 1,
            },
            None => event.count,
        };
        let news = match &event.fact {
            // The other occurrences may be any message with the reason `Failed`.
            Fact::PullFailed { .. } if event.is_combined => rise.min(1),
            // An image volume belongs to no container. It is needed once, and reported at every sync.
            Fact::Pulled { image, cached, .. } if event.container.is_none() => {
                let is_known = self.update(fingerprint(("volume", image)), 1).is_some();
                let is_first_report = !is_known && !sighted.predates_baseline;
                if !cached {
                    rise
                } else if is_first_report {
                    1
                } else {
                    0
                }
            }
            _ => rise,
        };
        if sighted.arrival.is_baseline { 0 } else { news }
    }

    /// Remembers a count, and returns the one before.
    fn update(&mut self, key: u64, count: u32) -> Option<u32> {
        let mut counts = std::mem::take(&mut self.0).into_vec();
        let position = counts.iter().position(|(known, _)| *known == key);
        let before = position.map(|position| counts.remove(position).1);
        if counts.len() == MOST_PER_POD {
            counts.remove(0);
        }
        counts.reserve_exact(1);
        counts.push((key, count.max(before.unwrap_or(0))));
        self.0 = counts.into();
        before
    }
}
