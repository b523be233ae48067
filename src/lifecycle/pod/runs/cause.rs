//! Why a run ended.

use super::streak::LONGEST_RECOVERY;
use crate::lifecycle::model::{Cause, ContainerKind, ExitDetail, Kill, Terminated, Time};
use crate::lifecycle::pod::stop::{Position, Since, Stop};

pub const SIGKILL: i32 = 137;
const SIGTERM: i32 = 143;
/// `STATUS_CONTROL_C_EXIT`, with which Windows ends a container that it is asked to stop.
const WINDOWS_STOP: i32 = -1_073_741_510;
/// SIGILL, SIGABRT, SIGBUS, SIGFPE and SIGSEGV; then Windows' access violation, illegal
/// instruction, division by zero, stack overflow and abort.
const CRASH_CODES: [i32; 10] = [
    132,
    134,
    135,
    136,
    139,
    -1_073_741_819,
    -1_073_741_795,
    -1_073_741_676,
    -1_073_741_571,
    -1_073_740_791,
];

fn was_asked_to_stop(code: i32) -> bool {
    matches!(code, SIGTERM | WINDOWS_STOP)
}

fn was_killed(code: i32) -> bool {
    was_asked_to_stop(code) || code == SIGKILL
}

/// Whether the program crashed, whatever else was happening to it.
pub fn is_crash_code(code: i32) -> bool {
    CRASH_CODES.contains(&code)
}

/// Whether a run was short enough for what ended the one before to say anything about its end.
pub fn could_be_in_a_loop(started: Option<Time>, finished: Option<Time>) -> bool {
    Time::duration(started, finished).is_none_or(|ran| ran <= LONGEST_RECOVERY)
}

/// What is happening to the pod at the moment that one of its runs is seen to end.
#[derive(Debug, Clone, Copy, Default)]
pub struct Circumstances {
    pub stop: Option<Stop>,
    /// The pod was deleted, or a static pod's manifest was changed or removed.
    pub shutdown: Option<Since>,
    /// An earlier version showed the deletion, so this exit was reported after it.
    pub deletion_came_first: bool,
    /// The end of the grace period, on the node's clock.
    pub deadline: Option<Time>,
    /// Nothing is left for a sidecar to serve.
    pub work_over: Option<Since>,
    pub initialized: bool,
    pub sandbox_down: bool,
    /// Other workloads have lately lost containers to this pod's node, all at once.
    pub node_is_failing: bool,
    /// The latest exit of any of the pod's containers that a status has shown.
    pub last_shown_exit: Option<Time>,
}

/// What is known of one run beside its termination.
#[derive(Debug, Clone, Copy)]
pub struct Evidence {
    pub kind: ContainerKind,
    pub started: Option<Time>,
    pub position: Position,
    /// It could not start, or its postStart hook failed.
    pub failed_to_start: bool,
    pub sandbox_died: bool,
    /// The node agent saw the OOM kill that its code stands for.
    pub oom_killed: bool,
    /// Its reason is `OOMKilled` for a worker that it outlived, which the node agent has reported.
    /// The runtime gives that reason to any end of such a run.
    pub has_old_oom_reason: bool,
    /// The kubelet's `Killing` Event that fell in this run.
    pub kill: Option<Kill>,
    pub last_error_code: Option<i32>,
    pub earlier_probe_kill: Option<ProbeKill>,
}

/// An earlier run that a probe killed.
#[derive(Debug, Clone, Copy)]
pub struct ProbeKill {
    pub probe: Option<ExitDetail>,
    /// `None` if the run is no longer shown.
    pub code: Option<i32>,
}

impl ProbeKill {
    /// The kubelet's Events run out after about six kills, while the probe goes on failing.
    pub fn is_repeated_by(self, code: i32) -> bool {
        was_killed(code) || (code == 0 && self.code.is_none_or(|earlier| earlier == 0))
    }
}

/// The first rule that fits. `exit` is `None` for a run that ended out of sight.
pub fn classify(
    exit: Option<&Terminated>,
    run: Evidence,
    pod: &Circumstances,
) -> (Cause, Option<ExitDetail>) {
    let code = exit.and_then(|exit| exit.code);
    let finished = exit.and_then(|exit| exit.finished);
    if exit.is_some_and(Terminated::is_oom) && !run.has_old_oom_reason {
        return (Cause::Oom, None);
    }
    if exit.is_some() && run.failed_to_start {
        return (Cause::StartError, None);
    }
    let did_its_job = run.kind == ContainerKind::Init && pod.initialized && code == Some(0);
    if let Some(stop) = pod.stop
        && stop.explains(run.started, finished, run.position)
        && !did_its_job
    {
        return (stop.cause, stop.detail);
    }
    let was_shut_down = !did_its_job && was_shut_down(code, finished, run, pod);
    let Some(code) = code else {
        return (
            if was_shut_down {
                Cause::Shutdown
            } else {
                Cause::Unknown
            },
            None,
        );
    };
    let node_rebooted = exit.is_some_and(Terminated::is_by_reboot);
    let is_in_a_loop = could_be_in_a_loop(run.started, finished);
    let repeats_its_error = is_in_a_loop
        && run.last_error_code == Some(code)
        && !was_killed(code)
        && run.kill.is_none();
    let out_of_time = pod
        .deadline
        .zip(finished)
        .is_some_and(|(deadline, finished)| finished >= deadline.plus_seconds(-1));

    let cause = if run.sandbox_died || node_rebooted {
        Cause::Node
    } else if is_crash_code(code) || repeats_its_error {
        Cause::Error
    } else if code == SIGKILL && out_of_time {
        Cause::GraceExpired
    } else if was_shut_down {
        Cause::Shutdown
    } else if run.kill == Some(Kill::Hook) {
        Cause::StartError
    } else if let Some(Kill::Probe(probe)) = run.kill {
        return (Cause::Probe, Some(probe));
    } else if let Some(earlier) = run.earlier_probe_kill
        && is_in_a_loop
        && earlier.is_repeated_by(code)
    {
        return (Cause::Probe, earlier.probe);
    } else if run.oom_killed || (run.has_old_oom_reason && code == SIGKILL) {
        // Nothing else explains this SIGKILL, and the report of a new kill can still be on its way.
        Cause::Oom
    } else if code == 0 {
        Cause::Completed
    } else {
        Cause::Error
    };
    (cause, None)
}

fn was_shut_down(
    code: Option<i32>,
    finished: Option<Time>,
    run: Evidence,
    pod: &Circumstances,
) -> bool {
    if run.kill == Some(Kill::Changed) {
        return true;
    }
    if run.position == Position::Followed {
        return false;
    }
    let explains = |since: Option<Since>| since.is_some_and(|since| since.explains(finished));
    // The order of the versions and the signal need no clock.
    let obeyed_the_deletion = pod.deletion_came_first && code.is_some_and(was_asked_to_stop);
    let is_idle_sidecar = run.kind == ContainerKind::Sidecar && explains(pod.work_over);
    explains(pod.shutdown) || obeyed_the_deletion || is_idle_sidecar
}
