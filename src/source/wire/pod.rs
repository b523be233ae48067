//! From a Pod on the wire to the tracker's own.

use super::schema::{ContainerSpec, ContainerStatus, Details, Object};
use super::{controller, present};
use crate::lifecycle::{
    Condition, Container, ContainerKind, Deletion, Phase, Pod, RestartPolicy, State, Terminated,
    Time,
};

fn deletion(object: &Object) -> Option<Deletion> {
    Some(Deletion {
        deadline: object.metadata.deletion.0?,
        grace: object.metadata.grace,
    })
}

pub fn read(object: Object) -> Pod {
    let deletion = deletion(&object);
    let Object {
        metadata,
        spec,
        status,
        ..
    } = object;
    let find = |name: &str| {
        status
            .conditions
            .iter()
            .find(|condition| condition.type_ == name)
    };
    let condition = |name| {
        find(name).map(|found| Condition {
            holds: found.status == "True",
            since: found.since.0,
        })
    };

    let mut containers =
        Vec::with_capacity(spec.init.len() + spec.regular.len() + spec.ephemeral.len());
    join(spec.init, status.init, ContainerKind::Init, &mut containers);
    join(
        spec.regular,
        status.regular,
        ContainerKind::Regular,
        &mut containers,
    );
    join(
        spec.ephemeral,
        status.ephemeral,
        ContainerKind::Ephemeral,
        &mut containers,
    );
    Pod {
        owner: controller(&metadata),
        // Files that were tidied for sharing can lack UIDs.
        uid: present(metadata.uid)
            .unwrap_or_else(|| format!("{}/{}", metadata.namespace, metadata.name).into()),
        namespace: metadata.namespace,
        name: metadata.name,
        generate_name: present(metadata.generate_name),
        version: metadata.resource_version.parse().ok(),
        created: metadata.created.0,
        deletion,
        labels: metadata.labels.0,
        static_hash: present(metadata.annotations.mirror),
        node: present(spec.node),
        restart_policy: match spec.restart_policy.as_str() {
            "Never" => RestartPolicy::Never,
            "OnFailure" => RestartPolicy::OnFailure,
            _ => RestartPolicy::Always,
        },
        phase: match status.phase.as_str() {
            "Succeeded" => Phase::Succeeded,
            "Failed" => Phase::Failed,
            _ => Phase::Active,
        },
        accepted: status.start_time.0,
        scheduled: condition("PodScheduled"),
        sandbox: condition("PodReadyToStartContainers"),
        initialized: condition("Initialized"),
        ready: condition("Ready"),
        disruption: find("DisruptionTarget")
            .filter(|found| found.status == "True")
            .map(|found| found.reason.clone()),
        reason: present(status.reason),
        containers,
    }
}

/// Pairs specs with statuses by name. Either can lack the other.
fn join(
    specs: Vec<ContainerSpec>,
    statuses: Vec<ContainerStatus>,
    kind: ContainerKind,
    out: &mut Vec<Container>,
) {
    let first = out.len();
    out.extend(specs.into_iter().map(|spec| {
        let is_sidecar = kind == ContainerKind::Init && spec.restart_policy == "Always";
        let kind = if is_sidecar {
            ContainerKind::Sidecar
        } else {
            kind
        };
        Container {
            name: spec.name,
            image: spec.image,
            kind,
            ..Container::default()
        }
    }));
    for status in statuses {
        let index = out[first..]
            .iter()
            .position(|container| container.name == status.name)
            .map_or(out.len(), |at| first + at);
        if index == out.len() {
            out.push(Container {
                name: status.name,
                image: status.image,
                kind,
                ..Container::default()
            });
        }
        let container = &mut out[index];
        container.id = present(status.id);
        container.restart_count = status.restart_count.max(0);
        container.last = status.last.terminated.map(terminated);
        container.state = match (
            status.state.terminated,
            status.state.running,
            status.state.waiting,
        ) {
            (Some(details), ..) => State::Terminated(terminated(details)),
            (None, Some(details), _) => State::Running(details.started.0),
            (None, None, details) => {
                State::Waiting(details.and_then(|details| present(details.reason)))
            }
        };
    }
}

fn terminated(details: Details) -> Terminated {
    Terminated {
        id: present(details.id),
        code: details.code,
        reason: present(details.reason),
        started: details.started.0,
        finished: details.finished.0,
    }
}

pub fn latest_time(object: &Object) -> Option<Time> {
    let status = &object.status;
    let containers = status
        .init
        .iter()
        .chain(&status.regular)
        .chain(&status.ephemeral);
    let details = containers
        .flat_map(|c| [&c.state.running, &c.state.terminated, &c.last.terminated])
        .flatten();
    details
        .flat_map(|details| [details.started.0, details.finished.0])
        .chain(status.conditions.iter().map(|condition| condition.since.0))
        .chain([
            object.metadata.created.0,
            status.start_time.0,
            deletion(object).map(Deletion::requested),
        ])
        .max()?
}
