//! Prints what is wrong now and what failed lately: once, or again whenever it changes.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::bail;
use serde::Serialize;

use super::engine::Engine;
use super::tail::reader_left;
use crate::cli;
use crate::inquiry::{Listing, Lookup, describe_scope, gaps_in, subjects_of};
use crate::lifecycle::Options;
use crate::metrics::Health;
use crate::report::overview::{Grouping, Overview, Situation, Survey, Tally};
use crate::report::terminal::{self, Remarks, screen};
use crate::report::{Selection, Style};
use crate::source::cluster::{self, Connection, Objects};
use crate::source::{Namespaces, now};

const REDRAW: Duration = Duration::from_secs(2);
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    overview: &'a Overview<'a>,
    warnings: Vec<&'a String>,
}

struct Report {
    objects: Objects,
    namespaces: Namespaces,
    selection: Selection,
    style: Style,
    since: Duration,
}

pub async fn run(arguments: cli::Status) -> anyhow::Result<()> {
    let connection = Arc::new(Connection::open(arguments.cluster.credentials()).await?);
    let report = Report {
        objects: Objects(connection.clone()),
        namespaces: arguments.scope.namespaces(&connection.default_namespace)?,
        selection: arguments.choosing.selection(),
        style: arguments.output,
        since: arguments.since,
    };
    let options = arguments
        .cluster
        .options(report.namespaces.clone(), arguments.naming.resolve_owners);
    let tracking = arguments.naming.tracking(report.selection.labels.keys());
    if !arguments.watch {
        let names = &report.selection.names;
        let listing = Listing::take(connection, options, tracking, report.since, names).await?;
        return report.print_once(listing).await;
    }
    let (engine, sender) = Engine::new(tracking.clone(), Health::new(&options.watches()));
    tokio::select! {
        failed = report.follow(engine, tracking) => failed,
        failed = cluster::run(connection, options, sender) => failed,
        () = reader_left() => Ok(()),
    }
}

impl Report {
    async fn print_once(mut self, listing: Listing) -> anyhow::Result<()> {
        let scope = describe_scope(&self.namespaces, &self.selection);
        self.selection.names = listing.with_controlled_pods(&self.selection.names);
        let unmatched = self
            .unmatched(&listing.situation, &listing.failures)
            .await?;
        let overview = self.overview(&listing.situation, &listing.failures);
        Ok(self.print(&overview, &scope, &unmatched, &listing.gaps)?)
    }

    async fn follow(&self, mut engine: Engine, tracking: Options) -> anyhow::Result<()> {
        let mut survey = Survey::new(tracking, self.since);
        engine
            .show_baseline(|time, object| survey.observe(time, object.clone()))
            .await;
        let (situation, mut failures) = survey.finish(now());
        let mut unmatched = self.unmatched(&situation, &failures).await?;
        drop(situation);
        let scope = describe_scope(&self.namespaces, &self.selection);
        let is_redrawn = self.style == Style::Table && io::stdout().is_terminal();
        let mut printed = None;
        loop {
            let situation = Situation::of(&mut engine.tracker, now());
            let overview = self.overview(&situation, &failures);
            let gaps = gaps_in(&engine.health, &situation);
            if overview.pods > 0 && printed.is_some() {
                unmatched.clear();
            }
            let content = (without_ages(&overview), gaps.clone());
            if is_redrawn || printed.as_ref() != Some(&content) {
                if is_redrawn {
                    write!(io::stdout(), "{CLEAR_SCREEN}")?;
                } else if printed.is_some() && self.style == Style::Table {
                    writeln!(io::stdout())?;
                }
                self.print(&overview, &scope, &unmatched, &gaps)?;
                printed = Some(content);
            }
            let due = Instant::now() + REDRAW;
            while Instant::now() < due {
                let transitions = engine.step().await;
                transitions.iter().for_each(|it| failures.record(it));
            }
        }
    }

    /// An argument that names nothing is an error, as with kubectl. A flag that fits nothing is not.
    async fn unmatched(
        &self,
        situation: &Situation,
        failures: &Tally,
    ) -> anyhow::Result<Vec<String>> {
        let mut subjects = subjects_of(situation.pods(), &self.selection);
        subjects.add_troubled(situation, failures);
        let lookup = Lookup::new(&self.objects, &self.namespaces);
        let mut sentences = Vec::new();
        for absence in lookup.unmatched(&self.selection, &subjects).await {
            if absence.is_unknown_argument {
                bail!(absence.sentence);
            }
            sentences.push(absence.sentence);
        }
        let is_empty_namespace = situation.pods().is_empty() && !self.namespaces.only.is_empty();
        if sentences.is_empty() && is_empty_namespace && self.style == Style::Table {
            sentences.push("Add -A to look in every namespace, or -n to name another.".into());
        }
        Ok(sentences)
    }

    fn overview<'a>(&self, situation: &'a Situation, failures: &'a Tally) -> Overview<'a> {
        let grouping = Grouping::suiting(&self.selection);
        let mut overview = Overview::new(situation, failures, &self.selection, grouping);
        let start = situation.now.minus(self.since);
        overview.failures.retain(|it| it.last_seen > start);
        overview
    }

    fn print(
        &self,
        overview: &Overview,
        scope: &str,
        unmatched: &[String],
        gaps: &[String],
    ) -> io::Result<()> {
        let mut output = BufWriter::new(io::stdout().lock());
        match self.style {
            Style::Table => {
                let since = self.since;
                let remarks = Remarks {
                    scope,
                    since,
                    unmatched,
                    gaps,
                };
                terminal::write_status(overview, &remarks, &mut output)?;
            }
            Style::Json => {
                let warnings = unmatched.iter().chain(gaps).collect();
                screen::write_json(&mut output, &Document { overview, warnings })?;
            }
        }
        output.flush()
    }
}

/// What a report says, but for what changes merely because time passes.
fn without_ages(overview: &Overview) -> Vec<String> {
    let problems = overview.problems.iter().map(|row| {
        let pods = (row.readiness(), row.affected_pods, row.pod);
        format!("{:?}", (row.severity, row.workload_key(), pods, row.why()))
    });
    let failures = (overview.failures.iter())
        .map(|row| format!("{:?}", (row.workload, row.count, row.last_seen)));
    let mut lines: Vec<_> = problems.chain(failures).collect();
    lines.push(overview.pods.to_string());
    lines.sort();
    lines
}
