//! Keeps the OOM kills of the node's containers current, on a thread that never waits for the network.
//!
//! The kernel's notices say when to read. Cgroup v1 gives none for a kill and v2's can be missed, so
//! every cgroup is also read when the node's own count has risen, and every two minutes in any case.

mod hierarchy;
mod names;
mod node_count;
mod notices;
mod pod;

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use tokio::sync::watch;

pub use names::ContainerName;

use crate::lifecycle::Time;
use crate::source::now;
use hierarchy::{Hierarchy, Version, is_pod};
use names::Links;
use node_count::{NodeCount, kills_on_node};
use notices::{Notice, Notices};
use pod::{Pod, Reading};

const READ_NODE_COUNT_EVERY: Duration = Duration::from_secs(1);
const SEARCH_EVERY: Duration = Duration::from_mins(2);
/// The kubelet names even the agent's own container only after it has started.
const LONGEST_BLINDNESS: Duration = Duration::from_secs(10);
const SEARCH_EVERY_WHILE_BLIND: Duration = Duration::from_secs(1);
/// A pod that fills its limit with cached files gives a hundred notices a second on cgroup v2. A
/// pause loses nothing there, since the pod's count outlives its containers.
const PAUSE_AFTER_NOTICE: Duration = Duration::from_millis(100);
const MOST_PASSES: usize = 3;
/// For how long a run stays after its cgroup, to be named and counted.
const KEPT: Duration = Duration::from_mins(10);

/// The runs that have had a kill, by container ID.
pub type Runs = BTreeMap<String, Run>;

#[derive(Debug, Clone)]
pub struct Run {
    /// With its restart count. A sandbox never gets a name.
    pub name: Option<(ContainerName, i32)>,
    pub kills: u32,
    /// Those that this process found when it started.
    pub kills_at_start: u32,
    pub last_kill: Time,
    /// In bytes.
    pub memory_limit: Option<u64>,
    /// When its cgroup went.
    pub ended: Option<Time>,
}

pub struct Node {
    hierarchy: Hierarchy,
    links: Links,
    notices: Notices,
    pods: HashMap<PathBuf, Pod>,
    runs: Runs,
    vmstat: PathBuf,
    node_count: NodeCount,
    has_news: bool,
    has_started: bool,
    blind_since: Option<Instant>,
    next_read: Instant,
    next_search: Instant,
}

impl Node {
    pub fn open(cgroups: &Path, container_logs: &Path, procfs: &Path) -> anyhow::Result<Self> {
        let hierarchy = Hierarchy::find(cgroups)?;
        let links = Links::open(container_logs)?;
        let mut notices = Notices::new().context("cannot use inotify")?;
        notices.watch_folder(container_logs);
        let vmstat = procfs.join("vmstat");
        Ok(Self {
            node_count: NodeCount::at(kills_on_node(&vmstat)?),
            vmstat,
            hierarchy,
            links,
            notices,
            pods: HashMap::new(),
            runs: Runs::new(),
            has_news: false,
            has_started: false,
            blind_since: None,
            next_read: Instant::now(),
            next_search: Instant::now(),
        })
    }

    /// Sends nothing until it has seen the node's containers, and returns why if it cannot.
    pub fn watch(mut self, sender: watch::Sender<Runs>) -> anyhow::Error {
        let mut watch = || -> anyhow::Result<Infallible> {
            loop {
                self.do_what_is_due()?;
                if self.has_started && std::mem::take(&mut self.has_news) {
                    sender.send_replace(self.runs.clone());
                }
                self.await_notices()?;
            }
        };
        let Err(error) = watch();
        error
    }

    fn do_what_is_due(&mut self) -> anyhow::Result<()> {
        let moment = Instant::now();
        if moment >= self.next_search {
            self.search_or_give_up(moment)?;
        }
        if moment >= self.next_read {
            self.next_read = moment + READ_NODE_COUNT_EVERY;
            self.compare_with_node_count(Vec::new())?;
        }
        for pod in self.pods.values_mut() {
            pod.read_limits_if_due(moment);
        }
        Ok(())
    }

    fn await_notices(&mut self) -> anyhow::Result<()> {
        let reads = self.pods.values().filter_map(Pod::next_read_of_limits);
        let deadline = reads.fold(self.next_read.min(self.next_search), Instant::min);
        let notices = self.notices.wait(deadline);
        let notices = notices.context("cannot wait for the kernel's notices")?;
        if notices.is_empty() {
            return Ok(());
        }
        // First all who came, so that the kills of one who is gone again go to no other.
        for notice in &notices {
            if let Notice::Entry {
                folder,
                name,
                has_come: true,
            } = notice
                && let Some(pod) = self.pods.get_mut(folder)
            {
                pod.welcome(name);
            }
        }
        let mut readings = Vec::new();
        for notice in &notices {
            self.heed(notice, &mut readings);
        }
        if readings.is_empty() && notices.iter().any(|it| matches!(it, Notice::Changed(_))) {
            std::thread::sleep(PAUSE_AFTER_NOTICE);
        }
        self.take_in(readings)
    }

    /// What cannot be read here is left to the next search, which says why.
    fn heed(&mut self, notice: &Notice, readings: &mut Vec<Reading>) {
        match notice {
            Notice::Changed(path) => {
                if let Some(pod) = self.pods.get_mut(path) {
                    pod.read_if_risen(readings);
                }
            }
            Notice::Entry { folder, name, .. } => {
                if let Some(pod) = self.pods.get_mut(folder) {
                    let _ = pod.read(readings);
                } else if folder == self.links.folder() {
                    self.name_runs();
                } else if is_pod(name) {
                    let _ = self.read_pod(folder.join(name), readings);
                } else {
                    self.next_search = Instant::now();
                }
            }
            Notice::Overflow => self.next_search = Instant::now(),
        }
    }

    fn search_or_give_up(&mut self, moment: Instant) -> anyhow::Result<()> {
        match self.search() {
            Ok(()) => {
                self.blind_since = None;
                self.next_search = moment + SEARCH_EVERY;
                self.has_news |= !self.has_started;
                self.has_started = true;
                Ok(())
            }
            Err(error) => {
                self.next_search = moment + SEARCH_EVERY_WHILE_BLIND;
                let blind_for = moment - *self.blind_since.get_or_insert(moment);
                (blind_for < LONGEST_BLINDNESS).then_some(()).ok_or(error)
            }
        }
    }

    fn search(&mut self) -> anyhow::Result<()> {
        let notices = &mut self.notices;
        let mut paths = self.hierarchy.pods(|parent| notices.watch_folder(parent))?;
        paths.extend(self.pods.keys().cloned());
        let mut readings = Vec::new();
        let outcome = (paths.into_iter()).try_for_each(|path| self.read_pod(path, &mut readings));
        self.take_in(readings)?;
        outcome?;
        self.pods.values_mut().for_each(Pod::read_limits);
        self.name_runs();
        let horizon = now().minus(KEPT);
        (self.runs).retain(|_, run| run.ended.is_none_or(|ended| ended > horizon));

        let is_seen = |id: &str| self.pods.values().any(|pod| pod.can_read(id));
        ensure!(
            self.links.any(is_seen)?,
            "none of the containers that {} names has a cgroup under {}, so their kills cannot be \
             seen. Both must be the node's own folders",
            self.links.folder().display(),
            self.hierarchy.root.display(),
        );
        Ok(())
    }

    fn read_pod(&mut self, path: PathBuf, readings: &mut Vec<Reading>) -> anyhow::Result<()> {
        let version = self.hierarchy.version;
        let pod = self.pods.entry(path.clone()).or_insert_with(|| {
            self.notices.watch_folder(&path);
            if version == Version::V2 {
                self.notices.watch_counts(&path);
            }
            let mut pod = Pod::new(path.clone(), version);
            if self.has_started {
                pod.await_limits();
            }
            pod
        });
        let exists = (pod.read(readings))
            .with_context(|| format!("cannot read the cgroups in {}", path.display()))?;
        if !exists {
            self.pods.remove(&path);
            self.notices.forget(&path);
        }
        Ok(())
    }

    fn take_in(&mut self, readings: Vec<Reading>) -> anyhow::Result<()> {
        let suspects = self.note(readings);
        if suspects.is_empty() {
            return Ok(());
        }
        self.compare_with_node_count(suspects)
    }

    fn compare_with_node_count(&mut self, mut suspects: Vec<Reading>) -> anyhow::Result<()> {
        let mut on_node = self.node_count.settled;
        // The counts can be compared only if no kill came while they were read.
        for _ in 0..MOST_PASSES {
            let latest = kills_on_node(&self.vmstat)?;
            if latest == on_node {
                break;
            }
            on_node = latest;
            suspects.append(&mut self.read_every_pod());
        }
        self.note(self.node_count.credit(on_node, suspects));
        self.node_count = NodeCount::at(on_node);
        Ok(())
    }

    /// Returns the suspects. A cgroup that goes in the middle of a reading shows as gone in the next.
    fn read_every_pod(&mut self) -> Vec<Reading> {
        let mut readings = Vec::new();
        for pod in self.pods.values_mut() {
            let _ = pod.read(&mut readings);
            if pod.has_lost_a_child() {
                let _ = pod.read(&mut readings);
            }
        }
        self.note(readings)
    }

    /// Returns the suspects among them.
    fn note(&mut self, mut readings: Vec<Reading>) -> Vec<Reading> {
        for reading in readings.iter().filter(|reading| reading.kills > 0) {
            let run = self
                .runs
                .entry(reading.id.clone())
                .or_insert_with_key(|id| Run {
                    name: self.links.name_of(id),
                    kills: 0,
                    kills_at_start: if self.has_started { 0 } else { reading.kills },
                    last_kill: now(),
                    memory_limit: None,
                    ended: None,
                });
            if reading.kills > run.kills {
                self.node_count.shown_since += u64::from(reading.kills - run.kills);
                run.kills = reading.kills;
                run.last_kill = now();
                run.memory_limit = reading.memory_limit;
                self.has_news = true;
            }
            run.ended = reading.has_ended.then(now);
        }
        readings.retain(|reading| reading.is_suspect);
        readings
    }

    fn name_runs(&mut self) {
        for (id, run) in self.runs.iter_mut().filter(|(_, run)| run.name.is_none()) {
            run.name = self.links.name_of(id);
            self.has_news |= run.name.is_some();
        }
    }
}
