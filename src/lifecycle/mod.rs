//! The counting rules: observations in, transitions out. No IO, no async, and no clock.

mod base;
mod events;
mod naming;
mod observation;
mod pod;
#[cfg(test)]
pub mod tests;
mod tracker;
mod transition;

pub use base::recent::Recent;
pub use base::text::{Text, clip, fingerprint};
pub use base::time::Time;
pub use events::message::Fact;
pub use events::pull_failure::PullFailure;
pub use naming::workload::{DEFAULT_WORKLOAD_LABELS, Workload, cronjob_of};
pub use observation::{
    Condition, Container, ContainerKind, Deletion, Observation, Owner, Phase, Pod, PodEvent,
    Resource, RestartPolicy, Sighting, State, Terminated, WatchSignal,
};
pub use pod::cause::Cause;
pub use pod::container_id::ContainerId;
pub use pod::record::{Progress, Record};
pub use tracker::{Options, Tracker};
pub use transition::{
    Change, ContainerInfo, Exit, Outcome, PodInfo, Pull, StartupPhase, Transition, is_trouble,
};
