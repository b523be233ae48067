//! Whether a workload is down, and since when.
//!
//! It is down when it is meant to serve, has no Ready pod, and either something is failing, or it
//! lost its last Ready pod without its owner's doing and the replacement has had its time. Once
//! down it stays so, until a pod is Ready or none is wanted.

use super::case::{Case, GAP_SECONDS};
use super::findings::Finding;
use crate::lifecycle::model::{Reason, Severity, Time, fingerprint};
use crate::lifecycle::workloads::histories::{Blame, Loss, Outage, Pause};

/// A workload that has never served must fail for this long to be down for good.
const STUMBLE_SECONDS: f64 = 120.0;
/// A pod with no readiness probe is Ready for a moment before each crash. That ends no outage.
const SHORTEST_RECOVERY_SECONDS: f64 = 15.0;
/// One that hangs in every run stays Ready until its liveness probe has failed a few times.
const SHORTEST_RECOVERY_IN_A_LOOP_SECONDS: f64 = 40.0;
/// What a replacement may take where we have not seen a pod of the workload start.
const UNKNOWN_STARTUP_SECONDS: u16 = 60;
const LONGEST_STARTUP_SECONDS: u16 = 1800;
/// A pod that was created this long after a loss does not replace the lost one.
const LONGEST_REPLACEMENT_SECONDS: f64 = 600.0;

/// These controllers replace a pod as soon as it is being deleted. Others wait until it is gone.
const QUICK_TO_REPLACE: [&str; 4] = [
    "deployment",
    "replicaset",
    "rollout",
    "replicationcontroller",
];

/// Updates the outage in the history, and marks the findings that make the workload down.
pub fn judge(case: &mut Case, now: Time) {
    note_emptiness(case, now);
    if !case.is_meant_to_serve() || !may_be_wanted(case, now) {
        case.history.outage = None;
        case.history.loss = None;
        return;
    }
    if case.is_serving {
        recover(case, now);
        return;
    }
    if case.wanted_pods == Some(0) {
        case.history.loss = None;
        if let Some(outage) = &mut case.history.outage {
            outage.pause.get_or_insert(Pause::NoneWanted);
        }
        return;
    }

    let before = case.history.outage.take();
    let mut before = before.filter(|outage| can_go_on(outage, case, now));
    if let Some(outage) = &mut before
        && outage.pause == Some(Pause::NoneWanted)
    {
        outage.pause = None;
    }
    case.history.outage = match (before, down_since(case, now)) {
        (Some(outage), Some(_)) => Some(Outage {
            pause: None,
            ..outage
        }),
        (Some(outage), None) if outage.is_confirmed => Some(outage),
        (Some(outage), None) => Some(Outage {
            pause: outage.pause.or(Some(Pause::StartingSince(now))),
            ..outage
        }),
        (None, Some(since)) => Some(Outage {
            since,
            is_confirmed: false,
            pause: None,
            blame: Blame {
                shared_cause: None,
                noticed: now,
            },
        }),
        (None, None) => None,
    };

    let has_served = case.history.served_until.is_some();
    if let Some(outage) = &mut case.history.outage
        && outage.pause.is_none()
    {
        outage.is_confirmed |= has_served || now.seconds_since(outage.since) >= STUMBLE_SECONDS;
        let since = outage.since;
        mark_findings(case, since);
    }
}

/// Whether anyone wants a pod of it, or did a moment ago.
pub fn may_be_wanted(case: &Case, now: Time) -> bool {
    let empty_since = case.history.empty_since;
    empty_since.is_none_or(|since| now.seconds_since(since) < GAP_SECONDS)
}

fn note_emptiness(case: &mut Case, now: Time) {
    let is_quick_to_replace = QUICK_TO_REPLACE.contains(&case.kind());
    let shows_a_want = |finding: &Finding| !finding.is_leaving() || !is_quick_to_replace;
    let is_occupied = match case.wanted_pods {
        // A Recreate rollout wants no pod until the old ones have gone.
        Some(0) => !case.findings.is_empty(),
        Some(_) => true,
        // Only a ReplicaSet says what it wants. For the others, their pods must.
        None => case.findings.iter().any(shows_a_want),
    };
    if case.is_serving || is_occupied {
        case.history.empty_since = None;
    } else {
        case.history.empty_since.get_or_insert(now);
    }
}

fn shortest_recovery(case: &Case) -> f64 {
    if case.has_crash_loop {
        SHORTEST_RECOVERY_IN_A_LOOP_SECONDS
    } else {
        SHORTEST_RECOVERY_SECONDS
    }
}

fn recover(case: &mut Case, now: Time) {
    let shortest = shortest_recovery(case);
    let history = &mut case.history;
    history.loss = None;
    let Some(outage) = &mut history.outage else {
        return;
    };
    match outage.pause {
        Some(Pause::ReadySince(ready)) if now.seconds_since(ready) > shortest => {
            history.outage = None;
        }
        Some(Pause::ReadySince(_)) => {}
        _ => outage.pause = Some(Pause::ReadySince(now)),
    }
}

/// Whether what is wrong now, if anything, is still that outage.
fn can_go_on(outage: &Outage, case: &Case, now: Time) -> bool {
    match outage.pause {
        None | Some(Pause::NoneWanted) => true,
        Some(Pause::StartingSince(time)) => now.seconds_since(time) < GAP_SECONDS,
        Some(Pause::ReadySince(time)) => {
            let served = case.history.served_until.unwrap_or(now).seconds_since(time);
            let was_lost = matches!(
                case.history.loss,
                Some(Loss::Failure | Loss::Removal { .. })
            );
            was_lost && served <= shortest_recovery(case)
        }
    }
}

/// For a workload with no Ready pod: since when it is down, by what can be seen now.
fn down_since(case: &mut Case, now: Time) -> Option<Time> {
    let has_served = case.history.served_until.is_some();
    let is_failing = |finding: &&Finding| match finding.severity {
        Severity::Failing => has_served || !finding.has_only_stumbled,
        // A controller that waits for this pod to go cannot replace it.
        _ => finding.reason == Reason::Node && !QUICK_TO_REPLACE.contains(&case.kind()),
    };
    let failing_since = case.findings.iter().find(is_failing).map(|f| f.since);

    let Some(served_until) = case.history.served_until else {
        return failing_since;
    };
    let replacements = case.findings.iter().filter(|finding| !finding.is_leaving());
    let first_created = replacements.clone().filter_map(|f| f.pod_created).min();
    let is_loss_outdated = first_created
        .is_some_and(|created| created.seconds_since(served_until) > LONGEST_REPLACEMENT_SECONDS);
    let mut without_a_node = replacements.filter(|finding| finding.reason.is_unschedulable());
    let failing_since = failing_since.map(|since| since.max(served_until));

    match case.history.loss {
        None => failing_since,
        Some(_) if is_loss_outdated => failing_since,
        Some(Loss::Deletion { revision }) => {
            let is_unchanged =
                |finding: &Finding| finding.revision().map(fingerprint) == Some(revision);
            failing_since.or(without_a_node.any(is_unchanged).then_some(served_until))
        }
        Some(Loss::Failure) => Some(served_until),
        Some(Loss::Removal { .. })
            if failing_since.is_some() || without_a_node.next().is_some() =>
        {
            Some(served_until)
        }
        Some(Loss::Removal { replaced }) => {
            let replaced = replaced.or(first_created.map(|created| created.max(served_until)));
            case.history.loss = Some(Loss::Removal { replaced });
            let due = replacement_due(case, replaced, served_until)?;
            (due <= now).then_some(due)
        }
    }
}

/// When a replacement that is merely starting has had the time that this workload's pods take.
/// `None` while there is neither a replacement nor a sign that one is wanted.
fn replacement_due(case: &Case, replaced: Option<Time>, lost: Time) -> Option<Time> {
    let usual = case.history.startup_seconds;
    let usual = usual.unwrap_or(UNKNOWN_STARTUP_SECONDS);
    // A StatefulSet makes the new pod only once the old one has had its grace period.
    let old_pod_deadline = case.findings_of(Reason::Terminating).map(|f| f.since).max();
    let is_known_to_be_wanted = case.wanted_pods.is_some();
    let began = replaced
        .or(old_pod_deadline)
        .or(is_known_to_be_wanted.then_some(lost))?;
    Some(began.plus_seconds(usual.min(LONGEST_STARTUP_SECONDS).into()))
}

/// Every workload that is down has a finding that says so.
fn mark_findings(case: &mut Case, down_since: Time) {
    let mut is_explained = false;
    for finding in &mut case.findings {
        if matches!(finding.severity, Severity::Failing | Severity::Stuck) {
            finding.severity = Severity::Down;
            is_explained = true;
        }
    }
    if is_explained {
        return;
    }
    let was_removed = matches!(case.history.loss, Some(Loss::Removal { .. }));
    let reason = if was_removed {
        Reason::Disrupted
    } else {
        Reason::Starting
    };
    for finding in case.findings.iter_mut().filter(|f| !f.is_leaving()) {
        finding.severity = Severity::Down;
        if finding.reason == Reason::Starting && was_removed {
            finding.reason = reason;
            finding.since = down_since;
        }
        is_explained = true;
    }
    if !is_explained {
        let without_a_pod = Finding::new(Severity::Down, reason, down_since);
        case.findings.push(without_a_pod);
    }
}
