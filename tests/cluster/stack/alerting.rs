//! What reaches Alertmanager, and what does not.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::alertmanager::Alertmanager;
use super::discovery::Discovery;
use super::prometheus::Prometheus;
use super::release::{NAME, Release};
use crate::harness::spec::{container, deployment, glutton, job};
use crate::harness::{Namespace, PATIENCE};
use crate::support::eventually;

#[test]
fn one_oom_kill_in_a_new_workload_is_delivered_and_both_servers_see_the_increase() {
    let shop = Namespace::create("oom");
    let release = Release::watching(&shop);
    let (discovery, alertmanager) = (Discovery::follow(&release), Alertmanager::start());
    let jobs = [discovery.plain_job(), discovery.operator_job(&release)];
    let servers = jobs.map(|job| Prometheus::start(job, &[alertmanager.address()]));
    servers.iter().for_each(|server| server.sees_replicas(1));

    shop.apply(&[job("report", glutton())]);
    shop.wait_for_an_oom_kill();

    let alert = eventually(PATIENCE, || {
        let mut delivered = alertmanager.delivered().into_iter();
        delivered
            .find(|alert| alert["labels"]["alertname"] == "KubeLifecycleContainerOOMKilled")
            .ok_or("no OOM alert was delivered".into())
    });
    let labels = json!({
        "alertname": "KubeLifecycleContainerOOMKilled", "severity": "warning",
        "namespace": shop.name, "workload_type": "job", "workload": "report", "container": "main",
    });
    assert_eq!(alert["labels"], labels);
    let description = alert["annotations"]["description"].as_str().unwrap();
    assert!(
        description.contains(&format!("{}/report", shop.name))
            && description.contains("in pod report-"),
        "{description}"
    );

    for server in &servers {
        server.reaches(
            "increase(kube_lifecycle_container_oom_kills_total[1h])",
            1.0,
        );
        // The Job's failure fires too, and the route mutes it.
        let firing = r#"ALERTS{alertstate="firing",alertname!="KubeLifecycleJobFailed"}"#;
        server.reaches(firing, 1.0);
        assert_only_the_workload_is_named(server, &release, &shop);
    }
}

/// The scrape adds three labels, and the exporter's own namespace, pod and container are not among them.
fn assert_only_the_workload_is_named(server: &Prometheus, release: &Release, shop: &Namespace) {
    let instance = format!("{}/{NAME}-0", release.home.name);
    let up = json!({"__name__": "up", "job": NAME, "instance": instance, "exporter_replica": "0"});
    assert_eq!(
        server.api("series", &[("match[]", "up")]).unwrap(),
        json!([up])
    );

    let names = |metric: &str| {
        let series = server
            .api(
                "series",
                &[("match[]", &format!("kube_lifecycle_{metric}"))],
            )
            .unwrap();
        assert_eq!(series[0]["namespace"], shop.name);
        series[0]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<BTreeSet<_>>()
    };
    let of_pods = [
        "__name__",
        "exporter_replica",
        "instance",
        "job",
        "namespace",
        "workload",
        "workload_type",
    ];
    let mut expected = BTreeSet::from(of_pods.map(String::from));
    assert_eq!(names("pod_creations_total"), expected);
    expected.extend(["container", "container_type"].map(String::from));
    assert_eq!(names("container_starts_total"), expected);
}

#[test]
fn a_rolling_update_of_a_workload_that_exits_143_fires_nothing() {
    let shop = Namespace::create("rollout");
    let release = Release::watching(&shop);
    let (discovery, alertmanager) = (Discovery::follow(&release), Alertmanager::start());
    let prometheus = Prometheus::start(discovery.plain_job(), &[alertmanager.address()]);
    prometheus.sees_replicas(1);

    // More exits than the crash alert's threshold.
    let web = container("trap 'exit 143' TERM; sleep 1000 & wait");
    shop.apply(&[deployment("web", 4, json!({"containers": [web]}))]);
    shop.wait_for("deployment/web", |web| web["status"]["readyReplicas"] == 4);
    shop.kubectl(&["rollout", "restart", "deployment/web"]);

    prometheus.reaches(
        r#"sum(increase(kube_lifecycle_container_exits_total{exit_code="143"}[1h]))"#,
        4.0,
    );
    prometheus.reaches("sum(increase(kube_lifecycle_pod_deletions_total[1h]))", 4.0);
    prometheus.evaluates_rules();

    // Pending alerts count too, since they would fire in a longer test. The exporter's own are
    // rightly pending while it starts, and after one slow scrape.
    let ever =
        r#"count_over_time(ALERTS{alertname!~"KubeLifecycleExporter(Absent|Blind|Vanished)"}[1h])"#;
    assert_eq!(prometheus.query(ever).unwrap(), [] as [Value; 0]);
    assert_eq!(alertmanager.delivered(), [] as [Value; 0]);
}
