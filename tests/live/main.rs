//! The real binary against a scripted API server.

mod agent;
mod asking;
mod bad_data;
mod certificates;
mod checks;
mod faults;
mod golden;
mod lists;
mod load;
mod options;
mod rights;
mod rollouts;
mod routes;
mod start_up;
mod status;
mod storage;
#[path = "../support/mod.rs"]
mod support;
mod tail;
mod web;
