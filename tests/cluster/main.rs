//! The real binary against a real Kubernetes cluster. `tests/run-all` starts one and runs these.
//!
//! The tests share the cluster and run at once, so each keeps to namespaces of its own.

#[path = "../support/mod.rs"]
mod support;

mod guide;
mod harness;

mod asking;
mod baseline;
mod counts;
mod exit_events;
mod faults;
mod feed;
mod install_guide;
mod lost_nodes;
mod owners;
mod promtool;
mod rights;
mod saved_files;
mod stack;
