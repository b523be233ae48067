//! Fetches the evidence, and notes what it may not read.

use serde_json::Value;

use super::evidence::{Container, Evidence, Facts, Log, Run};
use crate::inquiry::controller::{Controller, Kind, Revision};
use crate::inquiry::json::Json;
use crate::inquiry::redaction::Redactor;
use crate::lifecycle::Time;
use crate::report::Name;
use crate::source::cluster::{Objects, Unread};

/// The kubelet sends this as the log itself, once the runtime has removed the container.
const LOG_IS_GONE: &str = "unable to retrieve container logs for ";

/// A pod whose evidence is wanted.
pub struct Witness<'a> {
    pub namespace: &'a str,
    pub pod: &'a str,
    pub container: Option<&'a str>,
    pub revision: Option<&'a str>,
    /// A lost node would keep us waiting for its logs.
    pub is_node_lost: bool,
}

pub struct Reader<'a> {
    pub objects: &'a Objects,
    pub redactor: Redactor,
    /// Whether the redactor has learnt the variables of a controller's template.
    pub knows_template: bool,
    pub gaps: Vec<String>,
    pub log_lines: usize,
    pub start: Time,
    pub now: Time,
}

impl Reader<'_> {
    /// An object that is gone is no gap in what we may see.
    fn note<T>(&mut self, what: &str, read: Result<T, Unread>) -> Option<T> {
        if let Err(unread @ (Unread::Forbidden | Unread::Failed(_))) = &read {
            let gap = self.redactor.line(&format!("{what}: {unread}"));
            if !self.gaps.contains(&gap) {
                self.gaps.push(gap);
            }
        }
        read.ok()
    }

    fn facts(&self) -> Facts<'_> {
        Facts::new(&self.redactor, self.start, self.now)
    }

    pub async fn controller(&mut self, namespace: &str, name: &Name) -> Option<Controller> {
        let read = Controller::read(self.objects, Kind::of(name)?, namespace, &name.name).await;
        let controller = self.note(&format!("The state and the revisions of {name}"), read)?;
        let spec = &controller.object["spec"];
        self.redactor.learn(&spec["template"]["spec"]);
        self.redactor
            .learn(&spec["jobTemplate"]["spec"]["template"]["spec"]);
        self.knows_template = true;
        Some(controller)
    }

    pub async fn revisions(&mut self, controller: &Controller) -> Vec<Revision> {
        let read = controller.revisions(self.objects).await;
        let resource = controller.kind.history().unwrap_or_default();
        let revisions = self.note(&format!("What changed, which {resource} tell"), read);
        let revisions = revisions.unwrap_or_default();
        for revision in revisions.iter().rev().take(2) {
            self.redactor.learn(&revision.template["spec"]);
        }
        revisions
    }

    /// The listing has already said so if Events are forbidden.
    async fn events(&mut self, namespace: &str, selector: &str) -> Vec<Value> {
        let path = format!("/api/v1/namespaces/{namespace}/events");
        let selector = format!("type=Warning,{selector}");
        match self
            .objects
            .list(&path, &[("fieldSelector", &selector)])
            .await
        {
            Err(Unread::Forbidden) if self.gaps.iter().any(|gap| gap.contains("only events")) => {
                Vec::new()
            }
            read => {
                let what = format!("The Events in namespace {namespace}");
                self.note(&what, read).unwrap_or_default()
            }
        }
    }

    pub async fn of_pod(&mut self, witness: &Witness<'_>) -> Option<Evidence> {
        let Witness {
            namespace,
            pod: name,
            ..
        } = *witness;
        let path = format!("/api/v1/namespaces/{namespace}/pods/{name}");
        let read = self.objects.get(&path).await;
        let is_gone = read == Err(Unread::Missing);
        let pod = self.note(&format!("The messages and the log of pod/{name}"), read);
        if is_gone {
            self.gaps.push(format!(
                "The messages and the log of pod/{name}: it is gone"
            ));
        }
        // With no spec at all we would not know which values to hide in its Events.
        let pod = pod.or((is_gone && self.knows_template).then_some(Value::Null))?;
        self.redactor.learn(&pod["spec"]);
        let mut events = self
            .events(namespace, &format!("involvedObject.name={name}"))
            .await;
        events.retain(|event| is_gone || is_about_pod(event, &pod));
        events.retain(|event| event["involvedObject"]["name"] == name);

        let container = Container::at_fault(&pod, witness.container);
        let log = match &container {
            Some(container)
                if container.has_run() && !witness.is_node_lost && self.log_lines > 0 =>
            {
                self.log(&path, name, container).await
            }
            _ => None,
        };
        let mut facts = self.facts();
        facts.add_pod(&pod);
        if let Some(container) = &container {
            facts.add_container(container);
        }
        facts.add_events(&events, container.as_ref());
        let facts = facts.list;
        let mut owners = pod["metadata"]["ownerReferences"].items().iter();
        let job = owners.find(|owner| owner["kind"] == "Job");
        Some(Evidence {
            from: format!("pod/{name}"),
            container: container.map(|it| it.name.to_owned()),
            node: pod["spec"]["nodeName"].as_str().map(str::to_owned),
            revision: witness.revision.map(str::to_owned),
            facts,
            log,
            job: job.map(|owner| owner["name"].text().to_owned()),
        })
    }

    /// The container may restart while we ask, and the runtime may remove the run that failed.
    async fn log(&mut self, path: &str, pod: &str, container: &Container<'_>) -> Option<Log> {
        let failed_run = container.last_exit(self.start).map(|(_, run)| run);
        // After one more restart, the run that was the latest is the previous one.
        let runs = match failed_run {
            Some(Run::Previous) => &[Run::Previous, Run::Latest][..],
            Some(Run::Latest) => &[Run::Latest, Run::Previous],
            None => &[Run::Latest],
        };
        let mut outcome = Err(Unread::Missing);
        for run in runs {
            let is_previous = *run == Run::Previous;
            let read = self
                .objects
                .log(path, container.name, is_previous, self.log_lines)
                .await;
            let log = match read {
                Ok(text) if text.starts_with(LOG_IS_GONE) => {
                    Err(Unread::Failed("the node has removed it".into()))
                }
                read => read.map(|text| Log {
                    is_of_failed_run: failed_run
                        .is_some_and(|failed| failed == *run || is_previous),
                    is_previous,
                    lines: self.redactor.last_lines(&text, self.log_lines),
                }),
            };
            match log {
                Ok(log) if !log.lines.is_empty() => return Some(log),
                _ if outcome.is_ok() => {}
                log => outcome = log,
            }
        }
        self.note(&format!("The log of pod/{pod}"), outcome)
    }

    /// `with_events` adds those of the controller and of the Jobs or ReplicaSets that it made.
    pub async fn of_controller(
        &mut self,
        namespace: &str,
        name: &Name,
        controller: Option<&Controller>,
        with_events: bool,
    ) -> Evidence {
        let mut events = Vec::new();
        if with_events {
            events = self.events(namespace, "involvedObject.kind!=Pod").await;
            events.retain(|event| is_about_controller(&event["involvedObject"], name));
        }
        let mut facts = self.facts();
        if let Some(controller) = controller {
            facts.add_controller(&controller.object);
        }
        facts.add_events(&events, None);
        Evidence {
            from: name.to_string(),
            facts: facts.list,
            ..Evidence::default()
        }
    }

    /// A node's Events are in the namespace `default`.
    pub async fn of_node(&mut self, name: &str, is_asked_for: bool) -> Evidence {
        let node = match self.objects.get(&format!("/api/v1/nodes/{name}")).await {
            Err(Unread::Forbidden) if self.gaps.iter().any(|gap| gap.contains("only nodes")) => {
                None
            }
            read => self.note(&format!("The conditions of node/{name}"), read),
        };
        let mut events = Vec::new();
        if is_asked_for {
            events = self
                .events("default", &format!("involvedObject.name={name}"))
                .await;
            events.retain(|it| {
                it["involvedObject"]["kind"] == "Node" && it["involvedObject"]["name"] == name
            });
        }
        let mut facts = self.facts();
        facts.add_node(&node.unwrap_or_default(), is_asked_for);
        facts.add_events(&events, None);
        Evidence {
            from: format!("node/{name}"),
            facts: facts.list,
            ..Evidence::default()
        }
    }
}

/// A StatefulSet's pods share a name. A static pod's Events have the UID that its kubelet gave it.
fn is_about_pod(event: &Value, pod: &Value) -> bool {
    let (about, metadata) = (&event["involvedObject"], &pod["metadata"]);
    let uids = [
        &metadata["uid"],
        &metadata["annotations"]["kubernetes.io/config.mirror"],
    ];
    about["kind"] == "Pod" && about.get("uid").is_none_or(|uid| uids.contains(&uid))
}

fn is_about_controller(about: &Value, controller: &Name) -> bool {
    let (kind, name) = (about["kind"].text().to_lowercase(), about["name"].text());
    let is_itself = controller.is_a(&kind) && name == controller.name;
    let parent = name.rsplit_once('-').map(|(parent, _)| parent);
    let makes_such = match kind.as_str() {
        "replicaset" => controller.is_a("deployment") || controller.is_a("rollout"),
        "job" => controller.is_a("cronjob"),
        _ => false,
    };
    is_itself || (makes_such && parent == Some(&controller.name))
}
