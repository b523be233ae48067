//! Which way to list: the cheapest for the server, until it has proved not to work.

use crate::lifecycle::Resource;
use crate::source::cluster::failure::Failure;
use crate::source::cluster::request::List;
use crate::source::cluster::{Options, Purpose};

const BROKEN_STREAMS_ALLOWED: u32 = 3;

pub struct ListChoice {
    resource: Resource,
    /// Whether the tracker knows pods already, so that a stale list would take it back in time.
    has_history: bool,
    /// 0 where streaming is not wanted, or the server cannot do it.
    stream_tries: u32,
    /// Set when a list breaks off. Pages can be resumed, and are never older than what it showed.
    needs_pages: bool,
}

impl ListChoice {
    pub fn new(resource: Resource, options: &Options, purpose: Purpose) -> Self {
        let streams =
            options.streaming_lists && resource == Resource::Pods && purpose == Purpose::Follow;
        Self {
            resource,
            has_history: options.resume.is_some(),
            stream_tries: if streams { BROKEN_STREAMS_ALLOWED } else { 0 },
            needs_pages: false,
        }
    }

    /// `version` is the last one that we saw, or empty.
    pub fn choose(&self, version: &str) -> List {
        if self.stream_tries > 0 {
            List::Streamed
        } else if self.resource == Resource::Events || self.needs_pages {
            // The server has no cache of Events.
            List::FirstPage
        } else if !version.is_empty() {
            List::CachedSince(version.into())
        } else if self.has_history {
            List::FirstPage
        } else {
            List::Cached
        }
    }

    pub fn succeeded(&mut self) {
        self.needs_pages = false;
        if self.stream_tries > 0 {
            self.stream_tries = BROKEN_STREAMS_ALLOWED;
        }
    }

    pub fn failed(&mut self, list: &List, failure: &Failure) {
        if failure.is_outage() {
            return;
        }
        if *list == List::Streamed {
            self.stream_tries = self.stream_tries.saturating_sub(1);
        }
        let is_refused_stream = *list == List::Streamed && failure.code().is_some();
        if !is_refused_stream {
            self.needs_pages = true;
        }
    }

    pub fn give_up_streaming(&mut self) {
        self.stream_tries = 0;
    }

    /// After a restore of etcd, neither our version nor the server's cache can be trusted.
    pub fn distrust_cache(&mut self) {
        self.needs_pages = true;
    }
}
