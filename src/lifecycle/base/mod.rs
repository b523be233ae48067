//! Small types that every part uses.

pub mod archive;
pub mod label;
pub mod recent;
pub mod text;
pub mod time;
