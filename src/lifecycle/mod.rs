//! The counting rules: observations in, transitions out. No IO, no async, and no clock.
//!
//! | Folder | Holds |
//! |---|---|
//! | `observation/` | what the rules are told |
//! | `transition/` | what they report |
//! | `pod/` | one pod's life: its runs, start-up, readiness, ending and termination |
//! | `events/` | what Events say, and joining them to their pods |
//! | `naming/` | which workload a pod belongs to |
//! | `workloads/` | what outlives a pod: last failures, blocked controllers and Jobs |
//! | `tracker/` | the [`Tracker`], which owns all of that |

mod base;
mod events;
mod naming;
mod observation;
mod pod;
#[cfg(test)]
pub mod tests;
mod tracker;
mod transition;
mod workloads;

pub use base::archive::{Archive, Extent, TrackedMap};
pub use base::recent::Recent;
pub use base::text::{Text, clip, fingerprint};
pub use base::time::Time;
pub use events::controller_message::ControllerFact;
pub use events::message::Fact;
pub use events::pull_failure::PullFailure;
pub use naming::workload::{DEFAULT_WORKLOAD_LABELS, Workload, cronjob_of};
pub use observation::*;
pub use pod::record::{Progress, Record};
pub use pod::runs::container_id::ContainerId;
pub use tracker::{Options, Succession, Tracker};
pub use transition::*;
pub use workloads::{Blocked, FailedJob, LastFailure};
