//! containerd's own account of container runs, which owes nothing to the kubelet or the API server.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::{Namespace, PATIENCE, directory, output};
use crate::support::{Metrics, eventually};

#[derive(Debug, Clone, Default)]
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
    runs: BTreeMap<String, Run>,
    /// The last mark that came back through the event stream.
    mark: String,
}

/// Follows the containers that are created in one namespace from now on.
pub struct Runtime {
    events: Child,
    namespace: String,
    account: Arc<Mutex<Account>>,
}

impl Runtime {
    pub fn follow(namespace: &Namespace) -> Self {
        let mut events = ctr(&["events"]).stdout(Stdio::piped()).spawn().expect("cannot run ctr");
        let lines = BufReader::new(events.stdout.take().unwrap()).lines();
        let runtime = Self { events, namespace: namespace.name.clone(), account: Arc::default() };
        let (namespace, account) = (runtime.namespace.clone(), runtime.account.clone());
        std::thread::spawn(move || {
            lines.map_while(Result::ok).for_each(|line| record(&line, &namespace, &account));
        });
        runtime.catch_up();
        runtime
    }

    /// Every run up to this moment.
    pub fn runs(&self) -> Vec<Run> {
        self.catch_up();
        self.account.lock().unwrap().runs.values().cloned().collect()
    }

    /// Fails unless each container of each bare pod has as many starts and exits in `metrics` as here.
    #[track_caller]
    pub fn assert_agrees(&self, metrics: &Metrics) {
        let runs = self.runs();
        assert!(!runs.is_empty(), "containerd ran nothing");
        let mut expected = BTreeMap::<String, u32>::new();
        for run in &runs {
            let labels = format!(r#"{{workload="{}",container="{}"}}"#, run.pod, run.container);
            for (name, happened) in [("starts", run.started), ("exits", run.exit_code.is_some())] {
                for labels in ["", &labels] {
                    *expected.entry(format!("container_{name}_total{labels}")).or_default() +=
                        u32::from(happened);
                }
            }
        }
        let lines: Vec<_> = expected.iter().map(|(selector, sum)| format!("{selector} {sum}")).collect();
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
            output(&mut ctr(&["namespaces", "label", "k8s.io", &format!("{}={mark}", self.namespace)]))?;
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
    command.arg("--address").arg(directory().join("containerd.sock"));
    command.args(["--namespace", "k8s.io"]).args(arguments);
    command
}

/// Takes in a line such as `DATE TIME ZONE UTC k8s.io /tasks/start {…}`.
fn record(line: &str, namespace: &str, account: &Mutex<Account>) {
    let Some((head, payload)) = line.find(" {").map(|at| line.split_at(at)) else { return };
    let event: Value = serde_json::from_str(payload).unwrap();
    let text = |key: &str| event[key].as_str().unwrap_or_default();
    let topic = head.rsplit(' ').next().unwrap();
    let created = (topic == "/containers/create").then(|| describe(text("id"), namespace)).flatten();

    let Account { runs, mark } = &mut *account.lock().unwrap();
    runs.extend(created.map(|run| (text("id").to_owned(), run)));
    match (topic, runs.get_mut(text("container_id"))) {
        ("/tasks/start", Some(run)) => run.started = true,
        // A process of `kubectl exec` or of a probe has an ID of its own.
        ("/tasks/exit", Some(run)) if text("id") == text("container_id") => {
            run.exit_code = Some(event["exit_status"].as_u64().unwrap_or(0));
        }
        ("/namespaces/update", _) => *mark = event["labels"][namespace].as_str().unwrap_or_default().into(),
        _ => {}
    }
}

/// Gives nothing for a sandbox, or for a container of another namespace.
fn describe(id: &str, namespace: &str) -> Option<Run> {
    let info: Value = serde_json::from_str(&output(&mut ctr(&["containers", "info", id])).ok()?).unwrap();
    let label = |name: &str| info["Labels"][format!("io.kubernetes.{name}")].as_str().map(str::to_owned);
    let run = Run {
        id: format!("containerd://{id}"),
        pod: label("pod.name")?,
        container: label("container.name")?,
        ..Run::default()
    };
    (label("pod.namespace")? == namespace).then_some(run)
}
