//! The chart's node agent, from a real OOM kill to the notification.

use std::process::Command;

use serde_json::{Value, json};

use super::alertmanager::Alertmanager;
use super::discovery::Discovery;
use super::prometheus::Prometheus;
use super::release::{NAME, Release, pod_reaches};
use crate::harness::spec::{POLITE, container, deployment, once, pod, with};
use crate::harness::{Namespace, PATIENCE, directory, output};
use crate::support::{eventually, items};

const OOM_ALERT: &str = "KubeLifecycleContainerOOMKilled";
const HOG: &str = "dd if=/dev/zero of=/dev/null bs=64M count=1";

fn small(script: &str) -> Value {
    let limits = json!({"resources": {"limits": {"memory": "32Mi"}}});
    with(container(script), limits)
}

/// Has the kernel kill so many processes of the Deployment, one after the other.
fn kill_workers(shop: &Namespace, count: u32) {
    let script = format!("for worker in $(seq {count}); do {HOG}; done; true");
    shop.kubectl(&["exec", "deployment/web", "--", "sh", "-c", &script]);
}

fn kills(workload: &str, count: u32) -> String {
    format!("container_process_oom_kills_total{{workload=\"{workload}\"}} {count}\n")
}

fn wait_for_the_agent(release: &Release) {
    let agent = format!("daemonset/{NAME}-agent");
    release.home.wait_for(&agent, |set| {
        let status = &set["status"];
        status["observedGeneration"] == set["metadata"]["generation"] && status["numberReady"] == 1
    });
}

#[test]
fn each_kill_counts_once_and_gives_one_notification_though_the_agent_is_killed() {
    let shop = Namespace::create("workers");
    let spec = json!({"containers": [small(POLITE)]});
    shop.apply(&[deployment("web", 1, spec)]);
    shop.wait_for("deployment/web", |web| web["status"]["readyReplicas"] == 1);

    let values = json!({"namespaces": [shop.name], "agent": {"enabled": true}});
    let release = Release::install_in(Namespace::create("exporter"), values).ready();
    let (discovery, alertmanager) = (Discovery::follow(&release), Alertmanager::start());
    let prometheus = Prometheus::start(discovery.plain_job(), &[alertmanager.address()]);
    let exporter = release.pod();
    prometheus.sees_replicas(1);
    wait_for_the_agent(&release);

    kill_workers(&shop, 2);
    let ended = once(small(&format!("sleep 2; exec {HOG}")));
    shop.apply(&[pod("report", ended)]);
    let of_exit = "container_oom_kills_total{workload=\"report\"} 1\n";
    pod_reaches(
        &exporter,
        &(kills("web", 2) + &kills("report", 1) + of_exit),
    );

    // No agent runs while one worker is killed, and the next has a new pod.
    let agent = format!("daemonset/{NAME}-agent");
    let place = |os: &str| {
        let selector = json!({"nodeSelector": {"kubernetes.io/os": os}});
        let patch = json!({"spec": {"template": {"spec": selector}}}).to_string();
        release.home.kubectl(&["patch", &agent, "-p", &patch]);
    };
    kill_agent(&release);
    place("none");
    (release.home).wait_for("pods", |pods| items(&pods["items"]).len() == 1);
    kill_workers(&shop, 1);
    place("linux");
    wait_for_the_agent(&release);
    kill_workers(&shop, 2);
    pod_reaches(
        &exporter,
        &(kills("web", 5) + &kills("report", 1) + of_exit),
    );

    let web = &shop.get("pods")["items"][1];
    assert_eq!(web["status"]["containerStatuses"][0]["restartCount"], 0);
    let increase =
        r#"increase(kube_lifecycle_container_process_oom_kills_total{workload="web"}[1h])"#;
    prometheus.reaches(&format!("count({increase} > 4)"), 1.0);
    prometheus.evaluates_rules();
    for pod in [web["metadata"]["name"].as_str().unwrap(), "report"] {
        let alerts = eventually(PATIENCE, || {
            let mut alerts = alertmanager.delivered();
            let workload = pod.split('-').next().unwrap();
            alerts.retain(|alert| alert["labels"]["workload"] == workload);
            (!alerts.is_empty()).then_some(alerts).ok_or("none".into())
        });
        let [alert] = &alerts[..] else {
            panic!("{alerts:#?}")
        };
        assert_eq!(alert["labels"]["alertname"], OOM_ALERT);
        let description = alert["annotations"]["description"].as_str().unwrap();
        println!("{description}");
        let is_whole = description.contains(&format!("in pod {pod} on node node-1"))
            && description.contains("limit was 32MiB");
        assert!(is_whole, "{description}");
    }
}

/// Sends SIGKILL through the runtime, since the image has no shell.
fn kill_agent(release: &Release) {
    let agents = format!("--selector=app.kubernetes.io/name={NAME}-agent");
    let field = "--output=jsonpath={.items[0].status.containerStatuses[0].containerID}";
    let id = release.home.kubectl(&["get", "pods", &agents, field]);
    let mut ctr = Command::new("ctr");
    ctr.arg("--address");
    ctr.arg(directory().join("containerd.sock"));
    ctr.args(["--namespace=k8s.io", "tasks", "kill", "--signal=SIGKILL"]);
    output(ctr.arg(id.trim_start_matches("containerd://"))).unwrap();
}
