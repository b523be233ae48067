//! Serves metrics and the status page, from a cluster or from the demo's recording.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use tokio::sync::mpsc;
use tokio::time::{Instant, MissedTickBehavior};
use tracing::info;

use super::engine::Engine;
use super::tasks::Tasks;
use crate::cli;
use crate::lifecycle::Transition;
use crate::lifecycle::diagnosis::diagnose;
use crate::logging::Lines;
use crate::metrics::{Health, Table};
use crate::report::{Entry, ExitEvents};
use crate::source::cluster::{self, Connection};
use crate::source::{Sender, demo, now};
use crate::storage::{self, Handover, Settings, Storage};
use crate::web::{AuthFilter, Board, Query, Site};

const LONGEST_REST: Duration = Duration::from_secs(1);

pub async fn cluster(arguments: cli::Serve, log: &Lines) -> anyhow::Result<()> {
    let mut options = arguments.cluster.options(
        arguments.counting.namespaces()?,
        arguments.counting.naming.resolve_owners,
    );
    options.watch_namespaces = !arguments.counting.tracking().namespace_labels.is_empty();
    let health = Health::new(&options.watches());
    let (mut server, sender) = Server::new(&arguments.counting, &arguments.serving, health, log)?;
    let connection = Arc::new(Connection::open(arguments.cluster.credentials()).await?);
    let auth_filter = arguments.auth_filter.then(|| {
        let connection = connection.clone();
        AuthFilter::new(move || connection.client())
    });
    let site = Site::open(arguments.web(auth_filter)).await?;
    info!(
        "serving on {}, watching the cluster at {}",
        site.url, connection.server
    );
    server.serve(site);

    let mut handover = None;
    if let Some(name) = &arguments.storage_handover {
        let claim = Handover::claim(connection.clone(), name);
        let Some(claimed) = server.answer_until(claim).await? else {
            return Ok(());
        };
        handover = Some(claimed);
    }
    let path = arguments.storage_path.as_deref();
    if path.is_some() || handover.is_some() {
        let settings = Settings::new(
            connection.identity,
            &options.namespaces,
            server.engine.tracker.options(),
        );
        let state = stored(&mut server.engine, &mut server.table);
        let storage = Storage::open(path, handover, settings, state, now()).await?;
        if storage.is_restored() {
            options.resume = Some(server.engine.positions.clone());
            options.rebuild_pods = server.engine.tracker.lacks_pods();
        }
        server.storage = Some(storage);
    }

    if arguments.emit_events {
        let connection = connection.clone();
        let (exit_events, writer) = ExitEvents::new(move || connection.client());
        let dropped = exit_events.dropped.clone();
        server
            .engine
            .health
            .add_output("events", move || dropped.get());
        server.exit_events = Some(exit_events);
        server.tasks.spawn("the writer of Events", writer.map(Ok));
    }
    server
        .tasks
        .spawn("the watch", cluster::run(connection, options, sender));
    server.run().await
}

pub async fn demo(arguments: cli::Demo, log: &Lines) -> anyhow::Result<()> {
    let health = Health::new(&demo::RESOURCES.map(|resource| (resource, Default::default())));
    let (mut server, sender) = Server::new(&arguments.counting, &arguments.serving, health, log)?;
    server.tasks.spawn(
        "the demo",
        demo::run(arguments.counting.namespaces()?, sender),
    );
    let site = Site::open(arguments.serving.web(&arguments.listen_address)).await?;
    info!(
        "serving on {} - open it to watch a recorded cluster crash; the metrics are at /metrics",
        site.url
    );
    server.serve(site);
    server.run().await
}

/// Owns all state. Every other task talks to it through a channel.
struct Server {
    engine: Engine,
    table: Table,
    board: Board,
    transition_log: Option<Lines>,
    exit_events: Option<ExitEvents>,
    storage: Option<Storage>,
    sweep_every: Duration,
    tasks: Tasks,
    asking: mpsc::Sender<Query>,
    queries: mpsc::Receiver<Query>,
    ready: Arc<AtomicBool>,
    stop: LocalBoxFuture<'static, std::io::Result<()>>,
}

impl Server {
    fn new(
        counting: &cli::Counting,
        serving: &cli::Serving,
        mut health: Health,
        log: &Lines,
    ) -> anyhow::Result<(Self, Sender)> {
        let transition_log = serving
            .log_transitions
            .then(|| Lines::to(std::io::stdout()));
        health.add_output("log", log.losses());
        if let Some(writer) = &transition_log {
            health.add_output("transitions", writer.losses());
        }
        let mut tracking = counting.tracking();
        tracking.failure_memory = Some(serving.series_ttl);
        let (engine, sender) = Engine::new(tracking, health);
        let (asking, queries) = mpsc::channel(1);
        let server = Self {
            engine,
            table: Table::new(counting.metrics(serving.zero_hold, serving.series_ttl)?),
            board: Board::new(now()),
            transition_log,
            exit_events: None,
            storage: None,
            sweep_every: (serving.series_ttl / 10)
                .clamp(Duration::from_millis(250), Duration::from_secs(60)),
            tasks: Tasks::default(),
            asking,
            queries,
            ready: Arc::default(),
            stop: stop_signal().boxed_local(),
        };
        Ok((server, sender))
    }

    fn serve(&mut self, site: Site) {
        let serving = site.serve(self.asking.clone(), self.ready.clone());
        self.tasks.spawn("the web server", serving);
    }

    /// Answers probes and scrapes while a part of the start waits. `None` if it is told to stop.
    async fn answer_until<T>(
        &mut self,
        done: impl Future<Output = T>,
    ) -> anyhow::Result<Option<T>> {
        let mut done = std::pin::pin!(done);
        loop {
            tokio::select! {
                outcome = &mut done => return Ok(Some(outcome)),
                Some(query) = self.queries.recv() => self.answer(query).await?,
                error = self.tasks.failure() => return Err(error),
                stopped = &mut self.stop => return Ok(stopped.map(|()| None)?),
            }
        }
    }

    async fn run(mut self) -> anyhow::Result<()> {
        let mut sweeps = tokio::time::interval(self.sweep_every);
        let mut saves = tokio::time::interval(storage::SAVE_EVERY);
        saves.set_missed_tick_behavior(MissedTickBehavior::Delay);
        saves.reset();
        let mut rest_until = Instant::now();

        let result = loop {
            tokio::select! {
                transitions = self.engine.step() => {
                    self.record(transitions)?;
                    self.board.release_if_old(now());
                    if !self.ready.load(Ordering::Relaxed) && self.engine.is_ready() {
                        self.ready.store(true, Ordering::Relaxed);
                        info!("ready, with {} pods", self.engine.tracker.pod_count());
                    }
                }
                Some(query) = next_query(&mut self.queries, rest_until) => {
                    let began = Instant::now();
                    self.answer(query).await?;
                    rest_until = Instant::now() + began.elapsed().min(LONGEST_REST);
                }
                _ = saves.tick() => self.save().await?,
                _ = sweeps.tick() => self.expire_series(),
                error = self.tasks.failure() => break Err(error),
                stopped = &mut self.stop => break stopped.inspect(|()| info!("stopping")).map_err(Into::into),
            }
        };
        if let Some(storage) = self.storage.take() {
            let state = stored(&mut self.engine, &mut self.table);
            storage.close(state, now()).await?;
        }
        result
    }

    fn record(&mut self, transitions: Vec<Transition>) -> std::io::Result<()> {
        for transition in transitions {
            self.table.record(&transition, now());
            if let Some(log) = &mut self.transition_log
                && let Some(entry) = Entry::of(&transition)
            {
                log.writer.write_all(&entry.json())?;
            }
            if let Some(exit_events) = &self.exit_events {
                exit_events.record(&transition);
            }
            self.board.record(transition, &self.engine.tracker);
        }
        Ok(())
    }

    /// A series lives as long as its pods, so that must wait until they are all known.
    fn expire_series(&mut self) {
        if !self.engine.tracker.lacks_pods() {
            self.table.expire(&self.engine.tracker, now());
        }
    }

    async fn save(&mut self) -> anyhow::Result<()> {
        if let Some(storage) = &mut self.storage {
            let state = stored(&mut self.engine, &mut self.table);
            storage.save(state, now()).await?;
        }
        Ok(())
    }

    /// A client that has hung up needs no answer.
    async fn answer(&mut self, query: Query) -> anyhow::Result<()> {
        let Engine {
            tracker, health, ..
        } = &mut self.engine;
        match query {
            Query::Metrics(scraper, reply) => {
                // A scrape must not be late for the sake of memory.
                let _ = tokio::time::timeout(LONGEST_REST, self.board.release()).await;
                let diagnosis = diagnose(tracker, now());
                let mut snapshot = self
                    .table
                    .snapshot(tracker, diagnosis, health, scraper, now());
                if let Some(storage) = &mut self.storage {
                    let state = stored(&mut self.engine, &mut self.table);
                    storage
                        .save_before_showing(&mut snapshot, state, now())
                        .await?;
                }
                drop(reply.send(snapshot));
            }
            Query::Status(reply) => {
                let status = self.board.status(tracker, health, now());
                self.engine.rounds.note_diagnosis(status.time());
                drop(reply.send(status));
            }
        }
        Ok(())
    }
}

/// Counting stands still during an answer, so it gets as long again before the next one. A client
/// that asks in a loop then cannot starve it.
async fn next_query(queries: &mut mpsc::Receiver<Query>, rest_until: Instant) -> Option<Query> {
    if Instant::now() < rest_until {
        tokio::time::sleep_until(rest_until).await;
    }
    queries.recv().await
}

fn stored<'a>(engine: &'a mut Engine, table: &'a mut Table) -> storage::State<'a> {
    storage::State {
        tracker: &mut engine.tracker,
        positions: &mut engine.positions,
        table,
        health: &mut engine.health,
    }
}

#[cfg(unix)]
pub async fn stop_signal() -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        _ = terminate.recv() => Ok(()),
        interrupted = tokio::signal::ctrl_c() => interrupted,
    }
}

#[cfg(not(unix))]
pub async fn stop_signal() -> std::io::Result<()> {
    tokio::signal::ctrl_c().await
}
