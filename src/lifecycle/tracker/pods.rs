//! The tracker's main path: a pod appears, changes and goes.

use std::sync::Arc;

use super::{Tracker, store};
use crate::lifecycle::model::{
    Arrival, Change, Emitter, FamilyKey, Pod, PodInfo, Resource, Sighting, Text, Time, Workload,
    fingerprint,
};
use crate::lifecycle::naming::owners::Version;
use crate::lifecycle::pod::record::Departure;
use crate::lifecycle::pod::record::{Progress, Record};

impl Tracker {
    pub(super) fn on_pod(&mut self, now: Time, pod: Box<Pod>, deleted: bool, sighting: Sighting) {
        self.unreadable.remove(&pod.namespace, &pod.uid);
        let uid = fingerprint(&pod.uid);
        if self.gone.get(uid).is_some() && sighting != Sighting::Listed {
            return;
        }
        // Only a list can bring a pod back, as after a restore of etcd, and its past was counted.
        let is_back = self.gone.remove(uid).is_some();
        let was_unreadable = self.unread.remove(&uid);
        let saved_without = self.saved_without(&pod);
        let arrival = Arrival {
            time: now,
            sighting,
            is_baseline: is_back
                || was_unreadable
                || saved_without.is_some()
                || self.watches.in_baseline(Resource::Pods, &pod.namespace),
        };
        let Some(version) = self.owners.queue(Version {
            pod,
            deleted,
            arrival,
        }) else {
            return;
        };
        if let Some(seconds) = self.wait_for_owner(&version) {
            let released = self.owners.hold(version, seconds);
            self.apply_all(released);
        } else {
            self.apply(version);
        }
        if let Some(saved) = saved_without {
            // The last failures have its earlier ones already, with the causes that Events gave.
            self.out.history.retain(|past| past.time > saved);
        }
    }

    pub(super) fn on_unreadable(&mut self, now: Time, namespace: &str, uid: &Text, deleted: bool) {
        let is_baseline = self.watches.in_baseline(Resource::Pods, namespace);
        self.unreadable.remove(namespace, uid);
        if !deleted {
            let epoch = self.watches.epoch;
            self.unreadable.add(namespace, uid, epoch);
            let is_known = self.store.update(uid, |record| record.epoch = epoch);
            if !is_known && is_baseline {
                self.unread.insert(fingerprint(uid));
            }
        } else if let Some(record) = self.store.get(uid) {
            let arrival = Arrival {
                is_baseline,
                ..Arrival::inferred(now)
            };
            self.delete(record, arrival);
        } else {
            self.unread.remove(&fingerprint(uid));
        }
    }

    /// A list that began at `epoch` is complete, so the pods that it did not show are gone.
    pub(super) fn delete_unlisted(&mut self, now: Time, scope: &str, epoch: u32) {
        let is_baseline = self.watches.in_baseline(Resource::Pods, scope);
        self.unreadable.remove_unlisted(scope, epoch);
        let unlisted = self.store.select(|record| {
            let is_in_scope = scope.is_empty() || record.namespace() == scope;
            record.epoch < epoch && !record.is_mirror_gone && is_in_scope
        });
        for record in unlisted {
            self.delete(
                record.unpack(),
                Arrival {
                    is_baseline,
                    ..Arrival::inferred(now)
                },
            );
        }
    }

    pub(super) fn apply_all(&mut self, versions: Vec<Version>) {
        for version in versions {
            self.apply(version);
        }
    }

    fn apply(
        &mut self,
        Version {
            pod,
            deleted,
            arrival,
        }: Version,
    ) {
        let key = store::key(
            &pod.uid,
            pod.static_hash.as_deref(),
            &pod.namespace,
            &pod.name,
        );
        let mut known = self.store.get(&key);
        // A list is believed even with lower versions, which follow a restore of etcd.
        let known_version = known.as_ref().and_then(|record| record.version);
        let is_stale = arrival.sighting != Sighting::Listed
            && (pod.version.zip(known_version)).is_some_and(|(shown, known)| shown < known);
        if is_stale && !deleted {
            return;
        }
        if let Some(record) = &mut known {
            self.rename_if_due(record, &pod, arrival.time);
        }
        let mut record = match known {
            Some(record) if record.has_new_mirror(&pod) => {
                self.take_new_mirror(record, &pod, arrival)
            }
            Some(record) => record,
            None => self.admit(&pod, arrival),
        };
        self.follow_node(&mut record, &pod);
        self.follow_revision(&mut record, &pod, arrival.time);
        record.version = pod.version;
        record.epoch = self.watches.epoch;
        record.add_containers(&pod, &mut self.pools);
        if !is_stale {
            self.show(&mut record, &pod, arrival);
        }
        if deleted {
            self.delete(record, arrival);
        } else {
            self.store.put(record);
        }
    }

    fn show(&mut self, record: &mut Record, pod: &Pod, arrival: Arrival) {
        let was_leaving = record.is_leaving();
        // A Job has its own limit on failed pods, and says itself when it has failed.
        let is_of_a_job = pod.owner.as_ref().is_some_and(|owner| owner.kind == "Job");
        let was_in_place = record.is_in_place();
        let was_starting = matches!(record.progress(), Some(Progress::Starting { .. }));
        let was_ready = record.is_ready();
        let had_ended = record.outcome().is_some();
        let service_before = record.service();
        let losses = &self.workloads.shared_losses;
        let node_is_failing =
            (pod.node.as_ref()).is_some_and(|it| losses.is_failing(it, arrival.time));
        let mut emit = Emitter::new(&record.info, arrival, &mut self.out);
        record.observe(
            pod,
            node_is_failing,
            &mut self.clocks,
            &mut self.pools,
            &mut emit,
        );
        let histories = &mut self.workloads.histories;
        histories.note_version(record, service_before, arrival.time);
        if !had_ended && record.outcome().is_some() {
            self.workloads.failed_pods.note_end(record, arrival);
        }
        let revisions = &mut self.workloads.revisions;
        match (was_in_place, record.is_in_place()) {
            (true, false) => revisions.note_left_its_place(&record.info, arrival.time),
            (false, true) => revisions.add_pod(record, arrival.time),
            _ => {}
        }
        if record.is_ready() && !was_ready {
            revisions.note_ready(record, pod, was_starting, arrival.time);
        }
        if record.is_leaving() && !was_leaving && !is_of_a_job {
            self.note_leaving(record, arrival);
        }
    }

    fn note_leaving(&mut self, record: &Record, arrival: Arrival) {
        let replacements = &mut self.workloads.replacements;
        if arrival.is_baseline || !replacements.note_leaving(record, arrival.time) {
            return;
        }
        // Some controllers make the new pod before they delete the one that crashed.
        let crashed = record
            .recent_exits()
            .filter_map(|(_, it)| it.finished)
            .max();
        let family = record.family.and_then(|it| self.workloads.families.get(it));
        if let Some(family) = family
            && family.newest.uid != record.info.uid
            && (family.newest_created.zip(crashed)).is_some_and(|(made, crashed)| made >= crashed)
        {
            self.store.update(&family.newest.uid, |heir| {
                replacements.fill(heir, arrival.time)
            });
        }
    }

    /// Makes the record of a new pod, which takes the place of any older one of its name.
    fn admit(&mut self, pod: &Pod, arrival: Arrival) -> Record {
        if let Some(old) = self.store.named(&pod.namespace, &pod.name)
            && old.created <= pod.created
        {
            if old.info.static_hash.is_some() {
                self.end_static_pod(old, Departure::Replaced, arrival.as_late());
            } else {
                self.delete(old, arrival.as_late());
            }
        }
        let info = PodInfo {
            uid: pod.uid.as_str().into(),
            name: pod.name.as_str().into(),
            static_hash: pod.static_hash.clone().map(Arc::new),
            node: pod.node.clone().map(|node| self.pools.texts.share(node)),
            revision: pod.revision().map(Text::from),
            labels: self.labels_of(pod),
            workload: self.workload_of(pod),
        };
        let mut record = Record::new(Arc::new(info), FamilyKey::of_pod(pod), pod);
        record.add_containers(pod, &mut self.pools);
        self.workloads.families.add(&record);
        self.workloads.replacements.fill(&mut record, arrival.time);
        self.report_created(&record, pod, arrival);
        self.events.arrive(&mut record, &mut self.out);
        record
    }

    pub(super) fn labels_of(&self, pod: &Pod) -> Box<[Text]> {
        let keys = self.options.pod_labels.iter();
        keys.map(|key| pod.label(key).unwrap_or_default().into())
            .collect()
    }

    pub(super) fn workload_of(&mut self, pod: &Pod) -> Arc<Workload> {
        let controller = self.controller_to_name_after(pod);
        let workload = Workload::of(pod, &self.options.workload_labels, controller);
        self.pools.workloads.share(workload)
    }

    fn follow_node(&mut self, record: &mut Record, pod: &Pod) {
        if record.info.node.as_deref() != pod.node.as_ref() {
            let node = pod.node.clone().map(|node| self.pools.texts.share(node));
            Arc::make_mut(&mut record.info).node = node;
        }
    }

    /// A pod that is updated in place gets another revision.
    fn follow_revision(&mut self, record: &mut Record, pod: &Pod, now: Time) {
        if pod.revision().is_none() || record.info.revision.as_deref() == pod.revision() {
            return;
        }
        let revisions = &mut self.workloads.revisions;
        revisions.remove_pod(record, now);
        let revision = pod.revision().map(Text::from);
        let before = std::mem::replace(&mut Arc::make_mut(&mut record.info).revision, revision);
        if before.is_some() {
            revisions.add_pod_since(record, now, now);
        } else {
            revisions.add_pod(record, now);
        }
        if record.is_ready() {
            revisions.note_ready(record, pod, false, now);
        }
    }

    fn delete(&mut self, mut record: Record, arrival: Arrival) {
        if record.info.static_hash.is_some() {
            self.lose_mirror(record, arrival);
            return;
        }
        if !record.is_leaving() && !record.service().runs_to_completion {
            self.note_leaving(&record, arrival);
        }
        let mut emit = Emitter::new(&record.info, arrival, &mut self.out);
        record.end_runs(Departure::Removed, &mut emit);
        self.report_deleted(&record, arrival);
        self.workloads.revisions.remove_pod(&record, arrival.time);
        self.workloads.histories.note_gone(&record, arrival.time);
        self.forget(record);
    }

    pub(super) fn report_created(&mut self, record: &Record, pod: &Pod, arrival: Arrival) {
        Emitter::new(&record.info, arrival, &mut self.out).pod(pod.created, Change::Created);
    }

    pub(super) fn report_deleted(&mut self, record: &Record, arrival: Arrival) {
        record.report_deleted(&mut Emitter::new(&record.info, arrival, &mut self.out));
        self.gone.insert(fingerprint(&*record.info.uid), ());
    }

    pub(super) fn forget(&mut self, record: Record) {
        self.events.depart(&record);
        self.workloads.families.remove(&record);
        self.store.remove(record);
    }
}
