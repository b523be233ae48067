//! Which workload a pod belongs to.

pub mod owners;
pub mod workload;
