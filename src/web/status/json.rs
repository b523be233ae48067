//! `/status.json`: what an address selects, for scripts.

use std::io;

use serde::Serialize;
use serde_with::skip_serializing_none;

use super::address::Section;
use super::headline::{State, headline};
use super::view::View;
use super::watch::Watch;
use crate::report::Entry;
use crate::report::overview::{Failure, Node, Pod, Problem, Shared};

#[skip_serializing_none]
#[derive(Serialize)]
struct Document<'a> {
    time: String,
    counting_since: String,
    version: &'static str,
    state: State,
    warnings: Vec<String>,
    pods: usize,
    totals: Totals,
    /// The query of the section's next page.
    next: Option<String>,
    shared_causes: &'a [Shared<'a>],
    problems: Vec<&'a &'a Problem<'a>>,
    pod_list: Option<Vec<Pod<'a>>>,
    failures: Vec<&'a Failure<'a>>,
    nodes: Vec<&'a Node<'a>>,
    transitions: Vec<Entry<'a>>,
    transitions_complete_after: Option<String>,
    watches: &'a [Watch],
}

/// The rows of each section on all its pages together.
#[derive(Serialize)]
struct Totals {
    problems: usize,
    failures: usize,
    nodes: usize,
    transitions: usize,
}

pub fn write(view: &View, out: &mut dyn io::Write) -> io::Result<()> {
    let View {
        address, overview, ..
    } = view;
    let problems = view.problems(address.blame);
    let transitions = view.transitions[view.window(Section::Transitions)].iter();
    let document = Document {
        time: format!("{:.0}", overview.time),
        counting_since: format!("{:.0}", view.status.started),
        version: env!("CARGO_PKG_VERSION"),
        state: headline(view)[0].state,
        warnings: warnings(view),
        pods: overview.pods,
        totals: Totals {
            problems: problems.len(),
            failures: overview.failures.len(),
            nodes: overview.nodes.len(),
            transitions: view.transitions.len(),
        },
        next: view.next_page().map(|next| next.link()),
        shared_causes: &overview.shared_causes,
        problems: view.rows(Section::Problems, &problems),
        pod_list: view.shows(Section::Pods).then(|| view.pods()),
        failures: view.rows(Section::Failures, &overview.failures),
        nodes: view.rows(Section::Nodes, &overview.nodes),
        transitions: transitions
            .flat_map(|it| Entry::of(&it.transition))
            .collect(),
        transitions_complete_after: view.history_cut.map(|time| format!("{time:.3}")),
        watches: &view.status.watches,
    };
    out.write_all(&serde_json::to_vec(&document)?)?;
    out.write_all(b"\n")
}

fn warnings(view: &View) -> Vec<String> {
    let blind = view.blind_watches.iter().map(|watch| watch.trouble());
    let unmatched = view.unmatched.iter().map(ToString::to_string);
    let ignored = view.address.ignored_keys.iter();
    let ignored = ignored.map(|key| format!("The key “{key}” was ignored."));
    let of_paging = view.lost_order().map(String::from);
    let of_address = unmatched.chain(ignored).chain(of_paging);
    let unreadable = view.unreadable_pods.clone();
    blind.chain(unreadable).chain(of_address).collect()
}
