//! The flags of the node agent.

use std::path::PathBuf;

use clap::Args;

use super::values;

#[derive(Debug, Args)]
pub struct Agent {
    /// The name of this node
    #[arg(long, value_name = "NAME", required_unless_present = "probe", value_parser = values::object_name)]
    pub node: Option<String>,
    /// The agent's own DaemonSet. An Event on it keeps this node's counts for the next agent
    #[arg(long, value_name = "NAME", default_value = "kube-lifecycle-exporter-agent", value_parser = values::object_name)]
    pub daemon_set: String,
    /// The node's cgroups
    #[arg(
        long = "path.cgroups",
        value_name = "DIR",
        default_value = "/sys/fs/cgroup"
    )]
    pub cgroups: PathBuf,
    /// The kubelet's links to the containers' logs, which give their names
    #[arg(
        long = "path.container-logs",
        value_name = "DIR",
        default_value = "/var/log/containers"
    )]
    pub container_logs: PathBuf,
    /// Where to find vmstat, which is the node's in any container
    #[arg(long = "path.procfs", value_name = "DIR", default_value = "/proc")]
    pub procfs: PathBuf,
    /// Make this file once the agent sees the node's containers and can write Events
    #[arg(long, value_name = "FILE")]
    pub ready_file: Option<PathBuf>,
    /// Only exit with 0 if --ready-file exists, and with 1 if not
    #[arg(long, requires = "ready_file")]
    pub probe: bool,
    /// Report only on pods in these namespaces
    #[arg(short = 'n', long, value_name = "NAMES", value_delimiter = ',', value_parser = values::namespace)]
    pub namespaces: Vec<String>,
    /// Leave these namespaces out
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = values::namespace)]
    pub exclude_namespaces: Vec<String>,
    /// The kubeconfig to use, in place of KUBECONFIG, ~/.kube/config or the pod's service account
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
}
