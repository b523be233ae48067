//! Reads the rule files and dashboards.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::grafana::{View, panels, variables};
use crate::support::{items, paths, read};

pub fn yaml(path: &Path) -> Value {
    serde_saphyr::from_str(&read(path))
        .unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// A string, or an empty one where the key is missing.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn rule_files() -> Vec<PathBuf> {
    paths("alerts", ".rules.yaml")
}

pub fn alerts() -> Vec<Value> {
    let groups = rule_files()
        .into_iter()
        .flat_map(|path| items(&yaml(&path)["groups"]).to_vec());
    groups
        .flat_map(|group| items(&group["rules"]).to_vec())
        .collect()
}

pub fn dashboards() -> Vec<Value> {
    paths("dashboards", ".json")
        .iter()
        .map(|path| serde_json::from_str(&read(path)).unwrap())
        .collect()
}

pub struct Query {
    /// `uid/panel title/refId`
    pub place: String,
    pub expr: String,
}

impl Query {
    /// As Grafana would send it for all workloads of `cluster`, over the last hour.
    pub fn for_cluster(&self, cluster: &str) -> String {
        View {
            cluster,
            rate_interval: "5m",
            ..View::ALL
        }
        .fill(&self.expr)
    }
}

pub fn panel_queries() -> Vec<Query> {
    let mut queries = Vec::new();
    for board in dashboards() {
        for panel in panels(&board) {
            queries.extend(items(&panel["targets"]).iter().map(|target| {
                Query {
                    place: [&board["uid"], &panel["title"], &target["refId"]]
                        .map(text)
                        .join("/"),
                    expr: text(&target["expr"]).to_owned(),
                }
            }));
        }
    }
    queries
}

/// The selector of each `label_values(selector, label)`.
pub fn variable_queries() -> Vec<Query> {
    let mut queries = Vec::new();
    for board in dashboards() {
        queries.extend(variables(&board).map(|variable| Query {
            place: format!("{}/{}", text(&board["uid"]), variable.name),
            expr: variable.selector.to_owned(),
        }));
    }
    queries
}
