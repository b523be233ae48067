//! From an Event of core/v1 or events.k8s.io/v1 to the tracker's own.

use super::present;
use super::schema::Object;
use crate::lifecycle::{Fact, PodEvent, Time, fingerprint};

/// `None` for an Event that is not about a pod, or says nothing we use.
pub fn read(event: &Object) -> Option<PodEvent> {
    let about = event
        .involved_object
        .as_ref()
        .or(event.regarding.as_ref())
        .filter(|about| about.kind == "Pod")?;
    let reporters = [
        &event.source.component,
        &event.deprecated_source.component,
        &event.reporting_component,
        &event.reporting_controller,
    ];
    let reporter = reporters
        .into_iter()
        .find(|name| !name.is_empty())
        .map(|name| name.as_str());
    let fact = Fact::read(
        &event.reason,
        event.message.as_ref().or(event.note.as_ref())?,
        reporter,
    )?;
    let count = event
        .series
        .count
        .max(event.count)
        .max(event.deprecated_count)
        .unwrap_or(1);
    let container = about
        .field_path
        .split_once('{')
        .and_then(|(_, name)| name.strip_suffix('}'));
    Some(PodEvent {
        key: fingerprint(&event.metadata.name),
        version: event.metadata.resource_version.parse().ok(),
        namespace: present(about.namespace.clone())
            .unwrap_or_else(|| event.metadata.namespace.clone()),
        pod: about.name.clone(),
        pod_uid: present(about.uid.clone()),
        container: container.map(Into::into),
        count: count.max(1).try_into().unwrap_or(u32::MAX),
        first: first_time(event),
        last: last_time(event),
        fact,
    })
}

fn first_time(event: &Object) -> Option<Time> {
    event
        .first_timestamp
        .0
        .or(event.deprecated_first_timestamp.0)
        .or(event.event_time.0)
        .or(event.metadata.created.0)
}

pub fn last_time(event: &Object) -> Option<Time> {
    event
        .series
        .last
        .0
        .max(event.last_timestamp.0)
        .max(event.deprecated_last_timestamp.0)
        .or(first_time(event))
}
