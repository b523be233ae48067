//! Puts one workload's rollouts and failures in the order in which they happened.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::view::View;
use super::watch::Watch;
use crate::lifecycle::{Resource, Revision, Rollout, Text, Time, Workload};
use crate::report::Entry;
use crate::report::overview::Failure;

const FAILURES_SHOWN: usize = 8;

pub enum Moment<'a> {
    /// A revision's rollout began.
    Rollout {
        revision: &'a Revision,
        /// `None` while pods are not watched.
        pods: Option<Pods>,
        is_newest: bool,
        has_brought_trouble: bool,
    },
    Failure {
        position: u64,
        entry: Box<Entry<'a>>,
    },
    /// The last of a kind of failure whose transitions are not kept.
    Earlier(&'a Failure<'a>),
    /// This many more failures, which would push the rollouts off the screen.
    LeftOut(usize),
}

#[derive(Default)]
pub struct Pods {
    pub ready: usize,
    /// Without those that have finished or are being deleted.
    pub unready: usize,
}

/// The newest first.
pub fn timeline<'a>(view: &'a View, workload: &Workload) -> Vec<(Time, Moment<'a>)> {
    let mut moments = failures(view);
    moments.extend(rollouts(view, workload));
    moments.sort_by_key(|(time, _)| Reverse(*time));
    moments
}

fn rollouts<'a>(view: &'a View, workload: &Workload) -> Vec<(Time, Moment<'a>)> {
    let diagnosis = view.status.situation.diagnosis();
    let mut underway = diagnosis.rollouts.iter();
    let underway = underway.find(|rollout| *rollout.subject.workload == *workload);
    let mut pods = pods_by_revision(view, workload);
    let remembered = view.status.rollouts.get(workload).into_iter();
    let newest_first = remembered.flat_map(|rollouts| rollouts.all().iter().rev());
    let mut moments = Vec::new();
    for revision in newest_first {
        let is_newest = moments.is_empty();
        let is_blamed = |rollout: &Rollout| {
            rollout.newest.hash == revision.hash && diagnosis.has_brought_trouble(rollout)
        };
        let moment = Moment::Rollout {
            revision,
            // After a rollback, the pods belong to the later of a revision's rollouts.
            pods: (pods.as_mut()).map(|pods| pods.remove(&revision.hash).unwrap_or_default()),
            is_newest,
            has_brought_trouble: is_newest && underway.is_some_and(is_blamed),
        };
        moments.push((revision.start, moment));
    }
    moments
}

fn pods_by_revision<'a>(view: &'a View, workload: &Workload) -> Option<HashMap<&'a Text, Pods>> {
    let hides_them = |it: &&Watch| it.resource == Resource::Pods && it.covers(&workload.namespace);
    if view.blind_watches.iter().any(hides_them) {
        return None;
    }
    let mut counts = HashMap::<_, Pods>::new();
    let all = view.status.situation.pods().iter();
    for pod in all.filter(|pod| **pod.workload() == *workload) {
        if let Some(hash) = pod.revision() {
            let pods = counts.entry(hash).or_default();
            pods.ready += usize::from(pod.is_ready());
            pods.unready += usize::from(!pod.is_calm() && pod.unpack().unready().is_some());
        }
    }
    Some(counts)
}

fn failures<'a>(view: &'a View) -> Vec<(Time, Moment<'a>)> {
    let mut kept = view.transitions.clone();
    kept.retain(|kept| kept.is_failure());
    let mut moments = Vec::new();
    for kept in kept.iter().take(FAILURES_SHOWN) {
        if let Some(entry) = Entry::of(&kept.transition) {
            let failure = Moment::Failure {
                position: kept.position,
                entry: Box::new(entry),
            };
            moments.push((kept.transition.time, failure));
        }
    }
    if let Some(next) = kept.get(FAILURES_SHOWN) {
        let left_out = Moment::LeftOut(kept.len() - FAILURES_SHOWN);
        moments.push((next.transition.time, left_out));
    }
    let oldest_kept = view.transitions.iter().map(|it| it.transition.time).min();
    let is_earlier = |failure: &&Failure| oldest_kept.is_none_or(|time| failure.last_seen < time);
    let earlier = view.overview.failures.iter().filter(is_earlier);
    let earlier = earlier.map(|failure| (failure.last_seen, Moment::Earlier(failure)));
    moments.extend(earlier.take(FAILURES_SHOWN));
    moments
}
