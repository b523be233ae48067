//! From `tls_server_config` to a TLS server.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, anyhow, bail, ensure};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::ring::{self, kx_group};
use tokio_rustls::rustls::crypto::{CryptoProvider, SupportedKxGroup};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::server::danger::ClientCertVerifier;
use tokio_rustls::rustls::sign::{CertifiedKey, SingleCertAndKey};
use tokio_rustls::rustls::version::{TLS12, TLS13};
use tokio_rustls::rustls::{
    self, RootCertStore, ServerConfig, SupportedCipherSuite, SupportedProtocolVersion,
};

use super::clients::Clients;
use super::format::TlsSection;
use super::sources::Sources;

pub struct Tls {
    pub acceptor: TlsAcceptor,
    pub clients: Clients,
    verifier: Arc<dyn ClientCertVerifier>,
}

impl Tls {
    /// `None` if the section is absent or empty. Relative paths start from `folder`.
    pub fn load(
        section: Option<TlsSection>,
        folder: &Path,
        sources: &mut Sources,
    ) -> anyhow::Result<Option<Self>> {
        let section = section.unwrap_or_default();
        if section == TlsSection::default() {
            return Ok(None);
        }
        let clients = Clients::of(&section)?;
        let provider = Arc::new(provider(&section)?);
        let versions = versions(&section)?;

        let mut read = |key, inline, file| Pem::read(key, inline, file, folder, sources);
        let chain = read("cert", &section.cert, &section.cert_file)?;
        let chain = chain.context("set cert_file or cert")?.certificates()?;
        let key = read("key", &section.key, &section.key_file)?;
        let key = key.context("set key_file or key")?.private_key()?;
        let authorities = read("client_ca", &section.client_ca, &section.client_ca_file)?;
        let verifier = verifier(&clients, authorities, provider.clone())?;

        let mut config = ServerConfig::builder_with_provider(provider)
            .with_protocol_versions(&versions)
            .context("cipher_suites has none for the allowed versions")?
            .with_client_cert_verifier(verifier.clone())
            .with_cert_resolver(Arc::new(SingleCertAndKey::from(identity(chain, key)?)));
        config.ignore_client_order = section.prefer_server_cipher_suites.unwrap_or(true);
        Ok(Some(Self {
            acceptor: Arc::new(config).into(),
            clients,
            verifier,
        }))
    }

    /// The chain is verified again for each request, because a connection can outlast both its
    /// certificate and our trust in the authority.
    pub fn admits(&self, chain: &[CertificateDer]) -> bool {
        let verified = chain.split_first().and_then(|(own, issuers)| {
            let outcome = self
                .verifier
                .verify_client_cert(own, issuers, UnixTime::now());
            outcome.ok().map(|_| own)
        });
        self.clients.admit(verified)
    }
}

/// PEM text, and where it came from, for errors. They never quote the text.
struct Pem {
    origin: String,
    text: String,
}

impl Pem {
    /// The text is given either under `key`, or in the file named under `key` with `_file`.
    fn read(
        key: &str,
        inline: &Option<String>,
        file: &Option<String>,
        folder: &Path,
        sources: &mut Sources,
    ) -> anyhow::Result<Option<Self>> {
        let inline = inline.as_deref().unwrap_or_default();
        let file = file.as_deref().unwrap_or_default();
        let (origin, text) = match (inline, file) {
            ("", "") => return Ok(None),
            (text, "") => (key.to_owned(), text.to_owned()),
            ("", file) => {
                ensure!(
                    !file.contains("-----BEGIN"),
                    "{key}_file takes a path. PEM text goes under {key}"
                );
                let text = sources.read(&folder.join(file));
                let text = text.with_context(|| format!("{key}_file"))?;
                (format!("{key}_file {file}"), text)
            }
            _ => bail!("set {key} or {key}_file, not both"),
        };
        // Some Windows editors put a byte order mark first.
        let text = text.trim_start_matches('\u{feff}').to_owned();
        Ok(Some(Self { origin, text }))
    }

    fn certificates(&self) -> anyhow::Result<Vec<CertificateDer<'static>>> {
        let certificates: Result<Vec<_>, _> =
            CertificateDer::pem_slice_iter(self.text.as_bytes()).collect();
        match certificates {
            Ok(certificates) if !certificates.is_empty() => Ok(certificates),
            _ => bail!("{} does not hold whole PEM certificates", self.origin),
        }
    }

    fn private_key(&self) -> anyhow::Result<PrivateKeyDer<'static>> {
        PrivateKeyDer::from_pem_slice(self.text.as_bytes())
            .map_err(|_| anyhow!("{} does not hold an unencrypted PEM key", self.origin))
    }
}

fn identity(
    chain: Vec<CertificateDer<'static>>,
    key: PrivateKeyDer<'static>,
) -> anyhow::Result<CertifiedKey> {
    let key = ring::sign::any_supported_type(&key).map_err(|_| {
        anyhow!("the key must be RSA of 2048 to 4096 bits, ECDSA on P-256 or P-384, or Ed25519")
    })?;
    // `openssl x509 -req` can write X.509 version 1, which we can serve and cannot look into.
    let is_version_1 = matches!(
        webpki::EndEntityCert::try_from(&chain[0]),
        Err(webpki::Error::UnsupportedCertVersion)
    );
    let identity = CertifiedKey::new(chain, key);
    match identity.keys_match() {
        Ok(()) => Ok(identity),
        Err(_) if is_version_1 => Ok(identity),
        Err(rustls::Error::InconsistentKeys(_)) => bail!("the key is not the certificate's"),
        Err(error) => bail!("cannot use the certificate: {error}"),
    }
}

fn verifier(
    clients: &Clients,
    authorities: Option<Pem>,
    provider: Arc<CryptoProvider>,
) -> anyhow::Result<Arc<dyn ClientCertVerifier>> {
    let authorities = match (clients, authorities) {
        (Clients::NotAsked, None) => return Ok(WebPkiClientVerifier::no_client_auth()),
        (Clients::NotAsked, Some(pem)) => bail!(
            "{} has no effect without client_auth_type. Set that to RequireAndVerifyClientCert",
            pem.origin
        ),
        (_, None) => bail!("client_auth_type needs client_ca_file or client_ca"),
        (_, Some(pem)) => pem,
    };
    let mut roots = RootCertStore::empty();
    for certificate in authorities.certificates()? {
        let added = roots.add(certificate);
        added.with_context(|| format!("cannot use {}", authorities.origin))?;
    }
    let builder = WebPkiClientVerifier::builder_with_provider(roots.into(), provider);
    Ok(builder.allow_unauthenticated().build()?)
}

fn versions(section: &TlsSection) -> anyhow::Result<Vec<&'static SupportedProtocolVersion>> {
    let all = [&TLS12, &TLS13];
    let index = |key, name| choose(key, name, &[("TLS12", 0), ("TLS13", 1)]);
    let lowest = section.min_version.as_deref().unwrap_or("TLS12");
    let highest = section.max_version.as_deref().unwrap_or("TLS13");
    let allowed = index("min_version", lowest)?..=index("max_version", highest)?;
    ensure!(!allowed.is_empty(), "min_version is above max_version");
    Ok(all[allowed].to_vec())
}

fn provider(section: &TlsSection) -> anyhow::Result<CryptoProvider> {
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, and is what kube uses"
    )]
    let mut provider = ring::default_provider();
    if let Some(names @ [_, ..]) = section.cipher_suites.as_deref() {
        // As in Go, the list limits TLS 1.2 alone.
        let is_tls13 = |suite: &SupportedCipherSuite| suite.tls13().is_some();
        provider.cipher_suites.retain(is_tls13);
        for name in names {
            let suite = cipher_suite_named(name)?;
            if !provider.cipher_suites.contains(&suite) {
                provider.cipher_suites.push(suite);
            }
        }
    }
    if let Some(names @ [_, ..]) = section.curve_preferences.as_deref() {
        let curves = names.iter().map(|name| curve_named(name));
        provider.kx_groups = curves.collect::<anyhow::Result<_>>()?;
    }
    Ok(provider)
}

fn cipher_suite_named(name: &str) -> anyhow::Result<SupportedCipherSuite> {
    // rustls has the standard names, but for a `13` in those of TLS 1.3.
    let standard_name = |suite: &SupportedCipherSuite| {
        let name = suite.suite().as_str().unwrap_or_default();
        name.replace("TLS13_", "TLS_")
    };
    let choices: Vec<_> = ring::ALL_CIPHER_SUITES
        .iter()
        .map(|suite| (standard_name(suite), *suite))
        .collect();
    choose("cipher_suites", name, &choices)
}

fn curve_named(name: &str) -> anyhow::Result<&'static dyn SupportedKxGroup> {
    let choices = [
        ("X25519", kx_group::X25519),
        ("CurveP256", kx_group::SECP256R1),
        ("CurveP384", kx_group::SECP384R1),
    ];
    choose("curve_preferences", name, &choices)
}

fn choose<T: Copy>(key: &str, name: &str, choices: &[(impl AsRef<str>, T)]) -> anyhow::Result<T> {
    let names: Vec<_> = choices.iter().map(|(name, _)| name.as_ref()).collect();
    match names.iter().position(|known| *known == name) {
        Some(index) => Ok(choices[index].1),
        None => bail!(
            "{key}: {name:?} is not supported. Choose from {}",
            names.join(", ")
        ),
    }
}
