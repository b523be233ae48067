//! Sums the page up. This is the only place that may say that all is well.

use std::collections::HashSet;

use serde::Serialize;

use super::view::View;
use crate::lifecycle::{Reason, Severity};
use crate::report::counted;

/// A public field of the JSON, and the colour of a badge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum State {
    Down,
    Failing,
    Stuck,
    Slow,
    /// A watch is down, a pod made no sense, or the address does not select what it names.
    Unknown,
    Starting,
    /// No pod runs.
    Idle,
    Ok,
}

impl From<Severity> for State {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Down => Self::Down,
            Severity::Failing => Self::Failing,
            Severity::Stuck => Self::Stuck,
            Severity::Slow => Self::Slow,
            Severity::Underway => Self::Starting,
        }
    }
}

pub struct Statement {
    pub state: State,
    pub text: String,
}

/// One or more, the worst first.
pub fn headline(view: &View) -> Vec<Statement> {
    let mut statements = Vec::new();
    let mut say = |state, text: String| statements.push(Statement { state, text });

    // A workload counts only under its worst problem.
    let mut seen = HashSet::new();
    let problems = view.overview.problems.iter();
    let worst = problems.filter(|problem| seen.insert(problem.workload_key()));
    let severities: Vec<_> = worst.map(|problem| problem.severity).collect();
    for same in severities.chunk_by(Severity::eq) {
        let workloads = counted(same.len(), "workload");
        say(same[0].into(), format!("{workloads} {}", same[0]));
    }
    if !view.lost_nodes.is_empty() {
        let nodes = counted(view.lost_nodes.len(), "node");
        say(State::Failing, format!("{nodes} lost"));
    }
    if let Some(watch) = view.blind_watches.first() {
        let resource = watch.resource.as_str();
        say(State::Unknown, format!("unknown: cannot see {resource}"));
    } else if view.unreadable_pods.is_some() {
        say(State::Unknown, "unknown: cannot read every pod".into());
    } else if !view.unmatched.is_empty() {
        say(State::Unknown, "a name fits no pod".into());
    } else if view.is_past_the_end() {
        say(State::Unknown, "no such page".into());
    }

    // The key may have been meant to show something else, which is not well.
    if statements.is_empty() && !view.address.ignored_keys.is_empty() {
        statements.push(Statement {
            state: State::Unknown,
            text: "part of the address was ignored".into(),
        });
    }
    if statements.is_empty() {
        statements.push(when_nothing_is_wrong(view));
    }
    statements.sort_by_key(|statement| statement.state as u8);
    statements
}

fn when_nothing_is_wrong(view: &View) -> Statement {
    let underway = view.overview.underway.iter();
    let starting = underway.filter(|row| row.reason != Reason::Terminating);
    let starting: usize = starting.map(|row| row.affected_pods.max(1)).sum();
    let (state, text) = match (starting, view.ready_pods) {
        (0, 0) => (State::Idle, "no pod is running".into()),
        (0, _) => (State::Ok, "nothing is wrong now".into()),
        (_, ready) => {
            let pods = counted(starting, "pod");
            (State::Starting, format!("{pods} starting, {ready} Ready"))
        }
    };
    Statement { state, text }
}
