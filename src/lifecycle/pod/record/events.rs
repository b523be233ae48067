//! What a record learns from its pod's Events.

use super::Record;
use crate::lifecycle::model::{Emitter, Fact, Kill, PodEvent};
use crate::lifecycle::pod::container::{ContainerRecord, ProbeFailure};
use crate::lifecycle::pod::obstacles::SetupFailure;
use crate::lifecycle::pod::readiness::Readiness;
use crate::lifecycle::pod::signs::Parts;

impl Record {
    /// Whether an Event that counts nothing could teach anything.
    pub(in crate::lifecycle) fn is_waiting(&self) -> bool {
        matches!(self.readiness, Readiness::Unseen | Readiness::Unready(_))
    }

    /// Whether it cannot mount a Secret or a ConfigMap, since that is missing.
    pub(in crate::lifecycle) fn lacks_object_to_mount(&self) -> bool {
        let failure = self.setup.as_ref().and_then(|setup| setup.failure());
        failure.is_some_and(|failure| failure.lacks_object)
    }

    /// Notes what an Event says about exits, and about why the pod waits.
    pub(in crate::lifecycle) fn note(&mut self, event: &PodEvent, emit: &mut Emitter) {
        let last = event.last.unwrap_or(emit.arrival.time);
        let first = event.first.unwrap_or(last);
        let is_waiting = self.is_waiting();
        let position = event
            .container
            .as_ref()
            .and_then(|name| self.position(0, name));
        let container = position.map(|position| &mut self.containers[position]);
        match event.fact {
            Fact::Evicted(resource) => {
                if let Some(stop) = self.ending.note_eviction(resource, first, last) {
                    for container in &mut self.containers {
                        container.runs.note_stop(stop, emit);
                    }
                }
            }
            Fact::Killing(Kill::Sandbox) => {
                // A run that starts in the same second is already in the new sandbox.
                let just_before = last.plus_millis(-1);
                for container in &mut self.containers {
                    container.runs.note_kill(Kill::Sandbox, just_before, emit);
                }
            }
            Fact::Killing(kill) => {
                if let Some(container) = container {
                    container.runs.note_kill(kill, last, emit);
                }
            }
            Fact::ProcessesOomKilled(ref report) => {
                if let Some(container) = container {
                    container.runs.note_oom_kills(report, emit);
                }
            }
            Fact::PullFailed { reason, .. } => {
                if let Some(obstacles) = container.and_then(ContainerRecord::obstacles_mut) {
                    obstacles.note_pull_failure(reason, last);
                }
            }
            Fact::CreationFailed => {
                if let Some(obstacles) = container.and_then(ContainerRecord::obstacles_mut) {
                    obstacles.note_creation_failure(event.detail.as_ref(), last);
                }
            }
            Fact::ReadinessProbeFailed | Fact::StartupProbeFailed => {
                if let Some((container, detail)) = container.zip(event.detail.clone()) {
                    container.note_probe_failure(ProbeFailure { detail, time: last });
                }
            }
            // An image volume is pulled before the sandbox exists, and belongs to no container.
            Fact::Pulled { .. } | Fact::Progress if is_waiting && container.is_some() => {
                self.setup.get_or_insert_default().note_progress(Some(last));
            }
            _ => {}
        }
        if is_waiting && let Some(step) = event.fact.failed_step() {
            let setup = self.setup.get_or_insert_default();
            setup.note_failure(SetupFailure {
                step,
                detail: event.detail.clone(),
                lacks_object: matches!(event.fact, Fact::MountLacksObject),
                first,
                last,
            });
        }
        let parts = Parts {
            containers: &self.containers,
            setup: self.setup.as_deref(),
        };
        self.readiness.reconsider(parts, emit);
    }
}
