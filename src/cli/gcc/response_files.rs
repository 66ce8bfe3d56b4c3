//! Response files: the word `@FILE` stands for the words that the file holds.
//!
//! Build tools use them for a command line that would be too long for the system.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use sic_core::framework::{Diagnostic, Error, read_file};

/// A response file may name others, and so itself.
const MOST_FILES: usize = 2000;

/// The words, with each response file before any `--` replaced. As in gcc, a word whose file cannot
/// be read stays as it is.
pub fn expanded(words: impl Iterator<Item = OsString>) -> Result<Vec<OsString>, Error> {
    let (mut expanded, mut files) = (Vec::new(), 0);
    let mut pending = Vec::from_iter(words);
    pending.reverse();
    while let Some(word) = pending.pop_if(|word| word != "--") {
        let name = word.as_bytes().strip_prefix(b"@").map(OsStr::from_bytes);
        let Some(text) = name.and_then(|name| read_file(Path::new(name)).ok()) else {
            expanded.push(word);
            continue;
        };
        files += 1;
        if files > MOST_FILES {
            let message = format!("`{}` leads to too many response files", word.display());
            return Err(Error::usage(Diagnostic::error(message)));
        }
        pending.extend(split(&text).into_iter().rev());
    }
    expanded.extend(pending.into_iter().rev());
    Ok(expanded)
}

/// White space separates words, except between quotes or after a backslash.
fn split(text: &[u8]) -> Vec<OsString> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        if quote.is_none() && byte.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match byte {
            b'\\' => word.extend(bytes.next()),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ => word.push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}
