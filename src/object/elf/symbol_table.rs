//! Writes the symbol table of an ELF file, and the relocations that refer to it.

use object::elf;
use object::write::elf::{Rel, SectionHeader, SinglePhaseWriter, Sym};
use rustc_hash::FxHashMap;

use super::RELOCATIONS;
use crate::{
    Common, MachineCode, RelocationKind, Scope, Section, SectionKind, SectionType, Target,
};
use sic_core::framework::Symbol;
use sic_tac::Visibility;

/// Where the symbols went. Those of the sections come first, in order, after ELF's null symbol.
pub(super) struct SymbolTable {
    pub locals: u32,
    /// The position of each name. A global symbol comes later than a local one, and so hides it.
    positions: FxHashMap<Symbol, u32>,
    visibilities: FxHashMap<Symbol, Visibility>,
}

impl SymbolTable {
    pub fn write(
        out: &mut SinglePhaseWriter,
        code: &MachineCode,
        headers: &[SectionHeader],
    ) -> Self {
        let visibilities = code.visibilities.iter().copied().collect();
        let mut table = SymbolTable { locals: 1, positions: FxHashMap::default(), visibilities };
        let sections = || (1..).zip(&code.sections).zip(headers);
        out.write_null_symbol();
        for ((index, _), header) in sections() {
            let entry = undefined(elf::STB_LOCAL | elf::STT_SECTION);
            table.add(out, None, Sym { section: Some(index), st_value: header.sh_addr, ..entry });
        }
        // ELF wants the local symbols before all others.
        let scopes = [Scope::Local, Scope::Global, Scope::Weak];
        for (scope, bind) in
            scopes.into_iter().zip([elf::STB_LOCAL, elf::STB_GLOBAL, elf::STB_WEAK])
        {
            for ((index, section), header) in sections() {
                let is_thread_local = SectionType::of(section.name()) == SectionType::ThreadLocal;
                for symbol in section.symbols.iter().filter(|symbol| symbol.scope == scope) {
                    let kind = match section.kind {
                        _ if is_thread_local => elf::STT_TLS,
                        _ if symbol.size == 0 => elf::STT_NOTYPE,
                        SectionKind::Code => elf::STT_FUNC,
                        _ => elf::STT_OBJECT,
                    };
                    let (st_value, st_size) = (header.sh_addr + symbol.offset, symbol.size);
                    let entry =
                        Sym { section: Some(index), st_value, st_size, ..undefined(bind | kind) };
                    table.add(out, Some(symbol.name), entry);
                }
            }
        }
        for &Common { name, size, align } in &code.commons {
            let entry = undefined(elf::STB_GLOBAL | elf::STT_OBJECT);
            let entry = Sym { st_shndx: elf::SHN_COMMON, st_value: align, st_size: size, ..entry };
            table.add(out, Some(name), entry);
        }
        for relocation in code.sections.iter().flat_map(|section| &section.relocations) {
            let (name, bind) = match relocation.target {
                Target::Section(_) => continue,
                Target::Symbol(name) => (name, elf::STB_GLOBAL),
                Target::Optional(name) => (name, elf::STB_WEAK),
            };
            if !table.positions.contains_key(&name) {
                let is_thread_local = relocation.kind == RelocationKind::ThreadOffset;
                let kind = if is_thread_local { elf::STT_TLS } else { elf::STT_NOTYPE };
                table.add(out, Some(name), undefined(bind | kind));
            }
        }
        table
    }

    fn add(&mut self, out: &mut SinglePhaseWriter, name: Option<Symbol>, mut entry: Sym) {
        let id = name.map(|name| out.add_string(name.as_str().as_bytes()));
        entry.st_name = out.string_offset(id);
        match name.and_then(|name| self.visibilities.get(&name)) {
            _ if entry.st_info.st_bind() == elf::STB_LOCAL => self.locals += 1,
            Some(Visibility::Hidden) => entry.st_other = elf::STV_HIDDEN.into(),
            Some(Visibility::Protected) => entry.st_other = elf::STV_PROTECTED.into(),
            Some(Visibility::Default) | None => {}
        }
        let position = out.write_symbol(&entry).0;
        self.positions.extend(name.map(|name| (name, position)));
    }

    pub fn write_relocations(&self, out: &mut SinglePhaseWriter, section: &Section) {
        for relocation in &section.relocations {
            let r_sym = match relocation.target {
                Target::Section(index) => 1 + index as u32,
                Target::Symbol(name) | Target::Optional(name) => self.positions[&name],
            };
            let (_, r_type) = RELOCATIONS[relocation.kind as usize];
            let (r_offset, r_addend) = (relocation.offset, relocation.addend);
            out.write_relocation(true, &Rel { r_offset, r_sym, r_type, r_addend });
        }
    }
}

/// The entry of a symbol that lies in no section, and has no name yet.
fn undefined(st_info: elf::SymbolInfo) -> Sym {
    let (st_other, st_shndx) = (Default::default(), elf::SHN_UNDEF);
    Sym { section: None, st_name: 0, st_info, st_other, st_shndx, st_value: 0, st_size: 0 }
}
