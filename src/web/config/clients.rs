//! Which client certificates are admitted.
//!
//! The handshake verifies a certificate if there is one, and lets a client without one through,
//! because the kubelet's probes have none. The rest is decided here, for each request.

use std::net::IpAddr;

use anyhow::{bail, ensure};
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName};
use webpki::EndEntityCert;

use super::format::TlsSection;

pub enum Clients {
    NotAsked,
    CertificateOptional,
    CertificateRequired,
    /// The certificate must have one of these Subject Alternative Names.
    Named(Vec<String>),
}

impl Clients {
    pub fn of(section: &TlsSection) -> anyhow::Result<Self> {
        let clients = match section.client_auth_type.as_deref().unwrap_or_default() {
            "" | "NoClientCert" => Self::NotAsked,
            "VerifyClientCertIfGiven" => Self::CertificateOptional,
            "RequireAndVerifyClientCert" => Self::CertificateRequired,
            other => bail!(
                "client_auth_type {other:?} is not supported. Choose from \
                 RequireAndVerifyClientCert, VerifyClientCertIfGiven, NoClientCert"
            ),
        };
        let Some(names) = &section.client_allowed_sans else {
            return Ok(clients);
        };
        ensure!(
            matches!(clients, Self::CertificateRequired),
            "client_allowed_sans needs client_auth_type: RequireAndVerifyClientCert"
        );
        ensure!(
            !names.is_empty(),
            "client_allowed_sans is empty, which would admit nobody. Add a name or remove it"
        );
        let is_email = |name: &&String| name.contains('@') && !name.contains(':');
        if let Some(name) = names.iter().find(is_email) {
            bail!(
                "client_allowed_sans: the e-mail address {name:?} is not supported. \
                 Use a DNS name, an IP address or a URI"
            );
        }
        Ok(Self::Named(names.clone()))
    }

    pub fn admit(&self, verified: Option<&CertificateDer>) -> bool {
        match (self, verified) {
            (Self::NotAsked | Self::CertificateOptional, _) => true,
            (_, None) => false,
            (Self::CertificateRequired, Some(_)) => true,
            (Self::Named(names), Some(certificate)) => EndEntityCert::try_from(certificate)
                .is_ok_and(|certificate| names.iter().any(|name| has_name(&certificate, name))),
        }
    }

    pub fn may_replace(&self, earlier: &Self) -> anyhow::Result<()> {
        match (earlier, self) {
            (Self::Named(_), Self::Named(_)) => Ok(()),
            (Self::Named(_), _) => bail!("removing client_allowed_sans needs a restart"),
            (Self::CertificateRequired, Self::NotAsked | Self::CertificateOptional) => {
                bail!("no longer requiring client certificates needs a restart")
            }
            _ => Ok(()),
        }
    }
}

/// The match is exact: a wildcard in the certificate stands for nothing but itself.
fn has_name(certificate: &EndEntityCert, name: &str) -> bool {
    if let Ok(address) = name.parse::<IpAddr>() {
        let address = ServerName::from(address);
        return certificate
            .verify_is_valid_for_subject_name(&address)
            .is_ok();
    }
    let mut names = certificate
        .valid_dns_names()
        .chain(certificate.valid_uri_names());
    names.any(|given| given == name)
}
