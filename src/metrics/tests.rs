//! Series over time, and at their limits.

use std::time::Duration;

use super::*;
use crate::lifecycle::tests::story::*;
use crate::lifecycle::{Pod, Resource, WatchSignal};

#[path = "../../tests/support/metrics.rs"]
mod exposition;
use exposition::Metrics;

struct Exporter {
    story: Story,
    table: Table,
}

impl Exporter {
    fn new(change: impl FnOnce(&mut Options)) -> Self {
        let mut options = Options {
            extra_labels: Vec::new(),
            pod_labels: Vec::new(),
            disabled: Vec::new(),
            zero_hold: Duration::from_secs(65),
            series_ttl: Duration::from_secs(3600),
            max_series: 200_000,
            max_workloads_per_namespace: 1000,
        };
        change(&mut options);
        Self {
            story: Story::new(),
            table: Table::new(options),
        }
    }

    fn scrape(&mut self, scraper: Scraper, second: i64) -> Metrics {
        for transition in self.story.transitions.drain(..) {
            self.table.record(&transition, transition.time);
        }
        self.table
            .expire(&self.story.at(second).tracker, at(second));
        let mut text = Vec::new();
        let snapshot =
            self.table
                .snapshot(&self.story.tracker, &Health::default(), scraper, at(second));
        snapshot.write(Format::Text, &mut text).unwrap();
        Metrics::parse(&String::from_utf8(text).unwrap())
    }

    fn curl(&mut self, second: i64) -> Metrics {
        self.scrape(Scraper::Other, second)
    }
}

fn in_namespace(namespace: &str, number: usize) -> Pod {
    pod(&format!("{namespace}-{number}")).with(|pod| pod.namespace = namespace.into())
}

#[test]
fn prometheus_sees_a_new_series_at_zero_for_the_hold_after_its_first_scrape() {
    let mut exporter = Exporter::new(|_| {});
    exporter
        .story
        .see(&pod("web").waiting(0, "CrashLoopBackOff").after(exit(0, 3)));
    let held = "container_exits_total 0\ncontainer_run_duration_seconds_bucket 0\ncontainer_run_duration_seconds_sum 0\ncontainers_waiting 1";
    let released = "container_exits_total 1\ncontainer_run_duration_seconds_count 1\ncontainer_run_duration_seconds_sum 4";

    exporter.curl(10).assert(released);
    let first = exporter.scrape(Scraper::Prometheus, 500);
    first.assert(held);
    assert_eq!(first.select("container_exits_total").len(), 1);
    exporter.curl(501).assert(released);
    exporter.scrape(Scraper::Prometheus, 564).assert(held);
    exporter.scrape(Scraper::Prometheus, 565).assert(released);
}

#[test]
fn a_hold_of_zero_shows_the_value_at_once() {
    let mut exporter = Exporter::new(|options| options.zero_hold = Duration::ZERO);
    exporter.story.see(&pod("web").exited(0, 3));
    exporter
        .scrape(Scraper::Prometheus, 10)
        .assert("container_exits_total 1");
}

#[test]
fn a_bound_belongs_to_its_own_bucket() {
    let mut exporter = Exporter::new(|_| {});
    exporter.story.see(&pod("web").running(0).ready(true, 5));
    exporter.curl(10).assert(
        "pod_startup_duration_seconds_bucket{le=\"2\"} 0\npod_startup_duration_seconds_bucket{le=\"5\"} 1",
    );
}

#[test]
fn a_series_expires_only_once_it_is_still_and_has_no_pod() {
    let mut exporter = Exporter::new(|_| {});
    exporter
        .story
        .see(&pod("stays").exited(0, 3))
        .delete(&pod("goes").exited(0, 3));
    exporter.curl(3599).assert("container_exits_total 2");
    exporter.curl(3600).assert(
        "container_exits_total 1\npod_creations_total{workload=\"stays\"} 1\npod_deletions_total 0",
    );
}

#[test]
fn a_held_series_outlives_its_ttl_until_prometheus_could_see_its_value() {
    let mut exporter = Exporter::new(|options| options.series_ttl = Duration::from_secs(30));
    exporter.story.delete(&pod("job").exited(0, 3));
    exporter.scrape(Scraper::Prometheus, 10);
    exporter
        .scrape(Scraper::Prometheus, 104)
        .assert("container_exits_total 1");
    exporter
        .scrape(Scraper::Prometheus, 105)
        .assert("exporter_series 0");
}

#[test]
fn with_the_pod_label_a_series_goes_with_its_own_pod() {
    let mut exporter =
        Exporter::new(|options| options.extra_labels = vec![ExtraLabel::Image, ExtraLabel::Pod]);
    let replica = |name| pod(name).owned_by("StatefulSet", "db").exited(0, 3);
    exporter
        .story
        .see(&replica("db-0"))
        .delete(&replica("db-1"));
    exporter
        .curl(3600)
        .assert("container_exits_total 1\ncontainer_exits_total{pod=\"db-0\",image=\"app:1\"} 1");
}

#[test]
fn gauges_age_without_traffic_and_go_while_the_watch_is_down() {
    let mut exporter = Exporter::new(|_| {});
    exporter.story.see(&pod("web").running(0).deleting(10, 30));
    assert!(
        exporter
            .curl(40)
            .select("pod_terminating_overdue_seconds")
            .is_empty()
    );
    exporter.curl(100).assert(
        "pod_terminating_overdue_seconds{blocked_by=\"containers\"} 60\npods_terminating 1",
    );
    exporter.story.signal(Resource::Pods, WatchSignal::Down);
    assert!(exporter.curl(101).select("pods_terminating").is_empty());
}

#[test]
fn workloads_past_the_limit_fold_with_exact_totals_and_make_room_when_they_expire() {
    let mut exporter = Exporter::new(|options| options.max_workloads_per_namespace = 3);
    (0..10).for_each(|number| {
        _ = exporter
            .story
            .delete(&in_namespace("ci", number).exited(0, 3))
    });
    exporter.story.see(&pod("web").exited(0, 3));
    exporter.curl(10).assert(
        r#"container_exits_total{namespace="ci"} 10
        container_exits_total{namespace="ci",workload_type="_other",workload="_other",container="_other",exit_code="3"} 7
        container_run_duration_seconds_sum{namespace="ci"} 40
        container_exits_total{workload="web"} 1
        exporter_folded_total{limit="workloads_per_namespace"} 35"#,
    );
    exporter.curl(4000);
    exporter.story.see(&in_namespace("ci", 10).exited(0, 3));
    exporter.curl(4001).assert(
        "container_exits_total{workload=\"ci-10\"} 1\ncontainer_exits_total{workload=\"_other\"} 0",
    );
}

#[test]
fn a_noisy_namespace_leaves_series_for_the_others() {
    let mut exporter = Exporter::new(|options| options.max_series = 1000);
    (0..500).for_each(|number| {
        _ = exporter.story.see(
            &in_namespace("noisy", number)
                .waiting(0, "CrashLoopBackOff")
                .after(exit(0, 3)),
        )
    });
    exporter.story.see(&pod("web").exited(0, 3));
    let metrics = exporter.curl(10);
    metrics.assert(
        "container_exits_total 501\ncontainers_waiting 500\ncontainer_exits_total{workload=\"web\"} 1",
    );
    let named = metrics.0.iter().filter(|sample| {
        sample
            .labels
            .get("workload")
            .is_some_and(|name| name != "_other")
    });
    assert!((700..=1000).contains(&named.count()));
    let folded = metrics.sum("exporter_folded_total{limit=\"series\"}");
    assert!(folded > 0.0 && exporter.curl(11).sum("exporter_folded_total") == folded);
}

#[test]
fn values_from_outside_are_bounded_in_each_workload() {
    let mut exporter = Exporter::new(|_| {});
    for number in 0..100 {
        let replica = pod(&format!("ci-{number}")).owned_by("Runner", "ci");
        let odd = replica
            .waiting(0, &format!("Reason{number}"))
            .after(exit(0, 1000 + number));
        exporter
            .story
            .see(&odd.with_container(|container| container.name = format!("step-{number}").into()));
        let message =
            format!("Container image \"host-{number}.example/app\" already present on machine");
        exporter.story.hear(&event(&replica, 1, "Pulled", &message));
    }
    exporter.curl(10).assert(
        r#"container_exits_total 100
        container_exits_total{exit_code="_other",container="_other",cause="error",workload="ci"} 36
        containers_waiting{reason="_other"} 84
        image_pulls_total{registry="_other"} 84"#,
    );
}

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
