//! Reads the kubelet's Event messages. Only facts leave here, never the text: pull errors hold URLs.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Text, clip};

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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum PullFailure {
    KubeletQps,
    DiskFull,
    RateLimited,
    Platform,
    Tls,
    Dns,
    NotFound,
    Auth,
    Timeout,
    Network,
    Other,
}

/// The first that fits wins. They are phrases, never bare numbers: a digest or a port can hold "429".
#[rustfmt::skip]
const PHRASES: [(PullFailure, &[&str]); 10] = [
    (PullFailure::KubeletQps, &["pull qps exceeded"]),
    (PullFailure::DiskFull, &["no space left on device", "disk quota exceeded", "not enough space on the disk"]),
    (PullFailure::RateLimited, &[
        "toomanyrequests", "too many requests", "rate limit", "rate exceeded", "quota exceeded",
        "status code 429", "status: 429",
    ]),
    (PullFailure::Platform, &[
        "no match for platform", "no matching manifest for", "no image found in manifest list",
        "no image found in image index", "cannot be used on this platform",
    ]),
    (PullFailure::Tls, &["x509: ", "tls: ", "http response to https client", "https request to an http server"]),
    (PullFailure::Dns, &[
        "no such host", "tcp: lookup ", "server misbehaving", "failure in name resolution",
        "name or service not known",
    ]),
    (PullFailure::NotFound, &[
        "not found", "code = notfound", "manifest unknown", "name unknown", "manifest_unknown",
        "name_unknown", "status code 404",
    ]),
    (PullFailure::Auth, &[
        "unauthorized", "forbidden", "authentication required", "access denied", "denied: ",
        "access to the resource is denied", "no basic auth credentials", "insufficient_scope",
        "authorization failed", "invalid username/password", "incorrect username or password",
        "status code 401", "status code 403",
    ]),
    (PullFailure::Timeout, &["deadline exceeded", "deadlineexceeded", "timeout", "timed out"]),
    (PullFailure::Network, &[
        "connection refused", "connection reset", "no route to host", "network is unreachable",
        "broken pipe", "unexpected eof", ": eof", "dial tcp", "proxyconnect", "bad gateway",
        "service unavailable",
    ]),
];

impl PullFailure {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::KubeletQps => "kubelet_qps",
            Self::DiskFull => "disk_full",
            Self::RateLimited => "rate_limited",
            Self::Platform => "platform",
            Self::Tls => "tls",
            Self::Dns => "dns",
            Self::NotFound => "not_found",
            Self::Auth => "auth",
            Self::Timeout => "timeout",
            Self::Network => "network",
            Self::Other => "other",
        }
    }

    fn of(error: &str, image: &str) -> Self {
        // The error repeats the image in names and URLs, and an image can be called "timeout".
        let repository = image.split([':', '@']).next().unwrap_or(image);
        let is_name = |word: &str| {
            let word = word.trim_matches(['"', ':', ',']);
            (word.contains('/') && !matches!(word, "i/o" | "username/password"))
                || word == image
                || word == repository
        };
        let words: Vec<_> = error
            .split_whitespace()
            .map(|word| if is_name(word) { "…:" } else { word })
            .collect();
        let error = words.join(" ").to_lowercase();
        let found = PHRASES
            .iter()
            .find(|(_, phrases)| phrases.iter().any(|phrase| error.contains(phrase)));
        found.map_or(Self::Other, |(reason, _)| *reason)
    }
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
