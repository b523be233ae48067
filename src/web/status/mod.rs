//! The status page and `/status.json`.
//!
//! The task that counts keeps a [`Board`], and answers a request with a copy of its state, a
//! [`Status`]. On another thread an `address` narrows that to a `view`, and `page` or `json` writes it.

mod address;
mod filter;
mod headline;
mod history;
mod json;
pub(super) mod page;
mod paging;
mod rollouts;
mod timeline;
mod unmatched;
mod view;
mod watch;

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::io;
use std::sync::Arc;

use tokio::sync::oneshot;

pub(super) use address::Address;

use crate::lifecycle::{Time, Tracker, Transition, Workload};
use crate::metrics::Health;
use crate::report::Entry;
use crate::report::overview::{Grouping, Situation, Tally};
use history::{History, Past};
use paging::Orders;
use rollouts::Rollouts;
use view::View;
use watch::Watch;

const FAILURE_ROWS_KEPT: usize = 4_000;
/// With so many pods in trouble, a diagnosis takes long enough to hold up the counting.
const COSTLY_FINDINGS: usize = 10_000;
/// A costly status then serves all readers for as long as an open page waits at least.
const SHARED_SECONDS: f64 = 5.0;

/// What the page remembers of the transitions that have passed.
pub struct Board {
    started: Time,
    failures: Tally,
    history: History,
    /// Of the workloads that have a history or failures.
    rollouts: HashMap<Arc<Workload>, Rollouts>,
    orders: Orders,
    /// The latest costly status, while readers may share it.
    shared: Option<Arc<Status>>,
    /// Closes when that status has left the memory.
    freed: Option<oneshot::Receiver<Infallible>>,
}

impl Board {
    pub fn new(started: Time) -> Self {
        Self {
            started,
            failures: Tally::new(FAILURE_ROWS_KEPT),
            history: History::new(started),
            rollouts: HashMap::new(),
            orders: Orders::default(),
            shared: None,
            freed: None,
        }
    }

    pub fn record(&mut self, transition: Transition, tracker: &Tracker) {
        self.failures.record(&transition);
        if !Entry::exists_for(&transition) {
            return;
        }
        let workload = &transition.pod.workload;
        let revisions = tracker.revisions_of(workload);
        if !revisions.is_empty() {
            let rollouts = self.rollouts.entry(workload.clone()).or_default();
            rollouts.update(revisions);
        }
        let workloads_before = self.history.workloads().len();
        self.history.push(transition);
        if self.history.workloads().len() < workloads_before {
            let shown = self.history.workloads().chain(self.failures.workloads());
            let shown: HashSet<_> = shown.collect();
            self.rollouts.retain(|workload, _| shown.contains(workload));
        }
    }

    pub fn status(&mut self, tracker: &mut Tracker, health: &Health, now: Time) -> Arc<Status> {
        self.release_if_old(now);
        if let Some(status) = &self.shared {
            return status.clone();
        }
        let mut status = self.new_status(tracker, health, now);
        let verdicts = status.situation.diagnosis().workloads.iter();
        let findings: usize = verdicts.map(|verdict| verdict.findings.len()).sum();
        if findings < COSTLY_FINDINGS {
            return Arc::new(status);
        }
        let (in_memory, freed) = oneshot::channel();
        status.in_memory = Some(in_memory);
        self.freed = Some(freed);
        self.shared.insert(Arc::new(status)).clone()
    }

    /// Call it as time passes.
    pub fn release_if_old(&mut self, now: Time) {
        // Our clock can step back.
        let age = |status: &Status| now.seconds_since(status.time()).abs();
        self.shared.take_if(|status| age(status) >= SHARED_SECONDS);
    }

    /// Call it before any other diagnosis, since two at once would raise the peak memory by a third.
    /// It waits for the one page that may still be written from a costly status.
    pub async fn release(&mut self) {
        self.shared = None;
        if let Some(freed) = self.freed.take() {
            let Err(_closed) = freed.await;
        }
    }

    fn new_status(&self, tracker: &mut Tracker, health: &Health, now: Time) -> Status {
        let situation = Situation::of(tracker, now);
        let failures = self.failures.with_earlier(situation.last_failures());

        // A failure can be older than this process, and a rollout can begin without a transition.
        let mut rollouts = self.rollouts.clone();
        let underway = situation.diagnosis().rollouts.iter();
        let underway = underway.map(|rollout| &rollout.subject.workload);
        for workload in failures.workloads().chain(underway) {
            rollouts.entry(workload.clone()).or_default();
        }
        for (workload, rollouts) in &mut rollouts {
            rollouts.update(tracker.revisions_of(workload));
        }

        Status {
            started: self.started,
            watches: Watch::all(health),
            failures,
            past: self.history.past(),
            rollouts,
            orders: self.orders.clone(),
            situation,
            in_memory: None,
        }
    }
}

pub struct Status {
    started: Time,
    watches: Vec<Watch>,
    situation: Situation,
    failures: Tally,
    past: Past,
    rollouts: HashMap<Arc<Workload>, Rollouts>,
    orders: Orders,
    /// Last, so that it is dropped after the rest.
    in_memory: Option<oneshot::Sender<Infallible>>,
}

impl Status {
    /// When its diagnosis was made.
    pub fn time(&self) -> Time {
        self.situation.now
    }

    /// The page has a table of pods, so its problems never need a row for each.
    pub(super) fn write_page(&self, address: Address, out: &mut dyn io::Write) -> io::Result<()> {
        let page = page::status(&View::new(self, address, Grouping::Replicas));
        out.write_all(page.as_bytes())
    }

    pub(super) fn write_json(&self, address: Address, out: &mut dyn io::Write) -> io::Result<()> {
        let grouping = Grouping::suiting(&address.selection);
        json::write(&View::new(self, address, grouping), out)
    }
}

#[cfg(test)]
mod tests;
