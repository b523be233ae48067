//! Follows docs/install.md from nothing to a notification, and from there to the cause.
//!
//! It uses the guide's own namespaces, so its exporter also sees the other tests' failures.

mod stand_ins;

use serde_json::{Value, json};

use crate::guide::{Guide, Shell};
use crate::harness::{Namespace, PATIENCE, kubectl, try_kubectl};
use crate::stack::alertmanager::Webhook;
use crate::stack::release::{NAME, pod_reaches, ready_pod_in};
use crate::support::{eventually, http_get, items, project};
use stand_ins::{ChartRepository, Stack};

const OOM_KILL: &str = r#"container_oom_kills_total{namespace="default",workload="oom"} 1"#;

#[test]
fn it_leads_to_a_notification_and_on_to_the_cause() {
    let shell = Shell::new();
    shell.run(&format!("cp -R '{}' .", project("deploy").display()));
    stand_ins::provide_docker_and_busybox(&shell);
    let (repository, webhook) = (ChartRepository::serve(), Webhook::start());
    let addresses = [
        (
            "https://prometheus-community.github.io/helm-charts",
            &*repository.url,
        ),
        ("https://hooks.example.com/on-call", &*webhook.url),
    ];
    let mut guide = Guide::open("docs/install.md", &addresses, &shell);
    let [monitoring, without_helm] =
        ["monitoring", NAME].map(|name| Namespace { name: name.into() });

    guide.follow("1. Have a Prometheus");
    guide.follow("2. Install the exporter");
    assert_the_image_has_no_shell(&monitoring);
    repository.publish("2.0.0", &shell);
    guide.follow("3. Say where notifications go");
    let secret = monitoring.get("secret/alertmanager");
    assert_eq!(secret["metadata"]["labels"]["chart-version"], "1.0.0");
    let stack = Stack::start(&monitoring, webhook);

    guide.follow("4. Break something");
    pod_reaches(&ready_pod_in(&monitoring.name), OOM_KILL);
    let message = eventually(PATIENCE, || {
        let mut messages = stack.alertmanager.messages().into_iter();
        let ours = messages.find(|it| it["commonLabels"]["namespace"] == "default");
        ours.ok_or("the webhook has got nothing about the pod".into())
    });
    assert_eq!(message["receiver"], "workload-owners");
    let [alert] = items(&message["alerts"]) else {
        panic!("one kill gave {message}");
    };
    assert_eq!(
        alert["labels"]["alertname"],
        "KubeLifecycleContainerOOMKilled"
    );
    let description = alert["annotations"]["description"].as_str().unwrap();
    assert_eq!(description, guide.quotation());
    drop(stack);

    let (_, command) = description.split_once("Run: ").unwrap();
    assert_eq!(command, guide.next_command());
    let explanation = guide.follow("5. Find the cause");
    for cause in ["code 137 (OOMKilled)", "memory limit: 32Mi"] {
        assert!(explanation.contains(cause), "{explanation}");
    }

    let forwarding = guide.start("The status page");
    forwarding.stdout.wait_for("Forwarding from 127.0.0.1:8081");
    let page = http_get("http://127.0.0.1:8081/?pod=oom", &[]).unwrap();
    assert!(page.text().contains("code 137"), "{}", page.text());
    drop(forwarding);

    let stateful_set = || monitoring.get(&format!("statefulset/{NAME}"))["spec"].take();
    guide.follow("Two replicas");
    assert_eq!(stateful_set()["replicas"], 2);
    assert_eq!(
        monitoring.get(&format!("pdb/{NAME}"))["spec"]["maxUnavailable"],
        1
    );
    assert_eq!(stateful_set()["volumeClaimTemplates"], Value::Null);
    guide.follow("Persistence");
    assert_eq!(items(&stateful_set()["volumeClaimTemplates"]).len(), 1);
    guide.follow("Removing it");
    monitoring.wait_for("pods,servicemonitors,prometheusrules", |left| {
        left["items"] == json!([])
    });

    guide.follow("Without Helm");
    pod_reaches(
        &ready_pod_in(NAME),
        r#"exporter_watch_up{resource="pods"} 1"#,
    );
    for kind in ["servicemonitors", "prometheusrules"] {
        stand_ins::selected_by_the_stack(kind, &without_helm);
    }
    kubectl(&[
        "delete",
        "--wait=false",
        "--ignore-not-found",
        "-k",
        shell.home().to_str().unwrap(),
    ]);
}

fn assert_the_image_has_no_shell(home: &Namespace) {
    let workload = format!("deployment/{NAME}");
    let exec =
        |program, flag| try_kubectl(&["-n", &home.name, "exec", &workload, "--", program, flag]);
    let version = exec(NAME, "--version").unwrap();
    assert!(version.contains(env!("CARGO_PKG_VERSION")));
    let refusal = exec("/bin/sh", "--help").unwrap_err();
    assert!(refusal.contains("no such file"), "{refusal}");
}
