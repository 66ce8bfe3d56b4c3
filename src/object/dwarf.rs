//! DWARF, the tables that tell debuggers and unwinders about machine code.
//!
//! [`eh_frame`] says how to find the caller from any instruction, and every object has it.
//! [`debug_sections`] adds what `-g` asks for: functions, variables, types and lines.
//! This module decides what the tables say, and the crate gimli encodes them. The result is ordinary
//! [`Section`]s, which `encode` keeps as they are and `emit-nasm` writes out as data.

mod call_frames;
mod debug_info;
mod former_names;
mod source_line;

pub use call_frames::{ENTRY_ALIGNMENT, eh_frame};
pub use debug_info::debug_sections;
#[doc(hidden)]
pub use former_names::{COMMON_ENTRY, Entry, entries, push_signed, push_unsigned};
pub use source_line::SourceLine;

use gimli::LittleEndian;
use gimli::write::{self, Address, EndianVec, RelocateWriter, RelocationTarget};

use crate::{Relocation, RelocationKind, Section, SectionKind, Target};
use sic_core::framework::Symbol;

const ENCODABLE: &str = "DWARF can express the tables of any code under 2 GiB";

/// The address of the symbol with this number, which for a function is its position in the file.
/// Only a linker knows it.
fn address_of(number: usize) -> Address {
    Address::Symbol { symbol: number, addend: 0 }
}

/// Collects the bytes and the relocations that gimli writes for one section.
#[derive(Clone)]
struct SectionWriter {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<write::Relocation>,
}

impl SectionWriter {
    fn new() -> SectionWriter {
        SectionWriter { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }

    /// A relocation of the result names the `symbol` of each number, and another section by the
    /// position of its kind in [`SectionKind::ALL`].
    fn into_section(self, kind: SectionKind, symbol: impl Fn(usize) -> Symbol) -> Section {
        let mut section = Section { bytes: self.bytes.into_vec(), ..Section::new(kind) };
        for write::Relocation { offset, size, target, addend, eh_pe } in self.relocations {
            let kind = match size {
                _ if eh_pe.is_some() => RelocationKind::Relative,
                4 => RelocationKind::Absolute32,
                _ => RelocationKind::Absolute,
            };
            let target = match target {
                RelocationTarget::Symbol(number) => Target::Symbol(symbol(number)),
                RelocationTarget::Section(id) => {
                    let kind = SectionKind::for_debuggers(id.name());
                    Target::Section(kind.expect("the tables refer only to each other") as usize)
                }
            };
            section.relocations.push(Relocation { offset: offset as u64, kind, target, addend });
        }
        section.relocations.sort_by_key(|relocation| relocation.offset);
        section
    }
}

impl RelocateWriter for SectionWriter {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: write::Relocation) {
        self.relocations.push(relocation);
    }
}
