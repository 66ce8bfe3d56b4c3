//! The names that copies of the `emit-nasm` of version 0.1.0 use, so that those still compile.
//! Nothing in sic uses them.

use gimli::leb128::write::Leb128;

use crate::encoding::Placed;

/// The CIE that opens [`eh_frame`](super::eh_frame).
pub const COMMON_ENTRY: [u8; 24] =
    *b"\x14\0\0\0\0\0\0\0\x01zR\0\x01\x78\x10\x01\x1b\x0c\x07\x08\x90\x01\0\0";

/// An FDE, without the address and the size of its function.
pub struct Entry {
    pub header: [u32; 2],
    pub rules: Vec<u8>,
}

pub fn entries(functions: &[Placed]) -> impl Iterator<Item = Entry> {
    let section = super::eh_frame(functions);
    section.relocations.into_iter().map(move |address| {
        let fde = &section.bytes[address.offset as usize - 8..];
        let header = [0, 4].map(|at| u32::from_le_bytes([0, 1, 2, 3].map(|it| fde[at + it])));
        Entry { header, rules: fde[16..4 + header[0] as usize].to_vec() }
    })
}

pub fn push_unsigned(out: &mut Vec<u8>, number: u64) {
    out.extend(Leb128::unsigned(number).bytes());
}

pub fn push_signed(out: &mut Vec<u8>, number: i64) {
    out.extend(Leb128::signed(number).bytes());
}
