//! Compares each observation with what is known, and reports the difference as transitions.

mod controllers;
mod disruptions;
mod event_join;
mod events;
mod namespaces;
mod nodes;
mod pods;
mod rollouts;
mod saving;
mod static_pods;
mod store;
mod unreadable;
mod watches;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use crate::lifecycle::model::{
    ContainerInfo, Observation, Output, PodInfo, Pools, Recent, Resource, Text, Time, Transition,
    WatchSignal,
};
use crate::lifecycle::naming::manual_runs::ManualRuns;
use crate::lifecycle::naming::owners::Owners;
use crate::lifecycle::pod::clock::Clocks;
use crate::lifecycle::pod::record::PackedRecord;
use crate::lifecycle::workloads::histories::Histories;
use crate::lifecycle::workloads::{Blocked, FailedJob, Failures, JobCause, LastFailure, Workloads};
pub use disruptions::Disruption;
use event_join::EventJoin;
use namespaces::Namespaces;
pub use rollouts::{Revision, Rollout, Stall};
pub use saving::Restart;
use store::Store;
use unreadable::UnreadablePods;
use watches::Watches;

const GONE_REMEMBERED: usize = 50_000;
const SWEEP_SECONDS: f64 = 60.0;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The first of these pod labels that is set names the workload.
    pub workload_labels: Vec<String>,
    /// Pod labels whose values transitions carry.
    pub pod_labels: Vec<String>,
    /// Namespace labels that stand in for a pod's label of the same key, or are added after them.
    pub namespace_labels: Vec<String>,
    pub resolve_owners: bool,
    /// How long a last failure is kept. `None` is for ever.
    pub failure_memory: Option<Duration>,
}

/// Give it every observation through [`Self::observe`], and call [`Self::tick`] as time passes.
/// Both return what happened. What is the case now can be read at any time, from [`Self::packed_pods`]
/// and the methods beside it.
pub struct Tracker {
    options: Options,
    store: Store,
    pools: Pools,
    watches: Watches,
    owners: Owners,
    namespaces: Namespaces,
    manual_runs: ManualRuns,
    events: EventJoin,
    workloads: Workloads,
    clocks: Clocks,
    /// Objects that were deleted, so that a repeat does not bring them back.
    gone: Recent<()>,
    /// Pods that the baseline could not read: their first readable version is history too.
    unread: HashSet<u64>,
    unreadable: UnreadablePods,
    next_mirror_check: Option<Time>,
    /// Records that were last seen before this epoch were named under other flags.
    rename_before_epoch: u32,
    last_sweep: Time,
    out: Output,
}

impl Tracker {
    pub fn new(options: Options) -> Self {
        Self {
            events: EventJoin::new(options.pod_labels.len()),
            options,
            store: Store::default(),
            pools: Pools::default(),
            watches: Watches::default(),
            owners: Owners::default(),
            namespaces: Namespaces::default(),
            manual_runs: ManualRuns::default(),
            workloads: Workloads::default(),
            clocks: Clocks::default(),
            gone: Recent::new(GONE_REMEMBERED),
            unread: HashSet::new(),
            unreadable: UnreadablePods::default(),
            next_mirror_check: None,
            rename_before_epoch: 0,
            last_sweep: Time::MIN,
            out: Output::default(),
        }
    }

    /// The pods that exist now.
    pub fn packed_pods(&self) -> Vec<Arc<PackedRecord>> {
        self.store.select(|pod| !pod.is_mirror_gone)
    }

    pub fn pod_count(&self) -> usize {
        self.packed_pods().len()
    }

    #[cfg(test)]
    pub fn pods(&self) -> Vec<Arc<super::Record>> {
        let pods = self.packed_pods().into_iter();
        pods.map(|pod| Arc::new(pod.unpack())).collect()
    }

    /// Whether what is known of a namespace's pods may be out of date, since their watch is down.
    pub fn is_blind_to(&self, namespace: &str) -> bool {
        self.watches.is_down(Resource::Pods, namespace)
    }

    /// The namespace of each pod whose latest version made no sense. It is empty if that is not known either.
    pub fn unreadable_pods(&self) -> impl Iterator<Item = &Text> {
        self.unreadable.namespaces()
    }

    /// Whether the objects of an optional kind are known as they are now. While they are not, what
    /// is remembered of them may be stale. Nodes and Namespaces are in the empty namespace.
    pub fn is_watching(&self, resource: Resource, namespace: &str) -> bool {
        self.watches.is_watching(resource, namespace)
    }

    /// The latest failed exit of each container and cause, those of the baseline included.
    pub fn last_failures(&self, now: Time) -> impl Iterator<Item = &LastFailure> {
        self.workloads
            .last_failures(now, self.options.failure_memory)
    }

    /// The latest kill that the node agent saw in each container, those of the baseline included.
    pub fn last_process_kills(&self, now: Time) -> impl Iterator<Item = &LastFailure> {
        self.workloads
            .last_process_kills(now, self.options.failure_memory)
    }

    /// The memory limit at one of the failures above, if that is its container's latest OOM kill.
    pub fn latest_memory_limit(&self, failure: &LastFailure) -> Option<u64> {
        self.workloads.last_failures.latest_memory_limit(failure)
    }

    /// The crash streaks of pods that are being replaced once again, with the pod that crashed last.
    pub fn streaks_between_pods(
        &self,
        now: Time,
    ) -> impl Iterator<Item = (&Arc<PodInfo>, &Arc<ContainerInfo>, u32)> {
        let streaks = self.workloads.replacements.between_pods(now);
        streaks.filter(|(pod, ..)| !self.watches.is_down(Resource::Pods, pod.namespace()))
    }

    /// The controllers that cannot create pods. While pods are not watched, nothing would tell
    /// that one has succeeded, so none is reported.
    pub fn blocked_controllers(&self, now: Time) -> impl Iterator<Item = Blocked> {
        let blocked = self.workloads.blocked(now);
        blocked.filter(|blocked| {
            !self
                .watches
                .is_down(Resource::Pods, blocked.subject.namespace())
        })
    }

    /// The latest Job of each workload, where that one failed, with its cause if that is known.
    pub fn failed_jobs(&self, now: Time) -> Vec<(&FailedJob, Option<JobCause<'_>>)> {
        self.workloads
            .failed_jobs_with_causes(now, self.options.failure_memory)
    }

    pub(in crate::lifecycle) fn failed_pods(&self, now: Time) -> impl Iterator<Item = &Failures> {
        self.workloads.failed_pods.in_a_row(now)
    }

    pub(in crate::lifecycle) fn histories(&self) -> &Histories {
        &self.workloads.histories
    }

    /// For the diagnosis, which keeps its conclusions here so that they are stored with the rest.
    pub(in crate::lifecycle) fn histories_mut(&mut self) -> &mut Histories {
        &mut self.workloads.histories
    }

    pub fn observe(&mut self, now: Time, observation: Observation) -> Vec<Transition> {
        self.watches.note_kind(&observation);
        match observation {
            Observation::Pod {
                pod,
                deleted,
                sighting,
            } => self.on_pod(now, pod, deleted, sighting),
            Observation::UnreadablePod {
                namespace,
                uid,
                deleted,
            } => {
                self.on_unreadable(now, &namespace, &uid, deleted);
            }
            Observation::Event { event, sighting } => self.on_pod_event(now, event, sighting),
            Observation::ControllerEvent { event, sighting } => {
                self.on_controller_event(now, &event, sighting);
            }
            Observation::Controller {
                controller,
                deleted,
                sighting,
            } => self.on_controller(now, *controller, deleted, sighting),
            Observation::Node {
                node,
                deleted,
                sighting,
            } => self.on_node(now, &node, deleted, sighting),
            Observation::Namespace {
                name,
                labels,
                deleted,
            } => self.namespaces.note(&name, labels, deleted),
            Observation::Watch {
                resource,
                scope,
                signal,
            } => self.on_signal(now, resource, &scope, signal),
        }
        self.take_news(now)
    }

    /// Lets time pass: whatever has waited long enough goes ahead.
    pub fn tick(&mut self, now: Time) -> Vec<Transition> {
        let released = self.owners.release_due(now);
        self.apply_all(released);
        self.events.expire(now, &self.watches, &mut self.out);
        self.end_mirrorless_pods(now);
        self.workloads.revisions.tick(now);
        // Our clock can step back.
        if now.seconds_since(self.last_sweep).abs() >= SWEEP_SECONDS && !self.lacks_pods() {
            self.last_sweep = now;
            self.workloads.sweep(now, self.options.failure_memory);
        }
        self.take_news(now)
    }

    /// No more observations will come, so nothing waits any longer.
    pub fn finish(&mut self) -> Vec<Transition> {
        let released = self.owners.release_all();
        self.apply_all(released);
        self.events.finish(&mut self.out);
        let latest = self
            .out
            .history
            .iter()
            .chain(&self.out.news)
            .map(|transition| transition.time)
            .max();
        self.take_news(latest.unwrap_or(Time::MIN))
    }

    /// Drops all that concerns other pods, to narrow the gauges. Call it only after [`Self::finish`].
    pub fn retain(&mut self, is_wanted: impl Fn(&PodInfo) -> bool) {
        for pod in self.store.select(|pod| !is_wanted(&pod.unpack().info)) {
            self.store.remove(pod.unpack());
        }
        self.workloads.retain(is_wanted);
    }

    fn take_news(&mut self, now: Time) -> Vec<Transition> {
        let Output { mut news, history } = std::mem::take(&mut self.out);
        for transition in &mut news {
            self.excuse_drain(transition);
            self.workloads.note(transition, false, now);
        }
        for transition in &history {
            self.workloads.note(transition, true, now);
        }
        self.with_namespace_labels(news)
    }

    fn on_signal(&mut self, now: Time, resource: Resource, scope: &Text, signal: WatchSignal) {
        let starts_list = matches!(
            signal,
            WatchSignal::ListStarted | WatchSignal::RebuildStarted
        );
        if resource == Resource::Pods && starts_list {
            // The list must find them in the store, to tell whether they are still there.
            let released = self.owners.release_all();
            self.apply_all(released);
        }
        if signal == WatchSignal::ListEnded {
            let epoch = self
                .watches
                .covering(resource, scope)
                .map_or(0, |watch| watch.epoch);
            match resource {
                Resource::Pods => self.delete_unlisted(now, scope, epoch),
                Resource::Jobs | Resource::ReplicaSets => {
                    self.drop_unlisted_controllers(now, resource, scope, epoch);
                }
                Resource::Nodes => self.workloads.nodes.sweep(epoch),
                Resource::Events | Resource::Namespaces => {}
            }
        }
        if signal == WatchSignal::Refused {
            self.forget_controllers(resource, scope);
            if resource == Resource::Nodes {
                // Nothing would tell that a lost node has come back.
                self.workloads.nodes.sweep(u32::MAX);
            }
        }
        self.watches.signal(resource, scope, signal, now);
    }
}
