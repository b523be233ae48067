//! The alert rules, and the example route that delivers them.

mod alertmanager;
mod conventions;
mod drill;
mod restart;
mod routing;
mod settings;
mod shape;
mod virtual_time;
