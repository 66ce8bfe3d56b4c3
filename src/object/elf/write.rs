//! Writes machine code as an ELF file: an object, or an executable.
//!
//! The format is that of the System V ABI, chapters 4 and 5, and of its supplement for AMD64.

use object::write::elf::{
    FileHeader, ProgramHeader, SectionHeader, SectionIndex, SinglePhaseWriter,
};
use object::{Endianness, elf};

use super::symbol_table::SymbolTable;
use super::{Executable, Layout, Object, unwind_index};
use crate::{MachineCode, Section, SectionKind, SectionType};
use sic_core::framework::Symbol;

const FITS: &str = "verified machine code fits in an ELF file";

impl Object {
    /// The relocatable file of some machine code.
    pub fn new(code: &MachineCode) -> Object {
        Object { bytes: write(code, None) }
    }
}

impl Executable {
    /// The file of some machine code that has no relocations left, and starts at the address `entry`.
    pub fn new(code: &MachineCode, entry: u64) -> Executable {
        Executable::laid_out(code, &Layout::of(code), entry)
    }

    /// The same, with the layout that the relocations were applied for.
    pub fn laid_out(code: &MachineCode, layout: &Layout, entry: u64) -> Executable {
        Executable { bytes: write(code, Some((layout, entry))) }
    }
}

fn write(code: &MachineCode, loaded: Option<(&Layout, u64)>) -> Vec<u8> {
    let layout = loaded.map(|(layout, _)| layout);
    let segments: &[ProgramHeader] = layout.map_or(&[], |layout| &layout.segments);
    let mut bytes = Vec::new();
    let mut out = SinglePhaseWriter::new_single_phase(Endianness::Little, true, &mut bytes);
    let header = FileHeader {
        e_type: if loaded.is_some() { elf::ET_EXEC } else { elf::ET_REL },
        e_machine: elf::EM_X86_64,
        e_entry: loaded.map_or(0, |(_, entry)| entry),
        ..FileHeader::default()
    };
    out.write_file_header(&header).expect(FITS);
    out.write_program_headers_placeholder(segments.len() as u32);

    let (mut headers, mut unwind_index) = (Vec::new(), None);
    for (index, section) in code.sections.iter().enumerate() {
        let address = layout.map(|layout| layout.addresses[index]);
        let address = address.filter(|_| section.kind.is_loaded());
        headers.push(write_section(&mut out, section, address));
        if let (SectionKind::Unwind, Some(layout)) = (section.kind, layout) {
            let addresses = [layout.addresses[index], layout.unwind_index];
            unwind_index = Some(write_unwind_index(&mut out, &section.bytes, addresses));
        }
    }
    headers.extend(unwind_index);
    if loaded.is_none() {
        // Without this note a linker makes the stack executable.
        let sh_name = section_name(&mut out, ".note.GNU-stack");
        headers.push(SectionHeader { sh_name, sh_type: elf::SHT_PROGBITS, ..Default::default() });
    }

    let symbols = SymbolTable::write(&mut out, code, &headers);
    let mut relocations = Vec::new();
    for (index, section) in (1..).zip(&code.sections).filter(|it| !it.1.relocations.is_empty()) {
        let name = Symbol::new(&format!(".rela{}", section.name()));
        let name = out.add_section_name(name.as_str().as_bytes());
        let offset = out.write_align_relocation();
        symbols.write_relocations(&mut out, section);
        relocations.push((name, SectionIndex(index), offset, section.relocations.len()));
    }
    out.write_strtab().expect(FITS);
    out.write_shstrtab().expect(FITS);

    out.write_null_section_header();
    headers.iter().for_each(|header| _ = out.write_section_header(header));
    out.write_strtab_section_header();
    out.write_symtab_section_header(symbols.locals);
    let symbols_section = SectionIndex(headers.len() as u32 + 2);
    for (name, section, offset, count) in relocations {
        out.write_relocation_section_header(name, section, symbols_section, offset, count, true);
    }
    out.write_shstrtab_section_header();

    // Only now is it known where the tables lie.
    let mut start = Vec::new();
    out.write_headers_to(&mut start, segments).expect(FITS);
    drop(out);
    bytes[..start.len()].copy_from_slice(&start);
    bytes
}

fn write_section(
    out: &mut SinglePhaseWriter,
    section: &Section,
    address: Option<u64>,
) -> SectionHeader {
    let is_zeroed = section.kind == SectionKind::Zeroed;
    match address {
        _ if is_zeroed => {}
        Some(address) => out.pad_until(address - Layout::BASE),
        None => _ = out.write_align(section.align),
    }
    let sh_offset = address.map_or(out.offset(), |address| address - Layout::BASE);
    out.write(&section.bytes);
    let sh_flags = match section.kind {
        SectionKind::Constant | SectionKind::Unwind => elf::SHF_ALLOC,
        _ if !section.kind.is_loaded() => elf::SectionFlags(0),
        // A static executable leaves the loader nothing to relocate.
        SectionKind::Relocated if address.is_some() => elf::SHF_ALLOC,
        SectionKind::Code => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        _ => elf::SHF_ALLOC | elf::SHF_WRITE,
    };
    let special = SectionType::of(section.name());
    SectionHeader {
        sh_name: section_name(out, section.name()),
        sh_type: match special {
            _ if is_zeroed => elf::SHT_NOBITS,
            SectionType::Constructors => elf::SHT_INIT_ARRAY,
            SectionType::Destructors => elf::SHT_FINI_ARRAY,
            SectionType::Note => elf::SHT_NOTE,
            SectionType::Plain | SectionType::ThreadLocal => elf::SHT_PROGBITS,
        },
        sh_flags: if special == SectionType::ThreadLocal {
            sh_flags | elf::SHF_TLS
        } else {
            sh_flags
        },
        sh_addr: address.unwrap_or(0),
        sh_offset,
        sh_size: section.size(),
        sh_addralign: section.align,
        ..SectionHeader::default()
    }
}

fn write_unwind_index(
    out: &mut SinglePhaseWriter,
    tables: &[u8],
    [of_tables, address]: [u64; 2],
) -> SectionHeader {
    let bytes = unwind_index::bytes(tables, of_tables.wrapping_sub(address) as i32);
    let index =
        Section { align: unwind_index::ALIGNMENT, bytes, ..Section::new(SectionKind::Constant) };
    let header = write_section(out, &index, Some(address));
    SectionHeader { sh_name: section_name(out, ".eh_frame_hdr"), ..header }
}

fn section_name(out: &mut SinglePhaseWriter, name: &'static str) -> u32 {
    let id = out.add_section_name(name.as_bytes());
    out.section_name_offset(Some(id))
}
