//! Scrape jobs for a release, made from what `deploy/` ships, that find it by Kubernetes discovery.

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::release::{INTERVAL, Release, scrape_token, secret_text};
use crate::harness::spec::{grant, with};
use crate::harness::{Namespace, directory};
use crate::support::{read, temporary_file};

const TOKEN_IN_A_POD: &str = "/var/run/secrets/kubernetes.io/serviceaccount/token";

/// The service account `prometheus` in a release's namespace, with the rights that a Prometheus
/// usually has. Prometheus runs outside the cluster, and is given the account's token.
pub struct Discovery {
    namespace: String,
    token: NamedTempFile,
    is_namespaced: bool,
}

impl Discovery {
    pub fn follow(release: &Release) -> Self {
        Self {
            is_namespaced: release.is_namespaced(),
            ..Self::within(&release.home)
        }
    }

    pub fn within(home: &Namespace) -> Self {
        let named = |kind| json!({"kind": kind, "metadata": {"name": "prometheus"}});
        let account = with(named("ServiceAccount"), json!({"apiVersion": "v1"}));
        let subjects =
            json!([{"kind": "ServiceAccount", "name": "prometheus", "namespace": home.name}]);
        let discovered = ["pods", "services", "endpoints"];
        let [role, mut binding] = grant(&home.name, &discovered, &["list", "watch"]);
        binding["subjects"] = subjects.clone();
        let rbac =
            json!({"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": home.name}});
        let reader = json!({
            "kind": "ClusterRole",
            "rules": [{"nonResourceURLs": ["/metrics"], "verbs": ["get"]}],
        });
        let reader_binding = json!({
            "kind": "ClusterRoleBinding",
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": home.name},
            "subjects": subjects,
        });
        let [reader, reader_binding] =
            [reader, reader_binding].map(|body| with(rbac.clone(), body));
        home.apply(&[account, role, binding, reader, reader_binding]);
        Self {
            namespace: home.name.clone(),
            token: temporary_file(&home.kubectl(&["create", "token", "prometheus"])),
            is_namespaced: false,
        }
    }

    /// `deploy/scrape-config.yaml`, with the token that it says to use.
    pub fn plain_job(&self) -> Value {
        let mut job = self.plain_job_without_a_token();
        job["authorization"] = if self.is_namespaced {
            json!({"credentials": scrape_token(&self.namespace)})
        } else {
            self.authorization()
        };
        job
    }

    pub fn plain_job_without_a_token(&self) -> Value {
        let shipped: Value = serde_saphyr::from_str(&read("deploy/scrape-config.yaml")).unwrap();
        let mut job = shipped["scrape_configs"][0].clone();
        job["kubernetes_sd_configs"][0] = self.connect(job["kubernetes_sd_configs"][0].take());
        job["scrape_interval"] = INTERVAL.into();
        assert_eq!(
            job["authorization"].take()["credentials_file"],
            TOKEN_IN_A_POD
        );
        job
    }

    /// The job that the Prometheus Operator makes of the release's ServiceMonitor.
    pub fn operator_job(&self, release: &Release) -> Value {
        let monitor = release.helm(&[
            "template",
            "--set=serviceMonitor.enabled=true",
            "--show-only=templates/servicemonitor.yaml",
        ]);
        self.job_of_monitor(&serde_saphyr::from_str(&monitor).unwrap())
    }

    pub fn job_of_monitor(&self, monitor: &Value) -> Value {
        let endpoint = &monitor["spec"]["endpoints"][0];
        let mut job = json!({
            "job_name": "serviceMonitor",
            "kubernetes_sd_configs": [self.connect(json!({"role": "endpoints"}))],
            "relabel_configs": relabelling(&monitor["spec"]),
            "scrape_interval": endpoint["interval"],
            "honor_labels": endpoint["honorLabels"],
        });
        if let Some(tls) = endpoint.get("tlsConfig") {
            job["scheme"] = endpoint["scheme"].clone();
            job["tls_config"] = json!({
                "server_name": tls["serverName"],
                "insecure_skip_verify": tls["insecureSkipVerify"] == true,
                "ca": self.secret(&tls["ca"]["secret"]),
                "cert": self.secret(&tls["cert"]["secret"]),
                "key": self.secret(&tls["keySecret"]),
            });
        }
        if let Some(basic) = endpoint.get("basicAuth") {
            job["basic_auth"] = json!({
                "username": self.secret(&basic["username"]),
                "password": self.secret(&basic["password"]),
            });
        }
        if let Some(authorization) = endpoint.get("authorization") {
            job["authorization"] =
                json!({"credentials": self.secret(&authorization["credentials"])});
        }
        job
    }

    /// Adds to a discovery what Prometheus would find for itself in a pod, and keeps it from the
    /// releases of other tests.
    fn connect(&self, discovery: Value) -> Value {
        let connection = json!({
            "api_server": "https://127.0.0.1:443",
            "tls_config": {"ca_file": directory().join("ca.crt")},
            "authorization": self.authorization(),
            "namespaces": {"names": [self.namespace]},
        });
        with(discovery, connection)
    }

    fn authorization(&self) -> Value {
        json!({"credentials_file": self.token.path()})
    }

    /// The text that a `{name, key}` selects, or none if there is no selector.
    fn secret(&self, selector: &Value) -> String {
        let (Some(name), Some(key)) = (selector["name"].as_str(), selector["key"].as_str()) else {
            return String::new();
        };
        secret_text(&self.namespace, name, key)
    }
}

/// The operator's choice of targets, then its own target labels, and then the chart's steps.
fn relabelling(monitor: &Value) -> Vec<Value> {
    let endpoint = &monitor["endpoints"][0];
    let meta = |name: &str| [format!("__meta_kubernetes_{name}")];
    let keep =
        |name: &str, value| json!({"action": "keep", "source_labels": meta(name), "regex": value});
    let copy = |name, to| json!({"source_labels": meta(name), "target_label": to});

    let mut steps = vec![keep("endpoint_port_name", &endpoint["port"])];
    for (label, value) in monitor["selector"]["matchLabels"].as_object().unwrap() {
        let label = label.replace(['.', '/'], "_");
        steps.push(keep(&format!("service_label_{label}"), value));
    }
    steps.extend([
        copy("namespace", "namespace"),
        copy("pod_name", "pod"),
        copy("pod_container_name", "container"),
        copy("service_name", "service"),
        copy("service_name", "job"),
        copy("endpoint_port_name", "endpoint"),
    ]);
    let ours = endpoint["relabelings"]
        .to_string()
        .replace("sourceLabels", "source_labels")
        .replace("targetLabel", "target_label");
    steps.extend(serde_json::from_str::<Vec<Value>>(&ours).unwrap());
    steps
}
