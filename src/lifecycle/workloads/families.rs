//! Links a controller's Events to its pods.
//!
//! An Event names a controller and nothing more, while a pod's workload can come from its labels.
//! So both are reduced to a family: what the controller's name alone says of the workload. All the
//! ReplicaSets of a Deployment are one family, and so are the Jobs of a CronJob.

use std::collections::HashMap;
use std::num::NonZeroU64;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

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
        Self(NonZeroU64::new(fingerprint((namespace, kind, name))).unwrap_or(NonZeroU64::MIN))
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

#[derive(Serialize, Deserialize)]
pub struct Families {
    present: HashMap<FamilyKey, Family>,
    /// Those with no pod left. A Job that runs out of time deletes its pods before it ends.
    departed: Recent<Family>,
}

impl Default for Families {
    fn default() -> Self {
        Self {
            present: HashMap::new(),
            departed: Recent::new(DEPARTED_REMEMBERED),
        }
    }
}

impl Families {
    pub fn get(&self, key: FamilyKey) -> Option<&Family> {
        self.present
            .get(&key)
            .or_else(|| self.departed.get(key.get()))
    }

    pub fn has_pods(&self, key: FamilyKey) -> bool {
        self.present.contains_key(&key)
    }

    pub fn add(&mut self, record: &Record) {
        let Some(key) = record.family else { return };
        let family = self.present.entry(key).or_insert_with(|| {
            self.departed.remove(key.get()).unwrap_or(Family {
                newest: record.info.clone(),
                newest_created: None,
                pods: 0,
            })
        });
        family.pods += 1;
        if record.created >= family.newest_created {
            family.newest = record.info.clone();
            family.newest_created = record.created;
        }
    }

    pub fn remove(&mut self, record: &Record) {
        let Some(key) = record.family else { return };
        let Some(family) = self.present.get_mut(&key) else {
            return;
        };
        family.pods = family.pods.saturating_sub(1);
        if family.pods == 0
            && let Some(family) = self.present.remove(&key)
        {
            self.departed.insert(key.get(), family);
        }
    }
}
