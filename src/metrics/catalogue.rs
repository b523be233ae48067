//! Every metric, declared once. The encoder and the reference in `docs/` both read this.

pub const PREFIX: &str = "kube_lifecycle_";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Counter,
    Gauge,
    /// With its upper bounds, in seconds.
    Histogram(&'static [f64]),
}

#[derive(Debug)]
pub struct Spec {
    pub name: &'static str,
    pub kind: Kind,
    /// Beside those of the workload and the container.
    pub labels: &'static [&'static str],
    pub help: &'static str,
}

macro_rules! catalogue {
    ($(#[$doc:meta])* $group:ident, $prefix:literal { $($id:ident: $name:literal $kind:expr, $labels:expr, $help:literal;)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $group { $($id,)* }

        impl $group {
            pub const ALL: &[Self] = &[$(Self::$id,)*];

            pub fn spec(self) -> &'static Spec {
                use Kind::*;
                match self {
                    $(Self::$id => &Spec { name: concat!($prefix, $name), kind: $kind, labels: &$labels, help: $help },)*
                }
            }
        }
    };
}

catalogue! {
    /// A metric about workloads.
    Metric, "kube_lifecycle_" {
        Starts: "container_starts_total" Counter, [], "Container processes that began, restarts included";
        Restarts: "container_restarts_total" Counter, [], "Runs that followed an earlier one in the same pod";
        Exits: "container_exits_total" Counter, ["exit_code", "cause"], "Runs that ended, or failed to start";
        OomKills: "container_oom_kills_total" Counter, [], "Runs that were reported OOMKilled";
        RunDuration: "container_run_duration_seconds" Histogram(&[1., 10., 60., 600., 3600., 86400.]), [],
            "Time from a run's start to its exit";
        Waiting: "containers_waiting" Gauge, ["reason"], "Containers that are waiting now";
        Creations: "pod_creations_total" Counter, [], "Pod objects that appeared";
        Deletions: "pod_deletions_total" Counter, [], "Pod objects that went";
        Outcomes: "pod_outcomes_total" Counter, ["outcome"], "Pods that ended before any deletion";
        Disruptions: "pod_disruptions_total" Counter, ["reason"], "Pods that got a true DisruptionTarget condition";
        StartupDuration: "pod_startup_duration_seconds" Histogram(&[2., 5., 10., 20., 30., 60., 120., 300., 600., 1800.]), [],
            "Time from a pod's creation to its first Ready";
        StartupPhases: "pod_startup_phase_seconds_total" Counter, ["phase"], "Start-up time, split into its phases";
        StartupOldest: "pod_startup_oldest_seconds" Gauge, ["phase"],
            "Age of the oldest pod that is still starting up, by the phase it is in";
        TerminatingDuration: "pod_terminating_duration_seconds" Histogram(&[1., 2.5, 5., 10., 20., 30., 60., 120., 600., 3600.]), [],
            "Time from the request to delete a pod until the object is gone";
        ShutdownDuration: "pod_shutdown_duration_seconds" Histogram(&[1., 5., 15., 30., 60., 300.]), [],
            "Time from the request to delete a pod until its last container stops";
        Terminating: "pods_terminating" Gauge, ["blocked_by"], "Pods that are terminating now";
        TerminatingOverdue: "pod_terminating_overdue_seconds" Gauge, ["blocked_by"],
            "How far the oldest terminating pod is past its deadline; absent before that";
        Pulls: "image_pulls_total" Counter, ["registry", "result"], "Images that were pulled, or found on the node";
        PullFailures: "image_pull_failures_total" Counter, ["registry", "reason"], "Failed attempts to pull an image";
        PullDuration: "image_pull_duration_seconds" Histogram(&[0.5, 1., 2.5, 5., 10., 30., 60., 180., 600., 3600.]), ["registry"],
            "Time that the pull itself took";
        PullQueueDuration: "image_pull_queue_duration_seconds" Histogram(&[0.1, 1., 10., 60., 300., 1800.]), ["registry"],
            "Time that a pull was queued behind others";
    }
}

catalogue! {
    /// A metric about the exporter.
    Own, "kube_lifecycle_exporter_" {
        BuildInfo: "build_info" Gauge, ["version"], "Always 1";
        WatchUp: "watch_up" Gauge, ["resource", "watched_namespace"], "1 while a watch is current, 0 while it is blind";
        Relists: "relists_total" Counter, ["resource", "watched_namespace"], "Lists begun after the first complete one";
        WatchErrors: "watch_errors_total" Counter, ["resource", "watched_namespace"], "Lists and watches that failed";
        Unreadable: "unreadable_total" Counter, ["resource"], "Objects that were skipped since they could not be read";
        DroppedSamples: "dropped_samples_total" Counter, ["reason"],
            "Durations left out of a histogram since their times were missing or impossible";
        DroppedOutputs: "dropped_outputs_total" Counter, ["output"],
            "Log lines, transition records and exit Events that could not be written";
        Folded: "folded_total" Counter, ["limit"], "Samples that a limit sent to an _other series";
        Pods: "pods" Gauge, [], "Pods that are tracked now";
        Series: "series" Gauge, [], "Series about workloads that are exported now, every bucket counted";
    }
}

catalogue! {
    /// The usual metrics of a process, on Linux.
    Process, "process_" {
        Cpu: "cpu_seconds_total" Counter, [], "User and system CPU time";
        ResidentMemory: "resident_memory_bytes" Gauge, [], "Resident memory";
        VirtualMemory: "virtual_memory_bytes" Gauge, [], "Virtual memory";
        StartTime: "start_time_seconds" Gauge, [], "When the process started, in seconds since 1970";
        OpenFds: "open_fds" Gauge, [], "Open file descriptors";
        MaxFds: "max_fds" Gauge, [], "The limit on open file descriptors";
    }
}

impl Metric {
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

    pub fn is_per_container(self) -> bool {
        self.short_name().starts_with("container")
    }

    pub fn is_per_image(self) -> bool {
        self.is_per_container() || self.short_name().starts_with("image")
    }

    pub fn is_gauge(self) -> bool {
        self.spec().kind == Kind::Gauge
    }

    /// How many series Prometheus makes of one label set.
    pub fn weight(self) -> usize {
        match self.spec().kind {
            Kind::Histogram(bounds) => bounds.len() + 3,
            Kind::Counter | Kind::Gauge => 1,
        }
    }
}

/// The tables of `docs/metrics.md`.
#[cfg(test)]
pub fn reference() -> String {
    let row = |spec: &Spec, first: &[&str]| {
        let labels: Vec<_> = first
            .iter()
            .chain(spec.labels)
            .map(|label| format!("`{label}`"))
            .collect();
        let (kind, bounds) = match spec.kind {
            Kind::Counter => ("counter", String::new()),
            Kind::Gauge => ("gauge", String::new()),
            Kind::Histogram(bounds) => (
                "histogram",
                format!(
                    ". Bounds: {}",
                    bounds
                        .iter()
                        .map(f64::to_string)
                        .collect::<Vec<_>>()
                        .join(", ")
                ),
            ),
        };
        format!(
            "| `{}` | {kind} | {} | {}{bounds} |\n",
            spec.name,
            labels.join(", "),
            spec.help
        )
    };
    let container = |metric: &Metric| {
        if metric.is_per_container() {
            &["container", "container_type"][..]
        } else {
            &[]
        }
    };
    let workloads: String = Metric::ALL
        .iter()
        .map(|metric| row(metric.spec(), container(metric)))
        .collect();
    let own = Own::ALL
        .iter()
        .map(|own| own.spec())
        .chain(Process::ALL.iter().map(|process| process.spec()));
    let own: String = own.map(|spec| row(spec, &[])).collect();
    let head = |labels| format!("| Name | Type | {labels} | Meaning |\n|---|---|---|---|\n");
    format!(
        "## Workloads\n\n{}{workloads}\n## The exporter\n\n{}{own}",
        head("More labels"),
        head("Labels")
    )
}
