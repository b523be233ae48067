//! One thing that is wrong now.

use serde::Serialize;
use serde_with::skip_serializing_none;

use crate::lifecycle::diagnosis::{Finding, Verdict};
use crate::lifecycle::{Reason, Severity, SharedKind, Text, Time};
use crate::report::words::age;

/// Where it stands for several pods, all from `pod` on describes the worst of them.
#[skip_serializing_none]
#[derive(Debug, Serialize)]
pub struct Problem<'a> {
    pub severity: Severity,
    pub reason: Reason,
    pub namespace: &'a str,
    pub workload_type: &'a str,
    pub workload: &'a str,
    /// The cause that it has in common with other workloads, and what that is about.
    pub shared_cause: Option<SharedKind>,
    pub subject: Option<&'a str>,
    /// How long the workload has been down, whatever the reasons were.
    pub down_seconds: Option<u64>,
    pub ready_pods: usize,
    /// The workload's pods that should be Ready.
    pub expected_pods: usize,
    pub affected_pods: usize,
    pub affected_nodes: usize,
    pub pod: Option<&'a str>,
    pub node: Option<&'a str>,
    pub revision: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub came_with_rollout: bool,
    pub duration_seconds: u64,
    pub container: Option<&'a str>,
    pub(super) image: Option<&'a str>,
    pub detail: Option<&'a str>,
    pub(super) crash_streak: Option<u32>,
    pub(super) exit_code: Option<i32>,
    pub(super) cause: Option<&'a str>,
    /// See [`Finding::by`].
    pub(super) by: Option<&'a str>,
    pub(super) finalizer: Option<&'a str>,
    #[serde(skip)]
    pub(super) is_node_lost: bool,
}

impl<'a> Problem<'a> {
    pub(super) fn new(verdict: &'a Verdict, finding: &'a Finding, now: Time) -> Self {
        let workload = &verdict.subject.workload;
        let problem = verdict.problem(finding.reason);
        let shared_cause = problem.and_then(|problem| problem.shared_cause.as_ref());
        let subject = shared_cause.map(|cause| cause.subject.as_str());
        let container = finding.container.as_deref();
        Self {
            severity: finding.severity,
            reason: finding.reason,
            namespace: &workload.namespace,
            workload_type: &workload.kind,
            workload: &workload.name,
            shared_cause: shared_cause.map(|cause| cause.kind),
            subject: subject.filter(|subject| !subject.is_empty()),
            down_seconds: verdict
                .down
                .as_ref()
                .map(|down| down.seconds.round() as u64),
            ready_pods: verdict.ready_pods,
            expected_pods: verdict.expected_pods,
            affected_pods: finding.pod.iter().count(),
            affected_nodes: finding.node().iter().count(),
            pod: finding.pod.as_ref().map(|pod| &*pod.name),
            node: finding.node().map(Text::as_str),
            revision: finding.revision().map(Text::as_str),
            came_with_rollout: problem.is_some_and(|problem| problem.came_with_rollout),
            duration_seconds: now.seconds_since(finding.since).max(0.0).round() as u64,
            container: container.map(|container| container.name.as_str()),
            image: container.map(|container| container.image.as_str()),
            detail: finding.detail.as_deref(),
            crash_streak: finding.crash_streak,
            exit_code: finding.exit_code,
            cause: finding.cause,
            by: finding.by.as_deref(),
            finalizer: finding.finalizer.as_deref(),
            is_node_lost: finding.is_node_lost,
        }
    }

    pub fn workload_key(&self) -> [&'a str; 3] {
        [self.namespace, self.workload_type, self.workload]
    }

    /// Such as `2/3`.
    pub fn readiness(&self) -> String {
        match self.expected_pods {
            0 => "-".into(),
            expected => format!("{}/{expected}", self.ready_pods),
        }
    }

    pub fn age(&self) -> String {
        age(self.duration_seconds as f64)
    }
}
