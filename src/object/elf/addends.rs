//! Repairs the debugging information that nasm 2.15 writes with `-g`.
//!
//! That version gives the end of a file's code as a relocation, but leaves the addend in the section,
//! where ELF for x86-64 ignores it. The code then seems empty, and gdb finds none of its lines.

use object::read::elf::Rela as _;
use object::{Endianness, Object as _, ObjectSection, elf};

use super::{Object, parse};

const RELOCATION_BYTES: usize = 24;
const ADDEND_IN_RELOCATION: usize = 16;

impl Object {
    /// Gives each address in `.debug_info` that has no addend the number that lies in its place.
    pub fn repair_debug_addends(&mut self) {
        for (at, addend) in misplaced_addends(&self.bytes).unwrap_or_default() {
            self.bytes[at..][..addend.len()].copy_from_slice(&addend);
        }
    }
}

/// Each such number, with the offset in the file where it belongs.
fn misplaced_addends(bytes: &[u8]) -> Option<Vec<(usize, [u8; 8])>> {
    let (file, endian) = (parse(bytes).ok()?, Endianness::Little);
    let info = file.section_by_name(".debug_info")?.data().ok()?;
    let table = file.section_by_name(".rela.debug_info")?;
    let relocations: &[elf::Rela64<Endianness>] =
        object::pod::slice_from_all_bytes(table.data().ok()?).ok()?;
    let starts = (table.file_range()?.0 as usize..).step_by(RELOCATION_BYTES);
    let mut addends = Vec::new();
    for (relocation, start) in relocations.iter().zip(starts) {
        if relocation.r_type(endian, false) == elf::R_X86_64_64 && relocation.r_addend(endian) == 0
        {
            let in_place = info.get(relocation.r_offset(endian) as usize..)?.first_chunk()?;
            addends.push((start + ADDEND_IN_RELOCATION, *in_place));
        }
    }
    Some(addends)
}
