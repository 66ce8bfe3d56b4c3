//! Makes sure that nasm has written the code that the unwind and line tables describe.
//!
//! Those tables hold offsets in the code, which `emit-nasm` learns from sic's own encoder. But an
//! instruction often has several encodings: `add rax, 1` may take 4, 6 or 7 bytes. If nasm chose
//! another, every later offset in the function would be wrong. So the assembly ends in a comment:
//!
//! ```text
//! ; checksums: text 5d1c0f3be2a47c19, code 90e6a1d04b7f3358
//! ```
//!
//! The second number stands for the bytes that sic expects, and `assemble` compares it with the
//! object. The first stands for the text above the comment, and tells whether someone has edited
//! that, in which case other bytes are no fault of nasm's.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::{Nasm, Object};

const OPENING: &str = "; checksums: text ";
const MIDDLE: &str = ", code ";

/// What the last comment says about the code of a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expectation {
    /// There is no such comment, so `emit-nasm` did not write the file.
    Absent,
    /// The file has been edited since.
    Outdated,
    /// The code must have this checksum.
    Code(u64),
}

impl Expectation {
    /// Whether the object's code may be what the tables describe.
    pub fn is_met_by(self, object: &Object) -> bool {
        match self {
            Expectation::Absent | Expectation::Outdated => true,
            Expectation::Code(expected) => checksum(&object.unrelocated_code()) == expected,
        }
    }
}

impl Nasm {
    /// Ends the text with the comment. `code` has zeros wherever the linker will put an address.
    pub fn add_checksums(&mut self, code: &[u8]) {
        let (text, code) = (checksum(self.text.as_bytes()), checksum(code));
        self.text += &format!("{OPENING}{text:016x}{MIDDLE}{code:016x}\n");
    }

    /// Reads the comment.
    pub fn expectation(&self) -> Expectation {
        let Some((above, rest)) = self.text.rsplit_once(OPENING) else {
            return Expectation::Absent;
        };
        let number = |digits| u64::from_str_radix(digits, 16).ok();
        match rest.trim_end().split_once(MIDDLE).map(|(text, code)| (number(text), number(code))) {
            Some((Some(text), Some(code))) if text == checksum(above.as_bytes()) => {
                Expectation::Code(code)
            }
            _ => Expectation::Outdated,
        }
    }
}

fn checksum(bytes: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(bytes);
    hasher.finish()
}
