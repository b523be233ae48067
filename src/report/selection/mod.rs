//! Which pods a reader asked about, by arguments, by flags or in the status page's address.

mod labels;
mod name;

pub use labels::LabelSelector;
pub use name::Name;

use super::search;
use crate::lifecycle::{PackedRecord, PodInfo, Transition, Workload};

/// A pod must be in every list that is not empty.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selection {
    pub namespaces: Vec<String>,
    /// Each is `name` or `type/name`.
    pub workloads: Vec<String>,
    pub nodes: Vec<String>,
    pub pods: Vec<String>,
    pub searches: Vec<String>,
    /// Workloads, pods and nodes in one list, as kubectl's arguments are.
    pub names: Vec<Name>,
    /// The tracker must keep its keys as pod labels.
    pub labels: LabelSelector,
}

impl Selection {
    pub fn is_everything(&self) -> bool {
        *self == Self::default()
    }

    pub fn admits_transition(&self, transition: &Transition) -> bool {
        self.admits_pod(&transition.pod)
    }

    /// A controller's stand-in has no name, and is on no node.
    pub fn admits_pod(&self, pod: &PodInfo) -> bool {
        let node = pod.node.as_deref();
        self.admits_workload(&pod.workload)
            && self.labels.admits(&pod.labels)
            && allows(&self.names, |wanted| wanted.covers(pod))
            && allows(&self.searches, |words| search::finds(words, pod))
            && allows(&self.nodes, |wanted| node.is_some_and(|it| it == wanted))
            && allows(&self.pods, |wanted| {
                let wanted = wanted.strip_prefix("pod/").unwrap_or(wanted);
                real_pod(pod).is_some_and(|pod| *pod.name == *wanted)
            })
    }

    pub fn admits_packed(&self, pod: &PackedRecord) -> bool {
        let named = || PodInfo {
            name: pod.name().into(),
            ..pod.stand_in()
        };
        self.is_everything() || (self.admits_workload(pod.workload()) && self.admits_pod(&named()))
    }

    fn admits_workload(&self, workload: &Workload) -> bool {
        let fits = |wanted: &String| Name::split(wanted).fits_workload(workload);
        self.admits_namespace(&workload.namespace) && allows(&self.workloads, fits)
    }

    pub fn admits_namespace(&self, namespace: &str) -> bool {
        allows(&self.namespaces, |wanted| wanted == namespace)
    }
}

/// `None` for what a controller did, where a nameless stand-in takes the pod's place.
pub fn real_pod(pod: &PodInfo) -> Option<&PodInfo> {
    (!pod.name.is_empty()).then_some(pod)
}

fn allows<T>(list: &[T], matches: impl Fn(&T) -> bool) -> bool {
    list.is_empty() || list.iter().any(matches)
}
