//! Why a run ended.

use crate::lifecycle::events::message::Kill;
use crate::lifecycle::{ContainerKind, Terminated, Time};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cause {
    Oom,
    StartError,
    Deadline,
    Evicted,
    Node,
    Error,
    GraceExpired,
    Shutdown,
    Probe,
    Completed,
    Unknown,
}

impl Cause {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Oom => "oom",
            Self::StartError => "start_error",
            Self::Deadline => "deadline",
            Self::Evicted => "evicted",
            Self::Node => "node",
            Self::Error => "error",
            Self::GraceExpired => "grace_expired",
            Self::Shutdown => "shutdown",
            Self::Probe => "probe",
            Self::Completed => "completed",
            Self::Unknown => "unknown",
        }
    }

    /// The container's own fault: nobody asked for this exit.
    pub fn is_unexpected(self) -> bool {
        matches!(
            self,
            Self::Oom | Self::StartError | Self::Probe | Self::Error
        )
    }

    /// Known not to be a clean end.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Completed | Self::Shutdown | Self::Unknown)
    }
}

/// Something that ends a pod's containers, from a time on where that is known.
#[derive(Debug, Clone, Copy)]
pub struct Since(pub Option<Time>);

impl Since {
    /// Times are whole seconds from several clocks, hence the slack.
    pub fn explains(self, finished: Option<Time>) -> bool {
        self.0
            .zip(finished)
            .is_none_or(|(since, finished)| finished >= since.plus_seconds(-2))
    }
}

/// What the pod shows at the moment that one of its runs is seen to end.
#[derive(Debug, Clone, Copy, Default)]
pub struct Circumstances {
    /// The kubelet stopped the pod: [`Cause::Deadline`] or [`Cause::Evicted`].
    pub stopped: Option<(Cause, Since)>,
    /// The pod was deleted, or a static pod's manifest was changed or removed.
    pub shutdown: Option<Since>,
    pub deadline: Option<Time>,
    /// Nothing is left for a sidecar to serve.
    pub work_over: Option<Since>,
    pub initialized: bool,
    pub sandbox_down: bool,
}

/// What is known of one run beside its termination.
#[derive(Debug, Clone, Copy)]
pub struct Evidence {
    pub kind: ContainerKind,
    /// A later run exists, so whatever is ending the pod now did not end this one.
    pub followed: bool,
    pub hook_failed: bool,
    pub sandbox_died: bool,
    pub kill: Option<Kill>,
    pub last_error_code: Option<i32>,
    /// If a probe killed the run before: whether that one exited 0.
    pub probe_victim_succeeded: Option<bool>,
}

/// The first rule that fits. `exit` is `None` for a run that ended out of sight.
pub fn classify(exit: Option<&Terminated>, run: Evidence, pod: &Circumstances) -> Cause {
    let (code, finished) = exit.map_or((None, None), |exit| (exit.code, exit.finished));
    let applies = |since: &Since| !run.followed && since.explains(finished);
    let did_its_job = run.kind == ContainerKind::Init && pod.initialized && code == Some(0);
    let stopped = pod
        .stopped
        .filter(|(_, since)| applies(since) && !did_its_job)
        .map(|(cause, _)| cause);
    let shutdown = (pod.shutdown.as_ref().is_some_and(applies) && !did_its_job)
        || (run.kind == ContainerKind::Sidecar && pod.work_over.as_ref().is_some_and(applies))
        || run.kill == Some(Kill::Changed);

    match exit {
        Some(exit) if exit.is_oom() => return Cause::Oom,
        Some(exit) if exit.never_started() || run.hook_failed => return Cause::StartError,
        _ => {}
    }
    if let Some(cause) = stopped {
        return cause;
    }
    let Some((exit, code)) = exit.zip(code) else {
        return if shutdown {
            Cause::Shutdown
        } else {
            Cause::Unknown
        };
    };
    let out_of_time = pod
        .deadline
        .zip(finished)
        .is_some_and(|(limit, end)| end >= limit.plus_seconds(-1));
    match code {
        _ if run.sandbox_died || exit.reason.as_deref() == Some("Unknown") => Cause::Node,
        132 | 134 | 135 | 136 | 139 => Cause::Error,
        _ if run.last_error_code == Some(code) && !matches!(code, 137 | 143) => Cause::Error,
        137 if out_of_time => Cause::GraceExpired,
        _ if shutdown => Cause::Shutdown,
        _ if run.kill == Some(Kill::Hook) => Cause::StartError,
        _ if run.kill == Some(Kill::Probe) => Cause::Probe,
        // The kubelet's Events run out after about six kills, while the probe goes on failing.
        137 | 143 if run.probe_victim_succeeded.is_some() => Cause::Probe,
        0 if run.probe_victim_succeeded == Some(true) => Cause::Probe,
        0 => Cause::Completed,
        _ => Cause::Error,
    }
}
