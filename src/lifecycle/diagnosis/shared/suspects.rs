//! The shared causes that can be named: a node, a registry, capacity, sandboxes, mounts, a webhook.

use std::collections::{HashMap, HashSet};

use super::nodes::nodes_to_blame;
use super::{Match, Place, Setting, standing_problems};
use crate::lifecycle::diagnosis::case::Case;
use crate::lifecycle::diagnosis::findings::Finding;
use crate::lifecycle::model::{
    ImageProblem, PullFailure, Reason, SharedCause, SharedKind, Text, registry_of,
};
use crate::lifecycle::workloads::histories::Storm;

const FOR_A_REGISTRYS_FAULT: usize = 3;
const FOR_ANY_OTHER_CAUSE: usize = 10;
/// Mistakes that nobody mends add up, and say nothing of the next one.
const MISTAKES_WITHIN_SECONDS: f64 = 86_400.0;

/// Problems with the same suspicion are counted together.
#[derive(PartialEq, Eq, Hash)]
enum Suspicion<'a> {
    /// The registry is at fault, whatever the error.
    RegistryFails(&'a str),
    /// It refuses, which it also does for one workload's misspelt image.
    RegistryRefuses(&'a str, PullFailure),
    /// `None` for what any pod needs. A shortage of one special device is a storm of its own.
    NoRoom(Option<&'a str>),
    Sandbox,
    Mount,
    /// Secrets or ConfigMaps to mount, for which no storage driver is to blame.
    MissingObjects,
    Webhook(&'a str),
}

pub(super) fn matches(cases: &[Case], storms: &[Storm], setting: Setting) -> Vec<Match> {
    let mut matches = Vec::new();
    let mut suspects = HashMap::<Suspicion, Vec<(Place, &Finding)>>::new();
    for (place, case, problem) in standing_problems(cases) {
        let nodes = nodes_to_blame(case, problem.reason, setting);
        if !nodes.is_empty() {
            let cause = |node: &Text| SharedCause::new(SharedKind::Node, node);
            matches.extend(nodes.into_iter().map(|node| Match {
                place,
                cause: cause(node),
            }));
            continue;
        }
        let mut findings = case.findings_of(problem.reason);
        if let Some((suspicion, finding)) = findings.find_map(|f| Some((suspicion_of(f)?, f))) {
            suspects
                .entry(suspicion)
                .or_default()
                .push((place, finding));
        }
    }

    for (suspicion, suspects) in suspects {
        let needed = match suspicion {
            Suspicion::RegistryFails(_) => FOR_A_REGISTRYS_FAULT,
            _ => FOR_ANY_OTHER_CAUSE,
        };
        let is_enough = match suspicion {
            Suspicion::RegistryRefuses(..) | Suspicion::MissingObjects => {
                have_begun_together(&suspects, needed)
            }
            _ => suspects.len() >= needed,
        };
        if !is_enough {
            continue;
        }
        let on_nodes = |kind| cause_on_nodes(kind, &suspects, storms);
        let cause = match suspicion {
            Suspicion::RegistryFails(host) | Suspicion::RegistryRefuses(host, _) => {
                SharedCause::new(SharedKind::Registry, host)
            }
            Suspicion::NoRoom(_) => shortage(&suspects, storms),
            Suspicion::Sandbox => on_nodes(SharedKind::Sandbox),
            Suspicion::Mount | Suspicion::MissingObjects => on_nodes(SharedKind::Mount),
            Suspicion::Webhook(webhook) => SharedCause::new(SharedKind::Admission, webhook),
        };
        for (place, _) in suspects {
            let cause = cause.clone();
            matches.push(Match { place, cause });
        }
    }
    matches
}

fn have_begun_together(suspects: &[(Place, &Finding)], needed: usize) -> bool {
    let mut onsets: Vec<_> = suspects.iter().map(|(_, finding)| finding.since).collect();
    onsets.sort_unstable();
    let mut groups = onsets.windows(needed);
    groups.any(|group| group[needed - 1].seconds_since(group[0]) <= MISTAKES_WITHIN_SECONDS)
}

fn suspicion_of(finding: &Finding) -> Option<Suspicion<'_>> {
    let detail = finding.detail.as_deref();
    match finding.reason {
        Reason::Image => {
            let ImageProblem::Pull(failure) = finding.image_problem? else {
                return None;
            };
            let host = registry_of(&finding.container.as_ref()?.image);
            Some(if is_the_registrys_fault(failure) {
                Suspicion::RegistryFails(host)
            } else {
                Suspicion::RegistryRefuses(host, failure)
            })
        }
        // Kubernetes' own resources have no prefix.
        Reason::Resources => Some(Suspicion::NoRoom(detail.filter(|name| name.contains('/')))),
        Reason::Sandbox => Some(Suspicion::Sandbox),
        Reason::Mount if finding.lacks_object => Some(Suspicion::MissingObjects),
        Reason::Mount => Some(Suspicion::Mount),
        Reason::CreationBlocked => finding.webhook.as_deref().map(Suspicion::Webhook),
        _ => None,
    }
}

fn is_the_registrys_fault(failure: PullFailure) -> bool {
    use PullFailure::{Dns, Network, Other, RateLimited, Timeout, Tls};
    matches!(failure, RateLimited | Tls | Dns | Timeout | Network | Other)
}

/// Names the resource that most of them lack, or the one that this shortage was named after.
fn shortage(suspects: &[(Place, &Finding)], storms: &[Storm]) -> SharedCause {
    let mut lacking = HashMap::<&str, usize>::new();
    for (_, finding) in suspects {
        let resource = finding.detail.as_deref().unwrap_or_default();
        *lacking.entry(resource).or_default() += 1;
    }
    let mut known = storms.iter().map(|storm| &storm.cause);
    let known = known
        .find(|cause| cause.kind == SharedKind::Capacity && lacking.contains_key(&*cause.subject));
    known.cloned().unwrap_or_else(|| {
        let most = lacking
            .iter()
            .max_by_key(|(resource, count)| (**count, **resource));
        SharedCause::new(
            SharedKind::Capacity,
            most.map_or("", |(resource, _)| resource),
        )
    })
}

/// Names the node, if they are all on one and always were.
fn cause_on_nodes(
    kind: SharedKind,
    suspects: &[(Place, &Finding)],
    storms: &[Storm],
) -> SharedCause {
    let of_many_nodes = SharedCause::new(kind, "");
    let has_spread = storms.iter().any(|storm| storm.cause == of_many_nodes);
    let nodes: HashSet<_> = suspects.iter().map(|(_, finding)| finding.node()).collect();
    match Vec::from_iter(nodes).as_slice() {
        [Some(node)] if !has_spread => SharedCause::new(kind, node),
        _ => of_many_nodes,
    }
}
