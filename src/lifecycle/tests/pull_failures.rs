use crate::lifecycle::*;

fn failure(image: &str, error: &str) -> &'static str {
    match Fact::read(
        "Failed",
        &format!("Failed to pull image \"{image}\": {error}"),
        None,
    ) {
        Some(Fact::PullFailed { reason, .. }) => reason.as_str(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn each_runtimes_wording_gives_the_reason() {
    for (error, expected) in [
        (
            "reading manifest 1 in reg.example/app: toomanyrequests: Rate exceeded",
            "rate_limited",
        ),
        (
            "Error response from daemon: no matching manifest for linux/arm64 in the manifest list entries",
            "platform",
        ),
        (
            "choosing an image from manifest list docker://reg.example/app:1: no image found in manifest list",
            "platform",
        ),
        (
            "Get \"https://reg.example/v2/\": http: server gave HTTP response to HTTPS client",
            "tls",
        ),
        (
            "pinging container registry reg.example: dial tcp: lookup reg.example: no such host",
            "dns",
        ),
        (
            "Error response from daemon: manifest for reg.example/app:1 not found: manifest unknown",
            "not_found",
        ),
        (
            "pull access denied for app, repository does not exist or may require 'docker login'",
            "auth",
        ),
        (
            "unable to retrieve auth token: invalid username/password: unknown",
            "auth",
        ),
        (
            "unexpected status from HEAD request to https://reg.example/v2/app/manifests/1: 403 Forbidden",
            "auth",
        ),
        (
            "Get \"https://reg.example/v2/\": net/http: TLS handshake timeout",
            "timeout",
        ),
        ("dial tcp 192.0.2.1:443: i/o timeout", "timeout"),
        (
            "dial tcp 192.0.2.1:4290: connect: connection refused",
            "network",
        ),
        (
            "failed to do request: Head \"https://reg.example/v2/app/manifests/1\": EOF",
            "network",
        ),
        ("unexpected commit digest sha256:429404401", "other"),
    ] {
        assert_eq!(failure("reg.example/app:1", error), expected, "{error}");
    }
}

#[test]
fn the_name_of_an_image_is_no_reason() {
    for image in [
        "reg.example/unauthorized:1",
        "timeout",
        "reg.example/forbidden/tls:1",
    ] {
        let error = format!(
            "failed to resolve \"{image}\": Head \"https://reg.example/v2/{image}\": {image}: odd"
        );
        assert_eq!(failure(image, &error), "other", "{image}");
    }
}

#[test]
fn an_http_status_is_read_in_every_wording() {
    let wordings = [
        "unexpected status from GET request to https://reg.example/token?scope=app: CODE ",
        "unexpected status code https://reg.example/v2/app/blobs/sha256:00: CODE",
        "pulling from host reg.example failed with status code [manifests 1]: CODE",
        "failed to fetch oauth token: unexpected status: CODE",
        "received unexpected HTTP status: CODE Something",
        "invalid status code from registry CODE (Something)",
        "error parsing HTTP CODE response body: unexpected end of JSON input",
        "reading manifest 1 in reg.example/app: StatusCode: CODE, \"\"",
        "request failed (statuscode=CODE)",
        "rpc error: code = Unknown desc = the registry returned CODE.",
    ];
    for (code, expected) in [
        ("401", "auth"),
        ("403", "auth"),
        ("404", "not_found"),
        ("429", "rate_limited"),
        ("500", "network"),
        ("504", "network"),
        ("522", "network"),
    ] {
        for wording in wordings {
            let error = wording.replace("CODE", code);
            assert_eq!(failure("reg.example/app:1", &error), expected, "{error}");
        }
    }
}

#[test]
fn a_status_outranks_the_words_of_its_body_but_not_a_quota() {
    for (error, expected) in [
        ("unexpected status: 504 Gateway Timeout", "network"),
        ("unexpected status: 503: upstream not found", "network"),
        ("unexpected status: 401: user not found", "auth"),
        ("unexpected status: 403: quota exceeded", "rate_limited"),
    ] {
        assert_eq!(failure("reg.example/app:1", error), expected, "{error}");
    }
}

#[test]
fn a_size_a_port_or_a_tag_is_no_status() {
    for error in [
        "rpc error: code = Unknown desc = unexpected commit size 401, expected 503",
        "unexpected status from reg.example:500",
        "unexpected status of reg.example/app:403",
    ] {
        assert_eq!(failure("reg.example/app:403", error), "other", "{error}");
    }
}

#[test]
fn a_missing_or_failing_credential_helper_is_auth() {
    for error in [
        "error getting credentials - err: exec: \"docker-credential-gcr\": executable file not found in $PATH",
        "getting username and password: exec: \"docker-credential-ecr-login\": executable file not found",
        "error getting credentials - err: exit status 1, out: ``",
        "credentials not found in native keychain",
    ] {
        assert_eq!(failure("reg.example/app:1", error), "auth", "{error}");
    }
}

#[test]
fn of_several_attempts_one_that_got_past_the_login_gives_the_reason() {
    let refused = "failed to pull and unpack image \"app:1\": unexpected status: 401 Unauthorized";
    for (other, expected) in [
        (
            "rpc error: code = NotFound desc = no match for platform in manifest: not found",
            "platform",
        ),
        (
            "rpc error: code = NotFound desc = app:1: not found",
            "not_found",
        ),
        (refused, "auth"),
    ] {
        assert_eq!(failure("app:1", &format!("[{other}, {refused}]")), expected);
    }
}

#[test]
fn a_status_is_read_after_the_protocol_or_the_word_error() {
    for error in [
        "malformed response HTTP/1.1 502",
        "error pulling image: Error 503",
    ] {
        assert_eq!(failure("app:1", error), "network");
    }
}
