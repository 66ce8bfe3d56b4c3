//! Embeds a crate's own files in it. A Rust starter builds against the sources of the very sic that
//! made it, and once sic is packaged no crate can read the files of another.

use std::path::Path;

use proc_macro2::TokenStream;
use quote::quote;
use walkdir::{DirEntry, WalkDir};

/// The files of the crate in the folder `root`, as `&[(path, bytes)]`.
pub fn embed(root: &Path) -> TokenStream {
    // Packaging rewrites the manifest, and keeps the original beside it.
    let original = root.join("Cargo.toml.orig");
    let manifest = if original.exists() { original } else { root.join("Cargo.toml") };
    let mut files = vec![("Cargo.toml".to_owned(), manifest)];
    for entry in WalkDir::new(root).min_depth(1).into_iter().filter_entry(is_source) {
        let path = entry.expect("the crate's sources can be read").into_path();
        if path.is_file() {
            let name = path.strip_prefix(root).expect("the walk stays in its folder");
            files.push((name.display().to_string(), path));
        }
    }
    files.sort();
    let entries = files.iter().map(|(name, path)| {
        let path = path.display().to_string();
        quote! { (#name, ::std::include_bytes!(#path)) }
    });
    quote! { &[#(#entries),*] }
}

fn is_source(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    !name.starts_with('.') && !name.starts_with("Cargo.") && name != "target"
}
