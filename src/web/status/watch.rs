//! Each watch, and whether the page can do without it.

use std::hash::Hash;

use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::lifecycle::{Resource, Text};
use crate::metrics::Health;
use crate::report::Selection;

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Watch {
    pub resource: Resource,
    /// `None` for the whole cluster.
    pub namespace: Option<Text>,
    up: bool,
    /// It is optional, and the right to it is missing.
    pub refused: bool,
    /// Why it is down.
    pub reason: Option<String>,
    pub relists: u64,
    pub errors: u64,
}

impl Watch {
    /// Those that are down first.
    pub fn all(health: &Health) -> Vec<Self> {
        let mut watches = Vec::new();
        for ((resource, scope), watch) in &health.watches {
            let reason = watch.reason.as_deref().unwrap_or("not listed yet");
            watches.push(Self {
                resource: *resource,
                namespace: (!scope.is_empty()).then(|| scope.clone()),
                up: watch.up,
                refused: watch.is_refused,
                reason: (!watch.up).then(|| reason.to_owned()),
                relists: watch.relists,
                errors: watch.errors,
            });
        }
        watches.sort_by_key(|watch| (watch.up, watch.refused));
        watches
    }

    pub fn identity(&self) -> impl Hash {
        (self.resource, &self.namespace)
    }

    pub fn covers(&self, namespace: &str) -> bool {
        self.namespace.as_ref().is_none_or(|own| own == namespace)
    }

    /// Whether something that is selected may be wrong unseen. Namespaces give only labels.
    pub fn leaves_blind(&self, selection: &Selection) -> bool {
        let namespaces = &selection.namespaces;
        let is_needed = namespaces.is_empty() || namespaces.iter().any(|name| self.covers(name));
        is_needed && !self.up && !self.refused && self.resource != Resource::Namespaces
    }

    /// Such as `pods in namespace shop: the server answered 503`.
    pub fn trouble(&self) -> String {
        let reason = self.reason.as_deref().unwrap_or_default();
        let resource = self.resource.as_str();
        match &self.namespace {
            Some(namespace) => format!("{resource} in namespace {namespace}: {reason}"),
            None => format!("{resource}: {reason}"),
        }
    }
}
