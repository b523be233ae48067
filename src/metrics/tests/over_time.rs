//! Holds, expiry and gauges as time passes.

use super::*;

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
fn a_released_counter_stays_released_when_the_clock_steps_back() {
    let mut exporter = Exporter::new(|_| {});
    exporter.story.see(&pod("web").exited(0, 3));
    let seen = [1000, 1065, 1010, 1070, 400].map(|second| {
        let metrics = exporter.scrape(Scraper::Prometheus, second);
        metrics.sum("container_exits_total")
    });
    assert_eq!(seen, [0.0, 1.0, 1.0, 1.0, 1.0]);
}

#[test]
fn a_step_back_of_the_clock_prolongs_neither_a_hold_nor_a_life() {
    // A last failure is a date, which the step puts in the future.
    let mut exporter = Exporter::new(|options| options.disabled = vec![Metric::LastFailure]);
    exporter.story.at(9000).delete(&pod("job").exited(0, 3));
    let mut scrape = |second| exporter.scrape(Scraper::Prometheus, second);
    scrape(9000).assert("container_exits_total 0");
    scrape(100).assert("container_exits_total 0");
    scrape(165).assert("container_exits_total 1");
    scrape(165 + 3599).assert("container_exits_total 1");
    scrape(165 + 3600).assert("exporter_series 0");
}

#[test]
fn a_gauge_stays_and_is_never_negative_when_the_clock_steps_back() {
    let mut exporter = Exporter::new(|_| {});
    let web = deployment("web");
    let metrics = exporter.with_gauges(|gauges| {
        gauges.add(
            Metric::StartupOldest,
            Subject::workload(&web),
            &["init"],
            -40.0,
        );
    });
    assert_eq!(metrics.select("pod_startup_oldest_seconds")[0].value, 0.0);

    exporter.story.see(&pod("web").waiting(0, "ErrImagePull"));
    for second in [500, 100, 100] {
        exporter.curl(second).assert("containers_waiting 1");
    }
}

#[test]
fn a_node_keeps_its_series_while_any_pod_is_on_it() {
    let mut exporter = Exporter::new(|_| {});
    let web = deployment("web");
    for node in ["node-1", "node-2"] {
        let subject = Subject {
            node,
            ..Subject::workload(&web)
        };
        exporter.count(Metric::NodeFailures, subject, &["oom"]);
    }
    exporter.story.see(&pod("another").running(0));
    exporter.curl(3599).assert("node_failures_total 2");
    exporter
        .curl(3600)
        .assert("node_failures_total 1\nnode_failures_total{node=\"node-1\"} 1");
}
