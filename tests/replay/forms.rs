//! The same pods and Events give the same counts, in whichever form they were saved.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::objects::Pod;
use crate::support::{Metrics, binary};
use crate::{case, gzip, json_lines, metrics, recording, replay, yaml};

fn records(name: &str) -> Vec<Value> {
    json_lines(flate2::read::GzDecoder::new(recording(name).as_slice()))
}

/// As `kubectl get KIND --watch -o json` prints them: indented, with no times of arrival.
fn kubectl_watch(records: &[Value], kind: &str, watch_events: bool) -> Vec<u8> {
    let wrap = |record: &Value| match watch_events {
        true => json!({"type": record["type"], "object": record["object"]}),
        false => record["object"].clone(),
    };
    let of_kind = records
        .iter()
        .filter(|record| record["object"]["kind"] == kind);
    of_kind
        .map(|record| format!("{:#}\n", wrap(record)))
        .collect::<String>()
        .into_bytes()
}

/// The series that do not depend on when anything arrived.
fn counts(metrics: &Metrics) -> BTreeMap<String, f64> {
    let names = [
        "container_starts_total",
        "container_exits_total",
        "image_pulls_total",
        "image_pull_failures_total",
        "pod_outcomes_total",
    ];
    let samples = names.iter().flat_map(|name| metrics.select(name));
    samples
        .map(|sample| (format!("{} {:?}", sample.name, sample.labels), sample.value))
        .collect()
}

#[track_caller]
fn assert_same_counts(got: &Metrics, expected: &Metrics) {
    let (got, expected) = (counts(got), counts(expected));
    let differences: Vec<_> = got
        .keys()
        .chain(expected.keys())
        .filter(|key| got.get(*key) != expected.get(*key))
        .collect();
    assert!(
        !expected.is_empty() && differences.is_empty(),
        "{differences:#?}"
    );
}

#[test]
fn two_kubectl_watches_in_either_order_give_the_counts_of_the_recording() {
    for name in ["1.34", "1.34-kills-and-hooks", "1.34-node-faults"] {
        let (records, expected) = (records(name), metrics(&[&recording(name)]));
        for watch_events in [true, false] {
            let [pods, events] =
                ["Pod", "Event"].map(|kind| kubectl_watch(&records, kind, watch_events));
            let got = metrics(&if watch_events {
                [&pods[..], &events]
            } else {
                [&events[..], &pods]
            });
            assert_same_counts(&got, &expected);
            got.assert("pod_terminating_duration_seconds_count 0");
        }
    }
}

/// The pods and Events of a recording, as they stood a minute in.
fn snapshot() -> Vec<Value> {
    let mut objects = BTreeMap::new();
    for record in records("1.34")
        .iter()
        .take_while(|record| record["time"].as_str() < Some("2026-12-25T05:44:50"))
    {
        let object = &record["object"];
        let key = (
            object["kind"] == "Event",
            object["metadata"]["uid"].to_string(),
        );
        if record["type"] == "DELETED" {
            objects.remove(&key)
        } else {
            objects.insert(key, object.clone())
        };
    }
    objects.into_values().collect()
}

fn list(items: &[Value]) -> Value {
    json!({"apiVersion": "v1", "items": items, "kind": "List", "metadata": {"resourceVersion": ""}})
}

fn in_the_events_api(mut event: Value) -> Value {
    let renames = [
        ("involvedObject", "regarding"),
        ("message", "note"),
        ("count", "deprecatedCount"),
        ("source", "deprecatedSource"),
    ];
    let times = [
        ("firstTimestamp", "deprecatedFirstTimestamp"),
        ("lastTimestamp", "deprecatedLastTimestamp"),
    ];
    for (old, new) in renames.into_iter().chain(times) {
        event[new] = event
            .as_object_mut()
            .unwrap()
            .remove(old)
            .unwrap_or_default();
    }
    event["apiVersion"] = "events.k8s.io/v1".into();
    event
}

#[test]
fn a_snapshot_reads_the_same_in_every_form() {
    let objects = snapshot();
    let expected = metrics(&[format!("{:#}", list(&objects)).as_bytes()]);
    expected.assert(
        r#"container_exits_total{workload="liveness"} 8
        container_exits_total{workload="oom"} 5
        container_oom_kills_total 1
        image_pull_failures_total{reason="auth"} 3"#,
    );

    let (pods, events): (Vec<_>, Vec<_>) = objects
        .iter()
        .cloned()
        .partition(|object| object["kind"] == "Pod");
    let api_list = |kind: &str, items: &[Value]| {
        let mut items = items.to_vec();
        items.iter_mut().for_each(|item| {
            item.as_object_mut()
                .unwrap()
                .retain(|key, _| key != "kind" && key != "apiVersion")
        });
        json!({"kind": kind, "items": items}).to_string()
    };
    let new_events: Vec<_> = events.iter().cloned().map(in_the_events_api).collect();
    let forms = [
        vec![yaml(&list(&objects))],
        vec![objects.iter().map(yaml).collect::<Vec<_>>().join("---\n")],
        vec![yaml(&list(&events)) + &yaml(&list(&pods))],
        vec![json!(objects).to_string()],
        vec![api_list("PodList", &pods), api_list("EventList", &events)],
        vec![api_list("EventList", &new_events), list(&pods).to_string()],
        vec![list(&new_events).to_string() + &list(&pods).to_string()],
    ];
    for (index, files) in forms.iter().enumerate() {
        let got = metrics(&files.iter().map(|file| file.as_bytes()).collect::<Vec<_>>());
        assert_same_counts(&got, &expected);
        assert!(
            got.sum("pod_startup_oldest_seconds") == expected.sum("pod_startup_oldest_seconds"),
            "form {index}"
        );
    }
}

#[test]
fn a_kill_in_a_list_explains_the_exit_of_a_pod_that_stands_before_it() {
    let web = Pod::new("web").restarted(1, 143);
    let mut kill = web.event(
        "Killing",
        "Container app failed liveness probe, will be restarted",
        1,
    );
    kill["lastTimestamp"] = web.0["metadata"]["creationTimestamp"].clone();
    metrics(&[list(&[web.0, kill]).to_string().as_bytes()])
        .assert("container_exits_total{cause=\"probe\"} 1");
}

#[test]
fn a_single_object_is_enough() {
    let pod = Pod::new("web").restarted(2, 3).0;
    for text in [
        pod.to_string(),
        yaml(&pod),
        yaml(&pod).trim_end().to_owned(),
    ] {
        metrics(&[text.as_bytes()])
            .assert("container_starts_total 3\ncontainer_exits_total{exit_code=\"3\"} 1");
    }
}

#[test]
fn untidy_files_give_the_result_of_the_clean_one() {
    let stream = String::from_utf8(
        [
            case("stuck-now"),
            case("event-counts"),
            case("exit-moves-between-slots"),
        ]
        .concat(),
    )
    .unwrap();
    let others = [
        json!({"apiVersion": "v1", "kind": "Service", "spec": {"containers": 5}}),
        json!({"kind": "Status", "status": "Failure"}),
    ];
    let documents: Vec<_> = json_lines(stream.as_bytes()).iter().map(yaml).collect();
    let with_yaml = (
        documents.join("---\n"),
        others
            .iter()
            .map(|other| format!("---\n{}", yaml(other)))
            .collect::<String>(),
    );
    for (clean, foreign) in [
        (stream, format!("{}\n{}\n", others[0], others[1])),
        with_yaml,
    ] {
        let expected = metrics(&[clean.as_bytes()]);
        let utf16 = |bytes: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{}", clean.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(bytes)
                .collect::<Vec<_>>()
        };
        let (front, back) = clean.as_bytes().split_at(clean.len() / 2);
        let variants = [
            ("a BOM", format!("\u{feff}{clean}").into_bytes()),
            ("UTF-16 LE", utf16(u16::to_le_bytes)),
            ("UTF-16 BE, gzipped", gzip(&utf16(u16::to_be_bytes))),
            ("CRLF", clean.replace('\n', "\r\n").into_bytes()),
            (
                "blank lines",
                format!("\n\n{}", clean.replace('\n', "\n\n")).into_bytes(),
            ),
            ("other kinds", format!("{clean}{foreign}").into_bytes()),
            ("two gzip members", [gzip(front), gzip(back)].concat()),
        ];
        for (name, bytes) in variants {
            assert!(metrics(&[&bytes]) == expected, "{name}");
        }
        assert!(
            metrics(&[clean.as_bytes(), clean.as_bytes()]) == expected,
            "given twice"
        );
    }
}

#[test]
fn a_recording_that_is_given_twice_or_joined_to_itself_counts_once() {
    let once = recording("1.34-kills-and-hooks");
    let expected = metrics(&[&once]);
    assert!(metrics(&[&once, &once]) == expected);
    assert!(metrics(&[&[once.as_slice(), &once].concat()]) == expected);
}

#[test]
fn a_record_that_is_cut_off_anywhere_is_left_out_with_a_warning() {
    let (whole, last) = (
        Pod::new("whole").exited(0, 3).0,
        Pod::new("cut").exited(0, 137).0,
    );
    let expected = metrics(&[whole.to_string().as_bytes()]);
    let streams = [
        (format!("{whole:#}\n"), format!("{last:#}")),
        (format!("{{\"items\": [{whole},"), last.to_string()),
        (yaml(&whole) + "---\n", yaml(&last).trim_end().to_owned()),
    ];
    for (start, end) in streams {
        for length in (1..end.len()).step_by(23) {
            let outcome = replay(
                &["--output=metrics"],
                &[format!("{start}{}", &end[..length]).as_bytes()],
            );
            assert!(
                outcome.stderr.contains("the last record is cut off"),
                "{}: {}",
                &end[..length],
                outcome.stderr
            );
            assert_same_counts(&Metrics::parse(&outcome.stdout), &expected);
        }
    }
}

#[test]
fn gzip_data_that_is_cut_off_gives_what_came_before() {
    let whole = recording("1.34");
    let outcome = replay(&["--output=metrics"], &[&whole[..whole.len() / 2]]);
    assert!(outcome.stderr.contains("cut off"));
    Metrics::parse(&outcome.stdout)
        .assert("container_exits_total{namespace=\"batch\",exit_code=\"4\"} 20");
}

#[test]
fn standard_input_is_read_with_a_dash_or_with_no_file() {
    for files in [&["-"][..], &[]] {
        let mut command = binary();
        let mut child = command
            .args(["replay", "-o", "metrics"])
            .args(files)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(&gzip(&case("node-reboot")))
            .unwrap();
        Metrics::parse(&String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap())
            .assert("container_exits_total 2");
    }
}

#[test]
fn a_file_too_long_to_sort_in_memory_is_merged_in_order() {
    // Written backwards, so that only a right merge gives each exit its code.
    let web = Pod::new("web");
    let record = |run: u32| {
        let time = jiff::Timestamp::from_second(1_800_000_000 + i64::from(run))
            .unwrap()
            .to_string();
        json!({"time": time, "type": "MODIFIED", "object": web.exited(run, 3).0})
    };
    let items: Vec<_> = (0..20_000).rev().map(record).collect();
    metrics(&[json!(items).to_string().as_bytes()])
        .assert("container_exits_total{exit_code=\"3\"} 20000\ncontainer_exits_total 20000");
}

#[test]
fn jobs_in_the_files_name_their_pods_on_request() {
    let job = Pod::new("run-1")
        .set("kind", "Job")
        .owned_by("Backup", "nightly");
    let file = list(&[Pod::new("a").owned_by("Job", "run-1").exited(0, 3).0, job.0]).to_string();
    metrics(&[file.as_bytes()])
        .assert("container_exits_total{workload_type=\"job\",workload=\"run-1\"} 1");
    let resolved = replay(
        &["--output=metrics", "--resolve-owners"],
        &[file.as_bytes()],
    );
    Metrics::parse(&resolved.stdout)
        .assert("container_exits_total{workload_type=\"backup\",workload=\"nightly\"} 1");
}

#[test]
fn any_record_of_a_recording_moves_its_clock_on() {
    let pod = Pod::new("web").set("metadata.creationTimestamp", "2025-03-01T12:00:00Z");
    let added = json!({"time": "2025-03-01T12:00:00Z", "type": "ADDED", "object": pod.0});
    let bookmark =
        json!({"time": "2025-03-01T12:10:00Z", "type": "BOOKMARK", "object": {"kind": "Pod"}});
    metrics(&[format!("{added}\n{bookmark}\n").as_bytes()])
        .assert("pod_startup_oldest_seconds 600\nexporter_pods 1");
}
