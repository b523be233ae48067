//! A scripted API server on loopback: real lists and watches, and faults on demand.

mod events;
mod format;
mod protobuf;
mod routes;
mod secrets;
mod whole;

use std::collections::{BTreeMap, VecDeque};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Exporter, binary, eventually};
use format::Encoded;
pub use format::Format;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    List,
    /// A later page of a list.
    Continue,
    /// A list of one object, which asks only for the current version.
    Check,
    Watch,
    StreamingList,
    /// One object, by its name.
    Get,
    Write,
}

#[derive(Debug, Clone)]
pub enum Fault {
    /// The proper answer, so that a later request gets the next fault.
    None,
    Status(u16),
    /// This status, with a body that does not repeat it.
    Proxy(u16),
    RetryAfter(u32),
    /// Status 200, and an `ERROR` event with this code.
    InStream(u16),
    /// Sends the first half of the next object or page, and drops the connection.
    Cut,
    /// Status 200, and then nothing until the client leaves.
    Silence,
    /// No answer at all.
    Hang,
    /// Status 200, this text as JSON, and a proper end.
    Body(String),
    /// The same for protobuf.
    Bytes(Vec<u8>),
}

#[derive(Debug, Clone)]
pub struct Request {
    pub verb: Verb,
    pub resource: String,
    /// The path and the query.
    pub target: String,
    pub user_agent: Option<String>,
    pub time: Instant,
}

type Objects = Arc<[Encoded]>;
/// By resource, namespace and name.
type Stored = BTreeMap<(String, String, String), Encoded>;

/// A snapshot of etcd.
pub struct Backup {
    version: u64,
    objects: Stored,
}

struct Change {
    version: u64,
    resource: String,
    namespace: String,
    name: String,
    kind: &'static str,
    object: Encoded,
    /// What it replaced.
    before: Option<Encoded>,
}

#[derive(Default)]
struct State {
    version: u64,
    format: Format,
    /// Without a cache, every list that has a limit comes in pages.
    lacks_cache: bool,
    objects: Stored,
    /// By name. They are only ever sent as JSON.
    secrets: BTreeMap<String, Value>,
    /// By namespace and name, those that clients wrote. They are among the objects too.
    written_events: BTreeMap<String, Value>,
    history: VecDeque<Arc<Change>>,
    /// A watch from before this version gets a 410.
    compacted: u64,
    /// The version and the objects of each list that is under way.
    lists: BTreeMap<usize, (u64, Objects)>,
    faults: Vec<(Verb, String, Fault)>,
    /// Resources that answer with nothing but this status.
    refused: BTreeMap<String, u16>,
    /// Raised to end every open watch.
    generation: u64,
    token: String,
    requests: Vec<Request>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

impl Shared {
    fn write(&self, mut object: Value, deleted: bool) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let resource = text(&object["kind"]).to_lowercase() + "s";
        let (namespace, name) = (
            text(&object["metadata"]["namespace"]),
            text(&object["metadata"]["name"]),
        );
        let mut state = self.state.lock().unwrap();
        state.version += 1;
        let (version, key) = (
            state.version,
            (resource.clone(), namespace.clone(), name.clone()),
        );
        object["metadata"]["resourceVersion"] = version.to_string().into();
        let object = state.format.encode(&object);
        let before = state.objects.get(&key).cloned();
        let kind = if deleted {
            state.objects.remove(&key);
            "DELETED"
        } else {
            state
                .objects
                .insert(key, object.clone())
                .map_or("ADDED", |_| "MODIFIED")
        };
        state.history.push_back(Arc::new(Change {
            version,
            resource,
            namespace,
            name,
            kind,
            object,
            before,
        }));
        self.changed.notify_all();
    }
}

pub struct ApiServer {
    shared: Arc<Shared>,
    folder: TempDir,
}

impl ApiServer {
    pub fn start() -> Self {
        Self::answering_in(Format::Protobuf)
    }

    pub fn answering_in(format: Format) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            shared: Arc::default(),
            folder: tempfile::tempdir().unwrap(),
        };
        server.state().version = 1;
        server.state().format = format;
        server.rotate_token("first");
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": {"server": format!("http://{}", listener.local_addr().unwrap())}}],
            "users": [{"name": "test", "user": {"tokenFile": server.folder.path().join("token")}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "shop"}}],
            "current-context": "test",
        });
        std::fs::write(server.kubeconfig(), kubeconfig.to_string()).unwrap();
        let shared = server.shared.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || routes::serve(&shared, stream));
            }
        });
        server
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.folder.path().join("kubeconfig")
    }

    /// The binary, pointed at this server.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = binary();
        command.env("KUBECONFIG", self.kubeconfig()).args(arguments);
        command
    }

    /// An exporter that is ready, and whose Pod watch is open.
    pub fn exporter(&self, arguments: &[&str]) -> Exporter {
        let watches = || {
            self.requests(Verb::Watch, "pods").len()
                + self.requests(Verb::StreamingList, "pods").len()
        };
        let before = watches();
        let exporter = Exporter::start(&mut self.command(arguments)).ready();
        eventually(Duration::from_secs(60), || {
            (watches() > before).then_some(()).ok_or("no watch".into())
        });
        exporter
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.shared.state.lock().unwrap()
    }

    pub fn put(&self, object: impl Into<Value>) {
        self.shared.write(object.into(), false);
    }

    pub fn delete(&self, object: impl Into<Value>) {
        self.shared.write(object.into(), true);
    }

    /// Each fault answers one request, in the order in which they were scripted.
    pub fn script(&self, verb: Verb, resource: &str, faults: impl IntoIterator<Item = Fault>) {
        self.state().faults.extend(
            faults
                .into_iter()
                .map(|fault| (verb, resource.to_owned(), fault)),
        );
    }

    /// Ends the open watches properly, as their timeout would.
    pub fn end_watches(&self) {
        self.state().generation += 1;
        self.shared.changed.notify_all();
    }

    /// `resource` is such as `pods` or, for one namespace, `shop/pods`.
    pub fn refuse(&self, resource: &str, status: u16) {
        self.state().refused.insert(resource.to_owned(), status);
        self.end_watches();
    }

    pub fn allow(&self, resource: &str) {
        self.state().refused.remove(resource);
    }

    /// Forgets the history, so that a watch which is behind must list again.
    pub fn compact(&self) {
        self.compact_all_but(0);
    }

    /// Forgets the history before the `latest` changes.
    pub fn compact_all_but(&self, latest: u64) {
        let mut state = self.state();
        let compacted = state.version.saturating_sub(latest);
        state.compacted = compacted;
        state.history.retain(|change| change.version > compacted);
    }

    /// Makes changes that no watch will ever show.
    pub fn gap(&self, changes: impl FnOnce()) {
        let resources = ["pods", "events"];
        resources
            .iter()
            .for_each(|resource| self.refuse(resource, 503));
        changes();
        self.state().version += 1;
        self.compact();
        resources.iter().for_each(|resource| self.allow(resource));
    }

    pub fn disable_cache(&self) {
        self.state().lacks_cache = true;
    }

    pub fn backup(&self) -> Backup {
        let state = self.state();
        Backup {
            version: state.version,
            objects: state.objects.clone(),
        }
    }

    /// Goes back in time, as after a restore of etcd.
    pub fn restore(&self, backup: Backup) {
        let mut state = self.state();
        state.version = backup.version;
        state.objects = backup.objects;
        state.compacted = backup.version;
        state.history.clear();
        state.generation += 1;
        self.shared.changed.notify_all();
    }

    pub fn rotate_token(&self, token: &str) {
        std::fs::write(self.folder.path().join("token"), token).unwrap();
        self.state().token = token.to_owned();
    }

    pub fn requests(&self, verb: Verb, resource: &str) -> Vec<Request> {
        self.state()
            .requests
            .iter()
            .filter(|request| request.verb == verb && request.resource == resource)
            .cloned()
            .collect()
    }

    /// Waits until every scripted fault has been served.
    #[track_caller]
    pub fn await_faults(&self) {
        eventually(Duration::from_secs(60), || {
            match self.state().faults.as_slice() {
                [] => Ok(()),
                left => Err(format!("never asked for: {left:?}")),
            }
        });
    }
}
