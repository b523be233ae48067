//! Keeps one of kube's watchers going through every fault, and says when it is blind.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use futures::StreamExt;
use kube::Api;
use kube::runtime::watcher::{self, Event};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tracing::{debug, info, warn};

use super::backoff::Backoff;
use super::kinds::{Kind, Slim};
use super::transport::Transport;
use super::{Connection, Options, failure};
use crate::lifecycle::{Observation, Resource, Sighting, Text, WatchSignal};
use crate::source::{Message, Sender, now};

/// A page is held three times over while it is decoded, which sets the peak of memory.
const PAGE_SIZE: u32 = 150;
/// Under the 5 s that kube's watcher allows, so that silence is reported and not only retried.
const SILENCE_MARGIN: Duration = Duration::from_secs(3);
/// After an outage, what arrives this soon is backlog.
const BACKLOG: Duration = Duration::from_secs(1);
/// A watch that stays up this long starts its back-off afresh.
const STABLE: Duration = Duration::from_secs(5);
/// A restarted API server answers 403 for a moment, so the first few are not final.
const REFUSALS_AT_START: u32 = 5;
const STREAM_STALL: Duration = Duration::from_secs(5);
const STREAMS_BEFORE_PAGES: u32 = 3;
const STREAM_ERRORS_BEFORE_RELIST: u32 = 3;

pub struct Watch<'a> {
    pub connection: &'a Arc<Connection>,
    pub options: &'a Options,
    pub sender: &'a Sender,
    pub scope: Text,
}

/// What a watch remembers across the watchers that it goes through.
#[derive(Default)]
struct Progress {
    backoff: Backoff,
    listing: bool,
    up_since: Option<Instant>,
    backlog_until: Option<Instant>,
    /// Whether the server has ever accepted a watch, which proves the rights.
    has_watched: bool,
    refusals: u32,
    stream_errors: u32,
    /// Streaming lists in a row that began and did not end. A refusal counts for all of them.
    failed_streams: u32,
}

#[derive(PartialEq)]
enum Ending {
    Relist,
    NoStreaming,
}

impl Watch<'_> {
    /// `settled` turns true after the first list or, except for pods, the first failure.
    pub async fn run<K: Kind>(&self, settled: watch::Sender<bool>) -> anyhow::Result<()> {
        let transport = Transport::new(
            self.connection.clone(),
            self.options.watch_timeout + SILENCE_MARGIN,
        );
        let mut progress = Progress::default();
        loop {
            let streaming = K::RESOURCE == Resource::Pods
                && self.options.streaming_lists
                && progress.failed_streams < STREAMS_BEFORE_PAGES;
            if self
                .follow::<K>(&transport, streaming, &mut progress, &settled)
                .await?
                == Ending::NoStreaming
            {
                info!(
                    "the server gave no streaming list of {}; listing in pages",
                    self.subject(K::RESOURCE)
                );
                progress.failed_streams = STREAMS_BEFORE_PAGES;
            }
        }
    }

    /// Drives one watcher, from its list until only a new list will do.
    async fn follow<K: Kind>(
        &self,
        transport: &Arc<Transport>,
        streaming: bool,
        progress: &mut Progress,
        settled: &watch::Sender<bool>,
    ) -> anyhow::Result<Ending> {
        let api = match self.scope.as_str() {
            "" => Api::<Slim<K>>::all(transport.client()),
            namespace => Api::namespaced(transport.client(), namespace),
        };
        let mut events = pin!(watcher::watcher(api, self.config(streaming)));
        progress.listing = true;
        let mut stream_began = false;
        loop {
            let item = tokio::select! {
                biased;
                () = transport.connected.notified() => {
                    progress.has_watched = true;
                    if !progress.listing {
                        self.up(K::RESOURCE, progress, BACKLOG).await?;
                    }
                    continue;
                }
                item = events.next() => item.context("a watcher ended")?,
                // A server that does not know streaming lists may take one for a plain watch.
                () = sleep(STREAM_STALL), if stream_began && progress.listing => return Ok(Ending::NoStreaming),
            };
            match item {
                // kube starts a streaming list again, with no error, when it ends early.
                Ok(Event::Init) if stream_began => return Ok(Ending::NoStreaming),
                Ok(event) => {
                    stream_began = streaming;
                    self.forward(event, progress, settled).await?;
                }
                Err(error)
                    if streaming && progress.listing && failure::refuses_streaming(&error) =>
                {
                    return Ok(Ending::NoStreaming);
                }
                Err(error) => {
                    if stream_began {
                        progress.failed_streams = if progress.listing {
                            progress.failed_streams + 1
                        } else {
                            0
                        };
                    }
                    let relist = self.failed(K::RESOURCE, &error, progress).await?;
                    if K::RESOURCE != Resource::Pods {
                        settled.send_replace(true);
                    }
                    sleep(progress.backoff.next().max(transport.take_retry_after())).await;
                    if relist {
                        return Ok(Ending::Relist);
                    }
                }
            }
        }
    }

    fn config(&self, streaming: bool) -> watcher::Config {
        let excluded = self
            .options
            .namespaces
            .except
            .iter()
            .filter(|_| self.scope.is_empty());
        let fields: Vec<_> = excluded
            .map(|namespace| format!("metadata.namespace!={namespace}"))
            .collect();
        let config = watcher::Config {
            field_selector: (!fields.is_empty()).then(|| fields.join(",")),
            timeout: self.options.watch_timeout.as_secs().try_into().ok(),
            page_size: Some(PAGE_SIZE),
            ..watcher::Config::default()
        };
        if streaming {
            config.streaming_lists()
        } else {
            config
        }
    }

    async fn forward<K: Kind>(
        &self,
        event: Event<Slim<K>>,
        progress: &mut Progress,
        settled: &watch::Sender<bool>,
    ) -> anyhow::Result<()> {
        // A stream can go on after an error, with no new request to show that it is up.
        if matches!(event, Event::Apply(_) | Event::Delete(_)) {
            (progress.stream_errors, progress.backoff.failures) = (0, 0);
            self.up(K::RESOURCE, progress, BACKLOG).await?;
        }
        let in_backlog = progress
            .backlog_until
            .is_some_and(|until| Instant::now() < until);
        let watched = if in_backlog {
            Sighting::Late
        } else {
            Sighting::Live
        };
        let (object, deleted, sighting) = match event {
            Event::Init => return self.signal(K::RESOURCE, WatchSignal::ListStarted).await,
            Event::InitDone => {
                progress.listing = false;
                self.signal(K::RESOURCE, WatchSignal::ListEnded).await?;
                settled.send_replace(true);
                return self.up(K::RESOURCE, progress, Duration::ZERO).await;
            }
            Event::InitApply(object) => (object, false, Sighting::Listed),
            Event::Apply(object) => (object, false, watched),
            Event::Delete(object) => (object, true, watched),
        };
        if let Some(field) = object.reading.misfit {
            warn!(
                "skipped one of the {}: its {field:?} cannot be read",
                self.subject(K::RESOURCE)
            );
            self.send(Message::Unreadable(K::RESOURCE)).await?;
        }
        match object
            .reading
            .observation(deleted, sighting)
            .filter(|seen| self.options.namespaces.admits(seen))
        {
            Some(observation) => self.send(Message::Observed(now(), observation)).await,
            None => Ok(()),
        }
    }

    async fn up(
        &self,
        resource: Resource,
        progress: &mut Progress,
        backlog: Duration,
    ) -> anyhow::Result<()> {
        if progress.up_since.is_some() {
            return Ok(());
        }
        (progress.up_since, progress.backlog_until) =
            (Some(Instant::now()), Some(Instant::now() + backlog));
        info!("watching {}", self.subject(resource));
        self.signal(resource, WatchSignal::Up).await
    }

    /// Reports a failure, and says whether only a new list can mend it.
    async fn failed(
        &self,
        resource: Resource,
        error: &watcher::Error,
        progress: &mut Progress,
    ) -> anyhow::Result<bool> {
        if progress
            .up_since
            .take()
            .is_some_and(|since| since.elapsed() > STABLE)
        {
            (progress.stream_errors, progress.backoff.failures) = (0, 0);
        }
        self.signal(resource, WatchSignal::Down).await?;
        let (code, undecodable) = (failure::code(error), failure::is_undecodable(error));
        if undecodable {
            self.send(Message::Unreadable(resource)).await?;
        }
        let advice = failure::explain(error, resource, &self.scope, &self.connection.server);
        let reason = format!("cannot list and watch {}: {advice}", self.subject(resource));
        if code == Some(403) && resource == Resource::Pods && !progress.has_watched {
            progress.refusals += 1;
            if progress.refusals == REFUSALS_AT_START {
                bail!(reason);
            }
        }
        // The server forgets old versions as a matter of course.
        if code == Some(410) {
            debug!("{reason}")
        } else {
            warn!("{reason}")
        }
        self.send(Message::Failed {
            resource,
            scope: self.scope.clone(),
            reason,
        })
        .await?;

        progress.stream_errors += u32::from(matches!(error, watcher::Error::WatchError(_)));
        let relist = progress.listing
            || failure::lost_the_version(error)
            || undecodable
            || progress.stream_errors >= STREAM_ERRORS_BEFORE_RELIST;
        if relist {
            progress.stream_errors = 0;
        }
        Ok(relist)
    }

    fn subject(&self, resource: Resource) -> String {
        match self.scope.as_str() {
            "" => format!("{} in all namespaces", resource.as_str()),
            namespace => format!("{} in {namespace:?}", resource.as_str()),
        }
    }

    async fn signal(&self, resource: Resource, signal: WatchSignal) -> anyhow::Result<()> {
        self.send(Message::Observed(
            now(),
            Observation::Watch {
                resource,
                scope: self.scope.clone(),
                signal,
            },
        ))
        .await
    }

    async fn send(&self, message: Message) -> anyhow::Result<()> {
        Ok(self.sender.send(message).await?)
    }
}
