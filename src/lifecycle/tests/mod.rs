//! Stories told to the tracker in virtual time.

mod causes;
mod clocks;
mod controllers;
mod crash_loops;
mod details;
mod diagnosis;
mod disruptions;
mod events;
mod histories;
mod imports;
mod jobs_and_replica_sets;
mod messages;
mod naming;
mod nodes;
mod oom_reports;
mod plans;
mod pods;
mod pull_failures;
mod readiness;
mod revisions;
mod runs;
mod startup;
pub mod story;
mod streaks;
