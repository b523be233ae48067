//! The real binary against a real Kubernetes cluster. `tests/run-all` starts one and runs these.
//!
//! The tests share the cluster and run at once, so each keeps to namespaces of its own.

#[path = "../support/mod.rs"]
mod support;

mod harness;
