//! Reads the rule files and dashboards.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::project;

pub fn paths(directory: &str, suffix: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(project(directory)).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = entries.filter(|path| path.to_string_lossy().ends_with(suffix)).collect();
    assert!(!paths.is_empty(), "{directory} has no *{suffix}");
    paths.sort();
    paths
}

pub fn read(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}

pub fn yaml(path: &Path) -> Value {
    serde_saphyr::from_str(&read(path)).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The items of an array, or none where the key is missing.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A string, or an empty one where the key is missing.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn rule_files() -> Vec<PathBuf> {
    paths("alerts", ".rules.yaml")
}

pub fn alerts() -> Vec<Value> {
    let groups = rule_files().into_iter().flat_map(|path| items(&yaml(&path)["groups"]).to_vec());
    groups.flat_map(|group| items(&group["rules"]).to_vec()).collect()
}

pub fn dashboards() -> Vec<Value> {
    paths("dashboards", ".json").iter().map(|path| serde_json::from_str(&read(path)).unwrap()).collect()
}

/// The panels that show data, those in collapsed rows included.
pub fn panels(parent: &Value) -> Vec<&Value> {
    let children = items(&parent["panels"]).iter();
    children.flat_map(|panel| if panel["type"] == "row" { panels(panel) } else { vec![panel] }).collect()
}

pub struct Query {
    /// `uid/panel title/refId`
    pub place: String,
    pub expr: String,
}

impl Query {
    /// As Grafana would send it for all workloads of `cluster`, over the last hour.
    pub fn for_cluster(&self, cluster: &str) -> String {
        let values = [
            ("$cluster", cluster),
            ("$namespace", ".*"),
            ("$workload", ".*"),
            ("$__rate_interval", "5m"),
            ("$__range", "1h"),
        ];
        values.iter().fold(self.expr.clone(), |expr, (name, value)| expr.replace(name, value))
    }
}

pub fn panel_queries() -> Vec<Query> {
    let mut queries = Vec::new();
    for board in dashboards() {
        for panel in panels(&board) {
            queries.extend(items(&panel["targets"]).iter().map(|target| Query {
                place: [&board["uid"], &panel["title"], &target["refId"]].map(text).join("/"),
                expr: text(&target["expr"]).to_owned(),
            }));
        }
    }
    queries
}

/// The selector of each `label_values(selector, label)`.
pub fn variable_queries() -> Vec<Query> {
    let mut queries = Vec::new();
    for board in dashboards() {
        for variable in items(&board["templating"]["list"]).iter().filter(|each| each["type"] == "query") {
            let arguments = text(&variable["query"]).strip_prefix("label_values(").expect("label_values");
            queries.push(Query {
                place: [&board["uid"], &variable["name"]].map(text).join("/"),
                expr: arguments.rsplit_once(',').expect("a selector and a label").0.to_owned(),
            });
        }
    }
    queries
}
