//! Reads the checkout's files, and writes temporary ones.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::NamedTempFile;

use super::project;

/// A relative path is one in the checkout.
pub fn read(path: impl AsRef<Path>) -> String {
    let path = project("").join(path);
    std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}

/// The entries of a folder in the checkout whose names end so, sorted. There must be some.
pub fn paths(folder: &str, ending: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(project(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = entries
        .filter(|path| path.to_string_lossy().ends_with(ending))
        .collect();
    assert!(!paths.is_empty(), "{folder} has no *{ending}");
    paths.sort();
    paths
}

pub fn temporary_file(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

/// The items of an array, or none where the key is missing.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
