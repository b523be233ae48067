//! Which counters and histograms a transition adds to.

use compact_str::ToCompactString;

use super::Metric;
use super::key::{Samples, Subject};
use crate::lifecycle::{Cause, Change, StartupPhase, Transition};

pub fn of_transition(transition: &Transition, samples: &mut impl Samples) {
    let subject = Subject {
        container: transition.container.as_deref(),
        image: transition.image().unwrap_or_default(),
        ..Subject::pod(&transition.pod)
    };
    let mut add = |metric, values: &[&str], amount| samples.add(metric, subject, values, amount);
    match &transition.change {
        Change::Created => add(Metric::Creations, &[], 1.0),
        Change::Started { restart, .. } => {
            add(Metric::Starts, &[], 1.0);
            if *restart {
                add(Metric::Restarts, &[], 1.0);
            }
        }
        Change::Exited(exit) => {
            let code = exit
                .code
                .map_or("unknown".into(), |code| code.to_compact_string());
            add(Metric::Exits, &[&code, exit.cause.as_str()], 1.0);
            if exit.failed_restart {
                add(Metric::Restarts, &[], 1.0);
            }
            if exit.cause == Cause::Oom {
                add(Metric::OomKills, &[], 1.0);
                add(Metric::NodeFailures, &["oom"], 1.0);
            } else if exit.cause.is_failure() {
                add(Metric::NodeFailures, &["exit"], 1.0);
            }
            if let Some(seconds) = exit.seconds {
                add(Metric::RunDuration, &[], seconds);
            }
        }
        Change::Missed { runs, restarts } => {
            let runs = f64::from(*runs);
            add(Metric::Starts, &[], runs);
            if *restarts > 0 {
                add(Metric::Restarts, &[], f64::from(*restarts));
            }
            add(Metric::Exits, &["unknown", Cause::Unknown.as_str()], runs);
        }
        Change::OomKilled(_) => {
            add(Metric::OomKills, &[], 1.0);
            add(Metric::NodeFailures, &["oom"], 1.0);
        }
        Change::ProcessesOomKilled { count, .. } => {
            add(Metric::ProcessOomKills, &[], f64::from(*count))
        }
        Change::ReadinessLost { reason, .. } => {
            add(Metric::ReadinessLosses, &[reason.as_str()], 1.0)
        }
        Change::ReadinessRegained {
            seconds: Some(seconds),
        } => add(Metric::UnreadyDuration, &[], *seconds),
        Change::SetupFailed { step, count } => {
            add(Metric::NodeFailures, &[step.as_str()], f64::from(*count))
        }
        Change::HookFailed { hook, count } => {
            add(Metric::HookFailures, &[hook.as_str()], f64::from(*count))
        }
        Change::JobEnded { outcome, .. } => add(Metric::JobOutcomes, &[outcome.as_str()], 1.0),
        Change::StartedUp {
            phases: Some(phases),
            ..
        } => {
            add(Metric::StartupDuration, &[], phases.iter().sum());
            for (phase, seconds) in StartupPhase::ALL.iter().zip(phases) {
                add(Metric::StartupPhases, &[phase.as_str()], *seconds);
            }
        }
        Change::Pulled {
            pull,
            seconds,
            queued,
        } => {
            let registry = pull.registry();
            add(Metric::Pulls, &[registry, pull.result()], pull.count.into());
            if let Some(seconds) = seconds {
                add(Metric::PullDuration, &[registry], *seconds);
            }
            if let Some(queued) = queued {
                add(Metric::PullQueueDuration, &[registry], *queued);
            }
        }
        Change::PullFailed { pull, reason } => {
            let count = pull.count.into();
            add(Metric::PullFailures, &[pull.registry(), reason], count);
            add(Metric::NodeFailures, &["pull"], count);
        }
        Change::NodeRebooted => add(Metric::NodeReboots, &[], 1.0),
        Change::Disrupted { reason, is_early } => {
            add(Metric::Disruptions, &[reason], 1.0);
            if *is_early {
                add(Metric::EarlyDisruptions, &[], 1.0);
            }
        }
        Change::Ended { outcome } => add(Metric::Outcomes, &[outcome.as_str()], 1.0),
        Change::Stopped { seconds } => add(Metric::ShutdownDuration, &[], *seconds),
        Change::Deleted { seconds, .. } => {
            add(Metric::Deletions, &[], 1.0);
            if let Some(seconds) = seconds {
                add(Metric::TerminatingDuration, &[], *seconds);
            }
        }
        Change::StartedUp { .. }
        | Change::ReadinessRegained { .. }
        | Change::NotReady { .. }
        | Change::Explained { .. }
        | Change::Held { .. }
        | Change::CreationBlocked { .. }
        | Change::Waiting { .. }
        | Change::Terminating { .. }
        | Change::SampleDropped => {}
    }
}
