//! Which gauges the tracker's present state makes. They are made anew for every scrape.

use std::collections::HashSet;

use compact_str::ToCompactString;

use super::Metric;
use super::diagnosis_gauges::label_of;
use super::key::{Samples, Subject};
use crate::lifecycle::diagnosis::Diagnosis;
use crate::lifecycle::{
    ContainerInfo, Disruption, ExitDetail, FailedJob, JobCause, LastFailure, PodInfo, Progress,
    Reason, Record, Text, Time, Tracker, Unready,
};

/// A pod is named once it has had its reason this long, so that an ordinary rollout names none.
const SECONDS_BEFORE_NAMING: f64 = 30.0;

pub fn of_tracker(tracker: &Tracker, diagnosis: &Diagnosis, now: Time, samples: &mut impl Samples) {
    let mut pods = tracker.packed_pods();
    pods.retain(|pod| !tracker.is_blind_to(pod.namespace()));

    let mut with_ready_gauge = HashSet::new();
    for packed in pods.iter().filter(|pod| !pod.is_calm()) {
        let pod = packed.unpack();
        of_containers(&pod, diagnosis, now, samples);
        of_progress(&pod, now, samples);
        if let Some(unready) = diagnosis.why_unready(&pod) {
            of_readiness(&pod, &unready, now, samples);
            samples.add(Metric::Ready, Subject::pod(&pod.info), &[], 0.0);
            with_ready_gauge.insert(packed.workload());
        }
    }
    for verdict in &diagnosis.workloads {
        if !verdict.problems.is_empty() && !verdict.is_stale {
            samples.add(Metric::Ready, Subject::pod(&verdict.subject), &[], 0.0);
            with_ready_gauge.insert(&verdict.subject.workload);
        }
    }
    for pod in &pods {
        if pod.is_ready() && with_ready_gauge.contains(pod.workload()) {
            samples.add(Metric::Ready, Subject::pod(&pod.stand_in()), &[], 1.0);
        }
    }

    for (pod, container, crashes) in tracker.streaks_between_pods(now) {
        of_streak(pod, container, crashes, diagnosis, samples);
    }
    for failure in tracker.last_failures(now) {
        of_last_failure(failure, samples);
        of_memory_limit(failure, tracker, samples);
    }
    for kill in tracker.last_process_kills(now) {
        of_process_kill(kill, samples);
        of_memory_limit(kill, tracker, samples);
    }
    for blocked in tracker.blocked_controllers(now) {
        let subject = Subject::pod(&blocked.subject);
        let seconds = now.seconds_since(blocked.since).max(0.0);
        samples.add(
            Metric::CreationBlocked,
            subject,
            &[blocked.reason.as_str()],
            seconds,
        );
    }
    for (job, cause) in tracker.failed_jobs(now) {
        of_failed_job(job, cause, samples);
    }
    for disruption in tracker.last_disruptions(now) {
        of_disruption(&disruption, samples);
    }
}

fn of_failed_job(job: &FailedJob, cause: Option<JobCause>, samples: &mut impl Samples) {
    let subject = Subject::pod(&job.subject);
    let time = unix_seconds(job.time);
    samples.add(
        Metric::JobLastFailure,
        subject,
        &[job.outcome.as_str()],
        time,
    );
    let Some(cause) = cause else { return };
    let pod = Subject::pod(cause.pod);
    let code = cause.exit_code.map(|code| code.to_compact_string());
    let labels = [
        cause.cause,
        cause.by.unwrap_or_default(),
        cause.container.map_or("", |container| &container.name),
        code.as_deref().unwrap_or_default(),
        pod.pod,
        pod.node,
    ];
    samples.add(Metric::JobFailureInfo, subject, &labels, time);
}

fn of_disruption(disruption: &Disruption, samples: &mut impl Samples) {
    let subject = Subject::pod(disruption.pod);
    let by = disruption.by.unwrap_or_default();
    let labels = [disruption.reason, by, subject.pod, subject.node];
    samples.add(
        Metric::LastDisruption,
        subject,
        &labels,
        unix_seconds(disruption.time),
    );
}

fn of_containers(pod: &Record, diagnosis: &Diagnosis, now: Time, samples: &mut impl Samples) {
    let subject = Subject::pod(&pod.info);
    for (container, reason) in pod.waiting() {
        samples.add(
            Metric::Waiting,
            subject.with_container(container),
            &[reason],
            1.0,
        );
    }
    for (container, crashes) in pod.crash_streaks(now) {
        of_streak(&pod.info, container, crashes, diagnosis, samples);
    }
}

fn of_streak(
    pod: &PodInfo,
    container: &ContainerInfo,
    crashes: u32,
    diagnosis: &Diagnosis,
    samples: &mut impl Samples,
) {
    let subject = Subject::pod(pod).with_container(container);
    samples.add(Metric::CrashStreak, subject, &[], crashes.into());
    if let Some(problem) = diagnosis.problem(&pod.workload, Reason::Crash) {
        let labels = [label_of(&problem.shared_cause)];
        samples.add(Metric::ProblemCrashes, subject, &labels, crashes.into());
    }
}

fn of_progress(pod: &Record, now: Time, samples: &mut impl Samples) {
    let subject = Subject::pod(&pod.info);
    match pod.progress() {
        Some(Progress::Starting { phase, since }) => {
            let age = now.seconds_since(since);
            samples.add(Metric::StartupOldest, subject, &[phase.as_str()], age);
        }
        Some(Progress::Terminating { blocker, deadline }) => {
            let blocked_by = blocker.as_str();
            samples.add(Metric::Terminating, subject, &[blocked_by], 1.0);
            if now > deadline {
                let overdue = now.seconds_since(deadline);
                samples.add(Metric::TerminatingOverdue, subject, &[blocked_by], overdue);
                let finalizer = pod.finalizer().map_or("", Text::as_str);
                let labels = [blocked_by, subject.pod, subject.node, finalizer];
                samples.add(Metric::OverdueInfo, subject, &labels, overdue);
            }
        }
        None => {}
    }
}

fn of_readiness(pod: &Record, unready: &Unready, now: Time, samples: &mut impl Samples) {
    let subject = Subject::pod(&pod.info);
    let reason = unready.reason.as_str();
    samples.add(Metric::Unready, subject, &[reason], 1.0);
    let seconds = now.seconds_since(unready.since);
    if seconds >= SECONDS_BEFORE_NAMING {
        let detail = unready.detail().unwrap_or_default();
        let image = pod
            .container_to_look_at()
            .map_or("", |container| &container.image);
        let labels = [reason, subject.pod, subject.node, detail, image];
        samples.add(Metric::UnreadyOldest, subject, &labels, seconds);
    }
}

fn of_last_failure(failure: &LastFailure, samples: &mut impl Samples) {
    let subject = Subject::pod(&failure.pod).with_container(&failure.container);
    let code = failure
        .code
        .map_or("unknown".into(), |code| code.to_compact_string());
    let labels = [
        failure.cause.as_str(),
        &code,
        failure.detail.map_or("", ExitDetail::as_str),
        subject.pod,
        subject.node,
        subject.image,
    ];
    samples.add(
        Metric::LastFailure,
        subject,
        &labels,
        unix_seconds(failure.time),
    );
}

fn of_process_kill(kill: &LastFailure, samples: &mut impl Samples) {
    let subject = Subject::pod(&kill.pod).with_container(&kill.container);
    let labels = [subject.pod, subject.node, subject.image];
    let time = unix_seconds(kill.time);
    samples.add(Metric::LastProcessOomKill, subject, &labels, time);
}

fn of_memory_limit(failure: &LastFailure, tracker: &Tracker, samples: &mut impl Samples) {
    if let Some(limit) = tracker.latest_memory_limit(failure) {
        let subject = Subject::pod(&failure.pod).with_container(&failure.container);
        samples.add(Metric::OomMemoryLimit, subject, &[], limit as f64);
    }
}

pub(super) fn unix_seconds(time: Time) -> f64 {
    (time.millis() / 1000) as f64
}
