//! The real binary against a scripted API server.

mod bad_data;
mod faults;
mod lists;
mod load;
mod options;
mod routes;
mod start_up;
#[path = "../support/mod.rs"]
mod support;
mod tail;
