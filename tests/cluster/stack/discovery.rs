//! Scrape jobs for a release, made from what `deploy/` ships.
//!
//! Debian builds Prometheus without Kubernetes discovery. A file gives it the same `__meta` labels,
//! and the shipped relabelling runs on them unchanged.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::release::{INTERVAL, Release};
use crate::harness::kubectl_command;
use crate::support::read;

/// Keeps a file of targets for each of a release's pods.
pub struct Discovery {
    watch: Child,
    folder: TempDir,
}

impl Discovery {
    pub fn follow(release: &Release) -> Self {
        let selector = shipped_job()["kubernetes_sd_configs"][0]["selectors"][0]["label"].clone();
        let mut command = kubectl_command(&["-n", &release.home.name, "get", "pods", "--watch"]);
        command.args([
            "-l",
            selector.as_str().unwrap(),
            "-o",
            r#"jsonpath={@}{"\n"}"#,
        ]);
        let mut watch = command.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(watch.stdout.take().unwrap()).lines();
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().to_owned();
        std::thread::spawn(move || {
            // This ends with the watch, or when the folder is removed.
            let pods = lines.map_while(|line| serde_json::from_str(&line.ok()?).ok());
            pods.into_iter()
                .try_for_each(|pod| write_targets(&path, &pod))
        });
        Self { watch, folder }
    }

    /// `deploy/scrape-config.yaml`.
    pub fn plain_job(&self) -> Value {
        let mut job = shipped_job();
        job.as_object_mut().unwrap().remove("kubernetes_sd_configs");
        job["file_sd_configs"] = self.files();
        job["scrape_interval"] = INTERVAL.into();
        job
    }

    /// The job that the Prometheus Operator makes of the release's ServiceMonitor: target labels of
    /// its own, and then ours.
    pub fn operator_job(&self, release: &Release) -> Value {
        let only = [
            "template",
            "--set=serviceMonitor.enabled=true",
            "-s",
            "templates/servicemonitor.yaml",
        ];
        let monitor: Value = serde_saphyr::from_str(&release.helm(&only)).unwrap();
        let endpoint = &monitor["spec"]["endpoints"][0];
        let copy = |from: &str, to: &str| json!({"source_labels": [format!("__meta_kubernetes_{from}")], "target_label": to});
        let mut steps = vec![
            copy("namespace", "namespace"),
            copy("pod_name", "pod"),
            copy("pod_container_name", "container"),
            json!({"target_label": "service", "replacement": "a-service"}),
            json!({"target_label": "job", "replacement": "a-service"}),
            json!({"target_label": "endpoint", "replacement": endpoint["port"]}),
        ];
        let ours = endpoint["relabelings"].to_string();
        let ours = ours
            .replace("sourceLabels", "source_labels")
            .replace("targetLabel", "target_label");
        steps.extend(serde_json::from_str::<Vec<Value>>(&ours).unwrap());
        json!({
            "job_name": "serviceMonitor", "file_sd_configs": self.files(), "relabel_configs": steps,
            "scrape_interval": endpoint["interval"], "honor_labels": endpoint["honorLabels"],
        })
    }

    fn files(&self) -> Value {
        json!([{"files": [self.folder.path().join("*.json")], "refresh_interval": "1s"}])
    }
}

impl Drop for Discovery {
    fn drop(&mut self) {
        let _ = self.watch.kill();
        let _ = self.watch.wait();
    }
}

fn shipped_job() -> Value {
    let text = read("deploy/scrape-config.yaml");
    serde_saphyr::from_str::<Value>(&text).unwrap()["scrape_configs"][0].take()
}

fn write_targets(folder: &Path, pod: &Value) -> std::io::Result<()> {
    let container = &pod["spec"]["containers"][0];
    let port = &container["ports"][0];
    let address = pod["status"]["podIP"]
        .as_str()
        .map(|ip| format!("{ip}:{}", port["containerPort"]));
    let group = json!([{
        "targets": address.as_slice(),
        "labels": {
            "__meta_kubernetes_namespace": pod["metadata"]["namespace"],
            "__meta_kubernetes_pod_name": pod["metadata"]["name"],
            "__meta_kubernetes_pod_phase": pod["status"]["phase"],
            "__meta_kubernetes_pod_container_name": container["name"],
            "__meta_kubernetes_pod_container_port_name": port["name"],
        },
    }]);
    let (draft, name) = (
        folder.join("draft"),
        pod["metadata"]["name"].as_str().unwrap(),
    );
    std::fs::write(&draft, group.to_string())?;
    std::fs::rename(draft, folder.join(format!("{name}.json")))
}
