//! Reads saved objects, in whatever form kubectl or the API wrote them, in order of time.
//!
//! Give a [`Reader`] every file and folder, then take the observations from [`Reader::finish`].

mod fault;
mod folder;
mod form;
mod json;
mod logs;
mod preamble;
mod sorter;
#[cfg(test)]
mod tests;
mod uids;
mod yaml;

use std::collections::BTreeMap;
use std::io::Read;

use anyhow::bail;

pub use folder::files_in;

use super::wire::{Document, InvalidField};
use crate::lifecycle::{Observation, Pod, Recent, Resource, Sighting, State, Time, fingerprint};
use fault::Fault;
use preamble::Preamble;
use sorter::{Order, Sorter, Tie};
use uids::Uids;

const WARNINGS_KEPT: usize = 20;
const POD_NAMES_REMEMBERED: usize = 50_000;

/// An object, and where a splitter found it.
struct Found {
    document: Document,
    line: u64,
    in_list: bool,
}

/// What a readable file held around its objects.
struct Form {
    /// How many lines of something else stood above them.
    preamble_lines: u64,
    ending: Ending,
}

/// How a readable file ended.
enum Ending {
    Whole,
    /// With the line on which the unfinished record begins.
    CutInRecord(u64),
    CutInLog,
    CutInGzip,
}

/// What the files held, beside their observations.
#[derive(Debug, Default)]
pub struct Summary {
    pub has_events: bool,
    /// A pod's deletion came with no time of arrival.
    pub has_untimed_deletion: bool,
    /// A finalizer held a pod in a stream that does not mark deletions.
    pub has_unmarked_deletion: bool,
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

#[derive(Clone, Copy, Default, PartialEq)]
enum Origin {
    /// The user named it.
    #[default]
    Named,
    Folder,
}

/// The file that is being read.
#[derive(Default)]
struct CurrentFile {
    name: String,
    origin: Origin,
    number: u32,
    /// How many documents it has given.
    position: u64,
    has_kubernetes_objects: bool,
}

pub struct Reader {
    sorter: Sorter,
    summary: Summary,
    uids: Uids,
    file: CurrentFile,
    /// The time given to the last version of each pod name in a file.
    pod_times: Recent<Time>,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            sorter: Sorter::default(),
            summary: Summary::default(),
            uids: Uids::default(),
            file: CurrentFile::default(),
            pod_times: Recent::new(POD_NAMES_REMEMBERED),
        }
    }
}

impl Reader {
    pub fn read(&mut self, name: &str, input: impl Read) -> anyhow::Result<()> {
        self.start_file(name, Origin::Named);
        match self.split(input, Preamble::Allowed) {
            Err(Fault::Io(error)) => bail!("cannot read {name}: {error}"),
            Err(fault) => bail!("{name}: {fault}"),
            Ok(Form {
                ending: Ending::Whole,
                ..
            }) if self.file.position == 0 => {
                self.warn(format!("{name} holds no objects"));
            }
            Ok(form) => self.warn_of(form),
        }
        Ok(())
    }

    pub fn finish(
        self,
    ) -> anyhow::Result<(
        impl Iterator<Item = anyhow::Result<(Time, Observation)>>,
        Summary,
    )> {
        let uids = self.uids;
        let observations = self.sorter.finish()?.filter_map(move |item| match item {
            Ok((time, observation)) => Some(Ok((time, uids.repair(observation)?))),
            Err(error) => Some(Err(error)),
        });
        Ok((observations, self.summary))
    }

    fn start_file(&mut self, name: &str, origin: Origin) {
        self.file = CurrentFile {
            name: name.to_owned(),
            origin,
            number: self.file.number + 1,
            ..CurrentFile::default()
        };
    }

    fn split(&mut self, input: impl Read, preamble: Preamble) -> Result<Form, Fault> {
        form::split(input, preamble, |found| self.take(found))
    }

    fn take(&mut self, found: Found) -> Result<(), Fault> {
        self.file.position += 1;
        refuse_other_things(&found)?;
        let resource = found.document.resource();
        self.file.has_kubernetes_objects |= resource.is_some() || found.document.is_kubernetes();
        self.summary.include(found.document.arrived);
        match resource {
            Some(resource) => self.take_object(found, resource),
            None => Ok(()),
        }
    }

    fn take_object(&mut self, found: Found, resource: Resource) -> Result<(), Fault> {
        let document = found.document;
        let arrived = document.arrived;
        let mut time = arrived.or(document.own_time(resource));
        let tie = Tie::of(&document, resource);
        let marks_deletions = found.in_list || document.watch_type.is_some();
        let deleted = match &document.watch_type {
            Some(watch_type) => watch_type == "DELETED",
            None => document.is_last_version(),
        };
        let sighting = match arrived {
            Some(_) => Sighting::Live,
            None => Sighting::Late,
        };
        self.summary.include(time);
        self.summary.has_events |= resource == Resource::Events;

        let reading = document.read(resource);
        if let Some(field) = reading.invalid {
            if let InvalidField::TooLong(_) = field {
                let message = format!("an object is too large: {field}");
                return Err(Fault::Malformed(found.line, message));
            }
            *self.summary.unreadable.entry(resource).or_default() += 1;
            self.warn(format!(
                "{}: line {}: an object was left out, since {field}",
                self.file.name, found.line
            ));
        }
        let Some(observation) = reading.observation(deleted, sighting) else {
            return Ok(());
        };
        if let Observation::Pod { pod, .. } = &observation {
            if self.file.origin == Origin::Folder && is_manifest(pod) {
                return Ok(());
            }
            if let Some(deletion) = pod.deletion {
                let is_held = deletion.grace == 0 && !deleted;
                self.summary.has_untimed_deletion |= arrived.is_none();
                self.summary.has_unmarked_deletion |= is_held && !marks_deletions;
            }
            if !found.in_list {
                time = Some(self.after_earlier_versions(pod, time));
            }
        }
        let order = Order {
            time: time.unwrap_or(Time::MIN),
            tie,
            position: self.file.position,
        };
        self.uids.learn(&observation);
        if arrived.is_none()
            && let Some(first) = as_created(&observation)
        {
            let time = Time::MIN;
            self.sorter
                .push(Order { time, ..order }, first)
                .map_err(Fault::NoRoom)?;
        }
        self.sorter.push(order, observation).map_err(Fault::NoRoom)
    }

    /// The versions of one name keep their order in a stream, whatever their clocks say.
    fn after_earlier_versions(&mut self, pod: &Pod, time: Option<Time>) -> Time {
        let key = fingerprint((self.file.number, &pod.namespace, &pod.name));
        let earlier = self.pod_times.get(key).copied();
        let time = time.max(earlier).unwrap_or(Time::MIN);
        self.pod_times.insert(key, time);
        time
    }

    fn warn_of(&mut self, form: Form) {
        let name = self.file.name.clone();
        if form.preamble_lines > 0 {
            let first = form.preamble_lines + 1;
            self.warn(format!(
                "{name}: the objects begin on line {first}; the text above was passed over"
            ));
        }
        let warning = match form.ending {
            Ending::Whole => return,
            Ending::CutInRecord(line) => {
                format!("{name}: line {line}: the last record is cut off, and was left out")
            }
            Ending::CutInLog => {
                format!("{name}: the dump is cut off inside a log; what came before was read")
            }
            Ending::CutInGzip => {
                format!("{name}: the gzip data is cut off; what came before was read")
            }
        };
        self.warn(warning);
    }

    fn warn(&mut self, warning: String) {
        let warnings = &mut self.summary.warnings;
        match warnings.len() {
            ..WARNINGS_KEPT => warnings.push(warning),
            WARNINGS_KEPT => warnings.push("further warnings are not shown".into()),
            _ => {}
        }
    }
}

/// A saved Job is dated by its end, but its pods need to know of it before that.
fn as_created(observation: &Observation) -> Option<Observation> {
    let Observation::Controller { controller, .. } = observation else {
        return None;
    };
    let mut controller = controller.clone();
    controller.refusal = None;
    controller.end = None;
    controller.is_being_deleted = false;
    Some(Observation::Controller {
        controller,
        deleted: false,
        sighting: Sighting::Late,
    })
}

/// Passes anything that may stand beside pods and Events, such as objects of other kinds.
fn refuse_other_things(found: &Found) -> Result<(), Fault> {
    let document = &found.document;
    if document.is_table() {
        return Err(Fault::Table);
    }
    if document.is_audit_record() {
        return Err(Fault::AuditLog(found.line));
    }
    if document.holds_items() {
        let advice = "this list is not laid out as kubectl writes one. Save it with `-o json`";
        return Err(Fault::Malformed(found.line, advice.into()));
    }
    let belongs = found.in_list
        || document.is_kubernetes()
        || document.resource().is_some()
        || document.watch_type.is_some();
    if belongs {
        Ok(())
    } else {
        Err(Fault::NotKubernetes(found.line))
    }
}

/// A pod as someone wrote it, which no cluster has yet created. Bundles hold those of static pods.
fn is_manifest(pod: &Pod) -> bool {
    let has_no_status = pod
        .containers
        .iter()
        .all(|container| matches!(container.state, State::Unreported));
    pod.created.is_none() && pod.scheduled.is_none() && has_no_status
}
