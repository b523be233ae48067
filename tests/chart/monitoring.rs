//! The ServiceMonitor and the dashboards. The cluster tests check the labels that a scrape gives.

use serde_json::{Value, json};

use crate::helm::{EVERYTHING, render, yaml};
use crate::support::{paths, read};

#[test]
fn the_service_monitor_and_the_scrape_config_agree_on_the_interval() {
    let objects = render(EVERYTHING);
    let endpoint = &objects.one("ServiceMonitor")["spec"]["endpoints"][0];
    let plain = &yaml(&read("deploy/scrape-config.yaml"))["scrape_configs"][0];
    assert_eq!(endpoint["interval"], plain["scrape_interval"]);
    assert_eq!(
        endpoint["port"],
        objects.one("Service")["spec"]["ports"][0]["name"]
    );
}

#[test]
fn the_users_relabelling_comes_after_ours() {
    let objects = render(
        "
serviceMonitor:
  enabled: true
  interval: 1m
  scrapeTimeout: 20s
  relabelings: [{targetLabel: cluster, replacement: east}]
  metricRelabelings: [{action: labeldrop, regex: registry}]
",
    );
    let endpoint = &objects.one("ServiceMonitor")["spec"]["endpoints"][0];
    assert_eq!(
        [&endpoint["interval"], &endpoint["scrapeTimeout"]],
        ["1m", "20s"]
    );
    assert_eq!(
        endpoint["metricRelabelings"],
        json!([{"action": "labeldrop", "regex": "registry"}])
    );

    let mut expected =
        render(EVERYTHING).one("ServiceMonitor")["spec"]["endpoints"][0]["relabelings"].clone();
    expected
        .as_array_mut()
        .unwrap()
        .push(json!({"targetLabel": "cluster", "replacement": "east"}));
    assert_eq!(endpoint["relabelings"], expected);
}

#[test]
fn each_kind_takes_the_labels_that_select_it() {
    let objects = render(
        "
serviceMonitor: {enabled: true, additionalLabels: {chosen: ServiceMonitor}}
prometheusRule: {enabled: true, additionalLabels: {chosen: PrometheusRule}}
dashboards: {enabled: true, labels: {chosen: ConfigMap}, annotations: {grafana_folder: Pods}}
",
    );
    for object in &objects.0 {
        let kind = object["kind"].as_str().unwrap();
        let expected = ["ServiceMonitor", "PrometheusRule", "ConfigMap"]
            .contains(&kind)
            .then_some(kind);
        assert_eq!(object["metadata"]["labels"]["chosen"].as_str(), expected);
    }
    let metadata = &objects.all("ConfigMap")[0]["metadata"];
    assert_eq!(metadata["labels"]["grafana_dashboard"], "1");
    assert_eq!(metadata["annotations"], json!({"grafana_folder": "Pods"}));
}

#[test]
fn each_dashboard_is_one_config_map() {
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    let (objects, paths) = (render(EVERYTHING), paths("dashboards", ".json"));
    let maps = objects.all("ConfigMap");
    assert_eq!(maps.len(), paths.len());
    for path in paths {
        let key = format!("kube-lifecycle-{}", path.file_name().unwrap().display());
        let text = maps
            .iter()
            .find_map(|map| map["data"][&key].as_str())
            .expect(&key);
        assert!(
            parse(text) == parse(&read(path)),
            "{key} differs from its file"
        );
    }
}

#[test]
fn a_pods_name_can_link_to_any_address() {
    let url = r#"https://logs.example.com/?q={pod="${__data.fields.pod}"}&from=${__from}"#;
    let objects = render(&json!({"dashboards": {"enabled": true, "podUrl": url}}).to_string());
    let maps = objects.all("ConfigMap");
    let overview = maps
        .iter()
        .find_map(|map| map["data"]["kube-lifecycle-overview.json"].as_str());
    let overview: Value = serde_json::from_str(overview.unwrap()).unwrap();
    let json = overview.to_string();
    assert!(json.contains(&json!(url).to_string()));
    assert!(!json.contains("${pod_dashboard}"));
}

#[test]
fn the_rules_selector_narrows_the_dashboards_too() {
    let values =
        json!({"dashboards": {"enabled": true}, "prometheusRule": {"selector": r#"job="ours""#}});
    let objects = render(&values.to_string());
    let maps = objects.all("ConfigMap");
    assert_eq!(maps.len(), 6);
    for map in maps {
        let text = map["data"].as_object().unwrap().values().next().unwrap();
        let board: Value = serde_json::from_str(text.as_str().unwrap()).unwrap();
        let board = board.to_string();
        let metrics = ["kube_lifecycle_", "process_"].map(|prefix| board.split(prefix).skip(1));
        let is_in_a_name = |c: char| c.is_ascii_lowercase() || c == '_';
        let after_names = metrics
            .into_iter()
            .flatten()
            .map(|it| it.trim_start_matches(is_in_a_name));
        let matchers: Vec<_> = after_names.filter_map(|it| it.strip_prefix('{')).collect();
        assert!(!matchers.is_empty());
        for matcher in matchers {
            assert!(matcher.starts_with(r#"job=\"ours\""#), "{matcher:.80}");
        }
    }
}
