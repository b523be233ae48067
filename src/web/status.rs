//! The status page: rendered here, with nothing loaded from outside, and every text escaped.

use std::collections::{BTreeMap, VecDeque};

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::lifecycle::{Resource, Text, Time, Tracker, Transition};
use crate::metrics::{Health, WatchHealth};
use crate::sink::{Entry, Failure, Failures, Stuck, stuck_and_underway};

const LATEST: usize = 30;
const ROWS: usize = 10;
const FAILURES_KEPT: usize = 2_000;
const REFRESH_SECONDS: u32 = 5;

/// What the page remembers of the transitions that have passed.
pub struct Board {
    started: Time,
    failures: Failures,
    latest: VecDeque<Transition>,
}

impl Board {
    pub fn new(started: Time) -> Self {
        Self {
            started,
            failures: Failures::new(FAILURES_KEPT),
            latest: VecDeque::new(),
        }
    }

    pub fn record(&mut self, transition: Transition) {
        self.failures.record(&transition);
        // Room to spare, since some transitions have no entry.
        self.latest.truncate(LATEST * 2);
        self.latest.push_front(transition);
    }

    pub fn status(&self, tracker: &Tracker, health: &Health, now: Time) -> Status {
        let (mut stuck, _) = stuck_and_underway(tracker, now);
        let more_stuck = stuck.len().saturating_sub(ROWS);
        stuck.truncate(ROWS);
        Status {
            started: self.started,
            now,
            pods: tracker.pods().len(),
            watches: health.watches.clone(),
            failures: self
                .failures
                .ranked()
                .into_iter()
                .take(ROWS)
                .cloned()
                .collect(),
            stuck,
            more_stuck,
            latest: self.latest.iter().cloned().collect(),
        }
    }
}

pub struct Status {
    started: Time,
    now: Time,
    pods: usize,
    watches: BTreeMap<(Resource, Text), WatchHealth>,
    failures: Vec<Failure>,
    stuck: Vec<Stuck>,
    more_stuck: usize,
    latest: Vec<Transition>,
}

impl Status {
    pub fn render(&self) -> String {
        let down = self.watches.values().filter(|watch| !watch.up).count();
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="refresh" content=(REFRESH_SECONDS);
                    link rel="icon" href="data:,";
                    title { "kube-lifecycle-exporter" }
                    style { (PreEscaped(include_str!("status.css"))) }
                }
                body {
                    header {
                        h1 { "kube-lifecycle-exporter" }
                        @if down == 0 { span.badge.good { "watching" } } @else { span.badge.bad { "blind: " (down) " of " (self.watches.len()) " watches down" } }
                        p {
                            (self.pods) " pods at " (format!("{:.0}", self.now)) " · counting since " (format!("{:.0}", self.started))
                            " · version " (env!("CARGO_PKG_VERSION")) " · " a href="metrics" { "metrics" }
                        }
                    }
                    (self.watch_section())
                    (section("failures", "Workloads that fail most", Failure::COLUMNS, self.failures.iter().map(Failure::cells).map(row)))
                    (section("stuck", "Stuck pods", Stuck::COLUMNS, self.stuck.iter().map(Stuck::cells).map(row)))
                    @if self.more_stuck > 0 { p { "and " (self.more_stuck) " more" } }
                    (self.latest_section())
                }
            }
        };
        page.into_string()
    }

    fn watch_section(&self) -> Markup {
        let rows = self.watches.iter().map(|((resource, scope), watch)| {
            html! { tr {
                td { (resource.as_str()) }
                td { @if scope.is_empty() { "all" } @else { (scope) } }
                td { (watch.relists) }
                td { (watch.errors) }
                @if watch.up { td.good { "up" } } @else { td.bad.prose { "down: " (watch.reason.as_deref().unwrap_or("not listed yet")) } }
            } }
        });
        section(
            "watches",
            "Watches",
            ["Resource", "Namespace", "Relists", "Errors", "State"],
            rows,
        )
    }

    fn latest_section(&self) -> Markup {
        let rows = self
            .latest
            .iter()
            .filter_map(Entry::of)
            .take(LATEST)
            .map(|entry| {
                html! { tr.bad[entry.is_failure] {
                    td { (entry.clock()) }
                    td { (entry.transition) }
                    td { (entry.namespace) }
                    td { (entry.pod) }
                    td { (entry.container.unwrap_or("-")) }
                    td { (entry.node.unwrap_or("-")) }
                    td.prose { (entry.details()) }
                } }
            });
        section(
            "latest",
            "Latest transitions",
            [
                "UTC",
                "Transition",
                "Namespace",
                "Pod",
                "Container",
                "Node",
                "Details",
            ],
            rows,
        )
    }
}

fn row<const N: usize>(cells: [String; N]) -> Markup {
    html! { tr { @for cell in cells { td { (cell) } } } }
}

fn section<const N: usize>(
    id: &str,
    title: &str,
    columns: [&str; N],
    rows: impl Iterator<Item = Markup>,
) -> Markup {
    let rows: Vec<_> = rows.collect();
    html! {
        section id=(id) {
            h2 { (title) }
            @if rows.is_empty() { p { "None." } } @else {
                table {
                    thead { tr { @for column in columns { th scope="col" { (column) } } } }
                    tbody { @for row in rows { (row) } }
                }
            }
        }
    }
}
