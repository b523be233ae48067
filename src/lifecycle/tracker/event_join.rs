//! Joins Events to pods that are here, not here yet, or gone.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::store::{Store, name_key};
use super::watches::Watches;
use crate::lifecycle::model::{
    Archive, Change, ContainerInfo, Emitter, Fact, FitPod, Output, PodInfo, Pull, Recent, Resource,
    Text, Time, TrackedMap, Workload,
};
use crate::lifecycle::pod::event_counts::{EventCounts, Sighted};
use crate::lifecycle::pod::record::Record;

/// How long a pull waits for its pod while the Pod watch is up. It then counts without one.
const PULL_WAIT_SECONDS: i64 = 30;
/// Any other Event is lost if we give up, so it waits until a silent watch would have been noticed.
const WAIT_SECONDS: i64 = 300;
const MOST_PENDING: usize = 50_000;
const DEPARTED_NAMES: usize = 5_000;
const DEPARTED_PER_NAME: usize = 4;

/// Enough of a pod that is gone, or was never seen, to count its Events.
#[derive(Serialize, Deserialize)]
struct Departed {
    info: Arc<PodInfo>,
    containers: Vec<Arc<ContainerInfo>>,
    counts: EventCounts,
}

pub struct EventJoin {
    /// The Events that wait for their pod, by order of arrival.
    pending: TrackedMap<Sighted>,
    /// The pod's name and the place in `pending`.
    pending_by_name: BTreeSet<(u64, u64)>,
    arrivals: u64,
    /// By name, the latest first.
    departed: Recent<Vec<Departed>>,
    /// How many pod labels a transition carries.
    pod_labels: usize,
}

impl EventJoin {
    pub fn new(pod_labels: usize) -> Self {
        Self {
            pending: TrackedMap::default(),
            pending_by_name: BTreeSet::new(),
            arrivals: 0,
            departed: Recent::new(DEPARTED_NAMES),
            pod_labels,
        }
    }

    /// Gives an Event to its pod, or hands it back if that pod is unknown.
    pub fn deliver(
        &mut self,
        sighted: Sighted,
        store: &mut Store,
        out: &mut Output,
    ) -> Option<Sighted> {
        let named = store.named(&sighted.event.namespace, &sighted.event.pod);
        if let Some(mut record) = named.filter(|record| sighted.concerns(&record.info)) {
            let is_idle_news = matches!(sighted.event.fact, Fact::Progress) && !record.is_waiting();
            if !is_idle_news {
                apply(&sighted, &mut record, out);
                store.put(record);
            }
            return None;
        }
        if self.count_for_departed(&sighted, out) {
            return None;
        }
        Some(sighted)
    }

    /// Keeps an Event until its pod shows.
    pub fn hold(&mut self, sighted: Sighted, out: &mut Output) {
        self.arrivals += 1;
        let name = name_key(&sighted.event.namespace, &sighted.event.pod);
        self.pending_by_name.insert((name, self.arrivals));
        self.pending.insert(self.arrivals, sighted);
        if self.pending.len() > MOST_PENDING {
            self.give_up(self.pending.keys().take(1).copied().collect(), out);
        }
    }

    /// Gives a new pod the Events that came before it.
    pub fn arrive(&mut self, record: &mut Record, out: &mut Output) {
        let name = name_key(record.info.namespace(), &record.info.name);
        let mut namesakes = self.departed.get(name).into_iter().flatten();
        if let Some(same_pod) =
            namesakes.find(|pod| pod.info.kubelet_uid() == record.info.kubelet_uid())
        {
            record.events = same_pod.counts.clone();
        }
        let waiting = self.pending_by_name.range((name, 0)..=(name, u64::MAX));
        let places: Vec<_> = waiting.map(|(_, place)| *place).collect();
        for place in places {
            if self
                .pending
                .get(&place)
                .is_some_and(|sighted| sighted.concerns(&record.info))
                && let Some(sighted) = self.take(place)
            {
                apply(&sighted, record, out);
            }
        }
    }

    pub fn depart(&mut self, record: &Record) {
        self.remember(Departed {
            info: record.info.clone(),
            containers: record.containers().cloned().collect(),
            counts: record.events.clone(),
        });
    }

    /// Gives up on the pods that should have shown by now.
    pub fn expire(&mut self, now: Time, watches: &Watches, out: &mut Output) {
        // In files, a pod's time can be hours after that of its Events.
        if !watches.is_live() {
            return;
        }
        // A watch that has just come back still has its backlog to show, so the wait begins anew.
        let has_waited = |sighted: &Sighted| {
            let event = &sighted.event;
            let seconds = if is_pull(&event.fact) {
                PULL_WAIT_SECONDS
            } else {
                WAIT_SECONDS
            };
            let watch = watches.covering(Resource::Pods, &event.namespace);
            let up_since = watch
                .filter(|watch| watch.up)
                .and_then(|watch| watch.up_since);
            up_since.is_some_and(|up| up.max(sighted.arrival.time).plus_seconds(seconds) <= now)
        };
        let hopeless = (self.pending.iter())
            .take_while(|(_, sighted)| sighted.arrival.time.plus_seconds(PULL_WAIT_SECONDS) <= now)
            .filter(|(_, sighted)| has_waited(sighted))
            .map(|(place, _)| *place)
            .collect();
        self.give_up(hopeless, out);
    }

    pub fn archive<A: Archive>(&mut self, archive: &mut A) -> Result<(), A::Error> {
        self.departed.archive("departed_pods", archive)?;
        archive.map("events_awaiting_pods", &mut self.pending)
    }

    /// Fits what was restored to the present flags, and indexes it.
    pub fn fit(&mut self, fit_pod: &mut FitPod, is_watched: impl Fn(&str) -> bool) {
        self.departed.fit(|namesakes| {
            namesakes.retain_mut(|pod| fit_pod(&mut pod.info));
            !namesakes.is_empty()
        });
        self.pending
            .fit(|sighted| is_watched(&sighted.event.namespace));
        for (place, sighted) in self.pending.iter() {
            let name = name_key(&sighted.event.namespace, &sighted.event.pod);
            self.pending_by_name.insert((name, *place));
            self.arrivals = *place;
        }
    }

    pub fn finish(&mut self, out: &mut Output) {
        self.give_up(self.pending.keys().copied().collect(), out);
    }

    fn take(&mut self, place: u64) -> Option<Sighted> {
        let sighted = self.pending.remove(&place)?;
        let name = name_key(&sighted.event.namespace, &sighted.event.pod);
        self.pending_by_name.remove(&(name, place));
        Some(sighted)
    }

    /// A pull is real even if its pod never shows, so it counts under an unknown workload.
    fn give_up(&mut self, places: Vec<u64>, out: &mut Output) {
        for place in places {
            let Some(sighted) = self.take(place) else {
                continue;
            };
            let event = &sighted.event;
            if self.count_for_departed(&sighted, out) || !is_pull(&event.fact) {
                continue;
            }
            let workload = Arc::new(Workload::unknown(event.namespace.clone()));
            let info = PodInfo {
                uid: event.pod_uid.as_deref().unwrap_or_default().into(),
                name: event.pod.as_str().into(),
                ..PodInfo::stand_in(workload, vec![Text::default(); self.pod_labels].into())
            };
            self.remember(Departed {
                info: Arc::new(info),
                containers: Vec::new(),
                counts: EventCounts::default(),
            });
            self.count_for_departed(&sighted, out);
        }
    }

    fn remember(&mut self, departed: Departed) {
        let name = name_key(departed.info.namespace(), &departed.info.name);
        let mut namesakes = self.departed.remove(name).unwrap_or_default();
        namesakes.truncate(DEPARTED_PER_NAME - 1);
        namesakes.reserve_exact(1);
        namesakes.insert(0, departed);
        self.departed.insert(name, namesakes);
    }

    /// Returns whether the Event's pod is among the departed.
    fn count_for_departed(&mut self, sighted: &Sighted, out: &mut Output) -> bool {
        let name = name_key(&sighted.event.namespace, &sighted.event.pod);
        let Some(mut namesakes) = self.departed.remove(name) else {
            return false;
        };
        let pod = namesakes.iter_mut().find(|pod| sighted.concerns(&pod.info));
        let is_found = pod.is_some();
        if let Some(pod) = pod
            && sighted.event.fact.is_counted()
        {
            let count = pod.counts.take_in(sighted);
            let mut emit = emitter(sighted, &pod.info, out);
            report(sighted, count, pod.containers.iter(), &mut emit);
        }
        self.departed.insert(name, namesakes);
        is_found
    }
}

fn is_pull(fact: &Fact) -> bool {
    matches!(fact, Fact::Pulled { .. } | Fact::PullFailed { .. })
}

/// An Event can run ahead of the version of its pod that has a node. It then supplies the node.
fn emitter<'a>(sighted: &Sighted, pod: &Arc<PodInfo>, out: &'a mut Output) -> Emitter<'a> {
    let mut pod = pod.clone();
    if let (None, Some(node)) = (&pod.node, &sighted.event.node) {
        Arc::make_mut(&mut pod).node = Some(Arc::new(node.clone()));
    }
    Emitter::new(&pod, sighted.arrival, out)
}

fn apply(sighted: &Sighted, record: &mut Record, out: &mut Output) {
    let mut emit = emitter(sighted, &record.info, out);
    if sighted.event.fact.is_harmless_to_repeat() {
        record.note(&sighted.event, &mut emit);
        return;
    }
    let count = record.events.take_in(sighted);
    report(sighted, count, record.containers(), &mut emit);
    if count > 0 || sighted.arrival.is_baseline {
        record.note(&sighted.event, &mut emit);
    }
}

/// Reports `count` occurrences of an Event, if it is of a kind that is counted.
fn report<'a>(
    sighted: &Sighted,
    count: u32,
    mut containers: impl Iterator<Item = &'a Arc<ContainerInfo>>,
    emit: &mut Emitter,
) {
    let event = &sighted.event;
    // Earlier kills are history, which the alert and the revisions learn from.
    let count = match event.fact {
        Fact::ProcessesOomKilled(_) if sighted.arrival.is_baseline => event.count,
        _ => count,
    };
    if count == 0 {
        return;
    }
    let container = containers.find(|info| Some(&info.name) == event.container.as_ref());
    let change = match event.fact.clone() {
        Fact::Pulled {
            image,
            cached,
            seconds,
            queued,
        } => Change::Pulled {
            pull: Pull {
                image,
                count,
                cached,
            },
            seconds,
            queued,
        },
        Fact::PullFailed { image, reason } => Change::PullFailed {
            pull: Pull {
                image,
                count,
                cached: false,
            },
            reason: reason.as_str(),
        },
        Fact::HookFailed(hook) if container.is_some() => Change::HookFailed { hook, count },
        Fact::ProcessesOomKilled(report) if container.is_some() => Change::ProcessesOomKilled {
            count,
            memory_limit: report.memory_limit,
            time: event.last,
        },
        other => match other.failed_step() {
            Some(step) => Change::SetupFailed { step, count },
            None => return,
        },
    };
    emit.container(container, event.last, change);
}
