//! What the machine does when a request fails.

use std::time::Duration;

use anyhow::bail;
use tracing::{debug, info, warn};

use super::{Machine, Moment, State};
use crate::lifecycle::Resource;
use crate::source::cluster::Purpose;
use crate::source::cluster::backoff::Backoff;
use crate::source::cluster::failure::Failure;
use crate::source::cluster::request::List;

/// A watch that stays up this long starts its back-off afresh.
const STABLE: Duration = Duration::from_secs(5);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(300);
/// A restarted API server answers 403 for a moment, so the first few are not final.
const REFUSALS_AT_START: u32 = 5;
const STREAM_ERRORS_BEFORE_RELIST: u32 = 3;
const TRIES_TO_LIST_ONCE: u32 = 3;

#[derive(Default)]
pub struct Troubles {
    backoff: Backoff,
    /// For asking for one page again. Each page that arrives starts it afresh.
    pub page_backoff: Backoff,
    stream_errors: u32,
    refusals_at_start: u32,
}

impl Troubles {
    pub fn forget(&mut self) {
        *self = Self::default();
    }
}

impl Machine {
    pub(super) fn recover(&mut self, failure: &Failure, now: Moment) -> anyhow::Result<()> {
        if matches!(self.state, State::Listing(List::Streamed)) && cannot_stream(failure) {
            info!(
                "the server gave no streaming list of {}; listing in the usual way",
                self.target
            );
            self.lists.failed(&List::Streamed, failure);
            self.lists.give_up_streaming();
            self.state = self.new_list();
            return Ok(());
        }
        if self.is_routine(failure) {
            debug!("the server has forgotten our place in the {}", self.target);
            self.try_again(failure, now);
            return Ok(());
        }

        if self.purpose == Purpose::ListOnce {
            let cause = failure.cause(&self.target);
            let reason = format!("cannot list {} at {}: {cause}", self.target, self.server);
            return self.recover_single_list(failure, reason, now);
        }
        let advice = failure.explain(&self.target, &self.server);
        let reason = format!("cannot list and watch {}: {advice}", self.target);
        if failure.code() == Some(403)
            && self.target.resource == Resource::Pods
            && !self.has_watched
        {
            self.troubles.refusals_at_start += 1;
            if self.troubles.refusals_at_start == REFUSALS_AT_START {
                bail!(reason);
            }
        }
        if failure.is_expiry() {
            debug!("{reason}");
        } else {
            warn!("{reason}");
        }
        if matches!(
            (&self.state, failure),
            (State::Watching, Failure::Malformed(_))
        ) {
            self.reporter.lost_an_object();
        }
        let has_only_expired = matches!(self.state, State::Watching) && failure.is_expiry();
        if !has_only_expired {
            self.has_failed = true;
        }
        self.try_again(failure, now);
        self.reporter.failed(reason, now);
        Ok(())
    }

    /// Events have no bookmarks, so a quiet watch of them expires every few minutes. They outlive
    /// their changes by an hour, so the next list shows whatever was missed.
    fn is_routine(&self, failure: &Failure) -> bool {
        self.target.resource == Resource::Events
            && matches!(self.state, State::Watching)
            && failure.is_expiry()
    }

    fn recover_single_list(
        &mut self,
        failure: &Failure,
        reason: String,
        now: Moment,
    ) -> anyhow::Result<()> {
        self.try_again(failure, now);
        let failures = self.troubles.backoff.failures + self.troubles.page_backoff.failures;
        if failures < TRIES_TO_LIST_ONCE {
            return Ok(());
        }
        if self.target.resource == Resource::Pods {
            bail!(reason);
        }
        warn!("{reason}");
        self.reporter.failed(reason, now);
        self.has_failed = true;
        self.state = State::Done;
        Ok(())
    }

    fn try_again(&mut self, failure: &Failure, now: Moment) {
        if self.reporter.up_for(now) > STABLE {
            self.troubles.forget();
        }
        let then = self.state_after(failure);
        let backoff = match then {
            State::Listing(List::NextPage(_)) => &mut self.troubles.page_backoff,
            _ => &mut self.troubles.backoff,
        };
        let asked_for = failure.retry_after().min(LONGEST_RETRY_AFTER);
        let pause = backoff.next().max(asked_for);
        self.wait(now.instant + pause, then);
    }

    fn state_after(&mut self, failure: &Failure) -> State {
        if let State::Listing(list) = &self.state {
            self.lists.failed(list, failure);
        }
        if failure.is_future_version() {
            self.lists.distrust_cache();
            return self.new_list();
        }
        if matches!(failure, Failure::InStream(_)) {
            self.troubles.stream_errors += 1;
        }
        let token_is_void = matches!(failure.code(), Some(400 | 410));
        let may_have_missed_changes = failure.is_expiry()
            || matches!(failure, Failure::Malformed(_))
            || self.troubles.stream_errors >= STREAM_ERRORS_BEFORE_RELIST;
        match &self.state {
            State::Listing(List::NextPage(_)) if !token_is_void => self.state.clone(),
            State::Listing(_) => self.new_list(),
            State::Watching if may_have_missed_changes => self.new_list(),
            _ => State::Checking,
        }
    }

    fn new_list(&mut self) -> State {
        self.troubles.stream_errors = 0;
        State::Listing(self.lists.choose(&self.version))
    }
}

/// Servers refuse a streaming list with 400, 422 or a 500 in the stream, or take it for a watch.
fn cannot_stream(failure: &Failure) -> bool {
    !(failure.is_outage() || failure.is_expiry() || matches!(failure, Failure::Broken))
}
