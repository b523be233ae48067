//! When to diagnose though nobody asks, so that the answer does not depend on how often they do.

use super::diagnose;
use crate::lifecycle::model::Time;
use crate::lifecycle::tracker::Tracker;

const EVERY_SECONDS: i64 = 10;

/// A round looks at every pod. Hours of a large cluster are replayed in seconds, so there a round
/// waits until one observation for every so many pods has come.
const PODS_PER_OBSERVATION: usize = 20;
const PODS_OF_A_SMALL_CLUSTER: usize = 5_000;

#[derive(Default)]
pub struct Rounds {
    due: Option<Time>,
    observations: usize,
    pods_at_last_round: usize,
}

impl Rounds {
    /// Call it as real time passes.
    pub fn tick(&mut self, tracker: &mut Tracker, now: Time) {
        // Our clock can step back.
        let is_near = |due: Time| now < due && due <= now.plus_seconds(EVERY_SECONDS);
        if !self.due.is_some_and(is_near) {
            self.due = Some(now.plus_seconds(EVERY_SECONDS));
            diagnose(tracker, now);
        }
    }

    /// A diagnosis that someone asked for serves as a round. One more, while theirs is still being
    /// read, would take as much memory again.
    pub fn note_diagnosis(&mut self, time: Time) {
        self.due = self.due.max(Some(time.plus_seconds(EVERY_SECONDS)));
    }

    /// Call it before each observation of a file, with that observation's time.
    pub fn catch_up(&mut self, tracker: &mut Tracker, time: Time) {
        self.observations += 1;
        let due = *self.due.get_or_insert(time.plus_seconds(EVERY_SECONDS));
        if time < due {
            return;
        }
        let pods = self.pods_at_last_round;
        let is_affordable =
            pods <= PODS_OF_A_SMALL_CLUSTER || self.observations * PODS_PER_OBSERVATION >= pods;
        if !is_affordable {
            return;
        }
        diagnose(tracker, due);
        // Time alone changes the answer, as when a replacement has used up its time to start.
        if time > due.plus_seconds(EVERY_SECONDS) {
            diagnose(tracker, time);
        }
        self.due = Some(time.plus_seconds(EVERY_SECONDS));
        self.observations = 0;
        self.pods_at_last_round = tracker.pod_count();
    }
}
