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
