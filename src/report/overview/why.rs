//! Says what is wrong in words that need no manual, and claims no more than is known.

use super::Problem;
use crate::lifecycle::{Reason, StartupPhase};
use crate::report::words::{exit_code, with_detail};

impl Problem<'_> {
    pub fn why(&self) -> String {
        let what = self.what();
        if self.came_with_rollout {
            return format!("{what}; new with this rollout");
        }
        what
    }

    fn what(&self) -> String {
        let container = self.container.unwrap_or("a container");
        let image = self.image.unwrap_or_default();
        let detail = self.detail;
        match self.reason {
            Reason::Node if self.is_node_lost => "its node has stopped reporting".into(),
            Reason::Node => "not Ready since its node rebooted or was lost".into(),
            Reason::Disrupted => {
                "its last Ready pod was evicted or lost, and no replacement is Ready".into()
            }
            Reason::Crash => self.why_crash(container, image),
            Reason::Probe if self.cause.is_some() => {
                let probe = detail.unwrap_or("liveness or startup");
                format!(
                    "{container} fails its readiness probe, and its {probe} probe killed its last run"
                )
            }
            Reason::Probe => with_detail(&format!("{container} fails its readiness probe"), detail),
            Reason::Gate => with_detail("a readiness gate is no longer met", detail),
            Reason::Config => self.why_not_created(container),
            Reason::Image => with_detail(&format!("cannot pull {image}"), detail),
            Reason::Mount => with_detail("a volume cannot be attached or mounted", detail),
            Reason::Sandbox if detail == Some("devices") => "its devices cannot be prepared".into(),
            Reason::Sandbox => "the runtime or the network plugin cannot set it up".into(),
            Reason::CreationBlocked => {
                let what = with_detail("its controller cannot create pods", detail);
                match self.by {
                    Some(by) => format!("{what}: {by}"),
                    None => what,
                }
            }
            Reason::JobFailed if detail == Some("deadline") => {
                self.with_last_failure("the latest Job ran past its deadline")
            }
            Reason::JobFailed => self.with_last_failure("the latest Job failed"),
            Reason::FailedPods => self.with_last_failure("its pods keep failing"),
            Reason::Resources => with_detail("no node has room for its requests", detail),
            Reason::Volume => match detail {
                Some(claim) => format!("the scheduler cannot use its claim {claim}"),
                None => "no node can have its volume; is the claim bound?".into(),
            },
            Reason::Placement => "the scheduler finds no node for it".into(),
            Reason::Terminating => match self.finalizer {
                Some(finalizer) => format!("held by finalizer {finalizer}"),
                None => format!("blocked by {}", detail.unwrap_or("unknown")),
            },
            Reason::Starting => self.why_starting(),
            Reason::Gated => "a scheduling gate holds it".into(),
        }
    }

    fn why_crash(&self, container: &str, image: &str) -> String {
        let what = match self.crash_streak {
            Some(streak @ 2..) => format!("crashed {streak} times in a row"),
            _ => "has not been Ready since it ended".into(),
        };
        // The crashes can be those of the pods that this one replaces.
        let Some(cause) = self.cause else {
            return format!("{container} {what}, image {image}");
        };
        let code = exit_code(self.exit_code, None);
        let cause = with_detail(cause, self.detail);
        format!("{container} {what}: {code}, cause {cause}, image {image}")
    }

    fn why_not_created(&self, container: &str) -> String {
        let what = format!("{container} cannot be created");
        match self.detail {
            Some(object) if object.contains('/') => {
                format!("{what}: {object} is missing, or lacks a key")
            }
            Some("run_as_non_root") => format!("{what}: it may not run as root"),
            Some("sub_path") => format!("{what}: a subPath cannot be mounted"),
            Some("no_command") => format!("{what}: it has no command"),
            Some("disk_full") => format!("{what}: its node's disk is full"),
            other => with_detail(&what, other),
        }
    }

    fn why_starting(&self) -> String {
        let is_phase = |detail| StartupPhase::ALL.iter().any(|it| it.as_str() == detail);
        match (self.container, self.detail) {
            _ if self.pod.is_none() => "it has no pod".into(),
            (Some(container), Some(probe)) if !is_phase(probe) => {
                format!("{container} has never passed its probe ({probe})")
            }
            (None, Some(gate)) if !is_phase(gate) => {
                format!("a readiness gate has never been met ({gate})")
            }
            (_, phase) => with_detail("not Ready yet", phase),
        }
    }

    fn with_last_failure(&self, what: &str) -> String {
        match (self.cause, self.container, self.by) {
            (None, ..) => what.into(),
            (Some(cause), Some(container), _) => {
                let code = exit_code(self.exit_code, None);
                format!("{what}; {container} last failed with {code}, cause {cause}")
            }
            (Some("node"), None, _) => format!("{what}; its pod was lost with its node"),
            (Some(cause), None, Some(by)) => format!("{what}; its pod was {cause} by {by}"),
            (Some(cause), None, None) => format!("{what}; its pod was {cause}"),
        }
    }
}
