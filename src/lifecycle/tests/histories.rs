//! Generated pods, seen through a watch that skips, repeats and relists their states.

use std::collections::HashSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::story::*;
use crate::lifecycle::*;

#[derive(Debug, Clone, Copy)]
enum End {
    Code(i32),
    Oom,
    NeverStarted,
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
    runs: Vec<End>,
    /// The last run is cut off by a forced deletion, so its end never shows.
    forced: bool,
    /// The runs that the runtime has removed by the next one, whose `lastState` then shows an older run or none.
    removed: Vec<bool>,
}

impl History {
    fn termination(&self, run: i32) -> Terminated {
        match self.runs[run as usize] {
            End::Code(code) => exit(run, code),
            End::Oom => because("OOMKilled", exit(run, 137)),
            End::NeverStarted => Terminated {
                started: None,
                ..because("StartError", exit(run, 128))
            },
        }
    }

    /// Every state that the kubelet could report, in order. `None` is for the pod being gone.
    fn states(&self, name: &str) -> Vec<Option<Pod>> {
        let base = pod(name);
        let mut states = vec![
            base.clone(),
            base.waiting(0, "ContainerCreating")
                .with_container(|c| c.id = None),
        ];
        for (run, end) in (0..).zip(&self.runs) {
            let is_last = run as usize + 1 == self.runs.len();
            let previous = (0..run).rfind(|&earlier| !self.removed[earlier as usize]);
            let after_previous =
                previous.map_or(base.clone(), |run| base.after(self.termination(run)));
            if !matches!(end, End::NeverStarted) {
                states.push(after_previous.running(run));
                if is_last && self.forced {
                    break;
                }
            }
            states.push(after_previous.ended(run, self.termination(run)));
            states.push(
                base.waiting(run, "CrashLoopBackOff")
                    .after(self.termination(run)),
            );
            if is_last {
                // A deletion in back-off moves the exits back by one slot.
                states.push(
                    after_previous
                        .ended(run, self.termination(run))
                        .deleting(900, 30),
                );
            }
        }
        states.into_iter().map(Some).chain([None]).collect()
    }
}

fn history() -> impl Strategy<Value = History> {
    let end = prop_oneof![4 => prop::sample::select(vec![0, 1, 137, 143]).prop_map(End::Code), 1 => Just(End::Oom), 1 => Just(End::NeverStarted)];
    (
        vec(end, 1..8),
        any::<bool>(),
        vec(prop::bool::weighted(0.4), 7),
    )
        .prop_map(|(runs, forced, removed)| History {
            runs,
            forced,
            removed,
        })
}

fn view() -> impl Strategy<Value = View> {
    prop_oneof![3 => Just(View::Seen), 1 => Just(View::Repeated), 8 => Just(View::Skipped), 1 => Just(View::Relisted), 1 => Just(View::RelistedTwice)]
}

/// Plays the pods side by side. Returns the story, and how many runs of each its views prove.
fn play(histories: &[History], views: &[View]) -> (Story, Vec<usize>) {
    let states: Vec<_> = histories
        .iter()
        .enumerate()
        .map(|(index, history)| history.states(&index.to_string()))
        .collect();
    let mut current: Vec<Option<Pod>> = vec![None; states.len()];
    let mut proven = vec![0; states.len()];
    let (mut story, mut views) = (Story::new(), views.iter().cycle());
    for step in 0..states.iter().map(Vec::len).max().unwrap() {
        for (index, state) in states
            .iter()
            .enumerate()
            .filter_map(|(index, states)| Some((index, states.get(step)?)))
        {
            let before = std::mem::replace(&mut current[index], state.clone());
            let (latest, view) = (state.clone().or(before).unwrap(), *views.next().unwrap());
            let shown: Vec<_> = match view {
                View::Skipped => Vec::new(),
                View::Seen | View::Repeated => vec![latest; if view == View::Seen { 1 } else { 2 }],
                View::Relisted | View::RelistedTwice => current.iter().flatten().cloned().collect(),
            };
            if view == View::RelistedTwice {
                story.signal(Resource::Pods, WatchSignal::ListStarted);
                shown
                    .iter()
                    .take(1)
                    .for_each(|pod| _ = story.sight(pod, false, Sighting::Listed));
            }
            if matches!(view, View::Relisted | View::RelistedTwice) {
                story.list(&shown);
            } else {
                shown
                    .iter()
                    .for_each(|pod| _ = story.sight(pod, state.is_none(), Sighting::Live));
            }
            for pod in shown.iter().filter(|pod| pod.containers[0].id.is_some()) {
                proven[pod.name.parse::<usize>().unwrap()] =
                    pod.containers[0].restart_count as usize + 1;
            }
        }
    }
    story.list(&[]);
    (story, proven)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_run_counts_twice_and_every_start_gets_its_exit(histories in vec(history(), 1..4), views in vec(view(), 1..60)) {
        let (story, proven) = play(&histories, &views);
        prop_assert!(story.tracker.pods().is_empty());
        for (index, history) in histories.iter().enumerate() {
            let (mut starts, mut exits, mut never_started, mut restarts) = (0, 0, 0, 0);
            let (mut started_ids, mut exited_ids) = (HashSet::new(), HashSet::new());
            for transition in story.transitions.iter().filter(|transition| *transition.pod.name == index.to_string()) {
                match &transition.change {
                    Change::Started { id, restart } => {
                        prop_assert!(started_ids.insert(id.as_ref().unwrap().to_string()));
                        (starts, restarts) = (starts + 1, restarts + usize::from(*restart));
                    }
                    Change::Exited(exit) => {
                        let id = exit.id.as_ref().unwrap().to_string();
                        let truth = history.termination(id["run-".len()..].parse().unwrap());
                        prop_assert!(exited_ids.insert(id));
                        prop_assert!(exit.code.is_none() || (exit.code, exit.cause == Cause::Oom) == (truth.code, truth.is_oom()));
                        never_started += usize::from(exit.cause == Cause::StartError);
                        (exits, restarts) = (exits + 1, restarts + usize::from(exit.failed_restart));
                    }
                    Change::Missed { runs, restarts: more } => {
                        (starts, exits, restarts) = (starts + *runs as usize, exits + *runs as usize, restarts + *more as usize);
                    }
                    _ => {}
                }
            }
            prop_assert_eq!(exits, starts + never_started);
            prop_assert_eq!((exits, restarts), (proven[index], proven[index].saturating_sub(1)));
        }
    }
}
