//! Which labels a series gets, from its scope and from the flags.

use std::collections::HashSet;

use super::*;
use crate::lifecycle::Text;
use crate::metrics::spec::{Bound, Kind};

#[test]
fn pod_labels_are_named_as_kube_state_metrics_names_them() {
    let names = ["team", "app.kubernetes.io/name", "costCenter"].map(label_name);
    assert_eq!(
        names,
        [
            "label_team",
            "label_app_kubernetes_io_name",
            "label_cost_center"
        ]
    );
}

fn with_every_added_label() -> Exporter {
    Exporter::new(|options| {
        options.extra_labels = vec![ExtraLabel::Node, ExtraLabel::Image, ExtraLabel::Pod];
        options.pod_labels = vec!["team".into()];
    })
}

#[test]
fn every_metric_keeps_each_of_its_labels_and_has_none_twice() {
    let options = with_every_added_label().options;
    let web = deployment("web");
    let subject = Subject {
        node: "node-1",
        ..Subject::workload(&web)
    };
    for metric in Metric::ALL {
        let declared = metric.spec().labels;
        let key = key::Key::new(*metric, subject, &vec!["x"; declared.len()], &options).unwrap();
        let added = options.added_labels(*metric);
        let mut names: Vec<_> = key.labels(&added).iter().map(|(name, _)| *name).collect();
        for label in declared.iter().filter(|label| label.bound == Bound::Winner) {
            assert!(matches!(metric.spec().kind, Kind::Gauge(_)), "{metric:?}");
            names.push(label.name);
        }
        assert_eq!(
            names.iter().collect::<HashSet<_>>().len(),
            names.len(),
            "{metric:?}"
        );
        assert!(declared.iter().all(|label| names.contains(&label.name)));
    }
}

#[test]
#[should_panic = "Exits needs one value for each label"]
fn a_value_with_no_label_is_not_dropped_in_silence() {
    let web = deployment("web");
    Exporter::new(|_| {}).count(Metric::Exits, Subject::workload(&web), &["1", "error", "x"]);
}

#[test]
fn a_gauge_names_the_pod_that_wins_and_of_equals_the_first_by_name() {
    let web = deployment("web");
    let team = [Text::new("sales")];
    let mut pods = [("web-a", 40.0), ("web-c", 90.0), ("web-b", 90.0)];
    for _ in 0..pods.len() {
        pods.rotate_left(1);
        let metrics = with_every_added_label().with_gauges(|gauges| {
            for (pod, seconds) in pods {
                let subject = Subject {
                    pod,
                    pod_labels: &team,
                    ..Subject::workload(&web)
                };
                let node = pod.replace("web", "node");
                gauges.add(
                    Metric::UnreadyOldest,
                    subject,
                    &["probe", pod, &node, "", "app:1"],
                    seconds,
                );
                gauges.add(
                    Metric::OverdueInfo,
                    subject,
                    &["kubelet", pod, &node, ""],
                    seconds,
                );
            }
        });
        metrics.assert(
            r#"pod_unready_oldest_seconds{pod="web-b",node="node-b",image="app:1",label_team="sales"} 90
            pod_overdue_info{pod="web-b",node="node-b",label_team="sales"} 1
            exporter_series 2"#,
        );
    }
}

#[test]
fn a_gauge_of_a_whole_workload_is_present_at_0_and_needs_no_pod() {
    let web = deployment("web");
    let metrics = with_every_added_label().with_gauges(|gauges| {
        gauges.add(Metric::Ready, Subject::workload(&web), &[], 0.0);
    });
    let ready = metrics.select("pods_ready")[0];
    let names: Vec<_> = ready.labels.keys().collect();
    assert_eq!(
        names,
        ["label_team", "namespace", "workload", "workload_type"]
    );
    assert_eq!(ready.value, 0.0);
}

#[test]
fn failures_of_a_node_have_only_its_name_and_their_kind() {
    let mut exporter = with_every_added_label();
    for (workload, node) in [("web", "node-1"), ("db", "node-1"), ("unscheduled", "")] {
        let workload = deployment(workload);
        let subject = Subject {
            node,
            ..Subject::workload(&workload)
        };
        exporter.count(Metric::NodeFailures, subject, &["pull"]);
    }
    let metrics = exporter.curl(1);
    metrics.assert("node_failures_total{node=\"node-1\",kind=\"pull\"} 2\nexporter_series 1");
    assert_eq!(metrics.select("node_failures_total")[0].labels.len(), 2);
}
