//! Puts what one watch sees into messages, each with the position that it leads to.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use tracing::{info, warn};

use crate::lifecycle::{Observation, Resource, Sighting, Text, Time, WatchSignal};
use crate::source::cluster::Purpose;
use crate::source::cluster::request::Target;
use crate::source::wire::InvalidField;
use crate::source::wire::answer::Versioned;
use crate::source::{Message, Namespaces};

/// After an outage, what arrives this soon is backlog.
const BACKLOG: Duration = Duration::from_secs(1);

/// One moment on both clocks: the steady one for our pauses, and the calendar's for observations.
#[derive(Debug, Clone, Copy)]
pub struct Moment {
    pub instant: Instant,
    pub time: Time,
}

pub struct Reporter {
    target: Target,
    namespaces: Namespaces,
    purpose: Purpose,
    messages: VecDeque<Message>,
    is_listing: bool,
    /// When the watch last came up, or ended a list. `None` while it is down.
    up_since: Option<Instant>,
    has_been_up: bool,
    is_refused: bool,
    backlog_until: Option<Instant>,
    /// The version that the server had reached when the watch was about to resume.
    backlog_through: u64,
}

impl Reporter {
    pub fn new(target: Target, namespaces: Namespaces, purpose: Purpose) -> Self {
        Self {
            target,
            namespaces,
            purpose,
            messages: VecDeque::new(),
            is_listing: false,
            up_since: None,
            has_been_up: false,
            is_refused: false,
            backlog_until: None,
            backlog_through: 0,
        }
    }

    pub fn next_message(&mut self) -> Option<Message> {
        self.messages.pop_front()
    }

    pub fn is_listing(&self) -> bool {
        self.is_listing
    }

    pub fn is_up(&self) -> bool {
        self.up_since.is_some()
    }

    pub fn up_for(&self, now: Moment) -> Duration {
        self.up_since
            .map_or(Duration::ZERO, |since| now.instant - since)
    }

    pub fn has_been_up(&self) -> bool {
        self.has_been_up
    }

    pub fn up(&mut self, now: Moment) {
        if !self.is_up() {
            if matches!(self.purpose, Purpose::Follow) {
                info!("watching {}", self.target);
            }
            self.observe(now, self.signal(WatchSignal::Up));
        }
        self.up_since = Some(now.instant);
        self.has_been_up = true;
        self.is_refused = false;
    }

    pub fn failed(&mut self, reason: String, now: Moment) {
        self.up_since = None;
        self.observe(now, self.signal(WatchSignal::Down));
        self.messages.push_back(Message::Failed {
            resource: self.target.resource,
            scope: self.target.scope.clone(),
            reason,
        });
    }

    pub fn is_refused(&self) -> bool {
        self.is_refused
    }

    pub fn refused(&mut self, reason: String) {
        self.up_since = None;
        self.is_refused = true;
        self.messages.push_back(Message::Refused {
            resource: self.target.resource,
            scope: self.target.scope.clone(),
            reason,
        });
    }

    /// A state that is saved in the middle of a list must be restored into a new list.
    pub fn list_started(&mut self, now: Moment) {
        self.is_listing = true;
        self.backlog_through = 0;
        self.advance(
            None,
            Some((now.time, self.signal(WatchSignal::ListStarted))),
        );
    }

    /// The position stays, since a state that is saved meanwhile knows that it lacks pods.
    pub fn rebuild_started(&mut self, now: Moment) {
        self.is_listing = true;
        self.observe(now, self.signal(WatchSignal::RebuildStarted));
    }

    pub fn listed(&mut self, object: Versioned, now: Moment) {
        self.note_invalid_field(&object);
        let observation = object.reading.observation(false, Sighting::Listed);
        if let Some(observation) = self.admit(observation) {
            self.observe(now, observation);
        }
    }

    /// Not even the item's name could be read.
    pub fn listed_nonsense(&mut self, now: Moment) {
        self.unreadable(InvalidField::Unreadable("content"));
        if self.target.resource == Resource::Pods {
            let pod = Observation::UnreadablePod {
                namespace: self.target.scope.clone(),
                uid: Text::default(),
                deleted: false,
            };
            self.observe(now, pod);
        }
    }

    pub fn list_ended(&mut self, version: &Text, now: Moment) {
        self.is_listing = false;
        let signal = self.signal(WatchSignal::ListEnded);
        self.advance(Some(version), Some((now.time, signal)));
    }

    pub fn changed(&mut self, object: Versioned, version: &Text, now: Moment) {
        self.note_invalid_field(&object);
        let sighting = self.sighting(version, now);
        let observation = self.admit(object.reading.observation(false, sighting));
        self.advance(Some(version), observation.map(|seen| (now.time, seen)));
    }

    pub fn deleted(&mut self, object: Versioned, version: &Text, now: Moment) {
        self.note_invalid_field(&object);
        let sighting = self.sighting(version, now);
        let observation = self.admit(object.reading.observation(true, sighting));
        self.advance(Some(version), observation.map(|seen| (now.time, seen)));
    }

    pub fn moved(&mut self, version: &Text) {
        self.advance(Some(version), None);
    }

    fn unreadable(&mut self, field: InvalidField) {
        warn!("skipped one of the {}: {field}", self.target);
        self.lost_an_object();
    }

    pub fn lost_an_object(&mut self) {
        self.messages
            .push_back(Message::Unreadable(self.target.resource));
    }

    pub fn expect_backlog(&mut self, from: Instant) {
        self.backlog_until = self.backlog_until.max(Some(from + BACKLOG));
    }

    pub fn expect_backlog_through(&mut self, version: u64) {
        self.backlog_through = version;
    }

    pub fn is_in_the_backlog(&self, version: &str) -> bool {
        let version = version.parse::<u64>();
        version.is_ok_and(|version| version <= self.backlog_through)
    }

    fn sighting(&self, version: &str, now: Moment) -> Sighting {
        let came_soon = self.backlog_until.is_some_and(|until| now.instant < until);
        if came_soon || self.is_in_the_backlog(version) {
            Sighting::Late
        } else {
            Sighting::Live
        }
    }

    fn note_invalid_field(&mut self, object: &Versioned) {
        if let Some(field) = object.reading.invalid {
            self.unreadable(field);
        }
    }

    fn admit(&self, observation: Option<Observation>) -> Option<Observation> {
        observation.filter(|observation| self.namespaces.admits(observation))
    }

    fn signal(&self, signal: WatchSignal) -> Observation {
        Observation::Watch {
            resource: self.target.resource,
            scope: self.target.scope.clone(),
            signal,
        }
    }

    fn observe(&mut self, now: Moment, observation: Observation) {
        self.messages
            .push_back(Message::Observed(now.time, observation));
    }

    fn advance(&mut self, version: Option<&Text>, observed: Option<(Time, Observation)>) {
        self.messages.push_back(Message::Advanced {
            resource: self.target.resource,
            scope: self.target.scope.clone(),
            version: version.cloned(),
            observed,
        });
    }
}
