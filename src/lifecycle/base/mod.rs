//! Small types that every part uses.

pub mod recent;
pub mod text;
pub mod time;
