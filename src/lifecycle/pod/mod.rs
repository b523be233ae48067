//! One pod's life.

pub mod cause;
pub mod container_id;
pub mod record;
pub mod runs;
pub mod startup;
pub mod termination;
