//! The commands and their flags. `docs/flags.md` is generated from here.

mod agent;
mod asking;
mod invocation;
mod options;
mod values;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};

pub use agent::Agent;
pub use asking::{Gate, Narrowing, Status, Tail, Why};
pub use invocation::{command_line, program};
pub use options::namespaces;

use crate::lifecycle::DEFAULT_WORKLOAD_LABELS;
use crate::logging;
use crate::metrics::{ExtraLabel, Metric};

/// Counts container starts, exits, image pulls and terminations, and serves them to Prometheus.
///
/// With no command, it watches the cluster and serves /metrics, /livez, /readyz and a status page at /.
#[derive(Debug, Parser)]
#[command(version, args_conflicts_with_subcommands = true, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub serve: Serve,
    /// The least severe messages to log, on standard error
    #[arg(
        long = "log.level",
        value_name = "LEVEL",
        default_value = "info",
        global = true,
        help_heading = "Logging"
    )]
    pub log_level: logging::Level,
    /// The form of log lines
    #[arg(
        long = "log.format",
        value_name = "FORMAT",
        default_value = "text",
        global = true,
        help_heading = "Logging"
    )]
    pub log_format: logging::Format,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Serve a recorded cluster, played in a loop: no cluster needed
    Demo(Demo),
    /// List a cluster once, and print what is wrong now and what failed lately
    Status(Status),
    /// Say why a workload, a pod or a node is in trouble, with the evidence and what changed
    Why(Why),
    /// Follow a rollout or a Job, and exit with 0 if it is good, 3 if it is bad, and 1 if that cannot be told
    Gate(Gate),
    /// Print transitions as they happen
    Tail(Tail),
    /// Report on pods and Events that were saved with kubectl
    Replay(Replay),
    /// On a node, report the OOM kills that the API never shows, as Events on their pods
    Agent(Agent),
    /// Print the script that makes a shell complete commands and flags
    Completions {
        /// The shell that will read the script
        #[arg(value_name = "SHELL")]
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
pub struct Serve {
    /// Where to serve: HOST:PORT, or :PORT for every interface. The default is :8080 in a pod, and 127.0.0.1:8080 elsewhere
    #[arg(long = "web.listen-address", value_name = "ADDRESS", value_parser = values::address)]
    listen_address: Option<String>,
    /// Also serve here, with no TLS and no credentials: 127.0.0.1:8081 in a pod, for kubectl port-forward
    #[arg(long = "web.status-address", value_name = "ADDRESS", value_parser = values::address)]
    status_address: Option<String>,
    /// Write a Warning Event on the pod for each unexpected exit or expired grace period; needs create and patch on events
    #[arg(long)]
    pub emit_events: bool,
    /// Answer only bearer tokens whose owner may get /metrics; needs create on tokenreviews and subjectaccessreviews
    #[arg(long)]
    pub auth_filter: bool,
    /// Answer only the bearer token in this file, and those that --auth-filter admits
    #[arg(long, value_name = "FILE")]
    auth_token_file: Option<PathBuf>,
    /// Keep pods, series and the watches' positions in this folder, so that a restart loses nothing
    #[arg(long = "storage.path", value_name = "DIR")]
    pub storage_path: Option<PathBuf>,
    /// Hand the state to the next pod through this Secret in the exporter's own namespace; needs get and patch on it
    #[arg(long = "storage.handover", value_name = "NAME", value_parser = values::object_name)]
    pub storage_handover: Option<String>,
    #[command(flatten)]
    pub serving: Serving,
    #[command(flatten)]
    pub cluster: Cluster,
    #[command(flatten)]
    pub counting: Counting,
}

#[derive(Debug, Args)]
pub struct Demo {
    /// Where to serve: HOST:PORT, or :PORT for every interface
    #[arg(long = "web.listen-address", value_name = "ADDRESS", default_value = "127.0.0.1:8080", value_parser = values::address)]
    pub listen_address: String,
    #[command(flatten)]
    pub serving: Serving,
    #[command(flatten)]
    pub counting: Counting,
}

#[derive(Debug, Args)]
pub struct Replay {
    /// JSON or YAML from kubectl or the API, gzipped or not, or a folder of such files; - or none for standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// A post-mortem, the transitions as JSON lines, or the metrics at the end
    #[arg(short, long, value_name = "FORMAT", default_value = "report")]
    pub output: ReplayOutput,
    /// With --output metrics: print them at this interval of the files' time, and not only at the end
    #[arg(long, value_name = "DURATION", value_parser = values::positive_duration, conflicts_with = "Narrowing")]
    pub every: Option<Duration>,
    #[command(flatten)]
    pub narrowing: Narrowing,
    #[command(flatten)]
    pub counting: Counting,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum ReplayOutput {
    Report,
    Json,
    Metrics,
}

#[derive(Debug, Args)]
pub struct Serving {
    /// TLS, client certificates, users and headers, in the format of Prometheus' exporter-toolkit
    #[arg(long = "web.config.file", value_name = "FILE")]
    web_config_file: Option<PathBuf>,
    /// Serve TLS with a certificate that is made at the start
    #[arg(long = "web.self-signed")]
    self_signed: bool,
    /// Serve neither the status page nor /status.json
    #[arg(long = "web.disable-status-page")]
    disable_status_page: bool,
    /// Write every transition to standard output, as one JSON object a line
    #[arg(long)]
    pub log_transitions: bool,
    /// How long Prometheus sees a new series at 0, so that increase() sees its first count; longer than the scrape interval, or 0s for never
    #[arg(long, value_name = "DURATION", default_value = "65s", value_parser = values::duration)]
    pub zero_hold: Duration,
    /// How long an unchanged series outlives its last pod
    #[arg(long, value_name = "DURATION", default_value = "1h", value_parser = values::positive_duration)]
    pub series_ttl: Duration,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Cluster")]
pub struct Cluster {
    /// The kubeconfig to use, in place of KUBECONFIG, ~/.kube/config or the pod's service account
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use, in place of its current one
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// Act as this user or service account
    #[arg(long = "as", value_name = "USER")]
    as_user: Option<String>,
    /// With --as: act as a member of this group. It can be repeated
    #[arg(long = "as-group", value_name = "GROUP", requires = "as_user")]
    as_groups: Vec<String>,
    /// How long one watch request lasts, from 1s to 290s; a silent connection is noticed 3s later
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = values::watch_timeout)]
    watch_timeout: Duration,
    /// List pods as a stream where the server can, which spares its memory but not its CPU
    #[arg(long)]
    streaming_lists: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Workloads")]
pub struct Naming {
    /// Pod labels whose value names the workload; the first that a pod has wins. Replaces the default; empty for none
    #[arg(long, value_name = "KEYS", value_delimiter = ',', default_values = DEFAULT_WORKLOAD_LABELS)]
    workload_from_labels: Vec<String>,
    /// Name a pod after whatever controls its Job or ReplicaSet; needs list and watch on jobs and replicasets
    #[arg(long)]
    pub resolve_owners: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Series")]
pub struct Counting {
    /// Count only in these namespaces; a Role in each is enough
    #[arg(short = 'n', long, value_name = "NAMES", value_delimiter = ',', value_parser = values::namespace)]
    namespaces: Vec<String>,
    /// Leave these namespaces out
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = values::namespace)]
    exclude_namespaces: Vec<String>,
    /// More labels for the series, each of which multiplies their number
    #[arg(long, value_name = "LABELS", value_delimiter = ',')]
    extra_labels: Vec<ExtraLabel>,
    /// Pod labels to export as label_NAME
    #[arg(long, value_name = "KEYS", value_delimiter = ',', value_parser = values::label_key)]
    pod_labels: Vec<String>,
    /// Namespace labels to export as label_NAME, unless --pod-labels gives one; needs list and watch on namespaces
    #[arg(long, value_name = "KEYS", value_delimiter = ',', value_parser = values::label_key)]
    namespace_labels: Vec<String>,
    /// Metrics about workloads to leave out, with or without their kube_lifecycle_ prefix
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = values::metric)]
    disable_metrics: Vec<Metric>,
    /// The most series in a scrape, every bucket counted; near it, counts fold into _other, routine first
    #[arg(long, value_name = "NUMBER", default_value = "200000")]
    max_series: std::num::NonZeroUsize,
    /// The most workloads with series in one namespace; past it, counts fold into _other
    #[arg(long, value_name = "NUMBER", default_value = "1000")]
    max_workloads_per_namespace: std::num::NonZeroUsize,
    #[command(flatten)]
    pub naming: Naming,
}
