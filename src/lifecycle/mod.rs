//! The counting rules: observations in, transitions out. No IO, no async, and no clock.

mod cause;
mod container_id;
mod event_join;
mod event_message;
mod observation;
mod owners;
mod recent;
mod record;
mod runs;
mod startup;
mod store;
mod termination;
#[cfg(test)]
pub mod tests;
mod text;
mod time;
mod tracker;
mod transition;
mod watches;
mod workload;

pub use cause::Cause;
pub use container_id::ContainerId;
pub use event_message::Fact;
pub use observation::{
    Condition, Container, ContainerKind, Deletion, Observation, Owner, Phase, Pod, PodEvent,
    Resource, RestartPolicy, Sighting, State, Terminated, WatchSignal,
};
pub use recent::Recent;
pub use record::{Progress, Record};
pub use text::{Text, clip, fingerprint};
pub use time::Time;
pub use tracker::{Options, Tracker};
pub use transition::{
    Change, ContainerInfo, Exit, Outcome, PodInfo, Pull, StartupPhase, Transition, is_trouble,
};
pub use workload::{DEFAULT_WORKLOAD_LABELS, Workload, cronjob_of};
