//! The plain manifests, which are generated from the chart.

use crate::helm::{NAME, Objects, render_release, run, template, tool};
use crate::support::{project, read};

const HEADER: &str =
    "# Generated from deploy/chart by `UPDATE=1 tests/run-all chart`. Do not edit.\n";
const OPERATOR: &str = "
serviceMonitor: {enabled: true}
prometheusRule: {enabled: true}
dashboards: {enabled: true}
";

/// The chart's documents, less what speaks of Helm.
fn documents(values: &str) -> Vec<String> {
    let text = template(&project("deploy/chart"), NAME, NAME, values).unwrap();
    let helms = [
        "# Source:",
        "helm.sh/chart:",
        "app.kubernetes.io/managed-by:",
    ];
    let plain = |line: &&str| {
        !helms
            .iter()
            .any(|start| line.trim_start().starts_with(start))
    };
    let text = format!(
        "\n{}",
        text.lines().filter(plain).collect::<Vec<_>>().join("\n")
    );
    text.split("\n---\n")
        .skip(1)
        .map(|document| format!("---\n{}\n", document.trim()))
        .collect()
}

#[test]
fn the_manifests_are_fresh_and_kustomize_builds_them() {
    let exporter = documents("");
    let mut monitoring = documents(OPERATOR);
    monitoring.retain(|document| !exporter.contains(document));

    let overlays = [
        ("base", "exporter", exporter, ""),
        ("operator", "monitoring", monitoring, OPERATOR),
    ];
    for (folder, name, documents, values) in overlays {
        let folder = project("deploy/manifests").join(folder);
        let (path, expected) = (
            folder.join(format!("{name}.yaml")),
            HEADER.to_owned() + &documents.concat(),
        );
        if std::env::var_os("UPDATE").is_some() {
            std::fs::write(&path, &expected).unwrap();
        }
        assert!(
            read(&path) == expected,
            "{} is stale: run UPDATE=1 tests/run-all chart",
            path.display()
        );

        let built = Objects::parse(&run(tool("kubectl").arg("kustomize").arg(folder)).unwrap());
        let mut chart = render_release(NAME, NAME, values);
        chart.0.push(built.one("Namespace").clone());
        assert_eq!(built.kinds(), chart.kinds());
        assert_eq!(built.pod()["spec"], chart.pod()["spec"]);
    }
}
