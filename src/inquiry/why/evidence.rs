//! What a pod, a controller or a node says about itself, in its status and in its Events.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::changes::describe_probe;
use crate::inquiry::json::Json;
use crate::inquiry::redaction::Redactor;
use crate::lifecycle::{OomReport, Time};
use crate::report::words::{age, counted, printable};

const EVENTS_SHOWN: usize = 3;
const MESSAGE_LINES: usize = 6;

#[skip_serializing_none]
#[derive(Debug, Default, Serialize)]
pub struct Evidence {
    /// Such as `pod/web-0`.
    pub from: String,
    pub container: Option<String>,
    pub node: Option<String>,
    pub revision: Option<String>,
    pub facts: Vec<Fact>,
    pub log: Option<Log>,
    /// The Job that a pod belongs to.
    #[serde(skip)]
    pub job: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Fact {
    /// Such as `exit`, `message`, `memory limit`, `scheduler`, or an Event's reason.
    pub about: String,
    pub text: String,
}

#[derive(Debug, Serialize)]
pub struct Log {
    /// Whether the lines are those of the run that failed, or else of the latest.
    pub is_of_failed_run: bool,
    /// Whether kubectl needs `--previous` to show them.
    #[serde(skip)]
    pub is_previous: bool,
    pub lines: Vec<String>,
}

/// Gathers facts, each through the redactor.
pub struct Facts<'a> {
    pub list: Vec<Fact>,
    redactor: &'a Redactor,
    now: Time,
    /// What ended before this is left out.
    start: Time,
}

/// The two runs of a container whose log the kubelet gives.
#[derive(Clone, Copy, PartialEq)]
pub enum Run {
    Latest,
    Previous,
}

/// One container of a pod, with its status.
pub struct Container<'a> {
    pub name: &'a str,
    spec: &'a Value,
    status: &'a Value,
}

impl<'a> Container<'a> {
    /// The named one or else, of those that are not ready, the first that has begun.
    pub fn at_fault(pod: &'a Value, name: Option<&str>) -> Option<Self> {
        let mut all = Vec::new();
        for (specs, statuses) in [
            ("initContainers", "initContainerStatuses"),
            ("containers", "containerStatuses"),
        ] {
            for spec in pod["spec"][specs].items() {
                let name = spec["name"].text();
                let status = pod["status"][statuses].named(name).unwrap_or(&Value::Null);
                all.push(Self { name, spec, status });
            }
        }
        let is_unready =
            |it: &Self| it.status.is_object() && it.status["ready"] != true && !it.has_completed();
        let place = match name {
            Some(name) => all.iter().position(|it| it.name == name),
            None => all.iter().position(is_unready),
        };
        Some(all.swap_remove(place?))
    }

    fn has_completed(&self) -> bool {
        self.status["state"]["terminated"]["exitCode"] == 0
    }

    /// How its latest run that ended did so, and which run that is.
    pub fn last_exit(&self, start: Time) -> Option<(&'a Value, Run)> {
        let (state, last) = (&self.status["state"], &self.status["lastState"]);
        let latest = state.get("terminated").map(|exit| (exit, Run::Latest));
        let previous = last.get("terminated").map(|exit| (exit, Run::Previous));
        let (exit, run) = latest.or(previous)?;
        let is_over = state["running"].is_object()
            && exit["finishedAt"].time().is_some_and(|time| time < start);
        (!is_over).then_some((exit, run))
    }

    pub fn has_run(&self) -> bool {
        self.status["state"]["running"].is_object() || self.last_exit(Time::MIN).is_some()
    }
}

impl<'a> Facts<'a> {
    pub fn new(redactor: &'a Redactor, start: Time, now: Time) -> Self {
        Self {
            list: Vec::new(),
            redactor,
            now,
            start,
        }
    }

    /// Says nothing twice: a status and an Event often have the same words.
    fn quote(&mut self, about: &str, text: &str, remark: &str) {
        let text = self.redactor.line(text);
        let words = text.trim_start_matches("Error: ");
        let repeats = |it: &Fact| {
            it.text.contains(words) || (it.about == "waiting" && words.ends_with(&it.text))
        };
        let is_known = self.list.iter().any(repeats);
        if !text.is_empty() && !is_known {
            self.state(about, text + remark);
        }
    }

    /// For our own words around numbers and fixed reasons, which no variable's value should garble.
    fn state(&mut self, about: &str, text: String) {
        let plain = Redactor::default();
        self.list.push(Fact {
            about: plain.line(about),
            text: printable(&text),
        });
    }

    fn ago(&self, time: Option<Time>) -> Option<String> {
        Some(format!("{} ago", age(self.now.seconds_since(time?))))
    }

    pub fn add_pod(&mut self, pod: &Value) {
        let status = &pod["status"];
        let reason = status["reason"].as_str().unwrap_or("pod");
        self.quote(reason, status["message"].text(), "");
        let scheduled = pod.condition("PodScheduled");
        if scheduled["status"] == "False" {
            self.quote("scheduler", scheduled["message"].text(), "");
            self.add_requests(pod);
        }
        let disruption = pod.condition("DisruptionTarget");
        if disruption["status"] == "True" {
            self.quote("disruption", disruption["message"].text(), "");
        }
        for gate in pod["spec"]["readinessGates"].items() {
            let name = gate["conditionType"].text();
            let condition = pod.condition(name);
            if condition["status"] != "True" {
                let message = condition["message"].as_str().unwrap_or("not met");
                self.quote("gate", &format!("{name}: {message}"), "");
            }
        }
    }

    fn add_requests(&mut self, pod: &Value) {
        let mut requests = Vec::new();
        for container in pod["spec"]["containers"].items() {
            for (resource, amount) in container["resources"]["requests"].entries() {
                let name = container["name"].text();
                requests.push(format!("{resource} {} for {name}", amount.text()));
            }
        }
        self.quote("requests", &requests.join(", "), "");
    }

    pub fn add_container(&mut self, container: &Container) {
        let waiting = &container.status["state"]["waiting"];
        if waiting["reason"] != "CrashLoopBackOff" {
            self.quote("waiting", waiting["message"].text(), "");
        }
        if let Some((exit, _)) = container.last_exit(self.start) {
            self.add_exit(exit, container);
        }
        let started = container.status["state"]["running"]["startedAt"].time();
        if let Some(started) = started.filter(|_| container.status["ready"] != true) {
            let so_far = age(self.now.seconds_since(started));
            self.state("running", format!("for {so_far}, and not ready"));
            let is_starting_up = container.status["started"] == false;
            self.add_probe(
                container,
                if is_starting_up {
                    "startup"
                } else {
                    "readiness"
                },
            );
        }
    }

    fn add_probe(&mut self, container: &Container, kind: &str) {
        let field = format!("{kind}Probe");
        if let Some(settings) = container.spec.get(&field) {
            self.quote(&field, &describe_probe(settings), "");
        }
    }

    fn add_exit(&mut self, exit: &Value, container: &Container) {
        let (started, finished) = (exit["startedAt"].time(), exit["finishedAt"].time());
        let code = exit["exitCode"].as_i64().unwrap_or_default();
        let reason = Redactor::default().line(exit["reason"].as_str().unwrap_or("no reason"));
        let restarts = container.status["restartCount"]
            .as_u64()
            .filter(|it| *it > 0);
        let parts = [
            Some(format!("code {code} ({reason})")),
            self.ago(finished),
            Time::duration(started, finished)
                .map(|seconds| format!("after a run of {}", age(seconds))),
            restarts.map(|count| counted(count as usize, "restart")),
        ];
        self.state(
            "exit",
            parts.into_iter().flatten().collect::<Vec<_>>().join(", "),
        );
        // A runtime can miss an OOM kill, and report only the signal.
        if reason == "OOMKilled" || code == 137 {
            let limit = container.spec["resources"]["limits"]["memory"].as_str();
            let limit = limit.unwrap_or("none for this container");
            self.state("memory limit", Redactor::default().line(limit));
        }
        for line in self
            .redactor
            .last_lines(exit["message"].text(), MESSAGE_LINES)
        {
            self.state("message", line);
        }
    }

    /// The latest Warning of each kind. A probe's failure comes with how the probe is set up.
    pub fn add_events(&mut self, events: &[Value], container: Option<&Container>) {
        let mut events: Vec<_> = events.iter().filter(|it| it["type"] == "Warning").collect();
        events.retain(|event| last_seen(event).is_none_or(|time| time >= self.start));
        events.sort_by_key(|event| std::cmp::Reverse(last_seen(event)));
        let mut kinds = HashSet::new();
        for event in events {
            let (reason, message) = (event["reason"].text(), event["message"].text());
            let part = event["involvedObject"]["fieldPath"].text();
            let own = container.filter(|it| part.ends_with(&format!("{{{}}}", it.name)));
            let is_of_another = !part.is_empty() && container.is_some() && own.is_none();
            let probe = message.split(' ').next().filter(|_| reason == "Unhealthy");
            if is_of_another || says_nothing(reason, message) || kinds.len() == EVENTS_SHOWN {
                continue;
            }
            // The scheduler's latest words are in the pod's status, and the earlier ones are outdated.
            if reason == "FailedScheduling" || !kinds.insert((reason, probe)) {
                continue;
            }
            let count = event["series"]["count"]
                .as_u64()
                .or(event["count"].as_u64());
            // The node agent's message has its count.
            let times = count
                .filter(|it| *it > 1 && reason != OomReport::REASON)
                .map(|it| format!("{it} times, last "));
            let remark = self.ago(last_seen(event));
            let remark = remark.map(|ago| format!(" ({}{ago})", times.unwrap_or_default()));
            let about = if probe.is_some() { "probe" } else { reason };
            self.quote(about, message, &remark.unwrap_or_default());
            if let Some((probe, container)) = probe.zip(own) {
                self.add_probe(container, &probe.to_lowercase());
            }
        }
    }

    pub fn add_controller(&mut self, controller: &Value) {
        for (field, words) in [("paused", "it is paused"), ("suspend", "it is suspended")] {
            if controller["spec"][field] == true {
                self.state("spec", words.into());
            }
        }
        if controller["spec"]["replicas"] == 0 {
            self.state("spec", "it is scaled to 0".into());
        }
        for (kind, bad) in [
            ("ReplicaFailure", "True"),
            ("Failed", "True"),
            ("InvalidSpec", "True"),
            ("Progressing", "False"),
        ] {
            let condition = controller.condition(kind);
            if condition["status"] == bad {
                let reason = condition["reason"].as_str().unwrap_or(kind);
                self.quote(reason, condition["message"].text(), "");
            }
        }
    }

    /// With `is_asked_for`, also that it is Ready.
    pub fn add_node(&mut self, node: &Value, is_asked_for: bool) {
        let ready = node.condition("Ready");
        for condition in node["status"]["conditions"].items() {
            let is_news = match condition["type"].text() {
                "Ready" => is_asked_for || ready["status"] != "True",
                _ => condition["status"] == "True",
            };
            if is_news {
                let since = self.ago(condition["lastTransitionTime"].time());
                let since = since.map(|ago| format!(" (since {ago})"));
                let text = format!(
                    "{}: {}",
                    condition["status"].text(),
                    condition["message"].text()
                );
                self.quote(condition["type"].text(), &text, &since.unwrap_or_default());
            }
        }
        if is_asked_for {
            let taints = node["spec"]["taints"].items().iter();
            let taints = taints.map(|it| format!("{}:{}", it["key"].text(), it["effect"].text()));
            self.quote("taints", &taints.collect::<Vec<_>>().join(", "), "");
        }
    }
}

fn last_seen(event: &Value) -> Option<Time> {
    let times = [
        &event["series"]["lastObservedTime"],
        &event["lastTimestamp"],
        &event["eventTime"],
    ];
    times.into_iter().find_map(Json::time)
}

/// Notes of a retry or of a manual run, which would push out the words of the failure itself.
fn says_nothing(reason: &str, message: &str) -> bool {
    matches!(reason, "BackOff" | "UnexpectedJob")
        || matches!(message, "Error: ErrImagePull" | "Error: ImagePullBackOff")
}
