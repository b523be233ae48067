//! What Events say, and which pod they say it of.

pub mod controller_message;
pub mod counts;
pub mod join;
pub mod message;
pub mod pull_failure;
