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

use std::io;

pub(super) use address::Address;

use crate::lifecycle::{Time, Tracker, Transition};
use crate::metrics::Health;
use crate::report::Entry;
use crate::report::overview::{Grouping, Situation, Tally};
use history::{History, Past};
use paging::Orders;
use view::View;
use watch::Watch;

const FAILURE_ROWS_KEPT: usize = 4_000;

/// What the page remembers of the transitions that have passed.
pub struct Board {
    started: Time,
    failures: Tally,
    history: History,
    orders: Orders,
}

impl Board {
    pub fn new(started: Time) -> Self {
        Self {
            started,
            failures: Tally::new(FAILURE_ROWS_KEPT),
            history: History::new(started),
            orders: Orders::default(),
        }
    }

    pub fn record(&mut self, transition: Transition, tracker: &Tracker) {
        self.failures.record(&transition);
        if Entry::exists_for(&transition) {
            let revisions = tracker.revisions_of(&transition.pod.workload);
            self.history.push(transition, revisions);
        }
    }

    pub fn status(&self, tracker: &mut Tracker, health: &Health, now: Time) -> Status {
        let situation = Situation::of(tracker, now);
        let failures = self.failures.with_earlier(situation.last_failures());

        // A failure can be older than the history, and a rollout can begin without a transition.
        let mut past = self.history.past();
        let rollouts = situation.diagnosis().rollouts.iter();
        let with_rollouts = rollouts.map(|rollout| &rollout.subject.workload);
        for workload in failures.workloads().chain(with_rollouts) {
            past.rollouts.entry(workload.clone()).or_default();
        }
        for (workload, rollouts) in &mut past.rollouts {
            rollouts.update(tracker.revisions_of(workload));
        }

        Status {
            started: self.started,
            watches: Watch::all(health),
            failures,
            past,
            orders: self.orders.clone(),
            situation,
        }
    }
}

pub struct Status {
    started: Time,
    watches: Vec<Watch>,
    situation: Situation,
    failures: Tally,
    past: Past,
    orders: Orders,
}

impl Status {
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
