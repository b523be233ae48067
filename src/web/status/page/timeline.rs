//! Draws one workload's timeline.

use maud::{Markup, html};

use super::cells::{clock, pod_link, row_id, with_short_digest};
use super::tables::{details, history_cut};
use crate::lifecycle::Revision;
use crate::report::counted;
use crate::web::status::address::Section;
use crate::web::status::timeline::{Moment, Pods, timeline};
use crate::web::status::view::View;

pub fn section(view: &View) -> Markup {
    let workload = view
        .sole_workload
        .filter(|_| view.address.section.is_none());
    let moments = workload.map_or_else(Vec::new, |workload| timeline(view, workload));
    html! {
        @if !moments.is_empty() {
            section #timeline {
                h2 { "Rollouts and failures" }
                ol { @for (time, moment) in &moments {
                    @let (class, id) = class_and_id(moment);
                    li class=(class) id=[id] { (clock(view, *time)) div { (words(view, moment)) } }
                } }
                (history_cut(view))
            }
        }
    }
}

fn class_and_id(moment: &Moment) -> (&'static str, Option<String>) {
    match moment {
        Moment::Rollout { revision, .. } => (
            "rollout",
            Some(row_id("rollout", (&revision.hash, revision.start.millis()))),
        ),
        Moment::Failure { position, .. } => ("failure", Some(row_id("moment", position))),
        Moment::Earlier(_) => ("failure", None),
        Moment::LeftOut(_) => ("left-out", None),
    }
}

fn words(view: &View, moment: &Moment) -> Markup {
    html! {
        @match moment {
            Moment::Rollout { revision, pods, is_newest, has_brought_trouble } => {
                b { @if *is_newest { "Latest rollout" } @else { "Earlier rollout" } }
                " " (revision_as_it_stands(revision, pods.as_ref()))
                @if *has_brought_trouble { " " b.bad { "The trouble began with it." } }
            }
            Moment::Failure { entry, .. } => {
                span.bad { (entry.transition) } " " (details(entry))
                @if let Some(pod) = entry.pod { " " (pod_link(view, entry.namespace, pod)) }
            }
            Moment::Earlier(failure) => {
                span.bad { (failure.what()) }
                @if let Some(code) = failure.exit_code { ", code " (code) }
                @if let Some(image) = failure.image { ", image " (with_short_digest(image)) }
                @if let Some(pod) = failure.pod { " " (pod_link(view, failure.namespace, pod)) }
            }
            Moment::LeftOut(count) => {
                a href=(view.address.only(Section::Transitions).link()) {
                    (counted(*count, "earlier failure"))
                }
            }
        }
    }
}

fn revision_as_it_stands(revision: &Revision, pods: Option<&Pods>) -> Markup {
    html! {
        span.revision { (revision.hash) } " "
        @if let Some(image) = &revision.image { "image " (with_short_digest(image)) ", " }
        @match pods {
            None => {}
            Some(Pods { ready: 0, unready: 0 }) => "no pods, ",
            Some(Pods { ready, unready }) => { (ready) " of " (ready + unready) " Ready, " }
        }
        (counted(revision.failures as usize, "failure")) "."
    }
}
