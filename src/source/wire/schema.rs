//! The fields that we read from Kubernetes objects. Environments, arguments and termination
//! messages are not among them, so they are never even copied.
//!
//! A field of a Pod or a core Event that is added here needs its number in `protobuf`.

use serde::de::{IgnoredAny, MapAccess};

use super::lenient::{Key, Labels, Lenient, Place, Stamp, lenient, seed};
use crate::lifecycle::Text;

lenient! {
    /// A Pod, an Event of either API, a Job, a ReplicaSet, or a watch event around one of those.
    Object {
        "kind" => kind: Text,
        "apiVersion" => api_version: Text,
        "metadata" => metadata: Metadata,
        "spec" => spec: Spec,
        "status" => status: Status,

        "involvedObject" => involved_object: Option<Reference>,
        "regarding" => regarding: Option<Reference>,
        "reason" => reason: Text,
        "message" => message: Option<String>,
        "note" => note: Option<String>,
        "source" => source: Source,
        "deprecatedSource" => deprecated_source: Source,
        "reportingComponent" => reporting_component: Text,
        "reportingController" => reporting_controller: Text,
        "count" => count: Option<i64>,
        "deprecatedCount" => deprecated_count: Option<i64>,
        "series" => series: Series,
        "eventTime" => event_time: Stamp,
        "firstTimestamp" => first_timestamp: Stamp,
        "deprecatedFirstTimestamp" => deprecated_first_timestamp: Stamp,
        "lastTimestamp" => last_timestamp: Stamp,
        "deprecatedLastTimestamp" => deprecated_last_timestamp: Stamp,

        "items" => items: Vec<Item>,
        "time" => time: Stamp,
        "type" => type_: Text,
        "object" => object: Option<Box<Object>>,
    }
    Metadata {
        "name" => name: Text,
        "generateName" => generate_name: Text,
        "namespace" => namespace: Text,
        "uid" => uid: Text,
        "resourceVersion" => resource_version: Text,
        "creationTimestamp" => created: Stamp,
        "deletionTimestamp" => deletion: Stamp,
        "deletionGracePeriodSeconds" => grace: i64,
        "finalizers" => finalizers: Vec<Text>,
        "labels" => labels: Labels,
        "annotations" => annotations: Annotations,
        "ownerReferences" => owners: Vec<OwnerReference>,
    }
    Item {
        "metadata" => metadata: Option<Metadata>,
    }
    Annotations {
        "kubernetes.io/config.mirror" => mirror: Text,
        "k8s.io/initial-events-end" => ends_list: Text,
    }
    OwnerReference {
        "kind" => kind: Text,
        "name" => name: Text,
        "uid" => uid: Text,
        "controller" => controller: bool,
    }
    Spec {
        "nodeName" => node: Text,
        "restartPolicy" => restart_policy: Text,
        "initContainers" => init: Vec<ContainerSpec>,
        "containers" => regular: Vec<ContainerSpec>,
        "ephemeralContainers" => ephemeral: Vec<ContainerSpec>,
    }
    ContainerSpec {
        "name" => name: Text,
        "image" => image: Text,
        "restartPolicy" => restart_policy: Text,
        "restartPolicyRules" => restart_rules: Vec<RestartRule>,
    }
    RestartRule {
        "exitCodes" => exit_codes: ExitCodes,
    }
    ExitCodes {
        "operator" => operator: Text,
        "values" => values: Vec<i32>,
    }
    Status {
        "phase" => phase: Text,
        "reason" => reason: Text,
        "message" => message: String,
        "startTime" => start_time: Stamp,
        "conditions" => conditions: Vec<Condition>,
        "initContainerStatuses" => init: Vec<ContainerStatus>,
        "containerStatuses" => regular: Vec<ContainerStatus>,
        "ephemeralContainerStatuses" => ephemeral: Vec<ContainerStatus>,
    }
    Condition {
        "type" => type_: Text,
        "status" => status: Text,
        "reason" => reason: Text,
        "message" => message: String,
        "lastTransitionTime" => since: Stamp,
    }
    ContainerStatus {
        "name" => name: Text,
        "image" => image: Text,
        "containerID" => id: Text,
        "restartCount" => restart_count: i32,
        "ready" => ready: bool,
        "state" => state: State,
        "lastState" => last: State,
    }
    State {
        "waiting" => waiting: Option<Box<Waiting>>,
        "running" => running: Option<Box<Details>>,
        "terminated" => terminated: Option<Box<Details>>,
    }
    Waiting {
        "reason" => reason: Text,
        "message" => message: String,
    }
    Details {
        "containerID" => id: Text,
        "exitCode" => code: Option<i32>,
        "reason" => reason: Text,
        "startedAt" => started: Stamp,
        "finishedAt" => finished: Stamp,
    }
    Reference {
        "kind" => kind: Text,
        "namespace" => namespace: Text,
        "name" => name: Text,
        "uid" => uid: Text,
        "fieldPath" => field_path: Text,
    }
    Source {
        "component" => component: Text,
        "host" => host: Text,
    }
    Series {
        "count" => count: Option<i64>,
        "lastObservedTime" => last: Stamp,
    }
}
