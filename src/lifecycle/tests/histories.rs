//! Generated pods, seen through a watch that skips, repeats and relists their states.

use std::collections::{BTreeSet, HashSet};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::story::*;
use crate::lifecycle::*;

#[derive(Debug, Clone, Copy, PartialEq)]
enum End {
    Code(i32),
    Oom,
    NeverStarted,
    /// The kubelet loses the container, and makes up a termination.
    MadeUp,
    /// The node reboots and loses its containers, so the restart count begins again.
    Wiped,
}

#[derive(Debug, Clone, Copy)]
struct Run {
    end: End,
    /// The runtime has removed it by the next run, whose `lastState` shows an older one or none.
    is_removed: bool,
    /// One status in the middle of it is blank.
    goes_blank: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum View {
    Seen,
    Repeated,
    Skipped,
    /// The watch is lost, and the state shows in a list.
    Relisted,
    /// The same, after a list that broke off.
    RelistedTwice,
}

#[derive(Debug, Clone)]
struct History {
    runs: Vec<Run>,
    /// The last run is cut off by a forced deletion, so its end never shows.
    is_forced: bool,
}

impl History {
    fn termination(&self, run: i32) -> Option<Terminated> {
        match self.runs[run as usize].end {
            End::Code(code) => Some(exit(run, code)),
            End::Oom => Some(because("OOMKilled", exit(run, 137))),
            End::NeverStarted => Some(start_error(run)),
            End::MadeUp => Some(invented()),
            End::Wiped => None,
        }
    }

    /// Whether the restart counts prove every run before one that is seen.
    fn has_true_counts(&self) -> bool {
        self.runs
            .iter()
            .all(|run| !matches!(run.end, End::MadeUp | End::Wiped))
    }

    /// Every state that the kubelet could report, in order. `None` is for the pod being gone.
    fn states(&self, name: &str) -> Vec<Option<Pod>> {
        let base = pod(name);
        let mut states = vec![base.clone(), base.blank()];
        let mut first_since_reboot = 0;
        for (number, run) in (0..).zip(&self.runs) {
            let is_last = number as usize + 1 == self.runs.len();
            let count = number - first_since_reboot;
            let previous = (first_since_reboot..number)
                .rfind(|earlier| !self.runs[*earlier as usize].is_removed)
                .and_then(|earlier| self.termination(earlier));
            let after_previous = base.with_container(|container| container.last = previous);
            if run.end != End::NeverStarted {
                let running = after_previous.running(number).counted(count);
                if run.goes_blank {
                    states.extend([running.clone(), base.blank()]);
                }
                states.push(running);
                if is_last && self.is_forced {
                    break;
                }
            }
            match (run.end, self.termination(number)) {
                (End::MadeUp, _) => states.push(base.blank().counted(count + 1).after(invented())),
                (_, Some(termination)) => {
                    let ended = after_previous
                        .ended(number, termination.clone())
                        .counted(count);
                    let backing_off = base.waiting(number, "CrashLoopBackOff").counted(count);
                    states.extend([ended.clone(), backing_off.after(termination)]);
                    if is_last {
                        // A deletion in back-off moves the exits back by one slot.
                        states.push(ended.deleting(900, 30));
                    }
                }
                (_, None) => {
                    states.push(base.blank());
                    first_since_reboot = number + 1;
                }
            }
        }
        states.into_iter().map(Some).chain([None]).collect()
    }
}

fn history() -> impl Strategy<Value = History> {
    let end = prop_oneof![
        8 => prop::sample::select(vec![0, 1, 137, 143]).prop_map(End::Code),
        2 => Just(End::Oom),
        2 => Just(End::NeverStarted),
        1 => Just(End::MadeUp),
        1 => Just(End::Wiped),
    ];
    let run = (end, prop::bool::weighted(0.4), prop::bool::weighted(0.2)).prop_map(
        |(end, is_removed, goes_blank)| Run {
            end,
            is_removed,
            goes_blank,
        },
    );
    (vec(run, 1..8), any::<bool>()).prop_map(|(runs, is_forced)| History { runs, is_forced })
}

fn view() -> impl Strategy<Value = View> {
    prop_oneof![
        3 => Just(View::Seen),
        1 => Just(View::Repeated),
        8 => Just(View::Skipped),
        1 => Just(View::Relisted),
        1 => Just(View::RelistedTwice),
    ]
}

fn number_of(id: &str) -> i32 {
    id["run-".len()..].parse().unwrap()
}

/// Plays the pods side by side. Returns the story and, for each pod, the runs that were shown as
/// the newest.
fn play(histories: &[History], views: &[View]) -> (Story, Vec<BTreeSet<i32>>) {
    let states: Vec<_> = (histories.iter().enumerate())
        .map(|(index, history)| history.states(&index.to_string()))
        .collect();
    let mut current: Vec<Option<Pod>> = vec![None; states.len()];
    let mut shown_runs = vec![BTreeSet::new(); states.len()];
    let mut story = Story::new();
    let mut views = views.iter().cycle();
    for step in 0..states.iter().map(Vec::len).max().unwrap() {
        for (index, states) in states.iter().enumerate() {
            let Some(state) = states.get(step) else {
                continue;
            };
            let before = std::mem::replace(&mut current[index], state.clone());
            let latest = state.clone().or(before).unwrap();
            let view = *views.next().unwrap();
            let shown: Vec<_> = match view {
                View::Skipped => Vec::new(),
                View::Seen => vec![latest],
                View::Repeated => vec![latest; 2],
                View::Relisted | View::RelistedTwice => current.iter().flatten().cloned().collect(),
            };
            if view == View::RelistedTwice {
                story.signal(Resource::Pods, WatchSignal::ListStarted);
                if let Some(pod) = shown.first() {
                    story.sight(pod, false, Sighting::Listed);
                }
            }
            if matches!(view, View::Relisted | View::RelistedTwice) {
                story.list(&shown);
            } else {
                for pod in &shown {
                    story.sight(pod, state.is_none(), Sighting::Live);
                }
            }
            for pod in &shown {
                let index: usize = pod.name.parse().unwrap();
                shown_runs[index].extend(pod.containers[0].id.as_deref().map(number_of));
            }
        }
    }
    story.list(&[]);
    (story, shown_runs)
}

#[derive(Debug, Default)]
struct Tally {
    starts: usize,
    restarts: usize,
    exits: usize,
    never_started: usize,
    exited_runs: BTreeSet<i32>,
    exits_with_code: usize,
}

/// Adds up one pod's transitions, and checks each against its history.
fn tally(story: &Story, name: &str, history: &History) -> Tally {
    let mut tally = Tally::default();
    let mut started_runs = HashSet::new();
    let own = story
        .transitions
        .iter()
        .filter(|transition| *transition.pod.name == *name);
    for transition in own {
        match &transition.change {
            Change::Started { id, restart } => {
                assert!(started_runs.insert(id.as_ref().unwrap().to_string()));
                tally.starts += 1;
                tally.restarts += usize::from(*restart);
            }
            Change::Exited(exit) => {
                let run = number_of(&exit.id.as_ref().unwrap().to_string());
                assert!(tally.exited_runs.insert(run));
                if exit.code.is_some() {
                    let truth = history.termination(run).unwrap();
                    assert!(!truth.is_invented());
                    assert_eq!(
                        (exit.code, exit.cause == Cause::Oom),
                        (truth.code, truth.is_oom())
                    );
                    tally.exits_with_code += 1;
                }
                tally.exits += 1;
                tally.never_started += usize::from(exit.cause == Cause::StartError);
                tally.restarts += usize::from(exit.failed_restart);
            }
            Change::Missed { runs, restarts } => {
                tally.starts += *runs as usize;
                tally.exits += *runs as usize;
                tally.restarts += *restarts as usize;
            }
            _ => {}
        }
    }
    tally
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_run_counts_twice_and_every_start_gets_its_exit(
        histories in vec(history(), 1..4),
        views in vec(view(), 1..60),
    ) {
        let (story, shown_runs) = play(&histories, &views);
        prop_assert!(story.tracker.pods().is_empty());
        for (index, (history, shown)) in histories.iter().zip(&shown_runs).enumerate() {
            let tally = tally(&story, &index.to_string(), history);
            prop_assert_eq!(tally.exits, tally.starts + tally.never_started);
            prop_assert_eq!(tally.restarts, tally.exits.saturating_sub(1));
            prop_assert!(shown.is_subset(&tally.exited_runs));
            let runs_so_far = shown.last().map_or(0, |newest| *newest as usize + 1);
            if history.has_true_counts() {
                prop_assert_eq!(tally.exits, runs_so_far);
            } else {
                prop_assert!(tally.exits <= runs_so_far);
            }
        }
    }

    #[test]
    fn a_watch_that_misses_nothing_gets_every_run_and_every_real_code(history in history()) {
        let (story, _) = play(std::slice::from_ref(&history), &[View::Seen]);
        let tally = tally(&story, "0", &history);
        let is_cut_off = |index: usize, run: &Run| {
            history.is_forced && index + 1 == history.runs.len() && run.end != End::NeverStarted
        };
        let with_code = history.runs.iter().enumerate().filter(|(index, run)| {
            !matches!(run.end, End::MadeUp | End::Wiped) && !is_cut_off(*index, run)
        });
        prop_assert_eq!((tally.exits, tally.exits_with_code), (history.runs.len(), with_code.count()));
    }
}
