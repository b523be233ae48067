//! Remembers a workload's rollouts. The tracker forgets a revision half an hour after its last pod.

use crate::lifecycle::{Revision, Time};

const MOST: usize = 10;

/// The oldest first. A revision that was rolled back to is here twice.
#[derive(Clone, Default)]
pub struct Rollouts(Vec<Revision>);

impl Rollouts {
    pub fn all(&self) -> &[Revision] {
        &self.0
    }

    /// Takes in the revisions that the tracker knows now, of which the newest is last.
    pub fn update(&mut self, known: Vec<Revision>) {
        // One whose pods were never seen may have no date.
        for revision in known.into_iter().filter(|it| it.start != Time::MIN) {
            let same = (self.0.iter()).position(|kept| self.is_same_rollout(kept, &revision));
            if let Some(index) = same {
                self.0.remove(index);
            }
            let place = self.0.partition_point(|kept| kept.start <= revision.start);
            self.0.reserve_exact(1);
            self.0.insert(place, revision);
        }
        self.0.drain(..self.0.len().saturating_sub(MOST));
    }

    /// A start can be corrected, as when the ReplicaSet is seen after its pod. It is another rollout
    /// only if a different revision came in between.
    fn is_same_rollout(&self, one: &Revision, other: &Revision) -> bool {
        let between = one.start.min(other.start)..one.start.max(other.start);
        let is_between = |kept: &Revision| kept.hash != one.hash && between.contains(&kept.start);
        one.hash == other.hash && !self.0.iter().any(is_between)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lifecycle::tests::story::at;

    /// Each update is the revisions' hashes and starts. Gives the same of what is remembered.
    fn after(updates: impl IntoIterator<Item = Vec<(char, i64)>>) -> String {
        let revision = |(hash, start): (char, i64)| Revision {
            hash: hash.to_string().into(),
            image: None,
            start: at(start),
            ready_pods: 0,
            unready_pods: 0,
            failures: 0,
            last_failure: None,
        };
        let mut rollouts = Rollouts::default();
        for known in updates {
            rollouts.update(known.into_iter().map(revision).collect());
        }
        let describe = |it: &Revision| format!("{}{}", it.hash, it.start.seconds_since(at(0)));
        let all: Vec<_> = rollouts.all().iter().map(describe).collect();
        all.join(" ")
    }

    #[test]
    fn a_rollback_is_a_rollout_of_its_own_and_a_corrected_start_is_not() {
        let corrected = [vec![('a', 0), ('b', 61)], vec![('a', 0), ('b', 60)]];
        assert_eq!(after(corrected), "a0 b60");
        let back = vec![('b', 60), ('a', 90)];
        let rolled_back = [vec![('a', 0), ('b', 60)], back.clone(), back];
        assert_eq!(after(rolled_back), "a0 b60 a90");
    }

    #[test]
    fn only_the_latest_are_kept() {
        let updates = ('a'..='z').zip(0..).map(|revision| vec![revision]);
        assert_eq!(after(updates), "q16 r17 s18 t19 u20 v21 w22 x23 y24 z25");
    }
}
