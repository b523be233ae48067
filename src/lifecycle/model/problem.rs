//! The words in which the diagnosis says what is wrong. They are label values, so none may change.

use serde::{Deserialize, Serialize};

use super::{Text, UnreadyReason, label_values};

label_values! {
    /// The worst first.
    #[derive(strum::Display)]
    pub enum Severity {
        /// The workload is meant to serve, has no Ready pod, and is not merely starting.
        Down,
        Failing,
        /// It waits for a node, or to go.
        Stuck,
        /// It has been starting for long, and nothing is known to be wrong.
        Slow,
        /// It is starting or terminating, and not yet late. That is no problem.
        Underway,
    }
}

label_values! {
    /// Where all else is equal, the worst first. Most are the reasons for which a pod is not Ready.
    #[derive(strum::Display)]
    pub enum Reason {
        Node,
        Crash,
        Probe,
        Gate,
        /// The last Ready pod was evicted or preempted, and no replacement is Ready in time.
        Disrupted,
        Config,
        Image,
        Mount,
        Sandbox,
        CreationBlocked,
        JobFailed,
        /// Pods that should run to completion keep failing, and no Job has given up on them.
        FailedPods,
        Resources,
        Volume,
        Placement,
        Terminating,
        Starting,
        Gated,
    }
}

impl Reason {
    /// Whether the pod ran and has stopped serving, which is worse than one that cannot begin to.
    pub fn is_a_loss(self) -> bool {
        matches!(
            self,
            Self::Node | Self::Crash | Self::Probe | Self::Gate | Self::Disrupted
        )
    }

    pub fn is_unschedulable(self) -> bool {
        matches!(self, Self::Resources | Self::Volume | Self::Placement)
    }
}

impl From<UnreadyReason> for Reason {
    fn from(reason: UnreadyReason) -> Self {
        match reason {
            UnreadyReason::Node => Self::Node,
            UnreadyReason::Crash => Self::Crash,
            UnreadyReason::Probe => Self::Probe,
            UnreadyReason::Gate => Self::Gate,
            UnreadyReason::Config => Self::Config,
            UnreadyReason::Image => Self::Image,
            UnreadyReason::Mount => Self::Mount,
            UnreadyReason::Sandbox => Self::Sandbox,
            UnreadyReason::Resources => Self::Resources,
            UnreadyReason::Volume => Self::Volume,
            UnreadyReason::Placement => Self::Placement,
            UnreadyReason::Starting => Self::Starting,
            UnreadyReason::Gated => Self::Gated,
        }
    }
}

label_values! {
    #[derive(strum::Display)]
    pub enum SharedKind {
        Node,
        Registry,
        Capacity,
        Sandbox,
        Mount,
        Admission,
        Widespread,
    }
}

/// A cause that workloads have in common, and that is for the cluster's operators to mend.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SharedCause {
    pub kind: SharedKind,
    /// The node, the registry's host, the resource or the webhook. Empty where there is none.
    pub subject: Text,
}

impl SharedCause {
    pub fn new(kind: SharedKind, subject: &str) -> Self {
        Self {
            kind,
            subject: subject.into(),
        }
    }
}
