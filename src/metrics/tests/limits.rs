//! What folds into `_other` at each limit, and what does not.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::lifecycle::RestartPolicy;

fn in_namespace(namespace: &str, number: usize) -> Pod {
    pod(&format!("{namespace}-{number}")).with(|pod| pod.namespace = namespace.into())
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
        exporter_folded_total{limit="workloads_per_namespace"} 36"#,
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
fn failures_keep_their_workload_after_routine_has_lost_it() {
    let mut exporter = Exporter::new(|options| options.max_series = 500);
    for number in 0..200 {
        let job = pod(&format!("job-{number}")).restarting(RestartPolicy::Never);
        exporter.story.see(&job.running(0).ready(true, 2));
        exporter.story.delete(&job.exited(0, 0));
    }
    for run in 0..32 {
        exporter.story.see(&pod("web").running(run));
        exporter.story.see(&pod("web").exited(run, 3));
    }
    let backing_off = pod("web")
        .waiting(31, "CrashLoopBackOff")
        .after(exit(31, 3));
    exporter.story.see(&backing_off);
    exporter.curl(400).assert(
        r#"container_exits_total{workload="web",exit_code="3"} 32
        container_restarts_total{workload="web"} 31
        containers_waiting{workload="web"} 1
        container_run_duration_seconds_count{workload="web"} 0
        container_run_duration_seconds_count 232
        container_exits_total 232"#,
    );
}

#[test]
fn a_container_that_has_its_workload_loses_only_the_code_of_a_new_exit() {
    let mut exporter = Exporter::new(|options| options.max_series = 100);
    exporter.story.see(&pod("web").exited(0, 3));
    for number in 0..100 {
        let other = pod(&format!("job-{number}"));
        exporter.story.see(&other.exited(0, 1));
    }
    for run in 1..=10 {
        exporter.story.see(&pod("web").exited(run, 10 + run));
    }
    let metrics = exporter.curl(200);
    metrics.assert(
        r#"container_exits_total{workload="web",cause="error"} 11
        container_restarts_total{workload="web"} 10"#,
    );
    assert!(metrics.sum(r#"container_exits_total{workload="web",exit_code="_other"}"#) >= 8.0);
}

#[test]
fn the_gauges_of_a_workload_in_trouble_come_before_those_of_rollouts() {
    let mut exporter = Exporter::new(|options| options.max_series = 50);
    let rolling: Vec<_> = (0..100).map(|n| deployment(&format!("app-{n}"))).collect();
    let web = deployment("web");
    let add = |gauges: &mut Readings| {
        for workload in &rolling {
            gauges.add(
                Metric::Unready,
                Subject::workload(workload),
                &["starting"],
                1.0,
            );
            gauges.add(Metric::Ready, Subject::workload(workload), &[], 2.0);
        }
        gauges.add(Metric::Unready, Subject::workload(&web), &["probe"], 1.0);
        gauges.add(Metric::Ready, Subject::workload(&web), &[], 3.0);
    };
    let metrics = exporter.with_gauges(add);
    metrics.assert(
        r#"pods_unready{workload="web"} 1
        pods_ready{workload="web"} 3
        pods_unready 101
        pods_ready 203"#,
    );
    assert!(metrics.sum("pods_unready{workload=\"_other\"}") > 50.0);
    assert_eq!(exporter.with_gauges(add), metrics);
}

#[test]
fn nodes_past_the_limit_fold() {
    let mut exporter = Exporter::new(|_| {});
    let web = deployment("web");
    for number in 0..5010 {
        let node = format!("node-{number}");
        let subject = Subject {
            node: &node,
            ..Subject::workload(&web)
        };
        exporter.count(Metric::NodeFailures, subject, &["exit"]);
    }
    exporter.curl(1).assert(
        r#"node_failures_total 5010
        node_failures_total{node="_other"} 10
        exporter_folded_total{limit="nodes"} 10"#,
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn at_any_limit_totals_are_exact_and_exits_fold_with_their_restarts(
        max_series in 1..400_usize,
        crashes in prop::collection::vec((0..30_usize, 1..6), 1..150),
    ) {
        let mut exporter = Exporter::new(|options| options.max_series = max_series);
        let mut runs = [0; 30];
        for (number, code) in &crashes {
            let crashing = in_namespace(["a", "b", "c"][number % 3], *number);
            exporter.story.see(&crashing.exited(runs[*number], *code));
            runs[*number] += 1;
        }
        let metrics = exporter.curl(2000);

        prop_assert_eq!(metrics.sum("container_exits_total"), crashes.len() as f64);
        for (number, runs) in runs.into_iter().enumerate() {
            let name = in_namespace(["a", "b", "c"][number % 3], number).name;
            let exits = metrics.sum(&format!("container_exits_total{{workload=\"{name}\"}}"));
            let restarts = metrics.sum(&format!("container_restarts_total{{workload=\"{name}\"}}"));
            let all = (f64::from(runs), f64::from(runs - 1));
            prop_assert!([(0.0, 0.0), all].contains(&(exits, restarts)), "{name}");
        }
        let unfolded = metrics.0.iter().filter(|sample| {
            !sample.name.starts_with("exporter_")
                && sample.labels.values().all(|value| value != "_other")
        });
        prop_assert!(unfolded.count() <= max_series);

        // Once everything has expired, all of the room is free again.
        exporter.story.at(2000).list(&[]);
        exporter.curl(2001);
        exporter.curl(100_000).assert("exporter_series 0");
        prop_assert!(exporter.table.takes_no_room());
    }
}
