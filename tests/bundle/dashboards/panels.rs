//! Every panel of every dashboard, on recordings that between them hold every kind of series.

use std::sync::LazyLock;

use super::history::{END, History, INCIDENTS, POD_WATCH, Replayed, always, replay, rises};
use super::page::{Page, Panel, address};

const OF_WORKLOADS: [&str; 5] = ["overview", "workload", "nodes", "startup", "termination"];

/// The room for a full-width table in a window of 1,440 pixels, and a panel's own padding and gap.
const PAGE_WIDTH: u32 = 1400;
const PANEL_MARGIN: u32 = 10;

/// The same cluster three times over: `one` has a bare exporter, `pair` has two replicas, and
/// `split` has two releases that watch different namespaces.
struct Deployments {
    one: Vec<Page>,
    pair: Vec<Page>,
    split: Vec<Page>,
    exporter: Page,
}

static PAGES: LazyLock<Deployments> = LazyLock::new(|| {
    let mut all = replay("tests/data/recordings/1.34-kills-and-hooks/watch.jsonl.gz");
    all.extend(replay(INCIDENTS));
    all.extend(replay("tests/data/cases/agent-oom-kills.jsonl"));
    let (hooks, rest): (Replayed, Replayed) = all
        .clone()
        .into_iter()
        .partition(|(series, _)| series.contains(r#"namespace="hooks""#));

    let mut history = History::default();
    for (labels, series) in [
        (r#"cluster="one""#, &all),
        (r#"cluster="pair",exporter_replica="0""#, &all),
        (r#"cluster="pair",exporter_replica="1""#, &all),
        (r#"cluster="split",exporter_replica="a-0""#, &hooks),
        (r#"cluster="split",exporter_replica="b-0""#, &rest),
    ] {
        history.target(labels).healthy().replayed(series);
    }
    add_troubled_exporter(&mut history);

    let prometheus = history.serve();
    let open = |cluster: &str| {
        let variables = format!("var-cluster={cluster}");
        prometheus.open_all(&OF_WORKLOADS.map(|name| address(name, &variables)))
    };
    let [exporter] = prometheus.open([address("exporter", "var-cluster=troubled")]);
    Deployments {
        one: open("one"),
        pair: open("pair"),
        split: open("split"),
        exporter,
    }
});

fn add_troubled_exporter(history: &mut History) {
    let labels = r#"cluster="troubled",job="exporter",instance="exporter-0""#;
    for counter in [
        "watch_errors_total",
        "relists_total",
        "unreadable_total",
        "folded_total",
        "storage_errors_total",
    ] {
        let series = format!("kube_lifecycle_exporter_{counter}{{{labels}}}");
        history.add(&series, rises(300, 2.0));
    }
    let an_hour_ago = f64::from(END - 3600);
    for (name, value) in [
        ("kube_lifecycle_exporter_pods", 40.0),
        ("kube_lifecycle_exporter_series", 700.0),
        ("kube_lifecycle_exporter_storage_up", 0.0),
        ("kube_lifecycle_exporter_storage_size_bytes", 1e6),
        ("process_cpu_seconds_total", 1.0),
        ("process_resident_memory_bytes", 1e7),
        ("process_open_fds", 10.0),
        ("process_max_fds", 1024.0),
        ("process_start_time_seconds", an_hour_ago),
    ] {
        history.add(&format!("{name}{{{labels}}}"), always(value));
    }
    let set_aside = r#"exporter_storage_set_aside_timestamp_seconds{reason="damaged"}"#;
    history
        .target(labels)
        .add(r#"exporter_build_info{version="1"}"#, always(1.0))
        .add(POD_WATCH, always(0.0))
        .add(set_aside, always(an_hour_ago))
        .add(r#"container_exits_total{workload="api"}"#, always(1.0));
}

fn every_panel() -> impl Iterator<Item = &'static Panel> {
    let pages = PAGES.one.iter().chain([&PAGES.exporter]);
    pages.flat_map(|page| &page.panels)
}

#[test]
fn every_panel_has_something_to_show() {
    for panel in every_panel() {
        assert_eq!(panel.message, None, "{}", panel.title);
        if let Some(tile) = &panel.tile {
            let is_number = tile.text.starts_with(|first: char| first.is_ascii_digit());
            let may_be_zero = panel.title == "Watches down";
            assert!(is_number, "{}: {tile:?}", panel.title);
            assert!(tile.text != "0" || may_be_zero, "{} is 0", panel.title);
            assert!(tile.link.is_some(), "{} leads nowhere", panel.title);
        }
    }
}

/// All that a panel shows, less the cluster's name.
fn content(panel: &Panel, cluster: &str) -> Vec<String> {
    let titles = panel.columns.iter().map(|column| column.title.as_str());
    let mut columns: Vec<_> = titles.filter(|title| *title != "Cluster").collect();
    let mut content = panel.marks();
    // Where a panel shows only the first so many, it chooses freely among equals.
    if panel.rows.len() == 50 {
        columns.truncate(1);
    }
    for marks in &mut content {
        *marks = match marks.strip_prefix(&format!("{cluster} ")) {
            Some(ranked) => ranked.split_once(": ").unwrap().1.to_owned(),
            None => marks.clone(),
        };
    }
    content.extend(panel.lines(&columns));
    content.extend(panel.tile.iter().map(|tile| tile.text.clone()));
    content.sort();
    content
}

#[test]
fn every_panel_shows_the_same_however_the_exporter_is_deployed() {
    for (cluster, pages) in [("pair", &PAGES.pair), ("split", &PAGES.split)] {
        let panels = pages.iter().flat_map(|page| &page.panels);
        for (panel, alone) in panels.zip(every_panel()) {
            let place = format!("{} in {cluster}", panel.title);
            assert_eq!(content(panel, cluster), content(alone, "one"), "{place}");
        }
    }
}

#[test]
fn every_table_fits_a_laptop_and_leads_with_its_value() {
    for table in every_panel().filter(|panel| !panel.columns.is_empty()) {
        let room = PAGE_WIDTH * table.grid_width / 24 - PANEL_MARGIN;
        let width: u32 = table.columns.iter().map(|column| column.width).sum();
        assert!(width <= room, "{}: {width} px in {room}", table.title);
        assert!(table.columns[0].is_number, "{}", table.title);
    }
}

#[test]
fn every_column_has_a_heading_and_every_number_cell_a_value() {
    for table in every_panel() {
        for column in &table.columns {
            let place = format!("{} in {}", column.title, table.title);
            let is_raw = column.title.starts_with(char::is_lowercase);
            assert!(!is_raw && !column.title.starts_with("Value"), "{place}");
            let has_gap = table
                .rows
                .iter()
                .any(|row| row.0[&column.title].text.is_empty());
            assert!(!(column.is_number && has_gap), "{place} has a gap");
        }
    }
}

#[test]
fn every_cause_outcome_and_reason_has_a_fixed_colour() {
    let by_word = [
        "cause",
        "outcomes",
        "reason",
        "Disruptions",
        "waiting",
        "phase",
    ];
    let mut graphs: Vec<_> = every_panel().collect();
    graphs.retain(|panel| by_word.iter().any(|word| panel.title.contains(word)));
    let series: Vec<_> = graphs.iter().flat_map(|graph| &graph.series).collect();
    assert!(series.iter().any(|one| one.name == "deadline"));
    for one in series {
        assert!(one.fixed_colour.is_some(), "{}", one.name);
    }
}

#[test]
fn the_exporters_legends_name_the_cluster() {
    for panel in &PAGES.exporter.panels {
        for series in &panel.series {
            let name = &series.name;
            assert!(name.starts_with("troubled exporter-0"), "{name}");
        }
    }
}

#[test]
fn a_workload_that_has_no_pod_can_be_chosen() {
    let choices = &PAGES.one[0].choices;
    assert!(choices["namespace"].contains(&"no-pods-allowed".to_owned()));
}
