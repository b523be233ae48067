//! One list and watch as a state machine, with no IO and no clock.
//!
//! To drive it, do what [`Machine::next_step`] says. For a request, call `accepted` once the server
//! answers with a success, `received` for each chunk, and `ended` with the outcome. After each of
//! those calls, send on what [`Machine::next_message`] gives.

mod list_choice;
mod recovery;
mod reporter;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use super::failure::Failure;
use super::request::{List, Request, Target};
use super::{Options, Purpose};
use crate::lifecycle::{Resource, Text};
use crate::source::Message;
use crate::source::wire::answer::{Item, Malformed};
use list_choice::ListChoice;
use recovery::Troubles;
use reporter::Reporter;

pub use reporter::Moment;

/// How much longer than a watch's own timeout the server may say nothing.
const SILENCE_MARGIN: Duration = Duration::from_secs(3);
/// A server that does not know streaming lists may take one for a plain watch, and never end it.
const STREAM_STALL: Duration = Duration::from_secs(5);
/// Watches begin at least this far apart. One that ends sooner, with nothing sent, was not working.
const SHORTEST_WATCH: Duration = Duration::from_millis(500);
/// A server accepts a watch first, and only then says that it has forgotten the version. So a watch
/// from a saved position is not believed to be up until it has lasted this long.
const TRIAL: Duration = Duration::from_millis(500);
/// The changes during a list that took longer than this arrive too late to be timed.
const SLOW_LIST: Duration = Duration::from_secs(2);

#[derive(Debug, PartialEq)]
pub enum Step {
    Send(Request),
    SleepUntil(Instant),
    Stop,
}

#[derive(Debug, Clone)]
enum State {
    Listing(List),
    /// Making sure that the server has reached our version. If it has not, it would accept a watch
    /// from that version and then say nothing.
    Checking,
    Watching,
    /// Finding out whether the right to watch has been granted, since a list would not tell.
    Probing,
    Waiting {
        until: Instant,
        then: Box<State>,
    },
    Done,
}

/// The request that is under way.
struct Exchange {
    began: Instant,
    has_content: bool,
    has_advanced: bool,
    trial_ends: Option<Instant>,
    page_end: Option<PageEnd>,
}

struct PageEnd {
    version: Text,
    next_page: Option<String>,
}

impl Exchange {
    fn new(began: Instant) -> Self {
        Self {
            began,
            has_content: false,
            has_advanced: false,
            trial_ends: None,
            page_end: None,
        }
    }
}

pub struct Machine {
    target: Target,
    /// The server's address, for messages.
    server: String,
    purpose: Purpose,
    watch_timeout: Duration,
    state: State,
    exchange: Exchange,
    /// The last version that we saw. Empty before the first list.
    version: Text,
    list_began: Instant,
    lists: ListChoice,
    troubles: Troubles,
    /// Whether the server has ever accepted a watch, which proves that we have the rights.
    has_watched: bool,
    is_optional: bool,
    /// Whether the list that is under way shows the saved position, and not the present.
    is_rebuilding: bool,
    /// Whether it has failed in a way that the next list may not mend.
    has_failed: bool,
    reporter: Reporter,
}

impl Machine {
    pub fn new(
        target: Target,
        options: &Options,
        purpose: Purpose,
        server: &str,
        now: Instant,
    ) -> Self {
        let saved = options.resume.as_ref();
        let version = saved.and_then(|saved| saved.get(target.resource, &target.scope));
        let lists = ListChoice::new(target.resource, options, purpose);
        let is_rebuilding =
            options.rebuild_pods && target.resource == Resource::Pods && version.is_some();
        Self {
            is_rebuilding,
            state: match version {
                Some(version) if is_rebuilding => State::Listing(List::AsOf(version.clone())),
                Some(_) => State::Checking,
                None => State::Listing(lists.choose("")),
            },
            version: version.cloned().unwrap_or_default(),
            reporter: Reporter::new(target.clone(), options.namespaces.clone(), purpose),
            is_optional: options.is_optional(target.resource),
            target,
            server: server.to_owned(),
            purpose,
            watch_timeout: options.watch_timeout,
            exchange: Exchange::new(now),
            list_began: now,
            lists,
            troubles: Troubles::default(),
            has_watched: false,
            has_failed: false,
        }
    }

    pub fn next_step(&mut self, now: Instant) -> Step {
        let request = match self.state.clone() {
            State::Listing(list) => Request::List(list),
            State::Checking => Request::Check,
            State::Watching | State::Probing => Request::Watch(self.version.clone()),
            State::Waiting { until, .. } if now < until => return Step::SleepUntil(until),
            State::Waiting { then, .. } => {
                self.state = *then;
                return self.next_step(now);
            }
            State::Done => return Step::Stop,
        };
        self.exchange = Exchange::new(now);
        Step::Send(request)
    }

    pub fn next_message(&mut self) -> Option<Message> {
        self.reporter.next_message()
    }

    /// How long the server may say nothing.
    pub fn patience(&self) -> Duration {
        match self.state {
            State::Listing(List::Streamed) if self.reporter.is_listing() => STREAM_STALL,
            _ => self.watch_timeout + SILENCE_MARGIN,
        }
    }

    /// Whether a list is arriving, which should be read as fast as it comes.
    pub fn is_listing(&self) -> bool {
        matches!(self.state, State::Listing(_))
    }

    /// Whether the request has told all that it was for by being accepted.
    pub fn is_probing(&self) -> bool {
        matches!(self.state, State::Probing)
    }

    /// Whether the watches that build on this one may start. Only pods are worth waiting for.
    pub fn is_settled(&self) -> bool {
        self.reporter.has_been_up() || (self.has_failed && self.target.resource != Resource::Pods)
    }

    pub fn accepted(&mut self, now: Moment) {
        match &self.state {
            State::Listing(List::NextPage(_)) => {}
            State::Listing(List::AsOf(_)) => self.reporter.rebuild_started(now),
            State::Listing(list) => {
                self.has_watched |= *list == List::Streamed;
                self.list_began = now.instant;
                self.reporter.list_started(now);
            }
            State::Watching => {
                self.has_watched = true;
                if !self.reporter.is_up() {
                    self.reporter.expect_backlog(now.instant);
                    if self.reporter.has_been_up() {
                        self.reporter.up(now);
                    } else {
                        self.exchange.trial_ends = Some(now.instant + TRIAL);
                    }
                }
            }
            State::Checking | State::Probing | State::Waiting { .. } | State::Done => {}
        }
    }

    /// The process did not run for a while, so the socket holds changes of unknown age.
    pub fn stood_still_until(&mut self, ended: Instant) {
        self.reporter.expect_backlog(ended);
    }

    /// Takes the items that one chunk completed. After an error, end the request with it.
    pub fn received(
        &mut self,
        items: impl IntoIterator<Item = Item>,
        now: Moment,
    ) -> Result<(), Failure> {
        self.exchange.has_content = true;
        for item in items {
            self.take(item, now)?;
        }
        self.prolong_the_head_start(now.instant);
        self.tick(now);
        Ok(())
    }

    /// Pods resume once the Events are up, so those stay on trial while their backlog keeps coming.
    fn prolong_the_head_start(&mut self, now: Instant) {
        if self.target.resource == Resource::Events
            && self.reporter.is_in_the_backlog(&self.version)
            && let Some(end) = &mut self.exchange.trial_ends
        {
            *end = now + TRIAL;
        }
    }

    /// When to call [`Machine::tick`] if no chunk has come by then.
    pub fn next_tick(&self) -> Option<Instant> {
        self.exchange.trial_ends
    }

    pub fn tick(&mut self, now: Moment) {
        if self
            .exchange
            .trial_ends
            .is_some_and(|end| end <= now.instant)
        {
            self.exchange.trial_ends = None;
            self.reporter.up(now);
        }
    }

    fn take(&mut self, item: Item, now: Moment) -> Result<(), Failure> {
        match (&self.state, item) {
            (_, Item::Error(status)) => return Err(Failure::InStream(status)),
            (_, Item::PageEnd { version, next_page }) => {
                self.exchange.page_end = Some(PageEnd { version, next_page });
            }
            (State::Listing(_), Item::Added(object)) => self.reporter.listed(object, now),
            (State::Listing(_), Item::Unreadable) => self.reporter.listed_nonsense(now),
            (State::Listing(_), Item::ListEnd(version)) => self.end_list(version, now),
            (State::Listing(_), Item::Bookmark(_)) => {}
            // The server has taken the streaming list for a plain watch.
            (State::Listing(_), Item::Modified(_) | Item::Deleted(_)) => {
                return Err(Failure::Malformed(Malformed::Nonsense));
            }
            (State::Watching, Item::Added(object) | Item::Modified(object)) => {
                self.advance(&object.version);
                self.reporter.changed(object, &self.version, now);
            }
            (State::Watching, Item::Deleted(object)) => {
                self.advance(&object.version);
                self.reporter.deleted(object, &self.version, now);
            }
            (State::Watching, Item::Bookmark(version)) => {
                self.advance(&version);
                self.reporter.moved(&self.version);
            }
            _ => {}
        }
        Ok(())
    }

    /// An object whose version cannot be read leaves us where we were.
    fn advance(&mut self, version: &Text) {
        if !version.is_empty() && *version != self.version {
            self.version.clone_from(version);
            self.exchange.has_advanced = true;
        }
        self.troubles.forget();
    }

    /// An error means that this watch can never work, and says what to do about it.
    pub fn ended(&mut self, outcome: Result<(), Failure>, now: Moment) -> anyhow::Result<()> {
        match outcome.and_then(|()| self.go_on(now)) {
            Ok(()) => Ok(()),
            Err(failure) => self.recover(&failure, now),
        }
    }

    /// Moves on from an answer that ended properly.
    fn go_on(&mut self, now: Moment) -> Result<(), Failure> {
        match (&self.state, self.exchange.page_end.take()) {
            (State::Watching, _) => self.watch_again(now.instant),
            (State::Probing, _) => {
                self.state = self.new_list();
                Ok(())
            }
            (State::Checking, Some(page)) => self.resume(&page.version),
            (State::Listing(_), Some(PageEnd { version, next_page })) => {
                self.troubles.forget_page();
                match next_page {
                    Some(token) => self.state = State::Listing(List::NextPage(token)),
                    None if self.is_rebuilding => self.end_rebuild(&version, now),
                    None => self.end_list(version, now),
                }
                Ok(())
            }
            _ => Err(Failure::Malformed(Malformed::Nonsense)),
        }
    }

    fn end_list(&mut self, version: Text, now: Moment) {
        self.version = version;
        self.lists.succeeded();
        self.reporter.list_ended(&self.version, now);
        if now.instant - self.list_began > SLOW_LIST {
            self.reporter.expect_backlog(now.instant);
        }
        self.reporter.up(now);
        self.state = match self.purpose {
            Purpose::Follow => State::Watching,
            Purpose::ListOnce => State::Done,
        };
    }

    /// The watch is not up before it has replayed the changes since then.
    fn end_rebuild(&mut self, version: &Text, now: Moment) {
        // A proxy may have given the present instead.
        if *version != self.version {
            self.state = self.new_list();
            return;
        }
        self.is_rebuilding = false;
        self.reporter.list_ended(version, now);
        self.state = State::Checking;
    }

    fn resume(&mut self, current_version: &str) -> Result<(), Failure> {
        if let (Ok(current), Ok(ours)) = (current_version.parse::<u64>(), self.version.parse()) {
            if current < ours {
                return Err(Failure::WentBack);
            }
            if !self.reporter.is_up() {
                self.reporter.expect_backlog_through(current);
            }
        }
        self.state = State::Watching;
        Ok(())
    }

    fn watch_again(&mut self, now: Instant) -> Result<(), Failure> {
        let lasted = now - self.exchange.began;
        if lasted < SHORTEST_WATCH && !self.exchange.has_content {
            return Err(Failure::EndedAtOnce);
        }
        // After an early end, the next server may be another. A standstill may mean a future version.
        let was_ordinary = self.exchange.has_advanced && lasted >= self.watch_timeout;
        let then = if was_ordinary {
            State::Watching
        } else {
            State::Checking
        };
        self.wait(self.exchange.began + SHORTEST_WATCH, then);
        Ok(())
    }

    fn wait(&mut self, until: Instant, then: State) {
        self.state = State::Waiting {
            until,
            then: Box::new(then),
        };
    }
}
