//! Where the sections of an executable lie, and how the system is to map them.

use std::ops::Range;

use object::elf;
use object::write::elf::ProgramHeader;

use super::{Dynamic, unwind_index};
use crate::{MachineCode, SectionKind};

const PAGE_BYTES: u64 = 4096;
const FILE_HEADER_BYTES: u64 = 64;
const SEGMENT_HEADER_BYTES: u64 = 56;

/// The places of sections that come in the order of [`SectionKind::ALL`].
///
/// The file is an image of memory from [`Layout::BASE`] on. Sections that allow the same things
/// share a segment, and no page is both writable and executable.
pub struct Layout {
    /// The address of each section, which is 0 for one that is not loaded.
    pub addresses: Vec<u64>,
    /// The address of the index that follows the unwind tables.
    pub(super) unwind_index: u64,
    pub(super) segments: Vec<ProgramHeader>,
}

impl Layout {
    /// The address of the file's header, through which the collector finds the program's variables.
    pub const BASE: u64 = 0x40_0000;

    /// Places the sections of `code`.
    pub fn of(code: &MachineCode) -> Layout {
        Layout::with(code, None)
    }

    /// The same, for code that may have tables for the dynamic linker.
    pub fn with(code: &MachineCode, dynamic: Option<&Dynamic>) -> Layout {
        // Constants, code, variables, the unwind index and the stack each have a header, and the
        // dynamic linker needs two.
        let headers = if dynamic.is_some() { 7 } else { 5 };
        let mut end = Layout::BASE + FILE_HEADER_BYTES + headers * SEGMENT_HEADER_BYTES;
        let mut segments = vec![segment(Layout::BASE, elf::PF_R)];
        let (mut addresses, mut index) = (Vec::new(), 0..0);
        for section in &code.sections {
            let flags = match section.kind {
                SectionKind::Constant | SectionKind::Relocated | SectionKind::Unwind => elf::PF_R,
                SectionKind::Code => elf::PF_R | elf::PF_X,
                SectionKind::Writable | SectionKind::Zeroed => elf::PF_R | elf::PF_W,
                SectionKind::DebugAbbrev
                | SectionKind::DebugInfo
                | SectionKind::DebugLine
                | SectionKind::DebugRanges => {
                    addresses.push(0);
                    continue;
                }
            };
            if segments.last().is_some_and(|last| last.p_flags != flags) {
                end = end.next_multiple_of(PAGE_BYTES);
                segments.push(segment(end, flags));
            }
            let address = end.next_multiple_of(section.align);
            addresses.push(address);
            end = address + section.size();
            if section.kind == SectionKind::Unwind {
                let start = end.next_multiple_of(unwind_index::ALIGNMENT);
                end = start + unwind_index::size(&section.bytes);
                index = start..end;
            }

            let last = segments.last_mut().expect("the header has a segment");
            last.p_memsz = end - last.p_vaddr;
            if section.kind != SectionKind::Zeroed {
                last.p_filesz = last.p_memsz;
            }
        }
        segments.retain(|segment| segment.p_memsz > 0);
        if !index.is_empty() {
            let size = index.end - index.start;
            segments.push(ProgramHeader {
                p_type: elf::PT_GNU_EH_FRAME,
                p_filesz: size,
                p_memsz: size,
                p_align: unwind_index::ALIGNMENT,
                ..segment(index.start, elf::PF_R)
            });
        }
        if let Some(Dynamic { interpreter, table }) = dynamic {
            let part = |p_type, kind: SectionKind, bytes: &Range<u64>, flags| {
                let (size, whole) = (
                    bytes.end - bytes.start,
                    segment(addresses[kind as usize] + bytes.start, flags),
                );
                ProgramHeader { p_type, p_filesz: size, p_memsz: size, p_align: 8, ..whole }
            };
            segments.insert(0, part(elf::PT_INTERP, SectionKind::Constant, interpreter, elf::PF_R));
            segments.push(part(
                elf::PT_DYNAMIC,
                SectionKind::Writable,
                table,
                elf::PF_R | elf::PF_W,
            ));
        }
        // Without this header the system makes the stack executable.
        let stack = segment(Layout::BASE, elf::PF_R | elf::PF_W);
        let p_type = elf::PT_GNU_STACK;
        segments.push(ProgramHeader { p_type, p_vaddr: 0, p_paddr: 0, p_align: 16, ..stack });
        Layout { addresses, unwind_index: index.start, segments }
    }
}

fn segment(address: u64, p_flags: elf::ProgramFlags) -> ProgramHeader {
    ProgramHeader {
        p_type: elf::PT_LOAD,
        p_flags,
        p_offset: address - Layout::BASE,
        p_vaddr: address,
        p_paddr: address,
        p_filesz: 0,
        p_memsz: 0,
        p_align: PAGE_BYTES,
    }
}
