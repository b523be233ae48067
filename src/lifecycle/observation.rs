//! What the tracker is told: the few facts of a Pod or an Event that the rules read.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::{Fact, Text, Time};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Observation {
    Pod {
        pod: Box<Pod>,
        deleted: bool,
        sighting: Sighting,
    },
    /// A pod that is there, or has just gone, but whose content made no sense.
    UnreadablePod {
        namespace: Text,
        uid: Text,
        deleted: bool,
    },
    Event {
        event: Box<PodEvent>,
        sighting: Sighting,
    },
    /// A Job or ReplicaSet, and what controls it.
    Owner {
        resource: Resource,
        namespace: Text,
        uid: Text,
        owner: Option<Owner>,
        deleted: bool,
    },
    /// `scope` is the watched namespace, or empty for the whole cluster.
    Watch {
        resource: Resource,
        scope: Text,
        signal: WatchSignal,
    },
}

/// How an object reached us, which says what its time of arrival is worth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sighting {
    /// As it changed.
    Live,
    /// In order, but some time after it changed: from a backlog, or a file with no arrival times.
    Late,
    /// In a list.
    Listed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum WatchSignal {
    ListStarted,
    ListEnded,
    Up,
    Down,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Resource {
    Pods,
    Events,
    Jobs,
    ReplicaSets,
}

impl Resource {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pods => "pods",
            Self::Events => "events",
            Self::Jobs => "jobs",
            Self::ReplicaSets => "replicasets",
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Pod {
    pub uid: Text,
    pub namespace: Text,
    pub name: Text,
    pub generate_name: Option<Text>,
    pub version: Option<NonZeroU64>,
    pub created: Option<Time>,
    pub deletion: Option<Deletion>,
    pub owner: Option<Owner>,
    pub labels: Vec<(Text, Text)>,
    /// Set on the mirror of a static pod.
    pub static_hash: Option<Text>,
    pub node: Option<Text>,
    pub restart_policy: RestartPolicy,
    pub phase: Phase,
    pub reason: Option<Text>,
    /// When the kubelet took the pod on.
    pub accepted: Option<Time>,
    pub scheduled: Option<Condition>,
    pub sandbox: Option<Condition>,
    pub initialized: Option<Condition>,
    pub ready: Option<Condition>,
    /// The reason of a true `DisruptionTarget` condition.
    pub disruption: Option<Text>,
    pub containers: Vec<Container>,
}

impl Pod {
    pub fn label(&self, key: &str) -> Option<&str> {
        let (_, value) = self.labels.iter().find(|(name, _)| name == key)?;
        Some(value.as_str()).filter(|value| !value.is_empty())
    }

    pub fn of_kind(&self, kind: ContainerKind) -> impl Iterator<Item = &Container> {
        self.containers
            .iter()
            .filter(move |container| container.kind == kind)
    }

    /// When the last of its containers finished.
    pub fn last_exit(&self) -> Option<Time> {
        let exits = self
            .containers
            .iter()
            .flat_map(|container| [container.state.terminated(), container.last.as_ref()]);
        exits.filter_map(|exit| exit?.finished).max()
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Deletion {
    pub deadline: Time,
    pub grace: i64,
}

impl Deletion {
    pub fn requested(self) -> Time {
        self.deadline.plus_seconds(-self.grace.max(0))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Owner {
    pub kind: Text,
    pub name: Text,
    pub uid: Text,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum RestartPolicy {
    #[default]
    Always,
    OnFailure,
    Never,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// Pending, Running or Unknown.
    #[default]
    Active,
    Succeeded,
    Failed,
}

impl Phase {
    pub fn is_over(self) -> bool {
        self != Self::Active
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Condition {
    pub holds: bool,
    pub since: Option<Time>,
}

impl Condition {
    pub fn holds(condition: Option<Self>) -> bool {
        condition.is_some_and(|condition| condition.holds)
    }
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub enum ContainerKind {
    #[default]
    Regular,
    Init,
    Sidecar,
    Ephemeral,
}

impl ContainerKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Regular => "regular",
            Self::Init => "init",
            Self::Sidecar => "sidecar",
            Self::Ephemeral => "ephemeral",
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Container {
    pub name: Text,
    pub kind: ContainerKind,
    pub image: Text,
    pub id: Option<Text>,
    pub restart_count: i32,
    pub state: State,
    pub last: Option<Terminated>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub enum State {
    /// The pod has no status for this container.
    #[default]
    Unreported,
    Waiting(Option<Text>),
    Running(Option<Time>),
    Terminated(Terminated),
}

impl State {
    pub fn terminated(&self) -> Option<&Terminated> {
        if let Self::Terminated(terminated) = self {
            Some(terminated)
        } else {
            None
        }
    }

    pub fn waiting_reason(&self) -> Option<&Text> {
        if let Self::Waiting(reason) = self {
            reason.as_ref()
        } else {
            None
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Terminated {
    pub id: Option<Text>,
    pub code: Option<i32>,
    pub reason: Option<Text>,
    pub started: Option<Time>,
    pub finished: Option<Time>,
}

impl Terminated {
    /// Whether the kubelet made this termination up. It does so for containers that
    /// it lost track of or never started, so the 137 says nothing about a process.
    pub fn is_invented(&self) -> bool {
        matches!(
            self.reason.as_deref(),
            Some("ContainerStatusUnknown" | "RestartingAllContainers")
        )
    }

    pub fn never_started(&self) -> bool {
        matches!(
            self.reason.as_deref(),
            Some("StartError" | "ContainerCannotRun")
        )
    }

    pub fn is_oom(&self) -> bool {
        self.reason.as_deref() == Some("OOMKilled")
    }
}

/// An Event about a pod that says something we use.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PodEvent {
    /// The fingerprint of its name, which outlives its UID.
    pub key: u64,
    pub version: Option<NonZeroU64>,
    pub namespace: Text,
    pub pod: Text,
    /// The pod's UID, or a static pod's hash.
    pub pod_uid: Option<Text>,
    pub container: Option<Text>,
    pub count: u32,
    pub first: Option<Time>,
    pub last: Option<Time>,
    pub fact: Fact,
}
