//! The PrometheusRule: `alerts/`, with only the changes that the values ask for.

use serde_json::{Map, Value, json};

use crate::helm::{Objects, render, run, tool, yaml};
use crate::support::{paths, project, read, temporary_file};

const CRASHING: &str = "KubeLifecycleContainerCrashing";

fn shipped() -> Value {
    let groups = |path| yaml(&read(path))["groups"].as_array().unwrap().clone();
    json!({"groups": paths("alerts", ".rules.yaml").into_iter().flat_map(groups).collect::<Vec<_>>()})
}

fn rules(spec: &Value) -> Vec<Value> {
    let groups = spec["groups"].as_array().unwrap();
    groups
        .iter()
        .flat_map(|group| group["rules"].as_array().unwrap().clone())
        .collect()
}

/// The same setting for each of these rules, by alert name.
fn for_each(rules: &[Value], setting: &Value) -> Map<String, Value> {
    rules
        .iter()
        .map(|rule| (rule["alert"].as_str().unwrap().to_owned(), setting.clone()))
        .collect()
}

/// The spec that these `prometheusRule` values give, once promtool has accepted it.
fn rendered(mut settings: Value) -> Value {
    settings["enabled"] = true.into();
    let spec =
        render(&json!({"prometheusRule": settings}).to_string()).one("PrometheusRule")["spec"]
            .clone();
    let saved = temporary_file(&spec.to_string());
    run(tool("promtool")
        .args(["check", "rules", "--lint-fatal"])
        .arg(saved.path()))
    .unwrap();
    spec
}

#[test]
fn by_default_it_equals_the_rule_files() {
    assert_eq!(rendered(json!({})), shipped());
}

#[test]
fn every_alert_takes_a_threshold_and_changes_nothing_else() {
    let shipped = rules(&shipped());
    for (threshold, text) in [
        (json!(0), "0"),
        (json!(0.25), "0.25"),
        (json!(2_000_000), "2000000"),
    ] {
        let custom = for_each(&shipped, &json!({"threshold": threshold}));
        let mut expected = shipped.clone();
        for rule in &mut expected {
            let (comparison, _) = rule["expr"].as_str().unwrap().rsplit_once(' ').unwrap();
            assert!(
                comparison.ends_with(['<', '>', '=']),
                "{} does not end in a threshold",
                rule["alert"]
            );
            rule["expr"] = format!("{comparison} {text}").into();
        }
        assert_eq!(rules(&rendered(json!({"customRules": custom}))), expected);
    }
}

#[test]
fn a_fraction_can_be_set_on_the_command_line() {
    let values =
        format!("prometheusRule.enabled=true,prometheusRule.customRules.{CRASHING}.threshold=7.5");
    let text = run(tool("helm")
        .args(["template", "--set", &values])
        .arg(project("deploy/chart")))
    .unwrap();
    let rules = rules(&Objects::parse(&text).one("PrometheusRule")["spec"]);
    let crashing = rules.iter().find(|rule| rule["alert"] == CRASHING).unwrap();
    assert!(
        crashing["expr"].as_str().unwrap().ends_with(" 7.5"),
        "{crashing}"
    );
}

#[test]
fn waits_labels_and_runbooks_can_be_set() {
    let spec = rendered(json!({
        "customRules": {CRASHING: {"for": "1h30m", "severity": "page"}},
        "additionalRuleLabels": {"team": "sre"},
        "runbookUrl": "https://wiki.example/$1",
    }));
    let mut expected = rules(&shipped());
    for rule in &mut expected {
        let anchor = rule["alert"].as_str().unwrap().to_lowercase();
        rule["annotations"]["runbook_url"] = format!("https://wiki.example/$1#{anchor}").into();
        rule["labels"]["team"] = "sre".into();
        if rule["alert"] == CRASHING {
            rule["for"] = "1h30m".into();
            rule["labels"]["severity"] = "page".into();
        }
    }
    assert_eq!(rules(&spec), expected);
}

#[test]
fn a_disabled_alert_is_left_out() {
    let mut expected = rules(&shipped());
    expected.retain(|rule| rule["alert"] != CRASHING);
    let disabled = json!({CRASHING: true, "KubeLifecycleExporterAbsent": false});
    assert_eq!(rules(&rendered(json!({"disabled": disabled}))), expected);
}

#[test]
fn a_group_goes_with_its_last_alert() {
    let mut expected = shipped();
    let first = expected["groups"].as_array_mut().unwrap().remove(0);
    let disabled = for_each(first["rules"].as_array().unwrap(), &json!(true));
    assert_eq!(rendered(json!({"disabled": disabled})), expected);
}
