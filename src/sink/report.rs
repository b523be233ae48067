//! The post-mortem that `replay` prints.

use std::io::{self, Write};

use comfy_table::{Table, presets};

use super::{Failure, Failures, Stuck, printable, span};
use crate::lifecycle::{Change, StartupPhase, Time, Transition};

const SLOWEST: usize = 5;
const FAILURE_ROWS: usize = 100_000;

/// What the files held, which bounds what they can tell.
#[derive(Debug, Default)]
pub struct Coverage {
    pub span: Option<(Time, Time)>,
    pub has_events: bool,
    /// A pod's deletion came with no time of arrival.
    pub untimed: bool,
    /// A finalizer held a pod in a stream that does not mark deletions.
    pub untyped: bool,
    pub warnings: Vec<String>,
}

/// The few longest durations, the longest first.
#[derive(Default)]
struct Slowest(Vec<(f64, [String; 4])>);

impl Slowest {
    fn offer(&mut self, seconds: f64, transition: &Transition, details: impl FnOnce() -> String) {
        let rank = self.0.partition_point(|(slower, _)| *slower >= seconds);
        if rank < SLOWEST {
            let pod = &transition.pod;
            self.0.insert(
                rank,
                (
                    seconds,
                    [
                        span(seconds),
                        pod.namespace().into(),
                        pod.name.to_string(),
                        details(),
                    ],
                ),
            );
            self.0.truncate(SLOWEST);
        }
    }
}

#[derive(Default)]
struct Totals {
    pods: u64,
    starts: u64,
    exits: u64,
    failed_exits: u64,
    exits_without_code: u64,
    missed_runs: u64,
    dropped_samples: u64,
    pulls_without_pod: u64,
}

pub struct Report {
    totals: Totals,
    failures: Failures,
    pulls: Slowest,
    startups: Slowest,
    terminations: Slowest,
}

impl Default for Report {
    fn default() -> Self {
        let [pulls, startups, terminations] = Default::default();
        Self {
            totals: Totals::default(),
            failures: Failures::new(FAILURE_ROWS),
            pulls,
            startups,
            terminations,
        }
    }
}

impl Report {
    pub fn record(&mut self, transition: &Transition) {
        self.failures.record(transition);
        let totals = &mut self.totals;
        if let Change::Pulled { pull, .. } | Change::PullFailed { pull, .. } = &transition.change
            && transition.pod.workload.is_unknown()
        {
            totals.pulls_without_pod += u64::from(pull.count);
        }
        match &transition.change {
            Change::Created => totals.pods += 1,
            Change::Started { .. } => totals.starts += 1,
            Change::Exited(exit) => {
                totals.exits += 1;
                totals.failed_exits += u64::from(exit.cause.is_failure());
                totals.exits_without_code += u64::from(exit.code.is_none());
            }
            Change::Missed { runs, .. } => totals.missed_runs += u64::from(*runs),
            Change::SampleDropped => totals.dropped_samples += 1,
            Change::Pulled {
                pull,
                seconds: Some(seconds),
                queued,
            } => self.pulls.offer(*seconds, transition, || {
                let queued = queued
                    .filter(|queued| *queued > 0.0)
                    .map(|queued| format!(", after {} queued", span(queued)));
                format!("{}{}", pull.image, queued.unwrap_or_default())
            }),
            Change::StartedUp {
                phases: Some(phases),
                ..
            } => self.startups.offer(phases.iter().sum(), transition, || {
                let parts = StartupPhase::ALL
                    .iter()
                    .zip(phases)
                    .map(|(phase, seconds)| format!("{} {}", phase.as_str(), span(*seconds)));
                parts.collect::<Vec<_>>().join(", ")
            }),
            Change::Deleted {
                seconds: Some(seconds),
                shutdown,
                ..
            } => self.terminations.offer(*seconds, transition, || {
                let stopped = shutdown
                    .map(|seconds| format!("; its containers stopped in {}", span(seconds)));
                format!("until the pod was gone{}", stopped.unwrap_or_default())
            }),
            Change::Deleted {
                shutdown: Some(seconds),
                ..
            } => {
                self.terminations.offer(*seconds, transition, || {
                    "until its containers stopped".into()
                });
            }
            _ => {}
        }
    }

    pub fn write(
        &self,
        coverage: &Coverage,
        stuck: &[Stuck],
        underway: &[Stuck],
        mut out: impl Write,
    ) -> io::Result<()> {
        let Totals {
            pods,
            starts,
            exits,
            failed_exits,
            missed_runs,
            ..
        } = self.totals;
        if let Some((first, last)) = coverage.span {
            writeln!(out, "From {first:.0} to {last:.0}")?;
        }
        let (starts, exits) = (starts + missed_runs, exits + missed_runs);
        writeln!(
            out,
            "Pods: {pods}. Container starts: {starts}. Exits: {exits}, of which failures: {failed_exits}."
        )?;

        section(
            &mut out,
            "Failures",
            Failure::COLUMNS,
            self.failures.ranked().into_iter().map(Failure::cells),
        )?;
        for (title, last_column, slowest) in [
            ("Slowest image pulls", "Image", &self.pulls),
            ("Slowest start-ups", "Phases", &self.startups),
            ("Slowest terminations", "Measured", &self.terminations),
        ] {
            let rows = slowest.0.iter().map(|(_, cells)| cells.clone());
            section(
                &mut out,
                title,
                ["Took", "Namespace", "Pod", last_column],
                rows,
            )?;
        }
        section(
            &mut out,
            "Stuck at the end",
            Stuck::COLUMNS,
            stuck.iter().map(Stuck::cells),
        )?;
        // A stuck pod writes no new times, so in a quiet file it seems to have only just begun.
        if !underway.is_empty() {
            let title = "Under way at the last time in the files, so stuck too if they were saved much later";
            section(
                &mut out,
                title,
                Stuck::COLUMNS,
                underway.iter().map(Stuck::cells),
            )?;
        }

        writeln!(out, "\nWhat the files could not tell")?;
        let gaps = self.gaps(coverage);
        if gaps.is_empty() {
            writeln!(out, "  Nothing is known to be missing.")?;
        }
        gaps.iter()
            .try_for_each(|gap| writeln!(out, "  - {}", printable(gap)))?;
        out.flush()
    }

    fn gaps(&self, coverage: &Coverage) -> Vec<String> {
        let totals = &self.totals;
        let stated = [
            (
                totals.pods == 0,
                "There are no pods, so no starts or exits. Add `kubectl get pods -o json`.",
            ),
            (
                !coverage.has_events,
                "There are no Events, so no image pulls, and a probe's kill looks like any exit. Add `kubectl get events -o json`.",
            ),
            (
                coverage.untimed,
                "kubectl does not record when a pod went, so a termination is measured only until its containers stopped.",
            ),
            (
                coverage.untyped,
                "Without `--watch --output-watch-events`, a pod that a finalizer held may be listed as stuck though it went.",
            ),
        ];
        let counted = [
            (
                totals.missed_runs,
                "Runs that only a restart count proves, with no code or cause",
            ),
            (
                totals.exits_without_code,
                "Exits whose code the API never showed",
            ),
            (
                totals.dropped_samples,
                "Durations with missing or impossible times",
            ),
            (
                totals.pulls_without_pod,
                "Pulls for pods that are not in the files, under the workload `unknown`",
            ),
            (
                self.failures.forgotten,
                "Old failures that the table above has no room for",
            ),
        ];
        let stated = stated
            .into_iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, gap)| gap.to_owned());
        let counted = counted
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{what}: {count}."));
        stated
            .chain(counted)
            .chain(coverage.warnings.iter().cloned())
            .collect()
    }
}

fn section<const N: usize>(
    out: &mut impl Write,
    title: &str,
    columns: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> io::Result<()> {
    writeln!(out, "\n{title}")?;
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(columns.map(str::to_uppercase));
    table.add_rows(rows.map(|cells| cells.map(|cell| printable(&cell))));
    if table.is_empty() {
        return writeln!(out, "  None.");
    }
    table
        .lines()
        .try_for_each(|line| writeln!(out, " {}", line.trim_end()))
}
