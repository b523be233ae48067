//! The diagnosis, on a cluster whose pods are played step by step.

mod batch;
mod down;
mod nodes;
mod owners;
mod shared;

use super::story::*;
use crate::lifecycle::diagnosis::{Diagnosis, Rounds, diagnose};
use crate::lifecycle::*;

/// A story in which rounds are made, as in a running exporter.
struct Cluster {
    story: Story,
    rounds: Rounds,
    second: i64,
}

impl Cluster {
    /// At second 1,000, with these pods.
    fn with(pods: &[Pod]) -> Self {
        Self {
            story: Story::new_at(1000, pods, &[]),
            rounds: Rounds::default(),
            second: 1000,
        }
    }

    fn wait(&mut self, seconds: i64) -> &mut Self {
        for _ in 0..seconds {
            self.second += 1;
            self.story.at(self.second);
            self.rounds.tick(&mut self.story.tracker, self.story.now);
        }
        self
    }

    /// Shows what `change` makes of the pod at this second.
    fn change(&mut self, pod: &mut Pod, change: impl Fn(&Pod, i64) -> Pod) -> &mut Self {
        *pod = change(pod, self.second);
        self.story.see(pod);
        self
    }

    fn change_all(&mut self, pods: &mut [Pod], change: impl Fn(&Pod, i64) -> Pod) -> &mut Self {
        for pod in pods {
            self.change(pod, &change);
        }
        self
    }

    /// A new pod of the workload, on `node-2`.
    fn create(&mut self, workload: &str) -> Pod {
        let pod = new_pod(workload, self.second).with(|pod| pod.node = Some("node-2".into()));
        self.story.see(&pod);
        pod
    }

    fn remove(&mut self, pod: &Pod) -> &mut Self {
        self.story.delete(pod);
        self
    }

    fn diagnosis(&mut self) -> Diagnosis {
        diagnose(&mut self.story.tracker, self.story.now)
    }

    fn down(&mut self, workload: &str) -> Option<i64> {
        let mut verdicts = self.diagnosis().workloads.into_iter();
        let verdict = verdicts.find(|verdict| verdict.subject.workload.name == workload)?;
        Some(verdict.down?.seconds as i64)
    }

    /// The outage and the problems, such as `outage node, down mount node`. The last word of each
    /// is its shared cause, or `own`.
    fn says(&mut self, workload: &str) -> String {
        let whose = |cause: &Option<SharedCause>| cause.as_ref().map_or("own", |c| c.kind.as_str());
        let mut parts = Vec::new();
        for verdict in self.diagnosis().workloads {
            if verdict.subject.workload.name != workload {
                continue;
            }
            if let Some(down) = &verdict.down {
                parts.push(format!("outage {}", whose(&down.shared_cause)));
            }
            for problem in &verdict.problems {
                let whose = whose(&problem.shared_cause);
                parts.push(format!("{} {} {whose}", problem.severity, problem.reason));
            }
        }
        parts.join(", ")
    }

    /// Each as its kind, subject and workloads, such as `node node-1 3`.
    fn shared_causes(&mut self) -> Vec<String> {
        let troubles = self.diagnosis().shared_causes.into_iter();
        troubles
            .map(|t| format!("{} {} {}", t.cause.kind, t.cause.subject, t.workloads))
            .collect()
    }
}

/// A StatefulSet's pod that its kubelet has just taken on.
fn new_pod(workload: &str, second: i64) -> Pod {
    pod(&format!("{workload}-{second}"))
        .owned_by("StatefulSet", workload)
        .blank()
        .ready(false, second)
        .with(|pod| {
            pod.created = Some(at(second));
            pod.accepted = Some(at(second));
        })
}

/// A pod that took `startup` seconds to become Ready, long ago.
fn serving_after(workload: &str, startup: i64) -> Pod {
    become_ready(&start(&new_pod(workload, 0), 1), startup)
}

fn serving(workload: &str) -> Pod {
    serving_after(workload, 3)
}

fn fleet(size: usize) -> Vec<Pod> {
    (0..size)
        .map(|index| serving(&format!("app{index}")))
        .collect()
}

fn start(pod: &Pod, second: i64) -> Pod {
    pod.with_container(|container| {
        if container.last.is_some() {
            container.restart_count += 1;
        }
        container.id = Some(format!("{}-{second}", pod.name).into());
        container.state = State::Running(Some(at(second)));
    })
}

fn set_ready(pod: &Pod, holds: bool, second: i64) -> Pod {
    let is_so_already = pod.ready.is_some_and(|ready| ready.holds == holds);
    let pod = if is_so_already {
        pod.clone()
    } else {
        pod.ready(holds, second)
    };
    pod.with(|pod| pod.containers_ready = holds)
        .with_container(|container| container.ready = holds)
}

fn become_ready(pod: &Pod, second: i64) -> Pod {
    set_ready(pod, true, second)
}

fn fail_probe(pod: &Pod, second: i64) -> Pod {
    set_ready(pod, false, second)
}

fn crash(pod: &Pod, second: i64) -> Pod {
    set_ready(pod, false, second).with_container(|container| {
        container.last = Some(Terminated {
            id: container.id.clone(),
            code: Some(42),
            reason: Some("Error".into()),
            started: container.state.started(),
            finished: Some(at(second)),
        });
        container.state = State::Waiting(Some("CrashLoopBackOff".into()));
    })
}

fn fail_pull(failure: PullFailure) -> impl Fn(&Pod, i64) -> Pod {
    move |pod, _| {
        pod.with_container(|container| {
            container.image = "registry.example/app:2".into();
            container.state = State::Waiting(Some("ErrImagePull".into()));
            container.pull_failure = Some(failure);
        })
    }
}

fn find_no_room(pod: &Pod, _: i64) -> Pod {
    pod.with(|pod| {
        pod.node = None;
        pod.unschedulable = Some(UnreadyReason::Resources);
    })
}

fn delete_by_owner(pod: &Pod, second: i64) -> Pod {
    pod.deleting(second, 30)
}

fn evict(pod: &Pod, second: i64) -> Pod {
    pod.deleting(second, 30).with(|pod| {
        pod.disruption = Some("EvictionByEvictionAPI".into());
        pod.disrupted = Some(at(second));
    })
}

/// What the node controller does to the pods of a node that it has lost.
fn mark_with_node(pod: &Pod, second: i64) -> Pod {
    pod.ready(false, second)
}
