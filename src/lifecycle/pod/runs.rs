//! The runs of one container: each starts once and exits once, however its status shows them.

use std::num::{NonZeroI32, NonZeroU64};
use std::sync::Arc;

use crate::lifecycle::events::message::Kill;
use crate::lifecycle::pod::cause::{Circumstances, Evidence, classify};
use crate::lifecycle::tracker::store::Pools;
use crate::lifecycle::transition::Emitter;
use crate::lifecycle::{
    Cause, Change, Container, ContainerId, ContainerInfo, Exit, State, Terminated, Text, Time,
};

/// A status shows two runs, and may step back by one.
const REMEMBERED: usize = 3;

/// There is one for every container of the cluster, so each field is as small as it can be.
#[derive(Debug, Clone)]
pub struct Runs {
    pub info: Arc<ContainerInfo>,
    pub waiting: Option<Arc<Text>>,
    pub first_start: Option<Time>,
    /// Oldest first. Only the last can still be running.
    runs: Box<[Run]>,
    latest_id: Option<ContainerId>,
    /// The restart count up to which every run is accounted for; -1 before the first.
    accounted: i32,
    last_error_code: Option<NonZeroI32>,
    kill: Option<Box<(Kill, Time)>>,
}

#[derive(Debug, Clone)]
struct Run {
    identity: Identity,
    finished: Option<Time>,
    /// `None` while it runs.
    cause: Option<Cause>,
    /// `None` while its code is unknown.
    succeeded: Option<bool>,
    oom_counted: bool,
    sandbox_died: bool,
}

#[derive(Debug, Clone, Copy)]
struct Identity {
    id: Option<NonZeroU64>,
    /// The start, or the end of a run that has none.
    time: Option<Time>,
}

impl Identity {
    fn new(id: Option<&str>, time: Option<Time>) -> Self {
        Self {
            id: id.and_then(|id| NonZeroU64::new(crate::lifecycle::fingerprint(id))),
            time,
        }
    }

    fn matches(self, other: Self) -> bool {
        self.id
            .zip(other.id)
            .map_or(self.time == other.time, |(one, other)| one == other)
    }
}

/// A real run, as one slot of a status shows it.
#[derive(Clone, Copy)]
struct Shown<'a> {
    identity: Identity,
    id: Option<&'a str>,
    started: Option<Time>,
    exit: Option<&'a Terminated>,
    restart_count: i32,
    /// It is some run before the newest, so its count is at most that. Those between may have been removed.
    is_superseded: bool,
}

impl<'a> Shown<'a> {
    fn ended(
        exit: &'a Terminated,
        fallback_id: Option<&'a str>,
        restart_count: i32,
    ) -> Option<Self> {
        let id = exit.id.as_deref().or(fallback_id);
        let identity = Identity::new(id, exit.started.or(exit.finished));
        // The kubelet also assumes success for an init container that the runtime has lost.
        let is_assumed = id.is_none() && identity.time.is_none() && exit.code == Some(0);
        (!exit.is_invented() && !is_assumed).then_some(Self {
            identity,
            id,
            started: exit.started,
            exit: Some(exit),
            restart_count,
            is_superseded: false,
        })
    }

    fn current(status: &'a Container) -> Option<Self> {
        let (id, restart_count) = (status.id.as_deref(), status.restart_count);
        match status.state {
            State::Running(started) => Some(Self {
                identity: Identity::new(id, started),
                id,
                started,
                exit: None,
                restart_count,
                is_superseded: false,
            }),
            State::Terminated(ref exit) => Self::ended(exit, id, restart_count),
            State::Waiting(_) | State::Unreported => None,
        }
    }

    fn previous(status: &'a Container) -> Option<Self> {
        let exit = status.last.as_ref()?;
        // In back-off the status still carries the ID and the count of the run that it waits after.
        let is_newest = matches!(status.state, State::Waiting(_))
            && (status.id.is_none() || status.id == exit.id);
        let run = Self::ended(
            exit,
            None,
            status
                .restart_count
                .saturating_sub(i32::from(!is_newest))
                .max(0),
        )?;
        Some(Self {
            is_superseded: !is_newest,
            ..run
        })
    }
}

impl Runs {
    pub fn new(container: &Container, pools: &mut Pools) -> Self {
        Self {
            info: pools.container(container),
            waiting: None,
            first_start: None,
            runs: Box::default(),
            latest_id: None,
            accounted: -1,
            last_error_code: None,
            kill: None,
        }
    }

    pub fn is_running(&self) -> bool {
        self.runs.last().is_some_and(|run| run.cause.is_none())
    }

    pub fn has_started(&self) -> bool {
        self.first_start.is_some()
            || self
                .runs
                .iter()
                .any(|run| run.cause != Some(Cause::StartError))
    }

    pub fn observe(
        &mut self,
        status: &Container,
        pod: &Circumstances,
        pools: &mut Pools,
        emit: &mut Emitter,
    ) {
        let current = Shown::current(status);
        let previous = Shown::previous(status);
        let follows_known = previous.is_some_and(|run| self.position(run).is_some());
        let current_is_new = current.is_some_and(|run| {
            self.position(run).is_none() && (follows_known || !self.is_past(run))
        });
        let reason = status.state.waiting_reason();

        if let Some(run) = previous {
            // Whatever came before a known run is accounted for, even if it was never shown.
            if self.position(run).is_none()
                && !self.is_past(run)
                && (current.is_none() || current_is_new)
            {
                self.begin(run, run.restart_count, pod, emit);
            }
            let followed = current.is_some_and(|current| !current.identity.matches(run.identity));
            self.settle(
                run,
                followed,
                reason.is_some_and(|reason| reason == "PostStartHookError"),
                pod,
                emit,
            );
        }
        match current {
            Some(run) => {
                if current_is_new && self.position(run).is_none() {
                    // A made-up termination in `lastState` may never have run.
                    let made_up = status.last.is_some() && previous.is_none();
                    let proven = run.restart_count.saturating_sub(i32::from(made_up));
                    self.lose(true, pod, emit);
                    self.follow_image(status, pools);
                    self.begin(run, proven, pod, emit);
                }
                self.settle(run, false, false, pod, emit);
                if let Some(running) = self.runs.last_mut().filter(|run| run.cause.is_none()) {
                    running.sandbox_died |= pod.sandbox_down;
                }
            }
            None => {
                self.lose(false, pod, emit);
                self.follow_image(status, pools);
            }
        }
        self.absorb_rise_without_start(status);
        if self.waiting.as_deref() != reason {
            self.waiting = reason.map(|reason| pools.texts.share(reason.clone()));
            if let Some(reason) = self.waiting.clone() {
                emit.container(Some(&self.info), None, Change::Waiting { reason });
            }
        }
    }

    /// Ends the running run, if there is one, with no code: it is no longer shown.
    pub fn lose(&mut self, followed: bool, pod: &Circumstances, emit: &mut Emitter) {
        if self.is_running() {
            let exit = self.end(None, followed, false, pod, emit.arrival.quiet);
            emit.container(Some(&self.info), None, Change::Exited(exit));
        }
    }

    /// Notes a `Killing` Event, for the exit that should follow it.
    pub fn note_kill(&mut self, kill: Kill, time: Time) {
        let ended_by_it =
            |run: &&mut Run| run.identity.time <= Some(time) && Some(time) <= run.finished;
        match self.runs.iter_mut().rfind(ended_by_it) {
            // Too late for that exit, but it explains the next one with the same code.
            Some(run) if kill == Kill::Probe => run.cause = Some(Cause::Probe),
            Some(_) => {}
            None => self.kill = Some(Box::new((kill, time))),
        }
    }

    fn position(&self, shown: Shown) -> Option<usize> {
        self.runs
            .iter()
            .rposition(|run| run.identity.matches(shown.identity))
    }

    /// Whether it ended before the latest run by both its time and its count, so that it was
    /// accounted for, though never shown or since forgotten. Either alone can go back.
    fn is_past(&self, shown: Shown) -> bool {
        let latest = self.runs.last().and_then(|run| run.identity.time);
        let is_earlier = shown
            .identity
            .time
            .zip(latest)
            .is_some_and(|(time, latest)| time < latest);
        let lingers = shown.is_superseded
            && (shown.restart_count == self.accounted || self.runs.len() == REMEMBERED);
        shown.exit.is_some() && is_earlier && (shown.restart_count < self.accounted || lingers)
    }

    /// Counts a new run, after those that its restart count proves were missed.
    fn begin(
        &mut self,
        shown: Shown,
        proven_runs_before: i32,
        pod: &Circumstances,
        emit: &mut Emitter,
    ) {
        self.lose(true, pod, emit);
        let missed = u32::try_from(i64::from(proven_runs_before) - i64::from(self.accounted) - 1)
            .unwrap_or(0);
        if missed > 0 {
            let restarts = missed - u32::from(self.runs.is_empty());
            emit.container(
                Some(&self.info),
                shown.identity.time,
                Change::Missed {
                    runs: missed,
                    restarts,
                },
            );
        }
        let restart = missed > 0 || !self.runs.is_empty();
        let run = Run {
            identity: shown.identity,
            finished: None,
            cause: None,
            succeeded: None,
            oom_counted: false,
            sandbox_died: false,
        };
        let kept = &self.runs[self.runs.len().saturating_sub(REMEMBERED - 1)..];
        self.runs = kept.iter().cloned().chain([run]).collect();
        self.latest_id = shown.id.map(ContainerId::new);
        self.accounted = shown.restart_count;

        match shown.exit.filter(|exit| exit.never_started()) {
            Some(failure) => {
                let exit = self.end(Some(failure), false, false, pod, emit.arrival.quiet);
                let exit = Exit {
                    failed_restart: restart,
                    seconds: None,
                    ..exit
                };
                emit.container(Some(&self.info), failure.finished, Change::Exited(exit));
            }
            None => {
                self.first_start = self.first_start.or(shown.started);
                let id = self.latest_id.clone();
                emit.container(
                    Some(&self.info),
                    shown.started,
                    Change::Started { id, restart },
                );
            }
        }
    }

    /// Counts the exit of a known run, or the late news that it was an OOM kill.
    fn settle(
        &mut self,
        shown: Shown,
        followed: bool,
        hook_failed: bool,
        pod: &Circumstances,
        emit: &mut Emitter,
    ) {
        let Some((index, terminated)) = self.position(shown).zip(shown.exit) else {
            return;
        };
        let run = &mut self.runs[index];
        if run.cause.is_none() {
            let exit = self.end(
                Some(terminated),
                followed,
                hook_failed,
                pod,
                emit.arrival.quiet,
            );
            if exit.seconds.is_none() {
                emit.pod(None, Change::SampleDropped);
            }
            emit.container(Some(&self.info), terminated.finished, Change::Exited(exit));
        } else if terminated.is_oom() && !std::mem::replace(&mut run.oom_counted, true) {
            let exit = describe(
                Some(terminated),
                shown.id.map(ContainerId::new),
                Cause::Oom,
                shown.restart_count,
            );
            emit.container(
                Some(&self.info),
                terminated.finished,
                Change::OomKilled(exit),
            );
        }
    }

    /// Closes the latest run.
    fn end(
        &mut self,
        terminated: Option<&Terminated>,
        followed: bool,
        hook_failed: bool,
        pod: &Circumstances,
        quiet: bool,
    ) -> Exit {
        let finished = terminated.and_then(|exit| exit.finished);
        let started = self.runs.last().and_then(|run| run.identity.time);
        // With no end to go by, the kill may as well be that of a later run.
        let before_the_end =
            |time: Time| finished.map_or(!followed, |finished| time <= finished.plus_seconds(1));
        let kill = self
            .kill
            .take_if(|kill| before_the_end(kill.1))
            .map(|kill| *kill);
        let last_known = self.runs.iter().rfind(|run| run.succeeded.is_some());
        let evidence = Evidence {
            kind: self.info.kind,
            followed,
            hook_failed,
            sandbox_died: self.runs.last().is_some_and(|run| run.sandbox_died),
            kill: kill
                .filter(|(_, time)| Some(*time) >= started)
                .map(|(kill, _)| kill),
            last_error_code: self.last_error_code.map(i32::from),
            probe_victim_succeeded: last_known
                .filter(|run| run.cause == Some(Cause::Probe))
                .and_then(|run| run.succeeded),
        };
        let cause = classify(terminated, evidence, pod);
        let exit = describe(terminated, self.latest_id.take(), cause, self.accounted);
        if cause == Cause::Error {
            self.last_error_code = exit.code.and_then(NonZeroI32::new);
        }
        if let Some(run) = self.runs.last_mut() {
            (run.finished, run.cause) = (finished, Some(cause));
            run.succeeded = exit.code.map(|code| code == 0);
            run.oom_counted = quiet || cause == Cause::Oom;
        }
        exit
    }

    /// The spec names the image of the next run, not of the one that is being replaced.
    fn follow_image(&mut self, status: &Container, pools: &mut Pools) {
        if self.info.image != status.image {
            self.info = pools.container(status);
        }
    }

    /// A restart count that rose while no new container appeared proves no run.
    fn absorb_rise_without_start(&mut self, status: &Container) {
        let id = Identity::new(status.id.as_deref(), None).id;
        if status.restart_count > 0
            && (id.is_none() || self.runs.iter().any(|run| run.identity.id == id))
        {
            self.accounted = self.accounted.max(status.restart_count);
        }
    }
}

fn describe(
    terminated: Option<&Terminated>,
    id: Option<ContainerId>,
    cause: Cause,
    restart_count: i32,
) -> Exit {
    let Terminated {
        code,
        reason,
        started,
        finished,
        ..
    } = terminated.cloned().unwrap_or_default();
    let seconds = Time::duration(started, finished);
    Exit {
        id,
        code,
        reason,
        cause,
        seconds,
        finished,
        restart_count,
        failed_restart: false,
    }
}
