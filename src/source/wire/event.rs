//! From an Event of core/v1 or events.k8s.io/v1 to the tracker's own.

use super::present;
use super::schema::{Object, Reference};
use crate::lifecycle::{
    ControllerEvent, ControllerFact, Fact, Observation, OomReport, Owner, PodEvent, Related,
    Sighting, Text, Time, fingerprint,
};

/// `None` for an Event that says nothing we use.
pub fn read(event: &Object, sighting: Sighting) -> Option<Observation> {
    let about = event
        .involved_object
        .as_ref()
        .or(event.regarding.as_ref())?;
    let message = event
        .message
        .as_deref()
        .or(event.note.as_deref())
        .unwrap_or_default();
    Some(if about.kind == "Pod" {
        let event = Box::new(about_pod(event, about, message)?);
        Observation::Event { event, sighting }
    } else {
        let event = Box::new(about_controller(event, about, message)?);
        Observation::ControllerEvent { event, sighting }
    })
}

fn about_pod(event: &Object, about: &Reference, message: &str) -> Option<PodEvent> {
    let reporters = [
        &event.source.component,
        &event.deprecated_source.component,
        &event.reporting_component,
        &event.reporting_controller,
    ];
    let reporter = reporters.into_iter().find(|name| !name.is_empty());
    let is_from_kubelet = reporter.is_some_and(|name| name == "kubelet");
    let count = event
        .series
        .count
        .max(event.count)
        .max(event.deprecated_count)
        .unwrap_or(1);
    let count = count.max(1).try_into().unwrap_or(u32::MAX);
    let fact = if event.reason == OomReport::REASON {
        let annotation = &event.metadata.annotations.oom_kills;
        Fact::ProcessesOomKilled(OomReport::read(annotation, count)?)
    } else {
        Fact::read(&event.reason, message, reporter.map(Text::as_str))?
    };
    let container = about
        .field_path
        .split_once('{')
        .and_then(|(_, name)| name.strip_suffix('}'));
    Some(PodEvent {
        key: fingerprint(&event.metadata.name),
        version: event.metadata.resource_version.parse().ok(),
        namespace: namespace(event, about),
        pod: about.name.clone(),
        pod_uid: present(about.uid.clone()),
        node: present(event.source.host.clone())
            .or_else(|| present(event.deprecated_source.host.clone()))
            .or_else(|| present(event.reporting_instance.clone()).filter(|_| is_from_kubelet)),
        reporter: reporter.cloned(),
        related: event.related.as_ref().map(|related| {
            Box::new(Related {
                kind: related.kind.clone(),
                namespace: related.namespace.clone(),
                name: related.name.clone(),
                uid: related.uid.clone(),
            })
        }),
        container: container.map(Into::into),
        count,
        is_combined: Fact::is_combined(message),
        first: first_time(event),
        last: last_time(event),
        detail: fact.detail(message),
        fact,
    })
}

fn about_controller(event: &Object, about: &Reference, message: &str) -> Option<ControllerEvent> {
    let fact = ControllerFact::read(&about.kind, &event.reason, message)?;
    Some(ControllerEvent {
        version: event.metadata.resource_version.parse().ok(),
        namespace: namespace(event, about),
        controller: Owner {
            kind: about.kind.clone(),
            name: about.name.clone(),
            uid: about.uid.clone(),
        },
        first: first_time(event),
        last: last_time(event),
        fact,
    })
}

fn namespace(event: &Object, about: &Reference) -> Text {
    present(about.namespace.clone()).unwrap_or_else(|| event.metadata.namespace.clone())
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
