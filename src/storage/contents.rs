//! What goes into a file, and what comes back out of it.

use std::collections::HashMap;

use serde::Serialize;

use super::State;
use super::file::{Error, Rows, StateFile};
use super::header::{FORMAT, Header, Settings, Unusable};
use crate::lifecycle::{Time, fingerprint};
use crate::metrics::{SavedSeries, SeriesChanges, Table};

const FORMAT_PART: &str = "format";
const HEADER_PART: &str = "header";
const TABLE_PART: &str = "table";

/// A hash of each part as the file has it, to tell which have changed.
pub type PartHashes = HashMap<&'static str, u64>;

/// What one transaction writes.
pub struct Changes {
    header: Header,
    /// As JSON, by name.
    parts: Vec<(&'static str, Vec<u8>)>,
    series: SeriesChanges,
}

impl Changes {
    /// Takes what has changed since the last call.
    pub fn take(
        state: &mut State,
        header: Header,
        written: &mut PartHashes,
    ) -> serde_json::Result<Self> {
        let mut changes = Self {
            header,
            parts: Vec::new(),
            series: state.table.take_changes(),
        };
        changes.add_part(FORMAT_PART, &FORMAT, written)?;
        changes.add_part(TABLE_PART, &state.table.saved(state.health), written)?;
        Ok(changes)
    }

    fn add_part(
        &mut self,
        name: &'static str,
        part: &impl Serialize,
        written: &mut PartHashes,
    ) -> serde_json::Result<()> {
        let json = serde_json::to_vec(part)?;
        let hash = fingerprint(&json);
        if written.insert(name, hash) != Some(hash) {
            self.parts.push((name, json));
        }
        Ok(())
    }

    pub fn commit_to(&self, file: &StateFile) -> Result<(), Error> {
        let transaction = file.begin()?;
        transaction.put_part(HEADER_PART, &serde_json::to_vec(&self.header)?)?;
        for (name, json) in &self.parts {
            transaction.put_part(name, json)?;
        }
        transaction.put_rows(Rows::Series, self.series.iter())?;
        transaction.commit()
    }
}

/// All of a file, read. Nothing of it is used unless all of it could be read.
pub struct Restored {
    pub header: Header,
    pub table: Table,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    File(#[from] Error),
    #[error(transparent)]
    Unusable(#[from] Unusable),
}

impl Restored {
    /// `empty` gives the options of what is restored.
    pub fn read(
        file: &StateFile,
        empty: &State,
        settings: &Settings,
        now: Time,
    ) -> Result<Self, ReadError> {
        let format = file.part(FORMAT_PART)?;
        if format > FORMAT {
            return Err(Unusable::LaterFormat(format).into());
        }
        let header: Header = file.part(HEADER_PART)?;
        header.check(settings, now)?;
        Ok(Self {
            table: read_table(file, empty.table, &header.settings, settings)?,
            header,
        })
    }
}

fn read_table(
    file: &StateFile,
    empty: &Table,
    before: &Settings,
    settings: &Settings,
) -> Result<Table, Error> {
    let watched = settings.tracking.watched();
    let mut table = empty.restoring(file.part(TABLE_PART)?);
    file.for_each(Rows::Series, |series: SavedSeries| {
        if series.namespace().is_none_or(|name| watched.contains(name)) {
            table.add(series);
        }
    })?;
    if settings.series.has_a_lower_limit_than(&before.series) {
        Ok(table.finish_within_limits())
    } else {
        Ok(table.finish())
    }
}
