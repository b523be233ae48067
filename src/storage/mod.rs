//! Stored state: the pods' records, the series and the watches' positions, kept across restarts.
//!
//! [`Storage::open`] restores them. [`Storage::save`] then commits what has changed, all in one
//! transaction, so the file always holds the state between two observations. The server saves
//! before it answers a scrape, so a restored counter is never below what Prometheus has seen.

mod contents;
mod file;
mod folder;
mod header;
mod restore;
mod writer;

use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use tokio::task::JoinHandle;
use tracing::warn;

use crate::lifecycle::Time;
use crate::metrics::{Health, StorageHealth, Table};
use contents::{Changes, PartHashes};
use header::Header;
pub use header::Settings;
use writer::Writer;

/// The longest time between two saves.
pub const SAVE_EVERY: Duration = Duration::from_secs(10);
/// How long counting and a scrape wait for the disk. Prometheus gives up after 10 s.
const DISK_PATIENCE: Duration = Duration::from_secs(5);

/// What is stored, borrowed from the server.
pub struct State<'a> {
    pub table: &'a mut Table,
    pub health: &'a mut Health,
}

impl State<'_> {
    fn storage_health(&mut self) -> &mut StorageHealth {
        self.health.storage.get_or_insert_default()
    }
}

/// Why state is saved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Scrape,
    /// The timer, or the end of the process. Only this tries a failing disk again.
    Schedule,
}

pub struct Storage {
    settings: Settings,
    written: PartHashes,
    /// `None` while `writing` has it.
    writer: Option<Writer>,
    /// A commit under way on another thread. It gives the writer back, with the file's size.
    writing: Option<JoinHandle<(Writer, Option<u64>)>>,
}

impl Storage {
    /// Replaces the empty `state` with what the folder holds, if that can be used.
    pub async fn open(
        path: &Path,
        settings: Settings,
        mut state: State<'_>,
        now: Time,
    ) -> anyhow::Result<Self> {
        let writer = restore::restore(path, &settings, &mut state, now)?;
        state.table.note_changes();
        let mut storage = Self {
            settings,
            written: PartHashes::new(),
            writer: Some(writer),
            writing: None,
        };
        storage.save(state, Occasion::Schedule, now).await?;
        Ok(storage)
    }

    /// Returns once the state is on disk, or the disk has failed or is too slow. Those are no
    /// errors: the log and the health metrics tell of them.
    pub async fn save(
        &mut self,
        mut state: State<'_>,
        occasion: Occasion,
        now: Time,
    ) -> anyhow::Result<()> {
        if self.writing.as_ref().is_some_and(JoinHandle::is_finished) {
            self.await_commit(&mut state).await?;
        }
        let is_due = |writer: &mut Writer| occasion == Occasion::Schedule || !writer.is_failing();
        let Some(mut writer) = self.writer.take_if(is_due) else {
            return Ok(());
        };
        if writer.needs_everything() {
            self.written.clear();
            state.table.mark_all_changed();
        }
        let header = Header {
            saved: now,
            settings: self.settings.clone(),
        };
        let changes = Changes::take(&mut state, header, &mut self.written)
            .context("cannot encode the state")?;
        self.writing = Some(tokio::task::spawn_blocking(move || {
            let size = writer.save(&changes);
            (writer, size)
        }));
        self.await_commit(&mut state).await
    }

    /// The last save. It gives a slow commit time to end first.
    pub async fn close(mut self, mut state: State<'_>, now: Time) -> anyhow::Result<()> {
        self.await_commit(&mut state).await?;
        self.save(state, Occasion::Schedule, now).await
    }

    async fn await_commit(&mut self, state: &mut State<'_>) -> anyhow::Result<()> {
        let Some(writing) = &mut self.writing else {
            return Ok(());
        };
        let health = state.storage_health();
        let Ok(ended) = tokio::time::timeout(DISK_PATIENCE, writing).await else {
            warn!("saving state takes over {DISK_PATIENCE:?}; scrapes will not wait for it");
            health.up = false;
            return Ok(());
        };
        let (writer, size) = ended.context("the writer of state died")?;
        self.writer = Some(writer);
        self.writing = None;
        health.up = size.is_some();
        health.size_bytes = size.unwrap_or(0);
        if size.is_none() {
            health.errors += 1;
        }
        Ok(())
    }
}
