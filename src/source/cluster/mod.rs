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

use futures::future::{join_all, try_join_all};
use tokio::time::timeout;

pub use connection::{Connection, Credentials};
pub use pace::pause_after_traffic;

use super::{Namespaces, Positions, Sender};
use crate::lifecycle::{Resource, Text};
use driver::Driver;
use pulse::Pulse;
use request::Target;

const LONGEST_HEAD_START: Duration = Duration::from_secs(2);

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
    ///
    /// From saved positions, Events go first, since they explain the exits that are about to be
    /// replayed, such as a probe's kill.
    async fn run_scope(&self, scope: &Text) -> anyhow::Result<()> {
        let driver = |resource| {
            let scope = scope.clone();
            Driver::new(self, Target { resource, scope })
        };
        let mut owners = Vec::new();
        if self.options.resolve_owners {
            owners = vec![driver(Resource::Jobs), driver(Resource::ReplicaSets)];
        }
        let pods = driver(Resource::Pods);
        let events = driver(Resource::Events);
        let owners_settled = join_all(owners.iter().map(Driver::settled));
        let pods_settled = pods.settled();
        let events_settled = events.settled();
        let saved = self.options.resume.as_ref();
        let events_go_first =
            saved.is_some_and(|saved| saved.get(Resource::Events, scope).is_some());

        let run_owners = try_join_all(owners.into_iter().map(Driver::run));
        let run_pods = async {
            owners_settled.await;
            if events_go_first {
                // Only pods are essential, so they do not wait for long.
                let _ = timeout(LONGEST_HEAD_START, events_settled).await;
            }
            pods.run().await
        };
        let run_events = async {
            if !events_go_first {
                pods_settled.await;
            }
            events.run().await
        };
        tokio::try_join!(run_owners, run_pods, run_events)?;
        Ok(())
    }
}
