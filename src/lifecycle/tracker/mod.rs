//! Compares each observation with what is known, and reports the difference as transitions.

pub(super) mod store;
pub(super) mod watches;

use std::collections::HashSet;
use std::sync::Arc;

use crate::lifecycle::events::join::{EventJoin, Sighted};
use crate::lifecycle::naming::owners::{Owners, Version, resource_of};
use crate::lifecycle::tracker::store::{Pools, Store};
use crate::lifecycle::tracker::watches::Watches;
use crate::lifecycle::transition::{Arrival, Emitter};
use crate::lifecycle::{
    Change, Observation, Pod, PodEvent, PodInfo, Recent, Record, Resource, Sighting, Text, Time,
    Transition, WatchSignal, Workload, fingerprint,
};

/// How long the runs of a static pod are believed to go on without a mirror.
const MIRROR_WAIT_SECONDS: i64 = 3600;
const GONE_REMEMBERED: usize = 50_000;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The first of these pod labels that is set names the workload.
    pub workload_labels: Vec<String>,
    /// Pod labels whose values transitions carry.
    pub pod_labels: Vec<String>,
    pub resolve_owners: bool,
}

pub struct Tracker {
    options: Options,
    store: Store,
    pools: Pools,
    watches: Watches,
    owners: Owners,
    events: EventJoin,
    /// Objects that were deleted, so that a repeat does not bring them back.
    gone: Recent<()>,
    /// Pods that the baseline could not read: their first readable version is history too.
    unread: HashSet<u64>,
    next_mirror_check: Option<Time>,
    out: Vec<Transition>,
}

impl Tracker {
    pub fn new(options: Options) -> Self {
        Self {
            events: EventJoin::new(options.pod_labels.len()),
            options,
            store: Store::default(),
            pools: Pools::default(),
            watches: Watches::default(),
            owners: Owners::default(),
            gone: Recent::new(GONE_REMEMBERED),
            unread: HashSet::new(),
            next_mirror_check: None,
            out: Vec::new(),
        }
    }

    /// The pods that exist now.
    pub fn pods(&self) -> Vec<Arc<Record>> {
        self.store.select(|record| record.mirror_gone.is_none())
    }

    /// Whether what is known of this pod may be out of date, since its watch is down.
    pub fn is_blind_to(&self, pod: &Record) -> bool {
        self.watches.is_down(Resource::Pods, pod.info.namespace())
    }

    pub fn observe(&mut self, now: Time, observation: Observation) -> Vec<Transition> {
        match observation {
            Observation::Pod {
                pod,
                deleted,
                sighting,
            } => self.on_pod(now, pod, deleted, sighting),
            Observation::UnreadablePod {
                namespace,
                uid,
                deleted,
            } => self.on_unreadable(now, &namespace, &uid, deleted),
            Observation::Event { event, sighting } => self.on_event(now, event, sighting),
            Observation::Owner {
                resource,
                namespace,
                uid,
                owner,
                deleted,
            } => {
                let released =
                    self.owners
                        .learn(resource, namespace, &uid, owner, self.watches.epoch);
                self.apply_all(released);
                if deleted {
                    self.owners.depart(&uid);
                }
            }
            Observation::Watch {
                resource,
                scope,
                signal,
            } => self.on_signal(now, resource, &scope, signal),
        }
        std::mem::take(&mut self.out)
    }

    /// Lets time pass: whatever has waited long enough goes ahead.
    pub fn tick(&mut self, now: Time) -> Vec<Transition> {
        let released = self.owners.release_due(now);
        self.apply_all(released);
        self.events.expire(now, &self.watches, &mut self.out);
        if self.next_mirror_check.is_some_and(|due| due <= now) {
            self.end_mirrorless_pods(now);
        }
        std::mem::take(&mut self.out)
    }

    /// No more observations will come, so nothing waits any longer.
    pub fn finish(&mut self) -> Vec<Transition> {
        let released = self.owners.release_all();
        self.apply_all(released);
        self.events.finish(&mut self.out);
        std::mem::take(&mut self.out)
    }

    fn on_pod(&mut self, now: Time, pod: Box<Pod>, deleted: bool, sighting: Sighting) {
        let uid = fingerprint(&pod.uid);
        if self.gone.get(uid).is_some() && sighting != Sighting::Listed {
            return;
        }
        // Only a list can bring a pod back, as after a restore of etcd, and its past was counted.
        let is_back = self.gone.remove(uid).is_some();
        let quiet = is_back
            || self.unread.remove(&uid)
            || self.watches.in_baseline(Resource::Pods, &pod.namespace);
        let arrival = Arrival {
            time: now,
            live: sighting == Sighting::Live,
            quiet,
        };
        let Some(version) = self.owners.queue(Version {
            pod,
            deleted,
            arrival,
        }) else {
            return;
        };
        if self.must_wait_for_owner(&version.pod) {
            let released = self.owners.hold(version);
            self.apply_all(released);
        } else {
            self.apply(version, sighting == Sighting::Listed);
        }
    }

    fn must_wait_for_owner(&self, pod: &Pod) -> bool {
        let Some(owner) = pod.owner.as_ref().filter(|_| self.options.resolve_owners) else {
            return false;
        };
        resource_of(owner).is_some_and(|resource| !self.watches.is_down(resource, &pod.namespace))
            && self.owners.controller_of(owner).is_none()
            && self.store.get(&pod.uid).is_none()
    }

    fn apply_all(&mut self, versions: Vec<Version>) {
        for version in versions {
            self.apply(version, false);
        }
    }

    /// A list is `authoritative` even with lower versions, which follow a restore of etcd.
    fn apply(
        &mut self,
        Version {
            pod,
            deleted,
            arrival,
        }: Version,
        authoritative: bool,
    ) {
        let key = store::key(
            &pod.uid,
            pod.static_hash.as_deref(),
            &pod.namespace,
            &pod.name,
        );
        let known = self.store.get(&key);
        let is_stale = |record: &Record| pod.version.is_some() && pod.version < record.version;
        let stale = !authoritative && known.as_ref().is_some_and(is_stale);
        if stale && !deleted {
            return;
        }
        let appeared = known
            .as_ref()
            .is_none_or(|record| record.mirror_gone.is_some() || *record.info.uid != *pod.uid);
        let mut record = match known {
            Some(record) => {
                if appeared && record.mirror_gone.is_none() {
                    self.lose_object(
                        &record,
                        Arrival {
                            live: false,
                            ..arrival
                        },
                    );
                }
                record
            }
            None => self.admit(&pod, arrival),
        };
        if appeared || record.info.node.as_deref() != pod.node.as_ref() {
            let node = pod.node.clone().map(|node| self.pools.texts.share(node));
            record.info = Arc::new(PodInfo {
                uid: pod.uid.as_str().into(),
                node,
                ..PodInfo::clone(&record.info)
            });
        }
        (record.version, record.epoch, record.mirror_gone) =
            (pod.version, self.watches.epoch, None);
        record.add_containers(&pod, &mut self.pools);

        let mut emit = Emitter {
            pod: record.info.clone(),
            arrival,
            out: &mut self.out,
        };
        if appeared {
            emit.pod(pod.created, Change::Created);
            self.events.arrive(&mut record, emit.out);
        }
        if !stale {
            record.observe(&pod, &mut self.pools, &mut emit);
        }
        if deleted {
            self.delete(record, arrival)
        } else {
            self.store.put(record)
        }
    }

    /// Makes the record of a new pod, which takes the place of any older one of its name.
    fn admit(&mut self, pod: &Pod, arrival: Arrival) -> Record {
        if let Some(mut old) = self
            .store
            .named(&pod.namespace, &pod.name)
            .filter(|old| old.created <= pod.created)
        {
            let arrival = Arrival {
                live: false,
                ..arrival
            };
            let is_static = old.info.static_hash.is_some();
            self.end_runs(&mut old, is_static, arrival);
            if old.mirror_gone.is_none() {
                self.lose_object(&old, arrival);
            }
            self.forget(old);
        }
        let controller = pod
            .owner
            .as_ref()
            .and_then(|owner| self.owners.controller_of(owner))
            .flatten();
        let workload = Workload::of(pod, &self.options.workload_labels, controller);
        let info = PodInfo {
            uid: pod.uid.as_str().into(),
            name: pod.name.as_str().into(),
            static_hash: pod.static_hash.clone().map(Arc::new),
            node: None,
            workload: self.pools.workloads.share(workload),
            labels: self
                .options
                .pod_labels
                .iter()
                .map(|key| pod.label(key).unwrap_or_default().into())
                .collect(),
        };
        Record::new(Arc::new(info), pod.created)
    }

    fn delete(&mut self, mut record: Record, arrival: Arrival) {
        if record.info.static_hash.is_some() {
            self.lose_object(&record, arrival);
            record.mirror_gone = Some(arrival.time);
            self.next_mirror_check
                .get_or_insert(arrival.time.plus_seconds(MIRROR_WAIT_SECONDS));
            self.store.put(record);
        } else {
            self.end_runs(&mut record, false, arrival);
            self.lose_object(&record, arrival);
            self.forget(record);
        }
    }

    fn end_runs(&mut self, record: &mut Record, replaced: bool, arrival: Arrival) {
        record.end_runs(
            replaced,
            &mut Emitter {
                pod: record.info.clone(),
                arrival,
                out: &mut self.out,
            },
        );
    }

    fn lose_object(&mut self, record: &Record, arrival: Arrival) {
        record.report_deleted(&mut Emitter {
            pod: record.info.clone(),
            arrival,
            out: &mut self.out,
        });
        self.gone.insert(fingerprint(&*record.info.uid), ());
    }

    fn forget(&mut self, record: Record) {
        self.events.depart(&record);
        self.store.remove(record);
    }

    fn end_mirrorless_pods(&mut self, now: Time) {
        self.next_mirror_check = None;
        for record in self.store.select(|record| record.mirror_gone.is_some()) {
            let due = record
                .mirror_gone
                .unwrap_or(now)
                .plus_seconds(MIRROR_WAIT_SECONDS);
            if due > now {
                self.next_mirror_check =
                    Some(self.next_mirror_check.map_or(due, |next| next.min(due)));
                continue;
            }
            let mut record = Arc::unwrap_or_clone(record);
            let arrival = Arrival {
                time: now,
                live: false,
                quiet: false,
            };
            self.end_runs(&mut record, false, arrival);
            self.forget(record);
        }
    }

    fn on_unreadable(&mut self, now: Time, namespace: &str, uid: &Text, deleted: bool) {
        let quiet = self.watches.in_baseline(Resource::Pods, namespace);
        match self.store.get(uid) {
            Some(record) if deleted => self.delete(
                record,
                Arrival {
                    time: now,
                    live: false,
                    quiet,
                },
            ),
            Some(mut record) => {
                record.epoch = self.watches.epoch;
                self.store.put(record);
            }
            None if deleted => drop(self.unread.remove(&fingerprint(uid))),
            None if quiet => drop(self.unread.insert(fingerprint(uid))),
            None => {}
        }
    }

    fn on_event(&mut self, now: Time, event: Box<PodEvent>, sighting: Sighting) {
        let quiet = self.watches.is_old_news(&event, sighting);
        let baseline = self
            .watches
            .covering(Resource::Events, &event.namespace)
            .and_then(|watch| watch.baseline);
        let sighted = Sighted {
            predates_baseline: event
                .first
                .zip(baseline)
                .is_some_and(|(first, start)| first < start.whole_second()),
            arrival: Arrival {
                time: now,
                live: sighting == Sighting::Live,
                quiet,
            },
            event,
        };
        self.events.observe(
            sighted,
            self.owners.any_waiting(),
            &mut self.store,
            &mut self.out,
        );
    }

    fn on_signal(&mut self, now: Time, resource: Resource, scope: &Text, signal: WatchSignal) {
        let quiet = self.watches.in_baseline(resource, scope);
        if (resource, signal) == (Resource::Pods, WatchSignal::ListStarted) {
            // The list must find them in the store, to tell whether they are still there.
            let released = self.owners.release_all();
            self.apply_all(released);
        }
        self.watches.signal(resource, scope, signal, now);
        let epoch = self
            .watches
            .covering(resource, scope)
            .map_or(0, |watch| watch.epoch);
        match (resource, signal) {
            (Resource::Pods, WatchSignal::ListEnded) => {
                let in_scope =
                    |record: &Record| scope.is_empty() || record.info.namespace() == scope;
                let vanished = |record: &Record| {
                    record.epoch < epoch && record.mirror_gone.is_none() && in_scope(record)
                };
                for record in self.store.select(vanished) {
                    self.delete(
                        Arc::unwrap_or_clone(record),
                        Arrival {
                            time: now,
                            live: false,
                            quiet,
                        },
                    );
                }
            }
            (Resource::Jobs | Resource::ReplicaSets, WatchSignal::ListEnded) => {
                self.owners.sweep(resource, scope, epoch)
            }
            _ => {}
        }
    }
}
