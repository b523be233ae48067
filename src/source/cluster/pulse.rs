//! Notices that the process stood still, as under SIGSTOP, a frozen cgroup or a blocked output.
//! What it reads next has been waiting in the socket, so its time of arrival says nothing.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_millis(500);
/// A longer gap between two beats is a standstill.
const LONGEST_GAP: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Pulse(Mutex<State>);

#[derive(Default)]
struct State {
    last_beat: Option<Instant>,
    standstill_ended: Option<Instant>,
}

impl Pulse {
    /// Notes that the process runs, and gives the moment at which its last standstill ended.
    pub fn beat(&self, now: Instant) -> Option<Instant> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if state.last_beat.is_some_and(|last| now - last > LONGEST_GAP) {
            state.standstill_ended = Some(now);
        }
        state.last_beat = Some(now);
        state.standstill_ended
    }

    pub async fn keep_beating(&self) -> ! {
        loop {
            self.beat(Instant::now());
            tokio::time::sleep(INTERVAL).await;
        }
    }
}
