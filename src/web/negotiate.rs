//! Reads `Accept` and `Accept-Encoding`.

use http::{HeaderMap, HeaderName, header};

use crate::metrics::Format;

/// OpenMetrics where it is named and liked no less than plain text.
pub fn format(headers: &HeaderMap) -> Format {
    let quality = |name| quality(headers, &header::ACCEPT, name);
    let text = quality("text/plain")
        .or(quality("text/*"))
        .or(quality("*/*"));
    match quality("application/openmetrics-text") {
        Some(liking) if liking > 0.0 && Some(liking) >= text => Format::OpenMetrics,
        _ => Format::Text,
    }
}

/// Only a browser names it.
pub fn accepts_html(headers: &HeaderMap) -> bool {
    let accept = headers.get(header::ACCEPT).and_then(|it| it.to_str().ok());
    accept.is_some_and(|types| types.contains("text/html"))
}

pub fn accepts_gzip(headers: &HeaderMap) -> bool {
    quality(headers, &header::ACCEPT_ENCODING, "gzip") > Some(0.0)
}

/// The highest `q` with which a header lists a choice.
fn quality(headers: &HeaderMap, header: &HeaderName, choice: &str) -> Option<f32> {
    let offers = headers
        .get_all(header)
        .iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|value| value.split(','));
    let qualities = offers.filter_map(|offer| {
        let mut parts = offer.split(';').map(str::trim);
        let is_it = parts.next()?.eq_ignore_ascii_case(choice);
        is_it.then(|| {
            parts
                .find_map(|part| part.strip_prefix("q=")?.parse().ok())
                .unwrap_or(1.0)
        })
    });
    qualities.reduce(f32::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(name: HeaderName, value: &str) -> HeaderMap {
        HeaderMap::from_iter([(name, value.parse().unwrap())])
    }

    #[test]
    fn the_format_follows_the_clients_preference() {
        for (accept, expected) in [
            ("*/*", Format::Text),
            ("application/openmetrics-text", Format::OpenMetrics),
            (
                "application/openmetrics-text;version=1.0.0;q=0.5,text/plain;version=0.0.4;q=0.3,*/*;q=0.2",
                Format::OpenMetrics,
            ),
            (
                "text/plain;version=0.0.4;q=0.5, application/openmetrics-text; q=0.4",
                Format::Text,
            ),
            ("application/openmetrics-text;q=0", Format::Text),
        ] {
            assert_eq!(
                format(&headers(header::ACCEPT, accept)),
                expected,
                "{accept}"
            );
        }
    }

    #[test]
    fn gzip_is_used_only_where_it_is_welcome() {
        for (accept, expected) in [
            ("gzip", true),
            ("br, GZIP;q=0.5", true),
            ("gzip;q=0", false),
            ("identity", false),
        ] {
            assert_eq!(
                accepts_gzip(&headers(header::ACCEPT_ENCODING, accept)),
                expected,
                "{accept}"
            );
        }
    }
}
