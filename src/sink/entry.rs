//! A transition as people and scripts get it. The JSON field names are a public contract.

use serde::Serialize;

use super::span;
use crate::lifecycle::{Cause, Change, Exit, Transition, is_trouble};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Created,
    Waiting,
    Pulled,
    PullFailed,
    Started,
    Ready,
    Exited,
    OomKilled,
    Terminating,
    Deleted,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Entry<'a> {
    pub time: String,
    pub transition: Kind,
    pub namespace: &'a str,
    pub pod: &'a str,
    uid: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<&'a str>,
    workload_type: &'a str,
    workload: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    container_type: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    container_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    image: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    registry: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    restart: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signal: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outcome: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    queue_seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    phase_seconds: Option<Phases>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grace_seconds: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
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

impl<'a> Entry<'a> {
    /// `None` for the transitions that only the metrics need.
    pub fn of(transition: &'a Transition) -> Option<Self> {
        let (pod, container) = (&*transition.pod, transition.container.as_deref());
        let mut entry = Self::what(&transition.change)?;
        entry.time = format!("{:.3}", transition.time);
        (entry.namespace, entry.pod, entry.uid) = (pod.namespace(), &pod.name, &pod.uid);
        entry.node = pod.node.as_deref().map(|node| node.as_str());
        (entry.workload_type, entry.workload) = (&pod.workload.kind, &pod.workload.name);
        entry.container = container.map(|container| container.name.as_str());
        entry.container_type = container.map(|container| container.kind.as_str());
        entry.image = transition.image();
        Some(entry)
    }

    fn what(change: &'a Change) -> Option<Self> {
        let kind = |transition| Self {
            transition,
            ..Self::default()
        };
        let exited = |transition, exit: &'a Exit| Self {
            container_id: exit.id.as_ref().map(ToString::to_string),
            exit_code: exit.code,
            signal: exit.signal(),
            reason: exit.reason.as_deref(),
            cause: Some(exit.cause.as_str()),
            duration_seconds: exit.seconds,
            is_failure: exit.cause.is_failure(),
            ..kind(transition)
        };
        Some(match change {
            Change::Created => kind(Kind::Created),
            Change::Waiting { reason } => Self {
                reason: Some(reason),
                is_failure: is_trouble(reason),
                ..kind(Kind::Waiting)
            },
            Change::Started { id, restart } => Self {
                container_id: id.as_ref().map(ToString::to_string),
                restart: Some(*restart),
                ..kind(Kind::Started)
            },
            Change::Exited(exit) => exited(Kind::Exited, exit),
            Change::OomKilled(exit) => exited(Kind::OomKilled, exit),
            Change::Missed { runs, .. } => Self {
                cause: Some(Cause::Unknown.as_str()),
                count: Some(*runs),
                ..kind(Kind::Exited)
            },
            Change::StartedUp {
                ready: true,
                phases,
            } => Self {
                duration_seconds: phases.map(|phases| phases.iter().sum()),
                phase_seconds: phases.map(|[scheduling, init, starting, readiness]| Phases {
                    scheduling,
                    init,
                    starting,
                    readiness,
                }),
                ..kind(Kind::Ready)
            },
            Change::Pulled {
                pull,
                seconds,
                queued,
            } => Self {
                registry: Some(pull.registry()),
                result: Some(pull.result()),
                count: (pull.count > 1).then_some(pull.count),
                duration_seconds: *seconds,
                queue_seconds: *queued,
                ..kind(Kind::Pulled)
            },
            Change::PullFailed { pull, reason } => Self {
                registry: Some(pull.registry()),
                reason: Some(reason),
                count: (pull.count > 1).then_some(pull.count),
                is_failure: true,
                ..kind(Kind::PullFailed)
            },
            Change::Terminating { disruption, grace } => Self {
                reason: disruption.as_deref(),
                grace_seconds: Some(*grace),
                ..kind(Kind::Terminating)
            },
            Change::Deleted {
                seconds,
                shutdown,
                outcome,
            } => Self {
                duration_seconds: *seconds,
                shutdown_seconds: *shutdown,
                outcome: outcome.map(|outcome| outcome.as_str()),
                ..kind(Kind::Deleted)
            },
            Change::StartedUp { .. }
            | Change::Disrupted { .. }
            | Change::Ended { .. }
            | Change::Stopped { .. }
            | Change::SampleDropped => return None,
            _ => {
                return None;
            }
        })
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

    /// What a table has no column for, in words.
    pub fn details(&self) -> String {
        let is_exit = matches!(self.transition, Kind::Exited | Kind::OomKilled);
        let is_pull = self.registry.is_some();
        let code = match (self.exit_code, self.signal) {
            (Some(code), Some(signal)) => format!("code {code} ({signal})"),
            (Some(code), None) => format!("code {code}"),
            (None, _) => "code unknown".into(),
        };
        let timed = |words, seconds: Option<f64>| {
            seconds.map(|seconds| format!("{words} {}", span(seconds)))
        };
        let parts = [
            is_exit.then_some(code),
            self.cause.map(|cause| format!("cause {cause}")),
            self.reason.filter(|_| !is_exit).map(String::from),
            self.image.filter(|_| is_pull).map(String::from),
            self.result
                .filter(|result| *result == "cached")
                .map(String::from),
            self.restart
                .filter(|restart| *restart)
                .map(|_| "a restart".into()),
            self.outcome.map(String::from),
            timed(if is_exit { "ran" } else { "took" }, self.duration_seconds),
            timed(
                "queued",
                self.queue_seconds.filter(|seconds| *seconds > 0.0),
            ),
            timed("grace", self.grace_seconds.map(|seconds| seconds as f64)),
            timed("containers stopped in", self.shutdown_seconds),
            self.count.map(|count| format!("×{count}")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
