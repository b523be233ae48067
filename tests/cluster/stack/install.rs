//! The chart gives a ready exporter that has the rights it needs and no more.

use serde_json::{Value, json};

use super::release::{NAME, REGISTRY, Release, pod_reaches};
use crate::harness::spec::{container, job};
use crate::harness::{Namespace, try_kubectl};

/// Makes a container exit in `namespace`, and waits until the exporter's pod has counted that.
#[track_caller]
pub fn assert_counts_an_exit(exporter: &Value, namespace: &Namespace) {
    namespace.apply(&[job("fails", container("exit 3"))]);
    let series = format!(
        r#"container_exits_total{{namespace="{}",exit_code="3"}}"#,
        namespace.name
    );
    pod_reaches(exporter, &format!("{series} 1"));
}

#[test]
fn the_chart_runs_in_a_restricted_namespace_under_its_own_account() {
    let release = Release::install(json!({
        "podDisruptionBudget": {"maxUnavailable": 1},
        "networkPolicy": {"enabled": true},
        "dashboards": {"enabled": true},
    }))
    .ready();
    let ordinary = [
        "-n",
        &release.home.name,
        "run",
        "ordinary",
        "--image=none",
        "--dry-run=server",
    ];
    assert!(
        try_kubectl(&ordinary)
            .unwrap_err()
            .contains(r#"violates PodSecurity "restricted"#)
    );

    let pod = release.pod();
    assert_eq!(pod["spec"]["serviceAccountName"], NAME);
    assert_counts_an_exit(&pod, &Namespace::create("anywhere"));
    assert!(release.may(&["watch", "events", "-A"]));
    assert!(!release.may(&["get", "pods"]) && !release.may(&["create", "events"]));
    release.home.wait_for(&format!("pdb/{NAME}"), |budget| {
        budget["status"]["currentHealthy"] == 1
    });
}

#[test]
fn roles_in_two_namespaces_are_enough_for_every_feature_under_any_uid() {
    let watched = ["shop", "bank"].map(Namespace::create);
    let release = Release::install(json!({
        "namespaces": [watched[0].name, watched[1].name],
        "emitEvents": true,
        "resolveOwners": true,
        "securityContext": {"runAsUser": 1_000_680_000, "runAsGroup": null},
    }))
    .ready();
    assert!(
        !release.may(&["list", "pods", "-A"]) && !release.may(&["list", "pods", "-n", "default"])
    );

    let pod = release.pod();
    for namespace in &watched {
        assert_counts_an_exit(&pod, namespace);
        namespace.wait_for("events", |events| {
            events["items"]
                .as_array()
                .unwrap()
                .iter()
                .any(|event| event["reason"] == "ContainerExited")
        });
    }
    // Pods, Events, Jobs and ReplicaSets, in each.
    pod_reaches(&pod, "exporter_watch_up 8");
}

#[test]
fn an_upgrade_mends_an_install_with_the_wrong_image() {
    let release =
        Release::install(json!({"image": {"registry": REGISTRY, "repository": "misspelt"}}));
    release.home.wait_for("pods", |pods| {
        let reason =
            &pods["items"][0]["status"]["containerStatuses"][0]["state"]["waiting"]["reason"];
        reason == "ErrImagePull" || reason == "ImagePullBackOff"
    });
    release.helm(&["upgrade", &format!("--set=image.repository={NAME}")]);
    release.ready();
}
