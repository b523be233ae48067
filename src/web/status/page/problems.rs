//! "Wrong now": each shared cause above a few of its victims, and then what fails by itself.

use std::collections::{BTreeSet, HashSet};

use maud::{Markup, html};

use super::cells::{self, badge, labelled, row_id};
use super::section::{Column, emptiness, paged, section, table};
use crate::lifecycle::SharedKind;
use crate::report::overview::{Problem, Shared};
use crate::report::{age, counted};
use crate::web::status::address::{Blame, Section};
use crate::web::status::view::View;

const VICTIMS_SHOWN: usize = 4;
const SUBJECTS_SHOWN: usize = 8;
const LAST_SEEN_SHOWN: usize = 30;
const NO_PROBLEM: &str = "No problem is known.";

const COLUMNS: [Column; 7] = [
    ("State", "state"),
    ("Namespace, workload", "workload"),
    ("Why", "why"),
    ("Pod", "pod"),
    ("Node", "node"),
    ("Ready", "short"),
    ("For", "short"),
];

pub fn wrong_now(view: &View) -> Markup {
    section(view, Section::Problems, || match view.address.section {
        None => by_cause(view),
        Some(_) => in_one_list(view),
    })
}

fn in_one_list(view: &View) -> Markup {
    let address = &view.address;
    let problems = view.problems(address.blame);
    let rows = view.rows(Section::Problems, &problems).into_iter();
    let rows = rows.map(|problem| row(view, problem));
    let if_empty = match address.blame {
        Some(_) => "No problem has this cause now.",
        None => NO_PROBLEM,
    };
    html! {
        @if let Some(blame) = address.blame {
            p {
                @match blame {
                    Blame::Own => "Only those with no shared cause",
                    Blame::Shared(kind) => { "Only those with the shared cause " b { (kind) } }
                }
                " · " a href=(address.only(Section::Problems).link()) { "every cause" }
            }
        }
        (paged(view, Section::Problems, &COLUMNS, if_empty, rows))
    }
}

/// One entry for each kind of cause, so that twenty lost nodes take no more room than one.
fn by_cause(view: &View) -> Markup {
    let causes = view.overview.shared_causes.iter();
    let mut kinds: BTreeSet<_> = causes.map(|cause| cause.shared_cause).collect();
    kinds.extend(view.overview.problems.iter().flat_map(|it| it.shared_cause));
    kinds.extend(view.lost_nodes.first().map(|_| SharedKind::Node));
    let own = view.problems(Some(Blame::Own));
    if kinds.is_empty() && own.is_empty() {
        return emptiness(view, NO_PROBLEM);
    }
    let shown = view.rows(Section::Problems, &own);
    let all_own = match kinds.len() {
        0 => view.address.only(Section::Problems),
        _ => view.address.blaming(Blame::Own),
    };
    let bodies = html! {
        @for kind in &kinds { (shared_cause(view, *kind)) }
        tbody #own {
            @if !kinds.is_empty() && !own.is_empty() {
                tr #own-heading .heading { th colspan=(COLUMNS.len()) { "With no shared cause" } }
            }
            @for problem in &shown { (row(view, problem)) }
        }
    };
    html! {
        (table(&COLUMNS, bodies))
        @if shown.len() < own.len() {
            p.pager {
                "The first " (shown.len()) " of " (own.len()) " · "
                a href=(all_own.link()) { "show all" }
            }
        }
    }
}

fn shared_cause(view: &View, kind: SharedKind) -> Markup {
    let victims = view.problems(Some(Blame::Shared(kind)));
    let workloads: HashSet<_> = victims.iter().map(|it| it.workload_key()).collect();
    let is_down = |problem: &&&Problem| problem.down_seconds.is_some();
    let down = victims.iter().filter(is_down).map(|it| it.workload_key());
    let down = down.collect::<HashSet<_>>().len();
    let causes = causes_of(view, kind);
    let in_all = match causes.as_slice() {
        [only] if !view.address.selection.is_everything() => only.workloads,
        _ => workloads.len(),
    };
    html! {
        tbody.shared id={ "shared-" (kind) } {
            tr.heading { th colspan=(COLUMNS.len()) {
                span.dim { "Shared cause: " }
                b { (sentence(kind, &causes)) }
                @if !workloads.is_empty() {
                    " · " (counted(workloads.len(), "workload"))
                    @if in_all > workloads.len() { " here, of " (in_all) }
                    @if down > 0 { ", " span.bad { (down) " down" } }
                }
                @if causes.len() > 1 { (subjects(view, kind, &causes)) }
            } }
            @for problem in victims.iter().take(VICTIMS_SHOWN) { (row(view, problem)) }
            @if victims.len() > VICTIMS_SHOWN {
                tr.rest { td colspan=(COLUMNS.len()) {
                    a href=(view.address.blaming(Blame::Shared(kind)).link()) {
                        "and " (victims.len() - VICTIMS_SHOWN) " more"
                    }
                } }
            }
        }
    }
}

/// A node can be lost before any of its pods is known to fail.
fn causes_of<'a>(view: &View<'a>, kind: SharedKind) -> Vec<Shared<'a>> {
    let mut causes = view.overview.shared_causes.clone();
    causes.retain(|cause| cause.shared_cause == kind);
    let named: HashSet<_> = causes.iter().flat_map(|cause| cause.subject).collect();
    for (node, seconds) in &view.lost_nodes {
        if kind == SharedKind::Node && !named.contains(node) {
            causes.push(Shared {
                shared_cause: kind,
                subject: Some(node),
                workloads: 0,
                lost_seconds: Some(*seconds as u64),
            });
        }
    }
    causes
}

fn sentence(kind: SharedKind, causes: &[Shared]) -> String {
    let count = causes.len();
    let lost = causes.iter().filter_map(|cause| cause.lost_seconds);
    match (kind, causes) {
        (_, [only]) => only.why(),
        (SharedKind::Node, _) if lost.clone().count() == count => {
            let longest = age(lost.max().unwrap_or(0) as f64);
            format!("{count} nodes are lost, the first for {longest}")
        }
        (SharedKind::Node, _) => format!("{count} nodes are lost, were lost or rebooted"),
        (SharedKind::Registry, _) => format!("images cannot be pulled from {count} registries"),
        (SharedKind::Admission, _) => format!("{count} webhooks refuse pods"),
        _ => {
            let of_no_subject = Shared {
                shared_cause: kind,
                subject: None,
                workloads: 0,
                lost_seconds: None,
            };
            of_no_subject.why()
        }
    }
}

fn subjects(view: &View, kind: SharedKind, causes: &[Shared]) -> Markup {
    let subjects: Vec<_> = causes.iter().filter_map(|cause| cause.subject).collect();
    let are_nodes = [SharedKind::Node, SharedKind::Sandbox, SharedKind::Mount].contains(&kind);
    let all = if are_nodes {
        view.address.only(Section::Nodes)
    } else {
        view.address.blaming(Blame::Shared(kind))
    };
    html! {
        div.subjects {
            @for subject in subjects.iter().take(SUBJECTS_SHOWN) {
                span { @if are_nodes { (cells::node_link(view, subject)) } @else { (subject) } } " "
            }
            @if subjects.len() > SUBJECTS_SHOWN {
                a href=(all.link()) { "and " (subjects.len() - SUBJECTS_SHOWN) " more" }
            }
        }
    }
}

fn row(view: &View, problem: &Problem) -> Markup {
    let key = problem.workload_key();
    let is_under_its_cause = view.address.section.is_none();
    html! {
        tr id=(row_id("problem", (key, problem.reason))) {
            td.state { (badge(problem.severity)) " " b { (problem.reason) } }
            (cells::workload(view, key))
            td.why {
                (cells::with_short_digest(&problem.why()))
                @if problem.came_with_rollout && let Some(revision) = problem.revision {
                    " " span.revision { (revision) }
                }
                @if !is_under_its_cause && let Some(kind) = problem.shared_cause {
                    span.dim { " · shared cause: " (kind) " " (problem.subject.unwrap_or_default()) }
                }
            }
            (cells::pod(view, key, problem.pod, problem.affected_pods))
            (cells::node(view, problem.node, problem.affected_nodes))
            (labelled("Ready", (problem.expected_pods > 0).then(|| problem.readiness())))
            (labelled("for", Some(problem.age())))
        }
    }
}

/// While pods are not watched, what was wrong before is the best guide that there is.
pub fn last_seen(view: &View) -> Markup {
    let verdicts = view.last_seen();
    let columns = [COLUMNS[0], ("Namespace, workload", "why")];
    let rows = html! { tbody { @for verdict in verdicts.iter().take(LAST_SEEN_SHOWN) {
        @let workload = &verdict.subject.workload;
        @for problem in &verdict.problems {
            tr id=(row_id("last-seen", (workload, problem.reason))) {
                td.state { (badge(problem.severity)) " " b { (problem.reason) } }
                (cells::workload(view, [&workload.namespace, &workload.kind, &workload.name]))
            }
        }
    } } };
    html! {
        @if !verdicts.is_empty() && view.shows(Section::Problems) {
            section #last-seen {
                h2 { "Wrong when last seen" }
                (table(&columns, rows))
                @if verdicts.len() > LAST_SEEN_SHOWN {
                    p.pager { "The first " (LAST_SEEN_SHOWN) " of " (verdicts.len()) " workloads" }
                }
            }
        }
    }
}
