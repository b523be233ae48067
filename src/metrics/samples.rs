//! Which series a transition adds to, and which gauges a pod contributes to.

use std::sync::Arc;

use compact_str::ToCompactString;

use super::{Metric, Options};
use crate::lifecycle::{
    Cause, Change, ContainerInfo, ContainerKind, PodInfo, Progress, Record, StartupPhase, Text,
    Time, Transition, Workload,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum ExtraLabel {
    Node,
    Image,
    Pod,
}

impl ExtraLabel {
    fn name(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::Image => "image",
            Self::Pod => "pod",
        }
    }
}

/// The metric label for a pod label, as kube-state-metrics spells it.
pub fn label_name(key: &str) -> String {
    let mut name = String::from("label_");
    let mut after_lower_case = false;
    for c in key.chars() {
        if c.is_ascii_uppercase() && after_lower_case {
            name.push('_');
        }
        after_lower_case = c.is_ascii_lowercase() || c.is_ascii_digit();
        name.push(if c.is_ascii_alphanumeric() {
            c.to_ascii_lowercase()
        } else {
            '_'
        });
    }
    name
}

/// The labels that a series shares with the pods that it counts.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin {
    pub workload: Arc<Workload>,
    pub container: Option<(Text, ContainerKind)>,
    /// The values of [`Options::optional_labels`].
    pub optional: Box<[Text]>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    pub metric: Metric,
    pub origin: Origin,
    /// The values of the metric's own labels.
    pub values: [Text; 2],
}

impl Options {
    fn extra_labels_of(&self, metric: Metric) -> impl Iterator<Item = ExtraLabel> {
        self.extra_labels
            .iter()
            .copied()
            .filter(move |label| *label != ExtraLabel::Image || metric.is_per_image())
    }

    pub(super) fn optional_labels(&self, metric: Metric) -> Vec<String> {
        let extra = self
            .extra_labels_of(metric)
            .map(|label| label.name().to_owned());
        extra
            .chain(self.pod_labels.iter().map(|key| label_name(key)))
            .collect()
    }

    pub(super) fn origin(
        &self,
        metric: Metric,
        pod: &PodInfo,
        container: Option<&ContainerInfo>,
        image: &str,
    ) -> Origin {
        let extra = self.extra_labels_of(metric).map(|label| match label {
            ExtraLabel::Node => pod.node.as_deref().cloned().unwrap_or_default(),
            ExtraLabel::Image => image.into(),
            ExtraLabel::Pod => Text::new(&pod.name),
        });
        Origin {
            workload: pod.workload.clone(),
            container: container
                .filter(|_| metric.is_per_container())
                .map(|info| (info.name.clone(), info.kind)),
            optional: extra.chain(pod.labels.iter().cloned()).collect(),
        }
    }

    fn key(
        &self,
        metric: Metric,
        pod: &PodInfo,
        container: Option<&ContainerInfo>,
        image: &str,
        values: &[&str],
    ) -> Option<Key> {
        (!self.disabled.contains(&metric)).then(|| Key {
            metric,
            origin: self.origin(metric, pod, container, image),
            values: std::array::from_fn(|index| {
                values.get(index).copied().unwrap_or_default().into()
            }),
        })
    }
}

/// Gives `add` an increment for each counter, and an observation for each histogram.
pub fn of_transition(transition: &Transition, options: &Options, mut add: impl FnMut(Key, f64)) {
    let container = transition.container.as_deref();
    let mut add = |metric, values: &[&str], amount: Option<f64>| {
        if let Some(amount) = amount
            && let Some(key) = options.key(
                metric,
                &transition.pod,
                container,
                transition.image().unwrap_or_default(),
                values,
            )
        {
            add(key, amount);
        }
    };
    let one = Some(1.0);
    match &transition.change {
        Change::Created => add(Metric::Creations, &[], one),
        Change::Started { restart, .. } => {
            add(Metric::Starts, &[], one);
            add(Metric::Restarts, &[], restart.then_some(1.0));
        }
        Change::Exited(exit) => {
            let code = exit
                .code
                .map_or("unknown".into(), |code| code.to_compact_string());
            add(Metric::Exits, &[&code, exit.cause.as_str()], one);
            add(Metric::Restarts, &[], exit.failed_restart.then_some(1.0));
            add(
                Metric::OomKills,
                &[],
                (exit.cause == Cause::Oom).then_some(1.0),
            );
            add(Metric::RunDuration, &[], exit.seconds);
        }
        Change::Missed { runs, restarts } => {
            add(Metric::Starts, &[], Some((*runs).into()));
            add(
                Metric::Restarts,
                &[],
                (*restarts > 0).then_some((*restarts).into()),
            );
            add(
                Metric::Exits,
                &["unknown", Cause::Unknown.as_str()],
                Some((*runs).into()),
            );
        }
        Change::OomKilled(_) => add(Metric::OomKills, &[], one),
        Change::StartedUp {
            phases: Some(phases),
            ..
        } => {
            add(Metric::StartupDuration, &[], Some(phases.iter().sum()));
            for (phase, seconds) in StartupPhase::ALL.iter().zip(phases) {
                add(Metric::StartupPhases, &[phase.as_str()], Some(*seconds));
            }
        }
        Change::Pulled {
            pull,
            seconds,
            queued,
        } => {
            add(
                Metric::Pulls,
                &[pull.registry(), pull.result()],
                Some(pull.count.into()),
            );
            add(Metric::PullDuration, &[pull.registry()], *seconds);
            add(Metric::PullQueueDuration, &[pull.registry()], *queued);
        }
        Change::PullFailed { pull, reason } => add(
            Metric::PullFailures,
            &[pull.registry(), reason],
            Some(pull.count.into()),
        ),
        Change::Disrupted { reason } => add(Metric::Disruptions, &[reason], one),
        Change::Ended { outcome } => add(Metric::Outcomes, &[outcome.as_str()], one),
        Change::Stopped { seconds } => add(Metric::ShutdownDuration, &[], Some(*seconds)),
        Change::Deleted { seconds, .. } => {
            add(Metric::Deletions, &[], one);
            add(Metric::TerminatingDuration, &[], *seconds);
        }
        Change::StartedUp { .. }
        | Change::Waiting { .. }
        | Change::Terminating { .. }
        | Change::SampleDropped => {}
    }
}

/// How the pods of one series make up its gauge.
#[derive(Clone, Copy)]
pub enum Share {
    OneMore,
    AtLeast(f64),
}

pub fn of_pod(pod: &Record, now: Time, options: &Options, mut add: impl FnMut(Key, Share)) {
    let mut add = |metric, container: Option<&ContainerInfo>, value: &str, share| {
        let image = container.map_or("", |container| &container.image);
        if let Some(key) = options.key(metric, &pod.info, container, image, &[value]) {
            add(key, share);
        }
    };
    for (container, reason) in pod.waiting() {
        add(Metric::Waiting, Some(container), reason, Share::OneMore);
    }
    match pod.progress() {
        Some(Progress::Starting { phase, created }) => {
            add(
                Metric::StartupOldest,
                None,
                phase.as_str(),
                Share::AtLeast(now.seconds_since(created)),
            );
        }
        Some(Progress::Terminating { blocker, deadline }) => {
            add(Metric::Terminating, None, blocker.as_str(), Share::OneMore);
            if now > deadline {
                add(
                    Metric::TerminatingOverdue,
                    None,
                    blocker.as_str(),
                    Share::AtLeast(now.seconds_since(deadline)),
                );
            }
        }
        None => {}
    }
}
