//! Tells from the node agent's reports whether an exit was an OOM kill, whatever the runtime calls it.

use serde::{Deserialize, Serialize};

use super::cause::SIGKILL;
use super::{Runs, describe};
use crate::lifecycle::model::{Cause, Change, Emitter, Exit, OomReport, RunKill, Time};

/// A kill and the end of its run are this close at most, if one led to the other. Both the agent and
/// the runtime can be late on a node that is short of memory.
const CLOSE_SECONDS: f64 = 10.0;
/// There are several when the Events of a gap are replayed before its pods.
const MOST: usize = 32;

/// The latest kill in each run of a container, for the exits that are still to be seen.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct OomKills(Vec<RunKill>);

impl OomKills {
    fn add(&mut self, kill: RunKill) {
        self.0.retain(|known| known.run != kill.run);
        self.0.push(kill);
        if self.0.len() > MOST {
            self.0.remove(0);
        }
    }

    /// A worker that was killed long ago does not explain a SIGKILL now.
    pub fn explain(&self, run: i32, code: Option<i32>, finished: Option<Time>) -> bool {
        let is_close = |kill: &RunKill| {
            finished.is_some_and(|end| end.seconds_since(kill.time).abs() <= CLOSE_SECONDS)
        };
        code == Some(SIGKILL) && self.0.iter().any(|kill| kill.run == run && is_close(kill))
    }

    /// Whether the run lived on after its latest kill.
    pub fn was_outlived(&self, run: i32, finished: Option<Time>) -> bool {
        let latest = self.0.iter().find(|kill| kill.run == run);
        (latest.zip(finished))
            .is_some_and(|(kill, end)| end.seconds_since(kill.time) > CLOSE_SECONDS)
    }
}

impl Runs {
    /// Notes a report, whose exits may have been seen or may be still to come.
    pub fn note_oom_kills(&mut self, report: &OomReport, emit: &mut Emitter) {
        let kills = &mut self.troubles.get_or_insert_default().oom_kills;
        for kill in &report.runs {
            kills.add(*kill);
        }
        for (index, run) in self.ledger.runs().to_vec().into_iter().enumerate() {
            let Some(end) = run.end() else { continue };
            let number = run.identity.number;
            if end.cause != Cause::Error || !kills.explain(number, end.code, end.finished) {
                continue;
            }
            self.ledger.explain(index, Cause::Oom, None);
            self.ledger.note_oom_counted(run.identity);
            let exit = Exit {
                code: end.code,
                finished: end.finished,
                memory_limit: report.memory_limit,
                ..describe(None, None, Cause::Oom, number)
            };
            let container = Some(&self.info);
            if !end.oom_counted {
                emit.container(container, end.finished, Change::OomKilled(exit.clone()));
            }
            let was = end.cause;
            emit.container(container, end.finished, Change::Explained { exit, was });
        }
    }
}
