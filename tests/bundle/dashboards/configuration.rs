//! The mixin's settings reach the dashboards.

use std::process::Command;

use serde_json::Value;

use super::queries::{has_matcher, panel_selectors};
use crate::support::project;
use crate::tools::run;

#[test]
fn the_selector_the_labels_and_the_pod_link_can_be_set() {
    let program = r#"
        local mixin = (import 'mixin.libsonnet') + { _config+:: {
            selector: 'job="lifecycle"',
            clusterLabel: 'site',
            replicaLabel: 'copy',
            podUrl: 'https://logs.example.com/?pod=${__data.fields.pod}',
        } };
        mixin.grafanaDashboards['kube-lifecycle-overview.json']"#;
    let json = run(Command::new("jsonnet")
        .current_dir(project("deploy/mixin"))
        .args(["--exec", program]));
    let overview: Value = serde_json::from_str(&json).unwrap();

    for selector in panel_selectors(&overview) {
        assert!(has_matcher(&selector, "job", "lifecycle"), "{selector}");
        assert!(has_matcher(&selector, "site", "cluster"), "{selector}");
    }
    for present in [
        "https://logs.example.com/?pod=${__data.fields.pod}",
        "var-cluster=${__data.fields.site}",
        "{{site}}",
        ", copy)",
    ] {
        assert!(json.contains(present), "{present} is missing");
    }
    for default in [
        "exporter_replica",
        "cluster=~",
        "(cluster",
        "{{cluster}}",
        "${pod_dashboard}",
    ] {
        assert!(!json.contains(default), "{default} is still there");
    }
}
