//! The example Alertmanager configuration routes and mutes as the manual says.

use std::process::Command;

use super::alertmanager::{Alertmanager, example};
use super::virtual_time::Labels;
use crate::files::{alerts, text};
use crate::tools::run;

fn receiver(labels: &[String]) -> String {
    let mut amtool = Command::new("amtool");
    run(amtool
        .args(["config", "routes", "test", "--config.file"])
        .arg(example())
        .args(labels))
    .trim()
    .into()
}

#[test]
fn amtool_accepts_the_example() {
    run(Command::new("amtool").arg("check-config").arg(example()));
}

#[test]
fn each_alert_reaches_those_who_can_act_on_it() {
    for alert in alerts() {
        let (name, severity) = (text(&alert["alert"]), text(&alert["labels"]["severity"]));
        let expected = match severity {
            "info" => "discard",
            _ if text(&alert["annotations"]["description"]).contains("$labels.workload") => {
                "workload-owners"
            }
            _ => "cluster-operators",
        };
        assert_eq!(
            receiver(&[format!("alertname={name}"), format!("severity={severity}")]),
            expected,
            "{name}"
        );
    }
    assert_eq!(
        receiver(&["alertname=SomethingElse".into(), "severity=info".into()]),
        "default"
    );
}

#[test]
fn a_lost_node_and_the_pods_that_it_cannot_stop_reach_the_operators() {
    for alert in ["PodNotReady", "PodStuckTerminating"] {
        let labels = [format!("alertname=KubeLifecycle{alert}"), "node=n1".into()];
        assert_eq!(receiver(&labels), "cluster-operators");
    }
}

/// From text such as `JobFailed namespace=shop workload=report`.
fn labels(alert: &str) -> Labels {
    format!("alertname=KubeLifecycle{alert}")
        .split(' ')
        .map(|pair| pair.split_once('=').unwrap())
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect()
}

/// Checks that with all of these firing, the causes and the bystanders are heard.
#[track_caller]
fn assert_mutes(server: &mut Alertmanager, cause: &str, symptoms: &[&str], bystanders: &[&str]) {
    let expected = bystanders.iter().chain([&cause]);
    let firing = expected.clone().chain(symptoms);
    assert_eq!(
        server.unmuted(firing.map(|alert| labels(alert)).collect()),
        expected.map(|alert| labels(alert)).collect()
    );
}

#[test]
fn a_cause_mutes_the_symptoms_of_its_own_workload_only() {
    let server = &mut Alertmanager::start();
    assert_mutes(
        server,
        "ContainerOOMKilled namespace=shop workload=api",
        &[
            "ContainerCrashing namespace=shop workload=api",
            "PodStuckStarting namespace=shop workload=api phase=readiness",
            "JobFailed namespace=shop workload=api",
            "BatchPodsFailing namespace=shop workload=api",
        ],
        &[
            "ContainerCrashing namespace=shop workload=web",
            "ContainerCrashing namespace=bank workload=api",
            "ContainerCrashing namespace=shop workload=api cluster=eu",
            "WorkloadDown namespace=shop workload=api",
        ],
    );
    assert_mutes(
        server,
        "ContainerCrashing workload=api",
        &["ReadinessFlapping workload=api", "JobFailed workload=api"],
        &["ReadinessFlapping workload=web"],
    );
    assert_mutes(
        server,
        "WorkloadDown workload=api",
        &["PodNotReady workload=api", "ReadinessFlapping workload=api"],
        &["PodNotReady workload=web", "PodNotReady node=n1"],
    );
    assert_mutes(
        server,
        "JobFailed workload=report",
        &["BatchPodsFailing workload=report"],
        &["BatchPodsFailing workload=backup"],
    );
}

#[test]
fn a_stuck_start_is_muted_only_by_a_cause_that_fits_its_phase() {
    let server = &mut Alertmanager::start();
    let no_node = "PodStuckStarting workload=api phase=scheduling";
    let on_a_node = "PodStuckStarting workload=api phase=starting";
    for cause in [
        "ContainerCrashing",
        "ImagePullFailing",
        "PodCannotStart",
        "PodNotReady",
    ] {
        let cause = format!("{cause} workload=api");
        assert_mutes(server, &cause, &[on_a_node], &[no_node]);
    }
    let cause = "PodUnschedulable workload=api";
    assert_mutes(server, cause, &[no_node], &[on_a_node]);
}

#[test]
fn a_node_a_registry_and_a_missing_exporter_mute_their_own_symptoms_only() {
    let server = &mut Alertmanager::start();
    assert_mutes(
        server,
        "PodNotReady node=n1",
        &["PodStuckTerminating workload=api node=n1"],
        &[
            "PodStuckTerminating workload=web node=n2",
            "PodStuckTerminating workload=cart",
            "PodNotReady workload=cart",
        ],
    );
    assert_mutes(
        server,
        "RegistryFailing registry=a.example",
        &["ImagePullFailing workload=api registry=a.example"],
        &[
            "ImagePullFailing workload=web registry=b.example",
            "ImagePullFailing workload=cart",
        ],
    );
    assert_mutes(
        server,
        "ExporterAbsent",
        &["ExporterVanished cluster=eu"],
        &[],
    );
}
