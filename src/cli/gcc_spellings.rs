//! Options that gcc spells in a way that clap cannot parse.

use std::ffi::OsString;

/// Other compilers' levels and formats of debugging information. sic has one of each.
const DEBUG_SPELLINGS: &str =
    "-g1 -g2 -g3 -ggdb -ggdb1 -ggdb2 -ggdb3 -gdwarf -gdwarf-4 -gdwarf-5 -gline-tables-only";

/// The words of a command line, with C compilers' long options of one dash as clap needs them.
pub fn respelt(words: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let mut is_ours = true;
    words.map(move |word| {
        is_ours &= word != "--";
        match word.to_str().filter(|_| is_ours) {
            Some(text)
                if text.starts_with("-std=")
                    || ["-pedantic-errors", "-pthread"].contains(&text) =>
            {
                format!("-{text}").into()
            }
            Some("-g0" | "-ggdb0") => "--g0".into(),
            Some(text) if DEBUG_SPELLINGS.split(' ').any(|known| known == text) => "-g".into(),
            Some("-pedantic" | "--pedantic") => "-Wpedantic".into(),
            Some("-O") => "-O1".into(),
            _ => word,
        }
    })
}
