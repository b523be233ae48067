//! The live state that `serve` and `tail` share: the tracker and the health of its watches.

use std::time::{Duration, Instant};

use tokio::sync::mpsc;
use tokio::time::{Interval, MissedTickBehavior};

use crate::lifecycle::diagnosis::Rounds;
use crate::lifecycle::{self, Observation, Resource, Text, Time, Tracker, Transition, WatchSignal};
use crate::metrics::Health;
use crate::source::{self, Message, Positions, Sender};

/// How many observations a source may be ahead of the counting.
const BACKLOG: usize = 256;
const TICK: Duration = Duration::from_millis(250);
const EVENTS_WAIT: Duration = Duration::from_secs(3);

pub struct Engine {
    pub tracker: Tracker,
    pub health: Health,
    /// Where each watch stood when it showed the tracker its last object.
    pub positions: Positions,
    pub rounds: Rounds,
    messages: mpsc::Receiver<Message>,
    ticks: Interval,
    pods_listed: Option<Instant>,
}

impl Engine {
    pub fn new(options: lifecycle::Options, health: Health) -> (Self, Sender) {
        let (sender, messages) = mpsc::channel(BACKLOG);
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        (
            Self {
                tracker: Tracker::new(options),
                health,
                positions: Positions::default(),
                messages,
                ticks,
                rounds: Rounds::default(),
                pods_listed: None,
            },
            sender,
        )
    }

    /// Whether the baseline is in. Only pods are essential, but a pull that happens before the
    /// Events are listed is not counted, so those get a moment too.
    pub fn is_ready(&mut self) -> bool {
        self.health.is_settled(Resource::Pods)
            && (self.health.is_settled(Resource::Events)
                || self.pods_listed.get_or_insert_with(Instant::now).elapsed() > EVENTS_WAIT)
    }

    /// Takes in one message, or lets one tick pass. Nothing is lost if this is cancelled.
    pub async fn step(&mut self) -> Vec<Transition> {
        self.step_showing(|_, _| {}).await
    }

    /// Steps until the baseline is in, and shows its objects to `see`. What they tell of the past is
    /// no news to our own tracker.
    pub async fn show_baseline(&mut self, mut see: impl FnMut(Time, &Observation)) {
        while !self.is_ready() {
            self.step_showing(&mut see).await;
        }
    }

    async fn step_showing(&mut self, mut see: impl FnMut(Time, &Observation)) -> Vec<Transition> {
        let message = tokio::select! {
            Some(message) = self.messages.recv() => message,
            _ = self.ticks.tick() => return self.tick(source::now()),
        };
        if let Message::Observed(time, observation)
        | Message::Advanced {
            observed: Some((time, observation)),
            ..
        } = &message
            && !matches!(observation, Observation::Watch { .. })
        {
            see(*time, observation);
        }
        match message {
            Message::Observed(time, observation) => return self.observe(time, observation),
            Message::Advanced {
                resource,
                scope,
                version,
                observed,
            } => {
                self.positions.set(resource, scope, version);
                if let Some((time, observation)) = observed {
                    return self.observe(time, observation);
                }
            }
            Message::Failed {
                resource,
                scope,
                reason,
            } => self.health.fail(resource, scope, reason),
            Message::Refused {
                resource,
                scope,
                reason,
            } => return self.do_without(resource, scope, reason),
            Message::Unreadable(resource) => self.health.skip(resource, 1),
        }
        Vec::new()
    }

    /// With many namespaces, the log tells only of the first that lacks a right.
    fn do_without(&mut self, resource: Resource, scope: Text, reason: String) -> Vec<Transition> {
        if self.health.refusals().all(|(other, _)| other != resource) {
            tracing::warn!("{reason}");
        }
        self.health.refuse(resource, scope.clone(), reason);
        self.positions.set(resource, scope.clone(), None);
        let refused = Observation::Watch {
            resource,
            scope,
            signal: WatchSignal::Refused,
        };
        self.tracker.observe(source::now(), refused)
    }

    fn tick(&mut self, now: Time) -> Vec<Transition> {
        let transitions = self.tracker.tick(now);
        self.rounds.tick(&mut self.tracker, now);
        transitions
    }

    fn observe(&mut self, time: Time, observation: Observation) -> Vec<Transition> {
        if let Observation::Watch {
            resource,
            scope,
            signal,
        } = &observation
        {
            self.health.signal(*resource, scope, *signal);
        }
        self.tracker.observe(time, observation)
    }
}
