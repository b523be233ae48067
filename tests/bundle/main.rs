//! Checks `alerts/` and `dashboards/` with the tools of those who consume them.
//!
//! Needs `jsonnet`, `promtool`, `amtool`, and a `python3` that has `requirements.txt`.

#[path = "../support/mod.rs"]
mod support;

mod alerts;
mod dashboards;
mod files;
mod mixin;
mod tools;
