//! Reads the kubelet's Event messages. Only facts leave here, never the text: pull errors hold URLs.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::lifecycle::{PullFailure, Text, clip};

const LONGEST_PULL: Duration = Duration::from_secs(30 * 86_400);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Fact {
    Pulled {
        image: Text,
        cached: bool,
        seconds: Option<f64>,
        queued: Option<f64>,
    },
    PullFailed {
        image: Text,
        reason: PullFailure,
    },
    Killing(Kill),
    Evicted,
}

/// Why the kubelet kills a container of a pod that stays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kill {
    Probe,
    /// A changed definition or a resize.
    Changed,
    Hook,
}

impl Fact {
    /// `None` for an Event that says nothing we use.
    pub fn read(reason: &str, message: &str, component: Option<&str>) -> Option<Self> {
        let message = message
            .strip_prefix("(combined from similar events): ")
            .unwrap_or(message);
        match reason {
            "Pulled" => Self::pulled(message),
            "Failed" => {
                let (image, error) = message
                    .strip_prefix("Failed to pull image \"")?
                    .split_once("\":")?;
                Some(Self::PullFailed {
                    image: clip(image),
                    reason: PullFailure::of(error, image),
                })
            }
            "Killing" => Kill::read(message).map(Self::Killing),
            // Autoscalers use the same reason for an ordinary drain.
            "Evicted" | "Preempting" => component
                .is_none_or(|name| name == "kubelet")
                .then_some(Self::Evicted),
            _ => None,
        }
    }

    fn pulled(message: &str) -> Option<Self> {
        if let Some(rest) = message.strip_prefix("Container image \"") {
            let (image, _) = rest.split_once("\" already present on machine")?;
            return Some(Self::Pulled {
                image: clip(image),
                cached: true,
                seconds: None,
                queued: None,
            });
        }
        let rest = message.strip_prefix("Successfully pulled image \"")?;
        let (image, rest) = rest.rsplit_once('"')?;
        let pull = rest.strip_prefix(" in ").and_then(go_duration);
        let total = rest
            .split_once(" (")
            .filter(|(_, rest)| rest.contains("including waiting"));
        let queued = total
            .and_then(|(_, rest)| Some(go_duration(rest)?.saturating_sub(pull?).as_secs_f64()));
        Some(Self::Pulled {
            image: clip(image),
            cached: false,
            seconds: pull.map(|pull| pull.as_secs_f64()),
            queued,
        })
    }
}

impl Kill {
    fn read(message: &str) -> Option<Self> {
        let has = |phrase| message.contains(phrase);
        if has("failed liveness probe") || has("failed startup probe") {
            Some(Self::Probe)
        } else if has("definition changed") || has("resize requires restart") {
            Some(Self::Changed)
        } else {
            message
                .starts_with("FailedPostStartHook")
                .then_some(Self::Hook)
        }
    }
}

/// The duration that `text` starts with.
fn go_duration(text: &str) -> Option<Duration> {
    let word = text.split(' ').next()?.trim_end_matches('.');
    // Go writes no longer numbers, and humantime can overflow on them.
    let is_go = word.len() <= 32
        && word
            .split(|c: char| !c.is_ascii_digit())
            .all(|digits| digits.len() <= 9);
    is_go
        .then(|| humantime::parse_duration(word).ok())?
        .filter(|duration| *duration < LONGEST_PULL)
}
