//! What `--web.config.file` may hold, its headers, and the switch for the status page.

use super::{Setup, TLS, users};
use crate::support::{ApiServer, Process};

/// What the exporter says as it refuses to start.
#[track_caller]
fn refusal(setup: &Setup) -> String {
    let mut command = setup.command();
    let mut process = Process::spawn(command.arg("--web.listen-address=127.0.0.1:0"));
    assert_eq!(process.wait().code(), Some(1));
    process.stderr.wait_for("cannot use --web.config.file");
    process.stderr.all().join("\n")
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let headers = |header| format!("http_server_config: {{headers: {{{header}}}}}");
    let files = [
        ("rate_limit: {interval: 1s, burst: 5}".into(), "rate_limit"),
        ("basic_auth_user: {}".into(), "basic_auth_user"),
        ("basic_auth_users:\n  a: x\n  a: y".into(), "duplicate"),
        ("http_server_config: {http2: true}".into(), "http2"),
        ("http_server_config: {gzip: true}".into(), "gzip"),
        (headers("Server: mine"), "\"Server\" cannot be set"),
        (headers("X-Frame-Options: allow"), "deny, sameorigin"),
        (headers(r#"X-XSS-Protection: "a\nb""#), "X-XSS-Protection"),
        (
            "tls_server_config: {min_version: TLS13}".into(),
            "cert_file",
        ),
        ("tls_server_config: {cert_file: tls.crt}".into(), "key_file"),
        (TLS.replace("tls.crt", "absent.crt"), "absent.crt"),
        (TLS.replace("tls.crt", "tls.key"), "whole PEM certificates"),
        (TLS.replace("tls.key", "tls.crt"), "unencrypted PEM key"),
        (TLS.replace("tls.crt", "ca.crt"), "not the certificate's"),
        (format!("{TLS}---\n{}", users(&[("a", "b")])), "document"),
    ];
    let required = "client_auth_type: RequireAndVerifyClientCert";
    let in_tls_section = [
        ("ocsp: true", "ocsp"),
        ("cert: text", "not both"),
        ("min_version: TLS11", "TLS11"),
        ("min_version: TLS13\n  max_version: TLS12", "above"),
        ("cipher_suites: [TLS_RSA_WITH_AES_128_CBC_SHA]", "CBC_SHA"),
        ("curve_preferences: [CurveP521]", "CurveP521"),
        ("client_auth_type: RequireAnyClientCert", "RequireAny"),
        ("client_ca_file: ca.crt", "without client_auth_type"),
        ("client_allowed_sans: [a]", "needs client_auth_type"),
        (required, "needs client_ca_file"),
        (&format!("{required}\n  client_allowed_sans: []"), "empty"),
        (&format!("{required}\n  client_allowed_sans: [a@b]"), "a@b"),
    ]
    .map(|(keys, expected)| (format!("{TLS}  {keys}"), expected));

    for (config, expected) in files.into_iter().chain(in_tls_section) {
        let said = refusal(&Setup::new(&config));
        assert!(said.contains(expected), "{config}\ngave: {said}");
    }
}

#[test]
fn an_error_never_repeats_a_secret() {
    for config in [
        "basic_auth_users: {alice: hunter2}",
        "basic_auth_users: hunter2",
        "basic_auth_users: [alice, hunter2]",
        "tls_server_config:\n  key: hunter2\n  typo: 1",
        "tls_server_config: {cert_file: tls.crt, key: hunter2}",
        "tls_server_config: {cert_file: tls.crt, key_file: '-----BEGIN hunter2'}",
    ] {
        let said = refusal(&Setup::new(config));
        assert!(!said.contains("hunter2"), "{said}");
    }
}

#[test]
fn a_file_that_asks_for_nothing_changes_nothing() {
    for config in [
        "",
        "# Nothing yet.\n",
        "tls_server_config:\nbasic_auth_users:\nhttp_server_config:\n",
        "{tls_server_config: {}, basic_auth_users: {}, http_server_config: {http2: false}}",
    ] {
        let setup = Setup::new(config);
        assert_eq!(
            setup.exporter().get("/metrics", &[]).status,
            200,
            "{config}"
        );
    }
}

#[test]
fn headers_go_on_every_answer_and_leave_the_pages_own_policy_in_force() {
    let setup = Setup::new(
        "
http_server_config:
  headers:
    X-Frame-Options: deny
    Content-Security-Policy: frame-ancestors 'none'
    X-XSS-Protection: 0
    Strict-Transport-Security: ''
",
    );
    let exporter = setup.exporter();
    for path in ["/", "/metrics", "/livez", "/absent"] {
        let headers = exporter.get(path, &[]).headers;
        assert_eq!(headers["x-frame-options"], "deny");
        assert_eq!(headers["x-xss-protection"], "0");
        assert!(!headers.contains_key("strict-transport-security"));
    }
    let headers = exporter.get("/", &[]).headers;
    let policies: Vec<_> = headers.get_all("content-security-policy").iter().collect();
    assert!(policies[0].as_bytes().starts_with(b"default-src 'none'"));
    assert_eq!(policies[1], "frame-ancestors 'none'");
}

#[test]
fn the_status_page_can_be_disabled() {
    let api = ApiServer::start();
    let exporter = api.exporter(&["--web.disable-status-page"]);
    for path in ["/", "/?namespace=crash", "/status.json"] {
        let reply = exporter.get(path, &[]);
        assert_eq!(reply.status, 404);
        assert!(reply.text().contains("the status page is disabled"));
    }
    exporter.metrics().assert("exporter_build_info 1");
}
