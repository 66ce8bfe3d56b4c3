//! Passes on what `cpp` warns of, such as `#warning` and a macro that is defined twice.

use super::markers::Files;
use crate::lang::c::{Warner, Warning};

/// The warnings of `cpp` that have a name in gcc or in clang.
const NAMED: [(&str, Warning); 5] = [
    ("[-Wcpp]", Warning::by_default("cpp")),
    ("[-W#warnings]", Warning::by_default("cpp")),
    ("[-Wendif-labels]", Warning::by_default("endif-labels").forbidden()),
    ("[-Wtrigraphs]", Warning::by_default("trigraphs")),
    ("[-Wmacro-redefined]", Warning::VIOLATION),
];

/// Gives the warnings in `stderr` that are about a line of the program.
pub fn pass_on(stderr: &str, files: &mut Files, warner: &Warner) {
    for line in stderr.lines() {
        let Some((location, message)) = line.split_once(" warning: ") else { continue };
        let named = NAMED.iter().find_map(|(tag, kind)| Some((message.strip_suffix(tag)?, *kind)));
        let (message, kind) = match named {
            Some(named) => named,
            // sic changes some of the macros that `cpp` has built in, and no user need hear of it.
            None if message.contains("[-W") || message.starts_with("\"__") => continue,
            None if message.ends_with(" redefined") => (message, Warning::VIOLATION),
            None => (message, Warning::UNNAMED),
        };
        let warning = files.mistake(&format!("{location} error: {}", message.trim_end()));
        if let Some(warning) = warning.filter(|it| !it.labels.is_empty()) {
            warner.report(kind, warning);
        }
    }
}
