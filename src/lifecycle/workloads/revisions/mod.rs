//! Follows each workload from one revision to the next.

mod lineage;

use std::collections::{HashMap, VecDeque};

pub use lineage::{KnownRevision, Lineage};

use lineage::{TimeToReady, newest_of};

use crate::lifecycle::model::{
    Archive, Arrival, Change, Condition, Controller, Pod, PodInfo, Sighting, Text, Time,
    TrackedMap, Transition, UnreadyReason, Workload, fingerprint,
};
use crate::lifecycle::pod::record::Record;

/// For how long after its start a rollout is followed, even if it is complete.
const FOLLOWED_SECONDS: f64 = 1800.0;
/// A controller replaces a pod within this time. A revision that has none for longer was given up.
const REPLACEMENT_SECONDS: i64 = 15;
/// A pod that is found Ready this long after its start says nothing of how long a start takes.
const LONGEST_PLAUSIBLE_START: f64 = 3600.0;

/// What a process works out for itself from the pods, and so does not store.
#[derive(Default)]
struct Presence {
    /// Its pods that have not finished, or are still being deleted.
    pods: u32,
    /// The failures that the baseline showed.
    found_failures: u32,
}

#[derive(Default)]
pub struct Revisions {
    /// By workload.
    lineages: TrackedMap<Lineage>,
    /// By [`presence_key`], for the revisions that have pods.
    present: HashMap<u64, Presence>,
    /// When to look again at each workload in which a revision lost its last pod.
    emptied: VecDeque<(Time, u64)>,
}

fn presence_key(workload: u64, hash: &str) -> u64 {
    fingerprint((workload, hash))
}

/// The workload and the revision of a pod that has one.
fn place_of(pod: &PodInfo) -> Option<(u64, &str)> {
    let hash = pod.revision.as_deref()?;
    Some((fingerprint(&*pod.workload), hash))
}

impl Revisions {
    pub fn of(&self, workload: &Workload) -> Option<&Lineage> {
        self.lineages.get(&fingerprint(workload))
    }

    /// The fingerprints of the workloads whose rollout is recent, or is not complete.
    pub fn underway(&self, now: Time) -> impl Iterator<Item = u64> {
        let underway = self.lineages.iter();
        let underway = underway.filter(move |(key, lineage)| self.is_underway(**key, lineage, now));
        underway.map(|(workload, _)| *workload)
    }

    pub fn restore_pod(&mut self, record: &Record) {
        if let Some((workload, hash)) = place_of(&record.info).filter(|_| record.is_in_place()) {
            let presence = self.present.entry(presence_key(workload, hash));
            presence.or_default().pods += 1;
        }
    }

    pub fn add_pod(&mut self, record: &Record, now: Time) {
        self.add_pod_since(record, record.created().unwrap_or(now), now);
    }

    /// `created` is when the pod became one of its revision.
    pub fn add_pod_since(&mut self, record: &Record, created: Time, now: Time) {
        let Some((workload, hash)) = place_of(&record.info).filter(|_| record.is_in_place()) else {
            return;
        };
        self.update(workload, now, |lineage| {
            if is_rollback(lineage, hash, created) {
                lineage.resume(hash, created);
            }
            let revision = lineage.get_or_add(hash);
            revision.emptied = None;
            revision.first_pod = Some(revision.first_pod.map_or(created, |it| it.min(created)));
            if revision.main_container.is_none() {
                revision.main_container = record.main_container().cloned();
            }
        });
        self.restore_pod(record);
    }

    pub fn remove_pod(&mut self, record: &Record, now: Time) {
        if record.is_in_place() {
            self.note_left_its_place(&record.info, now);
        }
    }

    pub fn note_left_its_place(&mut self, pod: &PodInfo, now: Time) {
        let Some((workload, hash)) = place_of(pod) else {
            return;
        };
        let key = presence_key(workload, hash);
        let Some(presence) = self.present.get_mut(&key) else {
            return;
        };
        presence.pods -= 1;
        if presence.pods == 0 {
            self.present.remove(&key);
            self.update(workload, now, |it| it.get_or_add(hash).emptied = Some(now));
            self.emptied
                .push_back((now.plus_seconds(REPLACEMENT_SECONDS), workload));
        }
    }

    /// A pod has become Ready for the first time or, unless `was_seen`, is found so.
    pub fn note_ready(&mut self, record: &Record, pod: &Pod, was_seen: bool, now: Time) {
        let Some((workload, hash)) = place_of(&record.info) else {
            return;
        };
        let has_restarted = pod.containers.iter().any(|it| it.restart_count > 0);
        let seconds = Time::duration(record.running_since(), Condition::true_since(pod.ready));
        let sample = seconds.filter(|_| !has_restarted).and_then(|seconds| {
            if was_seen {
                return Some(TimeToReady::Seen(seconds as u32));
            }
            (seconds <= LONGEST_PLAUSIBLE_START).then_some(TimeToReady::AtMost(seconds as u32))
        });
        self.update(workload, now, |lineage| {
            let revision = lineage.get_or_add(hash);
            revision.has_served = true;
            let samples = revision.time_to_ready.into_iter().chain(sample);
            revision.time_to_ready = samples.reduce(TimeToReady::and);
        });
    }

    /// `subject` stands in for the ReplicaSet's pods.
    pub fn note_replica_set(&mut self, set: &Controller, subject: &PodInfo, arrival: Arrival) {
        let Some((workload, hash)) = place_of(subject) else {
            return;
        };
        self.update(workload, arrival.time, |lineage| {
            if !set.is_being_deleted {
                lineage.youngest_set = lineage.youngest_set.into_iter().chain(set.created).max();
            }
            if set.is_being_deleted || set.wanted.unwrap_or(0) == 0 {
                // An aborted canary keeps the highest number, and a new Deployment begins at 1.
                let is_newest = lineage.newest().is_some_and(|it| it.hash == hash);
                if is_newest || (set.is_being_deleted && lineage.get(hash).is_some()) {
                    lineage.get_or_add(hash).number = None;
                }
                return;
            }
            // A list can show the ReplicaSets of an old rollback in either order.
            let is_news = arrival.sighting != Sighting::Listed
                || lineage.newest().is_some_and(|it| it.first_pod.is_some());
            if is_news && !arrival.is_baseline && takes_over(lineage, set, hash) {
                lineage.resume(hash, arrival.time);
            }
            let revision = lineage.get_or_add(hash);
            revision.set_created = set.created;
            revision.number = set.revision;
        });
    }

    /// Counts the failures. A crash also ends a pod's readiness, which is no second failure.
    pub fn note(&mut self, transition: &Transition, is_history: bool) {
        let count = match &transition.change {
            Change::Exited(exit) if exit.streak.is_some() => 1,
            Change::Missed { runs, .. } => *runs,
            Change::ProcessesOomKilled { count, .. } => *count,
            Change::ReadinessLost {
                reason: UnreadyReason::Probe | UnreadyReason::Gate,
                ..
            } => 1,
            _ => return,
        };
        let Some((workload, hash)) = place_of(&transition.pod) else {
            return;
        };
        let time = transition.time;
        let Some(lineage) = self.lineages.get(&workload) else {
            return;
        };
        let Some(revision) = lineage.get(hash).filter(|it| time >= lineage.start_of(it)) else {
            return;
        };
        let (mut failures, mut process_kills) = (revision.failures, revision.process_kills);
        let is_of_processes = matches!(transition.change, Change::ProcessesOomKilled { .. });
        // Stored state may have counted what the baseline shows.
        match self.present.get_mut(&presence_key(workload, hash)) {
            _ if is_of_processes && is_history => process_kills = process_kills.max(count),
            _ if is_of_processes => process_kills = process_kills.saturating_add(count),
            Some(presence) if is_history => {
                presence.found_failures = presence.found_failures.saturating_add(count);
                failures = failures.max(presence.found_failures);
            }
            _ => failures = failures.saturating_add(count),
        }
        self.update(workload, time, |lineage| {
            let revision = lineage.get_or_add(hash);
            revision.failures = failures;
            revision.process_kills = process_kills;
            revision.last_failure = Some(revision.last_failure.map_or(time, |it| it.max(time)));
        });
    }

    /// Where the newest revision has lost its pods and an older one has not, that was rolled back to.
    pub fn tick(&mut self, now: Time) {
        while let Some((_, workload)) = self.emptied.pop_front_if(|(due, _)| *due <= now) {
            if let Some((hash, time)) = self.fallback_of(workload, now) {
                self.update(workload, now, |lineage| lineage.resume(&hash, time));
            }
        }
    }

    /// Forgets the revisions that have no pods, in workloads that have long been still.
    pub fn sweep(&mut self, now: Time) {
        let is_due = |workload: u64, lineage: &Lineage| {
            let mut revisions = lineage.revisions.iter();
            let has_idle = revisions.any(|revision| !self.has_pods(workload, revision));
            let is_still = |changed| now.seconds_since(changed) > FOLLOWED_SECONDS;
            (has_idle || lineage.revisions.is_empty()) && lineage.changed.is_none_or(is_still)
        };
        let due = self.lineages.iter().filter(|(key, it)| is_due(**key, it));
        let due: Vec<_> = due.map(|(key, it)| (*key, it.clone())).collect();
        for (workload, mut lineage) in due {
            let has_pods = |revision: &KnownRevision| self.has_pods(workload, revision);
            if !lineage.revisions.iter().any(has_pods) {
                self.lineages.remove(&workload);
            } else if !self.is_underway(workload, &lineage, now) {
                lineage.revisions.retain(has_pods);
                lineage.revisions.shrink_to_fit();
                lineage.changed = Some(now);
                self.lineages.insert(workload, lineage);
            }
        }
    }

    pub fn archive<A: Archive>(&mut self, archive: &mut A) -> Result<(), A::Error> {
        archive.map("revisions", &mut self.lineages)
    }

    fn is_underway(&self, workload: u64, lineage: &Lineage, now: Time) -> bool {
        let Some(newest) = lineage.newest() else {
            return false;
        };
        let mut older = lineage.revisions.iter().filter(|it| it.hash != newest.hash);
        now.seconds_since(lineage.start_of(newest)) < FOLLOWED_SECONDS
            || older.any(|older| !newest.has_served || self.has_pods(workload, older))
    }

    fn has_pods(&self, workload: u64, revision: &KnownRevision) -> bool {
        self.present
            .contains_key(&presence_key(workload, &revision.hash))
    }

    fn fallback_of(&self, workload: u64, now: Time) -> Option<(Text, Time)> {
        let lineage = self.lineages.get(&workload)?;
        let newest = lineage.newest().filter(|it| it.number.is_none())?;
        let emptied = (newest.emptied).filter(|it| it.plus_seconds(REPLACEMENT_SECONDS) <= now)?;
        let with_pods = lineage
            .revisions
            .iter()
            .filter(|it| self.has_pods(workload, it));
        Some((newest_of(with_pods)?.hash.clone(), emptied))
    }

    fn update(&mut self, workload: u64, now: Time, change: impl FnOnce(&mut Lineage)) {
        let mut lineage = self.lineages.remove(&workload).unwrap_or_default();
        change(&mut lineage);
        lineage.changed = Some(lineage.changed.map_or(now, |changed| changed.max(now)));
        self.lineages.insert(workload, lineage);
    }
}

/// Whether a new pod brings back a revision that was over. In the middle of a rollout, a pod of
/// the old revision only replaces another.
fn is_rollback(lineage: &Lineage, hash: &str, created: Time) -> bool {
    let Some((old, newest)) = lineage.get(hash).zip(lineage.newest()) else {
        return false;
    };
    let is_numbered = old.number.is_some() && newest.number.is_some();
    let was_over = old.emptied.is_some_and(|emptied| {
        newest.emptied.is_some() || emptied.plus_seconds(REPLACEMENT_SECONDS) <= created
    });
    old.hash != newest.hash && !is_numbered && was_over
}

/// Whether an old ReplicaSet that wants pods is the newest again: it has got a higher number, or
/// the newest wants none.
fn takes_over(lineage: &Lineage, set: &Controller, hash: &str) -> bool {
    let Some((newest, number)) = lineage.newest().zip(set.revision) else {
        return false;
    };
    let outranks = match newest.number {
        Some(highest) => number > highest,
        None => newest.set_created.is_some(),
    };
    let is_old = lineage.get(hash).is_some() || set.created.is_some_and(|it| it < newest.began());
    newest.hash != hash && outranks && is_old
}
