//! Which kills have been counted, and which totals the pods' Events still lack.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::node::{ContainerName, Run, Runs};
use crate::lifecycle::{OomReport, RunKill, Time};
use crate::source::Namespaces;

/// So that the ledger fits in an Event's annotations, whatever the names are.
const MOST_TOTALS: usize = 200;
/// A container's next kill after this long begins a new total, in a new Event.
const QUIET_SECONDS: f64 = 3600.0;
/// For how long a total is offered to an API server that does not take it.
const PATIENCE_SECONDS: f64 = 86_400.0;
const LONGEST_PAUSE_SECONDS: i64 = 300;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    /// By container ID, the kills that are counted or are a baseline.
    running: BTreeMap<String, u32>,
    /// The same for the cgroups that are gone, which no later agent will meet.
    #[serde(skip)]
    ended: BTreeMap<String, u32>,
    totals: Vec<Total>,
    /// No agent was here before this one, so what it found at its start is a baseline.
    #[serde(skip)]
    is_first: bool,
}

/// The kills in all runs of one container of a pod.
#[derive(Debug, Serialize, Deserialize)]
pub struct Total {
    pub name: ContainerName,
    pub first: Time,
    pub last: Time,
    pub kills: u32,
    /// How many of them its Event is known to have.
    told: u32,
    memory_limit: Option<u64>,
    runs: Vec<RunKill>,
    #[serde(skip)]
    retry: Option<Retry>,
}

#[derive(Debug, Clone, Copy)]
struct Retry {
    at: Time,
    pause_seconds: i64,
}

impl Ledger {
    pub fn first() -> Self {
        Self {
            is_first: true,
            ..Self::default()
        }
    }

    /// `None` for what no agent would have written.
    pub fn read(json: &str) -> Option<Self> {
        let ledger: Self = serde_json::from_str(json).ok()?;
        let is_sound = |total: &Total| {
            total.name.is_valid() && total.told <= total.kills && total.last > Time::MIN
        };
        ledger.totals.iter().all(is_sound).then_some(ledger)
    }

    /// Counts the rises. Returns whether there was one.
    pub fn take_in(&mut self, runs: &Runs, namespaces: &Namespaces, now: Time) -> bool {
        let mut counted = std::mem::take(&mut self.running);
        counted.append(&mut self.ended);
        self.forget_old_totals(now);
        let mut runs: Vec<_> = runs.iter().collect();
        runs.sort_by_key(|(_, run)| run.last_kill);
        let mut has_news = false;
        for (id, run) in runs {
            let baseline = if self.is_first { run.kills_at_start } else { 0 };
            let mut known = counted.remove(id).unwrap_or(baseline);
            if let Some((name, number)) = run.name.as_ref().filter(|_| run.kills > known) {
                if namespaces.contains(&name.namespace) {
                    self.total_of(name, run.last_kill)
                        .add(run.kills - known, *number, run);
                }
                known = run.kills;
                has_news = true;
            }
            match run.ended {
                Some(_) => self.ended.insert(id.clone(), known),
                None => self.running.insert(id.clone(), known),
            };
        }
        self.keep_within_bounds();
        has_news
    }

    pub fn is_all_told(&self) -> bool {
        self.totals.iter().all(Total::is_told)
    }

    /// The totals to write now.
    pub fn due(&mut self, now: Time) -> impl Iterator<Item = &mut Total> {
        let untold = self.totals.iter_mut().filter(|total| !total.is_told());
        untold.filter(move |total| total.retry.is_none_or(|retry| retry.at <= now))
    }

    fn total_of(&mut self, name: &ContainerName, time: Time) -> &mut Total {
        let known = self.totals.iter().position(|total| total.name == *name);
        let index = known.unwrap_or_else(|| {
            self.totals.push(Total {
                name: name.clone(),
                first: time,
                last: time,
                kills: 0,
                told: 0,
                memory_limit: None,
                runs: Vec::new(),
                retry: None,
            });
            self.totals.len() - 1
        });
        &mut self.totals[index]
    }

    /// To forget a total that was told loses nothing, since the next one gets an Event of its own.
    fn forget_old_totals(&mut self, now: Time) {
        self.totals.retain(|total| {
            let age = now.seconds_since(total.last);
            age < QUIET_SECONDS || (!total.is_told() && age < PATIENCE_SECONDS)
        });
    }

    fn keep_within_bounds(&mut self) {
        let excess = self.totals.len().saturating_sub(MOST_TOTALS);
        self.totals.sort_by_key(|it| (!it.is_told(), it.last));
        let dropped = self.totals.drain(..excess);
        let lost = dropped.filter(|total| !total.is_told()).count();
        if lost > 0 {
            tracing::warn!("too many reports are waiting, so those of {lost} containers are lost");
        }
    }
}

impl Total {
    fn add(&mut self, kills: u32, number: i32, run: &Run) {
        self.kills = self.kills.saturating_add(kills);
        self.last = self.last.max(run.last_kill);
        self.memory_limit = run.memory_limit;
        self.runs.retain(|known| known.run != number);
        self.runs.push(RunKill {
            run: number,
            time: run.last_kill,
        });
        let excess = self.runs.len().saturating_sub(OomReport::MOST_RUNS);
        self.runs.drain(..excess);
    }

    pub fn report(&self) -> OomReport {
        OomReport {
            new: self.kills - self.told,
            memory_limit: self.memory_limit,
            runs: self.runs.clone(),
        }
    }

    fn is_told(&self) -> bool {
        self.told == self.kills
    }

    pub fn note_told(&mut self) {
        self.told = self.kills;
        self.retry = None;
    }

    /// One namespace that refuses must neither hold up the others nor be asked at every round.
    pub fn put_off(&mut self, now: Time) {
        let doubled = self.retry.map_or(5, |retry| retry.pause_seconds * 2);
        let pause_seconds = doubled.min(LONGEST_PAUSE_SECONDS);
        self.retry = Some(Retry {
            at: now.plus_seconds(pause_seconds),
            pause_seconds,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lifecycle::tests::story::at;

    fn killed_in(pod: &str, second: i64, kills: u32) -> (String, Run) {
        let name = ContainerName {
            namespace: "n".repeat(63),
            pod: pod.into(),
            pod_uid: "0".repeat(36),
            container: "c".repeat(63),
        };
        let run = Run {
            name: Some((name, 0)),
            kills,
            kills_at_start: 0,
            last_kill: at(second),
            memory_limit: Some(1 << 40),
            ended: None,
        };
        (format!("{pod:0>64.64}"), run)
    }

    /// Each total that is due, with the time that names its Event.
    fn round(ledger: &mut Ledger, second: i64, runs: &Runs) -> Vec<(Time, u32)> {
        ledger.take_in(runs, &Namespaces::default(), at(second));
        let told = ledger.due(at(second)).map(|total| {
            total.note_told();
            (total.first, total.kills)
        });
        told.collect()
    }

    #[test]
    fn a_kill_after_a_quiet_hour_begins_a_new_total_with_only_that_kill() {
        let mut ledger = Ledger::first();
        let runs = Runs::from([killed_in("web", 0, 3)]);
        assert_eq!(round(&mut ledger, 0, &runs), [(at(0), 3)]);
        assert_eq!(round(&mut ledger, 3600, &runs), []);
        let runs = Runs::from([killed_in("web", 4000, 4)]);
        assert_eq!(round(&mut ledger, 4000, &runs), [(at(4000), 1)]);
    }

    #[test]
    fn a_refused_total_is_offered_ever_more_rarely_and_outlasts_the_hour() {
        let mut ledger = Ledger::first();
        let runs = Runs::from([killed_in("web", 0, 3)]);
        let mut attempts = 0;
        for second in (0..7200).step_by(10) {
            ledger.take_in(&runs, &Namespaces::default(), at(second));
            for total in ledger.due(at(second)) {
                total.put_off(at(second));
                attempts += 1;
            }
        }
        assert!((24..=32).contains(&attempts), "{attempts}");
        assert_eq!(round(&mut ledger, 7500, &runs), [(at(0), 3)]);
    }

    #[test]
    fn the_fullest_ledger_fits_in_the_annotations_of_an_event() {
        let mut ledger = Ledger::first();
        for number in 0..20 {
            let runs = (0..500).map(|pod| {
                let (id, mut run) = killed_in(&format!("{pod:x<253}"), 0, number + 1);
                run.name.as_mut().unwrap().1 = 100_000 + number as i32;
                (id, run)
            });
            ledger.take_in(&runs.collect(), &Namespaces::default(), at(0));
        }
        let json = serde_json::to_string(&ledger).unwrap();
        assert!(json.len() < 256 << 10, "{}", json.len());
        assert_eq!(Ledger::read(&json).unwrap().totals.len(), MOST_TOTALS);
    }
}
