//! The queries in `docs/dashboards.md` give what it says.

use std::collections::BTreeMap;

use serde_json::Value;

use super::history::{END, History, INCIDENTS, Prometheus, Replayed, replay};
use crate::files::text;
use crate::support::{items, read};
use crate::tools::{promtool, run};

/// The query of the manual that holds this word.
fn query_with(word: &str) -> String {
    let manual = read("docs/dashboards.md");
    let blocks = manual.split("```promql").skip(1);
    let mut queries = blocks.map(|block| block.split("```").next().unwrap());
    queries.find(|query| query.contains(word)).unwrap().into()
}

fn by_namespace(prometheus: &Prometheus, query: &str) -> BTreeMap<String, f64> {
    let json = run(promtool(&["query", "instant", "--format=json"])
        .arg(format!("--time={END}"))
        .arg(format!("http://{}", prometheus.address))
        .arg(query));
    let result: Value = serde_json::from_str(&json).unwrap();
    let entry = |series: &Value| {
        let namespace = text(&series["metric"]["namespace"]).to_owned();
        (namespace, text(&series["value"][1]).parse().unwrap())
    };
    items(&result).iter().map(entry).collect()
}

#[test]
fn the_start_up_objective_counts_pods_that_never_became_ready() {
    let as_in_text = replay(INCIDENTS);
    let as_in_openmetrics: Replayed = as_in_text
        .iter()
        .map(|(series, value)| (series.replace(r#"le="30""#, r#"le="30.0""#), *value))
        .collect();
    assert_ne!(as_in_text, as_in_openmetrics);

    for series in [as_in_text, as_in_openmetrics] {
        let mut history = History::default();
        for replica in [r#"exporter_replica="0""#, r#"exporter_replica="1""#] {
            history.target(replica).replayed(&series);
        }
        let shares = by_namespace(&history.serve(), &query_with("pod_creations_total"));
        for (namespace, expected) in [
            ("rollout", 1.0),
            // Two good pods, and one of the new version that crashes before it is Ready.
            ("bad-deploy", 2.0 / 3.0),
            // Ready after a minute.
            ("late-settings", 0.0),
            // Never scheduled, so it has no histogram at all.
            ("too-big", 0.0),
        ] {
            let share = shares[namespace];
            assert!((share - expected).abs() < 1e-9, "{namespace}: {share}");
        }
    }
}
