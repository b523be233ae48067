//! Imports run one way, between the top folders and inside `lifecycle/`.

use std::path::Path;

use walkdir::WalkDir;

/// The first word after `prefix`, wherever the code in `folder` has that path, with its file.
fn imports_of(folder: &str, prefix: &str) -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let mut imports = Vec::new();
    for entry in WalkDir::new(folder) {
        let path = entry.unwrap().into_path();
        if path.extension().is_none_or(|extension| extension != "rs")
            || path.ends_with("imports.rs")
        {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        for line in text.lines().filter(|line| !line.trim().starts_with("//")) {
            for rest in line.split(prefix).skip(1) {
                let word = rest.split([':', ';']).next().unwrap();
                imports.push((word.to_owned(), path.display().to_string()));
            }
        }
    }
    imports
}

#[test]
fn a_folder_of_the_core_imports_only_from_the_layers_below_it() {
    let layers: [&[&str]; 5] = [
        &["model"],
        &["pod", "events", "naming"],
        &["workloads"],
        &["tracker"],
        &["diagnosis"],
    ];
    for (height, layer) in layers.iter().enumerate() {
        let below = layers[..height].concat();
        for folder in *layer {
            let imports = imports_of(&format!("src/lifecycle/{folder}"), "crate::lifecycle::");
            assert!(!imports.is_empty(), "{folder} has no imports to check");
            for (imported, file) in imports {
                let is_allowed = imported == *folder || below.contains(&imported.as_str());
                assert!(is_allowed, "{file} imports lifecycle::{imported}");
            }
        }
    }
}

#[test]
fn the_core_imports_no_other_top_folder_and_none_imports_the_commands() {
    for (imported, file) in imports_of("src/lifecycle", "use crate::") {
        assert_eq!(imported, "lifecycle", "in {file}");
    }
    for folder in ["agent", "source", "metrics", "report", "storage", "web"] {
        for (imported, file) in imports_of(&format!("src/{folder}"), "use crate::") {
            assert_ne!(imported, "commands", "in {file}");
            assert_ne!(
                imported, "inquiry",
                "the server must hold no message: {file}"
            );
        }
    }
}
