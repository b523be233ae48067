//! The file: a redb database whose values are JSON, so that every field is stored by its name.

use std::fs::OpenOptions;
use std::io;
use std::path::Path;

use redb::backends::FileBackend;
use redb::{Builder, Database, ReadableDatabase, ReadableTable, TableDefinition};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Single values by name: the format's version, the header, and whatever is not a row below.
const PARTS: TableDefinition<&str, &[u8]> = TableDefinition::new("parts");

/// The state is in memory anyway, so the file's pages need not be.
const CACHE_BYTES: usize = 1 << 20;

/// The tables that have a row for each thing, by a stable hash of its name.
#[derive(Debug, Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Rows {
    Series,
}

impl Rows {
    fn definition(self) -> TableDefinition<'static, u64, &'static [u8]> {
        TableDefinition::new(self.into())
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("another process has it open")]
    InUse,
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{0}")]
    Invalid(String),
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Invalid(error.to_string())
    }
}

fn database_error(error: impl Into<redb::Error>) -> Error {
    match error.into() {
        redb::Error::DatabaseAlreadyOpen => Error::InUse,
        redb::Error::Io(error) => Error::Io(error),
        error => Error::Invalid(error.to_string()),
    }
}

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(CACHE_BYTES);
    builder
}

pub struct StateFile(Database);

impl StateFile {
    /// Verifies the checksum of every page first.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let opened = builder().set_check_integrity_on_open(true).open(path);
        opened.map(Self).map_err(database_error)
    }

    /// Only its owner may read it, since it names the pods of every namespace.
    pub fn create(path: &Path) -> Result<Self, Error> {
        let mut options = OpenOptions::new();
        options.read(true).write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let created = builder().create_with_backend(FileBackend::new(options.open(path)?));
        created.map(Self).map_err(database_error)
    }

    pub fn part<T: DeserializeOwned>(&self, name: &str) -> Result<T, Error> {
        let transaction = self.0.begin_read().map_err(database_error)?;
        let parts = transaction.open_table(PARTS).map_err(database_error)?;
        match parts.get(name).map_err(database_error)? {
            Some(json) => Ok(serde_json::from_slice(json.value())?),
            None => Err(Error::Invalid(format!("it has no {name}"))),
        }
    }

    pub fn for_each<T: DeserializeOwned>(
        &self,
        rows: Rows,
        mut take: impl FnMut(T),
    ) -> Result<(), Error> {
        let transaction = self.0.begin_read().map_err(database_error)?;
        let table = transaction
            .open_table(rows.definition())
            .map_err(database_error)?;
        for row in table.iter().map_err(database_error)? {
            let (_, json) = row.map_err(database_error)?;
            take(serde_json::from_slice(json.value())?);
        }
        Ok(())
    }

    pub fn begin(&self) -> Result<Transaction, Error> {
        let mut transaction = self.0.begin_write().map_err(database_error)?;
        // With one phase, damage to the latest commit would pass for a crash in the middle of it,
        // and the commit before it would be restored: counters below what Prometheus saw.
        transaction.set_two_phase_commit(true);
        Ok(Transaction(transaction))
    }
}

pub struct Transaction(redb::WriteTransaction);

impl Transaction {
    pub fn put_part(&self, name: &str, json: &[u8]) -> Result<(), Error> {
        let mut parts = self.0.open_table(PARTS).map_err(database_error)?;
        parts.insert(name, json).map_err(database_error)?;
        Ok(())
    }

    /// `None` removes a row.
    pub fn put_rows<T: Serialize>(
        &self,
        rows: Rows,
        changes: impl Iterator<Item = (u64, Option<T>)>,
    ) -> Result<(), Error> {
        let mut table = self
            .0
            .open_table(rows.definition())
            .map_err(database_error)?;
        let mut json = Vec::new();
        for (id, row) in changes {
            match row {
                Some(row) => {
                    json.clear();
                    serde_json::to_writer(&mut json, &row)?;
                    table.insert(id, json.as_slice()).map_err(database_error)?;
                }
                None => _ = table.remove(id).map_err(database_error)?,
            }
        }
        Ok(())
    }

    pub fn commit(self) -> Result<(), Error> {
        self.0.commit().map_err(database_error)
    }
}
