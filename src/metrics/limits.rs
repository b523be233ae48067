//! Decides which new series may exist, and where the others fold.

use std::collections::HashMap;
use std::sync::Arc;

use super::Metric;
use super::samples::Key;
use crate::lifecycle::{Text, Workload};

pub const OTHER: &str = "_other";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Series,
    WorkloadsPerNamespace,
    Containers,
    ExitCodes,
    Registries,
    Reasons,
}

impl Limit {
    pub const ALL: [Self; 6] = [
        Self::Series,
        Self::WorkloadsPerNamespace,
        Self::Containers,
        Self::ExitCodes,
        Self::Registries,
        Self::Reasons,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Series => "series",
            Self::WorkloadsPerNamespace => "workloads_per_namespace",
            Self::Containers => "containers",
            Self::ExitCodes => "exit_codes",
            Self::Registries => "registries",
            Self::Reasons => "reasons",
        }
    }

    /// The limit on a metric's first label, where its values come from outside.
    fn on_first_label(metric: Metric) -> Option<Self> {
        match *metric.spec().labels.first()? {
            "exit_code" => Some(Self::ExitCodes),
            "registry" => Some(Self::Registries),
            "reason" => Some(Self::Reasons),
            _ => None,
        }
    }

    /// How many different values one workload may have.
    fn values_per_workload(self) -> usize {
        if matches!(self, Self::Containers | Self::ExitCodes) {
            64
        } else {
            16
        }
    }
}

#[derive(Default)]
struct NamespaceUse {
    workloads: usize,
    series: usize,
}

#[derive(Default)]
struct WorkloadUse {
    keys: usize,
    /// Each bounded value, and how many keys have it.
    values: Vec<(Limit, Text, u32)>,
}

pub struct Limits {
    max_series: usize,
    max_workloads: usize,
    /// Folded series are exempt, and in neither this nor `namespaces`.
    series: usize,
    namespaces: HashMap<Text, NamespaceUse>,
    workloads: HashMap<Arc<Workload>, WorkloadUse>,
}

fn bounded_values(key: &Key) -> impl Iterator<Item = (Limit, &Text)> {
    let container = key
        .origin
        .container
        .as_ref()
        .map(|(name, _)| (Limit::Containers, name));
    container
        .into_iter()
        .chain(Limit::on_first_label(key.metric).zip(key.values.first()))
        .filter(|(_, value)| *value != OTHER)
}

fn is_folded(key: &Key) -> bool {
    key.origin.workload.kind == OTHER
}

impl Limits {
    pub fn new(max_series: usize, max_workloads: usize) -> Self {
        Self {
            max_series,
            max_workloads,
            series: 0,
            namespaces: HashMap::new(),
            workloads: HashMap::new(),
        }
    }

    /// If a new series may not exist, folds its key one step and names the limit.
    pub fn fold(&self, key: &mut Key) -> Option<Limit> {
        let limit = self.exceeded_by(key)?;
        let origin = &mut key.origin;
        match limit {
            Limit::Series | Limit::WorkloadsPerNamespace => {
                let namespace = origin.workload.namespace.clone();
                origin.workload = Arc::new(Workload {
                    namespace,
                    kind: OTHER.into(),
                    name: OTHER.into(),
                });
                origin.optional.fill(OTHER.into());
                origin
                    .container
                    .iter_mut()
                    .for_each(|(name, _)| *name = OTHER.into());
            }
            Limit::Containers => origin
                .container
                .iter_mut()
                .for_each(|(name, _)| *name = OTHER.into()),
            Limit::ExitCodes | Limit::Registries | Limit::Reasons => key.values[0] = OTHER.into(),
        }
        Some(limit)
    }

    fn exceeded_by(&self, key: &Key) -> Option<Limit> {
        let workload = self.workloads.get(&key.origin.workload);
        let is_one_too_many = |(limit, value): &(Limit, &Text)| {
            let known = || {
                workload
                    .iter()
                    .flat_map(|used| &used.values)
                    .filter(|(kind, ..)| kind == limit)
            };
            known().count() >= limit.values_per_workload()
                && known().all(|(_, known, _)| known != value)
        };
        let too_many_values = bounded_values(key)
            .find(is_one_too_many)
            .map(|(limit, _)| limit);
        if too_many_values.is_some() || is_folded(key) {
            return too_many_values;
        }
        let unused = NamespaceUse::default();
        let namespace = self
            .namespaces
            .get(&key.origin.workload.namespace)
            .unwrap_or(&unused);
        // The last fifth is kept for namespaces that hold under a twentieth, so a noisy one cannot take all.
        let is_modest = namespace.series <= self.max_series / 20;
        let room = if is_modest {
            self.max_series
        } else {
            self.max_series - self.max_series / 5
        };
        if workload.is_none() && namespace.workloads >= self.max_workloads {
            Some(Limit::WorkloadsPerNamespace)
        } else {
            (self.series + key.metric.weight() > room).then_some(Limit::Series)
        }
    }

    pub fn add(&mut self, key: &Key) {
        let workload = self
            .workloads
            .entry(key.origin.workload.clone())
            .or_default();
        workload.keys += 1;
        for (limit, value) in bounded_values(key) {
            match workload
                .values
                .iter_mut()
                .find(|(kind, known, _)| *kind == limit && known == value)
            {
                Some((.., keys)) => *keys += 1,
                None => {
                    workload.values.reserve_exact(1);
                    workload.values.push((limit, value.clone(), 1));
                }
            }
        }
        if !is_folded(key) {
            let namespace = self
                .namespaces
                .entry(key.origin.workload.namespace.clone())
                .or_default();
            namespace.workloads += usize::from(workload.keys == 1);
            namespace.series += key.metric.weight();
            self.series += key.metric.weight();
        }
    }

    /// Undoes [`Self::add`].
    pub fn remove(&mut self, key: &Key) {
        let Some(workload) = self.workloads.get_mut(&key.origin.workload) else {
            return;
        };
        workload.keys -= 1;
        workload.values.retain_mut(|(limit, value, keys)| {
            *keys -= u32::from(bounded_values(key).any(|bounded| bounded == (*limit, value)));
            *keys > 0
        });
        let was_last = workload.keys == 0;
        if was_last {
            self.workloads.remove(&key.origin.workload);
        }
        let name = &key.origin.workload.namespace;
        if let Some(namespace) = self.namespaces.get_mut(name).filter(|_| !is_folded(key)) {
            namespace.workloads -= usize::from(was_last);
            namespace.series -= key.metric.weight();
            self.series -= key.metric.weight();
            if namespace.workloads == 0 {
                self.namespaces.remove(name);
            }
        }
    }
}
