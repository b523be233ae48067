//! The gauges of one scrape: samples combined into series, and those fitted into the limits.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::encode::Row;
use super::key::{Key, Samples, Subject};
use super::limits::Limits;
use super::spec::{Combine, Kind, Limit, Rank};
use super::{Metric, Options};
use crate::lifecycle::Text;

struct Reading {
    amount: f64,
    /// The values of the labels that describe the winning sample.
    winner: Box<[Text]>,
}

impl Reading {
    fn combine(&mut self, other: Self, metric: Metric) {
        if metric.spec().kind == Kind::Gauge(Combine::Sum) {
            self.amount += other.amount;
            return;
        }
        // The labels break a tie, so that every scrape and every replica names the same pod.
        let wins_tie = other.amount == self.amount && other.winner < self.winner;
        if other.amount > self.amount || wins_tie {
            *self = other;
        }
    }

    fn into_row(self, key: Arc<Key>) -> Row {
        let value = match key.metric.spec().kind {
            Kind::Gauge(Combine::Info) => 1.0,
            // An age is negative where our clock is behind the cluster's.
            _ => self.amount.max(0.0),
        };
        Row {
            key,
            value,
            buckets: Box::default(),
            winner: self.winner,
        }
    }
}

pub struct Readings<'a> {
    options: &'a Options,
    /// The keys are shared from the start, which keeps the tables of a scrape small.
    series: HashMap<Arc<Key>, Reading>,
}

impl Samples for Readings<'_> {
    fn add(&mut self, metric: Metric, subject: Subject, values: &[&str], amount: f64) {
        debug_assert!(matches!(metric.spec().kind, Kind::Gauge(_)));
        let Some(key) = Key::new(metric, subject, values, self.options) else {
            return;
        };
        let labels = metric.spec().labels.iter().zip(values);
        let winner = labels
            .filter(|(label, _)| label.is_of_winner())
            .map(|(_, value)| Text::new(value))
            .collect();
        self.insert(key, Reading { amount, winner });
    }
}

impl<'a> Readings<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            series: HashMap::new(),
        }
    }

    fn insert(&mut self, key: Key, reading: Reading) {
        match self.series.get_mut(&key) {
            Some(known) => known.combine(reading, key.metric),
            None => _ = self.series.insert(Arc::new(key), reading),
        }
    }

    /// Adds the series to `limits`. Returns their rows, and each series that took a folded
    /// sample with the limit that sent it there.
    pub fn fit(self, limits: &mut Limits) -> (Vec<Row>, HashMap<Key, Limit>) {
        let mut fitted = Self::new(self.options);
        let mut folds = HashMap::new();
        for (rank, key, reading) in self.by_rank() {
            let mut key = Arc::unwrap_or_clone(key);
            let exists = |key: &Key| fitted.series.contains_key(key);
            if let Some(limit) = limits.place(&mut key, rank, exists) {
                folds.entry(key.clone()).or_insert(limit);
            }
            fitted.insert(key, reading);
        }
        let rows = fitted.series.into_iter();
        let rows = rows.map(|(key, reading)| reading.into_row(key));
        (rows.collect(), folds)
    }

    /// The highest rank first, then workload by workload, so that the same series fold each time.
    fn by_rank(self) -> Vec<(Rank, Arc<Key>, Reading)> {
        let troubled: HashSet<_> = self
            .series
            .keys()
            .filter(|key| key.metric == Metric::Unready && key.rank() == Rank::Alert)
            .filter_map(|key| key.origin.workload().cloned())
            .collect();
        // `pods_ready` is there in any rollout, but beside a pod in trouble an alert reads it.
        let rank = |key: &Key| match key.origin.workload() {
            Some(workload) if key.metric == Metric::Ready && troubled.contains(workload) => {
                Rank::Alert
            }
            _ => key.rank(),
        };
        let mut ranked: Vec<_> = self
            .series
            .into_iter()
            .map(|(key, reading)| (rank(&key), key, reading))
            .collect();
        ranked.sort_unstable_by(|(rank, key, _), (other_rank, other, _)| {
            other_rank
                .cmp(rank)
                .then_with(|| key.origin.cmp(&other.origin))
                .then_with(|| key.cmp(other))
        });
        ranked
    }
}
