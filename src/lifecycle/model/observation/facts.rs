//! What the messages of Events and statuses say. `events/` reads them; their text is never kept.

use serde::{Deserialize, Serialize};

use crate::lifecycle::model::{ExitDetail, Hook, JobOutcome, OomReport, Refusal, SetupStep, Text};

/// What an Event says about a pod.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Fact {
    Pulled {
        image: Text,
        cached: bool,
        seconds: Option<f64>,
        queued: Option<f64>,
    },
    PullFailed {
        image: Text,
        reason: PullFailure,
    },
    Killing(Kill),
    /// With the resource that it was for.
    Evicted(Option<ExitDetail>),
    HookFailed(Hook),
    SetupFailed(SetupStep),
    /// A container could not be created, as when its Secret is missing.
    CreationFailed,
    /// The kubelet is at work on a container, so the pod has its volumes and its sandbox.
    Progress,
    ReadinessProbeFailed,
    StartupProbeFailed,
    /// The component that reports this has evicted or preempted the pod.
    Removed,
    /// A mount failed, since its Secret or ConfigMap, or a key of that, does not exist.
    MountLacksObject,
    /// The node agent saw the kernel kill processes of a container.
    ProcessesOomKilled(OomReport),
}

/// Why the kubelet kills a container of a pod that stays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kill {
    /// With the kind of probe.
    Probe(ExitDetail),
    /// A changed definition or a resize.
    Changed,
    Hook,
    /// The sandbox died, so every container must go.
    Sandbox,
}

impl Fact {
    /// Whether it only moves a time forward, so that a repeat does no harm and needs no count.
    pub fn is_harmless_to_repeat(&self) -> bool {
        matches!(
            self,
            Self::Progress
                | Self::CreationFailed
                | Self::ReadinessProbeFailed
                | Self::StartupProbeFailed
        )
    }

    /// Whether each occurrence adds to a counter.
    pub fn is_counted(&self) -> bool {
        matches!(
            self,
            Self::Pulled { .. }
                | Self::PullFailed { .. }
                | Self::HookFailed(_)
                | Self::SetupFailed(_)
                | Self::MountLacksObject
                | Self::ProcessesOomKilled(_)
        )
    }

    pub fn failed_step(&self) -> Option<SetupStep> {
        match self {
            Self::SetupFailed(step) => Some(*step),
            Self::MountLacksObject => Some(SetupStep::Mount),
            _ => None,
        }
    }
}

/// What an Event says about a controller.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ControllerFact {
    CreateFailed(Denial),
    CreatedPod,
    /// A Deployment wants no more pods of this ReplicaSet, as after a rollback.
    ScaledToZero {
        replica_set: Text,
    },
    JobEnded(JobOutcome),
}

/// Why the API server refused a pod.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Denial {
    pub reason: Refusal,
    pub webhook: Option<Text>,
    /// What the pod names and the cluster lacks, such as `serviceaccount/app`.
    pub missing: Option<Text>,
}

/// What the kubelet said when it stopped a pod.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum StopMessage {
    NodeShutdown,
    /// An eviction, and the resource that it was for.
    Shortage(ExitDetail),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PullFailure {
    KubeletQps,
    DiskFull,
    RateLimited,
    Platform,
    Tls,
    Dns,
    NotFound,
    Auth,
    Timeout,
    Network,
    Other,
}

impl PullFailure {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
