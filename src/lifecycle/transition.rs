//! What happened to a pod: the one stream that metrics, the feed and the reports read.

use std::sync::Arc;

use super::{Cause, ContainerId, ContainerKind, Text, Time, Workload};

#[derive(Debug, Clone)]
pub struct Transition {
    /// When it was seen, or where that was late, when the API says that it happened.
    pub time: Time,
    pub pod: Arc<PodInfo>,
    pub container: Option<Arc<ContainerInfo>>,
    pub change: Change,
}

impl Transition {
    pub fn image(&self) -> Option<&str> {
        match &self.change {
            Change::Pulled { pull, .. } | Change::PullFailed { pull, .. } => Some(&pull.image),
            _ => self
                .container
                .as_ref()
                .map(|container| container.image.as_str()),
        }
    }
}

#[derive(Debug, Clone)]
pub struct PodInfo {
    pub uid: Box<str>,
    pub name: Box<str>,
    pub static_hash: Option<Arc<Text>>,
    pub node: Option<Arc<Text>>,
    pub workload: Arc<Workload>,
    /// The values of [`Options::pod_labels`](super::Options), in their order.
    pub labels: Box<[Text]>,
}

impl PodInfo {
    pub fn namespace(&self) -> &str {
        &self.workload.namespace
    }

    /// The UID by which the kubelet, and so every Event, knows the pod.
    pub fn kubelet_uid(&self) -> &str {
        self.static_hash.as_deref().map_or(&self.uid, |hash| hash)
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct ContainerInfo {
    pub name: Text,
    pub kind: ContainerKind,
    pub image: Text,
}

#[derive(Debug, Clone)]
pub enum Change {
    Created,
    Waiting {
        reason: Arc<Text>,
    },
    Started {
        id: Option<ContainerId>,
        restart: bool,
    },
    Exited(Exit),
    /// Runs that began and ended unseen, which only the restart count proves.
    Missed {
        runs: u32,
        restarts: u32,
    },
    /// The runtime now says that an exit which was already counted was an OOM kill.
    OomKilled(Exit),
    /// Start-up ended, at the first Ready or in a pod that finished without one.
    StartedUp {
        ready: bool,
        phases: Option<[f64; 4]>,
    },
    Pulled {
        pull: Pull,
        seconds: Option<f64>,
        queued: Option<f64>,
    },
    PullFailed {
        pull: Pull,
        reason: &'static str,
    },
    Disrupted {
        reason: Text,
    },
    Ended {
        outcome: Outcome,
    },
    Terminating {
        disruption: Option<Text>,
        grace: i64,
    },
    /// The last container of a terminating pod stopped.
    Stopped {
        seconds: f64,
    },
    Deleted {
        seconds: Option<f64>,
        shutdown: Option<f64>,
        outcome: Option<Outcome>,
    },
    /// A duration was due, but its times were missing or impossible.
    SampleDropped,
}

/// Whether a reason for waiting is other than those that every container goes through.
pub fn is_trouble(waiting_reason: &str) -> bool {
    !matches!(waiting_reason, "ContainerCreating" | "PodInitializing")
}

#[derive(Debug, Clone)]
pub struct Exit {
    pub id: Option<ContainerId>,
    pub code: Option<i32>,
    pub reason: Option<Text>,
    pub cause: Cause,
    pub seconds: Option<f64>,
    pub finished: Option<Time>,
    pub restart_count: i32,
    /// A restart that never started, so that no [`Change::Started`] reported it.
    pub failed_restart: bool,
}

impl Exit {
    /// The signal that a code above 128 stands for, by the shell's convention and Linux's numbers.
    pub fn signal(&self) -> Option<&'static str> {
        const SIGNALS: &str = "SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGBUS SIGFPE SIGKILL SIGUSR1 \
            SIGSEGV SIGUSR2 SIGPIPE SIGALRM SIGTERM SIGSTKFLT SIGCHLD SIGCONT SIGSTOP SIGTSTP SIGTTIN \
            SIGTTOU SIGURG SIGXCPU SIGXFSZ SIGVTALRM SIGPROF SIGWINCH SIGIO SIGPWR SIGSYS";
        SIGNALS
            .split(' ')
            .nth(usize::try_from(self.code?.checked_sub(129)?).ok()?)
    }
}

#[derive(Debug, Clone)]
pub struct Pull {
    pub image: Text,
    pub count: u32,
    pub cached: bool,
}

impl Pull {
    pub fn result(&self) -> &'static str {
        if self.cached { "cached" } else { "pulled" }
    }

    /// The image's host, by Docker's rule: a first component that looks like one.
    pub fn registry(&self) -> &str {
        match self.image.split_once('/') {
            Some((host, _)) if host.contains(['.', ':']) || host == "localhost" => host,
            _ => "docker.io",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Succeeded,
    Failed,
    Evicted,
    Deadline,
    Rejected,
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Evicted => "evicted",
            Self::Deadline => "deadline",
            Self::Rejected => "rejected",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StartupPhase {
    Scheduling,
    Init,
    Starting,
    Readiness,
}

impl StartupPhase {
    pub const ALL: [Self; 4] = [
        Self::Scheduling,
        Self::Init,
        Self::Starting,
        Self::Readiness,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Scheduling => "scheduling",
            Self::Init => "init",
            Self::Starting => "starting",
            Self::Readiness => "readiness",
        }
    }
}

/// When and how an object reached the tracker.
#[derive(Debug, Clone, Copy)]
pub(super) struct Arrival {
    pub time: Time,
    /// Whether `time` is also when it happened.
    pub live: bool,
    /// History from before the baseline: remembered, but not reported.
    pub quiet: bool,
}

/// Collects the transitions of one pod at one arrival.
pub(super) struct Emitter<'a> {
    pub pod: Arc<PodInfo>,
    pub arrival: Arrival,
    pub out: &'a mut Vec<Transition>,
}

impl Emitter<'_> {
    pub fn pod(&mut self, happened: Option<Time>, change: Change) {
        self.container(None, happened, change);
    }

    pub fn container(
        &mut self,
        info: Option<&Arc<ContainerInfo>>,
        happened: Option<Time>,
        change: Change,
    ) {
        if !self.arrival.quiet {
            let time = happened
                .filter(|_| !self.arrival.live)
                .unwrap_or(self.arrival.time);
            self.out.push(Transition {
                time,
                pod: self.pod.clone(),
                container: info.cloned(),
                change,
            });
        }
    }
}
