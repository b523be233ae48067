//! Plays the embedded recording in a loop at its real pace, as new pods each time round.

use std::time::Duration;

use anyhow::Context;

use super::{Message, Sender, file, now};
use crate::lifecycle::{Observation, Pod, Resource, State, Text, Time, WatchSignal, cronjob_of};

const RECORDING: &[u8] = include_bytes!("demo.jsonl.gz");
pub const RESOURCES: [Resource; 2] = [Resource::Pods, Resource::Events];

pub async fn run(namespaces: super::Namespaces, sender: Sender) -> anyhow::Result<()> {
    let recording = load()?;
    let start = recording
        .first()
        .context("the embedded recording is empty")?
        .0;
    for resource in RESOURCES {
        for signal in [
            WatchSignal::ListStarted,
            WatchSignal::ListEnded,
            WatchSignal::Up,
        ] {
            sender
                .send(Message::Observed(
                    now(),
                    Observation::Watch {
                        resource,
                        scope: Text::default(),
                        signal,
                    },
                ))
                .await?;
        }
    }
    for round in 0_u64.. {
        let began = tokio::time::Instant::now();
        // A shift of whole seconds keeps the times of the API whole.
        let shift = now().whole_second().millis() - start.whole_second().millis();
        for (time, observation) in recording
            .iter()
            .filter(|(_, observation)| namespaces.admits(observation))
        {
            tokio::time::sleep_until(
                began + Duration::from_secs_f64(time.seconds_since(start).max(0.0)),
            )
            .await;
            sender
                .send(Message::Observed(
                    time.plus_millis(shift),
                    again(observation, round, shift),
                ))
                .await?;
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    Ok(())
}

fn load() -> anyhow::Result<Vec<(Time, Observation)>> {
    let mut reader = file::Reader::default();
    reader.read("the embedded recording", RECORDING)?;
    reader.finish()?.0.collect()
}

/// The same observation of a new pod, `shift` milliseconds later.
fn again(observation: &Observation, round: u64, shift: i64) -> Observation {
    let renew =
        |uid: &mut Text| *uid = format!("{round:08x}{}", uid.get(8..).unwrap_or_default()).into();
    let mut observation = observation.clone();
    let times = match &mut observation {
        Observation::Pod { pod, .. } => {
            renew(&mut pod.uid);
            // A Job's name holds its schedule, which would no longer fit the pod's creation.
            if let Some(owner) = &mut pod.owner
                && let Some(name) = cronjob_of(owner, pod.created).map(Text::from)
            {
                (owner.kind, owner.name) = ("CronJob".into(), name);
            }
            times_of(pod)
        }
        Observation::Event { event, .. } => {
            event.pod_uid.iter_mut().for_each(renew);
            event.key ^= round;
            [&mut event.first, &mut event.last]
                .into_iter()
                .flatten()
                .collect()
        }
        _ => Vec::new(),
    };
    for time in times {
        *time = time.plus_millis(shift);
    }
    observation
}

fn times_of(pod: &mut Pod) -> Vec<&mut Time> {
    let conditions = [
        &mut pod.scheduled,
        &mut pod.sandbox,
        &mut pod.initialized,
        &mut pod.ready,
    ];
    let mut times = vec![&mut pod.created, &mut pod.accepted];
    times.extend(
        conditions
            .into_iter()
            .flatten()
            .map(|condition| &mut condition.since),
    );
    for container in &mut pod.containers {
        match &mut container.state {
            State::Running(started) => times.push(started),
            State::Terminated(exit) => times.extend([&mut exit.started, &mut exit.finished]),
            State::Waiting(_) | State::Unreported => {}
        }
        times.extend(
            container
                .last
                .iter_mut()
                .flat_map(|exit| [&mut exit.started, &mut exit.finished]),
        );
    }
    times
        .into_iter()
        .flatten()
        .chain(pod.deletion.as_mut().map(|deletion| &mut deletion.deadline))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lifecycle::{Change, Options, Tracker};

    #[test]
    fn every_round_counts_the_same_even_years_later() {
        let (recording, mut tracker) = (load().unwrap(), Tracker::new(Options::default()));
        let mut play = |round: u64, shift: i64| {
            let mut seen = Vec::new();
            for (time, observation) in &recording {
                for transition in
                    tracker.observe(time.plus_millis(shift), again(observation, round, shift))
                {
                    let detail = match transition.change {
                        Change::Exited(exit) => {
                            format!("exited {:?} {:?} {:?}", exit.code, exit.cause, exit.seconds)
                        }
                        Change::Pulled { pull, .. } => format!("pulled {}", pull.count),
                        Change::Deleted { seconds, .. } => format!("deleted {seconds:?}"),
                        _ => String::new(),
                    };
                    seen.push((transition.pod.workload.name.clone(), detail));
                }
            }
            seen
        };
        let first = play(0, 0);
        assert_eq!(
            first
                .iter()
                .filter(|(_, detail)| detail.starts_with("exited"))
                .count(),
            149
        );
        assert_eq!(play(1, 200_000), first);
        assert_eq!(play(2, 100_000_000_000), first);
    }
}
