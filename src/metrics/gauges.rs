//! Which gauges the tracker's present state makes. They are made anew for every scrape.

use std::sync::Arc;

use super::Metric;
use super::key::{Samples, Subject};
use crate::lifecycle::{Progress, Record, Time, Tracker};

/// `pods` is [`Tracker::pods`].
pub fn of_tracker(tracker: &Tracker, pods: &[Arc<Record>], now: Time, samples: &mut impl Samples) {
    for pod in pods {
        if !tracker.is_blind_to(pod) {
            of_pod(pod, now, samples);
        }
    }
}

fn of_pod(pod: &Record, now: Time, samples: &mut impl Samples) {
    let subject = Subject::pod(&pod.info);
    for (container, reason) in pod.waiting() {
        let subject = subject.with_container(container);
        samples.add(Metric::Waiting, subject, &[reason], 1.0);
    }
    match pod.progress() {
        Some(Progress::Starting { phase, created }) => {
            let age = now.seconds_since(created);
            samples.add(Metric::StartupOldest, subject, &[phase.as_str()], age);
        }
        Some(Progress::Terminating { blocker, deadline }) => {
            let blocked_by = blocker.as_str();
            samples.add(Metric::Terminating, subject, &[blocked_by], 1.0);
            if now > deadline {
                let overdue = now.seconds_since(deadline);
                samples.add(Metric::TerminatingOverdue, subject, &[blocked_by], overdue);
            }
        }
        None => {}
    }
}
