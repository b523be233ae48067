//! `agent`: the node agent, and its probe.

use anyhow::ensure;

use crate::cli;

pub async fn run(arguments: cli::Agent) -> anyhow::Result<()> {
    if let Some(file) = &arguments.ready_file {
        if arguments.probe {
            ensure!(file.exists(), "the agent is not ready. Its log says why");
            return Ok(());
        }
        // It outlives the container.
        let _ = std::fs::remove_file(file);
    }
    report(arguments).await
}

#[cfg(target_os = "linux")]
async fn report(arguments: cli::Agent) -> anyhow::Result<()> {
    use crate::source::cluster::{Connection, Credentials};

    let options = crate::agent::Options {
        node: arguments.node.unwrap_or_default(),
        daemon_set: arguments.daemon_set,
        cgroups: arguments.cgroups,
        container_logs: arguments.container_logs,
        procfs: arguments.procfs,
        ready_file: arguments.ready_file,
        namespaces: cli::namespaces(arguments.namespaces, &arguments.exclude_namespaces)?,
    };
    let credentials = Credentials {
        kubeconfig: arguments.kubeconfig,
        ..Credentials::default()
    };
    let connection = Connection::open(credentials).await?;
    crate::agent::run(options, connection, super::serve::stop_signal()).await
}

#[cfg(not(target_os = "linux"))]
async fn report(_: cli::Agent) -> anyhow::Result<()> {
    anyhow::bail!("the agent reads cgroups, which only Linux has")
}
