//! Turns transitions and pods into series, keeps those bounded, and encodes them.

mod catalogue;
mod encode;
mod health;
mod limits;
mod process;
mod samples;
mod table;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use catalogue::Metric;
#[cfg(test)]
pub use catalogue::reference;
pub use encode::{Format, Snapshot};
pub use health::{Dropped, Health, WatchHealth};
pub use samples::{ExtraLabel, label_name};
pub use table::{Scraper, Table};

#[derive(Debug, Clone)]
pub struct Options {
    pub extra_labels: Vec<ExtraLabel>,
    /// The keys of the pod labels that transitions carry, in their order.
    pub pod_labels: Vec<String>,
    pub disabled: Vec<Metric>,
    pub zero_hold: Duration,
    pub series_ttl: Duration,
    pub max_series: usize,
    pub max_workloads_per_namespace: usize,
}
