//! Commits changes to the file, and sees to it that a file which misses some is not left behind.

use std::fs;

use tracing::{info, warn};

use super::changes::Changes;
use super::file::{Error, StateFile};
use super::folder::{self, Folder};
use crate::lifecycle::Extent;

/// All of its methods wait for the disk.
pub struct Writer {
    folder: Folder,
    /// `None` until a new file has been written.
    file: Option<StateFile>,
    /// What was logged about the latest failure, while saving still fails.
    trouble: Option<String>,
}

impl Writer {
    pub fn new(folder: Folder, file: Option<StateFile>) -> Self {
        Self {
            folder,
            file,
            trouble: None,
        }
    }

    /// What the next changes must hold.
    pub fn extent(&self) -> Extent {
        match self.file {
            Some(_) => Extent::Changes,
            None => Extent::Everything,
        }
    }

    pub fn is_failing(&self) -> bool {
        self.trouble.is_some()
    }

    /// Returns the file's size, or `None` if the changes were not saved.
    pub fn save(&mut self, changes: Changes) -> Option<u64> {
        match self.commit(changes) {
            Ok(size) => {
                if self.trouble.take().is_some() {
                    info!("state is being saved again");
                }
                Some(size)
            }
            Err(error) => {
                self.give_up_file(&error);
                None
            }
        }
    }

    fn commit(&mut self, changes: Changes) -> Result<u64, Error> {
        match &self.file {
            Some(file) => changes.commit_to(file)?,
            None => self.file = Some(self.write_new_file(changes)?),
        }
        // This also notices a file that someone has removed.
        Ok(fs::metadata(self.folder.state())?.len())
    }

    /// A file that was restored stays until the new one takes its place.
    fn write_new_file(&mut self, everything: Changes) -> Result<StateFile, Error> {
        self.folder.claim()?;
        if self.folder.has_a_file_to_set_aside() {
            self.folder.clear()?;
        }
        folder::remove(&self.folder.draft())?;
        let file = StateFile::create(&self.folder.draft())?;
        everything.commit_to(&file)?;
        self.folder.publish()?;
        Ok(file)
    }

    /// Scrapes go on, so the file falls behind what Prometheus has seen. Restoring it later would
    /// make counters fall, which `increase()` reads as a burst.
    fn give_up_file(&mut self, error: &Error) {
        self.file = None;
        let path = self.folder.state();
        let consequence = match self.folder.clear() {
            Ok(()) => "a restart would begin from a new baseline".to_owned(),
            Err(error) => format!("remove that file before a restart, as we could not ({error})"),
        };
        let trouble = format!(
            "cannot save state in {}: {error}. Counting goes on, but {consequence}",
            path.display()
        );
        if self.trouble.as_ref() != Some(&trouble) {
            warn!("{trouble}");
        }
        self.trouble = Some(trouble);
    }
}
