//! How the clocks of the API server and the nodes stand to ours.

use serde::{Deserialize, Serialize};

use crate::lifecycle::{Pod, Time};

/// The seconds by which clocks that agree can seem to differ: the cluster's times are whole
/// seconds, and the kubelet takes a moment to notice a change.
pub const TOLERANCE: f64 = 3.0;

/// The usual seconds from the API server's time of a change to our time of its arrival.
///
/// A change that arrives late shows either a delay or a clock that is off. A delay passes, so a
/// greater lag is believed only when it shows again some time later.
#[derive(Debug, Default)]
pub struct ApiClock {
    lag: f64,
    /// A greater lag that is not believed yet, and when it was seen.
    doubted: Option<(f64, Time)>,
}

impl ApiClock {
    pub fn lag(&self) -> f64 {
        self.lag
    }

    /// Takes in a change that the API server dated, and that arrived live.
    pub fn compare(&mut self, dated: Time, arrived: Time) {
        let lag = arrived.seconds_since(dated);
        if lag <= self.lag + TOLERANCE {
            self.doubted = None;
            if lag < self.lag - TOLERANCE {
                self.lag = if lag.abs() <= TOLERANCE { 0.0 } else { lag };
            }
            return;
        }
        match self.doubted {
            Some((doubted, seen)) if (lag - doubted).abs() <= TOLERANCE => {
                if arrived.seconds_since(seen) > TOLERANCE {
                    self.lag = lag.min(doubted);
                    self.doubted = None;
                }
            }
            _ => self.doubted = Some((lag, arrived)),
        }
    }
}

/// What one pod's life has shown of its node's clock.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeClock {
    #[default]
    Unmeasured,
    /// At least, it is not behind.
    Agrees,
    SeemsBehind,
}

impl NodeClock {
    /// Takes in the start of a container, which arrived `lateness` seconds after its own time.
    pub fn compare(&mut self, lateness: f64) {
        if lateness < TOLERANCE {
            *self = Self::Agrees;
        } else if *self == Self::Unmeasured {
            *self = Self::SeemsBehind;
        }
    }

    pub fn observe(&mut self, pod: &Pod) {
        if *self == Self::Unmeasured && pod.predates_itself() {
            *self = Self::SeemsBehind;
        }
    }
}
