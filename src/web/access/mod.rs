//! Decides who is answered: by client certificate, and then by password or by token.

mod checks;
mod passwords;
mod refusal;
mod token_file;
mod tokens;
mod verdicts;

use std::path::PathBuf;
use std::sync::Arc;

use axum::Extension;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use http::{HeaderMap, HeaderValue, header};
use tokio_rustls::rustls::pki_types::CertificateDer;

pub use tokens::AuthFilter;

use super::config::{ConfigFile, Flags, SelfSigned, Settings};
use super::connections::Origin;
use passwords::Passwords;
use refusal::Refusal;
use token_file::TokenFile;

/// The kubelet has no credentials to show, and these two tell nothing about the cluster.
const OPEN_PATHS: [&str; 2] = ["/livez", "/readyz"];

/// The other end of a connection.
pub struct Peer {
    pub origin: Arc<Origin>,
    /// Those in force when it connected.
    pub settings: Arc<Settings>,
    /// Its own first. The handshake has shown that it holds that one's key.
    pub certificates: Vec<CertificateDer<'static>>,
}

pub type Verdict = Result<(), Refusal>;

/// Who is to be answered, and how. The default is plain HTTP for anyone.
#[derive(Default)]
pub struct Access {
    pub config_file: Option<PathBuf>,
    pub self_signed: bool,
    pub token_file: Option<PathBuf>,
    pub auth_filter: Option<AuthFilter>,
}

pub struct Gate {
    config_file: Option<ConfigFile>,
    /// The settings where there is no file.
    defaults: Arc<Settings>,
    passwords: Passwords,
    token_file: Option<TokenFile>,
    auth_filter: Option<AuthFilter>,
}

impl Gate {
    pub fn new(access: Access) -> anyhow::Result<Self> {
        let token_flag = match (&access.auth_filter, &access.token_file) {
            (Some(_), _) => Some("--auth-filter"),
            (None, Some(_)) => Some("--auth-token-file"),
            (None, None) => None,
        };
        let flags = Flags {
            token_flag,
            self_signed: access.self_signed.then(SelfSigned::make).transpose()?,
        };
        let defaults = Arc::new(Settings::without_file(&flags)?);
        let config_file = access.config_file.map(|path| ConfigFile::open(path, flags));
        Ok(Self {
            config_file: config_file.transpose()?,
            defaults,
            passwords: Passwords::new(),
            token_file: access.token_file.map(TokenFile::open).transpose()?,
            auth_filter: access.auth_filter,
        })
    }

    pub fn settings(&self) -> Arc<Settings> {
        match &self.config_file {
            Some(file) => file.current(),
            None => self.defaults.clone(),
        }
    }

    pub fn warn_of_clear_text(&self) {
        let settings = self.settings();
        let takes_secrets = self.takes_tokens() || !settings.users.is_empty();
        if takes_secrets && settings.tls.is_none() {
            tracing::warn!(
                "clients will send their credentials unencrypted. \
                 Use --web.self-signed, or set tls_server_config in --web.config.file"
            );
        }
    }

    fn takes_tokens(&self) -> bool {
        self.token_file.is_some() || self.auth_filter.is_some()
    }

    async fn judge(&self, settings: &Settings, peer: &Peer, headers: &HeaderMap) -> Verdict {
        if let Some(tls) = &settings.tls
            && !tls.admits(&peer.certificates)
        {
            return Err(Refusal::BadCertificate);
        }
        let address = peer.origin.address;
        if self.takes_tokens() {
            let token = credentials(headers, "Bearer").ok_or(Refusal::BadToken)?;
            return match (&self.token_file, &self.auth_filter) {
                (Some(file), _) if file.holds(token) => Ok(()),
                (_, Some(auth_filter)) => auth_filter.judge(address, token).await,
                (_, None) => Err(Refusal::BadToken),
            };
        }
        if !settings.users.is_empty() {
            let encoded = credentials(headers, "Basic").ok_or(Refusal::BadPassword)?;
            return self
                .passwords
                .judge(address, encoded, &settings.users)
                .await;
        }
        Ok(())
    }
}

/// The middleware that every request passes.
pub async fn guard(
    State(gate): State<Arc<Gate>>,
    Extension(peer): Extension<Arc<Peer>>,
    request: Request,
    next: Next,
) -> Response {
    let settings = gate.settings();
    let verdict = if OPEN_PATHS.contains(&request.uri().path()) {
        Ok(())
    } else {
        let verdict = gate.judge(&settings, &peer, request.headers()).await;
        verdict.inspect(|()| peer.origin.note_admission())
    };
    let mut response = match verdict {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.answer(&request),
    };

    let headers = response.headers_mut();
    // Appended, so that a Content-Security-Policy holds beside the status page's own.
    for (name, value) in &settings.headers {
        headers.append(name, value.clone());
    }
    // A scraper keeps its connection for ever, and only a new handshake meets new certificates.
    if verdict == Err(Refusal::BadCertificate) || !Arc::ptr_eq(&settings, &peer.settings) {
        headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

/// What follows `scheme` in the `Authorization` header.
fn credentials<'a>(headers: &'a HeaderMap, scheme: &str) -> Option<&'a str> {
    let value = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    let (given_scheme, credentials) = value.trim().split_once(' ')?;
    given_scheme
        .eq_ignore_ascii_case(scheme)
        .then(|| credentials.trim_start())
}
