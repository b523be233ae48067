//! The sections that are plain tables.

use maud::{Markup, html};

use super::cells::{self, badge, clock, labelled, row_id, with_short_digest};
use super::section::{paged, section};
use crate::report::overview::{Failure, Node, Pod};
use crate::report::{Entry, age};
use crate::web::status::address::Section;
use crate::web::status::history::Kept;
use crate::web::status::view::View;
use crate::web::status::watch::Watch;

pub fn pods(view: &View) -> Markup {
    let columns = [
        ("State", "state"),
        ("Namespace, workload", "workload"),
        ("Pod", "pod"),
        ("Why", "why"),
        ("Revision", "hash"),
        ("Node", "node"),
        ("Restarts", "short"),
        ("Age", "short"),
    ];
    let row = |pod: Pod| {
        let key = [pod.namespace, pod.workload_type, pod.workload];
        html! { tr id=(row_id("pod", (pod.namespace, pod.pod))) {
            td.state { (badge(pod.state)) @if let Some(reason) = pod.reason { " " b { (reason) } } }
            (cells::workload(view, key))
            (cells::pod(view, key, Some(pod.pod), 1))
            td.why { (with_short_digest(&pod.remark)) }
            td.hash { @if let Some(revision) = pod.revision { span.revision { (revision) } } }
            (cells::node(view, pod.node, 1))
            (labelled("restarts", Some(pod.restarts)))
            (labelled("age", pod.age_seconds.map(|seconds| age(seconds as f64))))
        } }
    };
    section(view, Section::Pods, || {
        let rows = view.pods().into_iter().map(row);
        paged(view, Section::Pods, &columns, "There is no pod.", rows)
    })
}

pub fn failures(view: &View) -> Markup {
    let columns = [
        ("Count", "count"),
        ("Cause", "cause"),
        ("Namespace, workload", "workload"),
        ("Container, image", "why"),
        ("Last pod", "pod"),
        ("Node", "node"),
        ("Last", "ago"),
    ];
    let row = |failure: &Failure| {
        let key = [failure.namespace, failure.workload_type, failure.workload];
        let what = failure.what();
        html! { tr id=(row_id("failure", failure.identity())) {
            td.count { (failure.count) }
            td.cause { b { (what) } @if let Some(code) = failure.exit_code { ", code " (code) } }
            (cells::workload(view, key))
            td.why {
                @if let Some(container) = failure.container { (container) }
                @if let Some(image) = failure.image { " " span.dim { (with_short_digest(image)) } }
            }
            (cells::pod(view, key, failure.pod, 1))
            (cells::node(view, failure.node, failure.affected_nodes))
            td.ago title=(format!("{:.0}", failure.last_seen)) {
                (age(view.now().seconds_since(failure.last_seen))) " ago"
            }
        } }
    };
    let selection = &view.address.selection;
    let tally = &view.status.failures;
    let is_by_pod = !selection.pods.is_empty() || !selection.searches.is_empty();
    section(view, Section::Failures, || {
        let rows = view.rows(Section::Failures, &view.overview.failures);
        let if_empty = "No failure is counted.";
        html! {
            (paged(view, Section::Failures, &columns, if_empty, rows.into_iter().map(row)))
            @if tally.forgotten > 0 {
                p.cut { "The counts may be too low: " (tally.forgotten) " older failures in the cluster had to make room." }
            } @else if tally.has_merged_pods && is_by_pod {
                p.cut { "The counts may be too low: older failures are kept by workload, and not by pod." }
            }
        }
    })
}

pub fn nodes(view: &View) -> Markup {
    let columns = [
        ("Node", "why"),
        ("Workloads", "number"),
        ("Pods wrong", "number"),
        ("Failures", "number"),
    ];
    let row = |node: &Node| {
        html! { tr id=(row_id("node", node.node)) {
            (cells::node(view, Some(node.node), 1))
            (labelled("workloads", Some(node.workloads)))
            (labelled("pods wrong", Some(cells::at_least(view, node.affected_pods))))
            (labelled("failures", Some(node.failures)))
        } }
    };
    section(view, Section::Nodes, || {
        let rows = view.rows(Section::Nodes, &view.overview.nodes);
        let if_empty = "No problem or failure is on a node.";
        paged(
            view,
            Section::Nodes,
            &columns,
            if_empty,
            rows.into_iter().map(row),
        )
    })
}

pub fn transitions(view: &View) -> Markup {
    let columns = [
        ("UTC", "clock"),
        ("Transition", "kind"),
        ("Namespace, workload", "workload"),
        ("Details", "why"),
        ("Pod", "pod"),
        ("Node", "node"),
    ];
    let row = |kept: &&Kept| {
        let entry = Entry::of(&kept.transition)?;
        let key = [entry.namespace, entry.workload_type, entry.workload];
        Some(html! { tr id={ "transition-" (kept.position) } {
            td.clock { (clock(view, kept.transition.time)) }
            td.kind.bad[entry.is_failure] { (entry.transition) }
            (cells::workload(view, key))
            td.why { (details(&entry)) }
            (cells::pod(view, key, entry.pod, 1))
            (cells::node(view, entry.node, 1))
        } })
    };
    section(view, Section::Transitions, || {
        let rows = view.transitions[view.window(Section::Transitions)].iter();
        let if_empty = match view.history_cut {
            Some(_) => "No transition is kept.",
            None => "Nothing has changed since the exporter started.",
        };
        html! {
            (paged(view, Section::Transitions, &columns, if_empty, rows.filter_map(row)))
            (history_cut(view))
        }
    })
}

pub fn details(entry: &Entry) -> Markup {
    html! {
        @if let Some(container) = entry.container { span.dim { (container) } " " }
        (with_short_digest(&entry.details()))
    }
}

pub fn history_cut(view: &View) -> Markup {
    html! {
        @if let Some(time) = view.history_cut {
            p.cut { "History is cut: some transitions up to " (clock(view, time)) " UTC are no longer kept." }
        }
    }
}

pub fn watches(view: &View) -> Markup {
    let columns = [
        ("Resource", "kind"),
        ("Namespace", "kind"),
        ("State", "why"),
        ("Relists", "short"),
        ("Errors", "short"),
    ];
    let row = |watch: &Watch| {
        html! { tr id=(row_id("watch", watch.identity())) {
            td.kind { b { (watch.resource.as_str()) } }
            td.kind { (watch.namespace.as_deref().unwrap_or("all")) }
            @match &watch.reason {
                Some(reason) if watch.refused => td.why.dim { (reason) },
                Some(reason) => td.why.bad { "down: " (reason) },
                None => td { "up" },
            }
            (labelled("relists", Some(watch.relists)))
            (labelled("errors", Some(watch.errors)))
        } }
    };
    section(view, Section::Watches, || {
        let rows = view.rows(Section::Watches, &view.status.watches);
        let if_empty = "Nothing is watched.";
        paged(
            view,
            Section::Watches,
            &columns,
            if_empty,
            rows.into_iter().map(row),
        )
    })
}
