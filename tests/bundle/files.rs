//! Reads the rule files and dashboards.

use std::path::{Path, PathBuf};

use serde_json::Value;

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
