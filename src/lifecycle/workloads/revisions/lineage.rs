//! The revisions of one workload, and which of them is the newest.
//!
//! A Deployment or an Argo Rollout numbers its ReplicaSets, and that decides where they are watched. Otherwise only
//! the times of the pods can tell.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::lifecycle::model::{ContainerInfo, Text, Time};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Lineage {
    /// In the order in which they became known, or were begun anew.
    pub revisions: Vec<KnownRevision>,
    /// When the youngest of its ReplicaSets was made, even one that wants no pods.
    pub youngest_set: Option<Time>,
    pub changed: Option<Time>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct KnownRevision {
    pub hash: Text,
    pub main_container: Option<Arc<ContainerInfo>>,
    /// When the oldest of its pods that we saw was created.
    pub first_pod: Option<Time>,
    pub set_created: Option<Time>,
    pub number: Option<u64>,
    /// When a rollback began it anew.
    pub resumed: Option<Time>,
    /// Since when it has had no pod.
    pub emptied: Option<Time>,
    pub failures: u32,
    pub last_failure: Option<Time>,
    pub has_served: bool,
    pub time_to_ready: Option<TimeToReady>,
    /// Those that the node agent saw. Any of them may also be among the failures, as a crash.
    #[serde(default)]
    pub process_kills: u32,
}

/// The seconds from a pod's first container's start until it was Ready.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum TimeToReady {
    /// The shortest among pods that were found Ready. Each may have been Ready before.
    AtMost(u32),
    /// The longest that we saw.
    Seen(u32),
}

impl TimeToReady {
    pub fn seconds(self) -> u32 {
        let (Self::AtMost(seconds) | Self::Seen(seconds)) = self;
        seconds
    }

    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Seen(one), Self::Seen(other)) => Self::Seen(one.max(other)),
            (Self::AtMost(one), Self::AtMost(other)) => Self::AtMost(one.min(other)),
            (seen @ Self::Seen(_), _) | (_, seen @ Self::Seen(_)) => seen,
        }
    }
}

impl KnownRevision {
    pub fn began(&self) -> Time {
        let began = self.resumed.or(self.set_created).or(self.first_pod);
        began.unwrap_or(Time::MIN)
    }

    fn is_older_than(&self, other: &Self) -> bool {
        match self.number.zip(other.number) {
            Some((own, other)) => own < other,
            None => self.began() < other.began(),
        }
    }
}

impl Lineage {
    pub fn get(&self, hash: &str) -> Option<&KnownRevision> {
        self.revisions.iter().find(|known| known.hash == hash)
    }

    pub fn get_or_add(&mut self, hash: &str) -> &mut KnownRevision {
        let known = self.revisions.iter().position(|known| known.hash == hash);
        let index = known.unwrap_or_else(|| {
            self.revisions.reserve_exact(1);
            self.revisions.push(KnownRevision {
                hash: hash.into(),
                ..KnownRevision::default()
            });
            self.revisions.len() - 1
        });
        &mut self.revisions[index]
    }

    pub fn newest(&self) -> Option<&KnownRevision> {
        newest_of(self.revisions.iter())
    }

    /// The newest but one.
    pub fn former(&self) -> Option<&KnownRevision> {
        let newest = self.newest()?;
        newest_of(self.revisions.iter().filter(|it| it.hash != newest.hash))
    }

    /// When a revision's rollout began.
    pub fn start_of(&self, revision: &KnownRevision) -> Time {
        let is_newest = self.newest().is_some_and(|it| it.hash == revision.hash);
        match self.youngest_set {
            // It was rolled back to before we looked, at some time after that other one was made.
            Some(other) if is_newest && revision.number.is_some() && revision.began() < other => {
                revision.first_pod.map_or(other, |pod| pod.max(other))
            }
            _ => revision.began(),
        }
    }

    /// Begins a revision anew, as a rollback does.
    pub fn resume(&mut self, hash: &str, time: Time) {
        let mut revision = std::mem::take(self.get_or_add(hash));
        self.revisions.retain(|known| !known.hash.is_empty());
        revision.resumed = Some(time.whole_second());
        revision.failures = 0;
        revision.process_kills = 0;
        self.revisions.push(revision);
    }
}

/// Of two that are alike, the later in the list wins.
pub fn newest_of<'a>(
    revisions: impl Iterator<Item = &'a KnownRevision>,
) -> Option<&'a KnownRevision> {
    revisions.reduce(|best, next| if next.is_older_than(best) { best } else { next })
}
