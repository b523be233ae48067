//! A pod's way from creation to its first Ready.

use crate::lifecycle::pod::runs::Runs;
use crate::lifecycle::transition::Emitter;
use crate::lifecycle::{Change, Condition, ContainerKind, Pod, StartupPhase, Time};

/// A pod first seen Ready this many seconds after its start may have been Ready before.
const LONGEST_PLAUSIBLE_READINESS: f64 = 600.0;

#[derive(Debug, Clone, Copy)]
pub enum Startup {
    Unseen,
    Underway {
        phase: StartupPhase,
        measurable: bool,
    },
    Over,
}

impl Startup {
    pub fn observe(
        &mut self,
        pod: &Pod,
        containers: &[Runs],
        terminating: bool,
        emit: &mut Emitter,
    ) {
        let regular = || {
            containers
                .iter()
                .filter(|runs| runs.info.kind == ContainerKind::Regular)
        };
        let any_started = regular().any(Runs::has_started);
        let all_started = any_started && regular().all(Runs::has_started);
        let started = regular()
            .map(|runs| runs.first_start)
            .collect::<Option<Vec<_>>>()
            .unwrap_or_default();
        let (first_start, last_start) =
            (started.iter().copied().min(), started.iter().copied().max());

        let measurable = match *self {
            Self::Over => return,
            Self::Unseen
                if any_started && was_ready_before(pod, first_start) && !pod.phase.is_over() =>
            {
                *self = Self::Over;
                return;
            }
            Self::Unseen => !any_started || shows_its_first_start(pod, last_start),
            Self::Underway { measurable, .. } => measurable,
        };
        // A mirror can be younger than the containers of its static pod.
        let older_than_mirror =
            pod.static_hash.is_some() && any_started && first_start < pod.created;
        let measurable = measurable && !older_than_mirror && !(emit.arrival.quiet && any_started);

        let ready = pod.ready.filter(|ready| ready.holds);
        if ready.is_some() || (pod.phase.is_over() && all_started && !terminating) {
            let end = ready.map_or(last_start, |ready| ready.since);
            let phases = phases(pod, last_start, end).filter(|_| measurable);
            if measurable && phases.is_none() {
                emit.pod(None, Change::SampleDropped);
            }
            emit.pod(
                end,
                Change::StartedUp {
                    ready: ready.is_some(),
                    phases,
                },
            );
        }
        *self = if ready.is_some() || pod.phase.is_over() || terminating {
            Self::Over
        } else {
            Self::Underway {
                phase: phase(pod, any_started, all_started),
                measurable,
            }
        };
    }
}

/// Ready starts out False when the kubelet takes the pod on; a later change came from True.
fn was_ready_before(pod: &Pod, first_start: Option<Time>) -> bool {
    let taken_on = pod.accepted.map(|accepted| accepted.plus_seconds(5));
    let limit = first_start.into_iter().chain(taken_on).min();
    pod.ready
        .is_some_and(|ready| !ready.holds && limit.is_some() && ready.since > limit)
}

/// Whether a pod that is first seen with started containers still has the times of its start-up.
fn shows_its_first_start(pod: &Pod, last_start: Option<Time>) -> bool {
    let ready = pod
        .ready
        .filter(|ready| ready.holds)
        .and_then(|ready| ready.since);
    pod.of_kind(ContainerKind::Regular)
        .all(|container| container.restart_count == 0)
        && Time::duration(last_start, ready)
            .is_none_or(|seconds| seconds <= LONGEST_PLAUSIBLE_READINESS)
}

fn phase(pod: &Pod, any_started: bool, all_started: bool) -> StartupPhase {
    let has_init = pod
        .containers
        .iter()
        .any(|c| matches!(c.kind, ContainerKind::Init | ContainerKind::Sidecar));
    if all_started {
        StartupPhase::Readiness
    } else if pod.node.is_none() && !Condition::holds(pod.scheduled) {
        StartupPhase::Scheduling
    } else if !any_started
        && pod
            .initialized
            .map_or(has_init, |initialized| !initialized.holds)
    {
        StartupPhase::Init
    } else {
        StartupPhase::Starting
    }
}

/// The seconds of each of [`StartupPhase::ALL`], clamped so that they sum to the total.
fn phases(pod: &Pod, last_start: Option<Time>, end: Option<Time>) -> Option<[f64; 4]> {
    let total = Time::duration(pod.created, end)?;
    let since = |condition: Option<Condition>| condition.filter(|condition| condition.holds)?.since;
    let mut elapsed = 0.0;
    Some(
        [
            since(pod.scheduled),
            since(pod.initialized),
            last_start,
            end,
        ]
        .map(|boundary| {
            let before = elapsed;
            elapsed = Time::duration(pod.created, boundary)
                .unwrap_or(0.0)
                .clamp(before, total);
            elapsed - before
        }),
    )
}
