//! Reads files, and remembers what they held.

use std::path::{Path, PathBuf};

use anyhow::Context;

/// Contents are compared and not times: the files are small, and times can repeat or go back.
#[derive(Default)]
pub struct Sources {
    /// `None` for a file that could not be read.
    contents: Vec<(PathBuf, Option<String>)>,
}

impl Sources {
    pub fn read(&mut self, path: &Path) -> anyhow::Result<String> {
        let text = std::fs::read_to_string(path);
        self.contents
            .push((path.to_owned(), text.as_ref().ok().cloned()));
        text.with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn have_changed(&self) -> bool {
        self.contents
            .iter()
            .any(|(path, text)| std::fs::read_to_string(path).ok() != *text)
    }
}
