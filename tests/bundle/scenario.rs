//! Runs the alerts and the panels on the series that the binary makes of real recordings.

use serde_json::{Value, json};

use crate::files::{Query, panel_queries, rule_files};
use crate::support::{Metrics, binary, project, read};
use crate::tools::{json_file, promtool, run};

const RECORDING: &str = "tests/data/recordings/1.34/watch.jsonl.gz";
const STUCK_PODS: &str = "tests/data/cases/stuck-now.jsonl";

/// The workload series of a replay, as `(name{labels}, value)`.
fn replay(file: &str) -> Vec<(String, f64)> {
    let text = run(binary()
        .args(["replay", "--output", "metrics"])
        .arg(project(file)));
    let lines = text
        .lines()
        .filter(|line| line.contains("workload_type=\""));
    lines
        .map(|line| line.rsplit_once(' ').unwrap())
        .map(|(series, value)| (series.into(), value.parse().unwrap()))
        .collect()
}

fn is_counter(series: &str) -> bool {
    ["_total{", "_bucket{", "_sum{", "_count{"]
        .iter()
        .any(|suffix| series.contains(suffix))
}

/// A promtool input series, with the labels that a scrape adds.
fn scraped(series: &str, labels: &str, values: &str) -> Value {
    json!({"series": series.replacen('{', &format!("{{{labels},"), 1), "values": values})
}

/// Has promtool check that `expr` gives the one number `value` at `time`.
fn gives(expr: &str, time: &str, value: f64) -> Value {
    json!({"expr": expr, "eval_time": time, "exp_samples": [{"labels": "{}", "value": value}]})
}

fn evaluate(rules: &Value, input: &[Value], checks: &[Value]) {
    let test = json!({"interval": "1m", "input_series": input, "promql_expr_test": checks});
    let file =
        json_file(&json!({"rule_files": rules, "evaluation_interval": "1m", "tests": [test]}));
    run(promtool(&["test", "rules"]).arg(file.path()));
}

fn panel(place: &str) -> Query {
    panel_queries()
        .into_iter()
        .find(|query| query.place == place)
        .expect(place)
}

#[test]
fn the_recorded_failures_fire_and_the_routine_workloads_do_not() {
    let input = replay(RECORDING)
        .into_iter()
        .filter(|(series, _)| is_counter(series));
    let input: Vec<_> = input
        .map(|(series, value)| scraped(&series, "job=\"any\"", &format!("0 0 {value}x10")))
        .collect();
    let firing = |matchers: String, count| {
        gives(
            &format!("count(ALERTS{{alertstate=\"firing\", {matchers}}}) or vector(0)"),
            "10m",
            count,
        )
    };
    let expected = [
        ("ContainerOOMKilled", "oom"),
        ("ContainerCrashing", "same-code"),
        ("ContainerCrashing", "clean-exit-loop"),
        ("ContainerCrashing", "liveness"),
        ("ContainerCrashing", "no-such-command"),
        ("ContainerKilledAfterGrace", "grace-expires-5s"),
    ];
    let mut checks = Vec::from(expected.map(|(alert, workload)| {
        firing(
            format!("alertname=\"KubeLifecycle{alert}\", workload=\"{workload}\""),
            1.0,
        )
    }));
    checks.push(firing(
        "severity=\"warning\", namespace=\"stop\"".into(),
        0.0,
    ));
    checks.push(firing("workload=~\"rolled|db|ten-ok\"".into(), 0.0));
    evaluate(&json!(rule_files()), &input, &checks);
}

/// The OOM alert reads a series at 0 as a first kill under the zero-hold.
#[test]
fn only_a_kill_makes_an_oom_series() {
    let kills = replay(RECORDING)
        .into_iter()
        .filter(|(series, _)| series.contains("oom_kills_total"));
    let values: Vec<_> = kills.map(|(_, value)| value).collect();
    assert!(!values.is_empty() && !values.contains(&0.0), "{values:?}");
}

/// Three clusters hold the same workloads: `one` has a bare exporter, `pair` has two replicas, and
/// `split` has two releases whose replicas have different names.
#[test]
fn every_panel_has_data_and_gives_the_same_numbers_however_the_exporter_is_deployed() {
    let mut input = Vec::new();
    for (series, value) in replay(RECORDING).into_iter().chain(replay(STUCK_PODS)) {
        let values = if is_counter(&series) {
            format!("0+{value}x3")
        } else {
            format!("{value}x3")
        };
        let release = if series.contains("namespace=\"crash\"") {
            "a-0"
        } else {
            "b-0"
        };
        for (cluster, replica) in [
            ("one", ""),
            ("pair", "0"),
            ("pair", "1"),
            ("split", release),
        ] {
            input.push(scraped(
                &series,
                &format!("cluster=\"{cluster}\",exporter_replica=\"{replica}\""),
                &values,
            ));
        }
    }
    let mut checks = Vec::new();
    for query in panel_queries()
        .iter()
        .filter(|query| query.expr.contains("$workload"))
    {
        // The comparison drops the NaN of a quantile with no samples.
        let total = |cluster| format!("sum(({}) >= 0)", query.for_cluster(cluster));
        for other in ["pair", "split"] {
            let same = format!(
                "# {}\nabs({} - {}) < bool 1e-6",
                query.place,
                total("one"),
                total(other)
            );
            checks.push(gives(&same, "3m", 1.0));
        }
    }
    evaluate(&json!([]), &input, &checks);
}

#[test]
fn the_exit_count_is_exact_for_the_recording() {
    let series = replay(RECORDING);
    let input: Vec<_> = series
        .iter()
        .map(|(series, value)| scraped(series, "job=\"any\"", &format!("0 0 {value}")))
        .collect();
    let runs = read("tests/data/recordings/1.34/expect");
    let by_code = runs.lines().filter(|line| {
        line.starts_with("container_exits_total{namespace=") && line.contains("exit_code")
    });
    let truth =
        Metrics::parse(&by_code.collect::<Vec<_>>().join("\n")).sum("container_exits_total");
    // Half a minute after the last scrape, increase() would add a quarter.
    let exits = panel("kube-lifecycle-overview/Exits/A").for_cluster(".*");
    evaluate(&json!([]), &input, &[gives(&exits, "2m30s", truth)]);
}

#[test]
fn the_exit_count_keeps_earlier_exits_and_has_no_spike_across_restarts() {
    let series = r#"kube_lifecycle_container_exits_total{namespace="shop",workload="api"}"#;
    let histories = [
        // Five exits, a rolling upgrade to new addresses, three more exits.
        ("upgrade", "0", "a", "0 0 5x10 stale"),
        ("upgrade", "1", "b", "0 0 5x8 stale"),
        ("upgrade", "0", "c", "_x20 0 0 3x20"),
        ("upgrade", "1", "d", "_x20 0 0 3x20"),
        // The same exits, and a restart at the same address.
        ("restart", "0", "a", "0 0 5x10 stale _x6 0 0 3x20"),
        // The same exits, of which one replica misses the last.
        ("outage", "0", "a", "0 0 5x10 stale"),
        ("outage", "1", "b", "0 0 5x10 8x30"),
    ];
    let input = histories.map(|(cluster, replica, instance, values)| {
        scraped(
            series,
            &format!(r#"cluster="{cluster}",exporter_replica="{replica}",instance="{instance}""#),
            values,
        )
    });
    let exits = panel("kube-lifecycle-overview/Exits/A");
    let checks = ["upgrade", "restart", "outage"]
        .map(|cluster| gives(&exits.for_cluster(cluster), "40m30s", 8.0));
    evaluate(&json!([]), &input, &checks);
}
