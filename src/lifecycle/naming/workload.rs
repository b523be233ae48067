//! Names the workload that a pod belongs to, so that series outlive pods.

use crate::lifecycle::{Owner, Pod, Text, Time};

/// Labels that batch systems put on their pods, most specific first.
pub const DEFAULT_WORKLOAD_LABELS: [&str; 13] = [
    "sparkoperator.k8s.io/scheduled-app-name",
    "sparkoperator.k8s.io/app-name",
    "spark-app-name",
    "tekton.dev/pipeline",
    "tekton.dev/task",
    "workflows.argoproj.io/workflow",
    "dag_id",
    "project.runner.gitlab.com/name",
    "pod",
    "actions.github.com/scale-set-name",
    "runner-deployment-name",
    "runnerset-name",
    "runner-pod",
];

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Workload {
    pub namespace: Text,
    pub kind: Text,
    pub name: Text,
}

impl std::fmt::Display for Workload {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}

impl Workload {
    /// `controller` is what controls the pod's Job or ReplicaSet, where that is known.
    pub(in crate::lifecycle) fn of(
        pod: &Pod,
        labels: &[String],
        controller: Option<&Owner>,
    ) -> Self {
        let (kind, name) = if let Some(name) = labels.iter().find_map(|key| from_label(pod, key)) {
            ("label", name)
        } else if pod.static_hash.is_some() {
            (
                "staticpod",
                without_suffix(&pod.name, pod.node.as_deref()).unwrap_or(&pod.name),
            )
        } else if let Some(controller) = controller {
            (controller.kind.as_str(), controller.name.as_str())
        } else if let Some(owner) = &pod.owner {
            from_owner(pod, owner)
        } else {
            let prefix = pod
                .generate_name
                .as_deref()
                .map(|prefix| prefix.strip_suffix('-').unwrap_or(prefix));
            (
                "barepod",
                prefix
                    .filter(|prefix| !prefix.is_empty())
                    .unwrap_or(&pod.name),
            )
        };
        Self {
            namespace: pod.namespace.clone(),
            kind: kind.to_lowercase().into(),
            name: name.into(),
        }
    }

    /// For an Event whose pod was never seen.
    pub(in crate::lifecycle) fn unknown(namespace: Text) -> Self {
        Self {
            namespace,
            kind: "unknown".into(),
            name: "unknown".into(),
        }
    }

    pub fn is_unknown(&self) -> bool {
        self.kind == "unknown"
    }
}

fn from_owner<'a>(pod: &Pod, owner: &'a Owner) -> (&'a str, &'a str) {
    let unhashed = |kind, label| Some((kind, without_suffix(&owner.name, pod.label(label))?));
    let parent = match owner.kind.as_str() {
        "ReplicaSet" => unhashed("deployment", "pod-template-hash")
            .or(unhashed("rollout", "rollouts-pod-template-hash")),
        _ => cronjob_of(owner, pod.created).map(|name| ("cronjob", name)),
    };
    parent.unwrap_or((&owner.kind, &owner.name))
}

/// A CronJob names its Jobs after their scheduled time, in minutes since 1970.
pub fn cronjob_of(job: &Owner, pod_created: Option<Time>) -> Option<&str> {
    without_schedule(&job.name, 60, pod_created).filter(|_| job.kind == "Job")
}

fn without_suffix<'a>(name: &'a str, suffix: Option<&str>) -> Option<&'a str> {
    name.strip_suffix(suffix?)?.strip_suffix('-')
}

/// Drops a last part that is a time, in `unit` seconds, within the year before the pod's creation.
fn without_schedule(name: &str, unit: i64, pod_created: Option<Time>) -> Option<&str> {
    let (prefix, digits) = name.rsplit_once('-')?;
    let scheduled = Time::from_millis(digits.parse::<i64>().ok()?.checked_mul(unit * 1000)?)?;
    (-300.0..366.0 * 86_400.0)
        .contains(&pod_created?.seconds_since(scheduled))
        .then_some(prefix)
}

/// Drops the five characters that `generateName` appends. They hold no vowels, so few words match.
fn without_random_part(name: &str) -> &str {
    let is_random = |part: &str| {
        part.len() == 5
            && part
                .bytes()
                .all(|b| b"bcdfghjklmnpqrstvwxz2456789".contains(&b))
    };
    name.rsplit_once('-')
        .filter(|(_, part)| is_random(part))
        .map_or(name, |(prefix, _)| prefix)
}

/// Some systems label a pod only with the name of its run, which must lose its unique part.
fn from_label<'a>(pod: &'a Pod, key: &str) -> Option<&'a str> {
    let value = pod.label(key)?;
    match key {
        "workflows.argoproj.io/workflow" => {
            let name = without_random_part(value);
            Some(without_schedule(name, 1, pod.created).unwrap_or(name))
        }
        // A pipeline that is written inline takes its run's name.
        "tekton.dev/pipeline" if pod.label("tekton.dev/pipelineRun") == Some(value) => {
            Some(without_random_part(value))
        }
        // GitLab's key is so common that only a value of its own shape counts.
        "pod" => {
            let (project, _) = value.rsplit_once("-concurrent-")?;
            (project.starts_with("runner-") && project.contains("-project-")).then_some(project)
        }
        "runner-pod" => Some(
            value
                .rsplit_once("-runner-")
                .map_or(value, |(set, _)| without_random_part(set)),
        ),
        _ => Some(value),
    }
}
