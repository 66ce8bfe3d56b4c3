//! Embeds this crate's own files in the crate that asks for them.

use std::path::Path;

use proc_macro2::TokenStream;
use quote::quote;
use walkdir::WalkDir;

pub fn embed() -> TokenStream {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    // Packaging rewrites the manifest, and keeps the original beside it.
    let original = root.join("Cargo.toml.orig");
    let manifest = if original.exists() { original } else { root.join("Cargo.toml") };
    let mut files = vec![("Cargo.toml".to_owned(), manifest)];
    for entry in WalkDir::new(root.join("src")) {
        let path = entry.expect("the crate's sources can be read").into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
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
