//! What `deploy/` renders, checked with helm, kubectl and promtool but no cluster: `tests/run-all chart`.

#[path = "../support/mod.rs"]
mod support;

mod agent;
mod extras;
mod generated;
mod helm;
mod monitoring;
mod packaging;
mod rbac;
mod refusals;
mod release;
mod rules;
mod serving;
mod storage;
mod teams;
mod upgrade;
mod workload;
