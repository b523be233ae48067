//! What `deploy/` renders, checked with helm, kubectl and promtool but no cluster: `tests/run-all chart`.

#[path = "../support/mod.rs"]
mod support;

mod extras;
mod helm;
mod manifests;
mod monitoring;
mod packaging;
mod rbac;
mod refusals;
mod rules;
mod serving;
mod storage;
mod upgrade;
mod workload;
