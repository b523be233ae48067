//! Gives the tracker's state to be stored, and takes it back in a later process.

use std::sync::Arc;

use super::{Options, Tracker, store};
use crate::lifecycle::model::{Archive, Extent, Pod, PodInfo, Pools, Resource, Text, Time};
use crate::lifecycle::pod::record::{PackedRecord, Record};

/// How the process that saved the state differs from this one.
pub struct Restart<'a> {
    /// The keys of the pod labels in the saved state, in their order.
    pub former_pod_labels: &'a [String],
    /// Whether pods would now get another workload or other labels.
    pub is_naming_changed: bool,
    pub is_watched: &'a dyn Fn(&str) -> bool,
    /// The watches that see nothing which the former process did not. The others need a baseline.
    pub continued_watches: Vec<(Resource, Text)>,
}

impl Restart<'_> {
    /// Returns whether the pod is still of interest.
    fn fit(&self, pod: &mut Arc<PodInfo>, options: &Options, pools: &mut Pools) -> bool {
        let pod = Arc::make_mut(pod);
        if self.former_pod_labels != options.pod_labels {
            let former_value = |key| {
                let index = self
                    .former_pod_labels
                    .iter()
                    .position(|known| known == key)?;
                pod.labels.get(index).cloned()
            };
            let values = options.pod_labels.iter().map(former_value);
            pod.labels = values.map(Option::unwrap_or_default).collect();
        }
        pools.workloads.reshare(&mut pod.workload);
        if let Some(node) = &mut pod.node {
            pools.texts.reshare(node);
        }
        (self.is_watched)(pod.namespace())
    }
}

impl Tracker {
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The records to save, by a stable ID. `None` is one that has gone.
    pub fn take_record_changes(&mut self, extent: Extent) -> Vec<(u64, Option<Arc<PackedRecord>>)> {
        self.store.take_changes(extent)
    }

    /// Every record, whether it has changed or not.
    pub fn all_records(&self) -> Vec<Arc<PackedRecord>> {
        self.store.select(|_| true)
    }

    /// The restored state was saved at `saved` without some of its pods. Their past has been
    /// counted, so the next list brings them back as a baseline would.
    pub fn expect_missing_pods(&mut self, saved: Time) {
        for watch in self.watches.of_kind(Resource::Pods) {
            watch.lacks_pods_of.get_or_insert(saved);
        }
        // The counts of their Events went with them.
        for watch in self.watches.of_kind(Resource::Events) {
            watch.baseline = watch.baseline.map(|_| saved);
        }
        for record in self.all_records() {
            self.workloads.families.add(&record.unpack());
        }
    }

    /// Whether some of the pods that exist are still to be brought back.
    pub fn lacks_pods(&self) -> bool {
        self.watches.lacks_pods()
    }

    /// The restored state lacks the objects of this kind, so their next list is a baseline.
    pub fn expect_baseline(&mut self, resource: Resource) {
        for watch in self.watches.of_kind(resource) {
            watch.baseline = None;
        }
    }

    /// When the state was saved, if it was saved without this pod.
    pub(super) fn saved_without(&self, pod: &Pod) -> Option<Time> {
        let watch = self.watches.covering(Resource::Pods, &pod.namespace)?;
        let saved = watch.lacks_pods_of?;
        let key = store::key(
            &pod.uid,
            pod.static_hash.as_deref(),
            &pod.namespace,
            &pod.name,
        );
        let existed = pod.created.is_none_or(|created| created <= saved);
        (existed && self.store.get(&key).is_none()).then_some(saved)
    }

    /// Saves or restores everything but the records.
    pub fn archive<A: Archive>(&mut self, archive: &mut A) -> Result<(), A::Error> {
        self.watches.archive(archive)?;
        self.owners.archive(archive)?;
        self.namespaces.archive(archive)?;
        self.manual_runs.archive(archive)?;
        self.events.archive(archive)?;
        self.workloads.archive(archive)?;
        self.gone.archive("gone_pods", archive)?;
        archive.value("unread_pods", &mut self.unread)?;
        self.unreadable.archive(archive)?;
        archive.value("next_mirror_check", &mut self.next_mirror_check)?;
        archive.value("rename_before_epoch", &mut self.rename_before_epoch)
    }

    /// Fits what [`Self::archive`] has restored to this process.
    pub fn fit_to(&mut self, restart: &Restart) {
        let mut fit = |pod: &mut _| restart.fit(pod, &self.options, &mut self.pools);
        self.workloads.fit(&mut fit);
        self.events.fit(&mut fit, restart.is_watched);
        self.owners.fit(restart.is_watched);
        self.unreadable.fit(restart.is_watched);
        if !(restart.continued_watches.iter()).any(|(kind, _)| *kind == Resource::ReplicaSets) {
            self.workloads.forget_replica_sets("");
        }
        self.watches.continue_only(&restart.continued_watches);
        if restart.is_naming_changed {
            self.rename_before_epoch = self.watches.epoch + 1;
        }
    }

    pub fn restore_record(&mut self, mut record: Record, restart: &Restart) {
        if restart.fit(&mut record.info, &self.options, &mut self.pools) {
            record.reshare(&mut self.pools);
            self.workloads.revisions.restore_pod(&record);
            self.store.put(record);
        }
    }

    /// Gives a record that was named under other flags the workload and labels of the present ones.
    pub(super) fn rename_if_due(&mut self, record: &mut Record, pod: &Pod, now: Time) {
        if record.epoch >= self.rename_before_epoch {
            return;
        }
        self.store.mark_changed(record);
        self.workloads.families.remove(record);
        self.workloads.revisions.remove_pod(record, now);
        let info = Arc::make_mut(&mut record.info);
        info.workload = self.workload_of(pod);
        info.labels = self.labels_of(pod);
        self.workloads.families.add(record);
        self.workloads.revisions.add_pod(record, now);
    }
}
