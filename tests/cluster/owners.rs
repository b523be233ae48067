//! `--resolve-owners`, with the real Job controller and garbage collector.

use serde_json::json;

use crate::harness::Namespace;
use crate::harness::spec::{POLITE, container, job};

#[test]
fn a_pod_of_a_job_of_a_custom_resource_carries_its_name_even_after_the_job_is_gone() {
    let namespace = Namespace::create("owners");
    let version = json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}});
    namespace.apply(&[json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "backups.example.com"},
        "spec": {
            "group": "example.com", "scope": "Namespaced", "versions": [version],
            "names": {"kind": "Backup", "plural": "backups"},
        },
    })]);
    namespace.wait_for("backups.example.com", |list| list["items"].is_array());
    namespace.apply(&[
        json!({"apiVersion": "example.com/v1", "kind": "Backup", "metadata": {"name": "ledger"}}),
    ]);
    let uid = &namespace.get("backups.example.com/ledger")["metadata"]["uid"];
    let (resolving, plain) = (
        namespace.exporter(&["--resolve-owners"]),
        namespace.exporter(&[]),
    );

    let mut job = job("copy-x7k2p", container(POLITE));
    job["metadata"]["ownerReferences"] = json!([
        {"apiVersion": "example.com/v1", "kind": "Backup", "name": "ledger", "uid": uid, "controller": true},
    ]);
    namespace.apply(&[job]);
    namespace.wait_for("pods", |pods| {
        pods["items"][0]["status"]["phase"] == "Running"
    });
    namespace.kubectl(&["delete", "job", "copy-x7k2p"]);
    namespace.delete_pods();

    for (exporter, labels) in [
        (resolving, r#"{workload_type="backup",workload="ledger"}"#),
        (plain, r#"{workload_type="job",workload="copy-x7k2p"}"#),
    ] {
        for name in [
            "pod_creations",
            "container_starts",
            "container_exits",
            "pod_deletions",
        ] {
            exporter.reaches(&format!("{name}_total{labels} 1\n{name}_total 1"));
        }
    }
}
