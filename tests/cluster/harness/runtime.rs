//! containerd's own account of container runs, which owes nothing to the kubelet or the API server.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::{Namespace, PATIENCE, directory, output};
use crate::support::{Metrics, eventually};

#[derive(Debug)]
pub struct Run {
    /// As the API writes it, with `containerd://`.
    pub id: String,
    pub pod: String,
    pub container: String,
    pub started: bool,
    pub exit_code: Option<u64>,
}

#[derive(Default)]
struct Account {
    started: BTreeSet<String>,
    exit_codes: BTreeMap<String, u64>,
    /// The last mark that came back through the event stream.
    mark: String,
}

/// Follows the containers of one namespace, from before its first pod.
pub struct Runtime {
    events: Child,
    namespace: String,
    account: Arc<Mutex<Account>>,
}

impl Runtime {
    pub fn follow(namespace: &Namespace) -> Self {
        let mut events = ctr(&["events"])
            .stdout(Stdio::piped())
            .spawn()
            .expect("cannot run ctr");
        let lines = BufReader::new(events.stdout.take().unwrap()).lines();
        let runtime = Self {
            events,
            namespace: namespace.name.clone(),
            account: Arc::default(),
        };
        let (namespace, account) = (runtime.namespace.clone(), runtime.account.clone());
        std::thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .for_each(|line| record(&line, &namespace, &account));
        });
        runtime.catch_up();
        runtime
    }

    /// Every run up to this moment, oldest first.
    pub fn runs(&self) -> Vec<Run> {
        self.catch_up();
        let mut runs = created(&self.namespace);
        let account = self.account.lock().unwrap();
        for run in &mut runs {
            run.started = account.started.contains(&run.id);
            run.exit_code = account.exit_codes.get(&run.id).copied();
        }
        runs
    }

    /// Fails unless each container of each bare pod has as many starts and exits in `metrics` as here.
    #[track_caller]
    pub fn assert_agrees(&self, metrics: &Metrics) {
        let runs = self.runs();
        assert!(!runs.is_empty(), "containerd ran nothing");
        let mut expected = BTreeMap::<String, u32>::new();
        for run in &runs {
            let labels = format!(
                r#"{{workload="{}",container="{}"}}"#,
                run.pod, run.container
            );
            for (name, happened) in [("starts", run.started), ("exits", run.exit_code.is_some())] {
                for labels in ["", &labels] {
                    *expected
                        .entry(format!("container_{name}_total{labels}"))
                        .or_default() += u32::from(happened);
                }
            }
        }
        let lines: Vec<_> = expected
            .iter()
            .map(|(selector, sum)| format!("{selector} {sum}"))
            .collect();
        if let Err(faults) = metrics.check(&lines.join("\n")) {
            panic!("{faults}\ncontainerd ran {runs:#?}");
        }
    }

    /// Sends a mark through the event stream, and waits for it to come back.
    fn catch_up(&self) {
        let mark = fastrand::u64(..).to_string();
        eventually(PATIENCE, || {
            if self.account.lock().unwrap().mark == mark {
                return Ok(());
            }
            output(&mut ctr(&[
                "namespaces",
                "label",
                "k8s.io",
                &format!("{}={mark}", self.namespace),
            ]))?;
            Err("ctr events is silent".into())
        });
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        let _ = self.events.kill();
        let _ = self.events.wait();
    }
}

fn ctr(arguments: &[&str]) -> Command {
    let mut command = Command::new("ctr");
    command
        .arg("--address")
        .arg(directory().join("containerd.sock"));
    command.args(["--namespace", "k8s.io"]).args(arguments);
    command
}

/// Takes in a line such as `DATE TIME ZONE UTC k8s.io /tasks/start {…}`.
fn record(line: &str, namespace: &str, account: &Mutex<Account>) {
    let Some((head, payload)) = line.find(" {").map(|at| line.split_at(at)) else {
        return;
    };
    let event: Value = serde_json::from_str(payload).unwrap();
    let text = |key: &str| event[key].as_str().unwrap_or_default();
    let id = format!("containerd://{}", text("container_id"));
    let mut account = account.lock().unwrap();
    match head.rsplit(' ').next().unwrap() {
        "/tasks/start" => {
            account.started.insert(id);
        }
        // A process of `kubectl exec` or of a probe has an ID of its own.
        "/tasks/exit" if text("id") == text("container_id") => {
            account
                .exit_codes
                .insert(id, event["exit_status"].as_u64().unwrap_or(0));
        }
        "/namespaces/update" => {
            account.mark = event["labels"][namespace]
                .as_str()
                .unwrap_or_default()
                .into()
        }
        _ => {}
    }
}

/// The containers that containerd's log shows it to have created for a namespace.
///
/// Events carry only an ID, and the kubelet can remove a container before there is time to ask whose it is.
fn created(namespace: &str) -> Vec<Run> {
    let log = std::fs::read_to_string(directory().join("log/containerd")).unwrap();
    let (mut pods, mut runs) = (BTreeMap::new(), Vec::new());
    for line in log.lines() {
        let after = |key: &str| Some(line.split_once(key)?.1.split_once([',', '\\'])?.0);
        if after(",Namespace:") == Some(namespace) {
            pods.extend(after(r#"returns sandbox id \""#).zip(after("{Name:")));
        } else if let Some(id) = after(r#"returns container id \""#)
            && let Some(pod) = after(r#"within sandbox \""#).and_then(|sandbox| pods.get(sandbox))
        {
            runs.push(Run {
                id: format!("containerd://{id}"),
                pod: pod.to_string(),
                container: after("{Name:").unwrap().to_owned(),
                started: false,
                exit_code: None,
            });
        }
    }
    runs
}
