//! The folder of `--storage.path`: keeping other processes out, and moving files within it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::lifecycle::Time;

const STATE: &str = "state.redb";
/// A new file gets its real name only once it is whole.
const DRAFT: &str = "state.redb.new";

pub struct Folder {
    path: PathBuf,
    /// Until this process has the folder to itself, it changes nothing in it.
    is_ours: bool,
    lock: Option<File>,
    /// Where the file that we could not use must go, if moving it has failed so far.
    aside: Option<PathBuf>,
}

impl Folder {
    pub fn new(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            is_ours: false,
            lock: None,
            aside: None,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn state(&self) -> PathBuf {
        self.path.join(STATE)
    }

    pub fn draft(&self) -> PathBuf {
        self.path.join(DRAFT)
    }

    /// Makes the folder and locks it. Fails with `WouldBlock` if another process has it.
    pub fn claim(&mut self) -> io::Result<()> {
        fs::create_dir_all(&self.path)?;
        // The folder itself is locked, since that needs no room and outlasts any one file. Where
        // the system cannot do that, the database's lock on its own file is all there is.
        if !self.is_ours
            && let Ok(folder) = File::open(&self.path)
        {
            match folder.try_lock() {
                Ok(()) => self.lock = Some(folder),
                Err(TryLockError::WouldBlock) => return Err(io::ErrorKind::WouldBlock.into()),
                Err(TryLockError::Error(_)) => {}
            }
        }
        self.is_ours = true;
        Ok(())
    }

    /// Makes the next [`Self::clear`] keep the file, under the name that this returns.
    pub fn plan_to_set_aside(&mut self, reason: &str, now: Time) -> PathBuf {
        let name = format!("{STATE}.{reason}-{}", now.millis());
        self.aside.insert(self.path.join(name)).clone()
    }

    /// Leaves no file that a later process would restore.
    pub fn clear(&mut self) -> io::Result<()> {
        if !self.is_ours {
            return Ok(());
        }
        if let Some(aside) = &self.aside {
            unless_missing(fs::rename(self.state(), aside))?;
            self.aside = None;
        }
        if let Err(error) = remove(&self.state()) {
            // A folder that cannot be changed may still hold a file that can.
            return File::create(self.state()).map(drop).map_err(|_| error);
        }
        remove(&self.draft())?;
        self.sync()
    }

    /// Gives the draft its real name.
    pub fn publish(&self) -> io::Result<()> {
        fs::rename(self.draft(), self.state())?;
        self.sync()
    }

    /// Without this, a loss of power could bring a removed file back.
    fn sync(&self) -> io::Result<()> {
        match self.lock.as_ref().map(File::sync_all) {
            // Some network file systems cannot sync a folder.
            Some(Err(error)) if error.kind() != io::ErrorKind::InvalidInput => Err(error),
            _ => Ok(()),
        }
    }

    pub fn has_a_file_to_set_aside(&self) -> bool {
        self.aside.is_some()
    }
}

/// A read-only disk refuses even to remove what is not there, so this looks first.
pub fn remove(path: &Path) -> io::Result<()> {
    if !path.try_exists()? {
        return Ok(());
    }
    fs::remove_file(path)
}

fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
