//! The pods whose latest version made no sense. Anything may be wrong with them.

use serde::{Deserialize, Serialize};

use crate::lifecycle::model::{Archive, Text, TrackedMap, fingerprint};

#[derive(Serialize, Deserialize)]
struct Sighted {
    namespace: Text,
    epoch: u32,
}

#[derive(Default)]
pub struct UnreadablePods(TrackedMap<Sighted>);

impl UnreadablePods {
    /// Those of a list that have no UID count as one, until the next list.
    pub fn add(&mut self, namespace: &str, uid: &str, epoch: u32) {
        let key = fingerprint((namespace, uid));
        let namespace = namespace.into();
        self.0.insert(key, Sighted { namespace, epoch });
    }

    pub fn remove(&mut self, namespace: &str, uid: &str) {
        if !self.0.is_empty() {
            self.0.remove(&fingerprint((namespace, uid)));
        }
    }

    /// A list of `scope` that began at `epoch` is complete.
    pub fn remove_unlisted(&mut self, scope: &str, epoch: u32) {
        let is_elsewhere = |pod: &Sighted| !scope.is_empty() && pod.namespace != scope;
        self.0.retain(|pod| pod.epoch >= epoch || is_elsewhere(pod));
    }

    pub fn namespaces(&self) -> impl Iterator<Item = &Text> {
        self.0.values().map(|pod| &pod.namespace)
    }

    pub fn archive<A: Archive>(&mut self, archive: &mut A) -> Result<(), A::Error> {
        archive.map("unreadable_pods", &mut self.0)
    }

    pub fn fit(&mut self, is_watched: &dyn Fn(&str) -> bool) {
        self.0.fit(|pod| is_watched(&pod.namespace));
    }
}
