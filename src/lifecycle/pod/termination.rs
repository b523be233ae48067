//! A pod's way from the request to delete it until it is gone.

use crate::lifecycle::pod::cause::Since;
use crate::lifecycle::transition::{Arrival, Emitter};
use crate::lifecycle::{Change, Deletion, Time};

/// The API rewrites a deletion as it proceeds, so this keeps what the first version said.
#[derive(Debug, Clone)]
pub struct Termination {
    pub first: Deletion,
    /// The earliest deadline of any request: a second one can shorten the grace.
    pub earliest_deadline: Time,
    /// When the request arrived, if it was seen live.
    arrived: Option<Time>,
    /// The kubelet is done with the pod, or was overruled.
    released: bool,
    shutdown_seconds: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blocker {
    Containers,
    Kubelet,
    Finalizer,
}

impl Blocker {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Containers => "containers",
            Self::Kubelet => "kubelet",
            Self::Finalizer => "finalizer",
        }
    }
}

impl Termination {
    pub fn new(first: Deletion, arrived: Option<Time>) -> Self {
        Self {
            first,
            earliest_deadline: first.deadline,
            arrived,
            released: false,
            shutdown_seconds: None,
        }
    }

    pub fn update(&mut self, deletion: Deletion) {
        self.released = deletion.grace <= 0;
        // The kubelet's closing request has no grace, and a deadline that means nothing.
        if !self.released {
            self.earliest_deadline = self.earliest_deadline.min(deletion.deadline);
        }
    }

    pub fn since(&self) -> Since {
        Since(Some(self.first.requested()))
    }

    pub fn blocker(&self, any_running: bool) -> Blocker {
        match (any_running, self.released) {
            (true, _) => Blocker::Containers,
            (false, false) => Blocker::Kubelet,
            (false, true) => Blocker::Finalizer,
        }
    }

    /// No container runs any more. There is a sample only if the deletion stopped one.
    pub fn note_stopped(&mut self, last_exit: Option<Time>, emit: &mut Emitter) {
        if self.shutdown_seconds.is_some() || self.first.grace <= 0 || last_exit.is_none() {
            return;
        }
        // The cluster's own times are free of reporting delays, and the same for every replica.
        // Where ours disagree with them, some clock is off, and arrivals are the safer measure.
        let requested = self.first.requested();
        let skewed = self
            .arrived
            .filter(|arrived| arrived.seconds_since(requested).abs() > 3.0 && emit.arrival.live);
        let (start, end) = skewed.map_or((requested, last_exit), |arrived| {
            (arrived, Some(emit.arrival.time))
        });
        let stopped_by_it = self.since().explains(last_exit)
            || (skewed.is_some() && Since(skewed).explains(last_exit));
        self.shutdown_seconds = Time::duration(Some(start), end).filter(|_| stopped_by_it);
        if let Some(seconds) = self.shutdown_seconds {
            emit.pod(last_exit, Change::Stopped { seconds });
        }
    }

    /// The seconds until the object went, and until its containers stopped.
    pub fn durations(&self, gone: Arrival) -> (Option<f64>, Option<f64>) {
        let measurable = gone.live && self.first.grace > 0;
        (
            Time::duration(
                self.arrived.or(Some(self.first.requested())),
                measurable.then_some(gone.time),
            ),
            self.shutdown_seconds,
        )
    }
}
