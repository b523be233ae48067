//! From install to page: the chart's pods, scraped by Prometheus, alerting through Alertmanager.

// The parts of the stack.
pub mod alertmanager;
mod dashboards;
pub mod discovery;
pub mod prometheus;
pub mod release;
mod volumes;

// The tests.
mod agent;
mod alerting;
mod closed;
mod from_release;
mod handover;
mod install;
mod lost_node;
mod panels;
mod persistence;
mod security;
mod upgrade;
