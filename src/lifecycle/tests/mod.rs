//! Stories told to the tracker in virtual time.

mod causes;
mod events;
mod histories;
mod messages;
mod naming;
mod pods;
mod pull_failures;
mod runs;
pub mod story;
