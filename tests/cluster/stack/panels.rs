//! Every dashboard query, on a Prometheus that scraped two replicas through every kind of lifecycle.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::dashboards::{Dashboard, Query};
use super::discovery::Discovery;
use super::prometheus::{Prometheus, number};
use super::release::Release;
use crate::harness::spec::{
    POLITE, container, crashing, deployment, glutton, job, once, pod, with,
};
use crate::harness::{Namespace, PATIENCE, kubectl};
use crate::support::grafana::{Variable, View, variables};
use crate::support::{eventually, temporary_file};

/// Every pod belongs to a workload of this name, so that its drill-down has something in each panel.
const WORKLOAD: &str = "everything";
/// Every selector of every query has this matcher.
const CLUSTER: &str = r#"cluster=~"$cluster""#;
/// A query that holds one of these is about a fault of the exporter or the node, or needs the node
/// agent. This test stages neither, so it may give 0 or nothing.
const UNSTAGED: [&str; 13] = [
    "1 - ",
    "watch_errors",
    "relists",
    "unreadable",
    "dropped_",
    "folded",
    "exporter_storage_",
    r#"kind="sandbox""#,
    r#"kind="mount""#,
    r#"reason="node""#,
    "node_lost_seconds",
    "shared_cause_workloads",
    "process_oom_kills",
];

/// A Job that fails, a Deployment that is down, and a StatefulSet whose pods are refused.
fn fail_as_controllers(namespace: &Namespace) {
    let no_image = with(
        container(POLITE),
        json!({"image": "localhost:5000/absent:2"}),
    );
    let no_account = json!({"containers": [container(POLITE)], "serviceAccountName": "absent"});
    namespace.apply(&[
        job(WORKLOAD, container("exit 4")),
        deployment(WORKLOAD, 1, json!({"containers": [no_image]})),
        with(
            deployment(WORKLOAD, 1, no_account),
            json!({"kind": "StatefulSet"}),
        ),
    ]);
}

fn live_every_lifecycle(namespace: &Namespace) {
    let pulling = |image: &str| {
        once(with(
            container("sleep 1"),
            json!({"image": format!("localhost:5000/{image}")}),
        ))
    };
    let stopping = |script: &str| json!({"containers": [container(script)], "terminationGracePeriodSeconds": 3});
    let failing_hook = json!({"lifecycle": {"preStop": {"exec": {"command": ["false"]}}}});
    let specs = [
        ("crashes", crashing(1, 3)),
        (
            "loops",
            json!({"containers": [container("sleep 6; exit 3")]}),
        ),
        ("oom", once(glutton())),
        ("slow-pull", pulling(&format!("slow-1:{}", namespace.name))),
        ("no-image", pulling("absent:1")),
        ("deaf", stopping("trap '' TERM; sleep 1000 & wait")),
        (
            "evicted",
            json!({"containers": [with(container(POLITE), failing_hook)]}),
        ),
        ("stuck", stopping(POLITE)),
    ];
    namespace.apply(&specs.map(|(name, spec)| {
        let finalizers = (name == "stuck").then_some(["example.com/hold"]);
        let metadata =
            json!({"name": name, "generateName": format!("{WORKLOAD}-"), "finalizers": finalizers});
        with(pod(name, spec), json!({"metadata": metadata}))
    }));
    namespace.kubectl(&[
        "wait",
        "--for=condition=Ready",
        "--timeout=180s",
        "pod",
        "deaf",
        "evicted",
        "stuck",
    ]);
    namespace.kubectl(&["delete", "--wait=false", "pod", "deaf", "stuck"]);

    let body =
        json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "evicted"}});
    let eviction = temporary_file(&body.to_string());
    let path = format!(
        "/api/v1/namespaces/{}/pods/evicted/eviction",
        namespace.name
    );
    kubectl(&[
        "create",
        "--raw",
        &path,
        "-f",
        eviction.path().to_str().unwrap(),
    ]);
}

fn is_unstaged(query: &Query) -> bool {
    UNSTAGED.iter().any(|fault| query.template.contains(fault))
}

/// Many panels fall back to 0, so only a value above that shows that the query found its series.
fn has_data(prometheus: &Prometheus, view: &View, query: &Query) -> Result<(), String> {
    let text = view.fill(&query.template);
    let values = match query.instant {
        true => prometheus
            .query(&text)?
            .iter()
            .map(|series| number(&series["value"]))
            .collect(),
        false => prometheus.history(&text)?,
    };
    let shown = if is_unstaged(query) {
        values.iter().all(|value| *value >= 0.0)
    } else {
        values.iter().any(|value| value.is_finite() && *value > 0.0)
    };
    if shown {
        Ok(())
    } else {
        Err(format!("gives {values:?}"))
    }
}

fn equals_one_replica(prometheus: &Prometheus, view: &View, query: &Query) -> Result<(), String> {
    // Replicas are scraped at different moments, so their rates agree only over many scrapes.
    let view = View {
        rate_interval: "1h",
        ..*view
    };
    let values = |template: &str| -> Result<BTreeMap<String, f64>, String> {
        let pair = |series: &Value| (series["metric"].to_string(), number(&series["value"]));
        Ok(prometheus
            .query(&view.fill(template))?
            .iter()
            .map(pair)
            .collect())
    };
    assert!(
        query.template.contains(CLUSTER),
        "this query ignores the cluster variable"
    );
    let alone = |ordinal| {
        values(
            &query
                .template
                .replace(CLUSTER, &format!("exporter_replica='{ordinal}'")),
        )
    };
    let (both, replicas) = (values(&query.template)?, [alone(0)?, alone(1)?]);
    // Either will do: each times a deletion from when it saw it, so their durations can differ.
    let shown_by_one = |(labels, value): (&String, &f64)| {
        replicas
            .iter()
            .filter_map(|one| one.get(labels))
            .any(|one| (value - one).abs() <= one * 0.05)
    };
    if !both.is_empty() && both.iter().all(shown_by_one) {
        return Ok(());
    }
    let is_empty_for_all = both.is_empty() && replicas.iter().all(BTreeMap::is_empty);
    if is_empty_for_all && is_unstaged(query) {
        return Ok(());
    }
    Err(format!("gives {both:?}, but {replicas:?} for each replica"))
}

/// Waits until each query has passed a check.
#[track_caller]
fn each_passes(mut queries: Vec<&Query>, check: impl Fn(&Query) -> Result<(), String>) {
    eventually(PATIENCE, || {
        let mut faults = Vec::new();
        queries.retain(|query| {
            let fault = check(query)
                .map_err(|fault| format!("{}, {}: {fault}", query.dashboard, query.title));
            fault.map_err(|fault| faults.push(fault)).is_err()
        });
        if faults.is_empty() {
            Ok(())
        } else {
            Err(faults.join("\n"))
        }
    });
}

#[test]
fn every_dashboard_query_returns_data_and_one_replicas_numbers() {
    let shop = Namespace::create("panels");
    let release = Release::install(json!({"namespaces": [shop.name], "replicas": 2}));
    let discovery = Discovery::follow(&release);
    let mut job = discovery.plain_job();
    job["relabel_configs"]
        .as_array_mut()
        .unwrap()
        .push(json!({"target_label": "cluster", "replacement": "east"}));
    let prometheus = Prometheus::start(job, &[]);
    prometheus.sees_replicas(2);

    fail_as_controllers(&shop);
    live_every_lifecycle(&shop);
    // These come last. Waiting for them spares the machine a few rounds of every query.
    prometheus.reaches(
        r#"sum(kube_lifecycle_container_exits_total{cause=~"oom|grace_expired"})"#,
        4.0,
    );

    let dashboards = Dashboard::all();
    let queries: Vec<_> = dashboards.iter().flat_map(Dashboard::queries).collect();
    assert!(
        dashboards.len() >= 5
            && dashboards
                .iter()
                .all(|dashboard| !dashboard.queries().is_empty())
    );
    let view = View {
        namespace: &shop.name,
        workload: WORKLOAD,
        ..View::ALL
    };
    each_passes(queries.iter().collect(), |query| {
        has_data(&prometheus, &view, query)
    });
    // The exporter's own dashboard is meant to show each replica.
    let of_workloads = queries.iter().filter(|query| query.dashboard != "exporter");
    each_passes(of_workloads.collect(), |query| {
        equals_one_replica(&prometheus, &view, query)
    });

    let choices = json!({"cluster": ["east"], "namespace": [shop.name], "workload": [WORKLOAD],
        "workload_type": ["barepod", "deployment", "job", "statefulset"], "node": ["node-1"], "team": []});
    for Variable { name, query } in dashboards
        .iter()
        .flat_map(|dashboard| variables(&dashboard.model))
    {
        let series = prometheus.query(&view.fill(query)).unwrap();
        let labels = series.iter().map(|one| one["metric"].as_object().unwrap());
        let mut values: Vec<_> = labels.flat_map(|labels| labels.values()).collect();
        values.sort_by_key(|value| value.as_str());
        assert_eq!(json!(values), choices[name], "the choices for {name}");
    }
    shop.kubectl(&[
        "patch",
        "pod/stuck",
        "--type=merge",
        "-p",
        r#"{"metadata": {"finalizers": null}}"#,
    ]);
}
