//! Parses the values of flags, and says what a good one looks like.

use std::time::Duration;

use crate::metrics::Metric;

pub fn duration(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text)
        .map_err(|error| format!("{error}; write a duration such as 30s or 1h"))
}

pub fn positive_duration(text: &str) -> Result<Duration, String> {
    Some(duration(text)?)
        .filter(|duration| !duration.is_zero())
        .ok_or("it must be longer than 0s".into())
}

/// kube's client refuses longer watches.
pub fn watch_timeout(text: &str) -> Result<Duration, String> {
    let seconds = duration(text)?.as_secs();
    (1..=290)
        .contains(&seconds)
        .then_some(Duration::from_secs(seconds))
        .ok_or("it must be from 1s to 290s".into())
}

pub fn address(text: &str) -> Result<String, String> {
    let has_port = text
        .rsplit_once(':')
        .is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    has_port
        .then(|| text.to_owned())
        .ok_or("write HOST:PORT or :PORT, such as 127.0.0.1:8080 or :8080".into())
}

pub fn namespace(text: &str) -> Result<String, String> {
    let name = text.trim();
    let fits = (1..=63).contains(&name.len())
        && name
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    fits.then(|| name.to_owned())
        .ok_or("a namespace has 1 to 63 lower-case letters, digits and dashes".into())
}

pub fn object_name(text: &str) -> Result<String, String> {
    let fits = (1..=253).contains(&text.len())
        && text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && (text.bytes()).all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'));
    fits.then(|| text.to_owned())
        .ok_or("write the name alone, in lower-case letters, digits, dashes and dots".into())
}

pub fn label_key(text: &str) -> Result<String, String> {
    let key = text.trim();
    let fits = !key.is_empty()
        && key
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
    fits.then(|| key.to_owned())
        .ok_or("write the keys of pod labels, such as team,app.kubernetes.io/name".into())
}

pub fn metric(text: &str) -> Result<Metric, String> {
    Metric::named(text.trim()).ok_or_else(|| {
        let names: Vec<_> = Metric::ALL
            .iter()
            .map(|metric| metric.short_name())
            .collect();
        format!("there is no such metric; choose from {}", names.join(", "))
    })
}
