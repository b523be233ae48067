//! The gauges that carry the diagnosis, which the alerts compare with their thresholds.

use std::sync::Arc;

use compact_str::ToCompactString;

use super::Metric;
use super::key::{Samples, Subject};
use crate::lifecycle::diagnosis::{Diagnosis, Finding, Problem, Verdict};
use crate::lifecycle::{Reason, SharedCause, SharedKind, Workload};

pub fn of_diagnosis(diagnosis: &Diagnosis, samples: &mut impl Samples) {
    for verdict in &diagnosis.workloads {
        of_verdict(verdict, samples);
    }

    let no_workload = Arc::new(Workload::none());
    let cluster = Subject::workload(&no_workload);
    for trouble in &diagnosis.shared_causes {
        let labels = [trouble.cause.kind.as_str(), &trouble.cause.subject];
        let workloads = trouble.workloads as f64;
        samples.add(Metric::SharedCauseWorkloads, cluster, &labels, workloads);
        let lasting = trouble.lasting_workloads as f64;
        samples.add(Metric::SharedCauseLasting, cluster, &labels, lasting);
        let waves = trouble.waves.into();
        samples.add(Metric::SharedCauseWaves, cluster, &labels, waves);
        if let Some(seconds) = trouble.down_seconds {
            samples.add(Metric::SharedCauseDown, cluster, &labels, seconds);
        }
    }
    for (node, seconds) in &diagnosis.lost_nodes {
        samples.add(Metric::NodeLost, Subject { node, ..cluster }, &[], *seconds);
    }
}

fn of_verdict(verdict: &Verdict, samples: &mut impl Samples) {
    let subject = Subject::pod(&verdict.subject);
    for problem in &verdict.problems {
        let labels = [
            problem.severity.as_str(),
            problem.reason.as_str(),
            label_of(&problem.shared_cause),
        ];
        samples.add(Metric::Problem, subject, &labels, problem.seconds);
        if let Some(finding) = verdict.worst_finding(problem) {
            of_worst(subject, problem, finding, samples);
        }
    }
    if let Some(down) = &verdict.down {
        let labels = [label_of(&down.shared_cause)];
        samples.add(Metric::Down, subject, &labels, down.seconds);
    }
    if !verdict.problems.is_empty() {
        let wanted = verdict.expected_pods as f64;
        samples.add(Metric::WantedPods, subject, &[], wanted);
    }
}

fn of_worst(subject: Subject, problem: &Problem, finding: &Finding, samples: &mut impl Samples) {
    let pod = finding.pod.as_deref().map(Subject::pod);
    let container = finding.container.as_deref();
    let exit_code = match finding.exit_code {
        Some(code) => code.to_compact_string(),
        None if finding.cause.is_some() && container.is_some() => "unknown".into(),
        None => "".into(),
    };
    let (detail, blocked_by) = match problem.reason {
        Reason::Terminating => (finding.finalizer.as_deref(), finding.detail.as_deref()),
        _ => (finding.detail.as_deref(), None),
    };
    let shared_cause = problem.shared_cause.as_ref();
    let registry = shared_cause.filter(|cause| cause.kind == SharedKind::Registry);
    let labels = [
        problem.severity.as_str(),
        problem.reason.as_str(),
        label_of(&problem.shared_cause),
        pod.map_or("", |pod| pod.pod),
        pod.map_or("", |pod| pod.node),
        container.map_or("", |container| &container.name),
        container.map_or("", |container| &container.image),
        detail.unwrap_or_default(),
        &exit_code,
        finding.cause.unwrap_or_default(),
        finding.by.as_deref().unwrap_or_default(),
        finding.phase.map_or("", |phase| phase.as_str()),
        blocked_by.unwrap_or_default(),
        registry.map_or("", |cause| &cause.subject),
    ];
    samples.add(Metric::ProblemDetail, subject, &labels, problem.seconds);
}

pub fn label_of(shared_cause: &Option<SharedCause>) -> &'static str {
    shared_cause
        .as_ref()
        .map_or("", |cause| cause.kind.as_str())
}
