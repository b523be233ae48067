//! The dashboards fit Grafana's models and are laid out, described and linked.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::{Value, json};

use crate::files::{dashboards, text};
use crate::support::grafana::panels;
use crate::support::{items, paths, project, read};
use crate::tools::{json_file, output, run};

fn model_check() -> Command {
    let mut command = Command::new("python3");
    command.arg(project("tests/bundle/grafana_models.py"));
    command
}

#[test]
fn the_dashboards_fit_grafanas_models() {
    run(model_check().args(paths("dashboards", ".json")));
}

#[test]
fn the_model_check_finds_wrong_keys_values_and_units() {
    let file = json_file(&json!({"refresh": 60, "panels": [{
        "type": "timeseries",
        "targets": [{"exprr": "up"}],
        "options": {"legend": {"placement": "under"}},
        "fieldConfig": {"defaults": {"unit": "secs", "custom": {"drawStyle": "wavy"}}},
    }]}));
    let result = output(model_check().arg(file.path()));
    let faults = String::from_utf8_lossy(&result.stderr);
    assert!(!result.status.success());
    for fault in [
        "refresh: 60",
        "unknown key exprr",
        "\"under\"",
        "unknown unit secs",
        "\"wavy\"",
    ] {
        assert!(faults.contains(fault), "{fault} is not in:\n{faults}");
    }
}

#[test]
fn panels_stay_on_the_grid_and_do_not_overlap() {
    for board in dashboards() {
        let (mut cells, mut ids) = (BTreeSet::new(), BTreeSet::new());
        for panel in items(&board["panels"]) {
            let place = format!("{} in {}", panel["title"], board["uid"]);
            let [x, y, w, h] =
                ["x", "y", "w", "h"].map(|key| panel["gridPos"][key].as_u64().unwrap());
            assert!(w > 0 && h > 0 && x + w <= 24, "{place} is off the grid");
            let mut own = (x..x + w).flat_map(|column| (y..y + h).map(move |row| (column, row)));
            assert!(
                own.all(|cell| cells.insert(cell)),
                "{place} overlaps another panel"
            );
            assert!(
                ids.insert(panel["id"].as_u64().unwrap()),
                "{place} repeats an id"
            );
        }
    }
}

#[test]
fn every_dashboard_has_a_fixed_uid_the_same_variables_and_a_line_in_the_manual() {
    let manual = read("docs/dashboards.md");
    for (path, board) in paths("dashboards", ".json").iter().zip(dashboards()) {
        let uid = format!("kube-lifecycle-{}", path.file_stem().unwrap().display());
        assert_eq!(board["uid"], uid);
        assert!(manual.contains(&uid), "docs/dashboards.md lacks {uid}");
        let variables: Vec<_> = items(&board["templating"]["list"])
            .iter()
            .map(|each| &each["name"])
            .collect();
        assert_eq!(
            variables[..5],
            [
                "datasource",
                "cluster",
                "namespace",
                "workload",
                "workload_type"
            ],
            "{uid}"
        );
    }
}

#[test]
fn every_panel_has_a_description_a_unit_and_the_chosen_data_source() {
    for board in dashboards() {
        for panel in panels(&board) {
            let place = format!("{} in {}", panel["title"], board["uid"]);
            assert!(
                !text(&panel["description"]).is_empty(),
                "{place} has no description"
            );
            assert!(
                panel.to_string().contains("\"unit\""),
                "{place} has no unit"
            );
            for user in items(&panel["targets"]).iter().chain([panel]) {
                assert_eq!(user["datasource"]["uid"], "${datasource}", "{place}");
            }
        }
    }
}

#[test]
fn links_lead_to_dashboards_that_exist() {
    let boards = dashboards();
    for board in &boards {
        let variables = items(&board["templating"]["list"]);
        let pod_dashboard = variables
            .iter()
            .find(|each| each["name"] == "pod_dashboard");
        let json = board
            .to_string()
            .replace("${pod_dashboard}", text(&pod_dashboard.unwrap()["query"]));
        for link in json.split("\"/d/").skip(1) {
            let uid = link.split(['?', '/', '"']).next().unwrap();
            assert!(
                boards.iter().any(|other| other["uid"] == uid),
                "{} links to {uid}",
                board["uid"]
            );
        }
    }
    assert!(read("dashboards/overview.json").contains("/d/kube-lifecycle-workload?"));
}

#[test]
fn every_histogram_has_a_heatmap() {
    let boards = dashboards();
    let heatmaps = boards
        .iter()
        .flat_map(panels)
        .filter(|panel| panel["type"] == "heatmap");
    let shown: String = heatmaps
        .map(|panel| text(&panel["targets"][0]["expr"]))
        .collect();
    for (name, is_histogram) in super::queries::documented_metrics() {
        assert!(
            !is_histogram || shown.contains(&format!("{name}_bucket")),
            "{name} has no heatmap"
        );
    }
}

/// The colour that a panel gives each word, in a graph's series or a table's cells.
fn colours(panel: &Value) -> Vec<(&str, &str)> {
    let mut colours = Vec::new();
    for rule in items(&panel["fieldConfig"]["overrides"]) {
        for property in items(&rule["properties"]) {
            let value = &property["value"];
            if panel["type"] == "timeseries" && property["id"] == "color" {
                colours.push((
                    text(&rule["matcher"]["options"]),
                    text(&value["fixedColor"]),
                ));
            } else if property["id"] == "mappings" && value[0]["type"] == "value" {
                let looks = value[0]["options"].as_object().unwrap().iter();
                colours.extend(looks.map(|(word, look)| (word.as_str(), text(&look["color"]))));
            }
        }
    }
    colours.retain(|(_, colour)| !colour.is_empty());
    colours
}

#[test]
fn a_word_has_one_colour_everywhere_and_shares_it_with_no_other_in_a_panel() {
    let boards = dashboards();
    let mut known = BTreeMap::new();
    for panel in boards.iter().flat_map(panels) {
        let mut used = BTreeSet::new();
        for (word, colour) in colours(panel) {
            assert_eq!(*known.entry(word).or_insert(colour), colour, "{word}");
            assert!(used.insert(colour), "{} repeats {colour}", panel["title"]);
        }
    }
    known.retain(|_, colour| colour.contains("green"));
    assert_eq!(
        Vec::from_iter(known.into_keys()),
        ["completed", "succeeded"]
    );
}
