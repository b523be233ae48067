//! Prints transitions one by one, as a table or as JSON lines.

use std::io::{self, Write};

use anstyle::AnsiColor;

use super::{Entry, Kind, printable};
use crate::lifecycle::Transition;

const HEADER: [&str; 6] = [
    "UTC",
    "TRANSITION",
    "NAMESPACE",
    "POD",
    "CONTAINER",
    "DETAILS",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Style {
    Table,
    Json,
}

/// An empty list lets everything through.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// `name` or `type/name`.
    pub workloads: Vec<String>,
    pub kinds: Vec<Kind>,
    pub failures_only: bool,
}

impl Filter {
    fn passes(&self, transition: &Transition, entry: &Entry) -> bool {
        let workload = &transition.pod.workload;
        let names_it = |wanted: &String| match wanted.split_once('/') {
            Some((kind, name)) => {
                long_name(&kind.to_lowercase()) == workload.kind && name == workload.name
            }
            None => *wanted == workload.name,
        };
        (self.workloads.is_empty() || self.workloads.iter().any(names_it))
            && (self.kinds.is_empty() || self.kinds.contains(&entry.transition))
            && (entry.is_failure || !self.failures_only)
    }
}

/// Takes kubectl's short names for the types of workload.
fn long_name(kind: &str) -> &str {
    match kind {
        "deploy" => "deployment",
        "sts" => "statefulset",
        "ds" => "daemonset",
        "rs" => "replicaset",
        "cj" => "cronjob",
        other => other,
    }
}

pub struct Feed<W> {
    output: W,
    style: Style,
    filter: Filter,
    /// A stream cannot know its longest name, so a column widens when it meets one.
    widths: [usize; 6],
}

impl<W: Write> Feed<W> {
    pub fn new(output: W, style: Style, filter: Filter) -> Self {
        Self {
            output,
            style,
            filter,
            widths: [8, 11, 14, 36, 12, 0],
        }
    }

    pub fn header(&mut self) -> io::Result<()> {
        match self.style {
            Style::Table => self.row(HEADER, anstyle::Style::new().bold(), 0..6),
            Style::Json => Ok(()),
        }
    }

    pub fn print(&mut self, transition: &Transition) -> io::Result<()> {
        let Some(entry) =
            Entry::of(transition).filter(|entry| self.filter.passes(transition, entry))
        else {
            return Ok(());
        };
        if self.style == Style::Json {
            return self.output.write_all(&entry.json());
        }
        let colour = match entry.transition {
            _ if entry.is_failure => AnsiColor::Red,
            Kind::Started | Kind::Ready => AnsiColor::Green,
            Kind::Terminating | Kind::Deleted | Kind::Exited => AnsiColor::Yellow,
            _ => AnsiColor::Cyan,
        };
        let (kind, details) = (entry.transition.to_string(), entry.details());
        let cells = [
            entry.clock(),
            &kind,
            entry.namespace,
            entry.pod,
            entry.container.unwrap_or("-"),
            &details,
        ];
        self.row(
            cells,
            colour.on_default(),
            if entry.is_failure { 1..6 } else { 1..2 },
        )
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }

    fn row(
        &mut self,
        cells: [&str; 6],
        style: anstyle::Style,
        styled: std::ops::Range<usize>,
    ) -> io::Result<()> {
        let mut line = String::new();
        for (index, (cell, width)) in cells.iter().zip(&mut self.widths).enumerate() {
            let style = if styled.contains(&index) {
                style
            } else {
                anstyle::Style::new()
            };
            *width = cell.chars().count().max(*width);
            let padding = " ".repeat(*width - cell.chars().count() + 2);
            line += &format!("{style}{}{style:#}{padding}", printable(cell));
        }
        writeln!(self.output, "{}", line.trim_end())
    }
}
