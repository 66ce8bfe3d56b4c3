//! Notices the two forms of C23 that `cpp` misreads unless it is told of them.
//!
//! By C17's rules, `1'000 * SCALE` is `1` and then a character constant that never ends, inside
//! which no macro is expanded. And older headers give `va_start` exactly two parameters.

use crate::framework::process::Finished;

/// Whether the program has a number such as `1'000`, or may have failed because of one.
pub fn has_digit_separator(finished: &Finished) -> bool {
    let is_about_quote = |words: &&str| String::from_utf8_lossy(&finished.stderr).contains(words);
    if !finished.status.success() && ["terminating '", "token \"'"].iter().any(is_about_quote) {
        return true;
    }
    let mut lines = finished.stdout.split(|&byte| byte == b'\n');
    finished.stdout.contains(&b'\'') && lines.any(|line| line.contains(&b'\'') && is_in_line(line))
}

/// Whether a `'` that is in no literal continues a number.
fn is_in_line(line: &[u8]) -> bool {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
    let mut at = 0;
    while let Some(&first) = line.get(at) {
        at += 1;
        if is_in_word(&first) {
            at += line[at..].iter().take_while(|byte| is_in_word(byte)).count();
            if (first.is_ascii_digit() || first == b'.') && line.get(at) == Some(&b'\'') {
                return true;
            }
        } else if first == b'"' || first == b'\'' {
            while let Some(&byte) = line.get(at).filter(|&&byte| byte != first) {
                at += if byte == b'\\' { 2 } else { 1 };
            }
            at += 1;
        }
    }
    false
}

/// Whether `cpp` has failed on `va_start(list)`.
pub fn has_refused_va_start(finished: &Finished) -> bool {
    !finished.status.success() && String::from_utf8_lossy(&finished.stderr).contains("va_start")
}
