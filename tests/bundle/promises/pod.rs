//! A pod of one container. Each method is one step of its life, as the API would show it.

use serde_json::{Value, json};

use super::cluster::{Cluster, Events, Owner, reference, stamp};

/// The kubelet's waits between the runs of a container that keeps crashing.
const BACK_OFFS: [i64; 8] = [1, 10, 20, 40, 80, 160, 300, 300];

pub struct Pod {
    cluster: Cluster,
    pub name: String,
    now: i64,
    object: Value,
    container: Value,
    runs: u32,
    started: i64,
    events: Events,
}

impl Pod {
    pub fn new(owner: &Owner, number: u32, node: Option<&str>) -> Self {
        let prefix = format!("{}-", owner.object["metadata"]["name"].as_str().unwrap());
        let name = match owner.kind() {
            "StatefulSet" => format!("{prefix}{number}"),
            _ => format!("{prefix}{}", random_looking(number)),
        };
        let mut controller = reference(&owner.object);
        controller["controller"] = true.into();
        let image = format!("registry.example/app:{}", owner.revision);
        let policy = if owner.kind() == "Job" {
            "Never"
        } else {
            "Always"
        };
        let mut pod = Self {
            cluster: owner.cluster.clone(),
            now: owner.now,
            object: json!({
                "apiVersion": "v1", "kind": "Pod",
                "metadata": {
                    "name": name, "generateName": prefix, "namespace": controller["namespace"],
                    "uid": owner.cluster.new_uid(), "creationTimestamp": stamp(owner.now),
                    "labels": owner.object["spec"]["template"]["metadata"]["labels"],
                    "ownerReferences": [controller],
                },
                "spec": {
                    "restartPolicy": policy, "terminationGracePeriodSeconds": 30,
                    "containers": [{"name": "main", "image": image, "resources": {"limits": {"memory": "64Mi"}}}],
                },
                "status": {"phase": "Pending", "conditions": []},
            }),
            container: json!({"name": "main", "image": image, "ready": false, "restartCount": 0}),
            name,
            runs: 0,
            started: 0,
            events: Events::default(),
        };
        match node {
            Some(node) => pod.bind(node),
            None => pod.show(),
        };
        pod
    }

    pub fn at(&mut self, second: i64) -> &mut Self {
        self.now = second;
        self
    }

    fn show(&mut self) -> &mut Self {
        if !self.container["state"].is_null() {
            self.object["status"]["containerStatuses"] = json!([self.container]);
        }
        self.cluster.put(self.now, &self.object);
        self
    }

    /// Gives the condition, to which more can be added.
    fn condition(&mut self, kind: &str, holds: bool) -> &mut Value {
        let status = if holds { "True" } else { "False" };
        let conditions = self.object["status"]["conditions"].as_array_mut().unwrap();
        conditions.retain(|known| known["type"] != kind || known["status"] == status);
        if !conditions.iter().any(|known| known["type"] == kind) {
            let since = stamp(self.now);
            conditions.push(json!({"type": kind, "status": status, "lastTransitionTime": since}));
        }
        let found = conditions.iter_mut().find(|known| known["type"] == kind);
        found.unwrap()
    }

    fn set_ready(&mut self, is_ready: bool) -> &mut Self {
        self.container["ready"] = is_ready.into();
        self.condition("Ready", is_ready);
        self.condition("ContainersReady", is_ready);
        self
    }

    fn event(&mut self, source: &str, reason: &str, message: &str) -> &mut Self {
        let mut about = reference(&self.object);
        if ["Failed", "Killing", "Unhealthy"].contains(&reason) {
            about["fieldPath"] = "spec.containers{main}".into();
        }
        (self.events).emit(&self.cluster, self.now, about, [source, reason, message]);
        self
    }

    /// The scheduler binds it to a node whose kubelet does not answer.
    pub fn bind_unanswered(&mut self, node: &str) -> &mut Self {
        self.object["spec"]["nodeName"] = node.into();
        self.condition("PodScheduled", true);
        self.show()
    }

    pub fn bind(&mut self, node: &str) -> &mut Self {
        self.object["status"]["startTime"] = stamp(self.now).into();
        self.container["state"] = json!({"waiting": {"reason": "ContainerCreating"}});
        self.condition("Initialized", true);
        self.set_ready(false).bind_unanswered(node)
    }

    pub fn find_no_room(&mut self) -> &mut Self {
        let message = "0/100 nodes are available: 100 Insufficient cpu. preemption: 0/100 nodes are \
                       available: 100 No preemption victims found for incoming pod.";
        let condition = self.condition("PodScheduled", false);
        condition["reason"] = "Unschedulable".into();
        condition["message"] = message.into();
        self.show()
            .event("default-scheduler", "FailedScheduling", message)
    }

    pub fn fail_pull(&mut self, error: &str) -> &mut Self {
        let image = self.container["image"].clone();
        let message = format!(
            "failed to pull and unpack image {image}: failed to resolve reference {image}: {error}"
        );
        let event = format!("Failed to pull image {image}: {message}");
        self.container["state"] =
            json!({"waiting": {"reason": "ErrImagePull", "message": message}});
        self.event("kubelet", "Failed", &event).show()
    }

    pub fn fail_mount(&mut self) -> &mut Self {
        let message =
            "MountVolume.MountDevice failed for volume \"data\" : rpc error: code = Unavailable";
        self.event("kubelet", "FailedMount", message)
    }

    pub fn fail_sandbox(&mut self) -> &mut Self {
        let message = "Failed to create pod sandbox: rpc error: code = Unknown desc = failed to setup network";
        self.event("kubelet", "FailedCreatePodSandBox", message)
    }

    /// Its container starts, and has yet to pass its probe.
    pub fn run(&mut self) -> &mut Self {
        let id = format!("containerd://{:064x}", self.cluster.next_number());
        self.container["containerID"] = id.into();
        self.container["restartCount"] = self.runs.into();
        self.container["started"] = true.into();
        self.container["state"] = json!({"running": {"startedAt": stamp(self.now)}});
        (self.runs, self.started) = (self.runs + 1, self.now);
        self.object["status"]["phase"] = "Running".into();
        self.condition("PodReadyToStartContainers", true);
        self.show()
    }

    pub fn ready(&mut self) -> &mut Self {
        self.set_ready(true).show()
    }

    pub fn fail_probe(&mut self) -> &mut Self {
        let message = "Readiness probe failed: HTTP probe failed with statuscode: 404";
        self.event("kubelet", "Unhealthy", message)
            .set_ready(false)
            .show()
    }

    fn end(&mut self, code: i32, reason: &str) -> &mut Self {
        self.container["started"] = false.into();
        self.container["state"] = json!({"terminated": {
            "exitCode": code, "reason": reason, "containerID": self.container["containerID"],
            "startedAt": stamp(self.started), "finishedAt": stamp(self.now),
        }});
        self.set_ready(false)
    }

    fn end_and_wait(&mut self, code: i32, reason: &str) -> &mut Self {
        self.end(code, reason).show();
        self.container["lastState"] = self.container["state"].take();
        self.container["state"] = json!({"waiting": {"reason": "CrashLoopBackOff"}});
        self.show()
    }

    pub fn crash(&mut self, code: i32) -> &mut Self {
        self.end_and_wait(code, "Error")
    }

    pub fn run_out_of_memory(&mut self) -> &mut Self {
        self.end_and_wait(137, "OOMKilled")
    }

    /// What the kubelet reports of a container that a reboot ended.
    pub fn find_rebooted(&mut self) -> &mut Self {
        self.end_and_wait(255, "Unknown")
    }

    /// The same for a pod that is never restarted.
    pub fn fail_in_reboot(&mut self) -> &mut Self {
        self.object["status"]["phase"] = "Failed".into();
        self.end(255, "Unknown").show()
    }

    /// Its container hangs until its liveness probe has it killed.
    pub fn be_killed_by_probe(&mut self) -> &mut Self {
        let message = "Container main failed liveness probe, will be restarted";
        self.event("kubelet", "Killing", message).crash(137)
    }

    /// Crashes with 42, now and two seconds into each run, until that second.
    pub fn crash_until(&mut self, end: i64) -> &mut Self {
        self.crash_loop(end, false)
    }

    /// The same for a pod with no readiness probe, which is Ready whenever it runs.
    pub fn crash_unprobed_until(&mut self, end: i64) -> &mut Self {
        self.crash_loop(end, true)
    }

    fn crash_loop(&mut self, end: i64, is_ready_between: bool) -> &mut Self {
        self.crash(42);
        for back_off in BACK_OFFS {
            let start = self.now + back_off;
            if start + 2 > end {
                break;
            }
            self.at(start).run();
            if is_ready_between {
                self.ready();
            }
            self.at(start + 2).crash(42);
        }
        self
    }

    /// Its container ends for good, and the pod with it.
    pub fn finish(&mut self, code: i32) -> &mut Self {
        let (reason, phase) = match code {
            0 => ("Completed", "Succeeded"),
            _ => ("Error", "Failed"),
        };
        self.object["status"]["phase"] = phase.into();
        self.end(code, reason).show()
    }

    /// What the node controller does to the pods of a node that it has lost.
    pub fn lose(&mut self) -> &mut Self {
        self.condition("Ready", false);
        self.show()
    }

    pub fn ask_to_delete(&mut self) -> &mut Self {
        self.object["metadata"]["deletionTimestamp"] = stamp(self.now + 30).into();
        self.object["metadata"]["deletionGracePeriodSeconds"] = 30.into();
        self.show()
    }

    fn disrupt(&mut self, reason: &str) -> &mut Self {
        self.condition("DisruptionTarget", true)["reason"] = reason.into();
        self.ask_to_delete()
    }

    pub fn evict(&mut self) -> &mut Self {
        self.disrupt("EvictionByEvictionAPI")
    }

    pub fn evict_from_lost_node(&mut self) -> &mut Self {
        self.disrupt("DeletionByTaintManager")
    }

    pub fn preempt_for(&mut self, other: &Self) -> &mut Self {
        let uid = other.object["metadata"]["uid"].as_str().unwrap();
        let node = self.object["spec"]["nodeName"].as_str().unwrap();
        let message = format!("Preempted by pod {uid} on node {node}");
        self.disrupt("PreemptionByScheduler")
            .event("default-scheduler", "Preempted", &message)
    }

    pub fn add_finalizer(&mut self) -> &mut Self {
        self.object["metadata"]["finalizers"] = json!(["example.com/hold"]);
        self.show()
    }

    /// A deleted pod's container ends with this code, and the pod goes unless a finalizer holds it.
    pub fn stop(&mut self, code: i32) {
        if !self.container["state"]["running"].is_null() {
            self.finish(code);
        }
        self.object["metadata"]["deletionTimestamp"] = stamp(self.now).into();
        self.object["metadata"]["deletionGracePeriodSeconds"] = 0.into();
        self.show();
        if self.object["metadata"]["finalizers"].is_null() {
            self.vanish();
        }
    }

    pub fn vanish(&mut self) {
        self.cluster.delete(self.now, &self.object);
    }
}

/// Five of the letters that Kubernetes ends a generated name with.
fn random_looking(number: u32) -> String {
    let digits = format!("{number:05}").into_bytes().into_iter();
    let letters = digits.map(|digit| char::from(b"bcdfghjklm"[usize::from(digit - b'0')]));
    letters.collect()
}
