//! Puts a linker's complaints in the user's words.

use std::collections::{BTreeMap, BTreeSet};

use super::file_name;
use crate::framework::{Blame, Diagnostic, Error};
use crate::lang::toolchain::{Failure, Linkage, Part, Runtime};

// How GNU ld and gold, lld, and mold put each complaint.
const UNDEFINED: [&str; 4] = [
    "undefined reference to ",
    "undefined symbol: ",
    "undefined hidden symbol: ",
    "undefined reference: ",
];
const REPEATED: [&str; 2] = ["multiple definition of ", "duplicate symbol: "];
const MISSING_LIBRARY: [&str; 3] =
    ["cannot find -l", "unable to find library -l", "library not found: "];

/// Blames the program if its symbols do not fit together or a library is missing, else the linker.
pub fn failure(mut failure: Failure, parts: &[&Part], libraries: &[String]) -> Error {
    // Only the linker knows what the libraries define, so only the symbols that it names count.
    let undefined = names_after(&failure.message, &UNDEFINED);
    let repeated = names_after(&failure.message, &REPEATED);
    let missing = names_after(&failure.message, &MISSING_LIBRARY);

    let mut mistakes = Vec::new();
    for name in libraries.iter().filter(|name| missing.contains(name.as_str())) {
        let message = format!("cannot find the library `{name}`");
        mistakes.push(Diagnostic::error(message).help("name its folder with `-L`"));
    }
    let mut owners = BTreeMap::new();
    for &part in parts {
        for symbol in part.object.exports().into_iter().filter(|it| repeated.contains(&**it)) {
            if let Some(earlier) = owners.insert(symbol.clone(), part) {
                mistakes.push(defined_twice(&symbol, earlier, part));
            }
        }
    }
    mistakes.extend(self::undefined(parts, |symbol| undefined.contains(symbol)));
    if undefined.contains("main") {
        mistakes.push(Linkage::no_main());
    }
    if !mistakes.is_empty() {
        return Error::new(Blame::Input, mistakes);
    }

    // The symbols at fault may be those of a library.
    let is_about_symbols = !undefined.is_empty() || !repeated.is_empty();
    for (index, part) in parts.iter().enumerate() {
        failure.message = failure.message.replace(&file_name(index), &part.title);
    }
    let mut error = Error::from(failure);
    if is_about_symbols {
        error.blame = Blame::Input;
    }
    error
}

/// Whether a function of the runtime is among the symbols that the linker could not find.
pub fn lacks_runtime(failure: &Failure) -> bool {
    let undefined = names_after(&failure.message, &UNDEFINED);
    Runtime::functions().any(|function| undefined.contains(function))
}

/// A mistake for each use of a symbol that `is_undefined`.
pub fn undefined(parts: &[&Part], is_undefined: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
    let mut mistakes = Vec::new();
    for part in parts {
        for symbol in part.object.imports().into_iter().filter(|it| is_undefined(it)) {
            let title = part.title_for(&symbol);
            let message =
                format!("undefined symbol `{symbol}`: {title} uses it, but no file defines it");
            let mistake = Diagnostic::error(message);
            let help = "the functions of <math.h> need `-lm`";
            mistakes.push(if is_mathematical(&symbol) { mistake.help(help) } else { mistake });
        }
    }
    mistakes
}

/// Whether it is one of the everyday functions of the library `m`, for `double` or for `float`.
fn is_mathematical(symbol: &str) -> bool {
    const NAMES: &str = "acos asin atan atan2 cbrt ceil cos cosh exp exp2 floor fma fmax fmin fmod \
        hypot log log10 log2 lround pow round sin sinh sqrt tan tanh trunc";
    NAMES.split(' ').any(|name| matches!(symbol.strip_prefix(name), Some("" | "f")))
}

pub fn defined_twice(symbol: &str, first: &Part, second: &Part) -> Diagnostic {
    let (first, second) = (first.title_for(symbol), second.title_for(symbol));
    Diagnostic::error(format!("`{symbol}` is defined twice: in {first} and in {second}"))
}

/// The names that follow any of these phrases in a message, without their quotes.
fn names_after<'a>(message: &'a str, phrases: &[&str]) -> BTreeSet<&'a str> {
    let mut names = BTreeSet::new();
    for line in message.lines() {
        let Some((_, rest)) = phrases.iter().find_map(|it| line.split_once(it)) else { continue };
        names.extend(match rest.strip_prefix(['`', '\'']) {
            Some(quoted) => quoted.split('\'').next(),
            // GNU ld puts a reason after the name, and mold puts the names of files before it.
            None if line.contains("cannot find -l") => rest.split(": ").next(),
            None => rest.rsplit(": ").next(),
        });
    }
    names
}
