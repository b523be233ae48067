//! Lists every selected pod, the healthy ones too.

use std::collections::HashMap;
use std::hash::Hash;

use serde::Serialize;
use serde_with::skip_serializing_none;

use super::{Problem, Situation};
use crate::lifecycle::diagnosis::{Finding, Verdict};
use crate::lifecycle::{Outcome, PackedRecord, Reason, Severity, Time};
use crate::report::Selection;
use crate::report::words::{age, exit_code};

/// A pod's place in the list. Only those that are shown need to be described.
pub struct Listed<'a> {
    name: &'a str,
    pod: &'a PackedRecord,
    finding: Option<(&'a Verdict, &'a Finding)>,
}

#[skip_serializing_none]
#[derive(Serialize)]
pub struct Pod<'a> {
    /// The severity of its problem, or else `starting`, `terminating`, `ready`, or how it ended.
    pub state: &'static str,
    pub reason: Option<Reason>,
    pub namespace: &'a str,
    pub workload_type: &'a str,
    pub workload: &'a str,
    pub pod: &'a str,
    pub node: Option<&'a str>,
    pub revision: Option<&'a str>,
    pub restarts: u32,
    pub age_seconds: Option<u64>,
    /// What is wrong with it or, if nothing is, how it last failed.
    #[serde(skip)]
    pub remark: String,
}

impl Situation {
    /// The worst first, and last those that have finished.
    pub fn list_pods(&self, selection: &Selection) -> Vec<Listed<'_>> {
        let mut findings = HashMap::new();
        for (verdict, finding) in self.findings(selection) {
            if let Some(pod) = finding.present_pod() {
                findings.insert((pod.namespace(), &*pod.name), (verdict, finding));
            }
        }
        let mut list = Vec::new();
        for pod in self.selected_pods(selection) {
            let name = pod.name();
            let finding = findings.get(&(pod.namespace(), name)).copied();
            list.push(Listed { name, pod, finding });
        }
        list.sort_unstable_by_key(|listed| {
            let severity = listed.finding.map(|(_, finding)| finding.severity);
            let has_finished = severity.is_none() && !listed.pod.is_ready();
            let state = (has_finished, severity.is_none(), severity);
            (state, listed.pod.workload(), listed.name)
        });
        list
    }
}

impl<'a> Listed<'a> {
    pub fn identity(&self) -> impl Hash {
        (self.pod.namespace(), self.name)
    }

    pub fn describe(&self, now: Time) -> Pod<'a> {
        let record = self.pod.unpack();
        let workload = self.pod.workload();
        let finding = self.finding.map(|(_, finding)| finding);
        let trouble = finding.filter(|finding| finding.severity != Severity::Underway);
        let state = match finding {
            Some(finding) if trouble.is_some() => finding.severity.as_str(),
            Some(finding) if finding.reason == Reason::Terminating => "terminating",
            Some(_) => "starting",
            None if record.is_ready() => "ready",
            None => record.outcome().map_or("finished", Outcome::as_str),
        };
        let last_failure = || {
            let exits = record.recent_exits();
            let failures = exits.filter(|(_, exit)| exit.cause.is_failure());
            let (container, exit) = failures.max_by_key(|(_, exit)| exit.finished)?;
            Some(format!(
                "{} last failed {} ago: {}, cause {}",
                container.name,
                age(now.seconds_since(exit.finished?)),
                exit_code(exit.code, None),
                exit.cause.as_str(),
            ))
        };
        let why = |(verdict, finding)| Problem::new(verdict, finding, now).why();
        let remark = self.finding.map(why).or_else(last_failure);
        Pod {
            state,
            reason: trouble.map(|finding| finding.reason),
            namespace: &workload.namespace,
            workload_type: &workload.kind,
            workload: &workload.name,
            pod: self.name,
            node: self.pod.node().map(|node| node.as_str()),
            revision: self.pod.revision().map(|hash| hash.as_str()),
            restarts: record.restarts(),
            age_seconds: record.created().map(|time| now.seconds_since(time) as u64),
            remark: remark.unwrap_or_default(),
        }
    }
}
