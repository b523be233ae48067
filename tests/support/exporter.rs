//! Runs the binary as a child process, which ends with the test.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::{Metrics, eventually};

const PATIENCE: Duration = Duration::from_secs(60);
/// That nothing more is counted is no condition to wait for. This is longer than a tick of the
/// exporter, which releases what was waiting.
const SETTLING: Duration = Duration::from_millis(300);

/// The binary, cut off from the caller's own clusters.
pub fn binary() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kube-lifecycle-exporter"));
    command
        .env_clear()
        .env("HOME", "/nonexistent")
        .stdin(Stdio::null());
    command
}

/// The lines that a pipe has given so far.
#[derive(Clone, Default)]
pub struct Lines(Arc<Mutex<Vec<String>>>);

impl Lines {
    pub fn follow(pipe: impl Read + Send + 'static) -> Self {
        let lines = Self::default();
        let shared = lines.clone();
        std::thread::spawn(move || {
            for line in BufReader::new(pipe).lines().map_while(Result::ok) {
                shared.0.lock().unwrap().push(line);
            }
        });
        lines
    }

    pub fn all(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        eventually(PATIENCE, || {
            let lines = self.all();
            let found = lines.iter().find(|line| line.contains(text)).cloned();
            found.ok_or_else(|| format!("no line has {text:?} in:\n{}", lines.join("\n")))
        })
    }
}

/// A child process whose output is collected, and which is killed when dropped.
pub struct Process {
    pub child: Child,
    pub stdout: Lines,
    pub stderr: Lines,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self::adopt(command.stdout(Stdio::piped()).stderr(Stdio::piped()))
    }

    /// Like `spawn`, but collects only the streams that the caller set to `Stdio::piped`.
    pub fn adopt(command: &mut Command) -> Self {
        let mut child = command
            .spawn()
            .unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let stdout = child.stdout.take().map(Lines::follow).unwrap_or_default();
        let stderr = child.stderr.take().map(Lines::follow).unwrap_or_default();
        Self {
            child,
            stdout,
            stderr,
        }
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        eventually(PATIENCE, || {
            self.child
                .try_wait()
                .unwrap()
                .ok_or("it is still running".into())
        })
    }

    /// Sends SIGTERM and waits.
    #[track_caller]
    pub fn terminate(&mut self) -> ExitStatus {
        let kill = format!("kill -TERM {}", self.child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
        self.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: http::HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

pub fn http_get(url: &str, headers: &[(&str, &str)]) -> Result<Reply, String> {
    let config = ureq::Agent::config_builder()
        .proxy(None)
        .http_status_as_error(false);
    let agent = config.timeout_global(Some(PATIENCE)).build().new_agent();
    let request = headers
        .iter()
        .fold(agent.get(url), |request, (name, value)| {
            request.header(*name, *value)
        });
    let (head, content) = request
        .call()
        .map_err(|error| format!("{url}: {error}"))?
        .into_parts();
    let mut body = Vec::new();
    content
        .into_reader()
        .read_to_end(&mut body)
        .map_err(|error| format!("{url}: {error}"))?;
    Ok(Reply {
        status: head.status.as_u16(),
        headers: head.headers,
        body,
    })
}

/// The binary, serving on a free loopback port.
pub struct Exporter {
    pub process: Process,
    pub address: String,
}

impl Exporter {
    pub fn start(command: &mut Command) -> Self {
        command.arg("--web.listen-address=127.0.0.1:0");
        Self::listening(Process::spawn(command))
    }

    /// Finds the address in the log of a process that was just started.
    pub fn listening(process: Process) -> Self {
        let line = process.stderr.wait_for("serving on http");
        let after = line.split_once("://").unwrap().1;
        Self {
            address: after.split('/').next().unwrap().to_owned(),
            process,
        }
    }

    pub fn get(&self, path: &str, headers: &[(&str, &str)]) -> Reply {
        http_get(&format!("http://{}{path}", self.address), headers).unwrap()
    }

    #[track_caller]
    pub fn ready(self) -> Self {
        eventually(PATIENCE, || match self.get("/readyz", &[]).status {
            200 => Ok(()),
            status => Err(format!(
                "/readyz gives {status}:\n{}",
                self.process.stderr.all().join("\n")
            )),
        });
        self
    }

    /// The true values, as curl gets them.
    pub fn metrics(&self) -> Metrics {
        Metrics::parse(&self.get("/metrics", &[]).text())
    }

    /// Waits until every line of `expected` holds; see [`Metrics::check`]. A count on its way to
    /// a higher one holds for a moment too, so the counters must then stay where they are.
    #[track_caller]
    pub fn reaches(&self, expected: &str) -> Metrics {
        let reached = eventually(PATIENCE, || {
            let metrics = self.metrics();
            metrics.check(expected).map(|()| metrics)
        });
        std::thread::sleep(SETTLING);
        if let Err(faults) = self.metrics().check_not_exceeded(expected) {
            panic!("the count went on: {faults}");
        }
        reached
    }
}
