//! Tells a name that is misspelt from one that merely has no pods, and finds what was meant.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::controller::Kind;
use super::describe_scope;
use super::json::Json;
use crate::lifecycle::{PackedRecord, PodInfo};
use crate::report::overview::{Situation, Tally};
use crate::report::words::printable;
use crate::report::{Name, Selection};
use crate::source::Namespaces;
use crate::source::cluster::{Objects, Unread};

/// The pods that a name could fit, and the stand-ins of controllers that are in trouble.
pub struct Subjects {
    pub all: Vec<Arc<PodInfo>>,
    has_pods: bool,
}

/// Where nothing is selected there is no name to check, and no record is unpacked.
pub fn subjects_of(pods: &[Arc<PackedRecord>], selection: &Selection) -> Subjects {
    let wanted = if selection.is_everything() { &[] } else { pods };
    Subjects {
        all: wanted.iter().map(|pod| pod.unpack().info).collect(),
        has_pods: !pods.is_empty(),
    }
}

impl Subjects {
    pub fn add_troubled(&mut self, situation: &Situation, failures: &Tally) {
        let verdicts = situation.diagnosis().workloads.iter();
        self.all.extend(verdicts.map(|it| it.subject.clone()));
        self.all.extend(
            failures
                .occurrences(&Selection::default())
                .map(|(it, _)| it.pod.clone()),
        );
    }

    /// Pods and nodes count only for a name of that type.
    fn names_like(&self, wanted: &Name) -> BTreeSet<Name> {
        let mut names = BTreeSet::new();
        for pod in self.all.iter().filter(|it| !it.workload.is_unknown()) {
            if wanted.is_a("node") {
                names.extend(pod.node.as_deref().map(|node| Name::new("node", node)));
                continue;
            }
            names.insert(Name::of_workload(&pod.workload));
            if wanted.is_a("pod") && !pod.name.is_empty() {
                names.insert(Name::new("pod", &pod.name));
            }
        }
        names
    }
}

/// Something that was asked for has no pod.
pub struct Absence {
    pub sentence: String,
    /// It was given as `TYPE/NAME`, and nothing of that name was found at all.
    pub is_unknown_argument: bool,
}

pub struct Lookup<'a> {
    objects: &'a Objects,
    namespaces: &'a Namespaces,
}

impl<'a> Lookup<'a> {
    pub fn new(objects: &'a Objects, namespaces: &'a Namespaces) -> Self {
        Self {
            objects,
            namespaces,
        }
    }

    pub async fn unmatched(&self, selection: &Selection, subjects: &Subjects) -> Vec<Absence> {
        let arguments = selection.names.iter().map(|name| (name.clone(), true));
        let workloads = selection.workloads.iter().map(|name| Name::split(name));
        let nodes = selection.nodes.iter().map(|name| Name::new("node", name));
        let pods =
            (selection.pods.iter()).map(|it| Name::new("pod", it.trim_start_matches("pod/")));
        let flags = workloads.chain(nodes).chain(pods).map(|name| (name, false));

        let mut absences = Vec::new();
        for (name, is_argument) in arguments.chain(flags) {
            if subjects.all.iter().any(|pod| name.covers(pod)) {
                continue;
            }
            absences.push(match self.find(&name, subjects).await {
                Ok((name, _)) => Absence {
                    sentence: format!("{name} has no pods in {}.", self.scope()),
                    is_unknown_argument: false,
                },
                Err(sentence) => Absence {
                    sentence,
                    is_unknown_argument: is_argument,
                },
            });
        }
        if absences.is_empty()
            && let Some(sentence) = self.why_empty(selection, subjects).await
        {
            absences.push(Absence {
                sentence,
                is_unknown_argument: false,
            });
        }
        absences
    }

    /// Looks for a controller or a node that no pod has named, and gives it with its namespace.
    /// The error says what was meant instead.
    pub async fn find(&self, name: &Name, subjects: &Subjects) -> Result<(Name, String), String> {
        let mut lists = Vec::new();
        if name.is_a("node") {
            lists.push(("node", "/api/v1/nodes".to_owned()));
        }
        for kind in Kind::ALL.into_iter().filter(|it| name.may_be_a(it.word())) {
            let scopes = self.namespaces.scopes().into_iter();
            lists.extend(scopes.map(|scope| (kind.word(), kind.path(&scope))));
        }
        let mut known = subjects.names_like(name);
        let mut doubt = String::new();
        for (kind, path) in lists {
            match self.objects.list_metadata(&path).await {
                Ok(objects) => {
                    for object in objects.iter().filter(|it| self.is_in_scope(it)) {
                        if object.name() == name.name {
                            let namespace = object["metadata"]["namespace"].text();
                            return Ok((Name::new(kind, &name.name), namespace.to_owned()));
                        }
                        known.insert(Name::new(kind, object.name()));
                    }
                }
                Err(Unread::Missing) => {}
                Err(unread) => doubt = format!(" Only pods were searched ({kind}s: {unread})."),
            }
        }
        Err(self.not_found(name, known, subjects.has_pods).await + &printable(&doubt))
    }

    /// `is_inhabited` where the namespaces are known to hold something.
    pub async fn not_found(
        &self,
        name: &Name,
        known: BTreeSet<Name>,
        is_inhabited: bool,
    ) -> String {
        if !is_inhabited && let Some(sentence) = self.missing_namespace().await {
            return sentence;
        }
        let place = if name.is_a("node") {
            String::new()
        } else {
            format!(" in {}", self.scope())
        };
        printable(&format!("Found no {name}{place}.{}", nearest(name, known)))
    }

    async fn why_empty(&self, selection: &Selection, subjects: &Subjects) -> Option<String> {
        if !subjects.has_pods {
            return self.missing_namespace().await;
        }
        let labels = &selection.labels;
        let has_none =
            !labels.is_empty() && !subjects.all.iter().any(|it| labels.admits(&it.labels));
        has_none.then(|| format!("No pod in {} has the labels {labels}.", self.scope()))
    }

    async fn missing_namespace(&self) -> Option<String> {
        for namespace in &self.namespaces.only {
            let path = format!("/api/v1/namespaces/{namespace}");
            if self.objects.get(&path).await == Err(Unread::Missing) {
                let all = self.objects.list_metadata("/api/v1/namespaces").await;
                let all = all.unwrap_or_default();
                let known = all.iter().map(|it| Name::split(it.name()));
                let nearest = nearest(&Name::split(namespace), known);
                return Some(printable(&format!(
                    "Found no namespace {namespace}.{nearest}"
                )));
            }
        }
        None
    }

    fn is_in_scope(&self, object: &Value) -> bool {
        let namespace = object["metadata"]["namespace"].as_str();
        namespace.is_none_or(|namespace| self.namespaces.contains(namespace))
    }

    fn scope(&self) -> String {
        describe_scope(self.namespaces, &Selection::default())
    }
}

fn nearest(name: &Name, known: impl IntoIterator<Item = Name>) -> String {
    let names: Vec<_> = name.nearest(known).iter().map(Name::to_string).collect();
    if names.is_empty() {
        return String::new();
    }
    format!(" Nearest: {}.", names.join(", "))
}
