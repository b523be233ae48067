//! Ranks the nodes by how much goes wrong on them, which answers "is it one node?".

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::{Mishap, Tally};
use crate::lifecycle::Workload;
use crate::lifecycle::diagnosis::{Finding, Verdict};
use crate::report::Selection;

#[derive(Debug, Default, Serialize)]
pub struct Node<'a> {
    pub node: &'a str,
    /// The workloads with a problem or a failure here. Many point at the node, and one at itself.
    pub workloads: usize,
    pub affected_pods: usize,
    pub failures: u64,
}

#[derive(Default)]
struct Sums<'a> {
    workloads: HashSet<&'a Workload>,
    affected_pods: usize,
    failures: u64,
}

pub fn rank<'a>(
    troubles: &[(&'a Verdict, &'a Finding)],
    tally: &'a Tally,
    selection: &Selection,
) -> Vec<Node<'a>> {
    let mut by_node = HashMap::<&str, Sums>::new();
    for (verdict, finding) in troubles {
        if let Some(node) = finding.node() {
            let sums = by_node.entry(node).or_default();
            sums.workloads.insert(&verdict.subject.workload);
            sums.affected_pods += finding.present_pod().iter().count();
        }
    }
    for (row, count) in tally.occurrences(selection) {
        if let Some(node) = &row.pod.node
            && row.mishap != Mishap::MissedRuns
        {
            let sums = by_node.entry(node).or_default();
            sums.workloads.insert(&row.pod.workload);
            sums.failures += count;
        }
    }
    let mut nodes = Vec::new();
    for (node, sums) in by_node {
        nodes.push(Node {
            node,
            workloads: sums.workloads.len(),
            affected_pods: sums.affected_pods,
            failures: sums.failures,
        });
    }
    nodes.sort_by_key(|node| {
        let weight = (node.workloads, node.affected_pods, node.failures);
        (Reverse(weight), node.node)
    });
    nodes
}
