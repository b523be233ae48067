//! The file: a redb database whose values are JSON, so that every field is stored by its name.

use std::fs::OpenOptions;
use std::io;
use std::path::Path;

use redb::backends::FileBackend;
use redb::{Builder, Database, ReadableDatabase, ReadableTable, TableDefinition, TableError};
use serde::de::DeserializeOwned;

/// Single values by name: the format's version, the header, and the small parts of the state.
const PARTS: TableDefinition<&str, &[u8]> = TableDefinition::new("parts");

/// The state is in memory anyway, so the file's pages need not be.
const CACHE_BYTES: usize = 1 << 20;

/// A table with a row for each thing, by a stable hash of its name.
fn rows(name: &str) -> TableDefinition<'_, u64, &'static [u8]> {
    TableDefinition::new(name)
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

fn decode<T: DeserializeOwned>(name: &str, json: &[u8]) -> Result<T, Error> {
    serde_json::from_slice(json).map_err(|error| Error::Invalid(format!("in {name}: {error}")))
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

    pub fn part<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Error> {
        let transaction = self.0.begin_read().map_err(database_error)?;
        let parts = transaction.open_table(PARTS).map_err(database_error)?;
        let json = parts.get(name).map_err(database_error)?;
        json.map(|json| decode(name, json.value())).transpose()
    }

    pub fn required_part<T: DeserializeOwned>(&self, name: &str) -> Result<T, Error> {
        self.part(name)?
            .ok_or_else(|| Error::Invalid(format!("it has no {name}")))
    }

    /// A table that was never written has no rows.
    pub fn for_each<T: DeserializeOwned>(
        &self,
        name: &str,
        mut take: impl FnMut(u64, T),
    ) -> Result<(), Error> {
        let transaction = self.0.begin_read().map_err(database_error)?;
        let table = match transaction.open_table(rows(name)) {
            Err(TableError::TableDoesNotExist(_)) => return Ok(()),
            table => table.map_err(database_error)?,
        };
        for row in table.iter().map_err(database_error)? {
            let (id, json) = row.map_err(database_error)?;
            take(id.value(), decode(name, json.value())?);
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
    pub fn put_rows(
        &self,
        name: &str,
        changes: impl Iterator<Item = serde_json::Result<(u64, Option<Vec<u8>>)>>,
    ) -> Result<(), Error> {
        let mut table = self.0.open_table(rows(name)).map_err(database_error)?;
        for change in changes {
            match change? {
                (id, Some(json)) => table.insert(id, json.as_slice()),
                (id, None) => table.remove(id),
            }
            .map_err(database_error)?;
        }
        Ok(())
    }

    pub fn commit(self) -> Result<(), Error> {
        self.0.commit().map_err(database_error)
    }
}
