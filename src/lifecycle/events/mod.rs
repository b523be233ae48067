//! What Events say, and which pod they say it of.

pub mod join;
pub mod message;
pub mod pull_failure;
