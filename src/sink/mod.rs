//! The readers of transitions other than the metrics.

mod entry;
mod exit_events;
mod failures;
mod feed;
mod lossy;
mod report;
mod stuck;

use std::time::Duration;

pub use entry::{Entry, Kind};
pub use exit_events::ExitEvents;
pub use failures::{Failure, Failures};
pub use feed::{Feed, Filter, Style};
pub use lossy::LossyWriter;
pub use report::{Coverage, Report};
pub use stuck::{Stuck, stuck_and_underway};

/// A duration for people: milliseconds only while they matter.
pub fn span(seconds: f64) -> String {
    match seconds {
        ..60.0 => format!("{}s", (seconds.max(0.0) * 100.0).round() / 100.0),
        _ => humantime::format_duration(Duration::from_secs(seconds as u64))
            .to_string()
            .replace(' ', ""),
    }
}

/// Text from the cluster, made safe for one line of a terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
