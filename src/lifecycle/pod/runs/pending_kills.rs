//! The `Killing` Events of one container whose exits are still to be seen.

use serde::{Deserialize, Serialize};

use crate::lifecycle::Time;
use crate::lifecycle::events::message::Kill;

/// The kubelet's own limit on Events lets fewer through in the longest gap that is replayed.
const MOST: usize = 32;

/// The oldest first. There are several when the Events of a gap are replayed before its pods.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PendingKills(Vec<(Kill, Time)>);

impl PendingKills {
    pub fn add(&mut self, kill: Kill, time: Time) {
        let place = self.0.partition_point(|(_, known)| *known <= time);
        self.0.insert(place, (kill, time));
        if self.0.len() > MOST {
            self.0.remove(0);
        }
    }

    /// Uses up the kills that came before a run's end, and returns the latest of them.
    pub fn take(&mut self, came_before_the_end: impl Fn(Time) -> bool) -> Option<(Kill, Time)> {
        let count = self
            .0
            .partition_point(|(_, time)| came_before_the_end(*time));
        self.0.drain(..count).next_back()
    }
}
