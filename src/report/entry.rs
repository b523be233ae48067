//! A transition as people and scripts get it. The JSON field names are a public contract.

use serde::Serialize;
use serde_with::skip_serializing_none;

use super::selection::real_pod;
use super::words::{exit_code, mebibytes, span, with_detail};
use crate::lifecycle::{
    Cause, Change, Exit, ExitDetail, JobOutcome, Pull, Transition, UnreadyReason, is_trouble,
};

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, clap::ValueEnum, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    #[default]
    Created,
    Waiting,
    NotReady,
    SetupFailed,
    Pulled,
    PullFailed,
    Started,
    HookFailed,
    Ready,
    ReadinessLost,
    ReadinessRegained,
    Exited,
    OomKilled,
    ProcessOomKilled,
    Terminating,
    Held,
    Deleted,
    CreationBlocked,
    JobEnded,
}

#[skip_serializing_none]
#[derive(Debug, Default, Serialize)]
pub struct Entry<'a> {
    pub time: String,
    pub transition: Kind,
    pub namespace: &'a str,
    pub pod: Option<&'a str>,
    uid: Option<&'a str>,
    pub node: Option<&'a str>,
    pub workload_type: &'a str,
    pub workload: &'a str,
    revision: Option<&'a str>,
    controller: Option<&'a str>,
    pub container: Option<&'a str>,
    container_type: Option<&'a str>,
    container_id: Option<String>,
    image: Option<&'a str>,
    registry: Option<&'a str>,
    result: Option<&'a str>,
    restart: Option<bool>,
    exit_code: Option<i32>,
    signal: Option<&'a str>,
    reason: Option<&'a str>,
    cause: Option<&'a str>,
    detail: Option<&'a str>,
    crash_streak: Option<u32>,
    hook: Option<&'a str>,
    finalizer: Option<&'a str>,
    outcome: Option<&'a str>,
    count: Option<u32>,
    memory_limit_bytes: Option<u64>,
    duration_seconds: Option<f64>,
    queue_seconds: Option<f64>,
    phase_seconds: Option<Phases>,
    grace_seconds: Option<i64>,
    shutdown_seconds: Option<f64>,
    #[serde(skip)]
    pub is_failure: bool,
}

#[derive(Debug, Serialize)]
struct Phases {
    scheduling: f64,
    init: f64,
    starting: f64,
    readiness: f64,
}

/// A count of 1 goes without saying.
fn repeats(count: u32) -> Option<u32> {
    (count > 1).then_some(count)
}

impl<'a> Entry<'a> {
    /// `None` for the transitions that only the metrics need.
    pub fn of(transition: &'a Transition) -> Option<Self> {
        let what = Self::of_change(&transition.change)?;
        let workload = &transition.pod.workload;
        let pod = real_pod(&transition.pod);
        let container = transition.container.as_deref();
        Some(Self {
            time: format!("{:.3}", transition.time),
            namespace: &workload.namespace,
            pod: pod.map(|pod| &*pod.name),
            uid: pod.map(|pod| &*pod.uid),
            node: transition.pod.node.as_deref().map(|node| node.as_str()),
            workload_type: &workload.kind,
            workload: &workload.name,
            revision: transition.pod.revision.as_deref(),
            container: container.map(|container| container.name.as_str()),
            container_type: container.map(|container| container.kind.as_str()),
            image: transition.image(),
            ..what
        })
    }

    /// Whether [`Entry::of`] would give one, at a fraction of its cost.
    pub fn exists_for(transition: &Transition) -> bool {
        Entry::of_change(&transition.change).is_some()
    }

    /// Whether [`Entry::of`] would give a failure, at a fraction of its cost.
    pub fn is_failure(transition: &Transition) -> bool {
        Entry::of_change(&transition.change).is_some_and(|entry| entry.is_failure)
    }

    fn of_change(change: &'a Change) -> Option<Self> {
        let entry = match change {
            Change::Created => Self::new(Kind::Created),
            Change::Waiting { reason } => Self {
                reason: Some(reason),
                is_failure: is_trouble(reason),
                ..Self::new(Kind::Waiting)
            },
            // The exit has said so already.
            Change::NotReady {
                reason: UnreadyReason::Crash,
                ..
            } => return None,
            Change::NotReady { reason, detail } => Self {
                detail: detail.as_deref(),
                ..Self::unready(Kind::NotReady, *reason)
            },
            Change::SetupFailed { step, count } => Self {
                reason: Some(step.as_str()),
                count: repeats(*count),
                ..Self::failure(Kind::SetupFailed)
            },
            Change::Pulled {
                pull,
                seconds,
                queued,
            } => Self {
                result: Some(pull.result()),
                duration_seconds: *seconds,
                queue_seconds: *queued,
                ..Self::pull(Kind::Pulled, pull)
            },
            Change::PullFailed { pull, reason } => Self {
                reason: Some(reason),
                is_failure: true,
                ..Self::pull(Kind::PullFailed, pull)
            },
            Change::Started { id, restart } => Self {
                container_id: id.as_ref().map(ToString::to_string),
                restart: Some(*restart),
                ..Self::new(Kind::Started)
            },
            Change::HookFailed { hook, count } => Self {
                hook: Some(hook.as_str()),
                count: repeats(*count),
                ..Self::failure(Kind::HookFailed)
            },
            Change::StartedUp {
                ready: true,
                phases,
            } => Self::ready(*phases),
            Change::ReadinessLost { reason, detail } => Self {
                detail: detail.as_deref(),
                is_failure: true,
                ..Self::unready(Kind::ReadinessLost, *reason)
            },
            Change::ReadinessRegained { seconds } => Self {
                duration_seconds: *seconds,
                ..Self::new(Kind::ReadinessRegained)
            },
            Change::Exited(exit) => Self::exit(Kind::Exited, exit),
            Change::OomKilled(exit) => Self::exit(Kind::OomKilled, exit),
            Change::ProcessesOomKilled {
                count,
                memory_limit,
                ..
            } => Self {
                count: repeats(*count),
                memory_limit_bytes: *memory_limit,
                ..Self::failure(Kind::ProcessOomKilled)
            },
            Change::Missed { runs, .. } => Self {
                cause: Some(Cause::Unknown.as_str()),
                count: Some(*runs),
                ..Self::new(Kind::Exited)
            },
            Change::Terminating { disruption, grace } => Self {
                reason: disruption.as_deref(),
                grace_seconds: Some(*grace),
                ..Self::new(Kind::Terminating)
            },
            Change::Held { finalizer } => Self {
                finalizer: Some(finalizer),
                ..Self::failure(Kind::Held)
            },
            Change::Deleted {
                seconds,
                shutdown,
                outcome,
            } => Self {
                duration_seconds: *seconds,
                shutdown_seconds: *shutdown,
                outcome: outcome.map(|outcome| outcome.as_str()),
                ..Self::new(Kind::Deleted)
            },
            Change::CreationBlocked {
                controller,
                reason,
                detail,
            } => Self {
                detail: detail.as_deref(),
                controller: Some(controller),
                reason: Some(reason.as_str()),
                ..Self::failure(Kind::CreationBlocked)
            },
            Change::JobEnded { job, outcome } => Self {
                controller: Some(job),
                outcome: Some(outcome.as_str()),
                is_failure: *outcome != JobOutcome::Succeeded,
                ..Self::new(Kind::JobEnded)
            },
            Change::StartedUp { .. }
            | Change::Explained { .. }
            | Change::Disrupted { .. }
            | Change::Ended { .. }
            | Change::Stopped { .. }
            | Change::NodeRebooted
            | Change::SampleDropped => return None,
        };
        Some(entry)
    }

    fn new(transition: Kind) -> Self {
        Self {
            transition,
            ..Self::default()
        }
    }

    fn failure(kind: Kind) -> Self {
        Self {
            is_failure: true,
            ..Self::new(kind)
        }
    }

    fn unready(kind: Kind, reason: UnreadyReason) -> Self {
        Self {
            reason: Some(reason.as_str()),
            is_failure: reason.is_trouble(),
            ..Self::new(kind)
        }
    }

    fn pull(kind: Kind, pull: &'a Pull) -> Self {
        Self {
            registry: Some(pull.registry()),
            count: repeats(pull.count),
            ..Self::new(kind)
        }
    }

    fn ready(phases: Option<[f64; 4]>) -> Self {
        Self {
            duration_seconds: phases.map(|phases| phases.iter().sum()),
            phase_seconds: phases.map(|[scheduling, init, starting, readiness]| Phases {
                scheduling,
                init,
                starting,
                readiness,
            }),
            ..Self::new(Kind::Ready)
        }
    }

    fn exit(kind: Kind, exit: &'a Exit) -> Self {
        Self {
            container_id: exit.id.as_ref().map(ToString::to_string),
            exit_code: exit.code,
            signal: exit.signal(),
            reason: exit.reason.as_deref(),
            cause: Some(exit.cause.as_str()),
            detail: exit.detail.map(ExitDetail::as_str),
            crash_streak: exit.streak,
            duration_seconds: exit.seconds,
            is_failure: exit.is_failure(),
            ..Self::new(kind)
        }
    }

    /// One line, with its end.
    pub fn json(&self) -> Vec<u8> {
        let mut line = serde_json::to_vec(self).expect("strings and numbers always serialize");
        line.push(b'\n');
        line
    }

    /// The time of day, in UTC.
    pub fn clock(&self) -> &str {
        self.time.get(11..19).unwrap_or_default()
    }

    /// The pod or, for what a controller did, its workload.
    pub fn subject(&self) -> String {
        match self.pod {
            Some(pod) => pod.to_owned(),
            None => format!("{}/{}", self.workload_type, self.workload),
        }
    }

    /// What a table has no column for, in words.
    pub fn details(&self) -> String {
        let mut parts = match self.transition {
            Kind::Exited | Kind::OomKilled => self.exit_details(),
            _ => self.other_details(),
        };
        if self.is_failure || self.transition == Kind::Created {
            parts.extend(self.revision.map(|revision| format!("revision {revision}")));
        }
        parts.extend(self.count.map(|count| format!("×{count}")));
        parts.join(", ")
    }

    fn exit_details(&self) -> Vec<String> {
        let mut parts = vec![exit_code(self.exit_code, self.signal)];
        if let Some(cause) = self.cause {
            parts.push(format!("cause {}", with_detail(cause, self.detail)));
        }
        parts.extend(timed("ran", self.duration_seconds));
        if let Some(streak @ 2..) = self.crash_streak {
            parts.push(format!("{streak} in a row"));
        }
        parts.extend(self.image.map(|image| format!("image {image}")));
        parts
    }

    fn other_details(&self) -> Vec<String> {
        let mut parts = Vec::new();
        parts.extend(self.reason.map(|reason| with_detail(reason, self.detail)));
        parts.extend(self.hook.map(String::from));
        let limit = self.memory_limit_bytes.map(mebibytes);
        parts.extend(limit.map(|limit| format!("memory limit {limit}")));
        parts.extend(self.finalizer.map(|name| format!("by finalizer {name}")));
        parts.extend(self.outcome.map(String::from));
        parts.extend(self.controller.map(String::from));
        if self.registry.is_some() || self.reason == Some(UnreadyReason::Image.as_str()) {
            parts.extend(self.image.map(String::from));
        }
        if self.result == Some("cached") {
            parts.push("cached".into());
        }
        if self.restart == Some(true) {
            parts.push("a restart".into());
        }
        parts.extend(timed("took", self.duration_seconds));
        if self.queue_seconds.is_some_and(|seconds| seconds > 0.0) {
            parts.extend(timed("queued", self.queue_seconds));
        }
        parts.extend(timed("grace", self.grace_seconds.map(|grace| grace as f64)));
        parts.extend(timed("containers stopped in", self.shutdown_seconds));
        parts
    }
}

fn timed(words: &str, seconds: Option<f64>) -> Option<String> {
    Some(format!("{words} {}", span(seconds?)))
}
