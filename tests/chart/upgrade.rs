//! `helm upgrade` from the chart of 0.1.0. The cluster tests run it too.

use crate::helm::{EVERYTHING, NAME, Objects, render, run, template, tool};
use crate::support::project;

const RELEASED: &str = "tests/data/released/kube-lifecycle-exporter-0.1.0.tgz";

/// `--reuse-values` takes the defaults from the installed chart, so every newer value is absent,
/// and the memory limit stays as it was.
#[test]
fn the_released_defaults_render_what_todays_do_but_for_the_memory_limit() {
    let folder = tempfile::tempdir().unwrap();
    let chart = folder.path().join("chart");
    run(tool("cp")
        .arg("-RL")
        .arg(project("deploy/chart"))
        .arg(&chart))
    .unwrap();
    let defaults = run(tool("helm").args(["show", "values"]).arg(project(RELEASED))).unwrap();
    std::fs::write(chart.join("values.yaml"), defaults).unwrap();

    for values in [
        "",
        EVERYTHING,
        "{persistence: {enabled: true}, podMonitor: {enabled: true}, service: {type: NodePort}}",
        "{tls: {secretName: a}, authFilter: true, serviceMonitor: {enabled: true}}",
        "{proxy: {port: 8443}, extraContainers: [{name: proxy}]}",
    ] {
        let reused = template(&chart, NAME, "monitoring", values).unwrap();
        assert!(reused.contains("memory: 256Mi"), "{values}");
        let raised = reused.replace("memory: 256Mi", "memory: 320Mi");
        assert!(Objects::parse(&raised).0 == render(values).0, "{values}");
    }
}

#[test]
fn no_field_changes_that_kubernetes_holds_fixed() {
    let released = template(&project(RELEASED), NAME, "monitoring", "").unwrap();
    let (released, today) = (Objects::parse(&released), render(""));
    for (kind, field) in [
        ("StatefulSet", "/spec/selector"),
        ("StatefulSet", "/spec/serviceName"),
        ("StatefulSet", "/spec/podManagementPolicy"),
        ("StatefulSet", "/spec/volumeClaimTemplates"),
        ("Service", "/spec/clusterIP"),
        ("ClusterRoleBinding", "/roleRef"),
    ] {
        assert_eq!(
            today.one(kind).pointer(field),
            released.one(kind).pointer(field)
        );
    }
}
