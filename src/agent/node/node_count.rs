//! The kernel's count of the kills on the whole node, which says when the cgroups have news.
//!
//! On cgroup v1 it also finds the kill that ended a container, whose own count went with its cgroup.
//! A rise that no cgroup shows is put down to a container that has just ended, if its pod has been
//! as large as that container's limit.

use std::path::Path;

use anyhow::Context;

use super::pod::Reading;

/// The node's count, and how much of its latest rise the containers have shown.
pub struct NodeCount {
    pub settled: u64,
    pub shown_since: u64,
}

/// Since the node booted.
pub fn kills_on_node(vmstat: &Path) -> anyhow::Result<u64> {
    let counts = std::fs::read_to_string(vmstat)
        .with_context(|| format!("cannot read {}", vmstat.display()))?;
    let mut lines = counts.lines();
    let count = lines.find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok());
    count.with_context(|| {
        format!(
            "{} has no oom_kill count, as before Linux 4.13",
            vmstat.display()
        )
    })
}

impl NodeCount {
    pub fn at(settled: u64) -> Self {
        Self {
            settled,
            shown_since: 0,
        }
    }

    /// Shares the kills that no cgroup has shown among `suspects`, and returns those that got one.
    pub fn credit(&self, on_node: u64, mut suspects: Vec<Reading>) -> Vec<Reading> {
        let unseen = on_node.saturating_sub(self.settled + self.shown_since);
        let unseen = u32::try_from(unseen).unwrap_or(0);
        // With too few kills for all of them, any choice could blame a container that ended well.
        if suspects.is_empty() || (unseen as usize) < suspects.len() {
            return Vec::new();
        }
        let count = suspects.len() as u32;
        for (place, suspect) in (0..).zip(&mut suspects) {
            let share = unseen / count + u32::from(place < unseen % count);
            suspect.kills = suspect.kills.saturating_add(share);
        }
        suspects
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_kills_that_no_cgroup_showed_are_shared_out_and_only_if_all_suspects_get_one() {
        let count = NodeCount {
            settled: 10,
            shown_since: 2,
        };
        let kills_after = |on_node, suspects| {
            let suspects = vec![Reading::default(); suspects];
            Vec::from_iter(count.credit(on_node, suspects).iter().map(|it| it.kills))
        };
        assert_eq!(kills_after(13, 1), [1]);
        assert_eq!(kills_after(15, 2), [2, 1]);
        for (on_node, suspects) in [(12, 1), (9, 1), (13, 2), (13, 0)] {
            assert!(kills_after(on_node, suspects).is_empty());
        }
    }
}
