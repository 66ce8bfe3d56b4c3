//! Lists this package's files for the course to embed: the assignments without their solutions,
//! and what a Rust starter needs beside the other crates' sources. It also says how to link `sic`.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use walkdir::{DirEntry, WalkDir};

const PARTS: [&str; 4] = ["Cargo.lock", "LICENSE", "src/lib.rs", "book/assignments"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // In a position-independent executable, the loader must patch some 46,000 addresses in tables
    // at every start. That is a tenth of a small build's time.
    if env::var("TARGET")? == "x86_64-unknown-linux-gnu" && !is_static() {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    // Packaging rewrites the manifest, and keeps the original beside it.
    let manifest = if fs::exists("Cargo.toml.orig")? { "Cargo.toml.orig" } else { "Cargo.toml" };
    let mut table = String::from("&[\n");
    let mut embed = |name: &str, path: &str| {
        // No folder is named, so that a copy of the sources can share this build's output.
        let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?})");
        writeln!(table, "({name:?}, include_bytes!({path})),")
    };
    embed("Cargo.toml", manifest)?;
    println!("cargo::rerun-if-changed={manifest}");
    for part in PARTS {
        println!("cargo::rerun-if-changed={part}");
        for entry in WalkDir::new(part).sort_by_file_name().into_iter().filter_entry(is_wanted) {
            let entry = entry?;
            if entry.path().is_file() {
                let name = entry.path().to_string_lossy();
                embed(&name, &name)?;
            }
        }
    }
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("embedded.rs"), table + "]")?;
    Ok(())
}

fn is_static() -> bool {
    env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"))
}

fn is_wanted(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    !name.starts_with('.') && name != "__pycache__" && name != "solution"
}
