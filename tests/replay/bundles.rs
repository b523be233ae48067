//! What people are sent by others: dumps, support bundles, archives and scrubbed files.

use serde_json::{Value, json};

use crate::support::Metrics;
use crate::support::objects::{Pod, SECRET};
use crate::{Outcome, gzip, metrics, replay, yaml};

/// As the API gives it: only the list has a kind.
fn pod_list(pods: &[Pod]) -> Value {
    let mut items: Vec<_> = pods.iter().map(|pod| pod.0.clone()).collect();
    for item in &mut items {
        let fields = item.as_object_mut().unwrap();
        fields.remove("kind");
        fields.remove("apiVersion");
    }
    json!({"apiVersion": "v1", "items": items, "kind": "PodList"})
}

fn log(pod: &str, content: &[u8]) -> Vec<u8> {
    let marker = |word| format!("==== {word} logs for container app of pod shop/{pod} ====\n");
    [
        marker("START").as_bytes(),
        content,
        marker("END").as_bytes(),
    ]
    .concat()
}

#[test]
fn nothing_in_a_dumps_logs_is_taken_for_an_object() {
    let first = pod_list(&[Pod::new("web").exited(0, 3)]);
    let second = pod_list(&[Pod::new("db").exited(0, 4)]);
    let logged_pod = format!("{}\n", Pod::new("logged").exited(0, 9).0);
    let mut logs = [
        log("web", logged_pod.as_bytes()),
        log("web", b"{\"unbalanced\": [\n---\n\0\xff no last line break"),
        log("web", &[log("inner", b"\n"), logged_pod.into()].concat()),
        log("web", b""),
    ]
    .concat();
    // The end marker straddles the point at which a long line is divided.
    logs.extend(log("web", &vec![b'x'; (1 << 16) - 10]));
    for (first, second) in [
        (format!("{first:#}\n"), format!("{second:#}\n")),
        (yaml(&first), format!("---\n{}", yaml(&second))),
    ] {
        let farewell = b"Cluster info dumped to standard output\n";
        let dump = [first.as_bytes(), &logs, second.as_bytes(), &logs, farewell].concat();
        let outcome = replay(&["--output=metrics"], &[&dump]);
        assert_eq!(outcome.stderr, "");
        Metrics::parse(&outcome.stdout).assert("pod_creations_total 2\ncontainer_exits_total 2");
    }
}

#[test]
fn a_dump_keeps_its_line_numbers_and_says_when_it_is_cut_off() {
    let list = format!("{}\n", pod_list(&[Pod::new("web")]));
    let dump = [list.as_bytes(), &log("web", b"one\ntwo\n")].concat();
    let broken = replay(&[], &[&[&dump[..], b"oops\n"].concat()]);
    assert!(broken.stderr.contains("line 6: invalid JSON"), "{broken:?}");
    let cut = replay(&[], &[&dump[..dump.len() - 20]]);
    assert!(cut.stdout.contains("cut off inside a log"), "{cut:?}");
}

fn tar_header() -> Vec<u8> {
    let mut header = vec![0; 1024];
    header[..9].copy_from_slice(b"pods.json");
    header[257..262].copy_from_slice(b"ustar");
    header
}

fn audit_log() -> Vec<u8> {
    let record = json!({"kind": "Event", "apiVersion": "audit.k8s.io/v1", "verb": "create"});
    format!("{record}\n{record}\n").into()
}

fn replay_folder(files: &[(&str, Vec<u8>)]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    replay(&["--output=metrics", folder.path().to_str().unwrap()], &[])
}

#[test]
fn a_folder_gives_its_pods_and_events_and_is_silent_about_all_else() {
    let web = Pod::new("web").exited(0, 3);
    let db = Pod::new("db").exited(0, 4);
    let stray = Pod::new("stray").exited(0, 9).0.to_string();
    let manifest = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: etcd\nspec:\n  containers:\n  - name: etcd\n";
    let outcome = replay_folder(&[
        (
            "shop/core/pods.yaml",
            format!("---\n{}", yaml(&pod_list(std::slice::from_ref(&web)))).into(),
        ),
        ("shop/pods/web/web.yaml", yaml(&web.0).into()),
        ("shop/pods/web/logs/current.log", stray.clone().into()),
        ("shop/pods/web/logs.txt", log("web", stray.as_bytes())),
        ("saved-without-extension", db.0.to_string().into()),
        (
            "events/shop.json.gz",
            gzip(json!([web.pull_failed(2)]).to_string().as_bytes()),
        ),
        ("events/shop-errors.json", b"[\"forbidden\"]".into()),
        ("manifests/etcd.yaml", manifest.into()),
        ("audit/audit.json", audit_log()),
        ("version.json", b"{\"major\": \"1\"}".into()),
        ("timestamp", b"2025-03-01 12:00:00: m=+0.1: [\n".into()),
        ("nodes.txt", b"NAME   STATUS\nnode-1   Ready\n".into()),
        ("etcd.db", b"\0\x01\x02".into()),
        ("empty.json", Vec::new()),
        (".git/pod.json", stray.into()),
    ]);
    assert_eq!(outcome.stderr, "");
    Metrics::parse(&outcome.stdout).assert(
        "pod_creations_total 2\ncontainer_exits_total 2\nimage_pull_failures_total{workload=\"web\"} 2",
    );
}

#[test]
fn a_folder_warns_of_what_may_have_held_pods_and_reads_the_rest() {
    let web = Pod::new("web").exited(0, 3).0;
    let outcome = replay_folder(&[
        ("a.json", format!("{web}\nerror: connection lost\n").into()),
        ("b.yaml", format!("kind: Pod\nspec: {SECRET}: b\n").into()),
        ("c.tar.gz", gzip(&tar_header())),
        ("d.json", Pod::new("db").exited(0, 4).0.to_string().into()),
    ]);
    for warning in [
        "a.json: line 2: invalid JSON",
        "b.yaml was left out: line 2: invalid YAML",
        "c.tar.gz was left out: this is a tar archive",
    ] {
        assert!(outcome.stderr.contains(warning), "{}", outcome.stderr);
    }
    Metrics::parse(&outcome.stdout).assert("container_exits_total 2");
}

#[test]
fn a_folder_with_no_objects_is_an_error_that_points_at_its_archive() {
    let outcome = replay_folder(&[("README", b"hello\n".into()), ("all.tar", tar_header())]);
    assert_eq!(outcome.code, Some(1));
    assert!(
        outcome.stderr.contains("all.tar: this is a tar archive"),
        "{outcome:?}"
    );
}

#[test]
fn an_archive_or_an_audit_log_is_named_with_what_to_do() {
    for (content, message) in [
        (tar_header(), "a tar archive. Unpack it with `tar -xf`"),
        (
            gzip(&tar_header()),
            "a tar archive. Unpack it with `tar -xf`",
        ),
        (
            b"PK\x03\x04\x14\0".into(),
            "a zip archive. Unpack it with `unzip`",
        ),
        (b"\x28\xb5\x2f\xfd\0".into(), "compressed with zstd"),
        (audit_log(), "line 1: this is an audit log"),
        (
            gzip(&audit_log()),
            "with `kubectl get pods,events -A -o json`",
        ),
    ] {
        let outcome = replay(&[], &[&content]);
        assert_eq!(outcome.code, Some(1));
        assert!(outcome.stderr.contains(message), "{}", outcome.stderr);
    }
}

#[test]
fn pods_that_share_a_scrubbed_uid_keep_their_own_exits_and_events() {
    for uid in ["00000000-0000-0000-0000-000000000000", "<redacted>"] {
        let scrubbed = |name| Pod::new(name).set("metadata.uid", uid);
        let web = scrubbed("web").exited(0, 3);
        let db = scrubbed("db").set("metadata.creationTimestamp", "2025-03-01T12:00:00Z");
        let db_again = scrubbed("db");
        let objects = json!([
            web.0,
            db.exited(0, 4).0,
            db_again.exited(0, 5).0,
            web.pull_failed(2),
            db_again.pull_failed(7),
        ]);
        metrics(&[objects.to_string().as_bytes()]).assert(
            r#"pod_creations_total 3
            container_exits_total{workload="web"} 1
            container_exits_total{workload="db"} 2
            image_pull_failures_total{workload="web"} 2
            image_pull_failures_total{workload="db"} 7"#,
        );
    }
}

#[test]
fn an_unquoted_value_that_looks_like_a_number_keeps_its_text() {
    for value in ["123e456", "12e4", "1E999", "0123456", "1_000", "oN"] {
        let pod = Pod::new("web")
            .set("metadata.labels.commit", "VALUE")
            .set("spec.containers.0.env.0.value", "VALUE")
            .set("spec.containers.0.args.0", "VALUE")
            .exited(0, 3);
        let text = yaml(&pod_list(&[pod])).replace("VALUE", value);
        let outcome = replay(
            &["--output=metrics", "--pod-labels=commit"],
            &[text.as_bytes()],
        );
        Metrics::parse(&outcome.stdout).assert(&format!(
            "container_exits_total{{label_commit=\"{value}\"}} 1"
        ));
    }
}

#[test]
fn no_error_quotes_a_value() {
    for value in [
        "!!int SECRET",
        "!!float SECRET",
        "!!bool SECRET",
        "!!binary SECRET",
        "*SECRET",
        "!SECRET!x y",
        "{SECRET: 1, SECRET: 2}",
        "\"SECRET\\q\"",
        "'SECRET' SECRET",
        "@SECRET",
        "[SECRET, 1e999, {]",
    ] {
        let value = value.replace("SECRET", SECRET);
        let text = format!("kind: Pod\nmetadata:\n  name: web\nspec:\n  env: {value}\n");
        let outcome = replay(&[], &[text.as_bytes()]);
        assert!(!format!("{outcome:?}").contains(SECRET), "{outcome:?}");
    }
}
