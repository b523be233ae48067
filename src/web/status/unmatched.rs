//! Finds the names in an address that select nothing, so that silence does not pass for health.

use std::collections::HashSet;
use std::fmt;

use super::Status;
use super::filter::Filter;
use crate::lifecycle::{PackedRecord, Resource};
use crate::report::{Selection, nearest};

/// Each takes a look at every pod.
const MOST: usize = 5;

pub struct Unmatched<'a> {
    pub filter: Filter,
    pub name: String,
    pub why: Why<'a>,
}

pub enum Why<'a> {
    /// Only its past is known.
    Gone,
    /// It has pods, but the other filters leave them out.
    FilteredOut,
    NotWatched,
    Unknown {
        nearest: Vec<&'a str>,
    },
}

/// The first few, those of the narrowest filter first.
pub fn find<'a>(status: &'a Status, selection: &Selection) -> Vec<Unmatched<'a>> {
    let filters = Filter::ALL.into_iter().rev();
    let names = filters.flat_map(|it| it.names(selection).iter().map(move |name| (it, name)));
    let absent = names.filter_map(|(filter, name)| {
        let mut narrowed = selection.clone();
        *filter.names_mut(&mut narrowed) = vec![name.clone()];
        (!is_present(status, &narrowed)).then_some((filter, name, narrowed))
    });
    let mut found = Vec::<Unmatched>::new();
    for (filter, name, narrowed) in absent.take(MOST) {
        let is_explained = found.iter().any(|narrower| narrower.filter != filter);
        match why_unmatched(status, &narrowed, filter, name) {
            // A misspelt pod leaves nothing of its namespace either, which is no news.
            Some(Why::FilteredOut) if is_explained => {}
            Some(why) => found.push(Unmatched {
                filter,
                name: name.clone(),
                why,
            }),
            None => {}
        }
    }
    found
}

fn is_present(status: &Status, selection: &Selection) -> bool {
    let situation = &status.situation;
    situation.selected_pods(selection).next().is_some()
        || situation.findings(selection).next().is_some()
}

/// `narrowed` has `name` as the only one of its filter, and selects nothing.
fn why_unmatched<'a>(
    status: &'a Status,
    narrowed: &Selection,
    filter: Filter,
    name: &str,
) -> Option<Why<'a>> {
    let watches = status.watches.iter();
    let mut of_pods = watches.filter(|watch| watch.resource == Resource::Pods);
    if filter == Filter::Namespace && !of_pods.clone().any(|watch| watch.covers(name)) {
        return Some(Why::NotWatched);
    }
    // It may be among the pods that cannot be seen, and the page says so already.
    if of_pods.any(|watch| watch.leaves_blind(narrowed))
        || status.situation.unreadable_among(narrowed).is_some()
    {
        return None;
    }
    if is_present(status, &filter.alone(name)) {
        return Some(Why::FilteredOut);
    }
    let mut transitions = status.past.newest_first.iter();
    if transitions.any(|kept| narrowed.admits_transition(&kept.transition))
        || status.failures.occurrences(narrowed).next().is_some()
    {
        return Some(Why::Gone);
    }
    let everything = Selection::default();
    let known = status.situation.selected_pods(&everything);
    let known = known.flat_map(|pod| names_for(filter, pod)).flatten();
    let without_type = name.rsplit('/').next().unwrap_or(name);
    let distinct: HashSet<_> = known.collect();
    Some(Why::Unknown {
        nearest: nearest(without_type, distinct.into_iter()),
    })
}

fn names_for(filter: Filter, pod: &PackedRecord) -> [Option<&str>; 2] {
    let namespace = Some(pod.namespace());
    let workload = Some(pod.workload().name.as_str());
    match filter {
        Filter::Namespace => [namespace, None],
        Filter::Workload => [workload, None],
        Filter::Node => [pod.node().map(|node| node.as_str()), None],
        Filter::Pod => [Some(pod.name()), None],
        Filter::Search => [namespace, workload],
    }
}

impl fmt::Display for Unmatched<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { filter, name, why } = self;
        let what = format!("{filter} “{name}”");
        match why {
            Why::Gone if *filter == Filter::Pod => write!(f, "Pod “{name}” is gone."),
            Why::Gone => write!(f, "No pod fits {what} any more."),
            Why::FilteredOut => write!(f, "The other filters leave nothing of {what}."),
            Why::NotWatched => write!(f, "This exporter does not watch {what}."),
            Why::Unknown { .. } if *filter == Filter::Pod => write!(f, "There is no {what}."),
            Why::Unknown { .. } => write!(f, "No pod fits {what}."),
        }
    }
}
