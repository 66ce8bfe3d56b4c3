//! Reads every file that the program imports.
//!
//!     main.si: import "shapes.si"; …    =>    main.si: import "shapes.si"; …
//!                                             shapes.si: struct Point { … }
//!
//! A path is relative to the file that holds the `import`. A file is known by its real path, so it
//! is read once however it is reached, and imports may form cycles. All files share one namespace,
//! so after this pass an `import` has no further meaning.

use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::framework::{
    Blame, Context, Diagnostic, Error, MAX_SOURCE_BYTES, SourceText, Span, quoted_list,
};
use crate::lang::si::lexeme::{Lexeme, lexemes};
use crate::lang::si::tokens::{Fixed, TokenKind};
use crate::lang::si::{Files, Source};

/// The most files in one program.
const MAX_FILES: usize = 2000;

#[sic::pass]
pub fn load_imports(Source(first): Source, cx: &mut Context) -> Result<Files, Error> {
    let mut known = FxHashSet::from_iter(path_of(&first, cx).canonicalize());
    let mut files = vec![first];
    let mut mistakes = Vec::new();
    let mut next = 0;
    while let Some(file) = files.get(next) {
        next += 1;
        let folder = folder_of(&path_of(file, cx));
        for (written, span) in imports(file) {
            let path = folder.join(written);
            let bytes = match cx.sources.importable {
                Some(importable) => read_from_memory(importable, &path, &mut known),
                None => read(&path, &mut known),
            };
            match bytes {
                Ok(None) => {}
                Ok(Some(_)) if files.len() == MAX_FILES => {
                    let message = format!("a program has at most {MAX_FILES} files");
                    return Err(Error::input(Diagnostic::error(message).label(span, "")));
                }
                Ok(Some(bytes)) => files.push(cx.sources.add(&path.to_string_lossy(), &bytes)?),
                Err(error) => {
                    let message = format!("cannot read `{}`: {error}", path.display());
                    mistakes.push(Diagnostic::error(message).label(span, "imported here"));
                }
            }
        }
    }
    // With a file missing, later passes would report every use of what it declares.
    if !mistakes.is_empty() {
        return Err(Error::new(Blame::Input, mistakes));
    }
    Ok(Files { files })
}

/// The path after each `import`. Whatever else is wrong is left to `lex` and `parse`.
fn imports(file: &SourceText) -> Vec<(String, Span)> {
    let mut found = Vec::new();
    if !file.text.contains(Fixed::Import.text()) {
        return found;
    }
    let mut follows_import = false;
    for (lexeme, span) in lexemes(file, 0..file.text.len()) {
        let Lexeme::Token(token) = lexeme else { continue };
        if let (true, TokenKind::Str { value }) = (follows_import, token) {
            found.push((String::from_utf8_lossy(&value.to_vec()).into_owned(), span));
        }
        follows_import = token == TokenKind::Fixed { which: Fixed::Import };
    }
    found
}

fn path_of(file: &SourceText, cx: &Context) -> PathBuf {
    cx.sources.find(file.start).map(|(file, _)| PathBuf::from(&file.name)).unwrap_or_default()
}

/// The folder that really holds a file, so that its imports do not depend on the way to it.
fn folder_of(file: &Path) -> PathBuf {
    let real = file.is_symlink().then(|| file.canonicalize().ok()).flatten();
    real.as_deref().unwrap_or(file).parent().map(Path::to_owned).unwrap_or_default()
}

/// The bytes of a file, unless it is among the `known` ones already.
fn read(path: &Path, known: &mut FxHashSet<PathBuf>) -> io::Result<Option<Vec<u8>>> {
    if !known.insert(path.canonicalize()?) {
        return Ok(None);
    }
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_SOURCE_BYTES as u64 {
        let limit = MAX_SOURCE_BYTES >> 20;
        return Err(io::Error::other(format!("a build reads at most {limit} MiB of source")));
    }
    std::fs::read(path).map(Some)
}

/// The same where there is no disk, as in a browser.
fn read_from_memory(
    importable: &[(&str, &str)],
    path: &Path,
    known: &mut FxHashSet<PathBuf>,
) -> io::Result<Option<Vec<u8>>> {
    let path = path.strip_prefix(".").unwrap_or(path);
    let Some((_, text)) = importable.iter().find(|(name, _)| path == Path::new(name)) else {
        let names = quoted_list(importable.iter().map(|(name, _)| name));
        return Err(io::Error::other(format!("only {names} can be imported here")));
    };
    Ok(known.insert(path.to_owned()).then(|| text.as_bytes().to_vec()))
}
