//! Which problems are the doing of a node that was lost or has rebooted.

use super::Setting;
use crate::lifecycle::diagnosis::case::Case;
use crate::lifecycle::diagnosis::findings::Finding;
use crate::lifecycle::model::{Cause, Reason, Text, Time};
use crate::lifecycle::workloads::histories::LostWith;
use crate::lifecycle::workloads::nodes::{KnownNode, NodeHealth};

/// How long a reboot, or the removal of a node, is itself the cause. The aftermath follows.
const NODE_EVENT_SECONDS: f64 = 240.0;
/// A controller that does not wait for a deleted pod has replaced it this long after its deadline.
const REPLACED_WITHIN_SECONDS: i64 = 300;

/// The lost or rebooted nodes that a workload's pods with this reason were on, or are replacing.
pub(super) fn nodes_to_blame<'a>(
    case: &'a Case,
    reason: Reason,
    setting: Setting,
) -> Vec<&'a Text> {
    let Setting { tracker, now, .. } = setting;
    let is_recent = |time: Time| now.seconds_since(time) < NODE_EVENT_SECONDS;
    // A silent node is at fault even once its pods have been deleted by force.
    let is_out = |node: &KnownNode| {
        matches!(node.health, NodeHealth::SilentSince(_)) || node.rebooted.is_some_and(is_recent)
    };
    let is_at_fault =
        |node: &Text| setting.lost.contains(node) || tracker.node(node).is_some_and(is_out);

    let mut nodes = Vec::new();
    for finding in case.findings_of(reason) {
        let on_node = finding.node().filter(|node| match reason {
            Reason::Node => is_at_fault(node) || is_recent(finding.since),
            Reason::JobFailed => {
                let was_its_doing = finding.cause == Some(Cause::Node.as_str());
                was_its_doing && (is_at_fault(node) || is_recent(finding.since))
            }
            // It fell overdue while its node was away, and the kubelet is still catching up.
            Reason::Terminating => {
                let returned = tracker.node(node).and_then(|node| node.returned);
                returned.is_some_and(|time| is_recent(time) && finding.since <= time)
            }
            // A reboot starts all pods at once, and many crash until those that they need are back.
            Reason::Crash => {
                let rebooted = tracker.node(node).and_then(|node| node.rebooted);
                rebooted.is_some_and(is_recent) && went_with_its_node(finding, case)
            }
            Reason::Mount | Reason::Sandbox | Reason::Starting => is_at_fault(node),
            _ => false,
        });
        let replaced = replaced_by(finding, case)
            .filter(|lost| is_at_fault(&lost.node) || is_recent(lost.time));
        nodes.extend(on_node.or(replaced.map(|lost| &lost.node)));
    }
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

fn went_with_its_node(finding: &Finding, case: &Case) -> bool {
    case.history.node.as_ref().is_some_and(|lost| {
        let was_there = finding.pod_created.is_some_and(|time| time < lost.time);
        was_there && finding.node() == Some(&lost.node)
    })
}

/// The loss that this pod is to make up for, if all that is wrong with it is that it has to wait.
pub(super) fn replaced_by<'a>(finding: &Finding, case: &'a Case) -> Option<&'a LostWith> {
    let lost = case.history.node.as_ref()?;
    // A DaemonSet's pod takes the place of none on another node.
    if !is_wait_of_a_replacement(finding) || case.kind() == "daemonset" {
        return None;
    }
    let is_later =
        (finding.pod_created).is_none_or(|created| created >= lost.time.plus_seconds(-5));
    let mut lost_pods = case.findings_of(Reason::Node).peekable();
    let has_a_place = lost_pods.peek().is_none() || lost_pods.any(|it| may_replace(finding, it));
    (is_later && has_a_place).then_some(lost)
}

/// A rollout is its owner's doing. A deleted pod can stay on a lost node for days, and is not why
/// each new pod of those days waits.
fn may_replace(new: &Finding, lost: &Finding) -> bool {
    let times = new.pod_created.zip(lost.deadline);
    let is_in_time = times.is_none_or(|(created, deadline)| {
        created <= deadline.plus_seconds(REPLACED_WITHIN_SECONDS)
    });
    is_in_time && new.revision() == lost.revision()
}

/// A replacement that crashes, or lacks its image or its Secret, fails for a reason of its own.
fn is_wait_of_a_replacement(finding: &Finding) -> bool {
    match finding.reason {
        Reason::Starting | Reason::Disrupted => true,
        Reason::Mount => !finding.lacks_object,
        reason => reason.is_unschedulable(),
    }
}
