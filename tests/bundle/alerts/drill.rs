//! A recording of `tests/drill` goes through the binary, the rules and the example route, and is
//! judged as the drill judges.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::LazyLock;

use flate2::read::GzDecoder;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::alertmanager::{Alertmanager, group_wait};
use super::virtual_time::{Firing, Labels, Scrapes};
use crate::files::{rule_files, text};
use crate::support::objects::Pod;
use crate::support::{binary, project, read, temporary_file};
use crate::tools::run;

/// The seconds between scrapes. The drill's own are 15, so its deadlines are harder to meet here.
const STEP: i64 = 30;

/// As `Scene` in tests/cluster/scenes/staging.py.
#[derive(Deserialize)]
struct Scene {
    fails_at: i64,
    within: Option<i64>,
    words: Vec<String>,
    fixed_at: Option<i64>,
    node: Option<String>,
}

#[derive(Deserialize)]
struct Timeline {
    zero: i64,
    seconds: i64,
    scenes: BTreeMap<String, Scene>,
}

struct WatchEvent {
    line: String,
    arrived: Timestamp,
    object: Value,
}

struct Drill {
    timeline: Timeline,
    watch_events: Vec<WatchEvent>,
    warnings: Vec<Firing>,
}

static DRILL: LazyLock<Drill> = LazyLock::new(|| {
    let timeline: Timeline = serde_json::from_str(&read("tests/data/drill/scenes.json")).unwrap();
    let watch_events = read_recording();
    let times: Vec<_> = (0..=timeline.seconds / STEP)
        .map(|index| Timestamp::from_second(timeline.zero + index * STEP).unwrap())
        .collect();
    let scrapes = Scrapes {
        start: timeline.zero,
        step: STEP,
        bodies: metrics_at_each(&watch_events, &times),
    };
    let mut warnings = scrapes.alerts(&rule_files());
    warnings.retain(|alert| alert.labels["severity"] != "info");
    Drill {
        timeline,
        watch_events,
        warnings,
    }
});

fn read_recording() -> Vec<WatchEvent> {
    let file = File::open(project("tests/data/drill/watch.jsonl.gz")).unwrap();
    let lines = BufReader::new(GzDecoder::new(file)).lines();
    lines
        .map(|line| {
            let line = line.unwrap();
            let mut event: Value = serde_json::from_str(&line).unwrap();
            WatchEvent {
                arrived: text(&event["time"]).parse().unwrap(),
                object: event["object"].take(),
                line,
            }
        })
        .collect()
}

fn metrics_at_each(watch_events: &[WatchEvent], times: &[Timestamp]) -> Vec<String> {
    std::thread::scope(|scope| {
        let replays: Vec<_> = times
            .iter()
            .map(|time| scope.spawn(|| metrics_at(watch_events, *time)))
            .collect();
        replays
            .into_iter()
            .map(|replay| replay.join().unwrap())
            .collect()
    })
}

/// What `replay` makes of the recording up to `time`.
fn metrics_at(watch_events: &[WatchEvent], time: Timestamp) -> String {
    let so_far = watch_events.iter().filter(|event| event.arrived <= time);
    let mut lines: Vec<_> = so_far.map(|event| event.line.as_str()).collect();

    // To `replay` the present is the last arrival, so a new pod arrives just then.
    let pod = Pod::new("clock").set("metadata.creationTimestamp", time.to_string());
    let last = json!({"time": time.to_string(), "type": "ADDED", "object": pod.0}).to_string();
    lines.push(&last);

    let file = temporary_file(&lines.join("\n"));
    run(binary()
        .args(["replay", "--output", "metrics"])
        .arg(file.path()))
}

impl Drill {
    fn incidents(&self) -> impl Iterator<Item = (&String, &Scene)> {
        let scenes = self.timeline.scenes.iter();
        scenes.filter(|(_, scene)| scene.within.is_some())
    }

    fn is_about(&self, scene: &str, labels: &Labels) -> bool {
        match (labels.get("namespace"), &self.timeline.scenes[scene].node) {
            (Some(namespace), _) => namespace == scene,
            (None, Some(node)) => labels.get("node") == Some(node),
            (None, None) => false,
        }
    }

    fn alerts_of(&self, scene: &str) -> Vec<&Firing> {
        let warnings = self.warnings.iter();
        warnings
            .filter(|alert| self.is_about(scene, &alert.labels))
            .collect()
    }

    fn pods_of(&self, scene: &str) -> BTreeSet<&str> {
        let objects = self.watch_events.iter().map(|event| &event.object);
        objects
            .filter(|object| object["kind"] == "Pod" && object["metadata"]["namespace"] == scene)
            .map(|pod| text(&pod["metadata"]["name"]))
            .collect()
    }

    /// The alerts that have fired for the route's wait at some moment when none mutes them.
    fn heard(&self) -> BTreeSet<Labels> {
        let mut server = Alertmanager::start();
        let mut firing_since = BTreeMap::new();
        let mut heard = BTreeSet::new();
        for moment in self.warnings.chunk_by(|a, b| a.second == b.second) {
            let now = moment[0].second;
            let firing: BTreeSet<_> = moment.iter().map(|alert| alert.labels.clone()).collect();
            for labels in &firing {
                firing_since.entry(labels.clone()).or_insert(now);
            }
            let unmuted = server.unmuted(firing).into_iter();
            heard.extend(unmuted.filter(|labels| now - firing_since[labels] >= group_wait(labels)));
        }
        heard
    }
}

#[test]
fn every_incident_alerts_in_time_with_its_words() {
    let mut faults = Vec::new();
    for (name, scene) in DRILL.incidents() {
        let pods = DRILL.pods_of(name);
        let has_the_words = |alert: &Firing| {
            let values = alert.labels.values().chain(alert.annotations.values());
            let text = values.cloned().collect::<Vec<_>>().join(" ");
            scene.words.iter().all(|word| match word.as_str() {
                "POD" => pods.iter().any(|pod| text.contains(pod)),
                word => text.contains(word),
            })
        };
        let deadline = scene.fails_at + scene.within.unwrap();
        let alerts = DRILL.alerts_of(name);
        if !alerts
            .iter()
            .any(|alert| alert.second <= deadline && has_the_words(alert))
        {
            let (words, first) = (&scene.words, alerts.first());
            faults.push(format!(
                "{name} needs {words:?} by second {deadline}, and gave {first:?}"
            ));
        }
    }
    assert!(DRILL.incidents().count() >= 19);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn nothing_but_the_incidents_alerts() {
    assert!(DRILL.timeline.scenes.len() - DRILL.incidents().count() >= 10);
    for alert in &DRILL.warnings {
        let mut incidents = DRILL.incidents();
        assert!(
            incidents.any(|(name, _)| DRILL.is_about(name, &alert.labels)),
            "{alert:?}"
        );
    }
}

#[test]
fn every_incident_gives_one_notification() {
    let heard = DRILL.heard();
    for (name, _) in DRILL.incidents() {
        let own: Vec<_> = heard
            .iter()
            .filter(|labels| DRILL.is_about(name, labels))
            .collect();
        assert_eq!(own.len(), 1, "{name} gave {own:?}");
    }
}

#[test]
fn a_lost_node_with_twenty_workloads_is_heard_as_one_alert_even_after_its_pods_are_evicted() {
    let alerts = DRILL.alerts_of("lost-node");
    let stuck = alerts
        .iter()
        .filter(|alert| alert.name() == "KubeLifecyclePodStuckTerminating");
    let workloads: BTreeSet<_> = stuck.map(|alert| &alert.labels["workload"]).collect();
    assert_eq!(
        workloads.len(),
        20,
        "the recording must last until the pods are overdue"
    );

    let mut heard = DRILL.heard();
    heard.retain(|labels| DRILL.is_about("lost-node", labels));
    let of_the_node =
        json!({"alertname": "KubeLifecyclePodNotReady", "node": "node-3", "severity": "warning"});
    assert_eq!(json!(heard), json!([of_the_node]));
}

#[test]
fn a_crash_alert_resolves_within_ten_minutes_of_a_good_rollback() {
    let rolled_back_at = DRILL.timeline.scenes["rolled-back"].fixed_at.unwrap();
    let deadline = rolled_back_at + 600;
    assert!(
        DRILL.timeline.seconds > deadline,
        "the recording is too short to tell"
    );

    let last = DRILL.alerts_of("rolled-back").pop().unwrap();
    assert_eq!(last.name(), "KubeLifecycleContainerCrashing");
    assert!(
        (rolled_back_at..deadline - STEP).contains(&last.second),
        "{last:?}"
    );
}
