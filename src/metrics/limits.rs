//! Decides which new series may exist, and where the others fold.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use strum::EnumCount;

use super::Metric;
use super::key::{Key, Origin, Pods};
use super::spec::{Bound, Limit, Rank};
use crate::lifecycle::{Text, Workload};

pub const OTHER: &str = "_other";

/// As many nodes as Kubernetes supports in one cluster.
const MAX_NODES: usize = 5000;
/// A namespace is noisy once its series of one rank are more than this percentage of
/// `--max-series`. It then stops this much earlier, which leaves room for the others.
const NOISY_PERCENT: usize = 5;
/// A container's first exit or restart also pays for its restarts and its OOM kills.
const RESERVED_FOR_RUNS: usize = 2;

/// How full `--max-series` may be with a new series of this rank in it.
fn percent_open_to(rank: Rank) -> usize {
    match rank {
        Rank::Timing => 70,
        Rank::Routine => 75,
        Rank::Failure => 90,
        Rank::Alert => 100,
    }
}

/// How many different values of a label one workload may have.
fn values_per_workload(limit: Limit) -> usize {
    match limit {
        Limit::Containers | Limit::ExitCodes => 64,
        _ => 16,
    }
}

#[derive(Default)]
struct NamespaceUse {
    workloads: usize,
    series_by_rank: [usize; Rank::COUNT],
}

#[derive(Default)]
struct WorkloadUse {
    keys: usize,
    /// Each limited value, and how many keys have it.
    values: Vec<(Limit, Text, u32)>,
}

impl WorkloadUse {
    fn has_room_for(&self, limit: Limit, value: &Text) -> bool {
        let mut known = self.values.iter().filter(|(of, ..)| *of == limit);
        known.clone().count() < values_per_workload(limit)
            || known.any(|(_, known, _)| known == value)
    }

    fn add(&mut self, key: &Key) {
        self.keys += 1;
        for (limit, value) in limited_values(key) {
            let mut values = self.values.iter_mut();
            match values.find(|(of, known, _)| *of == limit && known == value) {
                Some((.., keys)) => *keys += 1,
                None => {
                    self.values.reserve_exact(1);
                    self.values.push((limit, value.clone(), 1));
                }
            }
        }
    }

    fn remove(&mut self, key: &Key) {
        self.keys -= 1;
        for (limit, value, keys) in &mut self.values {
            if limited_values(key).any(|limited| limited == (*limit, value)) {
                *keys -= 1;
            }
        }
        self.values.retain(|(.., keys)| *keys > 0);
    }
}

pub struct Limits {
    max_series: usize,
    max_workloads: usize,
    /// The room that is taken. Series of the workload or node `_other` take none.
    series: usize,
    namespaces: HashMap<Text, NamespaceUse>,
    workloads: HashMap<Arc<Workload>, WorkloadUse>,
    /// How many series each node has.
    nodes: HashMap<Text, u32>,
    /// How many series of exits, restarts and OOM kills each container has.
    runs: HashMap<Pods, u32>,
}

impl Limits {
    pub fn new(max_series: usize, max_workloads: usize) -> Self {
        Self {
            max_series,
            max_workloads,
            series: 0,
            namespaces: HashMap::new(),
            workloads: HashMap::new(),
            nodes: HashMap::new(),
            runs: HashMap::new(),
        }
    }

    /// Folds `key` until it is of a series that exists or may exist, and takes room for a new
    /// one. Returns the first limit that it met.
    pub fn place(
        &mut self,
        key: &mut Key,
        rank: Rank,
        exists: impl Fn(&Key) -> bool,
    ) -> Option<Limit> {
        let mut first_limit = None;
        while !exists(key) {
            let Some(limit) = self.fold_once(key, rank) else {
                self.add(key);
                break;
            };
            first_limit.get_or_insert(limit);
        }
        first_limit
    }

    /// Whether a new series may exist as it is.
    pub fn admits(&self, key: &Key) -> bool {
        self.fold_once(&mut key.clone(), key.rank()).is_none()
    }

    fn fold_once(&self, key: &mut Key, rank: Rank) -> Option<Limit> {
        if let Some(limit) = self.limit_on_a_value(key) {
            fold_value(key, limit);
            return Some(limit);
        }
        if is_folded(key) {
            return None;
        }
        if run_origin(key).is_some_and(|pods| self.runs.contains_key(pods)) {
            // This container's exits and restarts have their workload, so all of them keep it.
            let has_exit_code = limited_values(key).any(|(limit, _)| limit == Limit::ExitCodes);
            if has_exit_code && !self.has_room(key, rank.max(Rank::Failure), 1) {
                fold_value(key, Limit::ExitCodes);
                return Some(Limit::Series);
            }
            return None;
        }
        let limit = self.limit_on_the_origin(key, rank)?;
        fold_origin(&mut key.origin);
        Some(limit)
    }

    fn limit_on_a_value(&self, key: &Key) -> Option<Limit> {
        let used = self.workloads.get(key.origin.workload()?)?;
        limited_values(key)
            .find(|(limit, value)| !used.has_room_for(*limit, value))
            .map(|(limit, _)| limit)
    }

    fn limit_on_the_origin(&self, key: &Key, rank: Rank) -> Option<Limit> {
        match &key.origin {
            Origin::Node(node) => {
                if self.nodes.len() >= MAX_NODES && !self.nodes.contains_key(node) {
                    return Some(Limit::Nodes);
                }
            }
            Origin::Pods(pods) => {
                let workloads = self.namespace_of(key).map_or(0, |used| used.workloads);
                if workloads >= self.max_workloads && !self.workloads.contains_key(&pods.workload) {
                    return Some(Limit::WorkloadsPerNamespace);
                }
            }
        }
        let needed = match run_origin(key) {
            Some(_) => RESERVED_FOR_RUNS + 1,
            None => key.metric.weight(),
        };
        (!self.has_room(key, rank, needed)).then_some(Limit::Series)
    }

    fn namespace_of(&self, key: &Key) -> Option<&NamespaceUse> {
        self.namespaces.get(&key.origin.workload()?.namespace)
    }

    fn has_room(&self, key: &Key, rank: Rank, needed: usize) -> bool {
        let share = |percent: usize| self.max_series.saturating_mul(percent).div_ceil(100);
        let held = self
            .namespace_of(key)
            .map_or(0, |used| used.series_by_rank[rank as usize]);
        let mut percent = percent_open_to(rank);
        if held > share(NOISY_PERCENT) {
            percent -= NOISY_PERCENT;
        }
        self.series + needed <= share(percent)
    }

    /// Takes room for a series, whether or not there is any.
    pub fn add(&mut self, key: &Key) {
        let mut is_new_workload = false;
        if let Some(workload) = key.origin.workload() {
            let used = self.workloads.entry(workload.clone()).or_default();
            is_new_workload = used.keys == 0;
            used.add(key);
        }
        if is_folded(key) {
            return;
        }
        self.series += room_for(key);
        if let Some(pods) = run_origin(key)
            && count_up(&mut self.runs, pods) == 1
        {
            self.series += RESERVED_FOR_RUNS;
        }
        match &key.origin {
            Origin::Node(node) => _ = count_up(&mut self.nodes, node),
            Origin::Pods(pods) => {
                let name = pods.workload.namespace.clone();
                let namespace = self.namespaces.entry(name).or_default();
                namespace.series_by_rank[key.rank() as usize] += key.metric.weight();
                if is_new_workload {
                    namespace.workloads += 1;
                }
            }
        }
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        self.series
            + self.namespaces.len()
            + self.workloads.len()
            + self.nodes.len()
            + self.runs.len()
            == 0
    }

    /// Undoes [`Self::add`].
    pub fn remove(&mut self, key: &Key) {
        let mut was_last_of_workload = false;
        if let Some(workload) = key.origin.workload()
            && let Some(used) = self.workloads.get_mut(workload)
        {
            used.remove(key);
            was_last_of_workload = used.keys == 0;
            if was_last_of_workload {
                self.workloads.remove(workload);
            }
        }
        if is_folded(key) {
            return;
        }
        self.series -= room_for(key);
        if let Some(pods) = run_origin(key)
            && count_down(&mut self.runs, pods) == 0
        {
            self.series -= RESERVED_FOR_RUNS;
        }
        match &key.origin {
            Origin::Node(node) => _ = count_down(&mut self.nodes, node),
            Origin::Pods(pods) => {
                let name = &pods.workload.namespace;
                let Some(namespace) = self.namespaces.get_mut(name) else {
                    return;
                };
                namespace.series_by_rank[key.rank() as usize] -= key.metric.weight();
                if was_last_of_workload {
                    namespace.workloads -= 1;
                }
                if namespace.workloads == 0 {
                    self.namespaces.remove(name);
                }
            }
        }
    }
}

/// Returns the new count.
fn count_up<K: Hash + Eq + Clone>(counts: &mut HashMap<K, u32>, key: &K) -> u32 {
    let count = counts.entry(key.clone()).or_default();
    *count += 1;
    *count
}

/// Returns the new count, and forgets a key that reaches 0.
fn count_down<K: Hash + Eq>(counts: &mut HashMap<K, u32>, key: &K) -> u32 {
    match counts.get_mut(key) {
        Some(count) if *count > 1 => {
            *count -= 1;
            *count
        }
        _ => {
            counts.remove(key);
            0
        }
    }
}

/// The container of a series of exits, restarts or OOM kills. Queries compare these with each
/// other, so they keep or lose their workload together.
fn run_origin(key: &Key) -> Option<&Pods> {
    match (key.metric, &key.origin) {
        (Metric::Exits | Metric::Restarts | Metric::OomKills, Origin::Pods(pods)) => Some(pods),
        _ => None,
    }
}

fn room_for(key: &Key) -> usize {
    match key.metric {
        // These are in `RESERVED_FOR_RUNS`.
        Metric::Restarts | Metric::OomKills => 0,
        // Exits that lost their code for want of room must not take it from the gauges.
        Metric::Exits if key.values.iter().any(|value| value == OTHER) => 0,
        metric => metric.weight(),
    }
}

/// The values of a key that come from outside and have not been folded, each with its limit.
fn limited_values(key: &Key) -> impl Iterator<Item = (Limit, &Text)> {
    let container = match &key.origin {
        Origin::Pods(pods) => pods.container.as_ref(),
        Origin::Node(_) => None,
    };
    let container = container.map(|(name, _)| (Limit::Containers, name));
    let own = key
        .own_labels()
        .filter_map(|(label, value)| match label.bound {
            Bound::Limited(limit) => Some((limit, value)),
            Bound::Fixed | Bound::Winner => None,
        });
    container
        .into_iter()
        .chain(own)
        .filter(|(_, value)| *value != OTHER)
}

fn is_folded(key: &Key) -> bool {
    match &key.origin {
        Origin::Pods(pods) => pods.workload.kind == OTHER,
        Origin::Node(node) => node == OTHER,
    }
}

fn fold_value(key: &mut Key, limit: Limit) {
    if limit == Limit::Containers {
        fold_container(&mut key.origin);
    }
    for (label, value) in key.metric.spec().identifying_labels().zip(&mut key.values) {
        if label.bound == Bound::Limited(limit) {
            *value = OTHER.into();
        }
    }
}

pub fn fold_container(origin: &mut Origin) {
    if let Origin::Pods(pods) = origin
        && let Some((name, _)) = &mut pods.container
    {
        *name = OTHER.into();
    }
}

fn fold_origin(origin: &mut Origin) {
    fold_container(origin);
    match origin {
        Origin::Node(node) => *node = OTHER.into(),
        Origin::Pods(pods) => {
            pods.workload = Arc::new(Workload {
                namespace: pods.workload.namespace.clone(),
                kind: OTHER.into(),
                name: OTHER.into(),
            });
            pods.added.fill(OTHER.into());
        }
    }
}
