//! The series and their values over time: born held at 0, and expired when nothing maps to them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::catalogue::{Kind, Own};
use super::encode::{OwnRow, Row, Snapshot};
use super::limits::{Limit, Limits, OTHER};
use super::samples::{self, Key, Share};
use super::{Health, Metric, Options};
use crate::lifecycle::{Change, Time, Tracker, Transition};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scraper {
    /// It computes increases, so it must see a new series at 0 first.
    Prometheus,
    Other,
}

struct Series {
    /// A histogram's sum.
    value: f64,
    /// The observations in each bucket, `+Inf` last. Not cumulative.
    buckets: Box<[u64]>,
    changed: Time,
    /// Set by the first Prometheus that scrapes it.
    held_until: Option<Time>,
}

impl Series {
    fn new(metric: Metric, now: Time) -> Self {
        let buckets = if let Kind::Histogram(bounds) = metric.spec().kind {
            bounds.len() + 1
        } else {
            0
        };
        Self {
            value: 0.0,
            buckets: vec![0; buckets].into(),
            changed: now,
            held_until: None,
        }
    }
}

pub struct Table {
    options: Arc<Options>,
    series: HashMap<Arc<Key>, Series>,
    limits: Limits,
    folded: [u64; Limit::ALL.len()],
    dropped_samples: u64,
}

impl Table {
    pub fn new(options: Options) -> Self {
        Self {
            limits: Limits::new(options.max_series, options.max_workloads_per_namespace),
            options: Arc::new(options),
            series: HashMap::new(),
            folded: Default::default(),
            dropped_samples: 0,
        }
    }

    pub fn record(&mut self, transition: &Transition, now: Time) {
        self.dropped_samples += u64::from(matches!(transition.change, Change::SampleDropped));
        samples::of_transition(transition, &self.options.clone(), |key, amount| {
            let kind = key.metric.spec().kind;
            self.update(key, now, |series| {
                series.value += amount;
                if let Kind::Histogram(bounds) = kind {
                    series.buckets[bounds.partition_point(|bound| *bound < amount)] += 1;
                }
            });
        });
    }

    fn update(&mut self, mut key: Key, now: Time, change: impl FnOnce(&mut Series)) {
        let (metric, mut first_limit) = (key.metric, None);
        let (series, is_new) = loop {
            if let Some(series) = self.series.get_mut(&key) {
                break (series, false);
            }
            let Some(limit) = self.limits.fold(&mut key) else {
                self.limits.add(&key);
                break (
                    self.series
                        .entry(Arc::new(key))
                        .or_insert(Series::new(metric, now)),
                    true,
                );
            };
            first_limit.get_or_insert(limit);
        };
        series.changed = now;
        change(series);
        // A gauge is made anew for every scrape, which is no new folding.
        if let Some(limit) = first_limit.filter(|_| is_new || !metric.is_gauge()) {
            self.folded[limit as usize] += 1;
        }
    }

    fn remove(&mut self, unwanted: impl Fn(&Key, &Series) -> bool) {
        for (key, _) in self.series.extract_if(|key, series| unwanted(key, series)) {
            self.limits.remove(&key);
        }
    }

    /// Removes the series that no pod maps to, that are not held, and that have long been still.
    pub fn expire(&mut self, tracker: &Tracker, now: Time) {
        let options = self.options.clone();
        // The end of a hold is a change to Prometheus, which must have time to see it.
        let is_still = |series: &Series| {
            series
                .held_until
                .unwrap_or(Time::MIN)
                .max(series.changed)
                .plus(options.series_ttl)
                <= now
        };
        let still = self.series.iter().filter(|(_, series)| is_still(series));
        let mut orphans: HashSet<_> = still.map(|(key, _)| key.origin.clone()).collect();
        if orphans.is_empty() {
            return;
        }
        for pod in tracker.pods() {
            orphans.remove(&options.origin(Metric::Creations, &pod.info, None, ""));
            for container in pod.containers() {
                orphans.remove(&options.origin(Metric::Pulls, &pod.info, None, &container.image));
                let mut origin =
                    options.origin(Metric::Starts, &pod.info, Some(container), &container.image);
                orphans.remove(&origin);
                origin.container = origin.container.map(|(_, kind)| (OTHER.into(), kind));
                orphans.remove(&origin);
            }
        }
        self.remove(|key, series| is_still(series) && orphans.contains(&key.origin));
    }

    /// Makes the gauges anew, from the pods that we can see. Returns the number of all pods.
    fn refresh_gauges(&mut self, tracker: &Tracker, now: Time) -> usize {
        for (_, series) in self
            .series
            .iter_mut()
            .filter(|(key, _)| key.metric.is_gauge())
        {
            (series.value, series.changed) = (0.0, Time::MIN);
        }
        let (pods, options) = (tracker.pods(), self.options.clone());
        for pod in &pods {
            samples::of_pod(pod, now, &options, |key, share| {
                if !tracker.is_blind_to(pod) {
                    self.update(key, now, |series| match share {
                        Share::OneMore => series.value += 1.0,
                        Share::AtLeast(seconds) => series.value = series.value.max(seconds),
                    });
                }
            });
        }
        self.remove(|key, series| key.metric.is_gauge() && series.changed != now);
        pods.len()
    }

    pub fn snapshot(
        &mut self,
        tracker: &Tracker,
        health: &Health,
        scraper: Scraper,
        now: Time,
    ) -> Snapshot {
        let pods = self.refresh_gauges(tracker, now);
        let hold_end = now.plus(self.options.zero_hold);
        let rows = self.series.iter_mut().map(|(key, series)| {
            let mut row = Row {
                key: key.clone(),
                value: series.value,
                buckets: series.buckets.clone(),
            };
            if scraper == Scraper::Prometheus
                && !key.metric.is_gauge()
                && now < *series.held_until.get_or_insert(hold_end)
            {
                row.value = 0.0;
                row.buckets.fill(0);
            }
            row
        });
        let rows: Vec<_> = rows.collect();

        let mut own = health.rows();
        own.extend([
            OwnRow::new(Own::BuildInfo, &[env!("CARGO_PKG_VERSION")], 1),
            OwnRow::new(Own::DroppedSamples, &["missing_time"], self.dropped_samples),
            OwnRow::new(Own::Pods, &[], pods as u64),
            OwnRow::new(
                Own::Series,
                &[],
                rows.iter().map(|row| row.key.metric.weight() as u64).sum(),
            ),
        ]);
        own.extend(
            Limit::ALL.map(|limit| {
                OwnRow::new(Own::Folded, &[limit.as_str()], self.folded[limit as usize])
            }),
        );
        Snapshot {
            options: self.options.clone(),
            rows,
            own,
            process: Vec::new(),
        }
    }
}
