//! Hands the state to the next pod through a Secret, for `--storage.handover`.
//!
//! It is written as the process ends, and once a minute in case it gets no such chance. From one
//! that is not final, the next process must catch up before it shows a counter; see `trust.rs`.

mod packing;
mod secret;
#[cfg(test)]
mod tests;
mod unpacking;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use backon::{BackoffBuilder, ExponentialBuilder};
use futures::FutureExt;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tracing::{info, warn};

use super::State;
use super::header::{Header, Settings};
use super::restored::Restored;
use crate::lifecycle::{Resource, Time};
use crate::source::cluster::Connection;
use secret::{Failure, Parcel, StateSecret};

const WRITE_EVERY: Duration = Duration::from_secs(60);
/// State that does not change is written all the same, so that it does not grow too old to use.
const REFRESH_EVERY: Duration = Duration::from_secs(10 * 60);
/// For each of the write under way and the last one. The disk has its turn meanwhile.
const CLOSING_PATIENCE: Duration = Duration::from_secs(10);
const RETRIES: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(250))
    .with_max_delay(Duration::from_secs(5))
    .without_max_times();

/// State that was read from the Secret.
pub(super) struct HandedOver {
    pub restored: Restored,
    pub is_final: bool,
}

pub struct Handover {
    /// For the log.
    name: String,
    /// Until it is read.
    parcel: Option<Parcel>,
    /// `None` while `writing` has it.
    secret: Option<StateSecret>,
    writing: Option<JoinHandle<(StateSecret, Result<(), Failure>)>>,
    last_try: Option<Instant>,
    /// The fingerprint of what the Secret holds or is being given, and since when.
    written: Option<(u64, Instant)>,
    /// How many series had begun their hold at the last try.
    known_holds: u64,
    /// When the first hold began that the Secret does not know of.
    unknown_hold: Option<Instant>,
    /// What the log last said of a failure, so that it says it once.
    complaint: Option<String>,
    has_warned_of_size: bool,
}

impl Handover {
    /// Takes the Secret over. It waits for as long as the server cannot be reached, since nothing
    /// could be watched either. Without the Secret or the right to it, the exporter goes on.
    pub async fn claim(connection: Arc<Connection>, name: &str) -> Self {
        let mut secret = StateSecret::new(connection, name);
        let mut handover = Self {
            name: secret.to_string(),
            parcel: None,
            secret: None,
            writing: None,
            last_try: None,
            written: None,
            known_holds: 0,
            unknown_hold: None,
            complaint: None,
            has_warned_of_size: false,
        };
        let mut first_answer = None;
        for pause in RETRIES.build() {
            let failure = match secret.claim().await {
                Ok(parcel) => {
                    handover.parcel = parcel;
                    handover.complaint = None;
                    break;
                }
                Err(failure) => failure,
            };
            let is_over = patience_with(&failure).is_some_and(|patience| {
                first_answer.get_or_insert_with(Instant::now).elapsed() >= patience
            });
            if is_over || matches!(failure, Failure::Unreachable) {
                handover.complain(&failure);
            }
            if is_over {
                break;
            }
            tokio::time::sleep(pause).await;
        }
        handover.secret = Some(secret);
        handover
    }

    /// What the Secret held, if that can be used.
    pub(super) fn unpack(
        &mut self,
        state: &mut State,
        settings: &Settings,
        now: Time,
    ) -> Option<HandedOver> {
        let is_claimed = self.secret.as_ref().is_some_and(StateSecret::is_claimed);
        state.health.is_handover_up = Some(is_claimed);
        let Some(parcel) = self.parcel.take() else {
            if is_claimed {
                info!("{} holds no state yet", self.name);
            }
            return None;
        };
        match unpacking::unpack(&parcel, state, settings, now) {
            Ok(restored) => Some(HandedOver {
                restored,
                is_final: parcel.is_final,
            }),
            Err(error) => {
                let (_, why) = error.reason_to_set_aside();
                warn!("cannot use the state in {}: {why}", self.name);
                None
            }
        }
    }

    /// Begins a write if one is due, and does not wait for it.
    pub(super) fn keep_up(&mut self, state: &mut State, header: &Header) -> anyhow::Result<()> {
        if let Some(ended) = self.writing.as_mut().and_then(FutureExt::now_or_never) {
            self.note_outcome(ended.context("the writer of the Secret died")?, state);
        }
        if state.table.holds_begun() != self.known_holds {
            self.unknown_hold.get_or_insert_with(Instant::now);
        }
        if self.writing.is_none() && self.is_due(state) && can_be_resumed(state) {
            self.begin_write(state, header, false)?;
        }
        Ok(())
    }

    /// Begins the last write. `is_final` is whether no scrape has shown more than `state` holds.
    pub(super) async fn begin_closing(
        &mut self,
        state: &mut State<'_>,
        header: &Header,
        is_final: bool,
    ) -> anyhow::Result<()> {
        self.await_write(state).await?;
        if is_final || can_be_resumed(state) {
            self.begin_write(state, header, is_final)?;
        }
        Ok(())
    }

    pub(super) async fn close(mut self, state: &mut State<'_>) -> anyhow::Result<()> {
        if self.await_write(state).await? && self.complaint.is_none() {
            info!("handed the state over in {}", self.name);
        }
        Ok(())
    }

    /// A next process holds a series at 0 again unless it knows that the hold has begun. So the
    /// Secret must learn of each hold by its end, which a short `--zero-hold` brings sooner.
    fn is_due(&self, state: &State) -> bool {
        let zero_hold = state.table.options().zero_hold;
        // The end of a hold shows in the next scrape, so leave the write some time.
        let is_hold_ending = |began: Instant| began.elapsed() >= zero_hold.mul_f64(0.95);
        self.last_try
            .is_none_or(|last| last.elapsed() >= WRITE_EVERY)
            || (!zero_hold.is_zero() && self.unknown_hold.is_some_and(is_hold_ending))
    }

    fn begin_write(
        &mut self,
        state: &mut State,
        header: &Header,
        is_final: bool,
    ) -> anyhow::Result<()> {
        let packed = packing::pack(state, header, packing::ROOM)
            .context("cannot encode the state for the Secret")?;
        self.last_try = Some(Instant::now());
        self.known_holds = state.table.holds_begun();
        self.unknown_hold = None;
        if packed.is_lossy && !std::mem::replace(&mut self.has_warned_of_size, true) {
            warn!(
                "not all of the state fits in {}, so the next pod will begin some counters again, \
                 those of routine first. A volume for --storage.path keeps them all",
                self.name
            );
        }
        let is_unchanged = self.written.is_some_and(|(fingerprint, time)| {
            fingerprint == packed.fingerprint && time.elapsed() < REFRESH_EVERY
        });
        if let Some(mut secret) = self.secret.take_if(|_| is_final || !is_unchanged) {
            self.written = Some((packed.fingerprint, Instant::now()));
            self.writing = Some(tokio::spawn(async move {
                let outcome = secret.write(packed.bytes, is_final).await;
                (secret, outcome)
            }));
        }
        Ok(())
    }

    /// Returns whether a write has ended.
    async fn await_write(&mut self, state: &mut State<'_>) -> anyhow::Result<bool> {
        let Some(writing) = &mut self.writing else {
            return Ok(false);
        };
        let Ok(ended) = timeout(CLOSING_PATIENCE, writing).await else {
            self.complain(&Failure::NoAnswer);
            return Ok(false);
        };
        self.note_outcome(ended.context("the writer of the Secret died")?, state);
        Ok(true)
    }

    fn note_outcome(&mut self, ended: (StateSecret, Result<(), Failure>), state: &mut State) {
        let (secret, outcome) = ended;
        self.secret = Some(secret);
        self.writing = None;
        state.health.is_handover_up = Some(outcome.is_ok());
        if let Err(failure) = outcome {
            self.written = None;
            self.complain(&failure);
        } else if self.complaint.take().is_some() {
            info!("{} is being written again", self.name);
        }
    }

    fn complain(&mut self, failure: &Failure) {
        let complaint = Some(failure.to_string());
        if self.complaint != complaint {
            warn!("cannot hand the state over in {}: {failure}", self.name);
            self.complaint = complaint;
        }
    }
}

/// How long to keep asking at the start. `None` is for ever.
fn patience_with(failure: &Failure) -> Option<Duration> {
    match failure {
        Failure::Unreachable => None,
        Failure::Missing => Some(Duration::ZERO),
        // A restarted API server answers 403 for a moment.
        Failure::Forbidden => Some(Duration::from_secs(1)),
        _ => Some(Duration::from_secs(30)),
    }
}

/// In the middle of a list there is no position, and what the Secret has is the better start.
fn can_be_resumed(state: &State) -> bool {
    let mut watches = state.pod_watches();
    watches.all(|(scope, _)| state.positions.get(Resource::Pods, scope).is_some())
}
