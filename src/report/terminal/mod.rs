//! The reports that `status` and `replay` print.

mod post_mortem;
pub mod screen;
pub mod tables;

use std::io::{self, Write};
use std::time::Duration;

pub use post_mortem::{Coverage, PostMortem};

use super::overview::Overview;
use super::words::{counted, period, printable};

/// What `status` says around its tables.
pub struct Remarks<'a> {
    /// What was listed, such as `namespace shop`.
    pub scope: &'a str,
    /// How far back failures are shown.
    pub since: Duration,
    /// The names that fit no pod, each in a sentence.
    pub unmatched: &'a [String],
    pub gaps: &'a [String],
}

pub fn write_status(overview: &Overview, remarks: &Remarks, mut out: impl Write) -> io::Result<()> {
    let pods = counted(overview.pods, "pod");
    let first = format!("{pods} in {} at {:.0}", remarks.scope, overview.time);
    for line in [&first].into_iter().chain(remarks.unmatched) {
        writeln!(
            out,
            "{}",
            screen::wrap(&printable(line), "", screen::width())
        )?;
    }
    tables::shared_causes(&mut out, &overview.shared_causes)?;
    if overview.problems.is_empty() && !remarks.gaps.is_empty() {
        tables::heading(&mut out, "Wrong now")?;
        writeln!(out, "  None in what could be seen.")?;
    } else {
        tables::problems(&mut out, "Wrong now", &overview.problems)?;
    }
    if overview.problems.iter().any(|row| row.affected_pods > 1) {
        writeln!(out, "  Add TYPE/NAME to see each pod.")?;
    }
    let title = format!("Failed in the last {}", period(remarks.since));
    tables::failures(&mut out, &title, overview)?;
    if !overview.failures.is_empty() {
        let note = "  The true counts can be higher: a pod shows only its last two runs.";
        writeln!(out, "{}", screen::wrap(note, "  ", screen::width()))?;
    }
    tables::nodes(&mut out, &overview.nodes)?;
    if !remarks.gaps.is_empty() {
        tables::list(&mut out, "What could not be seen", remarks.gaps)?;
    }
    Ok(())
}
