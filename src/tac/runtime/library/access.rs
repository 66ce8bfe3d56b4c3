//! What the library's functions do with their caller's arguments and memory.

use super::{Bits, Caller, Outcome};
use crate::Ty;
use sic_core::framework::Violation;

impl<'h> dyn Caller<'h> + '_ {
    /// The next argument, an `int`.
    pub(super) fn int(&mut self) -> Outcome {
        self.argument(Ty::I32)
    }

    /// The next `N` arguments, each a pointer or a `size_t`.
    pub(super) fn words<const N: usize>(&mut self) -> Outcome<[u64; N]> {
        let mut words = [0; N];
        for word in &mut words {
            *word = self.argument(Ty::I64)? as u64;
        }
        Ok(words)
    }

    /// The next argument, a string, without its zero.
    pub(super) fn text_argument(&mut self) -> Outcome<Vec<u8>> {
        let [address] = self.words()?;
        self.text(address, u64::MAX)
    }

    /// The `size` bytes at `address`, on which something depends.
    pub(super) fn number(&mut self, address: u64, size: usize) -> Outcome<u64> {
        self.host().step()?;
        match self.load(address, size)? {
            Bits { value, undefined: 0 } => Ok(value),
            _ => {
                Err(Violation::new("it has the library read memory that nothing has written")
                    .into())
            }
        }
    }

    /// The byte at `offset` from `address`.
    pub(super) fn byte(&mut self, address: u64, offset: u64) -> Outcome<u8> {
        Ok(self.number(address.wrapping_add(offset), 1)? as u8)
    }

    /// The bytes from `address` up to the next zero, but at most `limit` of them.
    pub(super) fn text(&mut self, address: u64, limit: u64) -> Outcome<Vec<u8>> {
        let bytes = (0..limit).map(|offset| self.byte(address, offset));
        bytes.take_while(|byte| !matches!(byte, Ok(0))).collect()
    }

    /// Writes `text` and a zero at `address`.
    pub(super) fn put_text(&mut self, address: u64, text: &[u8]) -> Outcome<()> {
        (0..).zip(text.iter().chain(&[0])).try_for_each(|(offset, &byte)| {
            self.store(address.wrapping_add(offset), 1, Bits::known(byte.into()))
        })
    }

    /// Copies memory, written or not. The two ranges may overlap.
    pub fn copy(&mut self, dest: u64, src: u64, bytes: u64) -> Outcome<()> {
        let goes_down = dest.wrapping_sub(src) < bytes;
        for (offset, size) in pieces(bytes) {
            let offset = if goes_down { bytes - offset - size as u64 } else { offset };
            self.host().step()?;
            let bits = self.load(src.wrapping_add(offset), size)?;
            self.store(dest.wrapping_add(offset), size, bits)?;
        }
        Ok(())
    }

    /// Copies memory between ranges that are the same, or apart.
    pub fn copy_apart(&mut self, dest: u64, src: u64, bytes: u64) -> Outcome<()> {
        if (1..bytes).contains(&dest.abs_diff(src)) {
            return Err(Violation::new("it copies between memory that overlaps").into());
        }
        self.copy(dest, src, bytes)
    }

    /// Sets each of `bytes` bytes to `byte`.
    pub fn fill(&mut self, dest: u64, byte: u8, bytes: u64) -> Outcome<()> {
        pieces(bytes).try_for_each(|(offset, size)| {
            self.host().step()?;
            self.store(dest.wrapping_add(offset), size, Bits::known(u64::from_le_bytes([byte; 8])))
        })
    }
}

/// The offsets and sizes of the words in `bytes` bytes, and then of the bytes that are left.
fn pieces(bytes: u64) -> impl Iterator<Item = (u64, usize)> {
    let words = (0..bytes / 8).map(|word| (8 * word, 8));
    words.chain((bytes - bytes % 8..bytes).map(|offset| (offset, 1)))
}
