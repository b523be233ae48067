//! Every metric about the cluster, declared once. The limits, the encoder, the stored state and
//! the reference in `docs/` all read this.

use strum::VariantArray;

use super::spec::Combine::{Info, Max, Sum};
use super::spec::Kind::{self, Counter, Gauge, Histogram};
use super::spec::{Label, Limit, Rank, Scope, Spec};

pub const PREFIX: &str = "kube_lifecycle_";

const BLOCKED_BY: Label = Label::fixed("blocked_by");
const CAUSE: Label = Label::fixed("cause").routine(&["completed", "shutdown"]);
const EXIT_CODE: Label = Label::limited("exit_code", Limit::ExitCodes);
const OUTCOME: Label = Label::fixed("outcome").routine(&["succeeded"]);
const PHASE: Label = Label::fixed("phase");
const REGISTRY: Label = Label::limited("registry", Limit::Registries);
const SHARED_CAUSE: Label = Label::fixed("shared_cause");
/// There are no more subjects than nodes, or than a third of the workloads in trouble.
const SUBJECT: Label = Label::fixed("subject");
/// A workload has only as many at once as it has pods, and nearly always one or two.
const REVISION: Label = Label::fixed("revision");
const UNREADY_REASON: Label = Label::fixed("reason").routine(&["starting", "gated"]);
const WAITING_REASON: Label =
    Label::limited("reason", Limit::Reasons).routine(&["ContainerCreating", "PodInitializing"]);

/// Makes the enum [`Metric`], with a [`Spec`] for each variant.
macro_rules! catalogue {
    ($($variant:ident {
        name: $name:literal,
        kind: $kind:expr, scope: $scope:ident, rank: $rank:ident,
        labels: $labels:expr,
        help: $help:literal,
    })*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, VariantArray)]
        pub enum Metric { $($variant,)* }

        impl Metric {
            pub fn spec(self) -> &'static Spec {
                match self {
                    $(Self::$variant => const { &Spec {
                        name: concat!("kube_lifecycle_", $name),
                        kind: $kind,
                        scope: Scope::$scope,
                        rank: Rank::$rank,
                        labels: &$labels,
                        help: $help,
                    } },)*
                }
            }
        }
    };
}

catalogue! {
    Problem {
        name: "workload_problem_seconds",
        kind: Gauge(Max), scope: Workload, rank: Diagnosis,
        labels: [Label::fixed("state"), Label::fixed("reason"), SHARED_CAUSE],
        help: "How long a workload has had this problem; one series for each row of `status`",
    }
    ProblemDetail {
        name: "workload_problem_detail_seconds",
        kind: Gauge(Max), scope: Workload, rank: Alert,
        labels: [
            Label::fixed("state"),
            Label::fixed("reason"),
            SHARED_CAUSE,
            Label::of_winner("pod"),
            Label::of_winner("node"),
            Label::of_winner("container"),
            Label::of_winner("image"),
            Label::of_winner("detail"),
            Label::of_winner("exit_code"),
            Label::of_winner("cause"),
            Label::of_winner("by"),
            Label::of_winner("phase"),
            Label::of_winner("blocked_by"),
            Label::of_winner("registry"),
        ],
        help: "The same, with what is known of the worst pod that has it",
    }
    Down {
        name: "workload_down_seconds",
        kind: Gauge(Max), scope: Workload, rank: Diagnosis,
        labels: [SHARED_CAUSE],
        help: "How long a workload has been down, whatever the reasons were; absent unless it is",
    }
    WantedPods {
        name: "workload_wanted_pods",
        kind: Gauge(Sum), scope: Workload, rank: Routine,
        labels: [],
        help: "Pods that should be Ready; present only while the workload has a problem",
    }
    Starts {
        name: "container_starts_total",
        kind: Counter, scope: Container, rank: Routine,
        labels: [],
        help: "Container processes that began, restarts included",
    }
    Restarts {
        name: "container_restarts_total",
        kind: Counter, scope: Container, rank: Failure,
        labels: [],
        help: "Runs that followed an earlier one in the same pod",
    }
    Exits {
        name: "container_exits_total",
        kind: Counter, scope: Container, rank: Failure,
        labels: [EXIT_CODE, CAUSE],
        help: "Runs that ended, or failed to start",
    }
    OomKills {
        name: "container_oom_kills_total",
        kind: Counter, scope: Container, rank: Failure,
        labels: [],
        help: "Runs that were reported OOMKilled",
    }
    ProcessOomKills {
        name: "container_process_oom_kills_total",
        kind: Counter, scope: Container, rank: Failure,
        labels: [],
        help: "Processes that the kernel OOM-killed, whether or not the container ended; needs the node agent",
    }
    RunDuration {
        name: "container_run_duration_seconds",
        kind: Histogram(&[1., 10., 60., 600., 3600., 86400.]), scope: Container, rank: Timing,
        labels: [],
        help: "Time from a run's start to its exit",
    }
    Waiting {
        name: "containers_waiting",
        kind: Gauge(Sum), scope: Container, rank: Alert,
        labels: [WAITING_REASON],
        help: "Containers that are waiting now",
    }
    CrashStreak {
        name: "container_crash_streak",
        kind: Gauge(Max), scope: Container, rank: Alert,
        labels: [],
        help: "Crashes in a row, in the pod that has most; absent once that container has recovered",
    }
    ProblemCrashes {
        name: "container_problem_crashes",
        kind: Gauge(Max), scope: Container, rank: Alert,
        labels: [SHARED_CAUSE],
        help: "The same, while the workload has the problem `crash`, with that problem's shared cause",
    }
    LastFailure {
        name: "container_last_failure_timestamp_seconds",
        kind: Gauge(Max), scope: Container, rank: Alert,
        labels: [
            Label::fixed("cause"),
            Label::of_winner("exit_code"),
            Label::of_winner("detail"),
            Label::of_winner("pod"),
            Label::of_winner("node"),
            Label::of_winner("image"),
        ],
        help: "When the latest failed exit of each cause happened, and in which pod",
    }
    LastProcessOomKill {
        name: "container_last_process_oom_kill_timestamp_seconds",
        kind: Gauge(Max), scope: Container, rank: Alert,
        labels: [Label::of_winner("pod"), Label::of_winner("node"), Label::of_winner("image")],
        help: "When the node agent last saw a process OOM-killed, and in which pod",
    }
    OomMemoryLimit {
        name: "container_oom_memory_limit_bytes",
        kind: Gauge(Max), scope: Container, rank: Alert,
        labels: [],
        help: "The memory limit at the last OOM kill; 0 if there was none",
    }
    HookFailures {
        name: "container_hook_failures_total",
        kind: Counter, scope: Container, rank: Failure,
        labels: [Label::fixed("hook")],
        help: "Lifecycle hooks that failed",
    }
    Creations {
        name: "pod_creations_total",
        kind: Counter, scope: Pod, rank: Routine,
        labels: [],
        help: "Pod objects that appeared",
    }
    Deletions {
        name: "pod_deletions_total",
        kind: Counter, scope: Pod, rank: Routine,
        labels: [],
        help: "Pod objects that went",
    }
    Outcomes {
        name: "pod_outcomes_total",
        kind: Counter, scope: Pod, rank: Failure,
        labels: [OUTCOME],
        help: "Pods that ended before any deletion",
    }
    Disruptions {
        name: "pod_disruptions_total",
        kind: Counter, scope: Pod, rank: Failure,
        labels: [Label::limited("reason", Limit::Reasons).routine(&["EvictionByEvictionAPI"])],
        help: "Pods that got a true DisruptionTarget condition",
    }
    EarlyDisruptions {
        name: "pod_early_disruptions_total",
        kind: Counter, scope: Pod, rank: Failure,
        labels: [],
        help: "Pods that were evicted or preempted within 30 minutes of their creation, other than by a drain",
    }
    LastDisruption {
        name: "pod_last_disruption_timestamp_seconds",
        kind: Gauge(Max), scope: Pod, rank: Routine,
        labels: [
            Label::limited("reason", Limit::Reasons),
            Label::of_winner("by"),
            Label::of_winner("pod"),
            Label::of_winner("node"),
        ],
        help: "When the latest eviction or preemption happened, to which pod, and by whom",
    }
    StartupDuration {
        name: "pod_startup_duration_seconds",
        kind: Histogram(&[2., 5., 10., 20., 30., 60., 120., 300., 600., 1800.]), scope: Pod, rank: Timing,
        labels: [],
        help: "Time from a pod's creation to its first Ready",
    }
    StartupPhases {
        name: "pod_startup_phase_seconds_total",
        kind: Counter, scope: Pod, rank: Timing,
        labels: [PHASE],
        help: "Start-up time, split into its phases",
    }
    StartupOldest {
        name: "pod_startup_oldest_seconds",
        kind: Gauge(Max), scope: Pod, rank: Routine,
        labels: [PHASE],
        help: "Age of the oldest pod that is still starting up, by the phase it is in",
    }
    Unready {
        name: "pods_unready",
        kind: Gauge(Sum), scope: Pod, rank: Alert,
        labels: [UNREADY_REASON],
        help: "Pods that should be Ready and are not",
    }
    UnreadyOldest {
        name: "pod_unready_oldest_seconds",
        kind: Gauge(Max), scope: Pod, rank: Alert,
        labels: [
            UNREADY_REASON,
            Label::of_winner("pod"),
            Label::of_winner("node"),
            Label::of_winner("detail"),
            Label::of_winner("image"),
        ],
        help: "The longest that one pod has been unready for this reason, and which pod it is; absent for the first 30 s",
    }
    Ready {
        name: "pods_ready",
        kind: Gauge(Sum), scope: Workload, rank: Routine,
        labels: [],
        help: "Ready pods, 0 included; present only while the workload has a problem or an unready pod",
    }
    ReadinessLosses {
        name: "pod_readiness_losses_total",
        kind: Counter, scope: Pod, rank: Failure,
        labels: [UNREADY_REASON],
        help: "Times that a Ready pod stopped being Ready, without being deleted or finishing",
    }
    UnreadyDuration {
        name: "pod_unready_duration_seconds",
        kind: Histogram(&[5., 15., 60., 300., 1800.]), scope: Pod, rank: Timing,
        labels: [],
        help: "Time from a loss of readiness to the next Ready",
    }
    TerminatingDuration {
        name: "pod_terminating_duration_seconds",
        kind: Histogram(&[1., 2.5, 5., 10., 20., 30., 60., 120., 600., 3600.]), scope: Pod, rank: Timing,
        labels: [],
        help: "Time from the request to delete a pod until the object is gone",
    }
    ShutdownDuration {
        name: "pod_shutdown_duration_seconds",
        kind: Histogram(&[1., 5., 15., 30., 60., 300.]), scope: Pod, rank: Timing,
        labels: [],
        help: "Time from the request to delete a pod until its last container stops",
    }
    Terminating {
        name: "pods_terminating",
        kind: Gauge(Sum), scope: Pod, rank: Routine,
        labels: [BLOCKED_BY],
        help: "Pods that are terminating now",
    }
    TerminatingOverdue {
        name: "pod_terminating_overdue_seconds",
        kind: Gauge(Max), scope: Pod, rank: Alert,
        labels: [BLOCKED_BY],
        help: "How far the oldest terminating pod is past its deadline; absent before that",
    }
    OverdueInfo {
        name: "pod_overdue_info",
        kind: Gauge(Info), scope: Pod, rank: Alert,
        labels: [
            BLOCKED_BY,
            Label::of_winner("pod"),
            Label::of_winner("node"),
            Label::of_winner("finalizer"),
        ],
        help: "1, for the terminating pod that is furthest past its deadline",
    }
    CreationBlocked {
        name: "pod_creation_blocked_seconds",
        kind: Gauge(Max), scope: Workload, rank: Alert,
        labels: [Label::fixed("reason")],
        help: "How long a controller has been unable to create a pod",
    }
    JobOutcomes {
        name: "job_outcomes_total",
        kind: Counter, scope: Workload, rank: Failure,
        labels: [OUTCOME],
        help: "Jobs that ended",
    }
    JobLastFailure {
        name: "job_last_failure_timestamp_seconds",
        kind: Gauge(Max), scope: Workload, rank: Alert,
        labels: [OUTCOME],
        help: "When the workload's latest Job failed; absent unless it did",
    }
    JobFailureInfo {
        name: "job_last_failure_info",
        kind: Gauge(Info), scope: Workload, rank: Alert,
        labels: [
            Label::of_winner("cause"),
            Label::of_winner("by"),
            Label::of_winner("container"),
            Label::of_winner("exit_code"),
            Label::of_winner("pod"),
            Label::of_winner("node"),
        ],
        help: "1, with what ended the last pod of a Job that failed, where that is known",
    }
    RevisionStart {
        name: "revision_start_timestamp_seconds",
        kind: Gauge(Max), scope: Workload, rank: Routine,
        labels: [REVISION, Label::of_winner("image")],
        help: "When this revision's rollout began, or a rollback began it anew",
    }
    RevisionPods {
        name: "revision_pods",
        kind: Gauge(Sum), scope: Workload, rank: Routine,
        labels: [REVISION, Label::fixed("ready")],
        help: "This revision's pods now, 0 included",
    }
    RevisionFailures {
        name: "revision_failures",
        kind: Gauge(Sum), scope: Workload, rank: Routine,
        labels: [REVISION],
        help: "This revision's crashes, OOM kills and losses of readiness since its start, 0 included",
    }
    RolloutStalled {
        name: "rollout_stalled_seconds",
        kind: Gauge(Max), scope: Workload, rank: Alert,
        labels: [
            SHARED_CAUSE,
            Label::of_winner("revision"),
            Label::of_winner("reason"),
            Label::of_winner("detail"),
            Label::of_winner("pod"),
            Label::of_winner("node"),
            Label::of_winner("image"),
        ],
        help: "How long a pod of the newest revision has run without becoming Ready; absent until that is too long",
    }
    ProblemRollout {
        name: "problem_rollout_timestamp_seconds",
        kind: Gauge(Max), scope: Workload, rank: Alert,
        labels: [Label::of_winner("revision"), Label::of_winner("image")],
        help: "When the rollout began that the workload's problem came with; absent if it came with none",
    }
    Pulls {
        name: "image_pulls_total",
        kind: Counter, scope: Image, rank: Routine,
        labels: [REGISTRY, Label::fixed("result")],
        help: "Images that were pulled, or found on the node",
    }
    PullFailures {
        name: "image_pull_failures_total",
        kind: Counter, scope: Image, rank: Failure,
        labels: [REGISTRY, Label::fixed("reason")],
        help: "Failed attempts to pull an image",
    }
    PullDuration {
        name: "image_pull_duration_seconds",
        kind: Histogram(&[0.5, 1., 2.5, 5., 10., 30., 60., 180., 600., 3600.]), scope: Image, rank: Timing,
        labels: [REGISTRY],
        help: "Time that the pull itself took",
    }
    PullQueueDuration {
        name: "image_pull_queue_duration_seconds",
        kind: Histogram(&[0.1, 1., 10., 60., 300., 1800.]), scope: Image, rank: Timing,
        labels: [REGISTRY],
        help: "Time that a pull was queued behind others",
    }
    NodeFailures {
        name: "node_failures_total",
        kind: Counter, scope: Node, rank: Failure,
        labels: [Label::fixed("kind")],
        help: "Failures of any workload on this node",
    }
    NodeLost {
        name: "node_lost_seconds",
        kind: Gauge(Max), scope: Node, rank: Diagnosis,
        labels: [],
        help: "How long a node that has pods has been lost; absent unless it is",
    }
    NodeReboots {
        name: "node_reboots_total",
        kind: Counter, scope: Node, rank: Failure,
        labels: [],
        help: "Changes of the node's boot id",
    }
    SharedCauseWorkloads {
        name: "shared_cause_workloads",
        kind: Gauge(Sum), scope: Cluster, rank: Diagnosis,
        labels: [SHARED_CAUSE, SUBJECT],
        help: "Workloads that fail for this shared cause",
    }
    SharedCauseLasting {
        name: "shared_cause_lasting_workloads",
        kind: Gauge(Sum), scope: Cluster, rank: Diagnosis,
        labels: [SHARED_CAUSE, SUBJECT],
        help: "Those of them whose problem is old enough for the shipped alerts",
    }
    SharedCauseWaves {
        name: "shared_cause_waves",
        kind: Gauge(Max), scope: Cluster, rank: Diagnosis,
        labels: [SHARED_CAUSE, SUBJECT],
        help: "The five-minute spans in which the number of such workloads changed, counted anew every 4 hours",
    }
    SharedCauseDown {
        name: "shared_cause_down_seconds",
        kind: Gauge(Max), scope: Cluster, rank: Diagnosis,
        labels: [SHARED_CAUSE, SUBJECT],
        help: "The longest that a workload has been down for this cause; absent unless one is",
    }
}

impl Metric {
    pub const ALL: &[Self] = Self::VARIANTS;

    /// With the prefix or without.
    pub fn named(name: &str) -> Option<Self> {
        let short = name.strip_prefix(PREFIX).unwrap_or(name);
        Self::ALL
            .iter()
            .copied()
            .find(|metric| metric.short_name() == short)
    }

    pub fn short_name(self) -> &'static str {
        &self.spec().name[PREFIX.len()..]
    }

    /// A histogram's upper bounds. Other metrics have none.
    pub fn bounds(self) -> &'static [f64] {
        match self.spec().kind {
            Kind::Histogram(bounds) => bounds,
            Kind::Counter | Kind::Gauge(_) => &[],
        }
    }

    /// How many series Prometheus makes of one label set.
    pub fn weight(self) -> usize {
        match self.spec().kind {
            // One for each bound, then `+Inf`, the sum and the count.
            Kind::Histogram(bounds) => bounds.len() + 3,
            Kind::Counter | Kind::Gauge(_) => 1,
        }
    }
}
