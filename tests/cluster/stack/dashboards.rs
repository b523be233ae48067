//! The queries of the shipped dashboards, filled in as Grafana would.

use serde_json::Value;

use crate::support::project;

pub struct Query {
    pub dashboard: String,
    pub title: String,
    pub instant: bool,
    /// With Grafana's variables still in it.
    pub template: String,
}

pub struct Dashboard {
    name: String,
    model: Value,
}

impl Dashboard {
    pub fn named(name: &str) -> Self {
        let text = std::fs::read_to_string(project(&format!("dashboards/{name}.json"))).unwrap();
        Self { name: name.into(), model: serde_json::from_str(&text).unwrap() }
    }

    pub fn all() -> Vec<Self> {
        let names = std::fs::read_dir(project("dashboards")).unwrap().map(|entry| entry.unwrap().file_name());
        names.filter_map(|name| Some(Self::named(name.to_str()?.strip_suffix(".json")?))).collect()
    }

    /// The queries of the panels, those in collapsed rows included.
    pub fn queries(&self) -> Vec<Query> {
        let panels = items(&self.model["panels"]).flat_map(|panel| items(&panel["panels"]).chain([panel]));
        let targets = panels.flat_map(|panel| items(&panel["targets"]).map(move |target| (panel, target)));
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
        self.queries().into_iter().find(|query| query.title == title).expect("a panel with that title")
    }

    /// The selector and the label of each variable's `label_values(selector, label)`.
    pub fn variables(&self) -> Vec<(&str, &str)> {
        let variables =
            items(&self.model["templating"]["list"]).filter(|variable| variable["type"] == "query");
        let calls = variables.map(|variable| variable["query"].as_str().unwrap());
        calls.map(|call| call["label_values(".len()..call.len() - 1].rsplit_once(", ").unwrap()).collect()
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// What the viewer has chosen. The cluster is All, and the range is the last hour.
pub struct View<'a> {
    pub namespace: &'a str,
    pub workload: &'a str,
    pub rate_interval: &'a str,
}

impl View<'_> {
    /// Grafana's rate interval is four scrapes. This is a few more, for those lost on a busy machine.
    pub const ALL: View<'static> = View { namespace: ".*", workload: ".*", rate_interval: "20s" };

    pub fn fill(&self, template: &str) -> String {
        let query = template
            .replace("$cluster", ".*")
            .replace("$namespace", self.namespace)
            .replace("$workload", self.workload)
            .replace("$__range", "1h")
            .replace("$__rate_interval", self.rate_interval);
        assert!(!query.contains('$'), "an unknown variable in {query}");
        query
    }
}
