//! Stories told to the tracker in virtual time.

mod causes;
mod events;
mod histories;
mod messages;
mod naming;
mod pods;
mod runs;
pub mod story;
