//! The runs of one container. [`plan`] reads a status, and [`Runs`] carries the plan out: it
//! writes the ledger, gives each exit its cause, and reports it.

pub mod cause;
mod crashes;
mod hindsight;
pub mod ledger;
mod oom_kills;
mod pending_kills;
pub mod plan;
mod sandbox_losses;
pub mod shown;
pub mod streak;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::lifecycle::model::{
    Cause, Change, Container, ContainerId, ContainerInfo, ContainerKind, Emitter, Exit, Kill, Pod,
    Pools, RestartPolicy, Terminated, Time,
};
use crate::lifecycle::pod::stop::Position;
use cause::{Circumstances, Evidence, ProbeKill, classify};
use ledger::{End, Ledger, RunState};
use oom_kills::OomKills;
use pending_kills::PendingKills;
use plan::Step;
use sandbox_losses::SandboxLosses;
use shown::{ShownRun, StatusSlot};
use streak::Streak;

/// There is one for every container of the cluster, so it is kept small.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Runs {
    /// The image is that of the running run or, if none runs, of the next one.
    pub info: Arc<ContainerInfo>,
    pub first_start: Option<Time>,
    ledger: Ledger,
    running_id: Option<ContainerId>,
    /// `None` until the container has been in trouble.
    troubles: Option<Box<Troubles>>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Troubles {
    last_error_code: Option<i32>,
    pending_kills: PendingKills,
    streak: Streak,
    #[serde(default)]
    sandbox_losses: SandboxLosses,
    #[serde(default)]
    oom_kills: OomKills,
}

/// One container in one version of its pod.
#[derive(Clone, Copy)]
pub struct ContainerVersion<'a> {
    pub pod: &'a Pod,
    pub status: &'a Container,
    pub circumstances: &'a Circumstances,
    /// The version shows a change to a known pod as it happened.
    pub is_fresh: bool,
}

impl ContainerVersion<'_> {
    /// A pod that is always restarted keeps its sandbox through its containers' exits. If it goes
    /// with them, the node took both, though only containerd says so in the exit's reason.
    fn has_just_lost_its_sandbox(self) -> bool {
        self.is_fresh
            && self.circumstances.sandbox_down
            && self.pod.restart_policy == RestartPolicy::Always
            && self.status.kind != ContainerKind::Init
            && self.pod.static_hash.is_none()
            && !self.pod.phase.is_over()
    }
}

impl Runs {
    pub fn new(container: &Container, pools: &mut Pools) -> Self {
        Self {
            info: pools.container(container),
            first_start: None,
            ledger: Ledger::default(),
            running_id: None,
            troubles: None,
        }
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn has_started(&self) -> bool {
        let mut runs = self.ledger.runs().iter();
        self.first_start.is_some() || runs.any(|run| run.cause() != Some(Cause::StartError))
    }

    /// Counts what a status shows. Returns whether a run ended.
    pub fn observe(
        &mut self,
        version: ContainerVersion,
        pools: &mut Pools,
        emit: &mut Emitter,
    ) -> bool {
        let is_first_sight = self.ledger.runs().is_empty();
        if version.circumstances.node_is_failing
            && let Some(troubles) = &mut self.troubles
        {
            troubles.sandbox_losses = SandboxLosses::default();
        }
        let steps = plan::plan(&self.ledger, version.status, version.pod.phase);
        for step in &steps {
            self.apply(*step, version, pools, emit);
        }
        if !self.ledger.is_running() {
            if version.status.state.terminated().is_none() {
                self.follow_image(version.status, pools);
            }
        } else if version.circumstances.sandbox_down {
            self.ledger
                .set_latest_state(RunState::Running { sandbox_died: true });
        }
        self.settle_streak(version, is_first_sight, emit.arrival.time);
        steps
            .iter()
            .any(|step| matches!(step, Step::Lose(_) | Step::Exit(..) | Step::FailToStart(..)))
    }

    /// The pod is gone, so a run that was still running ended with no code.
    pub fn lose_with_pod(&mut self, circumstances: &Circumstances, emit: &mut Emitter) {
        if self.ledger.is_running() {
            let evidence = self.take_evidence(None, Position::Last);
            let exit = self.close(None, evidence, circumstances, emit);
            emit.container(Some(&self.info), None, Change::Exited(exit));
        }
    }

    fn apply(
        &mut self,
        step: Step,
        version: ContainerVersion,
        pools: &mut Pools,
        emit: &mut Emitter,
    ) {
        match step {
            Step::Miss { runs, before } => {
                let includes_first_run = self.ledger.runs().is_empty();
                let restarts = if includes_first_run { runs - 1 } else { runs };
                self.troubles.get_or_insert_default().streak.miss(runs);
                let change = Change::Missed { runs, restarts };
                emit.container(Some(&self.info), before.identity.time, change);
            }
            Step::Start(run) => {
                let restart = self.open(run, version.status, pools);
                self.note_start(run, version, emit.arrival.time);
                let id = self.running_id.clone();
                emit.container(
                    Some(&self.info),
                    run.started,
                    Change::Started { id, restart },
                );
            }
            Step::FailToStart(run, failure) => {
                let failed_restart = self.open(run, version.status, pools);
                let exit = self.fail(failure, version, emit);
                let exit = Exit {
                    failed_restart,
                    ..exit
                };
                emit.container(Some(&self.info), failure.finished, Change::Exited(exit));
            }
            Step::Exit(terminated, position) => {
                let exit = self.end(Some(terminated), position, version, emit);
                if exit.seconds.is_none() {
                    emit.pod(None, Change::SampleDropped);
                }
                emit.container(Some(&self.info), terminated.finished, Change::Exited(exit));
            }
            Step::Lose(position) => {
                let exit = self.end(None, position, version, emit);
                // A run that only history shows did not end just now.
                let is_old = emit.arrival.is_baseline;
                let happened =
                    is_old.then(|| version.pod.newest_node_time().or(version.pod.created));
                emit.container(Some(&self.info), happened.flatten(), Change::Exited(exit));
            }
            Step::CorrectToOom(run, terminated) => {
                self.ledger.note_oom_counted(run.identity);
                let id = run.id.map(ContainerId::new);
                let exit = Exit {
                    memory_limit: version.status.memory_limit,
                    ..describe(Some(terminated), id, Cause::Oom, run.identity.number)
                };
                emit.container(
                    Some(&self.info),
                    terminated.finished,
                    Change::OomKilled(exit),
                );
            }
            Step::AccountUpTo(restart_count) => self.ledger.account_up_to(restart_count),
        }
    }

    /// Enters a new run in the ledger. Returns whether it is a restart.
    fn open(&mut self, run: ShownRun, status: &Container, pools: &mut Pools) -> bool {
        let follows_unseen_runs = self
            .troubles
            .as_ref()
            .is_some_and(|t| t.streak.has_unseen_runs());
        let is_restart = follows_unseen_runs || !self.ledger.runs().is_empty();
        if run.slot == StatusSlot::State {
            self.follow_image(status, pools);
        }
        self.ledger.begin(run.identity);
        self.running_id = run.id.map(ContainerId::new);
        is_restart
    }

    /// Closes the running run, and enters its exit in the crash streak.
    fn end(
        &mut self,
        terminated: Option<&Terminated>,
        position: Position,
        version: ContainerVersion,
        emit: &Emitter,
    ) -> Exit {
        let waiting = version.status.state.waiting_reason();
        let mut evidence = self.take_evidence(terminated, position);
        evidence.failed_to_start = waiting.is_some_and(|reason| reason == "PostStartHookError");
        evidence.sandbox_died |= position == Position::Last && version.has_just_lost_its_sandbox();
        if let Some(exit) = terminated
            && evidence.sandbox_died
            && !exit.is_by_reboot()
        {
            evidence.sandbox_died = !self.is_own_sandbox_loss(exit.finished);
        }
        let mut exit = self.close(terminated, evidence, version.circumstances, emit);
        exit.memory_limit = version.status.memory_limit;
        exit.streak = self.enter_in_streak(&exit, evidence, version, emit.arrival.time);
        exit
    }

    /// Closes a run that never started.
    fn fail(&mut self, failure: &Terminated, version: ContainerVersion, emit: &Emitter) -> Exit {
        let evidence = Evidence {
            failed_to_start: true,
            ..self.take_evidence(Some(failure), Position::Last)
        };
        let mut exit = self.close(Some(failure), evidence, version.circumstances, emit);
        exit.streak = self.enter_in_streak(&exit, evidence, version, emit.arrival.time);
        exit
    }

    /// Notes that a run ended with its sandbox, and says whether that has become the pod's habit.
    fn is_own_sandbox_loss(&mut self, finished: Option<Time>) -> bool {
        let losses = &mut self.troubles.get_or_insert_default().sandbox_losses;
        losses.note(finished);
        losses.are_the_pods_own()
    }

    /// Gathers what is known of the running run, and uses up a `Killing` Event that fell in it.
    fn take_evidence(&mut self, terminated: Option<&Terminated>, position: Position) -> Evidence {
        let latest = self.ledger.latest().copied();
        let started = latest.and_then(|run| run.identity.time);
        let finished = terminated.and_then(|exit| exit.finished);
        let pending = self.troubles.as_mut().and_then(|troubles| match finished {
            Some(finished) => troubles.pending_kills.take_for_run(started, finished),
            None if position == Position::Last => troubles.pending_kills.take_all(),
            // With no end to go by, the kill may as well be that of a later run.
            None => None,
        });
        let kill = pending
            .filter(|(_, time)| started.is_none_or(|started| *time >= started))
            .map(|(kill, _)| kill);

        let last_end = self.ledger.runs().iter().rev().find_map(|run| run.end());
        let earlier_probe_kill = match (last_end, pending) {
            (
                Some(End {
                    cause: Cause::Probe,
                    detail,
                    code,
                    ..
                }),
                _,
            ) => Some(ProbeKill {
                probe: detail,
                code,
            }),
            (None, Some((Kill::Probe(probe), _))) => Some(ProbeKill {
                probe: Some(probe),
                code: None,
            }),
            _ => None,
        };
        let code = terminated.and_then(|exit| exit.code);
        let reported = (latest.zip(self.troubles.as_ref()))
            .map(|(run, troubles)| (run.identity.number, &troubles.oom_kills));
        Evidence {
            kind: self.info.kind,
            oom_killed: reported.is_some_and(|(run, kills)| kills.explain(run, code, finished)),
            has_old_oom_reason: terminated.is_some_and(Terminated::is_oom)
                && reported.is_some_and(|(run, kills)| kills.was_outlived(run, finished)),
            started,
            position,
            failed_to_start: false,
            sandbox_died: kill == Some(Kill::Sandbox)
                || latest.is_some_and(|run| {
                    matches!(run.state, RunState::Running { sandbox_died: true })
                }),
            kill,
            last_error_code: self
                .troubles
                .as_ref()
                .and_then(|troubles| troubles.last_error_code),
            earlier_probe_kill,
        }
    }

    fn close(
        &mut self,
        terminated: Option<&Terminated>,
        evidence: Evidence,
        circumstances: &Circumstances,
        emit: &Emitter,
    ) -> Exit {
        let (cause, detail) = classify(terminated, evidence, circumstances);
        let number = self.ledger.accounted().unwrap_or(0);
        let exit = Exit {
            detail,
            ..describe(terminated, self.running_id.take(), cause, number)
        };
        if cause == Cause::Error {
            self.troubles.get_or_insert_default().last_error_code = exit.code;
        }
        // An exit from before the baseline is not ours to count, whatever it turns out to be.
        let oom_counted =
            cause == Cause::Oom || evidence.has_old_oom_reason || emit.arrival.is_baseline;
        self.ledger.set_latest_state(match terminated {
            None => RunState::Lost { cause, oom_counted },
            Some(_) => RunState::Ended(End {
                code: exit.code,
                finished: exit.finished,
                cause,
                detail,
                oom_counted,
            }),
        });
        exit
    }

    /// The spec names the image of the next run, not of the one that is being replaced.
    fn follow_image(&mut self, status: &Container, pools: &mut Pools) {
        if self.info.image != status.image {
            self.info = pools.container(status);
        }
    }
}

fn describe(
    terminated: Option<&Terminated>,
    id: Option<ContainerId>,
    cause: Cause,
    restart_count: i32,
) -> Exit {
    let terminated = terminated.cloned().unwrap_or_default();
    let seconds = if terminated.never_started() {
        None
    } else {
        Time::duration(terminated.started, terminated.finished)
    };
    Exit {
        id,
        code: terminated.code,
        reason: terminated.reason,
        cause,
        detail: None,
        streak: None,
        seconds,
        finished: terminated.finished,
        restart_count,
        memory_limit: None,
        failed_restart: false,
    }
}
