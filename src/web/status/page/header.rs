//! What stands above and below the tables.

use maud::{Markup, html};

use super::NAME;
use super::cells::{self, clock, workload_address};
use crate::report::{Selection, age, counted};
use crate::web::status::address::{Address, Section};
use crate::web::status::filter::Filter;
use crate::web::status::headline::{State, Statement};
use crate::web::status::view::View;

/// The script leaves this part alone, so that it never disturbs someone who types.
pub fn masthead(view: &View) -> Markup {
    let address = &view.address;
    let toggled = Address {
        is_paused: !address.is_paused,
        ..address.clone()
    };
    html! {
        header {
            div.about {
                h1 { (NAME) }
                p { "Which pods are failing in this cluster, and why." }
            }
            form role="search" {
                @for (filter, names) in Filter::all_of(&address.selection) {
                    @if filter != Filter::Search {
                        input type="hidden" name=(filter.key()) value=(names.join(","));
                    }
                }
                input type="search" name="q" value=(address.selection.searches.join(","))
                    placeholder="Pod or other name" aria-label="Search"
                    autocapitalize="none" spellcheck="false";
                button { "Search" }
                button #pause type="button" hidden aria-pressed=(address.is_paused) { "Pause" }
                noscript {
                    a href=(toggled.link()) { @if address.is_paused { "Resume" } @else { "Pause" } }
                }
            }
        }
        p #held role="status" hidden {}
    }
}

pub fn verdict(view: &View, headline: &[Statement]) -> Markup {
    let last_failure = view.overview.failures.iter().map(|it| it.last_seen).max();
    let is_calm = matches!(headline[0].state, State::Ok | State::Starting | State::Idle);
    html! {
        p #verdict {
            @for statement in headline {
                span class={ "badge " (statement.state) } { (statement.text) } " "
            }
            span.dim {
                @if is_calm && let Some(time) = last_failure {
                    "last failure " (age(view.now().seconds_since(time))) " ago · "
                }
                @if !view.is_partly_blind() || view.overview.pods > 0 {
                    (counted(view.overview.pods, "pod")) " at "
                }
                (clock(view, view.now())) " UTC"
            }
        }
    }
}

pub fn filters(view: &View) -> Markup {
    let address = &view.address;
    html! {
        @if !address.selection.is_everything() {
            nav #filters aria-label="Filters" {
                span.dim { "Only" }
                @for (filter, names) in Filter::all_of(&address.selection) {
                    @let without = Address { section: address.section, ..address.with(filter, &[]) };
                    span.chip {
                        (filter) " " b { (names.join(", ")) }
                        a href=(without.link()) aria-label={ "Remove the filter by " (filter) } { "✕" }
                    }
                }
                span {
                    span.dim { "Widen to " }
                    @for (text, wider) in wider_addresses(view) {
                        a href=(wider.link()) { (text) } " · "
                    }
                    a href="?" { "everything" }
                }
            }
        }
    }
}

/// The links in the tables only narrow. These drop filters, and say so.
fn wider_addresses(view: &View) -> Vec<(String, Address)> {
    let selection = &view.address.selection;
    let alone =
        |filter: Filter, name: &str| (format!("{filter} {name}"), Address::new(filter.alone(name)));
    let mut wider = Vec::new();
    if let Some(workload) = view.sole_workload {
        let key = [&*workload.namespace, &workload.kind, &workload.name];
        let whole = workload_address(&Address::new(Selection::default()), key);
        if Filter::all_of(selection)
            .any(|(it, _)| !matches!(it, Filter::Namespace | Filter::Workload))
        {
            wider.push((workload.to_string(), whole));
        }
        wider.push(alone(Filter::Namespace, &workload.namespace));
    } else if let [namespace] = selection.namespaces.as_slice() {
        wider.push(alone(Filter::Namespace, namespace));
    }
    if let [node] = selection.nodes.as_slice() {
        wider.push(alone(Filter::Node, node));
    } else if view.overview.pods == 1 {
        let mut pods = view.status.situation.selected_pods(selection);
        let node = pods.next().and_then(|pod| pod.node());
        wider.extend(node.map(|node| alone(Filter::Node, node)));
    }
    wider.retain(|(_, address)| address.selection != *selection);
    wider
}

/// In a bad hour the first table fills the screen, and the others must not be overlooked.
pub fn contents(view: &View) -> Markup {
    let address = &view.address;
    let sizes = [
        (Section::Problems, view.overview.problems.len()),
        (Section::Pods, view.overview.pods),
        (Section::Failures, view.overview.failures.len()),
        (Section::Nodes, view.overview.nodes.len()),
        (Section::Transitions, view.transitions.len()),
    ];
    let current = |is_current: bool| is_current.then_some("page");
    html! {
        nav #contents aria-label="Sections" {
            a href=(address.front().link()) aria-current=[current(address.section.is_none())] {
                "Overview"
            }
            @for (section, rows) in sizes {
                a href=(address.only(section).link()) aria-current=[current(address.is_only(section))] {
                    (section.title()) " " span.dim { (cells::at_least(view, rows)) }
                }
            }
        }
    }
}

pub fn footer(view: &View) -> Markup {
    html! {
        footer #footer {
            "Counting since " (clock(view, view.status.started)) " UTC"
            " · version " (env!("CARGO_PKG_VERSION"))
            " · " a href="metrics" { "metrics" }
            " · " a href={ "status.json" (view.address.link()) } { "this page as JSON" }
        }
    }
}
