//! What is remembered of one pod, and how a new version of it compares with that.

use std::num::NonZeroU64;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::container::ContainerRecord;
use super::ending::{Ending, work_over};
use super::obstacles::{Setup, SetupFailure};
use super::readiness::{Parts, Readiness, Unready};
use super::runs::Scene;
use super::runs::cause::{Circumstances, Since};
use super::runs::ledger::End;
use super::startup::Startup;
use super::termination::Termination;
use crate::lifecycle::events::counts::EventCounts;
use crate::lifecycle::tracker::clock::{ApiClock, NodeClock};
use crate::lifecycle::tracker::store::Pools;
use crate::lifecycle::transition::Emitter;
use crate::lifecycle::workloads::FamilyKey;
use crate::lifecycle::{
    Blocker, Change, Condition, ContainerInfo, ContainerKind, Fact, Pod, PodEvent, PodInfo,
    StartupPhase, Text, Time,
};

#[skip_serializing_none]
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    pub info: Arc<PodInfo>,
    pub(in crate::lifecycle) created: Option<Time>,
    pub(in crate::lifecycle) version: Option<NonZeroU64>,
    /// The list during or after which it was last seen.
    pub(in crate::lifecycle) epoch: u32,
    pub(in crate::lifecycle) family: Option<FamilyKey>,
    /// When a static pod lost its mirror. Its containers may well run on.
    pub(in crate::lifecycle) mirror_gone: Option<Time>,
    pub(in crate::lifecycle) events: EventCounts,
    containers: Box<[ContainerRecord]>,
    startup: Startup,
    readiness: Readiness,
    /// Kept only while the pod is not Ready.
    setup: Option<Box<Setup>>,
    ending: Ending,
    termination: Option<Box<Termination>>,
    node_clock: NodeClock,
}

/// What a pod is in the middle of.
#[derive(Debug, Clone, Copy)]
pub enum Progress {
    Starting { phase: StartupPhase, created: Time },
    Terminating { blocker: Blocker, deadline: Time },
}

/// Why a pod's containers go with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Departure {
    /// The object is gone.
    Removed,
    /// A static pod's manifest changed.
    Replaced,
}

/// What the rest of the program reads.
impl Record {
    pub fn containers(&self) -> impl Iterator<Item = &Arc<ContainerInfo>> {
        self.containers.iter().map(|container| &container.runs.info)
    }

    /// The containers that wait, and why. In a finished pod nothing is waited for.
    pub fn waiting(&self) -> impl Iterator<Item = (&Arc<ContainerInfo>, &Text)> {
        let containers = if self.ending.is_over() {
            &[]
        } else {
            &*self.containers
        };
        containers
            .iter()
            .filter_map(|container| Some((&container.runs.info, container.waiting.as_deref()?)))
    }

    /// The containers that have not recovered from a crash, and their crashes in a row.
    pub fn crash_streaks(&self, now: Time) -> impl Iterator<Item = (&Arc<ContainerInfo>, u32)> {
        let is_leaving = self.ending.is_over() || self.termination.is_some();
        let containers = if is_leaving { &[] } else { &*self.containers };
        containers.iter().filter_map(move |container| {
            Some((&container.runs.info, container.runs.crash_streak(now)?))
        })
    }

    /// The few exits that are remembered of each container, its oldest first.
    pub fn recent_exits(&self) -> impl Iterator<Item = (&Arc<ContainerInfo>, End)> {
        self.containers.iter().flat_map(|container| {
            let runs = container.runs.ledger().runs().iter();
            runs.filter_map(|run| Some((&container.runs.info, run.end()?)))
        })
    }

    pub fn created(&self) -> Option<Time> {
        self.created
    }

    /// Whether it is Ready, and not on its way out.
    pub fn is_ready(&self) -> bool {
        matches!(self.readiness, Readiness::Ready)
    }

    /// Why it is not Ready, if it should be.
    pub fn unready(&self) -> Option<&Unready> {
        self.readiness.unready()
    }

    /// The container at fault or, where none is, the first main one.
    pub fn container_to_look_at(&self) -> Option<&Arc<ContainerInfo>> {
        let at_fault = self
            .unready()
            .and_then(|unready| unready.container.as_ref());
        at_fault.or_else(|| {
            self.containers()
                .find(|info| info.kind == ContainerKind::Regular)
        })
    }

    pub fn progress(&self) -> Option<Progress> {
        if let Some(termination) = &self.termination {
            let blocker = if self.any_running() {
                Blocker::Containers
            } else {
                termination.blocker_after_containers()
            };
            return Some(Progress::Terminating {
                blocker,
                deadline: termination.deadline(),
            });
        }
        let Startup::Underway { phase, .. } = self.startup else {
            return None;
        };
        Some(Progress::Starting {
            phase,
            created: self.created?,
        })
    }

    /// The finalizer that holds a terminating pod, once nothing else does.
    pub fn finalizer(&self) -> Option<&Text> {
        match self.progress()? {
            Progress::Terminating {
                blocker: Blocker::Finalizer,
                ..
            } => self.termination.as_ref()?.finalizer(),
            _ => None,
        }
    }

    fn any_running(&self) -> bool {
        self.containers
            .iter()
            .any(|container| container.runs.ledger().is_running())
    }
}

/// What the tracker calls.
impl Record {
    pub(in crate::lifecycle) fn new(info: Arc<PodInfo>, pod: &Pod) -> Self {
        Self {
            info,
            created: pod.created,
            version: None,
            epoch: 0,
            family: FamilyKey::of_pod(pod),
            mirror_gone: None,
            events: EventCounts::default(),
            containers: Box::default(),
            startup: Startup::Unseen,
            readiness: Readiness::Unseen,
            setup: None,
            ending: Ending::default(),
            termination: None,
            node_clock: NodeClock::Unmeasured,
        }
    }

    /// Shares again what stored state has given each record a copy of.
    pub(in crate::lifecycle) fn reshare(&mut self, pools: &mut Pools) {
        for container in &mut self.containers {
            pools.containers.reshare(&mut container.runs.info);
            if let Some(reason) = &mut container.waiting {
                pools.texts.reshare(reason);
            }
        }
    }

    /// Takes on the containers that are new: all at first, ephemeral ones later.
    pub(in crate::lifecycle) fn add_containers(&mut self, pod: &Pod, pools: &mut Pools) {
        let new: Vec<_> = (pod.containers.iter().enumerate())
            .filter(|(index, container)| self.position(*index, &container.name).is_none())
            .map(|(_, container)| ContainerRecord::new(container, pools))
            .collect();
        if !new.is_empty() {
            self.containers = [&self.containers, &new[..]].concat().into();
        }
    }

    /// Shows a version to each part. Those that explain exits see it before the containers do.
    pub(in crate::lifecycle) fn observe(
        &mut self,
        pod: &Pod,
        api_clock: &mut ApiClock,
        pools: &mut Pools,
        emit: &mut Emitter,
    ) {
        let is_first_sight = matches!(self.readiness, Readiness::Unseen);
        let is_fresh = emit.arrival.is_live() && !is_first_sight;
        let was_terminating = self.termination.is_some();

        self.observe_clocks(pod, api_clock, emit);
        self.ending.observe_stop(pod, &self.containers, emit);
        self.observe_deletion(pod, api_clock, emit);
        let circumstances = Circumstances {
            deletion_came_first: was_terminating,
            ..self.circumstances(pod)
        };
        for (index, status) in pod.containers.iter().enumerate() {
            if let Some(position) = self.position(index, &status.name) {
                let scene = Scene {
                    pod,
                    status,
                    circumstances: &circumstances,
                    is_fresh,
                };
                self.containers[position].observe(scene, pools, emit);
            }
        }

        // Where versions were skipped, the end and the deletion arrive together.
        let was_cut_short = self.termination.as_ref().is_some_and(|termination| {
            was_terminating || termination.since().explains(pod.last_exit())
        });
        if was_cut_short {
            self.startup
                .observe_in_termination(pod, &self.containers, emit);
        } else {
            self.startup.observe(pod, &self.containers, emit);
        }
        let has_just_ended = self.ending.observe_phase(pod);
        if has_just_ended && !was_cut_short {
            self.ending.report_outcome(pod, &self.containers, emit);
        }
        self.observe_readiness(pod, emit);
        if !self.any_running()
            && let Some(termination) = &mut self.termination
        {
            termination.note_stopped(pod, emit);
        }
    }

    /// Whether an Event that counts nothing could teach anything.
    pub(in crate::lifecycle) fn is_waiting(&self) -> bool {
        matches!(self.readiness, Readiness::Unseen | Readiness::Unready(_))
    }

    /// Notes what an Event says about exits, and about why the pod waits.
    pub(in crate::lifecycle) fn note(&mut self, event: &PodEvent, emit: &mut Emitter) {
        let last = event.last.unwrap_or(emit.arrival.time);
        let first = event.first.unwrap_or(last);
        let is_waiting = self.is_waiting();
        let position = event
            .container
            .as_ref()
            .and_then(|name| self.position(0, name));
        let container = position.map(|position| &mut self.containers[position]);
        match event.fact {
            Fact::Evicted(resource) => {
                if let Some(stop) = self.ending.note_eviction(resource, first, last) {
                    for container in &mut self.containers {
                        container.runs.note_stop(stop, emit);
                    }
                }
            }
            Fact::Killing(kill) => {
                if let Some(container) = container {
                    container.runs.note_kill(kill, last, emit);
                }
            }
            Fact::PullFailed { reason, .. } => {
                if let Some(obstacles) = container.and_then(ContainerRecord::obstacles_mut) {
                    obstacles.note_pull_failure(reason, last);
                }
            }
            Fact::CreationFailed => {
                if let Some(obstacles) = container.and_then(ContainerRecord::obstacles_mut) {
                    obstacles.note_creation_failure(last);
                }
            }
            Fact::SetupFailed(step) if is_waiting => {
                let setup = self.setup.get_or_insert_default();
                setup.note_failure(SetupFailure { step, first, last });
            }
            // An image volume is pulled before the sandbox exists, and belongs to no container.
            Fact::Pulled { .. } | Fact::Progress if is_waiting && container.is_some() => {
                self.setup.get_or_insert_default().note_progress(Some(last));
            }
            _ => {}
        }
        let parts = Parts {
            containers: &self.containers,
            setup: self.setup.as_deref(),
        };
        self.readiness.reconsider(parts, emit);
    }

    /// The pod is gone, and whatever still ran has ended.
    pub(in crate::lifecycle) fn end_runs(&mut self, departure: Departure, emit: &mut Emitter) {
        let mut circumstances = self.remembered_circumstances();
        if departure == Departure::Replaced {
            circumstances.shutdown.get_or_insert(Since(None));
        }
        for container in &mut self.containers {
            container.runs.lose_with_pod(&circumstances, emit);
        }
    }

    pub(in crate::lifecycle) fn report_deleted(&self, emit: &mut Emitter) {
        let termination = self.termination.as_deref();
        let change = Change::Deleted {
            seconds: termination.and_then(|termination| termination.seconds_until(emit.arrival)),
            shutdown: termination.and_then(Termination::shutdown_seconds),
            outcome: self.ending.outcome(),
        };
        emit.pod(None, change);
    }

    /// Finds a container. It is nearly always where it is in the pod's own list.
    fn position(&self, usual: usize, name: &str) -> Option<usize> {
        let is_named = |container: &ContainerRecord| container.runs.info.name == name;
        if self.containers.get(usual).is_some_and(is_named) {
            return Some(usual);
        }
        self.containers.iter().position(is_named)
    }

    fn observe_clocks(&mut self, pod: &Pod, api_clock: &mut ApiClock, emit: &Emitter) {
        self.node_clock.observe(pod);
        if !emit.arrival.is_live() {
            return;
        }
        let now = emit.arrival.time;
        if matches!(self.readiness, Readiness::Unseen) {
            if let Some(created) = pod.created
                && pod.is_brand_new()
            {
                api_clock.compare(created, now);
            }
            return;
        }
        let known_starts = self
            .containers
            .iter()
            .filter_map(|c| c.runs.ledger().latest()?.identity.time);
        if let Some(started) = pod.last_start()
            && Some(started) > known_starts.max()
        {
            self.node_clock
                .compare(now.seconds_since(started) - api_clock.lag());
        }
    }

    fn observe_deletion(&mut self, pod: &Pod, api_clock: &mut ApiClock, emit: &mut Emitter) {
        let Some(deletion) = pod.deletion else { return };
        // Deleting a mirror stops nothing.
        if pod.static_hash.is_some() {
            return;
        }
        // A pod that is terminating at first sight may have been so for long.
        let is_fresh = emit.arrival.is_live() && !matches!(self.readiness, Readiness::Unseen);
        let termination = self.termination.get_or_insert_with(|| {
            let arrived = is_fresh.then_some(emit.arrival.time);
            if let Some(arrived) = arrived {
                api_clock.compare(deletion.requested(), arrived);
            }
            let change = Change::Terminating {
                disruption: pod.disruption.clone(),
                grace: deletion.grace,
            };
            emit.pod(Some(deletion.requested()), change);
            Box::new(Termination::new(pod, deletion, arrived, api_clock.lag()))
        });
        termination.update(pod, deletion, self.node_clock, emit.arrival);
    }

    fn observe_readiness(&mut self, pod: &Pod, emit: &mut Emitter) {
        let is_being_stopped = self.ending.stop().is_some() && !Condition::holds(pod.ready);
        // With one main container done, as in a Job, a pod can never be Ready again.
        let is_finishing = work_over(pod).is_some()
            || pod
                .of_kind(ContainerKind::Regular)
                .any(|container| pod.is_done(container));
        if self.termination.is_some() || is_being_stopped || is_finishing {
            self.readiness = Readiness::NotExpected;
        } else {
            if let Some(setup) = &mut self.setup {
                setup.note_progress(pod.last_start().max(Condition::true_since(pod.sandbox)));
            }
            let parts = Parts {
                containers: &self.containers,
                setup: self.setup.as_deref(),
            };
            self.readiness.observe(pod, parts, emit);
        }
        if !self.is_waiting() {
            self.setup = None;
        }
    }

    /// The circumstances that need no current version of the pod.
    fn remembered_circumstances(&self) -> Circumstances {
        let termination = self.termination.as_deref();
        Circumstances {
            stop: self.ending.stop(),
            shutdown: termination.map(Termination::since),
            deadline: termination.map(Termination::kill_time),
            work_over: self.ending.is_over().then_some(Since(None)),
            ..Circumstances::default()
        }
    }

    fn circumstances(&self, pod: &Pod) -> Circumstances {
        let has_no_sandbox = pod.sandbox.is_some_and(|sandbox| !sandbox.holds);
        let mut circumstances = Circumstances {
            work_over: work_over(pod),
            initialized: Condition::holds(pod.initialized),
            sandbox_down: has_no_sandbox && pod.deletion.is_none(),
            ..self.remembered_circumstances()
        };
        // A static pod is stopped by removing its manifest, and this is the only sign of that.
        if pod.static_hash.is_some() && has_no_sandbox {
            circumstances.shutdown.get_or_insert(Since(None));
        }
        circumstances
    }
}
