//! What happened to a pod: the one stream that metrics, the feed and the reports read.

mod emitter;
mod words;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(in crate::lifecycle) use emitter::{Arrival, Emitter, Output};
pub use words::*;

use super::{ContainerId, ContainerKind, Text, Time, Workload};

#[derive(Debug, Clone)]
pub struct Transition {
    /// When it was seen, or where that was late, when the API says that it happened.
    pub time: Time,
    /// For a controller's transition, a stand-in that names only the workload.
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PodInfo {
    #[serde(with = "super::uid")]
    pub uid: Box<str>,
    pub name: Box<str>,
    pub static_hash: Option<Arc<Text>>,
    pub node: Option<Arc<Text>>,
    pub workload: Arc<Workload>,
    /// See [`Pod::revision`](super::Pod::revision).
    pub revision: Option<Text>,
    /// The values of [`Options::pod_labels`](crate::lifecycle::Options), in their order.
    pub labels: Box<[Text]>,
}

/// The fields with which [`PodInfo`] begins, for reading no more of a packed one than its name.
#[derive(Deserialize)]
pub(in crate::lifecycle) struct PodInfoHead<'a> {
    #[serde(with = "super::uid")]
    _uid: Box<str>,
    pub name: &'a str,
}

impl PodInfo {
    /// Stands in for the pods of a workload, where a controller is the subject. It has no name.
    pub(in crate::lifecycle) fn stand_in(workload: Arc<Workload>, labels: Box<[Text]>) -> Self {
        Self {
            uid: Box::default(),
            name: Box::default(),
            static_hash: None,
            node: None,
            workload,
            revision: None,
            labels,
        }
    }

    pub fn namespace(&self) -> &str {
        &self.workload.namespace
    }

    /// The UID by which the kubelet, and so every Event, knows the pod.
    pub fn kubelet_uid(&self) -> &str {
        self.static_hash.as_deref().map_or(&self.uid, |hash| hash)
    }
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ContainerInfo {
    pub name: Text,
    pub kind: ContainerKind,
    pub image: Text,
}

impl ContainerInfo {
    /// Whether a mesh or Knative put it in front of the pod's own containers.
    pub fn is_proxy(&self) -> bool {
        let meshes = [
            "istio-proxy",
            "linkerd-proxy",
            "kuma-sidecar",
            "consul-dataplane",
        ];
        self.is_probed_for_the_app() || meshes.contains(&self.name.as_str())
    }

    /// Knative moves the app's readiness probe to its proxy.
    pub fn is_probed_for_the_app(&self) -> bool {
        self.name == "queue-proxy"
    }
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
    /// The runtime or the node agent now says that an exit which was already counted was an OOM kill.
    OomKilled(Exit),
    /// The kernel killed processes of a container, which may or may not have ended it.
    ProcessesOomKilled {
        count: u32,
        /// In bytes.
        memory_limit: Option<u64>,
        /// Of the last of them.
        time: Option<Time>,
    },
    /// An Event gave a better cause for an exit that was already counted. This corrects the last
    /// failures, and never leaves the tracker.
    Explained {
        exit: Exit,
        was: Cause,
    },
    /// Start-up ended, at the first Ready or in a pod that finished without one.
    StartedUp {
        ready: bool,
        phases: Option<[f64; 4]>,
    },
    /// A Ready pod stopped being Ready, without being deleted or finishing.
    ReadinessLost {
        reason: UnreadyReason,
        detail: Option<Text>,
    },
    ReadinessRegained {
        seconds: Option<f64>,
    },
    /// A pod that was not Ready already has a new reason or its first detail. That it is starting
    /// is told only once a probe or a gate has held it up for a minute.
    NotReady {
        reason: UnreadyReason,
        detail: Option<Text>,
    },
    SetupFailed {
        step: SetupStep,
        count: u32,
    },
    HookFailed {
        hook: Hook,
        count: u32,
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
        /// A young pod was preempted, or evicted by other than a drain. One eviction of every
        /// replica is routine, but one that also takes their replacements is not.
        is_early: bool,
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
    /// Only a finalizer keeps a terminating pod now.
    Held {
        finalizer: Text,
    },
    Deleted {
        seconds: Option<f64>,
        shutdown: Option<f64>,
        outcome: Option<Outcome>,
    },
    /// A controller has begun to fail at creating pods.
    CreationBlocked {
        controller: Text,
        reason: Refusal,
        detail: Option<Text>,
    },
    JobEnded {
        job: Text,
        outcome: JobOutcome,
    },
    /// The boot id of the node changed. The stand-in names only that node.
    NodeRebooted,
    /// A duration was due, but its times were missing or impossible.
    SampleDropped,
}

#[derive(Debug, Clone)]
pub struct Exit {
    pub id: Option<ContainerId>,
    pub code: Option<i32>,
    pub reason: Option<Text>,
    pub cause: Cause,
    pub detail: Option<ExitDetail>,
    /// If it is a crash: how many there have been in a row, with this one.
    pub streak: Option<u32>,
    pub seconds: Option<f64>,
    pub finished: Option<Time>,
    pub restart_count: i32,
    /// In bytes.
    pub memory_limit: Option<u64>,
    /// A restart that never started, so that no [`Change::Started`] reported it.
    pub failed_restart: bool,
}

impl Exit {
    /// Not a clean end, or an exit with 0 of a container that should have kept running.
    pub fn is_failure(&self) -> bool {
        self.cause.is_failure() || self.streak.is_some()
    }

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

    pub fn registry(&self) -> &str {
        registry_of(&self.image)
    }
}

/// An image's host, by Docker's rule: a first component that looks like one.
pub fn registry_of(image: &str) -> &str {
    match image.split_once('/') {
        Some((host, _)) if host.contains(['.', ':']) || host == "localhost" => host,
        _ => "docker.io",
    }
}
