//! Watches a live cluster.

mod backoff;
mod connection;
mod failure;
mod kinds;
mod pace;
mod transport;
mod watch;

use std::sync::Arc;
use std::time::Duration;

use futures::future::try_join_all;
use tokio::sync::watch::channel;

pub use connection::{Connection, Credentials};
pub use pace::pause_after_traffic;

use super::{Namespaces, Positions, Sender};
use crate::lifecycle::Resource;
use kinds::{Events, Jobs, Pods, ReplicaSets};
use watch::Watch;

#[derive(Debug, Clone)]
pub struct Options {
    pub namespaces: Namespaces,
    pub resolve_owners: bool,
    /// How long one watch request lasts, and so how soon a silent one is noticed.
    pub watch_timeout: Duration,
    pub streaming_lists: bool,
    /// Where to go on from. A watch with no position here begins with a list.
    pub resume: Positions,
}

impl Options {
    pub fn resources(&self) -> &'static [Resource] {
        const ALL: [Resource; 4] = [
            Resource::Pods,
            Resource::Events,
            Resource::Jobs,
            Resource::ReplicaSets,
        ];
        &ALL[..if self.resolve_owners { 4 } else { 2 }]
    }
}

/// Runs every watch until one finds that it can never work.
pub async fn run(
    connection: Arc<Connection>,
    options: Options,
    sender: Sender,
) -> anyhow::Result<()> {
    let (connection, options, sender) = (&connection, &options, &sender);
    let scopes = options
        .namespaces
        .scopes()
        .into_iter()
        .map(|scope| async move {
            let watch = Watch {
                connection,
                options,
                sender,
                scope,
            };
            // Each list needs the one before: pods are named after owners, and Events join pods.
            let [
                (jobs_tried, mut jobs),
                (sets_tried, mut sets),
                (pods_listed, mut pods),
                (events_tried, _),
            ] = [(); 4].map(|()| channel(false));
            let owners = async {
                if options.resolve_owners {
                    return tokio::try_join!(
                        watch.run::<Jobs>(jobs_tried),
                        watch.run::<ReplicaSets>(sets_tried)
                    )
                    .map(drop);
                }
                jobs_tried.send_replace(true);
                sets_tried.send_replace(true);
                Ok(())
            };
            let pod_watch = async {
                jobs.wait_for(|tried| *tried).await?;
                sets.wait_for(|tried| *tried).await?;
                watch.run::<Pods>(pods_listed).await
            };
            let event_watch = async {
                pods.wait_for(|listed| *listed).await?;
                watch.run::<Events>(events_tried).await
            };
            tokio::try_join!(biased; owners, pod_watch, event_watch)
        });
    try_join_all(scopes).await.map(drop)
}
