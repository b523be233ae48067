//! What the guide needs from the internet. The README in the folder above says what that leaves untested.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

use crate::guide::Shell;
use crate::harness::{Namespace, output};
use crate::stack::alertmanager::{Alertmanager, Webhook};
use crate::stack::discovery::Discovery;
use crate::stack::prometheus::Prometheus;
use crate::stack::release::secret_text;
use crate::support::{Process, items, project, temporary_file};

const HERE: &str = "tests/cluster/install_guide";

pub fn provide_docker_and_busybox(shell: &Shell) {
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).join("static");
    assert!(binary.exists(), "run {HERE}/build-static-binary");
    shell.run(&format!(
        r#"PATH='{}/bin':$PATH STATIC_BINARY_FOLDER='{}'
        images() {{ ctr --address "$CLUSTER_DIR/containerd.sock" --namespace k8s.io images "$@"; }}
        images pull --plain-http localhost:5000/busybox:1.37
        images tag --force localhost:5000/busybox:1.37 docker.io/library/busybox:1.37"#,
        project(HERE).display(),
        binary.display(),
    ));
}

/// Has the chart in the folder `kube-prometheus-stack`.
pub struct ChartRepository {
    _server: Process,
    folder: TempDir,
    pub url: String,
}

impl ChartRepository {
    pub fn serve() -> Self {
        let folder = tempfile::tempdir().unwrap();
        package(folder.path(), "1.0.0");
        let mut python = Command::new("python3");
        python.args(["-u", "-m", "http.server", "--bind=127.0.0.1", "0"]);
        let server = Process::spawn(python.current_dir(&folder));
        let line = server.stdout.wait_for("Serving HTTP");
        Self {
            url: line.split(['(', ')']).nth(1).unwrap().to_owned(),
            _server: server,
            folder,
        }
    }

    /// Adds a later version, and lets the reader's Helm know of it.
    pub fn publish(&self, version: &str, shell: &Shell) {
        package(self.folder.path(), version);
        shell.run("helm repo update");
    }
}

fn package(folder: &Path, version: &str) {
    let helm = |arguments: &[&str]| {
        output(Command::new("helm").args(arguments).current_dir(folder)).unwrap();
    };
    let chart = project(HERE).join("kube-prometheus-stack");
    helm(&["package", "--version", version, chart.to_str().unwrap()]);
    helm(&["repo", "index", "."]);
}

/// The servers that the Prometheus Operator would run for what is in the cluster now.
pub struct Stack {
    pub alertmanager: Alertmanager,
    _prometheus: Prometheus,
    _discovery: Discovery,
    _rules: NamedTempFile,
}

impl Stack {
    pub fn start(home: &Namespace, webhook: Webhook) -> Self {
        let route = secret_text(&home.name, "alertmanager", "alertmanager.json");
        let route = serde_json::from_str(&route).unwrap();
        let alertmanager = Alertmanager::with_configuration(&route, webhook);

        let discovery = Discovery::within(home);
        let job = discovery.job_of_monitor(&selected_by_the_stack("servicemonitors", home));
        let rules = selected_by_the_stack("prometheusrules", home);
        let rules = temporary_file(&rules["spec"].to_string());
        Self {
            _prometheus: Prometheus::with_rules(rules.path(), job, &[alertmanager.address()]),
            alertmanager,
            _discovery: discovery,
            _rules: rules,
        }
    }
}

/// The one object of a kind that has the label by which kube-prometheus-stack selects.
#[track_caller]
pub fn selected_by_the_stack(kind: &str, namespace: &Namespace) -> Value {
    let list = namespace.kubectl(&[
        "get",
        kind,
        "-l",
        "release=kube-prometheus-stack",
        "-o",
        "json",
    ]);
    match items(&serde_json::from_str::<Value>(&list).unwrap()["items"]) {
        [only] => only.clone(),
        others => panic!("the stack selects {} {kind}", others.len()),
    }
}
