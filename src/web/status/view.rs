//! All that an address selects, before it is cut to one page.

use std::collections::HashSet;
use std::ops::Range;

use super::Status;
use super::address::{Address, Blame, ROWS_ALONE, Section};
use super::history::Kept;
use super::paging::Page;
use super::unmatched::{self, Unmatched};
use super::watch::Watch;
use crate::lifecycle::diagnosis::Verdict;
use crate::lifecycle::{Time, Workload, fingerprint};
use crate::report::overview::{Grouping, Listed, Overview, Pod, Problem};

pub struct View<'a> {
    pub status: &'a Status,
    pub address: Address,
    pub overview: Overview<'a>,
    pub ready_pods: usize,
    /// The workload, if the address comes down to one.
    pub sole_workload: Option<&'a Workload>,
    /// Those that selected pods are on, with the seconds for which each has been lost.
    pub lost_nodes: Vec<(&'a str, f64)>,
    /// The newest first.
    pub transitions: Vec<&'a Kept>,
    /// The time up to which some transitions are missing.
    pub history_cut: Option<Time>,
    pub blind_watches: Vec<&'a Watch>,
    /// A sentence, if some pods may have been left out since they made no sense.
    pub unreadable_pods: Option<String>,
    pub unmatched: Vec<Unmatched<'a>>,
    /// Empty unless the page shows them.
    listed_pods: Vec<Listed<'a>>,
    /// For a ranked section that is shown alone.
    page: Option<Page>,
    grouping: Grouping,
}

impl<'a> View<'a> {
    pub fn new(status: &'a Status, address: Address, grouping: Grouping) -> Self {
        let selection = &address.selection;
        let situation = &status.situation;
        let mut transitions: Vec<_> = status.past.newest_first.iter().collect();
        transitions.retain(|kept| selection.admits_transition(&kept.transition));

        let mut workloads = HashSet::<&Workload>::new();
        let mut nodes = HashSet::new();
        let mut ready_pods = 0;
        for pod in situation.selected_pods(selection) {
            workloads.insert(pod.workload());
            nodes.extend(pod.node());
            ready_pods += usize::from(pod.is_ready());
        }
        let findings = situation.findings(selection);
        workloads.extend(findings.map(|(verdict, _)| &*verdict.subject.workload));
        workloads.extend(transitions.iter().map(|it| &*it.transition.pod.workload));
        let is_sole = workloads.len() == 1 && !selection.is_everything();

        let nodes: HashSet<_> = nodes.into_iter().map(|node| node.as_str()).collect();
        let lost_nodes = situation.diagnosis().lost_nodes.iter();
        let lost_nodes = lost_nodes.map(|(node, seconds)| (node.as_str(), *seconds));
        let watches = status.watches.iter();
        let mut view = Self {
            overview: Overview::new(situation, &status.failures, selection, grouping),
            ready_pods,
            sole_workload: workloads.iter().next().copied().filter(|_| is_sole),
            lost_nodes: lost_nodes.filter(|(it, _)| nodes.contains(it)).collect(),
            history_cut: status.past.cut(workloads.into_iter()),
            blind_watches: watches.filter(|it| it.leaves_blind(selection)).collect(),
            unreadable_pods: situation.unreadable_among(selection),
            unmatched: unmatched::find(status, selection),
            transitions,
            status,
            address,
            listed_pods: Vec::new(),
            page: None,
            grouping,
        };
        if view.shows(Section::Pods) {
            view.listed_pods = situation.list_pods(&view.address.selection);
        }
        let ranking = view.address.ranked_section().map(|it| view.ranking(it));
        view.page = ranking.map(|ranking| status.orders.page(&view.address, ranking));
        view
    }

    /// A fingerprint for each row of a section, which stays the same when the row moves.
    fn ranking(&self, section: Section) -> Vec<u64> {
        fn each<T>(rows: &[T], identity: impl Fn(&T) -> u64) -> Vec<u64> {
            rows.iter().map(identity).collect()
        }
        let overview = &self.overview;
        match section {
            Section::Problems => each(&self.problems(self.address.blame), |it| {
                let pod = it.pod.filter(|_| self.grouping == Grouping::EachPod);
                fingerprint((it.workload_key(), it.reason, pod))
            }),
            Section::Pods => each(&self.listed_pods, |it| fingerprint(it.identity())),
            Section::Failures => each(&overview.failures, |it| fingerprint(it.identity())),
            Section::Nodes => each(&overview.nodes, |it| fingerprint(it.node)),
            Section::Transitions => each(&self.transitions, |it| it.position),
            Section::Watches => each(&self.status.watches, |it| fingerprint(it.identity())),
        }
    }

    pub fn now(&self) -> Time {
        self.overview.time
    }

    /// Whether something that is selected may be wrong unseen.
    pub fn is_partly_blind(&self) -> bool {
        !self.blind_watches.is_empty() || self.unreadable_pods.is_some()
    }

    pub fn shows(&self, section: Section) -> bool {
        match self.address.section {
            Some(only) => only == section,
            None => section != Section::Pods || self.is_narrower_than_namespaces(),
        }
    }

    fn is_narrower_than_namespaces(&self) -> bool {
        let mut selection = self.address.selection.clone();
        selection.namespaces.clear();
        !selection.is_everything() || self.sole_workload.is_some()
    }

    pub fn problems(&self, blame: Option<Blame>) -> Vec<&Problem<'a>> {
        let is_wanted =
            |problem: &&Problem| blame.is_none_or(|blame| blame == Blame::of(problem.shared_cause));
        self.overview.problems.iter().filter(is_wanted).collect()
    }

    /// What was wrong with the selected workloads whose pods are no longer watched, the worst first.
    pub fn last_seen(&self) -> Vec<&'a Verdict> {
        let verdicts = self.status.situation.diagnosis().workloads.iter();
        let mut stale: Vec<_> = verdicts.filter(|verdict| verdict.is_stale).collect();
        stale.retain(|it| self.address.selection.admits_pod(&it.subject));
        stale.sort_by_key(|verdict| verdict.problems.first().map(|worst| worst.severity));
        stale
    }

    /// Those of this page.
    pub fn pods(&self) -> Vec<Pod<'a>> {
        let shown = self.rows(Section::Pods, &self.listed_pods).into_iter();
        shown.map(|pod| pod.describe(self.now())).collect()
    }

    /// The rows of a section on all its pages together.
    pub fn total(&self, section: Section) -> usize {
        match section {
            Section::Problems => self.problems(self.address.blame).len(),
            Section::Pods => self.overview.pods,
            Section::Failures => self.overview.failures.len(),
            Section::Nodes => self.overview.nodes.len(),
            Section::Transitions => self.transitions.len(),
            Section::Watches => self.status.watches.len(),
        }
    }

    /// How many of a section's rows come before this page's, and before the next page's.
    pub fn window(&self, section: Section) -> Range<usize> {
        let total = self.total(section);
        match (self.page_of(section), self.address.before) {
            (Some(page), _) => page.rows_before..page.rows_before + page.rows.len(),
            (None, Some(before)) if section == Section::Transitions => {
                let start = self.transitions.partition_point(|it| it.position >= before);
                start..total.min(start + ROWS_ALONE)
            }
            (None, _) => self.address.window(section, total),
        }
    }

    /// Those of this page, out of all the rows of a section in their ranking.
    pub fn rows<'t, T>(&self, section: Section, all: &'t [T]) -> Vec<&'t T> {
        match self.page_of(section) {
            Some(page) => page.rows.iter().map(|index| &all[*index]).collect(),
            None => all[self.address.window(section, all.len())]
                .iter()
                .collect(),
        }
    }

    fn page_of(&self, section: Section) -> Option<&Page> {
        self.page.as_ref().filter(|_| self.address.is_only(section))
    }

    pub fn previous_page(&self) -> Option<Address> {
        let page = self.page.as_ref().filter(|page| page.rows_before > 0)?;
        Some(self.address.at_cursor(page.previous))
    }

    pub fn next_page(&self) -> Option<Address> {
        if let Some(page) = &self.page {
            return page.next.map(|next| self.address.at_cursor(Some(next)));
        }
        let section = self.address.section?;
        let end = self.window(section).end;
        (end < self.total(section)).then(|| Address {
            before: Some(self.transitions[end - 1].position),
            ..self.address.only(section)
        })
    }

    pub fn is_past_the_end(&self) -> bool {
        let is_empty = |section| self.window(section).is_empty();
        !self.address.is_first_page() && self.address.section.is_some_and(is_empty)
    }

    /// A sentence, if this page does not surely go on where the one before it ended.
    pub fn lost_order(&self) -> Option<&'static str> {
        let sentence =
            "The order of the earlier pages is forgotten, so rows may repeat or be missing.";
        self.page.as_ref()?.has_lost_its_order.then_some(sentence)
    }
}
