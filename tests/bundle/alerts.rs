//! The rules are valid, follow the conventions, and are each tested and documented.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::files::{alerts, rule_files, text, yaml};
use crate::support::{items, paths, read};
use crate::tools::{promtool, run};

fn names() -> BTreeSet<String> {
    alerts()
        .iter()
        .map(|alert| text(&alert["alert"]).to_owned())
        .collect()
}

/// The comparison and the number that an expression ends in.
fn threshold(alert: &Value) -> (&str, &str) {
    let mut words = text(&alert["expr"]).split_whitespace().rev();
    let number = words.next().unwrap();
    (words.next().unwrap(), number)
}

#[test]
fn promtool_accepts_the_rules() {
    run(promtool(&["check", "rules", "--lint-fatal"]).args(rule_files()));
}

#[test]
fn the_unit_tests_pass() {
    run(promtool(&["test", "rules"]).args(paths("alerts/tests", ".test.yaml")));
}

#[test]
fn every_alert_follows_the_conventions() {
    assert_eq!(
        names().len(),
        alerts().len(),
        "the chart needs names to be unique"
    );
    for alert in alerts() {
        let (name, annotations) = (text(&alert["alert"]), &alert["annotations"]);
        assert!(name.starts_with("KubeLifecycle"), "{name}");
        assert!(
            ["info", "warning", "critical"].contains(&text(&alert["labels"]["severity"])),
            "{name}"
        );
        assert!(
            text(&annotations["description"]).ends_with('.'),
            "{name} needs a description"
        );
        let summary = text(&annotations["summary"]);
        assert!(
            summary.ends_with('.') && !summary.contains("{{"),
            "{name} needs a fixed summary"
        );
        assert_eq!(
            annotations["runbook_url"],
            format!("docs/runbooks.md#{}", name.to_lowercase())
        );
    }
}

#[test]
fn every_expression_ends_in_a_threshold_that_the_chart_can_replace() {
    for alert in alerts() {
        let (comparison, number) = threshold(&alert);
        assert!(
            [">", ">="].contains(&comparison) && number.parse::<f64>().is_ok(),
            "{}",
            alert["alert"]
        );
    }
}

#[test]
fn every_aggregation_keeps_the_cluster() {
    for alert in alerts() {
        for labels in text(&alert["expr"]).split(" by (").skip(1) {
            assert!(labels.starts_with("cluster"), "{}", alert["alert"]);
        }
    }
}

/// At a threshold of 0 no unit test can tell, but the chart may raise it.
#[test]
fn no_alert_adds_up_the_replicas() {
    for alert in alerts() {
        for rest in text(&alert["expr"]).split("sum by (").skip(1) {
            assert!(
                rest.split(')')
                    .next()
                    .unwrap()
                    .ends_with("exporter_replica"),
                "{}",
                alert["alert"]
            );
        }
    }
}

#[test]
fn every_alert_is_tested_firing_and_quiet() {
    let (mut firing, mut quiet) = (BTreeSet::new(), BTreeSet::new());
    for path in paths("alerts/tests", ".test.yaml") {
        for test in items(&yaml(&path)["tests"]) {
            for check in items(&test["alert_rule_test"]) {
                let side = if items(&check["exp_alerts"]).is_empty() {
                    &mut quiet
                } else {
                    &mut firing
                };
                side.insert(text(&check["alertname"]).to_owned());
            }
            for check in items(&test["promql_expr_test"]) {
                if items(&check["exp_samples"]).is_empty() {
                    quiet.extend(
                        text(&check["expr"])
                            .split('"')
                            .filter(is_alert_name)
                            .map(str::to_owned),
                    );
                }
            }
        }
    }
    assert_eq!(firing, names());
    assert_eq!(quiet, names());
}

fn is_alert_name(word: &&str) -> bool {
    word.starts_with("KubeLifecycle")
}

#[test]
fn every_alert_has_a_runbook_with_commands() {
    let page = read("docs/runbooks.md");
    let mut headings = BTreeSet::new();
    for section in page.split("\n## ").filter(is_alert_name) {
        let heading = section.lines().next().unwrap();
        assert!(section.contains("```sh"), "{heading} has no commands");
        headings.insert(heading.to_owned());
    }
    assert_eq!(headings, names());
}

#[test]
fn the_manual_gives_each_alerts_severity_threshold_and_delay() {
    let page = read("docs/alerts.md");
    for alert in alerts() {
        let (name, (comparison, number)) = (text(&alert["alert"]), threshold(&alert));
        let row = page
            .lines()
            .find(|line| line.starts_with(&format!("| [{name}]")))
            .unwrap_or_default();
        let (severity, delay) = (
            text(&alert["labels"]["severity"]),
            alert["for"].as_str().unwrap_or("0m"),
        );
        let ending = format!("| {comparison} {number} | {delay} | {severity} |");
        assert!(
            row.ends_with(&ending),
            "docs/alerts.md needs a row for {name} that ends in {ending}"
        );
    }
}
