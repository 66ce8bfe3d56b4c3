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

/// What nasm warns of by itself, if the code is longer or shorter than sic expects.
pub const SIZE_WARNING: &str = "%warning the code has changed in size, so backtraces may be wrong";

const OPENING: &str = "; checksums: text ";
const MIDDLE: &str = ", code ";

/// The checksum of the code that nasm must make of a text.
#[derive(Clone, Copy, Debug)]
pub struct ExpectedCode(u64);

impl ExpectedCode {
    /// Whether the object has that code.
    pub fn is_in(self, object: &Object) -> bool {
        checksum(&object.unrelocated_code()) == self.0
    }
}

impl Nasm {
    /// Ends the text with the comment. `code` has zeros wherever the linker will put an address.
    pub fn add_checksums(&mut self, code: &[u8]) {
        let (text, code) = (checksum(self.text.as_bytes()), checksum(code));
        self.text += &format!("{OPENING}{text:016x}{MIDDLE}{code:016x}\n");
    }

    /// What the comment says of the code, unless there is none or the text has been edited since.
    pub fn expected_code(&self) -> Option<ExpectedCode> {
        let (above, rest) = self.text.rsplit_once(OPENING)?;
        let (text, code) = rest.trim_end().split_once(MIDDLE)?;
        let number = |digits| u64::from_str_radix(digits, 16).ok();
        (number(text)? == checksum(above.as_bytes())).then_some(ExpectedCode(number(code)?))
    }
}

fn checksum(bytes: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(bytes);
    hasher.finish()
}
