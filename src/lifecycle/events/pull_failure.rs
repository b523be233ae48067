//! Why a pull failed, from the words of the container runtime.

use serde::{Deserialize, Serialize};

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

    pub fn of(error: &str, image: &str) -> Self {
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
