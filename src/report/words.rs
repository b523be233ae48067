//! How durations, codes and counts are written for people.

use std::time::Duration;

/// A duration, with fractions of a second only while they matter.
pub fn span(seconds: f64) -> String {
    if seconds < 60.0 {
        return format!("{}s", (seconds.max(0.0) * 100.0).round() / 100.0);
    }
    let whole = Duration::from_secs(seconds as u64);
    humantime::format_duration(whole)
        .to_string()
        .replace(' ', "")
}

/// A duration in its two largest units, as kubectl writes an age.
pub fn age(seconds: f64) -> String {
    let seconds = seconds.round() as u64;
    let minutes = seconds / 60;
    let hours = minutes / 60;
    match seconds {
        ..60 => format!("{seconds}s"),
        60..3600 => two_units(minutes, 'm', seconds % 60, 's'),
        3600..86_400 => two_units(hours, 'h', minutes % 60, 'm'),
        _ => two_units(hours / 24, 'd', hours % 24, 'h'),
    }
}

/// What follows "in the last".
pub fn period(length: Duration) -> String {
    match length.as_secs() {
        86_400 => "day".into(),
        3600 => "hour".into(),
        seconds => age(seconds as f64),
    }
}

fn two_units(large: u64, large_unit: char, small: u64, small_unit: char) -> String {
    match small {
        0 => format!("{large}{large_unit}"),
        _ => format!("{large}{large_unit}{small}{small_unit}"),
    }
}

/// Such as `code 137 (SIGKILL)`.
pub fn exit_code(code: Option<i32>, signal: Option<&str>) -> String {
    match (code, signal) {
        (Some(code), Some(signal)) => format!("code {code} ({signal})"),
        (Some(code), None) => format!("code {code}"),
        (None, _) => "code unknown".into(),
    }
}

/// An amount of memory as a pod's spec would give it, such as `512Mi`.
pub fn mebibytes(bytes: u64) -> String {
    format!("{:.0}Mi", bytes as f64 / f64::from(1 << 20))
}

/// Such as `probe (liveness)`, or `oom`.
pub fn with_detail(word: &str, detail: Option<&str>) -> String {
    match detail {
        Some(detail) => format!("{word} ({detail})"),
        None => word.into(),
    }
}

/// Such as `1 pod`, or `2 pods`.
pub fn counted(count: usize, noun: &str) -> String {
    match count {
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}

/// What follows the one name that is shown out of `total`, such as ` +2`.
pub fn others(total: usize) -> String {
    match total {
        0 | 1 => String::new(),
        _ => format!(" +{}", total - 1),
    }
}

/// Text from the cluster, made safe for one line of a terminal.
pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, " ")
}

/// A control character, or one that breaks a line or turns the direction of the text around it.
pub fn is_unprintable(c: char) -> bool {
    let is_a_mark = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}');
    c.is_control() || is_a_mark || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_keeps_its_two_largest_units() {
        let ages = [-1.0, 59.6, 61.0, 3725.0, 90_000.0, 86_400.0 * 400.0].map(age);
        assert_eq!(ages, ["0s", "1m", "1m1s", "1h2m", "1d1h", "400d"]);
    }
}
