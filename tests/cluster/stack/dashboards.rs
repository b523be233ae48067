//! The queries of the shipped dashboards.

use serde_json::Value;

use crate::support::grafana::panels;
use crate::support::{items, paths, read};

pub struct Query {
    pub dashboard: String,
    pub title: String,
    pub instant: bool,
    /// With Grafana's variables still in it.
    pub template: String,
}

pub struct Dashboard {
    name: String,
    pub model: Value,
}

impl Dashboard {
    pub fn named(name: &str) -> Self {
        let text = read(format!("dashboards/{name}.json"));
        Self {
            name: name.into(),
            model: serde_json::from_str(&text).unwrap(),
        }
    }

    pub fn all() -> Vec<Self> {
        let files = paths("dashboards", ".json");
        files
            .iter()
            .map(|path| Self::named(path.file_stem().unwrap().to_str().unwrap()))
            .collect()
    }

    /// The queries of the panels, those in collapsed rows included.
    pub fn queries(&self) -> Vec<Query> {
        let panels = panels(&self.model).into_iter();
        let targets = panels.flat_map(|panel| {
            items(&panel["targets"])
                .iter()
                .map(move |target| (panel, target))
        });
        let query = |(panel, target): (&Value, &Value)| Query {
            dashboard: self.name.clone(),
            title: panel["title"].as_str().unwrap().into(),
            instant: target["instant"] == true,
            template: target["expr"].as_str().unwrap().into(),
        };
        targets.map(query).collect()
    }

    #[track_caller]
    pub fn query(&self, title: &str) -> Query {
        self.queries()
            .into_iter()
            .find(|query| query.title == title)
            .expect("a panel with that title")
    }
}
