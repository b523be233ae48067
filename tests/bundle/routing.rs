//! The example Alertmanager configuration routes and mutes as the manual says.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use crate::files::{alerts, text};
use crate::support::{Process, eventually, http_get, items, project};
use crate::tools::run;

fn example() -> PathBuf {
    project("alerts/examples/alertmanager.yaml")
}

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

/// amtool cannot evaluate inhibitions, so this asks an Alertmanager.
#[test]
fn a_cause_mutes_the_symptoms_of_its_own_workload_only() {
    const MUTED: [&str; 4] = [
        "ContainerCrashing namespace=shop workload=api",
        "PodStuckStarting namespace=shop workload=api phase=readiness",
        "PodStuckStarting namespace=shop workload=cart phase=starting",
        "ExporterVanished cluster=eu",
    ];
    const HEARD: [&str; 7] = [
        "ContainerOOMKilled namespace=shop workload=api",
        "ContainerCrashing namespace=shop workload=web",
        "ContainerCrashing namespace=bank workload=api",
        "ContainerCrashing namespace=shop workload=api cluster=eu",
        "ImagePullFailing namespace=shop workload=cart",
        "PodStuckStarting namespace=shop workload=cart phase=scheduling",
        "ExporterAbsent",
    ];
    let storage = tempfile::tempdir().unwrap();
    let mut command = Command::new("prometheus-alertmanager");
    command.args([
        "--web.listen-address=127.0.0.1:0",
        "--cluster.listen-address=",
    ]);
    let server = Process::spawn(
        command
            .arg("--config.file")
            .arg(example())
            .arg("--storage.path")
            .arg(storage.path()),
    );
    let line = server.stderr.wait_for("Listening on");
    let url = format!(
        "http://{}",
        line.split_once("address=")
            .unwrap()
            .1
            .split(' ')
            .next()
            .unwrap()
    );

    for alert in MUTED.iter().chain(&HEARD) {
        let mut amtool = Command::new("amtool");
        amtool.args([
            "alert",
            "add",
            "--alertmanager.url",
            &url,
            &format!("--annotation=id={alert}"),
        ]);
        run(amtool.args(format!("alertname=KubeLifecycle{alert}").split(' ')));
    }

    eventually(Duration::from_secs(30), || {
        let reply = http_get(&format!("{url}/api/v2/alerts?inhibited=false"), &[])?;
        let active: Value = serde_json::from_slice(&reply.body).unwrap();
        let heard: BTreeSet<_> = items(&active)
            .iter()
            .map(|alert| text(&alert["annotations"]["id"]))
            .collect();
        if heard == HEARD.into() {
            Ok(())
        } else {
            Err(format!("heard {heard:#?}"))
        }
    });
}
