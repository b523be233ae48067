//! One list of a cluster, diagnosed.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;

use crate::lifecycle::{Observation, Options, Resource};
use crate::metrics::Health;
use crate::report::overview::{Situation, Survey, Tally};
use crate::report::{Name, Selection};
use crate::source::cluster::{self, Connection};
use crate::source::{Message, Namespaces, now};

/// How many objects the list may be ahead of their reading.
const BACKLOG: usize = 256;

pub struct Listing {
    pub situation: Situation,
    pub failures: Tally,
    /// What could not be seen, each in a sentence.
    pub gaps: Vec<String>,
    /// Each name that was asked about and is a controller's, with a pod of that controller.
    controlled: Vec<(Name, Name)>,
}

impl Listing {
    pub async fn take(
        connection: Arc<Connection>,
        options: cluster::Options,
        tracking: Options,
        since: Duration,
        names: &[Name],
    ) -> anyhow::Result<Self> {
        let mut reader = Reader {
            survey: Survey::new(tracking, since),
            health: Health::new(&options.watches()),
            unreadable: 0,
            names,
            controlled: Vec::new(),
        };
        let (sender, messages) = mpsc::channel(BACKLOG);
        let (listed, ()) = tokio::join!(
            cluster::list_once(connection, options, sender),
            reader.read(messages)
        );
        listed?;
        let (situation, failures) = reader.survey.finish(now());
        let mut gaps = gaps_in(&reader.health, &situation);
        if reader.unreadable > 0 {
            gaps.push(format!(
                "Objects other than pods that made no sense: {}.",
                reader.unreadable
            ));
        }
        Ok(Self {
            situation,
            failures,
            gaps,
            controlled: reader.controlled,
        })
    }

    /// A controller that is no workload, such as one run of a CronJob, gives way to its pods.
    pub fn with_controlled_pods(&self, names: &[Name]) -> Vec<Name> {
        let mut replaced = Vec::new();
        for name in names {
            let mut pods = self.situation.pods().iter();
            let is_a_workload = pods.any(|pod| name.fits_workload(pod.workload()));
            let controlled = self.controlled.iter().filter(|(of, _)| of == name);
            let controlled: Vec<_> = controlled.map(|(_, pod)| pod.clone()).collect();
            if is_a_workload || controlled.is_empty() {
                replaced.push(name.clone());
            } else {
                replaced.extend(controlled);
            }
        }
        replaced
    }
}

/// What the lists have given so far.
struct Reader<'a> {
    survey: Survey,
    health: Health,
    unreadable: u64,
    names: &'a [Name],
    controlled: Vec<(Name, Name)>,
}

impl Reader<'_> {
    async fn read(&mut self, mut messages: mpsc::Receiver<Message>) {
        while let Some(message) = messages.recv().await {
            match message {
                Message::Observed(_, observation)
                | Message::Advanced {
                    observed: Some((_, observation)),
                    ..
                } => self.observe(observation),
                Message::Advanced { .. } => {}
                Message::Failed {
                    resource,
                    scope,
                    reason,
                } => self.health.fail(resource, scope, reason),
                Message::Refused {
                    resource,
                    scope,
                    reason,
                } => self.health.refuse(resource, scope, reason),
                // The survey knows of these.
                Message::Unreadable(Resource::Pods) => {}
                Message::Unreadable(_) => self.unreadable += 1,
            }
        }
    }

    fn observe(&mut self, observation: Observation) {
        if let Observation::Pod { pod, .. } = &observation {
            for name in self.names.iter().filter(|name| name.controls(pod)) {
                let pod = Name::new("pod", &pod.name);
                self.controlled.push((name.clone(), pod));
            }
        }
        match observation {
            Observation::Watch {
                resource,
                scope,
                signal,
            } => self.health.signal(resource, &scope, signal),
            object => self.survey.observe(now(), object),
        }
    }
}

/// The lists and watches that failed, and the pods that made no sense, each in a sentence.
pub fn gaps_in(health: &Health, situation: &Situation) -> Vec<String> {
    let failed = (health.watches.iter()).filter(|(_, list)| !list.up && !list.is_refused);
    let failed = failed.map(|((resource, _), list)| {
        let reason = list.reason.as_deref().unwrap_or("the list did not end");
        (*resource, reason)
    });
    let mut refusals: Vec<_> = health.refusals().collect();
    refusals.dedup_by_key(|(resource, _)| *resource);
    let gaps = failed.chain(refusals);
    gaps.map(|(resource, reason)| format!("All that only {} can tell: {reason}", resource.as_str()))
        .chain(situation.unreadable_among(&Selection::default()))
        .collect()
}

/// Such as `namespace shop, node node-1`.
pub fn describe_scope(namespaces: &Namespaces, selection: &Selection) -> String {
    let mut parts = Vec::new();
    if namespaces.only.is_empty() {
        parts.push("all namespaces".into());
    }
    for (word, names) in [
        ("namespace", &namespaces.only),
        ("but not", &namespaces.except),
        ("workload", &selection.workloads),
        ("node", &selection.nodes),
        ("pod", &selection.pods),
    ] {
        if !names.is_empty() {
            parts.push(format!("{word} {}", names.join(",")));
        }
    }
    parts.extend(selection.names.iter().map(Name::to_string));
    if !selection.labels.is_empty() {
        parts.push(format!("labels {}", selection.labels));
    }
    parts.join(", ")
}
