//! The overview's numbers with two replicas, and while Helm replaces them.

use serde_json::{Value, json};

use super::dashboards::Dashboard;
use super::discovery::Discovery;
use super::prometheus::Prometheus;
use super::release::{Release, replica};
use crate::harness::spec::{POLITE, container, pod, with};
use crate::harness::{Namespace, Runtime};
use crate::support::grafana::View;

const WAITING: &str = r#"kube_lifecycle_containers_waiting{reason="CreateContainerConfigError"}"#;

/// Runs one more pod of a workload, whose three containers exit with `code`, to its end.
fn fail(namespace: &Namespace, workload: &str, code: u8) {
    let name = format!("{workload}-{:x}", fastrand::u32(..));
    let containers =
        ["a", "b", "c"].map(|name| with(container(&format!("exit {code}")), json!({"name": name})));
    let mut pod = pod(
        &name,
        json!({"containers": containers, "restartPolicy": "Never"}),
    );
    pod["metadata"]["generateName"] = format!("{workload}-").into();
    namespace.apply(&[pod]);
    namespace.wait_for(&format!("pod/{name}"), |pod| {
        pod["status"]["phase"] == "Failed"
    });
}

/// A finalizer keeps a stopped replica's name taken, and so holds the upgrade at that point.
fn set_finalizers(release: &Release, ordinal: u8, finalizers: Value) {
    let patch = json!({"metadata": {"finalizers": finalizers}}).to_string();
    release
        .home
        .kubectl(&["patch", &replica(ordinal), "--type=merge", "-p", &patch]);
}

fn while_replica_is_away(release: &Release, ordinal: u8, action: impl FnOnce()) {
    release
        .home
        .wait_for(&replica(ordinal), |pod| pod["status"]["phase"] != "Running");
    action();
    set_finalizers(release, ordinal, Value::Null);
}

#[test]
fn the_overview_counts_each_exit_once_with_two_replicas_and_across_their_upgrade() {
    let shop = Namespace::create("upgrade");
    let runtime = Runtime::follow(&shop);
    let exits = || {
        runtime
            .runs()
            .iter()
            .filter(|run| run.exit_code.is_some())
            .count() as f64
    };
    let waiting = with(
        container(POLITE),
        json!({"envFrom": [{"secretRef": {"name": "absent"}}]}),
    );
    shop.apply(&[pod("waiting", json!({"containers": [waiting]}))]);

    let release = Release::install(json!({"namespaces": [shop.name], "replicas": 2}));
    let discovery = Discovery::follow(&release);
    let prometheus = Prometheus::start(discovery.plain_job(), &[]);
    let panel = |title| View::ALL.fill(&Dashboard::named("overview").query(title).template);
    prometheus.sees_replicas(2);

    fail(&shop, "web", 3);
    prometheus.reaches("sum(kube_lifecycle_container_exits_total)", 2.0 * exits());
    prometheus.reaches(&panel("Exits"), exits());

    let release = release.ready();
    for ordinal in [0, 1] {
        set_finalizers(&release, ordinal, json!(["example.com/hold"]));
    }
    release.helm(&["upgrade", "--set=podLabels.upgraded=yes"]);
    // These are new series, so the one replica that sees them must outlive their zero-hold.
    while_replica_is_away(&release, 1, || fail(&shop, "web", 4));
    while_replica_is_away(&release, 0, || fail(&shop, "api", 5));
    let _release = release.ready();
    fail(&shop, "web", 3);

    assert_eq!(exits(), 12.0);
    prometheus.reaches(&panel("Exits"), 12.0);
    let counts = prometheus.history(&panel("Exits")).unwrap();
    assert!(
        counts.is_sorted() && counts.last() <= Some(&12.0),
        "it dipped or overshot: {counts:?}"
    );
    let gauge = prometheus.history(&format!(
        "max({} and on (reason) {WAITING})",
        panel("Containers waiting")
    ));
    assert_eq!(gauge.unwrap().into_iter().reduce(f64::max), Some(1.0));
}
