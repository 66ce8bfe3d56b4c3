//! Finds out whether an outside pass rounds large integers.
//!
//! JavaScript, and some libraries of other languages, read every JSON number as a 64-bit float,
//! which holds integers only up to 2^53. A pass that merely parses and prints then turns
//! 9007199254740993 into 9007199254740992, and its output is still a valid program.
//!
//! That change alone proves nothing, since a right pass may have subtracted 1. So when the output
//! holds what looks like a rounded integer of the input, the pass runs once more with another
//! integer in that place. If that one comes back rounded too, the pass is at fault.

use std::ops::Range;

use rustc_hash::FxHashSet;

/// No smaller integer is changed by a float.
const EXACT: u128 = 1 << 53;

/// What stands in for a suspect integer. A float makes it larger by 99, as no arithmetic is likely to.
const PROBE: i128 = 0x1234_5678_9abc_de9d;

/// An integer of a pass's input, and what its output has instead.
pub(super) struct Rounded {
    pub given: i128,
    pub returned: i128,
}

/// The integer that a pass has rounded, if it does round them. `rerun` runs it on another input.
pub(super) fn find(
    input: &str,
    output: &[u8],
    rerun: impl FnOnce(&str) -> Option<Vec<u8>>,
) -> Option<Rounded> {
    let suspects = look_alikes(input, output);
    let rounded = suspects.first().map(|&(given, returned)| Rounded { given, returned })?;

    let suspects: FxHashSet<i128> = suspects.into_iter().map(|(given, _)| given).collect();
    let (mut probe, mut copied) = (String::new(), 0);
    for (range, _) in large_integers(input.as_bytes()).filter(|it| suspects.contains(&it.1)) {
        probe += &input[copied..range.start];
        probe += &PROBE.to_string();
        copied = range.end;
    }
    probe += &input[copied..];
    let is_confirmed = look_alikes(&probe, &rerun(&probe)?).iter().any(|it| it.0 == PROBE);
    is_confirmed.then_some(rounded)
}

/// Each integer of the input for which the output has what a float would make of it.
fn look_alikes(input: &str, output: &[u8]) -> Vec<(i128, i128)> {
    let returned: FxHashSet<i128> = large_integers(output).map(|(_, integer)| integer).collect();
    if returned.is_empty() {
        return Vec::new();
    }
    let look_alike = |(_, given): (_, i128)| {
        // A float is printed with all its digits, or with the fewest that tell it from the next.
        let float = given as f64;
        let printed = [Some(float as i128), float.to_string().parse().ok()];
        let mut changed = printed.into_iter().flatten().filter(|&it| it != given);
        Some((given, changed.find(|it| returned.contains(it))?))
    };
    large_integers(input.as_bytes()).filter_map(look_alike).collect()
}

/// The integers in a JSON text from 2^53 on, outside its strings, each with its place.
fn large_integers(json: &[u8]) -> impl Iterator<Item = (Range<usize>, i128)> {
    let (mut next, mut in_string) = (0, false);
    std::iter::from_fn(move || {
        while let Some(&byte) = json.get(next) {
            let start = next;
            next += 1;
            match byte {
                b'"' => in_string = !in_string,
                b'\\' => next += 1,
                b'-' | b'0'..=b'9' if !in_string => {
                    next += json[next..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                    let digits = std::str::from_utf8(&json[start..next]).ok()?;
                    match digits.parse::<i128>() {
                        Ok(it) if it.unsigned_abs() >= EXACT => return Some((start..next, it)),
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        None
    })
}
