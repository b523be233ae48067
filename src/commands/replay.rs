//! Runs saved files through the tracker, and prints a report, the transitions or the metrics.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cli::{self, ReplayOutput};
use crate::lifecycle::{Observation, Time, Tracker, Transition};
use crate::metrics::{Format, Health, Scraper, Table};
use crate::sink::{Coverage, Feed, Filter, Report, Style, stuck_and_underway};
use crate::source::file::{Reader, files_in};

/// A smaller file is read before anyone wonders.
const LONG_FILE: u64 = 1 << 20;

pub fn run(arguments: &cli::Replay) -> anyhow::Result<()> {
    let counting = &arguments.counting;
    let (namespaces, metrics) = (
        counting.namespaces()?,
        counting.metrics(Duration::ZERO, Duration::MAX)?,
    );
    let (observations, summary) = read(&arguments.files)?.finish()?;
    for warning in &summary.warnings {
        tracing::warn!("{warning}");
    }
    let now = summary.span.map_or(Time::MIN, |(_, last)| last);
    let is_wanted = |observation: &Observation| {
        namespaces.admits(observation)
            && (counting.naming.resolve_owners || !matches!(observation, Observation::Owner { .. }))
    };
    let mut tracker = Tracker::new(counting.tracking());
    let play = |record: &mut dyn FnMut(&Transition) -> io::Result<()>| {
        for item in observations {
            let (time, observation) = item?;
            if is_wanted(&observation) {
                tracker
                    .observe(time, observation)
                    .iter()
                    .chain(&tracker.tick(time))
                    .try_for_each(&mut *record)?;
            }
        }
        tracker
            .tick(now)
            .iter()
            .chain(&tracker.finish())
            .try_for_each(record)?;
        anyhow::Ok(tracker)
    };

    let output = BufWriter::new(io::stdout().lock());
    match arguments.output {
        ReplayOutput::Json => {
            let mut feed = Feed::new(output, Style::Json, Filter::default());
            play(&mut |transition| feed.print(transition))?;
            feed.flush()?;
        }
        ReplayOutput::Metrics => {
            let (mut table, mut health) = (Table::new(metrics), Health::default());
            let tracker = play(&mut |transition| {
                table.record(transition, now);
                Ok(())
            })?;
            summary
                .unreadable
                .iter()
                .for_each(|(resource, objects)| health.skip(*resource, *objects));
            table
                .snapshot(&tracker, &health, Scraper::Other, now)
                .write(Format::Text, output)?;
        }
        ReplayOutput::Report => {
            let mut report = Report::default();
            let tracker = play(&mut |transition| {
                report.record(transition);
                Ok(())
            })?;
            let coverage = Coverage {
                span: summary.span,
                has_events: summary.has_events,
                untimed: summary.has_untimed_deletion,
                untyped: summary.has_unmarked_deletion,
                warnings: summary.warnings,
            };
            let (stuck, underway) = stuck_and_underway(&tracker, now);
            report.write(&coverage, &stuck, &underway, output)?;
        }
    }
    Ok(())
}

fn read(files: &[PathBuf]) -> anyhow::Result<Reader> {
    let standard_input = [PathBuf::from("-")];
    if files.is_empty() && io::stdin().is_terminal() {
        bail!(
            "nothing to replay. Name files, or pipe them in: kubectl get pods,events -A -o json | kube-lifecycle-exporter replay"
        );
    }
    let mut reader = Reader::default();
    for path in if files.is_empty() {
        &standard_input
    } else {
        files
    } {
        if path.is_dir() {
            let files = files_in(path)?;
            let bar = ProgressBar::new(files.len() as u64).with_finish(ProgressFinish::AndClear);
            reader.read_folder(path, bar.wrap_iter(files.into_iter()))?;
        } else {
            let (name, input, length) = open(path)?;
            reader.read(&name, progress(&name, length)?.wrap_read(input))?;
        }
    }
    Ok(reader)
}

fn open(path: &Path) -> anyhow::Result<(String, Box<dyn Read>, Option<u64>)> {
    if path == Path::new("-") {
        return Ok(("standard input".into(), Box::new(io::stdin()), None));
    }
    let name = path.display().to_string();
    let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
    let length = file
        .metadata()
        .ok()
        .filter(|metadata| metadata.is_file())
        .map(|metadata| metadata.len());
    Ok((name, Box::new(file), length))
}

/// Drawn only where standard error is a terminal.
fn progress(name: &str, length: Option<u64>) -> anyhow::Result<ProgressBar> {
    let (bar, template) = match length {
        Some(..LONG_FILE) => return Ok(ProgressBar::hidden()),
        Some(length) => (
            ProgressBar::new(length),
            "reading {msg} {wide_bar} {percent}% of {total_bytes}",
        ),
        None => (ProgressBar::no_length(), "reading {msg}: {bytes}"),
    };
    Ok(bar
        .with_style(ProgressStyle::with_template(template)?)
        .with_message(name.to_owned())
        .with_finish(ProgressFinish::AndClear))
}
