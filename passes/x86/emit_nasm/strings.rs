//! Writes bytes as nasm's strings.

use std::fmt::{Result, Write};

use super::Writer;

impl Writer<'_> {
    /// Bytes that are no text. nasm reads a string much faster than numbers.
    pub(super) fn binary(&mut self, bytes: &[u8]) {
        let digit = |bits: u8| char::from(b"0123456789abcdef"[usize::from(bits)]);
        self.out.push('`');
        for &byte in bytes {
            self.out.extend(['\\', 'x', digit(byte >> 4), digit(byte & 15)]);
        }
        self.out.push('`');
    }

    pub(super) fn binary_line(&mut self, before: &str, bytes: &[u8]) -> Result {
        self.out += before;
        self.binary(bytes);
        self.out.write_char('\n')
    }

    /// Only strings in backquotes have escapes.
    pub(super) fn text(&mut self, bytes: &[u8]) -> Result {
        self.out += "    db `";
        for &byte in bytes {
            match byte {
                b'`' | b'\\' => write!(self.out, "\\{}", char::from(byte))?,
                b' '..=b'~' => self.out.push(char::from(byte)),
                _ => write!(self.out, "\\x{byte:02x}")?,
            }
        }
        self.out.write_str("`\n")
    }
}
