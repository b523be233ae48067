//! Every query parses, follows the variables, and reads only the exporter's documented metrics.

use std::collections::BTreeMap;

use serde_json::json;

use crate::files::{Query, alerts, panel_queries, text, variable_queries};
use crate::support::read;
use crate::tools::{json_file, promtool, run};

/// The words of `source` that are metric names.
fn metric_names(source: &str) -> impl Iterator<Item = &str> {
    let words = source
        .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_' && letter != ':');
    words.filter(|word| word.starts_with("kube_lifecycle_") || word.starts_with("process_"))
}

/// Each metric in the reference, and whether it is a histogram.
pub fn documented_metrics() -> BTreeMap<String, bool> {
    let page = read("docs/metrics.md");
    let mut metrics = BTreeMap::new();
    for row in page.lines().filter(|line| line.starts_with('|')) {
        let is_histogram = row.split('|').any(|cell| cell.trim() == "histogram");
        for name in metric_names(row) {
            *metrics.entry(name.to_owned()).or_default() |= is_histogram;
        }
    }
    metrics
}

/// The metric that each selector in `expr` reads, with `__name__=~"prefix(a|b)"` spelt out.
fn selected_metrics(expr: &str) -> Vec<String> {
    let mut names: Vec<_> = metric_names(expr)
        .filter(|name| !name.ends_with('_'))
        .map(str::to_owned)
        .collect();
    // Whatever stands before a brace is a metric too, which catches those of other exporters.
    let before_braces = expr
        .match_indices('{')
        .filter_map(|(at, _)| expr[..at].rsplit([' ', '(', '\n']).next());
    names.extend(
        before_braces
            .filter(|name| !name.is_empty())
            .map(str::to_owned),
    );
    for pattern in expr
        .split("__name__=~\"")
        .skip(1)
        .filter_map(|rest| rest.split('"').next())
    {
        if let Some((prefix, choices)) = pattern
            .strip_suffix(')')
            .and_then(|open| open.split_once('('))
        {
            names.extend(choices.split('|').map(|choice| format!("{prefix}{choice}")));
        }
    }
    names
}

#[test]
fn every_dashboard_query_parses() {
    let queries = panel_queries().into_iter().chain(variable_queries());
    let rules: Vec<_> = queries
        .map(|query| json!({"alert": query.place, "expr": query.for_cluster(".*")}))
        .collect();
    let file = json_file(&json!({"groups": [{"name": "dashboards", "rules": rules}]}));
    run(promtool(&["check", "rules"]).arg(file.path()));
}

#[test]
fn every_query_reads_only_documented_metrics() {
    let documented = documented_metrics();
    let rules = alerts().into_iter();
    let rules = rules.map(|alert| Query {
        place: text(&alert["alert"]).into(),
        expr: text(&alert["expr"]).into(),
    });
    for Query { place, expr } in rules.chain(panel_queries()).chain(variable_queries()) {
        for name in selected_metrics(&expr) {
            let family = ["_bucket", "_sum", "_count"]
                .iter()
                .find_map(|suffix| name.strip_suffix(suffix));
            let known = match family {
                Some(family) => documented.get(family) == Some(&true),
                None => documented.get(&name) == Some(&false),
            };
            assert!(
                known,
                "{place} reads {name}, which docs/metrics.md does not list"
            );
        }
    }
}

#[test]
fn every_panel_follows_the_variables_and_the_time_picker() {
    for Query { place, expr } in panel_queries() {
        for (at, _) in expr.match_indices('{') {
            let matchers = expr[at..].split('}').next().unwrap();
            let metric = expr[..at].rsplit([' ', '(', '\n']).next().unwrap();
            let is_own =
                metric.starts_with("kube_lifecycle_exporter_") || metric.starts_with("process_");
            let variables: &[_] = if is_own {
                &["cluster"]
            } else {
                &["cluster", "namespace", "workload"]
            };
            for name in variables {
                assert!(
                    matchers.contains(&format!("{name}=~\"${name}\"")),
                    "{place} ignores ${name}"
                );
            }
        }
        for window in expr.split('[').skip(1) {
            assert!(
                window.starts_with("$__rate_interval]") || window.starts_with("$__range]"),
                "{place}"
            );
        }
    }
}
