//! Joins Events to pods that are here, not here yet, or gone, and counts each occurrence once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::lifecycle::tracker::store::{Store, name_key};
use crate::lifecycle::tracker::watches::Watches;
use crate::lifecycle::transition::{Arrival, Emitter};
use crate::lifecycle::{
    Change, ContainerInfo, Fact, PodEvent, PodInfo, Pull, Recent, Record, Resource, Time,
    Transition, Workload,
};

/// How long an Event waits for its pod while the Pod watch is up.
const WAIT_SECONDS: i64 = 30;
const MOST_PENDING: usize = 50_000;
const DEPARTED_NAMES: usize = 5_000;
const DEPARTED_PER_NAME: usize = 4;
const COUNTS_PER_POD: usize = 64;

/// The last count of each Event, least recently updated first. They stay with the pod, since
/// an Event that expired returns with its old count.
#[derive(Debug, Clone, Default)]
pub struct EventCounts(Box<[(u64, u32)]>);

impl EventCounts {
    /// Remembers a count, and returns the one before.
    fn update(&mut self, key: u64, count: u32) -> Option<u32> {
        let before = self
            .0
            .iter()
            .find(|(known, _)| *known == key)
            .map(|(_, count)| *count);
        let forgotten = usize::from(before.is_none() && self.0.len() == COUNTS_PER_POD);
        let others = self
            .0
            .iter()
            .copied()
            .filter(|(known, _)| *known != key)
            .skip(forgotten);
        self.0 = others
            .chain([(key, count.max(before.unwrap_or(0)))])
            .collect();
        before
    }
}

pub struct Sighted {
    pub event: Box<PodEvent>,
    pub arrival: Arrival,
    /// It first occurred before the baseline, so its count includes history.
    pub predates_baseline: bool,
}

impl Sighted {
    fn concerns(&self, pod: &PodInfo) -> bool {
        self.event
            .pod_uid
            .as_ref()
            .is_none_or(|uid| *uid == *pod.uid || uid == pod.kubelet_uid())
    }

    /// How many occurrences are news.
    fn rise(&self, counts: &mut EventCounts) -> u32 {
        match counts.update(self.event.key, self.event.count) {
            Some(before) => self.event.count.saturating_sub(before),
            None if self.arrival.quiet => 0,
            None if self.predates_baseline => 1,
            None => self.event.count,
        }
    }

    fn apply(&self, record: &mut Record, out: &mut Vec<Transition>) {
        let rise = self.rise(&mut record.events);
        if rise > 0 || self.arrival.quiet {
            record.note(&self.event, self.event.last.unwrap_or(self.arrival.time));
        }
        self.report(rise, &record.info, record.containers(), out);
    }

    fn report<'a>(
        &self,
        count: u32,
        pod: &Arc<PodInfo>,
        mut containers: impl Iterator<Item = &'a Arc<ContainerInfo>>,
        out: &mut Vec<Transition>,
    ) {
        let change = match self.event.fact.clone() {
            _ if count == 0 => return,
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
            Fact::Killing(_) | Fact::Evicted => return,
        };
        let container = containers.find(|info| Some(&info.name) == self.event.container.as_ref());
        let arrival = Arrival {
            quiet: false,
            ..self.arrival
        };
        Emitter {
            pod: pod.clone(),
            arrival,
            out,
        }
        .container(container, self.event.last, change);
    }
}

/// Enough of a pod that is gone, or was never seen, to count its Events.
struct Departed {
    info: Arc<PodInfo>,
    containers: Vec<Arc<ContainerInfo>>,
    counts: EventCounts,
}

pub struct EventJoin {
    /// By order of arrival.
    pending: BTreeMap<u64, Sighted>,
    /// The pod's name and the place in `pending`.
    pending_by_name: BTreeSet<(u64, u64)>,
    arrivals: u64,
    departed: Recent<Vec<Departed>>,
    pod_labels: usize,
}

impl EventJoin {
    pub fn new(pod_labels: usize) -> Self {
        let departed = Recent::new(DEPARTED_NAMES);
        Self {
            pending: BTreeMap::new(),
            pending_by_name: BTreeSet::new(),
            arrivals: 0,
            departed,
            pod_labels,
        }
    }

    /// History about unknown pods is dropped unless `pods_held` says that some are on their way.
    pub fn observe(
        &mut self,
        sighted: Sighted,
        pods_held: bool,
        store: &mut Store,
        out: &mut Vec<Transition>,
    ) {
        let event = &sighted.event;
        if let Some(mut record) = store
            .named(&event.namespace, &event.pod)
            .filter(|r| sighted.concerns(&r.info))
        {
            sighted.apply(&mut record, out);
            return store.put(record);
        }
        if self.count_for_departed(&sighted, out) || (sighted.arrival.quiet && !pods_held) {
            return;
        }
        self.arrivals += 1;
        self.pending_by_name
            .insert((name_key(&event.namespace, &event.pod), self.arrivals));
        self.pending.insert(self.arrivals, sighted);
        if self.pending.len() > MOST_PENDING {
            self.give_up(self.pending.keys().take(1).copied().collect(), out);
        }
    }

    /// Gives a new pod the Events that came before it.
    pub fn arrive(&mut self, record: &mut Record, out: &mut Vec<Transition>) {
        let name = name_key(record.info.namespace(), &record.info.name);
        let same_pod =
            |departed: &&Departed| departed.info.kubelet_uid() == record.info.kubelet_uid();
        if let Some(departed) = self
            .departed
            .get(name)
            .and_then(|namesakes| namesakes.iter().find(same_pod))
        {
            record.events = departed.counts.clone();
        }
        let places: Vec<_> = self
            .pending_by_name
            .range((name, 0)..=(name, u64::MAX))
            .map(|entry| entry.1)
            .collect();
        for place in places {
            if self
                .pending
                .get(&place)
                .is_some_and(|sighted| sighted.concerns(&record.info))
                && let Some(sighted) = self.take(place)
            {
                sighted.apply(record, out);
            }
        }
    }

    pub fn depart(&mut self, record: &Record) {
        let containers = record.containers().cloned().collect();
        self.remember(Departed {
            info: record.info.clone(),
            containers,
            counts: record.events.clone(),
        });
    }

    pub fn expire(&mut self, now: Time, watches: &Watches, out: &mut Vec<Transition>) {
        // In files, a pod's time can be hours after that of its Events.
        if !watches.is_live() {
            return;
        }
        let old = self
            .pending
            .iter()
            .take_while(|(_, sighted)| sighted.arrival.time.plus_seconds(WAIT_SECONDS) <= now);
        let watched = |namespace| {
            watches
                .covering(Resource::Pods, namespace)
                .is_some_and(|watch| watch.up)
        };
        let hopeless = old
            .filter(|(_, sighted)| watched(&sighted.event.namespace))
            .map(|(place, _)| *place)
            .collect();
        self.give_up(hopeless, out);
    }

    pub fn finish(&mut self, out: &mut Vec<Transition>) {
        self.give_up(self.pending.keys().copied().collect(), out);
    }

    fn take(&mut self, place: u64) -> Option<Sighted> {
        let sighted = self.pending.remove(&place)?;
        self.pending_by_name.remove(&(
            name_key(&sighted.event.namespace, &sighted.event.pod),
            place,
        ));
        Some(sighted)
    }

    /// A pull is real even if its pod never shows, so it counts under an unknown workload.
    fn give_up(&mut self, places: Vec<u64>, out: &mut Vec<Transition>) {
        for place in places {
            let Some(sighted) = self.take(place) else {
                continue;
            };
            if self.count_for_departed(&sighted, out) {
                continue;
            }
            let info = Arc::new(PodInfo {
                uid: sighted.event.pod_uid.as_deref().unwrap_or_default().into(),
                name: sighted.event.pod.as_str().into(),
                static_hash: None,
                node: None,
                workload: Arc::new(Workload::unknown(sighted.event.namespace.clone())),
                labels: vec![Default::default(); self.pod_labels].into(),
            });
            self.remember(Departed {
                info,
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

    fn count_for_departed(&mut self, sighted: &Sighted, out: &mut Vec<Transition>) -> bool {
        let name = name_key(&sighted.event.namespace, &sighted.event.pod);
        let Some(mut namesakes) = self.departed.remove(name) else {
            return false;
        };
        let found = namesakes
            .iter_mut()
            .find(|pod| sighted.concerns(&pod.info))
            .map(|pod| {
                sighted.report(
                    sighted.rise(&mut pod.counts),
                    &pod.info,
                    pod.containers.iter(),
                    out,
                );
            });
        self.departed.insert(name, namesakes);
        found.is_some()
    }
}
