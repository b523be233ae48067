//! Every release must open the files in `tests/data/state/`, and lose nothing of them.

use std::fs::File;
use std::io::Write;

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use serde_json::Value;

use super::file_access::{contents, edit_part};
use super::{Site, web};
use crate::support::objects::Pod;
use crate::support::recording::play;
use crate::support::{Exporter, project, read};

/// The files grow older, and nothing in them may expire.
const FLAGS: [&str; 3] = [
    "--series-ttl=100years",
    "--resolve-owners",
    "--pod-labels=team",
];

/// Puts a stored file in the site's folder, as if another release had just saved it there.
fn install(site: &Site, format: u32) {
    site.exporter(&FLAGS).process.terminate();
    let ours = contents(&site.file()).remove("header").unwrap();
    let stored = File::open(project(&format!(
        "tests/data/state/format-{format}.redb.gz"
    )))
    .unwrap();
    let mut copy = File::create(site.file()).unwrap();
    std::io::copy(&mut GzDecoder::new(stored), &mut copy).unwrap();
    edit_part(&site.file(), "header", |header| {
        header["saved"] = ours["saved"].clone();
        header["settings"]["cluster"] = ours["settings"]["cluster"].clone();
        header["settings"]["release"] = "another".into();
    });
}

/// With an API server that tells it nothing, so that it has only what it restored.
fn blind_exporter(site: &Site) -> Exporter {
    for resource in ["jobs", "replicasets", "pods", "events"] {
        site.api.refuse(resource, 503);
    }
    Exporter::start(site.api.command(&FLAGS).arg(site.flag()))
}

/// A renamed field that has a default would be dropped with no error. A new field does no harm.
#[track_caller]
fn assert_kept(old: &Value, new: &Value, place: &str) {
    match (old, new) {
        (Value::Object(fields), Value::Object(_)) => {
            for (name, field) in fields {
                assert_kept(field, &new[name], &format!("{place}.{name}"));
            }
        }
        (Value::Array(items), Value::Array(kept)) if items.len() == kept.len() => {
            for (item, kept) in items.iter().zip(kept) {
                assert_kept(item, kept, place);
            }
        }
        _ => assert_eq!(old, new, "{place} was not kept"),
    }
}

#[test]
fn format_1_gives_its_counts_and_counting_goes_on_from_them() {
    let site = Site::new();
    install(&site, 1);
    let exporter = blind_exporter(&site);
    let metrics = exporter.reaches(&read("tests/data/state/format-1.expect"));
    assert!(metrics.sum("container_last_failure_timestamp_seconds{pod=\"web\"}") > 0.0);

    site.api.put(known_pod().restarted(2, 4));
    site.api.allow("pods");
    exporter.reaches(
        r#"container_exits_total{workload="web",label_team="sales",exit_code="3"} 1
        container_exits_total{workload="web"} 2
        pod_creations_total{workload="web"} 1"#,
    );
}

#[test]
fn format_1_is_written_again_with_every_field_that_it_had() {
    let site = Site::new();
    install(&site, 1);
    let old = contents(&site.file());
    // A file of another release is written anew before the exporter serves. This copy is from
    // before time could age anything in it.
    drop(blind_exporter(&site));
    let new = contents(&site.file());
    assert_ne!(old["header"], new["header"]);
    assert!(old.keys().filter(|name| name.starts_with("pods/")).count() > 20);
    for (name, value) in &old {
        let may_change = ["header", "format", "own_counters"].contains(&name.as_str());
        let may_have_lapsed = name.starts_with("blocked_controllers/") && !new.contains_key(name);
        if !may_change && !may_have_lapsed {
            let kept = new.get(name).unwrap_or_else(|| panic!("{name} is gone"));
            assert_kept(value, kept, name);
        }
    }
}

fn known_pod() -> Pod {
    web().set("metadata.creationTimestamp", "2026-01-01T00:00:00Z")
}

#[test]
#[ignore = "makes the file for a new format; see docs/development.md"]
fn make_the_file_of_this_format() {
    let site = Site::new();
    let mut exporter = site.exporter(&FLAGS);
    play(&site.api, "1.34-incidents");
    site.api.put(known_pod().restarted(1, 3));
    site.api.put(known_pod().pull_failed(1));
    site.api.put(Pod::new("never-seen").pull_failed(1));
    super::scrape_as_prometheus(&exporter);
    // The recording has no owners, so its pods wait for them and then go ahead.
    let last = Pod::new("last").owned_by("Job", "last");
    site.api.put(last);
    exporter.reaches("pod_creations_total{workload=\"last\"} 1");
    site.api.put(super::job_of_a_backup("backup-1"));
    site.api.put(Pod::new("waits").owned_by("Job", "waits"));
    site.api.put(Pod::new("after").running(0));
    exporter.reaches("container_starts_total{workload=\"after\"} 1");
    assert!(exporter.process.terminate().success());

    let format = &contents(&site.file())["format"];
    let create = |ending: &str| {
        let path = project(&format!("tests/data/state/format-{format}.{ending}"));
        File::create_new(path).expect("the file of a released format must never change")
    };
    let mut file = GzEncoder::new(create("redb.gz"), Compression::best());
    file.write_all(&std::fs::read(site.file()).unwrap())
        .unwrap();
    file.finish().unwrap();

    let metrics = blind_exporter(&site).reaches("pod_creations_total{workload=\"waits\"} 1");
    let mut names: Vec<_> = metrics.0.iter().map(|sample| &sample.name).collect();
    names.sort();
    names.dedup();
    let mut expected = create("expect");
    for name in names {
        let is_own = name.starts_with("exporter_") || name.starts_with("process_");
        let is_count = name.ends_with("_count") || name.ends_with("_total");
        if name == "exporter_pods" || (is_count && !is_own) {
            writeln!(expected, "{name} {}", metrics.sum(name)).unwrap();
        }
    }
}
