//! The example Alertmanager configuration routes and mutes as the manual says, in the real program
//! and in the model that judges notifications.

use std::collections::BTreeSet;
use std::process::Command;

use super::alertmanager::{Alertmanager, example};
use super::notifications::{Dispatcher, OPERATORS, OWNERS};
use super::virtual_time::Labels;
use crate::files::{alerts, text, yaml};
use crate::tools::run;

#[track_caller]
fn receiver(labels: &Labels) -> String {
    let mut amtool = Command::new("amtool");
    let receiver = run(amtool
        .args(["config", "routes", "test", "--config.file"])
        .arg(example())
        .args(labels.iter().map(|(name, value)| format!("{name}={value}"))));
    let model = Dispatcher::new(&yaml(&example()));
    assert_eq!(model.receivers(labels), [receiver.trim()]);
    receiver.trim().into()
}

#[test]
fn amtool_accepts_the_example() {
    run(Command::new("amtool").arg("check-config").arg(example()));
}

#[test]
fn each_alert_reaches_those_who_can_act_on_it() {
    for alert in alerts() {
        let name = text(&alert["alert"]);
        let mut labels: Labels = serde_json::from_value(alert["labels"].clone()).unwrap();
        labels.insert("alertname".into(), name.into());
        let is_of_workload =
            text(&alert["annotations"]["description"]).contains("$labels.workload");
        let (alone, in_a_storm) = match text(&alert["labels"]["severity"]) {
            "info" => ("discard", "discard"),
            _ if is_of_workload => (OWNERS, OPERATORS),
            _ => (OPERATORS, OPERATORS),
        };
        // This one has its label from its series.
        if name != "KubeLifecycleManyWorkloadsFailing" {
            assert_eq!(receiver(&labels), alone, "{name}");
        }
        labels.insert("shared_cause".into(), "capacity".into());
        assert_eq!(receiver(&labels), in_a_storm, "{name}");
    }
    let other = Labels::from([("alertname".into(), "SomethingElse".into())]);
    assert_eq!(receiver(&other), "default");
}

/// From text such as `JobFailed namespace=shop workload=report`.
fn labels(alert: &str) -> Labels {
    format!("alertname=KubeLifecycle{alert}")
        .split(' ')
        .map(|pair| pair.split_once('=').unwrap())
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect()
}

/// Checks that with all of these firing, the cause and the bystanders are heard.
#[track_caller]
fn assert_mutes(server: &mut Alertmanager, cause: &str, symptoms: &[&str], bystanders: &[&str]) {
    let heard = bystanders.iter().chain([&cause]);
    let mut firing: BTreeSet<_> = heard.clone().chain(symptoms).map(|it| labels(it)).collect();
    let heard: BTreeSet<_> = heard.map(|alert| labels(alert)).collect();
    assert_eq!(server.unmuted(firing.clone()), heard);

    let model = Dispatcher::new(&yaml(&example()));
    let is_muted = model.muter(&firing.iter().collect());
    firing.retain(|labels| !is_muted(labels));
    assert_eq!(firing, heard);
}

#[test]
fn an_outage_mutes_only_what_it_says_itself() {
    assert_mutes(
        &mut Alertmanager::start(),
        "WorkloadDown namespace=shop workload=api",
        &[
            "ContainerCrashing namespace=shop workload=api",
            "ImagePullFailing namespace=shop workload=api",
            "PodCannotStart namespace=shop workload=api",
            "PodNotReady namespace=shop workload=api",
            "ReadinessFlapping namespace=shop workload=api",
        ],
        &[
            "ContainerCrashing namespace=shop workload=web",
            "ContainerCrashing namespace=bank workload=api",
            "ContainerCrashing namespace=shop workload=api cluster=eu",
            "ImagePullFailing namespace=shop workload=api shared_cause=registry",
            "ContainerOOMKilled namespace=shop workload=api",
        ],
    );
}

#[test]
fn neither_an_alert_about_the_past_nor_a_shared_cause_mutes_anything() {
    let server = &mut Alertmanager::start();
    assert_mutes(
        server,
        "ContainerOOMKilled workload=api",
        &[],
        &["ContainerCrashing workload=api", "JobFailed workload=api"],
    );
    assert_mutes(
        server,
        "RegistryFailing registry=a.example shared_cause=registry",
        &[],
        &["ImagePullFailing workload=api registry=a.example shared_cause=registry"],
    );
}

#[test]
fn a_cause_that_was_told_three_times_mutes_its_victims_but_no_outage_and_no_other_cause() {
    assert_mutes(
        &mut Alertmanager::start(),
        "VictimsKeepChanging shared_cause=registry",
        &["ImagePullFailing workload=api shared_cause=registry"],
        &[
            "WorkloadDown workload=web shared_cause=registry",
            "RegistryFailing registry=b.example shared_cause=registry",
            "ImagePullFailing workload=typo",
            "ImagePullFailing workload=api shared_cause=registry cluster=eu",
            "PodUnschedulable workload=big shared_cause=capacity",
        ],
    );
}

#[test]
fn the_other_causes_mute_their_own_symptoms_only() {
    let server = &mut Alertmanager::start();
    for cause in [
        "ContainerCrashing workload=api",
        "RolloutStalled workload=api",
    ] {
        let symptoms = [
            "ReadinessFlapping workload=api",
            "PodStuckStarting workload=api",
        ];
        assert_mutes(
            server,
            cause,
            &symptoms,
            &["ReadinessFlapping workload=web"],
        );
    }
    assert_mutes(
        server,
        "JobFailed workload=report",
        &["BatchPodsFailing workload=report"],
        &["BatchPodsFailing workload=backup"],
    );
    assert_mutes(
        server,
        "ExporterAbsent",
        &["ExporterVanished cluster=eu"],
        &[],
    );
}
