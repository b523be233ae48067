//! Reads saved pods and Events, in whatever form kubectl or the API wrote them, in order of time.

mod json;
mod sorter;
mod yaml;

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};

use anyhow::bail;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::wire::Document;
use crate::lifecycle::{Observation, Recent, Resource, Sighting, Time, fingerprint};
use sorter::{Order, Sorter};

/// Several times what etcd stores, to allow for kubectl's indentation.
const LARGEST_OBJECT: usize = 16 << 20;
const DEEPEST_NESTING: usize = 64;
const WARNINGS_KEPT: usize = 20;

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("line {0}: {1}")]
    Malformed(u64, String),
    #[error("line {0}: one object is larger than {limit} MiB, which no Kubernetes object is", limit = LARGEST_OBJECT >> 20)]
    TooLarge(u64),
    #[error(
        "line {0}: values are nested more than {DEEPEST_NESTING} deep, which no Kubernetes object is"
    )]
    TooDeep(u64),
    #[error(
        "line 1: this is a table or a description, which leaves out most of what happened. Save it again with `kubectl get … -o json`"
    )]
    Table,
    #[error("{0}")]
    Io(#[from] io::Error),
}

/// An object, and where a splitter found it.
struct Found {
    document: Document,
    line: u64,
    in_list: bool,
}

/// The line on which an unfinished last record begins.
type CutOff = Option<u64>;

/// What the files held, beside their observations.
#[derive(Debug, Default)]
pub struct Summary {
    pub has_events: bool,
    /// A pod's deletion came with no time of arrival.
    pub untimed: bool,
    /// A finalizer held a pod in a stream that does not mark deletions.
    pub untyped: bool,
    pub unreadable: BTreeMap<Resource, u64>,
    /// The earliest and the latest moment in the data.
    pub span: Option<(Time, Time)>,
    pub warnings: Vec<String>,
}

impl Summary {
    fn include(&mut self, time: Option<Time>) {
        if let Some(time) = time {
            let (first, last) = self.span.unwrap_or((time, time));
            self.span = Some((first.min(time), last.max(time)));
        }
    }
}

pub struct Reader {
    sorter: Sorter,
    summary: Summary,
    /// How many objects the file being read has given.
    position: u64,
    /// The time given to the last version of each pod name in that file.
    pod_times: Recent<Time>,
    files: u32,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            sorter: Sorter::default(),
            summary: Summary::default(),
            position: 0,
            pod_times: Recent::new(50_000),
            files: 0,
        }
    }
}

impl Reader {
    pub fn read(&mut self, name: &str, input: impl Read) -> anyhow::Result<()> {
        (self.position, self.files) = (0, self.files + 1);
        let mut truncated = false;
        match self.split(name, input, &mut truncated) {
            Err(Fault::Io(error)) => bail!("cannot read {name}: {error}"),
            Err(fault) => bail!("{name}: {fault}"),
            Ok(Some(line)) => self.warn(format!(
                "{name}: line {line}: the last record is cut off, and was left out"
            )),
            Ok(None) if truncated => self.warn(format!(
                "{name}: the gzip data is cut off; what came before was read"
            )),
            Ok(None) if self.position == 0 => self.warn(format!("{name} holds no objects")),
            Ok(None) => {}
        }
        Ok(())
    }

    pub fn finish(
        self,
    ) -> anyhow::Result<(
        impl Iterator<Item = anyhow::Result<(Time, Observation)>>,
        Summary,
    )> {
        Ok((self.sorter.finish()?, self.summary))
    }

    fn split(
        &mut self,
        name: &str,
        input: impl Read,
        truncated: &mut bool,
    ) -> Result<CutOff, Fault> {
        let (magic, input) = peek(input, 2)?;
        let plain: Box<dyn Read> = match magic.as_slice() {
            [0x1f, 0x8b] => Box::new(UntilCut {
                inner: MultiGzDecoder::new(input),
                truncated,
            }),
            _ => Box::new(input),
        };
        let utf8 = DecodeReaderBytesBuilder::new()
            .strip_bom(true)
            .utf8_passthru(true)
            .build(plain);
        let (start, text) = peek(utf8, 4096)?;
        let (start, text) = (
            start.trim_ascii_start(),
            BufReader::with_capacity(1 << 16, text),
        );
        let take = |found| self.take(name, found);
        match start.first() {
            Some(b'{' | b'[') | None => json::split(text, take),
            _ if is_table(start) => Err(Fault::Table),
            _ => yaml::split(text, take),
        }
    }

    fn take(
        &mut self,
        name: &str,
        Found {
            document,
            line,
            in_list,
        }: Found,
    ) -> Result<(), Fault> {
        self.position += 1;
        if document.is_table() {
            return Err(Fault::Table);
        }
        if document.holds_items() {
            return Err(Fault::Malformed(
                line,
                "this list is not laid out as kubectl writes one. Save it with `-o json`".into(),
            ));
        }
        self.summary.include(document.arrived);
        let Some(resource) = document.resource() else {
            let advice = "this is not a Kubernetes object. Save pods and Events with `kubectl get pods,events -o json`";
            let fits = in_list || document.is_kubernetes() || document.watch_type.is_some();
            return if fits {
                Ok(())
            } else {
                Err(Fault::Malformed(line, advice.into()))
            };
        };
        let (arrived, own_time) = (document.arrived, document.own_time(resource));
        let version = document.version().parse().unwrap_or(0);
        let typed = document.watch_type.is_some();
        let deleted = document
            .watch_type
            .as_deref()
            .map_or(document.is_last_version(), |kind| kind == "DELETED");
        let mut time = arrived.or(own_time);
        self.summary.include(time);
        self.summary.has_events |= resource == Resource::Events;

        let reading = document.read(resource);
        if let Some(field) = reading.misfit {
            *self.summary.unreadable.entry(resource).or_default() += 1;
            self.warn(format!(
                "{name}: line {line}: an object was left out, since its {field:?} cannot be read"
            ));
        }
        let sighting = if arrived.is_some() {
            Sighting::Live
        } else {
            Sighting::Late
        };
        let Some(observation) = reading.observation(deleted, sighting) else {
            return Ok(());
        };
        if let Observation::Pod { pod, .. } = &observation {
            self.summary.untimed |= arrived.is_none() && pod.deletion.is_some();
            self.summary.untyped |= !typed
                && !in_list
                && !deleted
                && pod.deletion.is_some_and(|deletion| deletion.grace == 0);
            // The versions of one name keep their order in a stream, whatever their clocks say.
            if !in_list {
                let key = fingerprint((self.files, &pod.namespace, &pod.name));
                time = time.max(self.pod_times.get(key).copied());
                self.pod_times.insert(key, time.unwrap_or(Time::MIN));
            }
        }
        // Within one second of the API's times, the kill that an Event tells of precedes the exit.
        let tie = if arrived.is_some() {
            (false, 0)
        } else {
            (resource == Resource::Pods, version)
        };
        let order = Order {
            time: time.unwrap_or(Time::MIN),
            tie,
            position: self.position,
        };
        Ok(self.sorter.push(order, observation)?)
    }

    fn warn(&mut self, warning: String) {
        match self.summary.warnings.len() {
            ..WARNINGS_KEPT => self.summary.warnings.push(warning),
            WARNINGS_KEPT => self
                .summary
                .warnings
                .push("further warnings are not shown".into()),
            _ => {}
        }
    }
}

/// The first bytes, and a reader that still gives them.
fn peek(mut input: impl Read, length: u64) -> io::Result<(Vec<u8>, impl Read)> {
    let mut start = Vec::new();
    input.by_ref().take(length).read_to_end(&mut start)?;
    Ok((start.clone(), io::Cursor::new(start).chain(input)))
}

/// kubectl's tables, with their header or without, and `kubectl describe`.
fn is_table(start: &[u8]) -> bool {
    let line = start
        .lines()
        .next()
        .and_then(Result::ok)
        .unwrap_or_default();
    let has_columns = line.contains("  ") && line.split_whitespace().count() > 1;
    let is_yaml = line.starts_with(['#', '-', '%'])
        || line
            .split_whitespace()
            .next()
            .is_some_and(|word| word.ends_with(':'));
    has_columns && (!is_yaml || line.starts_with("Name:"))
}

/// Ends without an error where compressed data was cut off.
struct UntilCut<'a, R> {
    inner: R,
    truncated: &'a mut bool,
}

impl<R: Read> Read for UntilCut<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.inner.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                *self.truncated = true;
                Ok(0)
            }
            result => result,
        }
    }
}
