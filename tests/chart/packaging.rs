//! The chart as a whole, its manual, and what the Dockerfile is given.

use std::path::Path;

use serde_json::Value;

use crate::helm::{EVERYTHING, NAME, Objects, file, files, read, run, template, tool, yaml};
use crate::support::project;

#[test]
fn helm_lint_finds_nothing() {
    for values in ["", EVERYTHING, "{replicas: 2, namespaces: [a, b], emitEvents: true, resolveOwners: true}"]
    {
        let values = file(values);
        let mut lint = tool("helm");
        run(lint.args(["lint", "--strict", "-f"]).arg(values.path()).arg(project("deploy/chart"))).unwrap();
    }
}

#[test]
fn the_packaged_chart_carries_the_rules_and_dashboards() {
    let parent = tempfile::tempdir().unwrap();
    let charts = parent.path().join("charts");
    run(tool("helm").arg("package").arg(project("deploy/chart")).arg("-d").arg(&charts)).unwrap();
    let archive = charts.join(format!("{NAME}-{}.tgz", env!("CARGO_PKG_VERSION")));
    let expected = template(&project("deploy/chart"), NAME, "a", EVERYTHING).unwrap();
    assert!(template(&archive, NAME, "a", EVERYTHING).unwrap() == expected);

    // As a dependency, it is also handed `global` and its parent's condition.
    std::fs::write(parent.path().join("Chart.yaml"), "{apiVersion: v2, name: parent, version: 1.0.0}")
        .unwrap();
    let values =
        format!("{{global: {{a: b}}, {NAME}: {{enabled: true, prometheusRule: {{enabled: true}}}}}}");
    Objects::parse(&template(parent.path(), "parent", "a", &values).unwrap()).one("PrometheusRule");
}

#[test]
fn the_manual_names_every_value() {
    let manual = read("docs/install.md");
    let named = |key: &str| manual.contains(&format!("`{key}`"));
    for (key, value) in yaml(&read("deploy/chart/values.yaml")).as_object().unwrap() {
        let parts = value.as_object().filter(|parts| !parts.is_empty());
        let by_parts = parts.is_some_and(|parts| parts.keys().all(|part| named(&format!("{key}.{part}"))));
        assert!(named(key) || by_parts, "docs/install.md lacks {key}, or a part of it");
    }
}

#[test]
fn the_dockerfile_is_given_all_that_the_build_reads() {
    let dockerfile = read("deploy/Dockerfile");
    let copies = dockerfile.lines().filter_map(|line| line.strip_prefix("COPY ")?.rsplit_once(' '));
    let sources = copies.filter(|(sources, _)| !sources.starts_with("--from"));
    let context = tempfile::tempdir().unwrap();
    for source in sources.flat_map(|(sources, _)| sources.split(' ')) {
        assert!(
            read(".dockerignore").lines().any(|line| line == format!("!{source}")),
            "{source} is ignored"
        );
        run(tool("cp").arg("-R").arg(project(source)).arg(context.path())).unwrap();
    }

    let mut cargo = tool(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).current_dir(&context);
    let metadata: Value = serde_json::from_str(&run(&mut cargo).unwrap()).unwrap();
    let rust = metadata["packages"][0]["rust_version"].as_str().unwrap();
    assert!(dockerfile.contains(&format!("/rust:{rust}-")), "the Dockerfile should build with Rust {rust}");
    assert_embedded_files_exist(&context.path().join("src"));
}

fn assert_embedded_files_exist(folder: &Path) {
    for path in files(folder.to_str().unwrap(), "") {
        if path.is_dir() {
            assert_embedded_files_exist(&path);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let source = read(&path);
            let shipped = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
            for call in
                ["include_bytes!(\"", "include_str!(\""].iter().flat_map(|call| shipped.split(call).skip(1))
            {
                let embedded = folder.join(call.split('"').next().unwrap());
                assert!(embedded.exists(), "{} embeds a file that the Dockerfile leaves out", path.display());
            }
        }
    }
}
