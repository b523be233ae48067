//! `tls_server_config`.

use std::io::{Read, Write};

use serde_json::json;
use tokio_rustls::rustls::version::{TLS12, TLS13};
use tokio_rustls::rustls::{CipherSuite, NamedGroup};

use super::{COVERED, Setup, TLS, basic, users};
use crate::support::tls::{Authority, TlsClient};
use crate::support::{Exporter, Metrics, http_get};

const REQUIRED: &str = "  client_auth_type: RequireAndVerifyClientCert\n  client_ca_file: ca.crt\n";

/// `None` if the handshake fails.
fn status(client: &TlsClient, exporter: &Exporter, path: &str) -> Option<u16> {
    let reply = client.get(&exporter.address, path, &[]);
    reply.ok().map(|reply| reply.status)
}

#[test]
fn metrics_are_served_over_tls_and_not_without() {
    let setup = Setup::new(TLS);
    let exporter = setup.exporter();
    exporter.process.stderr.wait_for("serving on https://");
    let reply = setup
        .client()
        .get(&exporter.address, "/metrics", &[])
        .unwrap();
    Metrics::parse(&reply.text()).assert("exporter_build_info 1");
    assert!(http_get(&format!("http://{}/metrics", exporter.address), &[]).is_err());
}

#[test]
fn pem_can_be_inline_and_can_come_from_windows() {
    let setup = Setup::new("");
    let identity = setup.authority.issue("localhost");
    let from_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    setup.write("tls.crt", &from_windows(&identity.certificate));
    setup.write("tls.key", &from_windows(&identity.key));
    let inline = json!({"tls_server_config": {"cert": identity.certificate, "key": identity.key}});
    for config in [TLS, &inline.to_string()] {
        setup.write("web.yaml", config);
        assert_eq!(status(&setup.client(), &setup.exporter(), "/"), Some(200));
    }
}

#[test]
fn a_new_certificate_is_served_as_soon_as_its_key_is_there() {
    let setup = Setup::new(TLS);
    let exporter = setup.exporter();
    let served = || {
        setup
            .client()
            .server_certificate(&exporter.address)
            .unwrap()
    };
    let old = served();

    let new = setup.authority.issue("localhost");
    setup.write("tls.crt", &new.certificate);
    assert_eq!(served(), old);
    exporter.process.stderr.wait_for("not the certificate's");
    setup.write("tls.key", &new.key);
    assert_eq!(served(), new.der());
}

#[test]
fn required_client_certificates_cover_every_path_but_the_probes() {
    let setup = Setup::new(&format!("{TLS}{REQUIRED}"));
    let exporter = setup.exporter();
    let kubelet = setup.client();
    let prometheus = kubelet.showing(setup.authority.issue("prometheus"));
    let stranger = kubelet.showing(Authority::named("ours").issue("prometheus"));

    assert_eq!(status(&kubelet, &exporter, "/livez"), Some(200));
    assert!(matches!(
        status(&kubelet, &exporter, "/readyz"),
        Some(200 | 503)
    ));
    for path in COVERED {
        assert_eq!(status(&kubelet, &exporter, path), Some(403), "{path}");
    }
    assert_eq!(status(&prometheus, &exporter, "/metrics"), Some(200));
    assert_eq!(status(&stranger, &exporter, "/metrics"), None);

    setup.write("web.yaml", TLS);
    assert_eq!(status(&kubelet, &exporter, "/metrics"), Some(403));
    exporter.process.stderr.wait_for("needs a restart");
}

#[test]
fn an_optional_client_certificate_is_verified_if_it_is_given() {
    let optional = REQUIRED.replace("RequireAndVerifyClientCert", "VerifyClientCertIfGiven");
    let setup = Setup::new(&format!("{TLS}{optional}"));
    let exporter = setup.exporter();
    let stranger = Authority::named("theirs").issue("prometheus");
    assert_eq!(status(&setup.client(), &exporter, "/"), Some(200));
    assert_eq!(
        status(&setup.client().showing(stranger), &exporter, "/"),
        None
    );
}

#[test]
fn a_client_must_have_exactly_one_of_the_allowed_names() {
    let allowed = "  client_allowed_sans: [a.example, 192.0.2.1, 'spiffe://example/a']";
    let setup = Setup::new(&format!("{TLS}{REQUIRED}{allowed}"));
    let exporter = setup.exporter();
    for (name, expected) in [
        ("a.example", 200),
        ("192.0.2.1", 200),
        ("spiffe://example/a", 200),
        ("b.example", 403),
        ("*.example", 403),
        ("192.0.2.2", 403),
        ("spiffe://example/a/b", 403),
    ] {
        let client = setup.client().showing(setup.authority.issue(name));
        assert_eq!(
            status(&client, &exporter, "/metrics"),
            Some(expected),
            "{name}"
        );
    }
}

#[test]
fn a_change_of_the_clients_authority_ends_the_connections_that_the_old_one_admitted() {
    let setup = Setup::new(&format!("{TLS}{REQUIRED}"));
    let exporter = setup.exporter();
    let client = setup.client().showing(setup.authority.issue("prometheus"));
    let mut kept = client.connect(&exporter.address).unwrap();

    let next = Authority::named("next");
    setup.write("ca.crt", &next.certificate());
    let request = b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n";
    kept.write_all(request).unwrap();
    let mut answer = String::new();
    kept.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 403"), "{answer}");

    assert_eq!(status(&client, &exporter, "/metrics"), None);
    let renewed = client.showing(next.issue("prometheus"));
    assert_eq!(status(&renewed, &exporter, "/metrics"), Some(200));
}

#[test]
fn with_certificates_and_users_a_client_needs_both() {
    let setup = Setup::new(&format!("{TLS}{REQUIRED}{}", users(&[("alice", "1")])));
    let exporter = setup.exporter();
    let password = basic("alice", "1");
    let with_password = |client: &TlsClient| {
        let reply = client.get(&exporter.address, "/", &[("Authorization", &password)]);
        reply.unwrap().status
    };
    let certified = setup.client().showing(setup.authority.issue("alice"));
    assert_eq!(with_password(&setup.client()), 403);
    assert_eq!(status(&certified, &exporter, "/"), Some(401));
    assert_eq!(with_password(&certified), 200);
}

#[test]
fn versions_cipher_suites_and_curves_are_those_chosen() {
    let setup = Setup::new(&format!("{TLS}  min_version: TLS13"));
    let exporter = setup.exporter();
    let speaks = |version| status(&setup.client().speaking(version), &exporter, "/livez").is_some();
    assert_eq!([speaks(&TLS12), speaks(&TLS13)], [false, true]);

    let choices = "  max_version: TLS12
  curve_preferences: [CurveP384]
  cipher_suites:
    - TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256
    - TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384
";
    setup.write("web.yaml", &format!("{TLS}{choices}"));
    assert_eq!([speaks(&TLS12), speaks(&TLS13)], [true, false]);
    let session = || setup.client().connect(&exporter.address).unwrap().conn;
    let suite = || session().negotiated_cipher_suite().unwrap().suite();
    let curve = session().negotiated_key_exchange_group().unwrap().name();
    assert_eq!(curve, NamedGroup::secp384r1);
    assert_eq!(
        suite(),
        CipherSuite::TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256
    );

    let clients_order = format!("{TLS}{choices}  prefer_server_cipher_suites: false");
    setup.write("web.yaml", &clients_order);
    assert_eq!(
        suite(),
        CipherSuite::TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384
    );
}
