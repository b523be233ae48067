//! Whether one rollout or Job is good, is bad, or needs more time.

use std::time::Duration;

use serde::Serialize;

use self::Verdict::{Failed, Passed, Unknown, Waiting};
use super::plan::{Plan, Rollout};
use crate::lifecycle::diagnosis::{Diagnosis, Finding};
use crate::lifecycle::{Change, JobOutcome, Reason, Resource, Time, Tracker, Transition, Workload};
use crate::report::Name;
use crate::report::words::{age, counted};
use crate::source::cluster::Unread;

/// The controller is read every second. An older reading is nothing to pass a rollout on.
const FRESH_SECONDS: f64 = 5.0;
/// An API server may restart, or hand over to another.
const LONGEST_BLINDNESS_SECONDS: f64 = 30.0;
/// A Job that is removed as it ends leaves only its last version in the watch, which may be behind.
const LAST_VERSION_SECONDS: f64 = 3.0;
/// The kubelet tries a pull again after 10 s, by when a push that was under way has often ended.
const MISSING_IMAGE_SECONDS: f64 = 20.0;
/// A Secret or a service account may come from an operator, soon after the pods that need it.
const MISSING_OBJECT_SECONDS: f64 = 60.0;
const HOPELESS_PULLS: [&str; 5] = [
    "not_found",
    "auth",
    "platform",
    "invalid_name",
    "never_pull",
];

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub hold: Duration,
    pub timeout: Duration,
    /// Failures of this long before the start count too.
    pub since: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Waiting,
    Passed,
    Failed,
    Unknown,
}

/// With its reason.
type Ruling = (Verdict, String);

pub struct Judge {
    pub name: Name,
    /// The revision under judgement.
    pub revision: Option<String>,
    workload: Workload,
    limits: Limits,
    began: Time,
    plan: Plan,
    /// When the plan was read, and why it could not be since.
    read: Time,
    unread: Option<Unread>,
    /// The revisions before the one under judgement.
    earlier: Vec<String>,
    has_seen: bool,
    blind_since: Option<Time>,
    ready_since: Option<Time>,
    job_outcome: Option<JobOutcome>,
}

impl Judge {
    /// The tracker must keep this pod label and no other, since a Job's pods can be another workload's.
    pub const JOB_LABEL: &str = "job-name";

    pub fn new(name: Name, namespace: &str, limits: Limits, now: Time) -> Self {
        Self {
            workload: Workload {
                namespace: namespace.into(),
                kind: name.kind.as_deref().unwrap_or_default().into(),
                name: name.name.as_str().into(),
            },
            name,
            revision: None,
            limits,
            began: now,
            plan: Plan::NotObserved,
            read: Time::MIN,
            unread: None,
            earlier: Vec::new(),
            has_seen: false,
            blind_since: None,
            ready_since: None,
            job_outcome: None,
        }
    }

    pub fn note_reading(&mut self, reading: Result<Plan, Unread>, now: Time) {
        match reading {
            Ok(plan) => (self.plan, self.read, self.unread) = (plan, now, None),
            Err(unread) => self.unread = Some(unread),
        }
    }

    pub fn note_transition(&mut self, transition: &Transition) {
        if let Change::JobEnded { job, outcome } = &transition.change
            && self.name == Name::new("job", job)
        {
            self.job_outcome = Some(*outcome);
        }
    }

    pub fn judge(&mut self, tracker: &Tracker, diagnosis: &Diagnosis, now: Time) -> Ruling {
        let is_late = now >= self.began.plus(self.limits.timeout);
        if let Some(verdict) = self.while_blind(tracker, is_late, now) {
            self.ready_since = None;
            return verdict;
        }
        let ready_since = self.ready_since.take();
        // What is held back on purpose has not failed when the time is up.
        let (progress, at_timeout) = match self.plan.clone() {
            Plan::Succeeded => return (Passed, "it completed".into()),
            Plan::Failed { reason, revision } => {
                self.revision = revision;
                return (Failed, reason.into());
            }
            Plan::Halted(reason) => return (Unknown, reason.into()),
            Plan::Unreadable(resource) => {
                return (
                    Unknown,
                    format!("it is forbidden to list {resource}, which name its revision"),
                );
            }
            Plan::NotObserved => (
                "its controller has not seen the latest spec".into(),
                Unknown,
            ),
            Plan::Running { is_suspended: true } => ("it is suspended".into(), Unknown),
            Plan::Running { .. } => match self.hopeless(diagnosis, Time::MIN, now) {
                Some(reason) => return (Failed, reason),
                None => ("it has not ended".into(), Failed),
            },
            Plan::Rollout(rollout) => {
                match self.of_rollout(&rollout, ready_since, tracker, diagnosis, now) {
                    // The time to stay Ready comes on top of the timeout.
                    (Waiting, progress) if self.ready_since.is_none() => {
                        let at_timeout = if rollout.is_at_a_pause {
                            Unknown
                        } else {
                            Failed
                        };
                        (progress, at_timeout)
                    }
                    verdict => return verdict,
                }
            }
        };
        if !is_late {
            return (Waiting, progress);
        }
        let timeout = age(self.limits.timeout.as_secs_f64());
        (at_timeout, format!("after {timeout}, {progress}"))
    }

    /// What is not seen passes nothing, and fails nothing either.
    fn while_blind(&mut self, tracker: &Tracker, is_late: bool, now: Time) -> Option<Ruling> {
        let unread_for = now.seconds_since(self.read);
        if self.unread == Some(Unread::Missing) {
            return Some(match self.job_outcome {
                _ if self.plan == Plan::Succeeded => (Passed, "it completed".into()),
                Some(JobOutcome::Succeeded) => (Passed, "it completed".into()),
                Some(_) => (Failed, "it ended without success".into()),
                None if unread_for < LAST_VERSION_SECONDS => (Waiting, "it is gone".into()),
                None => (Unknown, "it was deleted".into()),
            });
        }
        let cause = match &self.unread {
            Some(unread) => unread.to_string(),
            None if unread_for > FRESH_SECONDS => "it does not answer".into(),
            None if !tracker.is_watching(Resource::Pods, &self.workload.namespace) => {
                "pods cannot be watched".into()
            }
            None => {
                self.has_seen = true;
                self.blind_since = None;
                return None;
            }
        };
        let blind_for = now.seconds_since(*self.blind_since.get_or_insert(now));
        // However short the timeout is, the first lists get their time.
        Some(
            if (is_late && self.has_seen) || blind_for > LONGEST_BLINDNESS_SECONDS {
                (Unknown, format!("lost the API server: {cause}"))
            } else {
                (Waiting, format!("waiting for the API server: {cause}"))
            },
        )
    }

    fn of_rollout(
        &mut self,
        plan: &Rollout,
        mut ready_since: Option<Time>,
        tracker: &Tracker,
        diagnosis: &Diagnosis,
        now: Time,
    ) -> Ruling {
        if plan.wanted == 0 {
            return (
                Passed,
                "no pod of its newest revision is wanted, so none was tried".into(),
            );
        }
        let Some(hash) = &plan.revision else {
            return (Waiting, "its new revision has not been made".into());
        };
        if let Some(judged) = &self.revision
            && self.earlier.contains(hash)
        {
            return (Failed, format!("revision {judged} was rolled back"));
        }
        if self.revision.as_ref() != Some(hash) {
            self.revision = Some(hash.clone());
            self.earlier = plan.earlier.clone();
            ready_since = None;
        }

        let rollout = tracker.rollout_of(&self.workload, now);
        let mut revisions = rollout
            .iter()
            .flat_map(|it| [&it.newest].into_iter().chain(&it.older));
        let revision = revisions.find(|revision| revision.hash == hash);
        let counts = |time| time >= self.began.minus(self.limits.since).whole_second();
        if let Some(revision) =
            revision.filter(|it| it.failures > 0 && it.last_failure.is_some_and(counts))
        {
            let failures = counted(revision.failures as usize, "time");
            return (
                Failed,
                format!(
                    "pods of revision {hash} crashed, ran out of memory or lost their readiness {failures}"
                ),
            );
        }
        if let Some(reason) =
            self.hopeless(diagnosis, revision.map_or(self.began, |it| it.start), now)
        {
            return (Failed, reason);
        }

        let ready = revision.map_or(0, |revision| revision.ready_pods);
        let pods = format!(
            "{ready} of {} of revision {hash}",
            counted(plan.wanted, "pod")
        );
        if plan.is_at_a_pause {
            return (Waiting, format!("it is at a pause, with {pods} Ready"));
        }
        if ready < plan.wanted || !plan.is_complete {
            return (Waiting, format!("{pods} Ready"));
        }
        let ready_since = *self.ready_since.insert(ready_since.unwrap_or(now));
        let hold = age(self.limits.hold.as_secs_f64());
        if now < ready_since.plus(self.limits.hold) {
            return (Waiting, format!("{pods} Ready, which must last for {hold}"));
        }
        (Passed, format!("{pods} stayed Ready for {hold}"))
    }

    /// A pod that cannot start until someone mends something. One that waits for a node, a volume or
    /// a quota may yet get it, and has until the timeout.
    fn hopeless(&self, diagnosis: &Diagnosis, start: Time, now: Time) -> Option<String> {
        for verdict in &diagnosis.workloads {
            let is_own_workload = *verdict.subject.workload == self.workload;
            for finding in &verdict.findings {
                let is_own = match &finding.pod {
                    Some(pod) if self.name.is_a("job") => {
                        pod.labels.first().is_some_and(|it| *it == self.name.name)
                    }
                    Some(pod) => {
                        is_own_workload && pod.revision.as_deref() == self.revision.as_deref()
                    }
                    None => is_own_workload,
                };
                if is_own
                    && let Some((reason, patience)) = obstacle(finding)
                    && now.seconds_since(finding.since.max(start)) >= patience
                {
                    return Some(reason.into());
                }
            }
        }
        None
    }
}

fn obstacle(finding: &Finding) -> Option<(&'static str, f64)> {
    let detail = finding.detail.as_deref().unwrap_or_default();
    match finding.reason {
        Reason::Image if HOPELESS_PULLS.contains(&detail) => {
            Some(("its image cannot be pulled", MISSING_IMAGE_SECONDS))
        }
        Reason::Config => Some(("a container cannot be created", MISSING_OBJECT_SECONDS)),
        Reason::CreationBlocked if detail == "admission" => {
            Some(("its pods are refused", MISSING_OBJECT_SECONDS))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lifecycle::Options;
    use crate::lifecycle::diagnosis::diagnose;

    #[test]
    fn it_bears_with_a_lost_api_server_for_half_a_minute() {
        let start = Time::from_millis(1_800_000_000_000).unwrap();
        let minutes = Duration::from_mins(10);
        let limits = Limits {
            hold: Duration::ZERO,
            timeout: Duration::from_secs(1),
            since: minutes,
        };
        let mut judge = Judge::new(Name::new("job", "migrate"), "shop", limits, start);
        let mut tracker = Tracker::new(Options::default());
        let diagnosis = diagnose(&mut tracker, start);
        judge.note_reading(Err(Unread::Failed("connection refused".into())), start);
        let verdicts =
            [0, 30, 31].map(|it| judge.judge(&tracker, &diagnosis, start.plus_seconds(it)).0);
        assert_eq!(verdicts, [Waiting, Waiting, Unknown]);
    }
}
