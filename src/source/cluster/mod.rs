//! Lists and watches a live cluster.
//!
//! Each watch is a `Machine`, which decides, and a `Driver`, which does its IO over kube's client.

mod backoff;
mod connection;
mod descriptors;
mod driver;
mod failure;
mod machine;
mod pace;
mod pulse;
mod request;

use std::sync::Arc;
use std::time::Duration;

use futures::future::try_join_all;
use tokio::sync::watch;

pub use connection::{Connection, Credentials};
pub use pace::pause_after_traffic;

use super::{Namespaces, Positions, Sender};
use crate::lifecycle::{Resource, Text};
use driver::Driver;
use pulse::Pulse;
use request::Target;

#[derive(Debug, Clone)]
pub struct Options {
    pub namespaces: Namespaces,
    pub resolve_owners: bool,
    /// How long one watch request lasts, and so how soon a silent one is noticed.
    pub watch_timeout: Duration,
    pub streaming_lists: bool,
    /// Where to go on from, if the tracker's state was restored. A watch with no position lists.
    pub resume: Option<Positions>,
}

impl Options {
    /// In the order in which they are listed.
    pub fn resources(&self) -> &'static [Resource] {
        use Resource::{Events, Jobs, Pods, ReplicaSets};
        if self.resolve_owners {
            &[Jobs, ReplicaSets, Pods, Events]
        } else {
            &[Pods, Events]
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// List, and then watch for good.
    Follow,
    ListOnce,
}

/// What all the watches of one command share.
struct Session {
    connection: Arc<Connection>,
    options: Options,
    sender: Sender,
    purpose: Purpose,
    pulse: Pulse,
}

/// Runs every watch until one finds that it can never work.
pub async fn run(
    connection: Arc<Connection>,
    options: Options,
    sender: Sender,
) -> anyhow::Result<()> {
    let session = Session {
        connection,
        options,
        sender,
        purpose: Purpose::Follow,
        pulse: Pulse::default(),
    };
    session.run().await
}

/// Lists everything once, and opens no watch. It fails only if the pods cannot be listed.
pub async fn list_once(
    connection: Arc<Connection>,
    options: Options,
    sender: Sender,
) -> anyhow::Result<()> {
    let session = Session {
        connection,
        options,
        sender,
        purpose: Purpose::ListOnce,
        pulse: Pulse::default(),
    };
    session.run().await
}

impl Session {
    async fn run(&self) -> anyhow::Result<()> {
        let scopes = self.options.namespaces.scopes();
        descriptors::make_room(scopes.len() * self.options.resources().len())?;
        let watches = try_join_all(scopes.iter().map(|scope| self.run_scope(scope)));
        tokio::select! {
            ended = watches => ended.map(drop),
            never = self.pulse.keep_beating() => never,
        }
    }

    /// Each list needs the one before it: pods are named after owners, and Events join pods.
    async fn run_scope(&self, scope: &Text) -> anyhow::Result<()> {
        let mut watches = Vec::new();
        let mut earlier: Vec<watch::Receiver<bool>> = Vec::new();
        for &resource in self.options.resources() {
            let target = Target {
                resource,
                scope: scope.clone(),
            };
            let (settled, is_settled) = watch::channel(false);
            let prerequisites = earlier.clone();
            earlier.push(is_settled);
            watches.push(async move {
                for mut prerequisite in prerequisites {
                    prerequisite.wait_for(|is_settled| *is_settled).await?;
                }
                Driver::new(self, target, settled).run().await
            });
        }
        try_join_all(watches).await?;
        Ok(())
    }
}
