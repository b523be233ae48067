//! What is known of a workload beside its pods, and so outlives them.

mod blocked;
mod controllers;
mod disruptions;
mod failed_pods;
mod families;
pub mod histories;
mod job_causes;
mod jobs;
mod known_jobs;
mod last_failures;
pub mod nodes;
mod replacements;
mod replica_sets;
pub mod revisions;
mod shared_losses;

use std::time::Duration;

pub use blocked::Blocked;
pub use disruptions::{Loss, LostPod};
pub use failed_pods::Failures;
pub use job_causes::JobCause;
pub use jobs::FailedJob;
pub use last_failures::LastFailure;

use crate::lifecycle::model::{Archive, Change, FitPod, PodInfo, Time, Transition};

#[derive(Default)]
pub struct Workloads {
    pub failed_pods: failed_pods::FailedPods,
    pub families: families::Families,
    pub histories: histories::Histories,
    pub nodes: nodes::Nodes,
    pub last_failures: last_failures::LastFailures,
    pub replacements: replacements::Replacements,
    pub shared_losses: shared_losses::SharedLosses,
    pub disruptions: disruptions::Disruptions,
    pub revisions: revisions::Revisions,
    blocks: blocked::Blocks,
    jobs: jobs::Jobs,
    pub known_jobs: known_jobs::KnownJobs,
    pub replica_sets: replica_sets::ReplicaSets,
}

impl Workloads {
    pub fn blocked(&self, now: Time) -> impl Iterator<Item = Blocked> {
        self.blocks.standing(&self.families, now)
    }

    pub fn failed_jobs(
        &self,
        now: Time,
        memory: Option<Duration>,
    ) -> impl Iterator<Item = &FailedJob> {
        self.jobs.failed(&self.families, horizon(now, memory))
    }

    pub fn last_failures(
        &self,
        now: Time,
        memory: Option<Duration>,
    ) -> impl Iterator<Item = &LastFailure> {
        self.last_failures.after(horizon(now, memory))
    }

    pub fn last_process_kills(
        &self,
        now: Time,
        memory: Option<Duration>,
    ) -> impl Iterator<Item = &LastFailure> {
        self.last_failures.process_kills_after(horizon(now, memory))
    }

    pub fn lost_pods(&self, now: Time, memory: Option<Duration>) -> impl Iterator<Item = &LostPod> {
        self.disruptions.after(horizon(now, memory))
    }

    /// Learns from what has just been reported, or from history.
    pub fn note(&mut self, transition: &Transition, is_history: bool, now: Time) {
        self.last_failures.note(transition, now);
        self.shared_losses.note(transition);
        if matches!(
            transition.change,
            Change::Disrupted { .. } | Change::Ended { .. }
        ) {
            let is_cordoned = self.is_on_cordoned_node(&transition.pod);
            self.disruptions.note(transition, is_cordoned);
        }
        self.revisions.note(transition, is_history);
    }

    pub fn is_on_cordoned_node(&self, pod: &PodInfo) -> bool {
        let node = pod.node.as_ref().and_then(|name| self.nodes.get(name));
        node.is_some_and(|node| node.is_cordoned)
    }

    pub fn retain(&mut self, is_wanted: impl Fn(&PodInfo) -> bool) {
        self.blocks.retain(&is_wanted);
        self.jobs.retain(&is_wanted);
        self.failed_pods.retain(&is_wanted);
        self.disruptions.retain(&is_wanted);
        self.replacements.retain(&is_wanted);
        self.last_failures.retain(&is_wanted);
    }

    /// Frees what the methods above would no longer give.
    pub fn sweep(&mut self, now: Time, memory: Option<Duration>) {
        self.blocks.sweep(now);
        self.disruptions.sweep(horizon(now, memory));
        self.revisions.sweep(now);
        self.replica_sets.sweep(now);
        self.replacements.sweep(now);
        self.failed_pods.sweep(now);
        self.jobs.sweep(&self.families, horizon(now, memory));
        self.last_failures.sweep(horizon(now, memory));
    }

    pub fn archive<A: Archive>(&mut self, archive: &mut A) -> Result<(), A::Error> {
        self.families.archive(archive)?;
        self.last_failures.archive(archive)?;
        self.histories.archive(archive)?;
        self.nodes.archive(archive)?;
        self.blocks.archive(archive)?;
        self.disruptions.archive(archive)?;
        self.revisions.archive(archive)?;
        self.known_jobs.archive(archive)?;
        self.replica_sets.archive(archive)?;
        self.replacements.archive(archive)?;
        self.failed_pods.archive(archive)?;
        self.jobs.archive(archive)
    }

    /// Fits what was restored to the present flags.
    pub fn fit(&mut self, fit_pod: &mut FitPod) {
        self.families.fit(fit_pod);
        self.last_failures.fit(fit_pod);
        self.histories.fit(fit_pod);
        self.blocks.fit(fit_pod);
        self.disruptions.fit(fit_pod);
        self.replacements.fit(fit_pod);
        self.failed_pods.fit(fit_pod);
        self.jobs.fit(fit_pod);
    }
}

/// The time up to which failures are forgotten.
fn horizon(now: Time, memory: Option<Duration>) -> Time {
    memory.map_or(Time::MIN, |memory| now.minus(memory))
}
