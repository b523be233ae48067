//! What is remembered of one pod, and how a new version of it compares with that.

use std::num::NonZeroU64;
use std::sync::Arc;

use crate::lifecycle::events::join::EventCounts;
use crate::lifecycle::pod::cause::{Circumstances, Since};
use crate::lifecycle::pod::runs::Runs;
use crate::lifecycle::pod::startup::Startup;
use crate::lifecycle::pod::termination::{Blocker, Termination};
use crate::lifecycle::tracker::store::Pools;
use crate::lifecycle::transition::{Emitter, Outcome};
use crate::lifecycle::{
    Cause, Change, Condition, ContainerInfo, ContainerKind, Fact, Phase, Pod, PodEvent, PodInfo,
    RestartPolicy, StartupPhase, State, Text, Time,
};

#[derive(Debug, Clone)]
pub struct Record {
    pub info: Arc<PodInfo>,
    pub(in crate::lifecycle) created: Option<Time>,
    pub(in crate::lifecycle) version: Option<NonZeroU64>,
    /// The list during or after which it was last seen.
    pub(in crate::lifecycle) epoch: u32,
    /// When a static pod lost its mirror. Its containers may well run on.
    pub(in crate::lifecycle) mirror_gone: Option<Time>,
    pub(in crate::lifecycle) events: EventCounts,
    containers: Box<[Runs]>,
    startup: Startup,
    termination: Option<Box<Termination>>,
    stopped: Option<(Cause, Since)>,
    /// Whether its phase is final.
    over: bool,
    outcome: Option<Outcome>,
    disrupted: bool,
}

/// What a pod is in the middle of.
#[derive(Debug, Clone, Copy)]
pub enum Progress {
    Starting { phase: StartupPhase, created: Time },
    Terminating { blocker: Blocker, deadline: Time },
}

impl Record {
    pub(in crate::lifecycle) fn new(info: Arc<PodInfo>, created: Option<Time>) -> Self {
        Self {
            info,
            created,
            version: None,
            epoch: 0,
            mirror_gone: None,
            events: EventCounts::default(),
            containers: Box::default(),
            startup: Startup::Unseen,
            termination: None,
            stopped: None,
            over: false,
            outcome: None,
            disrupted: false,
        }
    }

    pub fn containers(&self) -> impl Iterator<Item = &Arc<ContainerInfo>> {
        self.containers.iter().map(|runs| &runs.info)
    }

    /// The containers that wait, and why. In a finished pod nothing is waited for.
    pub fn waiting(&self) -> impl Iterator<Item = (&Arc<ContainerInfo>, &Text)> {
        let waiting = self
            .containers
            .iter()
            .filter_map(|runs| Some((&runs.info, runs.waiting.as_deref()?)));
        waiting.filter(|_| !self.over)
    }

    pub fn progress(&self) -> Option<Progress> {
        match (&self.termination, self.startup) {
            (Some(termination), _) => Some(Progress::Terminating {
                blocker: termination.blocker(self.any_running()),
                deadline: termination.first.deadline,
            }),
            (None, Startup::Underway { phase, .. }) => Some(Progress::Starting {
                phase,
                created: self.created?,
            }),
            (None, _) => None,
        }
    }

    fn any_running(&self) -> bool {
        self.containers.iter().any(Runs::is_running)
    }

    /// Takes on the containers that are new: all at first, ephemeral ones later.
    pub(in crate::lifecycle) fn add_containers(&mut self, pod: &Pod, pools: &mut Pools) {
        let new = pod
            .containers
            .iter()
            .enumerate()
            .filter(|(index, new)| self.position(*index, &new.name).is_none());
        let new: Vec<_> = new
            .map(|(_, container)| Runs::new(container, pools))
            .collect();
        if !new.is_empty() {
            self.containers = [&self.containers, &new[..]].concat().into();
        }
    }

    fn position(&self, usual: usize, name: &str) -> Option<usize> {
        let named = |runs: &Runs| runs.info.name == name;
        self.containers
            .get(usual)
            .is_some_and(named)
            .then_some(usual)
            .or_else(|| self.containers.iter().position(named))
    }

    pub(in crate::lifecycle) fn observe(
        &mut self,
        pod: &Pod,
        pools: &mut Pools,
        emit: &mut Emitter,
    ) {
        let was_terminating = self.termination.is_some();
        // A static pod fails when its node shuts down, and runs again after the reboot.
        if self.over && !pod.phase.is_over() {
            (self.over, self.stopped) = (false, None);
        }
        self.observe_disruption(pod, emit);
        self.observe_deletion(pod, emit);

        let circumstances = self.circumstances(pod);
        for (index, status) in pod.containers.iter().enumerate() {
            let Some(runs) = self
                .position(index, &status.name)
                .map(|at| &mut self.containers[at])
            else {
                continue;
            };
            // A mirror that returns is blank until the kubelet fills it in.
            let blank = pod.static_hash.is_some() && status.id.is_none() && status.last.is_none();
            match status.state {
                State::Unreported if pod.phase.is_over() => runs.lose(false, &circumstances, emit),
                State::Unreported => {}
                State::Waiting(_) if blank && runs.has_started() => {}
                _ => runs.observe(status, &circumstances, pools, emit),
            }
        }

        // Where versions were skipped, the end and the deletion arrive together.
        let ended_first = |termination: &Termination| {
            !was_terminating && !termination.since().explains(pod.last_exit())
        };
        let cut_short = self
            .termination
            .as_deref()
            .is_some_and(|termination| !ended_first(termination));
        self.startup.observe(pod, &self.containers, cut_short, emit);
        if pod.phase.is_over()
            && !std::mem::replace(&mut self.over, true)
            && !cut_short
            && self.outcome.is_none()
        {
            let outcome = self.outcome(pod);
            self.outcome = Some(outcome);
            emit.pod(pod.last_exit(), Change::Ended { outcome });
        }
        if !self.any_running()
            && let Some(termination) = &mut self.termination
        {
            termination.note_stopped(pod.last_exit(), emit);
        }
    }

    fn observe_disruption(&mut self, pod: &Pod, emit: &mut Emitter) {
        if let Some(reason) = pod.disruption.as_ref().filter(|_| !self.disrupted) {
            self.disrupted = true;
            emit.pod(
                None,
                Change::Disrupted {
                    reason: reason.clone(),
                },
            );
        }
        let cause = match (pod.reason.as_deref(), pod.disruption.as_deref()) {
            (Some("DeadlineExceeded"), _) => Cause::Deadline,
            (Some("Evicted" | "Preempting" | "Terminated"), _)
            | (_, Some("TerminationByKubelet")) => Cause::Evicted,
            _ => return,
        };
        let is_left_over = self.outcome.is_some() && !pod.phase.is_over();
        if !is_left_over && self.stopped.is_none_or(|(known, _)| known != cause) {
            self.stopped = Some((cause, Since(None)));
        }
    }

    fn observe_deletion(&mut self, pod: &Pod, emit: &mut Emitter) {
        // Deleting a mirror stops nothing.
        let Some(deletion) = pod.deletion.filter(|_| pod.static_hash.is_none()) else {
            return;
        };
        // A pod that is terminating at first sight may have been so for long.
        let seen_live = emit.arrival.live && !matches!(self.startup, Startup::Unseen);
        let termination = self.termination.get_or_insert_with(|| {
            let change = Change::Terminating {
                disruption: pod.disruption.clone(),
                grace: deletion.grace,
            };
            emit.pod(Some(deletion.requested()), change);
            Box::new(Termination::new(
                deletion,
                seen_live.then_some(emit.arrival.time),
            ))
        });
        termination.update(deletion);
    }

    /// The circumstances that need no current version of the pod.
    fn remembered_circumstances(&self) -> Circumstances {
        Circumstances {
            stopped: self.stopped,
            shutdown: self
                .termination
                .as_ref()
                .map(|termination| termination.since()),
            deadline: self
                .termination
                .as_ref()
                .map(|termination| termination.earliest_deadline),
            work_over: self.over.then_some(Since(None)),
            ..Circumstances::default()
        }
    }

    fn circumstances(&self, pod: &Pod) -> Circumstances {
        let no_sandbox = pod.sandbox.is_some_and(|sandbox| !sandbox.holds);
        let static_pod_stops = (pod.static_hash.is_some() && no_sandbox).then_some(Since(None));
        let remembered = self.remembered_circumstances();
        Circumstances {
            shutdown: remembered.shutdown.or(static_pod_stops),
            work_over: work_over(pod),
            initialized: Condition::holds(pod.initialized),
            sandbox_down: no_sandbox && pod.deletion.is_none(),
            ..remembered
        }
    }

    fn outcome(&self, pod: &Pod) -> Outcome {
        match (self.stopped, pod.phase, pod.reason.as_deref()) {
            (Some((Cause::Deadline, _)), ..) => Outcome::Deadline,
            (Some(_), ..) => Outcome::Evicted,
            (None, Phase::Succeeded, _) => Outcome::Succeeded,
            (None, _, None | Some("NodeLost")) => Outcome::Failed,
            // Admission has many reasons (`OutOfcpu`, `NodeAffinity`, …), and little else gives one.
            (None, _, Some(_)) => Outcome::Rejected,
        }
    }

    /// Notes what an Event says about exits that are still to be seen.
    pub(in crate::lifecycle) fn note(&mut self, event: &PodEvent, time: Time) {
        match event.fact {
            Fact::Evicted if self.stopped.is_none() => {
                self.stopped = Some((Cause::Evicted, Since(event.first.or(Some(time)))));
            }
            Fact::Killing(kill) => {
                if let Some(index) = event
                    .container
                    .as_ref()
                    .and_then(|name| self.position(0, name))
                {
                    self.containers[index].note_kill(kill, time);
                }
            }
            _ => {}
        }
    }

    /// The pod is gone, and whatever still ran has ended. `replaced` is for a static pod
    /// whose manifest changed.
    pub(in crate::lifecycle) fn end_runs(&mut self, replaced: bool, emit: &mut Emitter) {
        let mut circumstances = self.remembered_circumstances();
        circumstances.shutdown = circumstances.shutdown.or(replaced.then_some(Since(None)));
        for runs in &mut self.containers {
            runs.lose(false, &circumstances, emit);
        }
    }

    pub(in crate::lifecycle) fn report_deleted(&self, emit: &mut Emitter) {
        let (seconds, shutdown) = self
            .termination
            .as_ref()
            .map(|t| t.durations(emit.arrival))
            .unwrap_or_default();
        emit.pod(
            None,
            Change::Deleted {
                seconds,
                shutdown,
                outcome: self.outcome,
            },
        );
    }
}

/// Since when the containers that sidecars serve have ended for good.
fn work_over(pod: &Pod) -> Option<Since> {
    let exits = |kind| {
        pod.of_kind(kind)
            .map(|container| container.state.terminated())
    };
    let is_final = |code: Option<i32>| match pod.restart_policy {
        RestartPolicy::Always => false,
        RestartPolicy::OnFailure => code == Some(0),
        RestartPolicy::Never => true,
    };
    if exits(ContainerKind::Regular).all(|exit| exit.is_some_and(|exit| is_final(exit.code))) {
        return Some(Since(
            exits(ContainerKind::Regular)
                .filter_map(|exit| exit?.finished)
                .max(),
        ));
    }
    let failed_init = exits(ContainerKind::Init)
        .flatten()
        .find(|exit| exit.code != Some(0) && is_final(exit.code));
    failed_init
        .map(|exit| Since(exit.finished))
        .or(pod.phase.is_over().then_some(Since(None)))
}
