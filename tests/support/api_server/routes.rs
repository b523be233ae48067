//! Answers one request a connection, in HTTP/1.1 written by hand so that it can be broken at will.

use std::io::{self, BufReader, BufWriter, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;

use super::{Change, Fault, Objects, Request, Shared, State, Verb};
use crate::support::request_head;

struct Call<'a> {
    shared: &'a Shared,
    out: BufWriter<TcpStream>,
    resource: String,
    namespace: Option<String>,
    query: String,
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
    let mut call = Call {
        shared,
        out: BufWriter::with_capacity(1 << 16, stream),
        resource: path.rsplit('/').next().unwrap().to_owned(),
        namespace: path
            .split_once("/namespaces/")
            .and_then(|(_, rest)| Some(rest.split_once('/')?.0.to_owned())),
        query: query.to_owned(),
        cut: false,
    };
    let verb = call.verb(method);

    let mut state = shared.state.lock().unwrap();
    state.requests.push(Request {
        verb,
        resource: call.resource.clone(),
        target: target.to_owned(),
        time: Instant::now(),
    });
    let authorized = head
        .iter()
        .any(|line| line.ends_with(&format!("Bearer {}", state.token)));
    let refusal = if authorized {
        state.refused.get(&call.resource).copied()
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
        (Some(Fault::Status(code)), _) => call.whole(code, "", &status(code)),
        (Some(Fault::Proxy(code)), _) => call.whole(code, "", r#"{"message": "no"}"#),
        (Some(Fault::RetryAfter(seconds)), _) => {
            call.whole(429, &format!("Retry-After: {seconds}\r\n"), &status(429))
        }
        (Some(Fault::InStream(code)), _) => call.whole(200, "", &event("ERROR", &status(code))),
        (Some(Fault::Body(text)), _) => call.whole(200, "", &text),
        (Some(Fault::Silence), _) => call
            .head(200, "")
            .and_then(|()| io::copy(&mut input, &mut io::sink()))
            .map(drop),
        (Some(Fault::Hang), _) => io::copy(&mut input, &mut io::sink()).map(drop),
        (_, Verb::Write) => call.whole(405, "", &status(405)),
        (_, Verb::List | Verb::Continue) => call.list(),
        (_, Verb::Watch | Verb::StreamingList) => call.watch(verb, generation),
    }
}

fn status(code: u16) -> String {
    json!({"kind": "Status", "apiVersion": "v1", "status": "Failure", "message": "scripted", "reason": "Scripted", "code": code}).to_string()
}

fn event(kind: &str, object: &str) -> String {
    format!("{{\"type\":\"{kind}\",\"object\":{object}}}\n")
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

    fn objects(&self, state: &State) -> Objects {
        let covered = state
            .objects
            .iter()
            .filter(|((resource, namespace, _), _)| self.covers(resource, namespace));
        covered.map(|(_, object)| object.clone()).collect()
    }

    fn head(&mut self, code: u16, headers: &str) -> io::Result<()> {
        write!(
            self.out,
            "HTTP/1.1 {code} X\r\n{headers}Content-Type: application/json\r\n"
        )?;
        write!(
            self.out,
            "Transfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
        )?;
        self.out.flush()
    }

    /// The empty one ends the body.
    fn chunk(&mut self, text: &str) -> io::Result<()> {
        write!(self.out, "{:x}\r\n", text.len())?;
        if self.cut {
            self.out.write_all(&text.as_bytes()[..text.len() / 2])?;
            return Err(io::Error::other("cut"));
        }
        write!(self.out, "{text}\r\n")
    }

    fn whole(&mut self, code: u16, headers: &str, body: &str) -> io::Result<()> {
        self.head(code, headers)?;
        self.chunk(body)?;
        self.chunk("")
    }

    fn list(&mut self) -> io::Result<()> {
        let mut state = self.shared.state.lock().unwrap();
        let (id, start) = match self
            .parameter("continue")
            .and_then(|token| token.split_once('-'))
        {
            Some((id, start)) => (id.parse().unwrap(), start.parse().unwrap()),
            None => {
                let id = state.lists.last_key_value().map_or(0, |(id, _)| id + 1);
                let list = (state.version, self.objects(&state));
                state.lists.insert(id, list);
                (id, 0)
            }
        };
        let (version, objects) = state.lists[&id].clone();
        drop(state);
        let end = self.parameter("limit").map_or(objects.len(), |limit| {
            objects.len().min(start + limit.parse::<usize>().unwrap())
        });
        let token = if end < objects.len() {
            format!("{id}-{end}")
        } else {
            String::new()
        };
        let metadata = json!({"resourceVersion": version.to_string(), "continue": token});
        let items = objects[start..end].join(",");
        self.whole(
            200,
            "",
            &format!(
                "{{\"kind\":\"List\",\"apiVersion\":\"v1\",\"metadata\":{metadata},\"items\":[{items}]}}"
            ),
        )
    }

    fn watch(&mut self, verb: Verb, generation: u64) -> io::Result<()> {
        let deadline = Instant::now()
            + Duration::from_secs(self.parameter("timeoutSeconds").unwrap().parse().unwrap());
        let state = self.shared.state.lock().unwrap();
        let (mut version, initial) = match verb {
            Verb::StreamingList => (state.version, Some(self.objects(&state))),
            _ => (
                self.parameter("resourceVersion").unwrap().parse().unwrap(),
                None,
            ),
        };
        let expired = version < state.compacted;
        drop(state);
        if expired {
            return self.whole(200, "", &event("ERROR", &status(410)));
        }
        self.head(200, "")?;
        if let Some(objects) = initial {
            objects
                .iter()
                .try_for_each(|object| self.chunk(&event("ADDED", object)))?;
            let metadata = json!({"resourceVersion": version.to_string(), "annotations": {"k8s.io/initial-events-end": "true"}});
            self.chunk(&event(
                "BOOKMARK",
                &json!({"kind": "Pod", "apiVersion": "v1", "metadata": metadata}).to_string(),
            ))?;
        }
        loop {
            self.out.flush()?;
            let Some(changes) = self.changes_after(&mut version, generation, deadline) else {
                return self.chunk("");
            };
            changes
                .iter()
                .try_for_each(|change| self.chunk(&event(change.kind, &change.object)))?;
        }
    }

    /// Waits for news. `None` where the watch must end.
    fn changes_after(
        &self,
        version: &mut u64,
        generation: u64,
        deadline: Instant,
    ) -> Option<Vec<Arc<Change>>> {
        let patience = deadline.checked_duration_since(Instant::now())?;
        let is_still =
            |state: &mut State| state.version == *version && state.generation == generation;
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
        *version = state.version;
        Some(
            news.filter(|change| self.covers(&change.resource, &change.namespace))
                .cloned()
                .collect(),
        )
    }
}
