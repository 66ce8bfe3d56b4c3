//! Values of which only some bits may be known, and memory that remembers which.
//!
//! As in Memcheck (Seward and Nethercote, 2005), copying an undefined bit is harmless. That is how
//! a struct's padding travels. It is an error only once something depends on the bit.

use super::Memory;
use sic_core::framework::Violation;

/// The number of an alias class in the low byte, and that of a subclass in the high byte. Each is 0
/// for an access that has none.
pub type Class = u16;

/// Up to 64 bits from memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bits {
    pub value: u64,
    /// A 1 for each bit that nothing has written.
    pub undefined: u64,
}

impl Bits {
    /// A value that is wholly known.
    pub const fn known(value: u64) -> Bits {
        Bits { value, undefined: 0 }
    }

    /// The bits after an operation that only moves, copies or clears them.
    #[inline]
    pub fn map(self, shuffle: impl Fn(i64) -> i64) -> Bits {
        let [value, undefined] =
            [self.value, self.undefined].map(|bits| shuffle(bits as i64) as u64);
        Bits { value, undefined }
    }
}

impl Memory {
    /// The `size` bytes at `address`, unless a class other than `class` wrote some of them.
    #[inline]
    pub fn load_bits(&self, address: u64, size: usize, class: Class) -> Result<Bits, Violation> {
        let (object, range) = self.heap.locate(address, size)?;
        let writers = object.classes.get(range.clone()).unwrap_or_default();
        for &writer in writers.iter().filter(|&&writer| class != 0 && writer != class) {
            let (ours, theirs) = (class.to_le_bytes(), writer.to_le_bytes());
            let [same_class, same_subclass] =
                [0, 1].map(|at| ours[at] == 0 || theirs[at] == 0 || ours[at] == theirs[at]);
            sic_core::require!(
                same_class,
                "it reads memory as one type that was written as another"
            );
            sic_core::require!(
                same_subclass,
                "it reads memory as a member that was written as a member at another offset"
            );
        }
        let undefined = object.undefined.get(range.clone()).map_or(0, little_endian);
        Ok(Bits { value: little_endian(&object.bytes[range]), undefined })
    }

    /// Writes the low `size` bytes of `bits` at `address`.
    #[inline]
    pub fn store_bits(
        &mut self,
        address: u64,
        size: usize,
        bits: Bits,
        class: Class,
    ) -> Result<(), Violation> {
        let (object, range) = self.heap.locate_mut(address, size)?;
        object.bytes[range.clone()].copy_from_slice(&bits.value.to_le_bytes()[..size]);
        if bits.undefined != 0 && object.undefined.is_empty() {
            object.undefined = vec![0; object.bytes.len()].into();
        }
        if class != 0 && object.classes.is_empty() {
            object.classes = vec![0; object.bytes.len()].into();
        }
        if let Some(undefined) = object.undefined.get_mut(range.clone()) {
            undefined.copy_from_slice(&bits.undefined.to_le_bytes()[..size]);
        }
        object.classes.get_mut(range).unwrap_or_default().fill(class);
        Ok(())
    }
}

#[inline]
fn little_endian(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}
