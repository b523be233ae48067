//! Ranks what failed lately, by workload.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use serde::Serialize;
use serde_with::skip_serializing_none;

use super::tally::{Mishap, Occurrence, Tally};
use crate::lifecycle::{Cause, ExitDetail, Time};
use crate::report::Selection;
use crate::report::selection::real_pod;
use crate::report::words::with_detail;

/// What has failed within this long ranks above what has not, however often that did.
const RECENT_SECONDS: f64 = 3600.0;

/// The failures of one kind, in one container and image. `pod` and `node` are those of the last.
#[skip_serializing_none]
#[derive(Debug, Serialize)]
pub struct Failure<'a> {
    pub count: u64,
    kind: &'static str,
    reason: &'static str,
    detail: Option<&'static str>,
    pub exit_code: Option<i32>,
    pub namespace: &'a str,
    pub workload_type: &'a str,
    pub workload: &'a str,
    pub container: Option<&'a str>,
    pub image: Option<&'a str>,
    pub pod: Option<&'a str>,
    pub node: Option<&'a str>,
    pub affected_nodes: usize,
    #[serde(serialize_with = "super::rfc3339")]
    pub last_seen: Time,
    #[serde(skip)]
    mishap: Mishap,
}

/// Counts compare only within one of these. The gravest is first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Gravity {
    /// A single one raises an alert.
    OomKill,
    Failure,
    /// The kubelet tries again every few seconds, so the count says little.
    Attempt,
}

fn gravity(mishap: Mishap) -> Gravity {
    match mishap {
        Mishap::Exit {
            cause: Cause::Oom, ..
        }
        | Mishap::LateOom { .. }
        | Mishap::ProcessOom => Gravity::OomKill,
        Mishap::Pull(_) | Mishap::Setup(_) | Mishap::ReadinessProbe => Gravity::Attempt,
        _ => Gravity::Failure,
    }
}

/// Known causes first; of those, the recent; then the gravest, and then the most frequent.
pub fn rank<'a>(tally: &'a Tally, selection: &Selection, now: Time) -> Vec<Failure<'a>> {
    let mut by_workload = HashMap::<_, Vec<_>>::new();
    for (row, count) in tally.occurrences(selection) {
        let key = (&row.pod.workload, &row.container, row.mishap);
        by_workload.entry(key).or_default().push((row, count));
    }
    let mut failures: Vec<_> = by_workload
        .values()
        .filter_map(|rows| Failure::across_nodes(rows))
        .collect();
    failures.sort_by_key(|failure| {
        let has_no_cause = failure.mishap == Mishap::MissedRuns;
        let is_old = now.seconds_since(failure.last_seen) > RECENT_SECONDS;
        let names = [failure.namespace, failure.workload_type, failure.workload];
        let steady_order = (names, failure.container, failure.mishap, failure.image);
        let weight = (gravity(failure.mishap), Reverse(failure.count));
        (has_no_cause, is_old, weight, steady_order)
    });
    failures
}

impl<'a> Failure<'a> {
    fn across_nodes(rows: &[(&'a Occurrence, u64)]) -> Option<Self> {
        let (last, _) = *rows
            .iter()
            .max_by_key(|(row, _)| (row.time, &row.pod.name))?;
        let (kind, reason) = kind_and_reason(last.mishap);
        let (exit_code, detail) = match last.mishap {
            Mishap::Exit { code, detail, .. } => (code, detail),
            Mishap::LateOom { code } => (code, None),
            _ => (None, None),
        };
        let workload = &last.pod.workload;
        let nodes: HashSet<_> = rows.iter().flat_map(|(row, _)| &row.pod.node).collect();
        Some(Self {
            count: rows.iter().map(|(_, count)| count).sum(),
            kind,
            reason,
            detail: detail.map(ExitDetail::as_str),
            exit_code,
            namespace: &workload.namespace,
            workload_type: &workload.kind,
            workload: &workload.name,
            container: last.container_name().map(|name| name.as_str()),
            image: last.container.as_ref().map(|info| info.image.as_str()),
            pod: real_pod(&last.pod).map(|pod| &*pod.name),
            node: last.pod.node.as_deref().map(|node| node.as_str()),
            affected_nodes: nodes.len(),
            last_seen: last.time,
            mishap: last.mishap,
        })
    }

    /// What tells it from every other row, however often it happens again.
    pub fn identity(&self) -> impl Hash {
        let workload = [self.namespace, self.workload_type, self.workload];
        (workload, self.container, self.image, self.mishap)
    }

    /// Its cause, in a few words.
    pub fn what(&self) -> String {
        let reason = self.reason;
        match self.mishap {
            Mishap::Exit {
                cause: Cause::Completed,
                ..
            } => "completed, and restarted".into(),
            Mishap::Exit { .. } => with_detail(reason, self.detail),
            Mishap::LateOom { .. } => "oom (reported late)".into(),
            Mishap::ProcessOom => "oom (of a process)".into(),
            Mishap::Pod(_) if reason == "node" => "pod lost with its node".into(),
            Mishap::Pod(_) => format!("pod {reason}"),
            Mishap::Job(_) if reason == "deadline" => "job failed: deadline".into(),
            Mishap::Job(_) => "job failed".into(),
            Mishap::ReadinessLost(_) => format!("readiness lost: {reason}"),
            Mishap::ReadinessProbe => "readiness probe failed".into(),
            Mishap::Pull(_) => format!("pull failed: {reason}"),
            Mishap::Setup(_) => format!("{reason} failed"),
            Mishap::Hook(_) => format!("{reason} hook failed"),
            Mishap::Creation(_) => format!("creation blocked: {reason}"),
            Mishap::MissedRuns => "unknown (missed runs)".into(),
        }
    }
}

fn kind_and_reason(mishap: Mishap) -> (&'static str, &'static str) {
    match mishap {
        Mishap::Exit { cause, .. } => ("exit", cause.as_str()),
        Mishap::LateOom { .. } => ("exit", Cause::Oom.as_str()),
        Mishap::ProcessOom => ("process", Cause::Oom.as_str()),
        Mishap::MissedRuns => ("exit", Cause::Unknown.as_str()),
        Mishap::Pod(outcome) => ("pod", outcome.as_str()),
        Mishap::Job(outcome) => ("job", outcome.as_str()),
        Mishap::ReadinessLost(reason) => ("readiness", reason.as_str()),
        Mishap::ReadinessProbe => ("probe", "readiness"),
        Mishap::Pull(reason) => ("pull", reason),
        Mishap::Setup(step) => ("setup", step.as_str()),
        Mishap::Hook(hook) => ("hook", hook.as_str()),
        Mishap::Creation(refusal) => ("creation", refusal.as_str()),
    }
}
