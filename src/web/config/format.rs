//! The file's keys, as Prometheus' exporter-toolkit defines them. Any other key is an error.

use std::collections::BTreeMap;

use anyhow::{Context, anyhow, bail, ensure};
use http::{HeaderMap, HeaderName, HeaderValue};
use serde::Deserialize;

use super::Users;

/// Each header that may be set, and its values where only some are allowed.
const HEADERS: [(&str, &[&str]); 5] = [
    ("Content-Security-Policy", &[]),
    ("Strict-Transport-Security", &[]),
    ("X-Content-Type-Options", &["nosniff"]),
    ("X-Frame-Options", &["deny", "sameorigin"]),
    ("X-XSS-Protection", &[]),
];

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Document {
    pub tls_server_config: Option<TlsSection>,
    pub http_server_config: Option<HttpSection>,
    pub basic_auth_users: Option<Users>,
}

impl Document {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        // A snippet would put the lines around a mistake in the log, and they may hold a key.
        let document: Option<Self> =
            serde_saphyr::from_str(text).map_err(|error| anyhow!("{}", error.without_snippet()))?;
        Ok(document.unwrap_or_default())
    }
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TlsSection {
    pub cert: Option<String>,
    pub cert_file: Option<String>,
    pub key: Option<String>,
    pub key_file: Option<String>,
    pub client_ca: Option<String>,
    pub client_ca_file: Option<String>,
    pub client_auth_type: Option<String>,
    pub client_allowed_sans: Option<Vec<String>>,
    pub min_version: Option<String>,
    pub max_version: Option<String>,
    pub cipher_suites: Option<Vec<String>>,
    pub prefer_server_cipher_suites: Option<bool>,
    pub curve_preferences: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HttpSection {
    http2: Option<bool>,
    headers: Option<BTreeMap<String, Option<String>>>,
}

impl HttpSection {
    pub fn headers(self) -> anyhow::Result<HeaderMap> {
        ensure!(
            self.http2 != Some(true),
            "http2: true is not supported, since only HTTP/1.1 is served. Remove it or set it to false"
        );
        let mut headers = HeaderMap::new();
        for (name, value) in self.headers.unwrap_or_default() {
            let Some((_, allowed)) = HEADERS.iter().find(|(known, _)| *known == name) else {
                let known = HEADERS.map(|(known, _)| known).join(", ");
                bail!("the header {name:?} cannot be set. Choose from {known}");
            };
            // A blank value leaves the header unset.
            let value = value.as_deref().unwrap_or_default().trim();
            if value.is_empty() {
                continue;
            }
            ensure!(
                allowed.is_empty() || allowed.contains(&value),
                "{name} cannot be {value:?}. Choose from {}",
                allowed.join(", ")
            );
            let value = HeaderValue::from_str(value)
                .with_context(|| format!("{name} must be one line of text"))?;
            headers.insert(HeaderName::try_from(name)?, value);
        }
        Ok(headers)
    }
}
