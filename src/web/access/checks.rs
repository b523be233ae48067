//! Rations the costly checks of credentials, and remembers their verdicts.
//!
//! One check runs at a time, and addresses take turns, so a flood from one address delays a
//! newcomer from another by one check. A remembered verdict needs no turn at all.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ring::digest::{SHA256, digest};
use tokio::sync::{OwnedMutexGuard, oneshot};
use tokio::time::{Instant, sleep, timeout};

use super::{Refusal, Verdict};

const MOST_VERDICTS: usize = 1024;
const ADMISSION_LASTS: Duration = Duration::from_secs(60);
const REFUSAL_LASTS: Duration = Duration::from_secs(10);
/// How long a request waits for its turn.
const PATIENCE: Duration = Duration::from_secs(10);
/// The rest after a check that admitted nobody. It caps what a flood costs us and the API server.
const REST: Duration = Duration::from_millis(100);

/// The SHA-256 of credentials, which are not themselves kept.
type Fingerprint = Box<[u8]>;
type Turn = Arc<tokio::sync::Mutex<()>>;

#[derive(Clone, Copy)]
struct Remembered {
    verdict: Verdict,
    until: Instant,
}

#[derive(Default)]
pub struct Checks {
    verdicts: Arc<Mutex<Verdicts>>,
    turn: Turn,
    /// Of each address, only the request that holds this may wait for `turn`.
    address_turns: Mutex<HashMap<IpAddr, Turn>>,
}

impl Checks {
    /// The remembered verdict on `credentials`, or else that of `check`.
    pub async fn judge(
        &self,
        address: IpAddr,
        credentials: &[u8],
        check: impl Future<Output = Verdict> + Send + 'static,
    ) -> Verdict {
        let fingerprint: Fingerprint = digest(&SHA256, credentials).as_ref().into();
        if let Some(verdict) = lock(&self.verdicts).current(&fingerprint) {
            return verdict;
        }
        let turn = timeout(PATIENCE, self.take_turn(address, &fingerprint))
            .await
            .map_err(|_| Refusal::NoAnswer)?;
        // The same credentials may have been checked while these waited.
        if let Some(verdict) = lock(&self.verdicts).current(&fingerprint) {
            return verdict;
        }

        // A task of its own keeps the turn, or a client could free it early by hanging up.
        let (report, verdict) = oneshot::channel();
        let verdicts = self.verdicts.clone();
        tokio::spawn(async move {
            let verdict = check.await;
            lock(&verdicts).remember(fingerprint, verdict);
            let _ = report.send(verdict);
            if verdict.is_err() {
                sleep(REST).await;
            }
            drop(turn);
        });
        verdict.await.unwrap_or(Err(Refusal::NoAnswer))
    }

    async fn take_turn(&self, address: IpAddr, fingerprint: &[u8]) -> OwnedMutexGuard<()> {
        // Credentials that were good before pass their address's line. Behind a proxy, that line
        // holds a flood too.
        let was_admitted = lock(&self.verdicts).was_admitted(fingerprint);
        let _first_of_address = if was_admitted {
            None
        } else {
            Some(self.address_turn(address).lock_owned().await)
        };
        self.turn.clone().lock_owned().await
    }

    fn address_turn(&self, address: IpAddr) -> Turn {
        let mut turns = lock(&self.address_turns);
        turns.retain(|_, turn| Arc::strong_count(turn) > 1);
        turns.entry(address).or_default().clone()
    }
}

#[derive(Default)]
struct Verdicts(HashMap<Fingerprint, Remembered>);

impl Verdicts {
    fn current(&self, fingerprint: &[u8]) -> Option<Verdict> {
        let remembered = self.0.get(fingerprint)?;
        (Instant::now() < remembered.until).then_some(remembered.verdict)
    }

    fn was_admitted(&self, fingerprint: &[u8]) -> bool {
        let remembered = self.0.get(fingerprint);
        remembered.is_some_and(|remembered| remembered.verdict.is_ok())
    }

    fn remember(&mut self, fingerprint: Fingerprint, verdict: Verdict) {
        let lasts = match verdict {
            Ok(()) => ADMISSION_LASTS,
            Err(Refusal::NoAnswer) => return,
            Err(_) => REFUSAL_LASTS,
        };
        if self.0.len() >= MOST_VERDICTS {
            self.forget_one();
        }
        let until = Instant::now() + lasts;
        self.0.insert(fingerprint, Remembered { verdict, until });
    }

    /// Refusals go first, so that wrong credentials cannot push out good ones.
    fn forget_one(&mut self) {
        let least_needed = self
            .0
            .iter()
            .min_by_key(|(_, remembered)| (remembered.verdict.is_ok(), remembered.until))
            .map(|(fingerprint, _)| fingerprint.clone());
        if let Some(fingerprint) = least_needed {
            self.0.remove(&fingerprint);
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;

    use super::*;

    const WRONG: Verdict = Err(Refusal::BadToken);

    /// Asks from 127.0.0.`host`, where a new check would give `verdict`.
    async fn ask(checks: &Checks, host: u8, credentials: String, verdict: Verdict) -> Verdict {
        let address = [127, 0, 0, host].into();
        let check = async move { verdict };
        checks.judge(address, credentials.as_bytes(), check).await
    }

    /// Moves every verdict this far into the past.
    fn age(checks: &Checks, by: Duration) {
        for remembered in lock(&checks.verdicts).0.values_mut() {
            remembered.until -= by;
        }
    }

    #[tokio::test]
    async fn a_verdict_is_remembered_for_its_time_and_no_longer() {
        for (first, lasts, second) in [
            (Ok(()), ADMISSION_LASTS, WRONG),
            (WRONG, REFUSAL_LASTS, Ok(())),
            (Ok(()), ADMISSION_LASTS, Err(Refusal::NoAnswer)),
        ] {
            let checks = Checks::default();
            assert_eq!(ask(&checks, 1, "a".into(), first).await, first);
            assert_eq!(ask(&checks, 1, "a".into(), second).await, first);
            age(&checks, lasts);
            assert_eq!(ask(&checks, 1, "a".into(), second).await, second);
        }
    }

    #[tokio::test]
    async fn the_lack_of_an_answer_is_not_remembered() {
        let (checks, silence) = (Checks::default(), Err(Refusal::NoAnswer));
        assert_eq!(ask(&checks, 1, "a".into(), silence).await, silence);
        assert_eq!(ask(&checks, 1, "a".into(), Ok(())).await, Ok(()));
    }

    #[test]
    fn wrong_credentials_fill_a_bounded_room_and_push_out_no_good_ones() {
        let mut verdicts = Verdicts::default();
        verdicts.remember(b"good".as_slice().into(), Ok(()));
        for number in 0..MOST_VERDICTS + 100 {
            verdicts.remember(number.to_be_bytes().into(), WRONG);
        }
        assert_eq!(verdicts.0.len(), MOST_VERDICTS);
        assert_eq!(verdicts.current(b"good"), Some(Ok(())));
    }

    #[tokio::test]
    async fn a_newcomer_from_elsewhere_and_an_old_client_pass_a_flood() {
        let checks = Checks::default();
        ask(&checks, 1, "old".into(), Ok(())).await.unwrap();
        age(&checks, ADMISSION_LASTS);

        let flood = (0..200).map(|number| ask(&checks, 1, number.to_string(), WRONG));
        let others = [
            ask(&checks, 2, "new".into(), Ok(())),
            ask(&checks, 1, "old".into(), Ok(())),
        ];
        tokio::select! {
            biased;
            _ = join_all(flood) => panic!("the flood went first"),
            verdicts = join_all(others) => assert_eq!(verdicts, [Ok(()), Ok(())]),
        }
        assert!(lock(&checks.verdicts).0.len() < 10);
    }
}
