//! Puts observations in order of time in bounded memory, spilling sorted runs to a temporary file.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::rc::Rc;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use crate::lifecycle::{Observation, Time};

const RUN_LENGTH: usize = 8192;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Order {
    pub time: Time,
    pub tie: (bool, u64),
    /// The place in its file, which also sets a file that is given twice beside its copy.
    pub position: u64,
}

type Entry = (Order, Observation);
type Run = Box<dyn Iterator<Item = io::Result<Entry>>>;

#[derive(Default)]
pub struct Sorter {
    unsorted: Vec<Entry>,
    file: Option<Rc<File>>,
    spilled: Vec<Range<u64>>,
}

impl Sorter {
    pub fn push(&mut self, order: Order, observation: Observation) -> io::Result<()> {
        self.unsorted.push((order, observation));
        if self.unsorted.len() < RUN_LENGTH {
            return Ok(());
        }
        let advice = |error| {
            format!("cannot sort it in a temporary file: {error}. Set TMPDIR to a folder with room")
        };
        self.spill()
            .map_err(|error| io::Error::other(advice(error)))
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
        self.spilled.push(start..writer.stream_position()?);
        Ok(())
    }

    pub fn finish(
        mut self,
    ) -> anyhow::Result<impl Iterator<Item = anyhow::Result<(Time, Observation)>>> {
        let mut runs: Vec<Run> = Vec::new();
        for (range, file) in self.spilled.into_iter().zip(self.file.into_iter().cycle()) {
            let lines = BufReader::new(Section { file, range }).lines();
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
        (0..merge.runs.len()).try_for_each(|run| merge.advance(run).map(drop))?;
        Ok(std::iter::from_fn(move || {
            let Reverse((order, run)) = merge.queue.pop()?;
            merge
                .advance(run)
                .transpose()
                .map(|head| head.map(|observation| (order.time, observation)))
        }))
    }
}

struct Merge {
    runs: Vec<Run>,
    heads: Vec<Option<Observation>>,
    queue: BinaryHeap<Reverse<(Order, usize)>>,
}

impl Merge {
    /// Returns the head of a run, and queues its next.
    fn advance(&mut self, run: usize) -> anyhow::Result<Option<Observation>> {
        let next = self.runs[run]
            .next()
            .transpose()
            .context("cannot read the temporary file back")?;
        self.queue
            .extend(next.as_ref().map(|(order, _)| Reverse((*order, run))));
        Ok(std::mem::replace(
            &mut self.heads[run],
            next.map(|(_, observation)| observation),
        ))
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
