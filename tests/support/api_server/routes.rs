//! Answers one request a connection, in HTTP/1.1 written by hand so that it can be broken at will.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Change, Fault, Format, Objects, Request, Shared, State, Stored, Verb};
use crate::support::request_head;

struct Call<'a> {
    shared: &'a Shared,
    out: BufWriter<TcpStream>,
    resource: String,
    namespace: Option<String>,
    query: String,
    format: Format,
    cut: bool,
}

pub fn serve(shared: &Shared, stream: TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut input = BufReader::new(stream.try_clone()?);
    let head = request_head(&mut input);
    let words: Vec<_> = head.first().map_or("", String::as_str).split(' ').collect();
    let [method, target, _] = words[..] else {
        return Ok(());
    };
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let (path, secret) = match path.split_once("/secrets/") {
        Some((_, name)) => (&path[..path.len() - name.len() - 1], Some(name)),
        None => (path, None),
    };
    let (path, event) = match path.split_once("/events/") {
        Some((_, name)) => (&path[..path.len() - name.len() - 1], Some(name)),
        None => (path, None),
    };
    let mut call = Call {
        shared,
        out: BufWriter::with_capacity(1 << 16, stream),
        resource: path.rsplit('/').next().unwrap().to_owned(),
        namespace: path
            .split_once("/namespaces/")
            .and_then(|(_, rest)| Some(rest.split_once('/')?.0.to_owned())),
        query: query.to_owned(),
        format: shared.state.lock().unwrap().format,
        cut: false,
    };
    let verb = match (method, secret) {
        ("GET", Some(_)) => Verb::Get,
        _ => call.verb(method),
    };
    let header = |name: &str| {
        head.iter()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    };
    let wants_only_json = header("accept").is_some_and(|types| !types.contains("protobuf"));
    if method == "GET" && wants_only_json && secret.is_none() {
        let (code, body) = super::whole::answer(&shared.state.lock().unwrap(), path, query);
        return call.scripted(code, Format::Json, &body);
    }
    let mut body = Vec::new();
    let length = header("content-length").map_or(0, |length| length.parse().unwrap());
    input.by_ref().take(length).read_to_end(&mut body)?;
    if matches!(verb, Verb::Get | Verb::Write) {
        call.format = Format::Json;
    } else {
        assert!(
            header("accept")
                .unwrap()
                .contains(call.format.content_type())
        );
    }

    let mut state = shared.state.lock().unwrap();
    state.requests.push(Request {
        verb,
        resource: call.resource.clone(),
        target: target.to_owned(),
        user_agent: header("user-agent").map(Into::into),
        time: Instant::now(),
    });
    let authorized = head
        .iter()
        .any(|line| line.ends_with(&format!("Bearer {}", state.token)));
    let refusal = if authorized {
        let namespace = call.namespace.as_deref().unwrap_or_default();
        let in_namespace = state.refused.get(&format!("{namespace}/{}", call.resource));
        state.refused.get(&call.resource).or(in_namespace).copied()
    } else {
        Some(401)
    };
    let fault = refusal.map(Fault::Status).or_else(|| {
        let next = state
            .faults
            .iter()
            .position(|(wanted, resource, _)| *wanted == verb && *resource == call.resource)?;
        Some(state.faults.remove(next).2)
    });
    let generation = state.generation;
    drop(state);

    call.cut = matches!(fault, Some(Fault::Cut));
    match (fault, verb) {
        (Some(Fault::Status(code)), _) => call.refuse(code, "", "scripted"),
        (Some(Fault::Proxy(code)), _) => call.scripted(code, Format::Json, br#"{"message": "no"}"#),
        (Some(Fault::RetryAfter(seconds)), _) => {
            call.refuse(429, &format!("Retry-After: {seconds}\r\n"), "scripted")
        }
        (Some(Fault::InStream(code)), _) => call.error_in_stream(code),
        (Some(Fault::Body(text)), _) => call.scripted(200, Format::Json, text.as_bytes()),
        (Some(Fault::Bytes(bytes)), _) => call.scripted(200, Format::Protobuf, &bytes),
        (Some(Fault::Silence), _) => call
            .head(200, "")
            .and_then(|()| io::copy(&mut input, &mut io::sink()))
            .map(drop),
        (Some(Fault::Hang), _) => io::copy(&mut input, &mut io::sink()).map(drop),
        (_, Verb::Write) if call.resource == "events" => call.write_event(event, &body),
        (_, Verb::Get | Verb::Write) => match secret {
            Some(name) => call.secret(verb, name, &body),
            None => call.refuse(405, "", "scripted"),
        },
        (_, Verb::List | Verb::Continue | Verb::Check) => call.list(),
        (_, Verb::Watch | Verb::StreamingList) => call.watch(verb, generation),
    }
}

fn status(code: u16, message: &str) -> Value {
    json!({"kind": "Status", "apiVersion": "v1", "status": "Failure", "message": message, "code": code})
}

impl Call<'_> {
    fn parameter(&self, name: &str) -> Option<&str> {
        self.query
            .split('&')
            .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    fn verb(&self, method: &str) -> Verb {
        let has = |name| self.parameter(name).is_some();
        match method {
            "GET" if has("sendInitialEvents") => Verb::StreamingList,
            "GET" if has("watch") => Verb::Watch,
            "GET" if has("continue") => Verb::Continue,
            "GET" if self.parameter("limit") == Some("1") => Verb::Check,
            "GET" => Verb::List,
            _ => Verb::Write,
        }
    }

    fn covers(&self, resource: &str, namespace: &str) -> bool {
        resource == self.resource
            && self
                .namespace
                .as_ref()
                .is_none_or(|wanted| wanted == namespace)
    }

    fn secret(&mut self, verb: Verb, name: &str, patch: &[u8]) -> io::Result<()> {
        let mut state = self.shared.state.lock().unwrap();
        let secret = match verb {
            Verb::Write => state.patch_secret(name, &serde_json::from_slice(patch).unwrap()),
            _ => state.secrets.get(name).cloned().ok_or(404),
        };
        drop(state);
        match secret {
            Ok(secret) => self.whole(200, "", secret.to_string().as_bytes()),
            Err(code) => self.refuse(code, "", "scripted"),
        }
    }

    fn write_event(&mut self, name: Option<&str>, body: &[u8]) -> io::Result<()> {
        let namespace = self.namespace.as_deref().unwrap();
        let body = serde_json::from_slice(body).unwrap();
        match self.shared.write_event(namespace, name, &body) {
            Ok(event) => self.whole(200, "", event.to_string().as_bytes()),
            Err(code) => self.refuse(code, "", "scripted"),
        }
    }

    /// As they were at a version that has not been compacted.
    fn objects_at(&self, state: &State, version: u64) -> Objects {
        let mut objects = state.objects.clone();
        for change in (state.history.iter().rev()).take_while(|change| change.version > version) {
            let key = (
                change.resource.clone(),
                change.namespace.clone(),
                change.name.clone(),
            );
            match &change.before {
                Some(before) => objects.insert(key, before.clone()),
                None => objects.remove(&key),
            };
        }
        self.objects(&objects)
    }

    fn objects(&self, stored: &Stored) -> Objects {
        let covered = stored
            .iter()
            .filter(|((resource, namespace, _), _)| self.covers(resource, namespace));
        covered.map(|(_, object)| object.clone()).collect()
    }

    fn head(&mut self, code: u16, headers: &str) -> io::Result<()> {
        write!(
            self.out,
            "HTTP/1.1 {code} X\r\n{headers}Content-Type: {}\r\n",
            self.format.content_type()
        )?;
        write!(
            self.out,
            "Transfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
        )?;
        self.out.flush()
    }

    /// The empty one ends the body.
    fn chunk(&mut self, bytes: &[u8]) -> io::Result<()> {
        write!(self.out, "{:x}\r\n", bytes.len())?;
        if self.cut {
            self.out.write_all(&bytes[..bytes.len() / 2])?;
            return Err(io::Error::other("cut"));
        }
        self.out.write_all(bytes)?;
        self.out.write_all(b"\r\n")
    }

    fn event(&mut self, watch_type: &str, object: &[u8]) -> io::Result<()> {
        self.chunk(&self.format.event(watch_type, object))
    }

    fn whole(&mut self, code: u16, headers: &str, body: &[u8]) -> io::Result<()> {
        self.head(code, headers)?;
        self.chunk(body)?;
        self.chunk(b"")
    }

    fn scripted(&mut self, code: u16, format: Format, body: &[u8]) -> io::Result<()> {
        self.format = format;
        self.whole(code, "", body)
    }

    fn refuse(&mut self, code: u16, headers: &str, message: &str) -> io::Result<()> {
        self.whole(code, headers, &self.format.single(&status(code, message)))
    }

    fn error_in_stream(&mut self, code: u16) -> io::Result<()> {
        let status = self.format.encode(&status(code, "scripted"));
        self.whole(200, "", &self.format.event("ERROR", &status))
    }

    fn number(&self, parameter: &str) -> Option<usize> {
        self.parameter(parameter).map(|text| text.parse().unwrap())
    }

    fn list(&mut self) -> io::Result<()> {
        let mut state = self.shared.state.lock().unwrap();
        if self.number("resourceVersion") > Some(state.version as usize) {
            return self.refuse(504, "", "Timeout: Too large resource version");
        }
        let exact = (self.number("resourceVersion").map(|version| version as u64))
            .filter(|_| self.parameter("resourceVersionMatch") == Some("Exact"));
        if exact.is_some_and(|version| version < state.compacted) {
            return self.refuse(
                410,
                "",
                "The resourceVersion for the provided list is too old.",
            );
        }
        let from_cache = self.number("resourceVersion") == Some(0) && !state.lacks_cache;
        let limit = if from_cache {
            None
        } else {
            self.number("limit")
        };
        let (id, start) = match self.parameter("continue") {
            Some(token) => {
                let (id, start) = token.split_once('-').unwrap();
                (id.parse().unwrap(), start.parse().unwrap())
            }
            None => {
                let id = state.lists.len();
                let list = match exact {
                    Some(version) => (version, self.objects_at(&state, version)),
                    None => (state.version, self.objects(&state.objects)),
                };
                state.lists.insert(id, list);
                (id, 0)
            }
        };
        let (version, objects) = state.lists[&id].clone();
        drop(state);
        let end = limit.map_or(objects.len(), |limit| objects.len().min(start + limit));
        let token = if end < objects.len() {
            format!("{id}-{end}")
        } else {
            String::new()
        };
        let metadata = json!({"resourceVersion": version.to_string(), "continue": token});
        self.whole(200, "", &self.format.list(&metadata, &objects[start..end]))
    }

    fn watch(&mut self, verb: Verb, generation: u64) -> io::Result<()> {
        let deadline = Instant::now()
            + Duration::from_secs(self.parameter("timeoutSeconds").unwrap().parse().unwrap());
        let state = self.shared.state.lock().unwrap();
        let (mut version, initial) = match verb {
            Verb::StreamingList => (state.version, Some(self.objects(&state.objects))),
            _ => (
                self.parameter("resourceVersion").unwrap().parse().unwrap(),
                None,
            ),
        };
        let expired = version < state.compacted;
        drop(state);
        if expired {
            return self.error_in_stream(410);
        }
        self.head(200, "")?;
        if let Some(objects) = initial {
            for object in objects.iter() {
                self.event("ADDED", object)?;
            }
            let metadata = json!({"resourceVersion": version.to_string(), "annotations": {"k8s.io/initial-events-end": "true"}});
            let bookmark = json!({"kind": "Pod", "apiVersion": "v1", "metadata": metadata});
            self.event("BOOKMARK", &self.format.encode(&bookmark))?;
        }
        loop {
            self.out.flush()?;
            let Some(changes) = self.changes_after(&mut version, generation, deadline) else {
                return self.chunk(b"");
            };
            for change in changes {
                self.event(change.kind, &change.object)?;
            }
        }
    }

    /// Waits for news, of which a watch from a future version gets none. `None` where it must end.
    fn changes_after(
        &self,
        version: &mut u64,
        generation: u64,
        deadline: Instant,
    ) -> Option<Vec<Arc<Change>>> {
        let patience = deadline.checked_duration_since(Instant::now())?;
        let is_still =
            |state: &mut State| state.version <= *version && state.generation == generation;
        let (state, _) = self
            .shared
            .changed
            .wait_timeout_while(self.shared.state.lock().unwrap(), patience, is_still)
            .unwrap();
        if state.generation != generation {
            return None;
        }
        let news = state.history.range(
            state
                .history
                .partition_point(|change| change.version <= *version)..,
        );
        *version = state.version.max(*version);
        Some(
            news.filter(|change| self.covers(&change.resource, &change.namespace))
                .cloned()
                .collect(),
        )
    }
}
