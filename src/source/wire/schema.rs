//! The fields that we read from Kubernetes objects, in every format. Environments, arguments and
//! termination messages are not among them, so they are never even copied.
//!
//! A field has its JSON key, and then its number in Kubernetes' `generated.proto` files, for each
//! resource that has it. One with no number occurs only in files.

use super::decode::fields::Field;
use super::decode::protobuf::FromProtobuf;
use super::decode::{Bytes, Embedded, Labels, Stamp, maps, messages};
use crate::lifecycle::Resource::{self, Events, Jobs, Nodes, Pods, ReplicaSets};
use crate::lifecycle::Text;

messages! {
    /// An object of any kind that we watch, or a watch event around one. In JSON the kind can come
    /// last, so this and its parts have the fields of them all.
    Object {
        "kind" => kind: Text,
        "apiVersion" => api_version: Text,
        "metadata" (_, 1) => metadata: Metadata,
        "spec" (Pods | Jobs | ReplicaSets | Nodes, 2) => spec: Spec,
        "status" (Pods | Jobs | ReplicaSets | Nodes, 3) => status: Status,

        "involvedObject" (Events, 2) => involved_object: Option<Reference>,
        "reason" (Events, 3) => reason: Text,
        "message" (Events, 4) => message: Option<String>,
        "source" (Events, 5) => source: Source,
        "firstTimestamp" (Events, 6) => first_timestamp: Stamp,
        "lastTimestamp" (Events, 7) => last_timestamp: Stamp,
        "count" (Events, 8) => count: Option<i64>,
        "type" (Events, 9) => type_: Text,
        "eventTime" (Events, 10) => event_time: Stamp,
        "series" (Events, 11) => series: Series,
        "related" (Events, 13) => related: Option<Reference>,
        "reportingComponent" (Events, 14) => reporting_component: Text,
        "reportingInstance" (Events, 15) => reporting_instance: Text,

        // An Event of events.k8s.io.
        "regarding" => regarding: Option<Reference>,
        "note" => note: Option<String>,
        "reportingController" => reporting_controller: Text,
        "deprecatedSource" => deprecated_source: Source,
        "deprecatedCount" => deprecated_count: Option<i64>,
        "deprecatedFirstTimestamp" => deprecated_first_timestamp: Stamp,
        "deprecatedLastTimestamp" => deprecated_last_timestamp: Stamp,

        // A list, or a watch event with the time at which it was recorded.
        "items" => items: Vec<Item>,
        "time" => time: Stamp,
        "object" => object: Option<Box<Object>>,
    }
    Item {
        "metadata" (_, 1) => metadata: Option<Metadata>,
    }
    Metadata {
        "name" (_, 1) => name: Text,
        "generateName" (_, 2) => generate_name: Text,
        "namespace" (_, 3) => namespace: Text,
        "uid" (_, 5) => uid: Text,
        "resourceVersion" (_, 6) => resource_version: Text,
        "creationTimestamp" (_, 8) => created: Stamp,
        "deletionTimestamp" (_, 9) => deletion: Stamp,
        "deletionGracePeriodSeconds" (_, 10) => grace: i64,
        "labels" (_, 11) => labels: Labels,
        "annotations" (_, 12) => annotations: Annotations,
        "ownerReferences" (_, 13) => owners: Vec<OwnerReference>,
        "finalizers" (_, 14) => finalizers: Vec<Text>,
    }
    OwnerReference {
        "kind" (_, 1) => kind: Text,
        "name" (_, 3) => name: Text,
        "uid" (_, 4) => uid: Text,
        "controller" (_, 6) => controller: bool,
    }

    Spec {
        "containers" (Pods, 2) => regular: Vec<ContainerSpec>,
        "restartPolicy" (Pods, 3) => restart_policy: Text,
        "nodeName" (Pods, 10) => node: Text,
        "initContainers" (Pods, 20) => init: Vec<ContainerSpec>,
        "readinessGates" (Pods, 28) => gates: Vec<ReadinessGate>,
        "ephemeralContainers" (Pods, 34) => ephemeral: Vec<Embedded<ContainerSpec>>,
        "replicas" (ReplicaSets, 1) => replicas: Option<i32>,
        "template" (ReplicaSets, 3) | (Jobs, 6) => template: Template,
        "unschedulable" (Nodes, 4) => unschedulable: bool,
    }
    ReadinessGate {
        "conditionType" (_, 1) => condition: Text,
    }
    Template {
        "metadata" (_, 1) => metadata: TemplateMetadata,
    }
    TemplateMetadata {
        "labels" (_, 11) => labels: Labels,
    }
    ContainerSpec {
        "name" (_, 1) => name: Text,
        "image" (_, 2) => image: Text,
        "resources" (_, 8) => resources: Resources,
        "restartPolicy" (_, 24) => restart_policy: Text,
        "restartPolicyRules" (_, 25) => restart_rules: Vec<RestartRule>,
    }
    Resources {
        "limits" (_, 1) => limits: Limits,
    }
    RestartRule {
        "exitCodes" (_, 2) => exit_codes: ExitCodes,
    }
    ExitCodes {
        "operator" (_, 1) => operator: Text,
        "values" (_, 2) => values: Vec<i32>,
    }

    Status {
        "conditions" (Pods, 2) | (Jobs, 1) | (ReplicaSets, 6) | (Nodes, 4) => conditions: Vec<Condition>,
        "phase" (Pods, 1) => phase: Text,
        "message" (Pods, 3) => message: String,
        "reason" (Pods, 4) => reason: Text,
        "startTime" (Pods, 7) => start_time: Stamp,
        "containerStatuses" (Pods, 8) => regular: Vec<ContainerStatus>,
        "initContainerStatuses" (Pods, 10) => init: Vec<ContainerStatus>,
        "ephemeralContainerStatuses" (Pods, 13) => ephemeral: Vec<ContainerStatus>,
        "nodeInfo" (Nodes, 7) => node_info: NodeInfo,
    }
    Condition {
        "type" (_, 1) => type_: Text,
        "status" (_, 2) => status: Text,
        "lastTransitionTime" (Pods | Jobs | Nodes, 4) | (ReplicaSets, 3) => since: Stamp,
        "reason" (Pods | Jobs | Nodes, 5) | (ReplicaSets, 4) => reason: Text,
        "message" (Pods | Jobs | Nodes, 6) | (ReplicaSets, 5) => message: String,
    }
    NodeInfo {
        "bootID" (_, 3) => boot_id: Text,
    }
    ContainerStatus {
        "name" (_, 1) => name: Text,
        "state" (_, 2) => state: State,
        "lastState" (_, 3) => last: State,
        "ready" (_, 4) => ready: bool,
        "restartCount" (_, 5) => restart_count: i32,
        "image" (_, 6) => image: Text,
        "containerID" (_, 8) => id: Text,
    }
    State {
        "waiting" (_, 1) => waiting: Option<Box<Waiting>>,
        "running" (_, 2) => running: Option<Running>,
        "terminated" (_, 3) => terminated: Option<Box<Details>>,
    }
    Waiting {
        "reason" (_, 1) => reason: Text,
        "message" (_, 2) => message: String,
    }
    Running {
        "startedAt" (_, 1) => started: Stamp,
    }
    /// Of a container that has ended.
    Details {
        "exitCode" (_, 1) => code: Option<i32>,
        "reason" (_, 3) => reason: Text,
        "startedAt" (_, 5) => started: Stamp,
        "finishedAt" (_, 6) => finished: Stamp,
        "containerID" (_, 7) => id: Text,
    }

    Reference {
        "kind" (_, 1) => kind: Text,
        "namespace" (_, 2) => namespace: Text,
        "name" (_, 3) => name: Text,
        "uid" (_, 4) => uid: Text,
        "fieldPath" (_, 7) => field_path: Text,
    }
    Source {
        "component" (_, 1) => component: Text,
        "host" (_, 2) => host: Text,
    }
    Series {
        "count" (_, 1) => count: Option<i64>,
        "lastObservedTime" (_, 2) => last: Stamp,
    }
}

maps! {
    Annotations {
        "kubernetes.io/config.mirror" => mirror: Text,
        "k8s.io/initial-events-end" => ends_list: Text,
        "deployment.kubernetes.io/revision" => revision: Text,
        "rollout.argoproj.io/revision" => argo_revision: Text,
        "cronjob.kubernetes.io/instantiate" => instantiate: Text,
        "kube-lifecycle-exporter/oom-kills" => oom_kills: String,
    }
    Limits {
        "memory" => memory: Bytes,
    }
}
