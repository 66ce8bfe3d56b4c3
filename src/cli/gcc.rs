//! gcc's command line, which is what makefiles, configure scripts and CMake write.
//!
//! clap cannot parse it: gcc has long options with one dash, and many hundreds of them. So each word
//! is first looked up in a [table](table::OPTIONS), which turns it into sic's own options:
//!
//! ```text
//! -isystem inc -pipe -Wl,-z,now    =>    --for-cpp=-isystem --for-cpp=inc --for-linker=-Wl,-z,now
//! ```

mod response_files;
mod table;

use std::ffi::{OsStr, OsString};
use std::sync::LazyLock;

use sic_core::framework::{Diagnostic, Error, command_name};
use table::{OPTIONS, Treatment};

/// The subcommands that no makefile runs in a C compiler's place. Their short options are their own.
const OTHER_COMMANDS: [&str; 7] =
    ["assignment", "completions", "explain", "fuzz", "help", "runtime", "sim"];

/// The words of a command line, which start with the program's name, as clap needs them.
pub fn respelt(mut words: impl Iterator<Item = OsString>) -> Result<Vec<OsString>, Error> {
    let mut respelt = Vec::from_iter(words.next());
    let mut words = response_files::expanded(words)?.into_iter().peekable();
    let is_other = words.peek().is_some_and(|word| OTHER_COMMANDS.iter().any(|it| word == it));
    while let Some(mut word) = words.next_if(|word| word != "--") {
        // sic's own `-f` may stand apart from its value.
        if word == "-f" {
            word.push(words.next().unwrap_or_default());
        }
        let text = word.to_string_lossy();
        let Some((treatment, takes_next)) = look_up(&text) else {
            if text.starts_with('-') && !text.starts_with("--") && text != "-" && !is_other {
                return Err(Error::usage(Diagnostic::error(format!("unknown option `{text}`"))));
            }
            respelt.push(word);
            continue;
        };
        let lacks_value = || Error::usage(Diagnostic::error(format!("`{text}` needs a value")));
        let value = takes_next.then(|| words.next().ok_or_else(lacks_value)).transpose()?;
        let given = [&word].into_iter().chain(&value);
        match treatment {
            Treatment::Own => respelt.extend(given.cloned()),
            Treatment::Means(own) => respelt.extend(own.split(' ').map(OsString::from)),
            Treatment::ValueOf(options) => {
                for option in options {
                    respelt.extend(given.clone().map(|word| joined(option, word)));
                }
            }
            Treatment::Long => respelt.push(joined("-", &word)),
            Treatment::Harmless => {}
            Treatment::Refused(reason) => {
                let message = format!("{} cannot honour `{text}`", command_name());
                return Err(Error::usage(Diagnostic::error(message).note(reason)));
            }
        }
    }
    respelt.extend(words);
    Ok(respelt)
}

fn joined(start: &str, rest: &OsStr) -> OsString {
    OsString::from_iter([OsStr::new(start), rest])
}

/// What is done to an option, and whether the next word is its value.
fn look_up(word: &str) -> Option<(Treatment, bool)> {
    if !word.starts_with('-') {
        return None;
    }
    static PATTERNS: LazyLock<Vec<(&Treatment, &str)>> = LazyLock::new(|| {
        let each = |(treatment, patterns): &'static (Treatment, &str)| {
            patterns.split_ascii_whitespace().map(move |pattern| (treatment, pattern))
        };
        OPTIONS.iter().flat_map(each).collect()
    });
    let opposite = opposite(word);
    // Most patterns are ruled out by the letter after the dash, which an opposite shares.
    let letter = word.as_bytes().get(1);
    PATTERNS.iter().find_map(|&(&treatment, pattern)| {
        if pattern.len() > 2 && pattern.as_bytes().get(1) != letter {
            return None;
        }
        let opposite = opposite.as_deref().filter(|_| matches!(treatment, Treatment::Harmless));
        Some((treatment, fit(pattern, word).or_else(|| fit(pattern, opposite?))?))
    })
}

/// `-fplt` for `-fno-plt`, and `-mavx` for `-mno-avx`.
fn opposite(word: &str) -> Option<String> {
    ["-f", "-m"].into_iter().find_map(|start| {
        Some(format!("{start}{}", word.strip_prefix(start)?.strip_prefix("no-")?))
    })
}

/// If a word fits a pattern of the table, whether the next word is its value.
fn fit(pattern: &str, word: &str) -> Option<bool> {
    if let Some(start) = pattern.strip_suffix('*') {
        word.starts_with(start).then_some(false)
    } else if let Some(start) = pattern.strip_suffix('?') {
        word.strip_prefix(start).map(str::is_empty)
    } else if let Some(whole) = pattern.strip_suffix('_') {
        (word == whole).then_some(true)
    } else {
        (word == pattern).then_some(false)
    }
}
