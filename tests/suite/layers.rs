//! Imports point one way, as the book's page on architecture says.

use std::path::{Path, PathBuf};

use crate::support::repository;

/// Each layer may name only those before it.
const LAYERS: [&str; 11] = [
    "framework",
    "analysis",
    "lang",
    "passes",
    "native",
    "check",
    "explore",
    "fuzz",
    "course",
    "testing",
    "cli",
];

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| rust_files(&entry.unwrap().path())).collect(),
        Err(_) => {
            Some(path.with_extension("rs")).filter(|file| file.is_file()).into_iter().collect()
        }
    }
}

#[test]
fn no_layer_names_a_later_one_and_no_pass_names_another() {
    for (index, layer) in LAYERS.into_iter().enumerate() {
        let is_passes = layer == "passes";
        let files = rust_files(&repository(if is_passes { "" } else { "src" }).join(layer));
        assert!(!files.is_empty(), "{layer}");
        for file in files {
            let text = std::fs::read_to_string(&file).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            let code: String = code.collect();
            for later in &LAYERS[index + usize::from(!is_passes)..] {
                assert!(
                    !code.contains(&format!("crate::{later}")),
                    "{} names {later}",
                    file.display()
                );
            }
        }
    }
}
