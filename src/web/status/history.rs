//! The latest transitions of each workload, so that a busy one does not push out a quiet one's.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use crate::lifecycle::{Transition, Workload};

const KEPT_FOR_EACH_WORKLOAD: usize = 50;
/// Past this many, the half of the workloads that have been quiet longest is forgotten.
const KEPT_IN_ALL: usize = 3_000;

#[derive(Default)]
pub struct History {
    /// Oldest first, each with its place in the order of arrival.
    by_workload: HashMap<Arc<Workload>, VecDeque<(u64, Transition)>>,
    kept: usize,
    arrivals: u64,
}

impl History {
    pub fn push(&mut self, transition: Transition) {
        self.arrivals += 1;
        let workload = transition.pod.workload.clone();
        let queue = self.by_workload.entry(workload).or_default();
        if queue.len() == KEPT_FOR_EACH_WORKLOAD {
            queue.pop_front();
        } else {
            self.kept += 1;
        }
        queue.push_back((self.arrivals, transition));
        if self.kept > KEPT_IN_ALL {
            self.forget_quiet_half();
        }
    }

    fn forget_quiet_half(&mut self) {
        let last_arrival = |queue: &VecDeque<(u64, _)>| queue.back().map(|(place, _)| *place);
        let mut last_arrivals: Vec<_> = self.by_workload.values().map(last_arrival).collect();
        last_arrivals.sort_unstable();
        let median = last_arrivals[last_arrivals.len() / 2];
        self.by_workload
            .retain(|_, queue| last_arrival(queue) >= median);
        self.kept = self.by_workload.values().map(VecDeque::len).sum();
    }

    pub fn newest_first(&self) -> Vec<Transition> {
        let mut all: Vec<_> = self.by_workload.values().flatten().collect();
        all.sort_unstable_by_key(|(place, _)| Reverse(*place));
        all.into_iter()
            .map(|(_, transition)| transition.clone())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lifecycle::tests::story::*;

    fn names_after(pods: impl Iterator<Item = crate::lifecycle::Pod>) -> Vec<String> {
        let mut story = Story::new();
        story.see(&pod("quiet"));
        for pod in pods {
            story.see(&pod);
        }
        let mut history = History::default();
        for transition in story.transitions {
            history.push(transition);
        }
        let kept = history.newest_first();
        kept.iter().map(|one| one.pod.name.to_string()).collect()
    }

    #[test]
    fn a_busy_workload_does_not_push_out_a_quiet_one() {
        let replicas = (0..4_000).map(|n| pod(&format!("web-{n}")).owned_by("StatefulSet", "web"));
        let names = names_after(replicas);
        assert_eq!(names.len(), KEPT_FOR_EACH_WORKLOAD + 1);
        assert_eq!(names[0], "web-3999");
        assert_eq!(names[KEPT_FOR_EACH_WORKLOAD], "quiet");
    }

    #[test]
    fn any_number_of_workloads_takes_bounded_room() {
        let names = names_after((0..4_000).map(|n| pod(&format!("once-{n}"))));
        assert!(names.len() <= KEPT_IN_ALL && !names.contains(&"quiet".into()));
        assert_eq!(names[0], "once-3999");
    }
}
