//! `basic_auth_users`.

use super::{COVERED, Setup, basic, status_with, users};

#[test]
fn every_path_but_the_probes_needs_a_password() {
    let setup = Setup::new(&users(&[("alice", "ä:1"), ("bob", "2")]));
    let exporter = setup.exporter().ready();
    assert_eq!(exporter.get("/livez", &[]).status, 200);
    exporter.process.stderr.wait_for("unencrypted");

    for path in COVERED {
        let reply = exporter.get(path, &[]);
        assert_eq!(reply.status, 401, "{path}");
        assert!(
            reply.headers["www-authenticate"]
                .as_bytes()
                .starts_with(b"Basic")
        );
    }
    for path in ["/metrics", "/"] {
        assert_eq!(status_with(&exporter, path, &basic("alice", "ä:1")), 200);
        assert_eq!(status_with(&exporter, path, &basic("bob", "2")), 200);
    }
    for wrong in [
        basic("alice", "2"),
        basic("alice", ""),
        basic("mallory", "ä:1"),
        basic("", ""),
        basic("bob", "2").replace("Basic", "Bearer"),
        "Basic !".into(),
        "Basic".into(),
    ] {
        assert_eq!(status_with(&exporter, "/metrics", &wrong), 401, "{wrong}");
    }
}

#[test]
fn a_hash_in_htpasswds_form_works_in_a_file_saved_on_windows() {
    let hash = bcrypt::hash_with_result("secret", 4).unwrap();
    let hash = hash.format_for_version(bcrypt::Version::TwoY);
    let setup = Setup::new(&format!("\u{feff}basic_auth_users:\r\n  1001: {hash}\r\n"));
    let exporter = setup.exporter();
    assert_eq!(status_with(&exporter, "/", &basic("1001", "secret")), 200);
    assert_eq!(status_with(&exporter, "/", &basic("1001", "other")), 401);
}

#[test]
fn a_changed_password_and_a_removed_user_take_effect_at_once() {
    let setup = Setup::new(&users(&[("alice", "old"), ("bob", "2")]));
    let exporter = setup.exporter();
    let status = |name, password| status_with(&exporter, "/metrics", &basic(name, password));
    let statuses = || {
        [
            status("alice", "old"),
            status("alice", "new"),
            status("bob", "2"),
        ]
    };
    assert_eq!(statuses(), [200, 401, 200]);
    setup.write("web.yaml", &users(&[("alice", "new")]));
    assert_eq!(statuses(), [401, 200, 401]);
}

#[test]
fn a_file_that_is_emptied_broken_or_removed_opens_nothing() {
    let setup = Setup::new(&users(&[("alice", "1")]));
    let exporter = setup.exporter();
    let assert_unchanged = |logged| {
        assert_eq!(exporter.get("/metrics", &[]).status, 401);
        assert_eq!(
            status_with(&exporter, "/metrics", &basic("alice", "1")),
            200
        );
        exporter.process.stderr.wait_for(logged);
    };
    setup.write("web.yaml", "");
    assert_unchanged("needs a restart");
    setup.write("web.yaml", "basic_auth_us: {}");
    assert_unchanged("basic_auth_us`");
    std::fs::remove_file(setup.path("web.yaml")).unwrap();
    assert_unchanged("cannot read");

    let log = exporter.process.stderr.all();
    let warnings = log
        .iter()
        .filter(|line| line.contains("keeping the earlier"));
    assert_eq!(warnings.count(), 3, "one for each change: {log:#?}");
}
