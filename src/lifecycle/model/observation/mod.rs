//! What the tracker is told: the few facts of each object that the rules read.

mod container;
mod controller;
mod event;
mod facts;
mod node;
mod oom_report;
mod pod;

use serde::{Deserialize, Serialize};

pub use container::{Container, ContainerKind, RestartPolicy, RestartRule, State, Terminated};
pub use controller::{Controller, JobEnd, StandingRefusal};
pub use event::{ControllerEvent, PodEvent, Related};
pub use facts::{ControllerFact, Denial, Fact, Kill, PullFailure, StopMessage};
pub use node::Node;
pub use oom_report::{OomReport, RunKill};
pub use pod::{Condition, Deletion, Owner, Phase, Pod};

use crate::lifecycle::model::{Text, label_values};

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
    ControllerEvent {
        event: Box<ControllerEvent>,
        sighting: Sighting,
    },
    /// A Job or a ReplicaSet.
    Controller {
        controller: Box<Controller>,
        deleted: bool,
        sighting: Sighting,
    },
    Node {
        node: Box<Node>,
        deleted: bool,
        sighting: Sighting,
    },
    Namespace {
        name: Text,
        labels: Vec<(Text, Text)>,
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
    /// A list of what there was at the saved position, so nothing has been missed.
    RebuildStarted,
    ListEnded,
    Up,
    Down,
    /// We lack the right to an optional kind, so what was known of it can no longer be trusted.
    /// If the right is granted later, its list is a new baseline.
    Refused,
}

label_values! {
    pub enum Resource {
        Pods,
        Events,
        Jobs,
        #[serde(rename = "replicasets")]
        #[strum(serialize = "replicasets")]
        ReplicaSets,
        Nodes,
        Namespaces,
    }
}

impl Resource {
    pub fn is_namespaced(self) -> bool {
        !matches!(self, Self::Nodes | Self::Namespaces)
    }
}
