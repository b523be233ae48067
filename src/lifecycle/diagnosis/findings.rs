//! What is wrong with one pod, one controller or one Job, seen by itself.

use std::sync::Arc;

use super::lost_nodes::LostNodes;
use super::why_unready;
use crate::lifecycle::model::{
    Cause, ContainerInfo, ImageProblem, PodInfo, Reason, Severity, StartupPhase, Text, Time,
    is_trouble,
};
use crate::lifecycle::pod::record::{Progress, Record};
use crate::lifecycle::pod::signs::Unready;
use crate::lifecycle::workloads::{Blocked, FailedJob, Failures, JobCause};

/// With no sign of trouble, a pod is not slow until it has been starting for this long.
const SLOW_START_SECONDS: f64 = 60.0;
/// A container that is killed at its deadline takes a moment to go.
const OVERDUE_SECONDS: f64 = 5.0;
/// A container that fails its probe this soon after a probe killed it is taken to hang again.
const SAME_HANG_SECONDS: f64 = 600.0;
/// One crash is over once the pod is Ready again. A second is a loop, even between two crashes.
pub(super) const LOOPING_STREAK: u32 = 2;

#[derive(Debug, Clone)]
pub struct Finding {
    pub severity: Severity,
    pub reason: Reason,
    /// For a terminating pod, its deadline.
    pub since: Time,
    pub pod: Option<Arc<PodInfo>>,
    /// The container at fault, if one is.
    pub container: Option<Arc<ContainerInfo>>,
    pub detail: Option<Text>,
    pub crash_streak: Option<u32>,
    pub exit_code: Option<i32>,
    /// That of the last exit, or of a failed Job.
    pub cause: Option<&'static str>,
    /// Who took a failed Job's pod away, or what a controller's pods are refused by or for.
    pub by: Option<Text>,
    /// Of a pod that has never been Ready.
    pub phase: Option<StartupPhase>,
    pub finalizer: Option<Text>,
    pub webhook: Option<Text>,
    /// The pod is on a node that is lost now.
    pub is_node_lost: bool,
    /// The pod is named for how it ended, and may be gone.
    has_pod_ended: bool,
    pub(super) image_problem: Option<ImageProblem>,
    /// It is to mount a Secret or a ConfigMap that is missing.
    pub(super) lacks_object: bool,
    pub(super) pod_created: Option<Time>,
    /// It is of work that is meant to end: a Job, or any pod that is not always restarted.
    pub(super) is_batch: bool,
    /// When a pod that is on its way out should have gone.
    pub(super) deadline: Option<Time>,
    /// The pod crashed once before it was ever Ready, and runs again. It may only be slow.
    pub(super) has_only_stumbled: bool,
}

impl Finding {
    pub(super) fn new(severity: Severity, reason: Reason, since: Time) -> Self {
        Self {
            severity,
            reason,
            since,
            pod: None,
            container: None,
            detail: None,
            crash_streak: None,
            exit_code: None,
            cause: None,
            by: None,
            phase: None,
            finalizer: None,
            webhook: None,
            is_node_lost: false,
            has_pod_ended: false,
            image_problem: None,
            lacks_object: false,
            pod_created: None,
            is_batch: false,
            deadline: None,
            has_only_stumbled: false,
        }
    }

    pub fn node(&self) -> Option<&Text> {
        self.pod.as_ref()?.node.as_deref()
    }

    pub fn revision(&self) -> Option<&Text> {
        self.pod.as_ref()?.revision.as_ref()
    }

    /// The pod, if it is in trouble now.
    pub fn present_pod(&self) -> Option<&PodInfo> {
        let pod = self.pod.as_deref();
        pod.filter(|_| !self.has_pod_ended)
    }

    pub(super) fn is_leaving(&self) -> bool {
        self.deadline.is_some()
    }

    pub(super) fn is_looping(&self) -> bool {
        self.crash_streak
            .is_some_and(|streak| streak >= LOOPING_STREAK)
    }

    pub(super) fn of_pod(pod: &Record, lost: &LostNodes, now: Time) -> Option<Self> {
        let finding = Self::of_terminating(pod, lost, now)
            .or_else(|| Some(Self::of_unready(pod, why_unready(pod, lost)?, now)))
            .or_else(|| Self::of_crash_loop(pod, now))?;
        Some(Self {
            pod: Some(pod.info.clone()),
            pod_created: pod.created(),
            is_batch: pod.service().runs_to_completion,
            is_node_lost: lost.since_for(&pod.info).is_some(),
            ..finding
        })
    }

    fn of_terminating(pod: &Record, lost: &LostNodes, now: Time) -> Option<Self> {
        let Progress::Terminating { blocker, deadline } = pod.progress()? else {
            return None;
        };
        // With no kubelet to stop it, it stays until its node is back or is removed.
        let finding = match lost.since_for(&pod.info) {
            Some(lost_since) if pod.finalizer().is_none() => {
                Self::new(Severity::Stuck, Reason::Node, lost_since)
            }
            _ if now.seconds_since(deadline) > OVERDUE_SECONDS => {
                Self::new(Severity::Stuck, Reason::Terminating, deadline)
            }
            _ => Self::new(Severity::Underway, Reason::Terminating, deadline),
        };
        Some(Self {
            detail: Some(blocker.as_str().into()),
            finalizer: pod.finalizer().cloned(),
            deadline: Some(deadline),
            ..finding
        })
    }

    fn of_unready(pod: &Record, unready: Unready, now: Time) -> Self {
        let severity = if unready.reason.is_unschedulable() {
            Severity::Stuck
        } else if unready.reason.is_trouble() {
            Severity::Failing
        } else if now.seconds_since(unready.since) >= SLOW_START_SECONDS {
            Severity::Slow
        } else {
            Severity::Underway
        };
        let mut finding = Self {
            detail: unready.detail().map(Text::from),
            container: unready.container,
            image_problem: unready.image_problem,
            lacks_object: pod.lacks_object_to_mount(),
            ..Self::new(severity, unready.reason.into(), unready.since)
        };
        if let Some(Progress::Starting { phase, .. }) = pod.progress() {
            finding.phase = Some(phase);
        }
        match (finding.reason, finding.phase) {
            (Reason::Crash, _) => finding.describe_crash(pod, now),
            (Reason::Probe, _) => finding.describe_hang(pod, now),
            (Reason::Config, _) if finding.detail.is_none() => {
                let mut reasons = pod.waiting().map(|(_, reason)| reason);
                let reason = reasons.find(|why| is_trouble(why) && *why != "CrashLoopBackOff");
                finding.detail = reason.cloned();
            }
            (Reason::Starting, Some(phase)) if finding.detail.is_none() => {
                finding.detail = Some(phase.as_str().into());
            }
            _ => {}
        }
        finding
    }

    /// A pod with no readiness probe is Ready between its crashes.
    fn of_crash_loop(pod: &Record, now: Time) -> Option<Self> {
        let (container, _) = pod.crash_streaks(now).max_by_key(|(_, streak)| *streak)?;
        let last_crash = pod
            .recent_exits()
            .filter_map(|(_, exit)| exit.finished)
            .max();
        let since = last_crash.map_or(now, |time| time.min(now));
        let mut finding = Self::new(Severity::Failing, Reason::Crash, since);
        finding.container = Some(container.clone());
        finding.describe_crash(pod, now);
        finding.is_looping().then_some(finding)
    }

    /// A crash loop whose pod has been ended, and has yet to be replaced.
    pub(super) fn between_pods(
        pod: &Arc<PodInfo>,
        container: &Arc<ContainerInfo>,
        crashes: u32,
        now: Time,
    ) -> Self {
        Self {
            pod: Some(pod.clone()),
            container: Some(container.clone()),
            crash_streak: Some(crashes),
            has_pod_ended: true,
            ..Self::new(Severity::Failing, Reason::Crash, now)
        }
    }

    /// Adds the streak and the last exit of the container at fault.
    fn describe_crash(&mut self, pod: &Record, now: Time) {
        let Some(name) = self.container.as_ref().map(|info| info.name.clone()) else {
            return;
        };
        let streak = pod.crash_streaks(now).find(|(info, _)| info.name == name);
        self.crash_streak = streak.map(|(_, streak)| streak);
        let exits = pod.recent_exits().filter(|(info, _)| info.name == name);
        if let Some((_, exit)) = exits.last() {
            self.exit_code = exit.code;
            self.cause = Some(exit.cause.as_str());
            self.detail = exit.detail.map(|detail| detail.as_str().into());
        }
        self.has_only_stumbled =
            !self.is_looping() && !pod.service().has_served() && pod.is_running(&name);
    }

    /// A container that hangs in every run fails its readiness probe before each kill. The kills say more.
    fn describe_hang(&mut self, pod: &Record, now: Time) {
        let Some(name) = self.container.as_ref().map(|info| &info.name) else {
            return;
        };
        let exits = pod.recent_exits().filter(|(info, _)| info.name == *name);
        let is_recent = |time| now.seconds_since(time) < SAME_HANG_SECONDS;
        if let Some((_, exit)) = exits.last()
            && exit.cause == Cause::Probe
            && exit.finished.is_some_and(is_recent)
        {
            self.exit_code = exit.code;
            self.cause = Some(exit.cause.as_str());
            self.detail = exit.detail.map(|detail| detail.as_str().into());
        }
    }

    pub(super) fn of_blocked(blocked: &Blocked) -> Self {
        Self {
            is_batch: blocked.is_job,
            webhook: blocked.webhook.clone(),
            by: blocked.detail().cloned(),
            detail: Some(blocked.reason.as_str().into()),
            ..Self::new(Severity::Failing, Reason::CreationBlocked, blocked.since)
        }
    }

    pub(super) fn of_failed_job(job: &FailedJob, cause: Option<JobCause>) -> Self {
        Self {
            is_batch: true,
            detail: Some(job.outcome.as_str().into()),
            pod: cause.map(|cause| cause.pod.clone()),
            container: cause.and_then(|cause| cause.container.cloned()),
            exit_code: cause.and_then(|cause| cause.exit_code),
            cause: cause.map(|cause| cause.cause),
            by: cause.and_then(|cause| cause.by.map(Text::from)),
            has_pod_ended: true,
            ..Self::new(Severity::Failing, Reason::JobFailed, job.time)
        }
    }

    pub(super) fn of_failed_pods(failures: &Failures) -> Self {
        let exit = failures.exit.as_ref();
        Self {
            is_batch: true,
            pod: Some(failures.pod.clone()),
            container: exit.map(|exit| exit.container.clone()),
            exit_code: exit.and_then(|exit| exit.code),
            cause: exit.map(|exit| exit.cause.as_str()),
            has_pod_ended: true,
            ..Self::new(Severity::Failing, Reason::FailedPods, failures.latest)
        }
    }
}
