//! Links a controller's Events to its pods.
//!
//! An Event names a controller and nothing more, while a pod's workload can come from its labels.
//! So both are reduced to a family: what the controller's name alone says of the workload. All the
//! ReplicaSets of a Deployment are one family, and so are the Jobs of a CronJob.

use std::num::NonZeroU64;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::lifecycle::base::archive::{Archive, FitPod, TrackedMap};
use crate::lifecycle::{
    ControllerEvent, Owner, Pod, PodInfo, Recent, Record, Time, cronjob_of, fingerprint,
};

const DEPARTED_REMEMBERED: usize = 2_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FamilyKey(NonZeroU64);

impl FamilyKey {
    pub fn of_pod(pod: &Pod) -> Option<Self> {
        Some(Self::new(&pod.namespace, pod.owner.as_ref()?, pod.created))
    }

    pub fn of_event(event: &ControllerEvent) -> Self {
        Self::new(&event.namespace, &event.controller, event.last)
    }

    fn new(namespace: &str, controller: &Owner, time: Option<Time>) -> Self {
        let (kind, name) = if let Some((deployment, _)) = split_template_hash(controller) {
            ("Deployment", deployment)
        } else if let Some(cronjob) = cronjob_of(controller, time) {
            ("CronJob", cronjob)
        } else {
            (controller.kind.as_str(), controller.name.as_str())
        };
        Self::from_hash(fingerprint((namespace, kind, name)))
    }

    pub fn from_hash(hash: u64) -> Self {
        Self(NonZeroU64::new(hash).unwrap_or(NonZeroU64::MIN))
    }

    pub fn get(self) -> u64 {
        self.0.get()
    }
}

/// Splits the name of a Deployment's ReplicaSet into the Deployment's and its template's hash,
/// which has no vowels.
pub fn split_template_hash(controller: &Owner) -> Option<(&str, &str)> {
    let (deployment, hash) = controller.name.rsplit_once('-')?;
    let is_hash = (6..=10).contains(&hash.len())
        && hash
            .bytes()
            .all(|byte| b"bcdfghjklmnpqrstvwxz2456789".contains(&byte));
    (controller.kind == "ReplicaSet" && is_hash).then_some((deployment, hash))
}

#[derive(Serialize, Deserialize)]
pub struct Family {
    /// Its newest pod, which may be gone.
    pub newest: Arc<PodInfo>,
    pub newest_created: Option<Time>,
    pods: u32,
}

pub struct Families {
    present: TrackedMap<Family>,
    /// Those with no pod left. A Job that runs out of time deletes its pods before it ends.
    departed: Recent<Family>,
}

impl Default for Families {
    fn default() -> Self {
        Self {
            present: TrackedMap::default(),
            departed: Recent::new(DEPARTED_REMEMBERED),
        }
    }
}

impl Families {
    pub fn get(&self, key: FamilyKey) -> Option<&Family> {
        self.present
            .get(&key.get())
            .or_else(|| self.departed.get(key.get()))
    }

    pub fn has_pods(&self, key: FamilyKey) -> bool {
        self.present.contains_key(&key.get())
    }

    pub fn add(&mut self, record: &Record) {
        let Some(key) = record.family.map(FamilyKey::get) else {
            return;
        };
        let known = self
            .present
            .remove(&key)
            .or_else(|| self.departed.remove(key));
        let mut family = known.unwrap_or_else(|| Family {
            newest: record.info.clone(),
            newest_created: None,
            pods: 0,
        });
        family.pods += 1;
        if record.created >= family.newest_created {
            family.newest = record.info.clone();
            family.newest_created = record.created;
        }
        self.present.insert(key, family);
    }

    pub fn remove(&mut self, record: &Record) {
        let Some(key) = record.family.map(FamilyKey::get) else {
            return;
        };
        let Some(mut family) = self.present.remove(&key) else {
            return;
        };
        family.pods = family.pods.saturating_sub(1);
        if family.pods == 0 {
            self.departed.insert(key, family);
        } else {
            self.present.insert(key, family);
        }
    }

    pub fn archive<A: Archive>(&mut self, archive: &mut A) -> Result<(), A::Error> {
        archive.map("families", &mut self.present)?;
        self.departed.archive("departed_families", archive)
    }

    pub fn fit(&mut self, fit_pod: &mut FitPod) {
        self.present.fit(|family| fit_pod(&mut family.newest));
        self.departed.fit(|family| fit_pod(&mut family.newest));
    }
}
