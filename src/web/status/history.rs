//! The latest transitions of each workload, so that a busy one does not push out a quiet one's.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use crate::lifecycle::{Change, Time, Transition, Workload};
use crate::report::Entry;

/// A workload keeps this many of its latest transitions, and as many earlier failures.
const KEPT_FOR_EACH_WORKLOAD: usize = 50;
/// Past this many, the half of the workloads that have been quiet longest is forgotten.
const KEPT_IN_ALL: usize = 3_000;

#[derive(Clone)]
pub struct Kept {
    /// Rises in the order of arrival, also from one process to the next.
    pub position: u64,
    pub transition: Transition,
}

impl Kept {
    /// A container that waits after a failure only repeats it.
    pub fn is_failure(&self) -> bool {
        let is_echo = matches!(self.transition.change, Change::Waiting { .. });
        !is_echo && Entry::is_failure(&self.transition)
    }
}

/// One workload's transitions, each list oldest first.
#[derive(Default)]
struct Log {
    latest: VecDeque<Kept>,
    earlier_failures: VecDeque<Kept>,
    /// The time of the latest transition that was dropped.
    cut: Option<Time>,
}

impl Log {
    fn len(&self) -> usize {
        self.latest.len() + self.earlier_failures.len()
    }

    fn last_position(&self) -> Option<u64> {
        self.latest.back().map(|kept| kept.position)
    }

    fn push(&mut self, new: Kept) {
        self.latest.push_back(new);
        if self.latest.len() <= KEPT_FOR_EACH_WORKLOAD {
            return;
        }
        let dropped = match self.latest.pop_front() {
            Some(failure) if failure.is_failure() => self.keep_failure(failure),
            routine => routine,
        };
        self.cut = self.cut.max(dropped.map(|kept| kept.transition.time));
    }

    /// Returns the one that has to make room. A pod's only failure goes after another's repeats.
    fn keep_failure(&mut self, failure: Kept) -> Option<Kept> {
        let failures = &mut self.earlier_failures;
        failures.push_back(failure);
        if failures.len() <= KEPT_FOR_EACH_WORKLOAD {
            return None;
        }
        let is_repeated = |index: &usize| {
            let uid = &failures[*index].transition.pod.uid;
            let mut later = failures.range(index + 1..);
            later.any(|kept| kept.transition.pod.uid == *uid)
        };
        let repeated = (0..failures.len()).find(is_repeated);
        failures.remove(repeated.unwrap_or(0))
    }
}

pub struct History {
    by_workload: HashMap<Arc<Workload>, Log>,
    kept: usize,
    position: u64,
    /// The time of the latest transition that went with its whole workload.
    cut: Option<Time>,
}

/// A copy of all that is kept.
pub struct Past {
    pub newest_first: Vec<Kept>,
    cuts: HashMap<Arc<Workload>, Time>,
    cut_for_all: Option<Time>,
}

impl Past {
    /// The time up to which some transitions of these workloads may be missing.
    pub fn cut<'a>(&self, workloads: impl Iterator<Item = &'a Workload>) -> Option<Time> {
        let cuts = workloads.filter_map(|workload| self.cuts.get(workload));
        cuts.max().copied().max(self.cut_for_all)
    }
}

impl History {
    pub fn new(started: Time) -> Self {
        Self {
            by_workload: HashMap::new(),
            kept: 0,
            position: started.millis().unsigned_abs() * 1000,
            cut: None,
        }
    }

    pub fn push(&mut self, transition: Transition) {
        self.position += 1;
        let workload = transition.pod.workload.clone();
        let log = self.by_workload.entry(workload).or_default();
        self.kept -= log.len();
        log.push(Kept {
            position: self.position,
            transition,
        });
        self.kept += log.len();
        if self.kept > KEPT_IN_ALL {
            self.forget_quiet_half();
        }
    }

    pub fn workloads(&self) -> impl ExactSizeIterator<Item = &Arc<Workload>> {
        self.by_workload.keys()
    }

    fn forget_quiet_half(&mut self) {
        let mut positions: Vec<_> = self.by_workload.values().map(Log::last_position).collect();
        positions.sort_unstable();
        let median = positions[positions.len() / 2];
        let by_workload = &mut self.by_workload;
        for (_, log) in by_workload.extract_if(|_, log| log.last_position() < median) {
            self.kept -= log.len();
            let last = log.latest.back().map(|kept| kept.transition.time);
            self.cut = self.cut.max(last);
        }
    }

    pub fn past(&self) -> Past {
        let mut past = Past {
            newest_first: Vec::with_capacity(self.kept),
            cuts: HashMap::new(),
            cut_for_all: self.cut,
        };
        for (workload, log) in &self.by_workload {
            let kept = log.earlier_failures.iter().chain(&log.latest);
            past.newest_first.extend(kept.cloned());
            past.cuts.extend(log.cut.map(|cut| (workload.clone(), cut)));
        }
        past.newest_first
            .sort_unstable_by_key(|kept| Reverse(kept.position));
        past
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lifecycle::tests::story::*;

    fn past_after(pods: impl Iterator<Item = crate::lifecycle::Pod>) -> Past {
        let mut story = Story::new();
        story.see(&pod("quiet"));
        for pod in pods {
            story.see(&pod);
        }
        let mut history = History::new(Time::MIN);
        for transition in story.transitions {
            history.push(transition);
        }
        history.past()
    }

    fn names(past: &Past) -> Vec<&str> {
        let kept = past.newest_first.iter();
        kept.map(|kept| &*kept.transition.pod.name).collect()
    }

    #[test]
    fn a_busy_workload_is_cut_and_does_not_push_out_a_quiet_one() {
        let replicas = (0..4_000).map(|n| pod(&format!("web-{n}")).owned_by("StatefulSet", "web"));
        let past = past_after(replicas);
        let names = names(&past);
        assert_eq!(names.len(), KEPT_FOR_EACH_WORKLOAD + 1);
        assert_eq!(names[0], "web-3999");
        assert_eq!(names[KEPT_FOR_EACH_WORKLOAD], "quiet");
        let is_cut = |row: usize| {
            let workload = &*past.newest_first[row].transition.pod.workload;
            past.cut([workload].into_iter()).is_some()
        };
        assert!(is_cut(0) && !is_cut(KEPT_FOR_EACH_WORKLOAD));
    }

    #[test]
    fn any_number_of_workloads_takes_bounded_room_and_the_cut_is_known() {
        let past = past_after((0..4_000).map(|n| pod(&format!("once-{n}"))));
        let names = names(&past);
        assert!(names.len() <= KEPT_IN_ALL && !names.contains(&"quiet"));
        assert_eq!(names[0], "once-3999");
        assert!(past.cut(std::iter::empty()).is_some());
    }
}
