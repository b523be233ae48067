//! Puts observations in order of time in bounded memory, spilling sorted runs to a temporary file.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::rc::Rc;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use crate::lifecycle::{Observation, Resource, Time};
use crate::source::wire::Document;

const RUN_LENGTH: usize = 8192;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Order {
    pub time: Time,
    pub tie: Tie,
    /// The place in its file, which also sets a file that is given twice beside its copy.
    pub position: u64,
}

/// Orders what has the same time. The API's times are whole seconds, and within one of them the
/// kill that an Event tells of precedes the exit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Tie {
    /// A recording is in order already.
    AsRecorded,
    Other {
        version: u64,
    },
    Pod {
        version: u64,
    },
}

impl Tie {
    pub fn of(document: &Document, resource: Resource) -> Self {
        let version = document.version().parse().unwrap_or(0);
        match resource {
            _ if document.arrived.is_some() => Self::AsRecorded,
            Resource::Pods => Self::Pod { version },
            _ => Self::Other { version },
        }
    }
}

type Entry = (Order, Observation);
type Run = Box<dyn Iterator<Item = io::Result<Entry>>>;

#[derive(Default)]
pub struct Sorter {
    unsorted: Vec<Entry>,
    file: Option<Rc<File>>,
    spilled: Vec<Section>,
}

impl Sorter {
    pub fn push(&mut self, order: Order, observation: Observation) -> io::Result<()> {
        self.unsorted.push((order, observation));
        if self.unsorted.len() < RUN_LENGTH {
            return Ok(());
        }
        self.spill()
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = match &self.file {
            Some(file) => file,
            None => self.file.insert(Rc::new(tempfile::tempfile()?)),
        };
        let mut writer = BufWriter::new(&**file);
        let start = writer.stream_position()?;
        self.unsorted.sort_by_key(|(order, _)| *order);
        for entry in self.unsorted.drain(..) {
            serde_json::to_writer(&mut writer, &entry)?;
            writer.write_all(b"\n")?;
        }
        self.spilled.push(Section {
            file: file.clone(),
            range: start..writer.stream_position()?,
        });
        Ok(())
    }

    pub fn finish(
        mut self,
    ) -> anyhow::Result<impl Iterator<Item = anyhow::Result<(Time, Observation)>>> {
        let mut runs: Vec<Run> = Vec::new();
        for section in self.spilled {
            let lines = BufReader::new(section).lines();
            runs.push(Box::new(
                lines.map(|line| Ok(serde_json::from_str(&line?)?)),
            ));
        }
        self.unsorted.sort_by_key(|(order, _)| *order);
        runs.push(Box::new(self.unsorted.into_iter().map(Ok)));

        let mut merge = Merge {
            heads: vec![None; runs.len()],
            queue: BinaryHeap::new(),
            runs,
        };
        for run in 0..merge.runs.len() {
            merge.load_head(run)?;
        }
        Ok(std::iter::from_fn(move || merge.pop().transpose()))
    }
}

struct Merge {
    runs: Vec<Run>,
    /// The next observation of each run.
    heads: Vec<Option<Observation>>,
    /// The order of each head, with its run.
    queue: BinaryHeap<Reverse<(Order, usize)>>,
}

impl Merge {
    fn pop(&mut self) -> anyhow::Result<Option<(Time, Observation)>> {
        let Some(Reverse((order, run))) = self.queue.pop() else {
            return Ok(None);
        };
        let head = self.heads[run].take();
        self.load_head(run)?;
        Ok(head.map(|observation| (order.time, observation)))
    }

    fn load_head(&mut self, run: usize) -> anyhow::Result<()> {
        if let Some(entry) = self.runs[run].next() {
            let (order, observation) = entry.context("cannot read the temporary file back")?;
            self.queue.push(Reverse((order, run)));
            self.heads[run] = Some(observation);
        }
        Ok(())
    }
}

/// One run's part of the shared file.
struct Section {
    file: Rc<File>,
    range: Range<u64>,
}

impl Read for Section {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = &*self.file;
        file.seek(SeekFrom::Start(self.range.start))?;
        let length = file.take(self.range.end - self.range.start).read(buffer)?;
        self.range.start += length as u64;
        Ok(length)
    }
}
