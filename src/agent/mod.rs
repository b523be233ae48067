//! The node agent: counts the kernel's OOM kills in each container, and reports them as Events.
//!
//! A thread in `node/` keeps the containers' counts current. [`run`] enters their rises in the
//! [`Ledger`], stores that in an Event of its own, and only then writes each container's total to
//! an Event on its pod. So whenever it is killed, its successor goes on from the same totals.

mod events;
mod ledger;
mod node;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::source::cluster::Connection;
use crate::source::{Namespaces, now};
use events::Events;
use ledger::Ledger;
use node::{Node, Runs};

/// The least time between two rounds of writes, which bounds what a loop of kills costs.
const PACE: Duration = Duration::from_secs(10);
/// An Event expires an hour after its last change, and the ledger must not.
const RENEWAL: Duration = Duration::from_mins(10);
/// For the last round, within the pod's grace period.
const FAREWELL: Duration = Duration::from_secs(15);

pub struct Options {
    pub node: String,
    pub daemon_set: String,
    pub cgroups: PathBuf,
    pub container_logs: PathBuf,
    pub procfs: PathBuf,
    pub ready_file: Option<PathBuf>,
    pub namespaces: Namespaces,
}

/// Runs until `stop`, or until it can no longer see the node's containers.
pub async fn run(
    options: Options,
    connection: Connection,
    stop: impl Future,
) -> anyhow::Result<()> {
    let node = Node::open(&options.cgroups, &options.container_logs, &options.procfs)?;
    let (sender, runs) = watch::channel(Runs::new());
    let watching = tokio::task::spawn_blocking(|| node.watch(sender));
    let mut reporter = Reporter {
        events: Events::new(connection, &options),
        options,
        runs,
        ledger: None,
        stored: None,
    };
    let outcome = tokio::select! {
        blindness = watching => Err(blindness?),
        error = reporter.keep_reporting() => Err(error),
        _ = stop => Ok(()),
    };
    if reporter.ledger.is_some()
        && let Ok(Err(error)) = timeout(FAREWELL, reporter.round()).await
    {
        tracing::warn!("{error:#}");
    }
    outcome
}

struct Reporter {
    options: Options,
    events: Events,
    runs: watch::Receiver<Runs>,
    /// `None` until the API server has said whether an earlier agent left one.
    ledger: Option<Ledger>,
    /// When the ledger was last stored. `None` if it has had news since.
    stored: Option<Instant>,
}

impl Reporter {
    async fn keep_reporting(&mut self) -> anyhow::Error {
        // The first change says that the node's containers have been seen.
        self.await_news().await;
        while let Err(error) = self.round().await {
            tracing::warn!("not ready: {error:#}");
            sleep(PACE).await;
        }
        if let Err(error) = self.declare_ready() {
            return error;
        }
        loop {
            if self.is_settled()
                && let Some(stored) = self.stored
            {
                tokio::select! {
                    () = self.await_news() => {}
                    () = sleep_until(stored + RENEWAL) => {}
                }
            }
            if let Err(error) = self.round().await {
                tracing::warn!("{error:#}");
            }
            sleep(PACE).await;
        }
    }

    fn is_settled(&self) -> bool {
        self.ledger.as_ref().is_some_and(Ledger::is_all_told)
    }

    async fn await_news(&mut self) {
        // If the node's thread has ended, its error is on the way.
        if self.runs.changed().await.is_err() {
            std::future::pending().await
        }
    }

    fn declare_ready(&self) -> anyhow::Result<()> {
        if let Some(path) = &self.options.ready_file {
            std::fs::write(path, "").with_context(|| format!("cannot write {}", path.display()))?;
        }
        tracing::info!("reporting the OOM kills on node {}", self.options.node);
        Ok(())
    }

    async fn round(&mut self) -> anyhow::Result<()> {
        let ledger = match &mut self.ledger {
            Some(ledger) => ledger,
            None => self.ledger.insert(self.events.load_ledger().await?),
        };
        let runs = self.runs.borrow_and_update().clone();
        if ledger.take_in(&runs, &self.options.namespaces, now()) {
            self.stored = None;
        }
        if self.stored.is_none_or(|it| it.elapsed() >= RENEWAL) {
            self.stored = None;
            self.events.store_ledger(ledger).await?;
            self.stored = Some(Instant::now());
        }
        for total in ledger.due(now()) {
            match self.events.tell(total).await {
                Ok(()) => total.note_told(),
                Err(error) => {
                    tracing::warn!("{error:#}");
                    total.put_off(now());
                }
            }
        }
        Ok(())
    }
}
