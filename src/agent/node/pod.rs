//! The cgroups of one pod, and the kills in each.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::hierarchy::{Counts, Version, children, container_id, has_reached, is_gone, is_pod};

/// A new container's limit is set some time after its cgroup is made, and a kill can take the cgroup
/// away soon after that. So the limit is read again and again: this often at first, then more rarely.
const SHORTEST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_WAIT_FOR_LIMIT: Duration = Duration::from_secs(10);

/// News of a container: it has had a kill, or it has ended.
#[derive(Clone, Default)]
pub struct Reading {
    pub id: String,
    pub kills: u32,
    pub memory_limit: Option<u64>,
    pub has_ended: bool,
    /// It has ended on v1, and its pod has been as large as its limit.
    pub is_suspect: bool,
}

pub struct Pod {
    path: PathBuf,
    version: Version,
    /// The oldest first.
    children: Vec<Child>,
    /// On v2, the pod's own counts. They include those of its removed children.
    whole: Counts,
    of_removed: Counts,
    newcomer: Option<Newcomer>,
    has_lost_a_child: bool,
}

#[derive(Clone, Copy)]
struct Newcomer {
    since: Instant,
    next_read: Instant,
}

/// A container, a sandbox, or a helper of the runtime.
#[derive(Default)]
struct Child {
    name: String,
    /// `None` until they could be read.
    counts: Option<Counts>,
    memory_limit: Option<u64>,
}

impl Child {
    fn counts(&self) -> Counts {
        self.counts.unwrap_or_default()
    }

    fn reading(&self) -> Option<Reading> {
        Some(Reading {
            id: container_id(&self.name)?.into(),
            kills: self.counts().processes(),
            memory_limit: self.memory_limit,
            ..Reading::default()
        })
    }
}

impl Pod {
    pub fn new(path: PathBuf, version: Version) -> Self {
        Self {
            path,
            version,
            children: Vec::new(),
            whole: Counts::default(),
            of_removed: Counts::default(),
            newcomer: None,
            has_lost_a_child: false,
        }
    }

    /// `id` may be only the beginning of one.
    pub fn can_read(&self, id: &str) -> bool {
        let read = self.children.iter().filter(|child| child.counts.is_some());
        let mut ids = read.filter_map(|child| container_id(&child.name));
        ids.any(|own| own.starts_with(id))
    }

    /// Notes a child that has just come, even if it is gone again before it can be read.
    pub fn welcome(&mut self, name: &str) {
        self.add_child(name);
        self.await_limits();
    }

    fn add_child(&mut self, name: &str) {
        if self.children.iter().all(|child| child.name != name) {
            self.children.push(Child {
                name: name.into(),
                ..Child::default()
            });
        }
    }

    pub fn await_limits(&mut self) {
        let since = Instant::now();
        self.newcomer = Some(Newcomer {
            since,
            next_read: since,
        });
    }

    pub fn next_read_of_limits(&self) -> Option<Instant> {
        self.newcomer.map(|newcomer| newcomer.next_read)
    }

    pub fn read_limits_if_due(&mut self, moment: Instant) {
        let due = self.newcomer.take_if(|it| it.next_read <= moment);
        if let Some(Newcomer { since, .. }) = due {
            self.read_limits();
            let waited = moment - since;
            let next_read = moment + SHORTEST_PAUSE.max(waited / 8);
            self.newcomer =
                (waited < LONGEST_WAIT_FOR_LIMIT).then_some(Newcomer { since, next_read });
        }
    }

    pub fn read_limits(&mut self) {
        for child in &mut self.children {
            if let Ok(limit) = self.version.memory_limit(&self.path.join(&child.name)) {
                child.memory_limit = limit;
            }
        }
    }

    /// Reads the known children, if the pod's own count says that one has news.
    pub fn read_if_risen(&mut self, readings: &mut Vec<Reading>) {
        let whole = self.read_whole();
        if whole != Some(self.whole) {
            let is_read = self.read_children(readings).is_ok() && !self.has_lost_a_child;
            self.whole = whole.filter(|_| is_read).unwrap_or(self.whole);
        }
    }

    /// Finds the children that came and went, and reads them all. Returns whether the pod exists.
    pub fn read(&mut self, readings: &mut Vec<Reading>) -> io::Result<bool> {
        let names = match children(&self.path) {
            Err(error) if is_gone(&error) => None,
            names => Some(names?),
        };
        let exists = names.is_some();
        let names = names.unwrap_or_default();
        let is_removed = |child: &mut Child| !names.contains(&child.name);
        let mut removed: Vec<_> = self.children.extract_if(.., is_removed).collect();
        for name in &names {
            self.add_child(name);
        }

        // The kernel counts in the child first, so in this order the pod has no kill that a child lacks.
        let whole = self.read_whole();
        let outcome = self.read_children(readings);
        if let Some(whole) = whole.filter(|_| self.is_only_containers()) {
            let children = self.children.iter();
            let of_removed = children.fold(whole, |rest, child| rest - child.counts());
            credit_unseen_kills(&mut removed, of_removed - self.of_removed);
            self.of_removed = match outcome {
                Ok(()) if !self.has_lost_a_child => of_removed,
                _ => (removed.iter()).fold(self.of_removed, |sum, child| sum + child.counts()),
            };
        }
        for reading in removed.iter().filter_map(Child::reading) {
            let limit = reading.memory_limit.filter(|_| self.version == Version::V1);
            readings.push(Reading {
                has_ended: true,
                is_suspect: limit.is_some_and(|limit| has_reached(&self.path, limit)),
                ..reading
            });
        }
        outcome.map(|()| exists)
    }

    /// Otherwise it is the runtime's own cgroup, whose processes can be killed too.
    fn is_only_containers(&self) -> bool {
        let name = self.path.file_name().and_then(|name| name.to_str());
        name.is_some_and(is_pod)
    }

    fn read_whole(&self) -> Option<Counts> {
        (self.version == Version::V2).then(|| self.version.counts(&self.path).ok())?
    }

    /// Whether one that was listed had gone when it was last to be read.
    pub fn has_lost_a_child(&self) -> bool {
        self.has_lost_a_child
    }

    fn read_children(&mut self, readings: &mut Vec<Reading>) -> io::Result<()> {
        self.has_lost_a_child = false;
        for child in &mut self.children {
            let path = self.path.join(&child.name);
            let counts = match self.version.counts(&path) {
                Err(error) if is_gone(&error) => {
                    self.has_lost_a_child = true;
                    continue;
                }
                counts => counts?,
            };
            let has_risen = counts.processes() > child.counts().processes();
            child.counts = Some(counts);
            if has_risen {
                if let Ok(limit) = self.version.memory_limit(&path) {
                    child.memory_limit = limit;
                }
                readings.extend(child.reading());
            }
        }
        Ok(())
    }
}

/// A cgroup can be removed before the kill that emptied it was read. On v2 the pod's count still has
/// that kill. Of several that went at once it is the youngest container's, and so not the sandbox's.
fn credit_unseen_kills(removed: &mut [Child], of_all: Counts) {
    let unseen = (removed.iter()).fold(of_all, |rest, child| rest - child.counts());
    let is_container = |child: &&mut Child| container_id(&child.name).is_some();
    if let Some(youngest) = removed.iter_mut().rfind(is_container) {
        youngest.counts = Some(youngest.counts() + unseen);
    }
}
