//! The PrometheusRule: `alerts/`, with only the changes that the values ask for.

use serde_json::{Map, Value, json};

use crate::helm::{NAME, Objects, render, run, template, tool, yaml};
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

#[test]
fn kept_labels_links_and_no_keep_firing_for_give_what_the_mixin_gives() {
    let settings = json!({
        "keepLabels": ["label_team", "label_tier"],
        "grafanaUrl": "https://grafana.example/base/",
        "keepFiringFor": false,
    });
    let program =
        format!("((import 'mixin.libsonnet') + {{_config+:: {settings}}}).prometheusAlerts");
    let mixin = run(tool("jsonnet")
        .current_dir(project("deploy/mixin"))
        .args(["--exec", &program]))
    .unwrap();

    let by_name = |spec: &Value| {
        let mut rules = rules(spec);
        rules.sort_by_key(|rule| rule["alert"].to_string());
        rules
    };
    assert_eq!(
        by_name(&rendered(settings)),
        by_name(&serde_json::from_str(&mixin).unwrap())
    );
}

#[test]
fn annotations_can_be_added_to_every_alert() {
    let mut expected = rules(&shipped());
    for rule in &mut expected {
        rule["annotations"]["channel"] = "#{{ $labels.namespace }}".into();
    }
    let settings = json!({"additionalRuleAnnotations": {"channel": "#{{ $labels.namespace }}"}});
    assert_eq!(rules(&rendered(settings)), expected);
}

#[test]
fn the_rule_can_be_put_in_another_namespace() {
    let objects = render("prometheusRule: {enabled: true, namespace: '2026'}");
    let namespace_of = |kind| objects.one(kind)["metadata"]["namespace"].clone();
    assert_eq!(namespace_of("PrometheusRule"), "2026");
    assert_eq!(namespace_of("StatefulSet"), "monitoring");
}

#[test]
fn a_value_that_would_break_the_rules_is_refused_by_name() {
    for (key, value) in [
        ("keepLabels", "[app.kubernetes.io/name]"),
        ("grafanaUrl", "grafana.example"),
        ("keepFiringFor", "5m"),
    ] {
        let values = format!("prometheusRule: {{enabled: true, {key}: {value}}}");
        let error = template(&project("deploy/chart"), NAME, "a", &values).unwrap_err();
        assert!(error.contains(key), "{error}");
    }
}
