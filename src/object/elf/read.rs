//! Reads an ELF object as machine code, if it holds nothing that machine code cannot express.

use object::read::elf::ElfSection64;
use object::{
    Endianness, Object as _, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget,
    SectionIndex, SymbolKind, SymbolSection, elf,
};

use super::{Elf, RELOCATIONS, parse};
use crate::dwarf::ENTRY_ALIGNMENT;
use crate::{
    Definition, MachineCode, Relocation, RelocationKind, Scope, Section, SectionKind, Target,
};
use sic_core::framework::{Language, Symbol, Violation};
use sic_core::require;

/// These sections mean something only to a linker that gathers sections by their names.
const LISTS_OF_CALLS: [&str; 5] =
    [".preinit_array", ".init_array", ".fini_array", ".ctors", ".dtors"];

impl MachineCode {
    /// The code and data of a relocatable ELF file.
    pub fn from_elf(bytes: &[u8]) -> Result<MachineCode, Violation> {
        let mut reader = Reader { elf: &parse(bytes)?, positions: Vec::new() };
        let mut sections = Vec::new();
        for section in reader.elf.sections() {
            let Some(kind) = kind_of(&section)? else { continue };
            let mut own = Section { align: section.align().max(1), ..Section::new(kind) };
            match kind {
                SectionKind::Zeroed => own.zeros = section.size(),
                _ => own.bytes = section.data().map_err(malformed)?.to_vec(),
            }
            if kind == SectionKind::Unwind {
                // Zeros between two files' tables would read as the end of all.
                own.align = ENTRY_ALIGNMENT as u64;
            }
            reader.positions.resize(section.index().0, None);
            reader.positions.push(Some(sections.len()));
            sections.push(own);
        }
        for section in reader.elf.sections() {
            if let Some(position) = reader.position(section.index()) {
                let relocations = section.relocations().map(|(at, it)| reader.relocation(at, &it));
                sections[position].relocations = relocations.collect::<Result<_, _>>()?;
            }
        }
        reader.define_symbols(&mut sections)?;
        let code = MachineCode { sections, ..MachineCode::default() };
        code.verify()?;
        Ok(code)
    }
}

/// What a section is, or nothing if the program can do without it.
fn kind_of(section: &ElfSection64<Endianness>) -> Result<Option<SectionKind>, Violation> {
    const DATA: u64 = elf::SHF_ALLOC.0 | elf::SHF_WRITE.0;
    const CODE: u64 = elf::SHF_ALLOC.0 | elf::SHF_EXECINSTR.0;
    const CONSTANT: u64 = elf::SHF_ALLOC.0;

    let (name, header) = (section.name().map_err(malformed)?, section.elf_section_header());
    let flags = header.sh_flags.get(Endianness::Little).0;
    let is_unwind = name == ".eh_frame" || name.starts_with(".eh_frame.");
    let unknown = || Violation::new(format!("it has the section `{name}`"));
    Ok(Some(match (header.sh_type.get(Endianness::Little), flags) {
        // A debugger finds these by their names, so each needs a kind of its own.
        (elf::SHT_PROGBITS, 0) if name.starts_with(".debug") => {
            SectionKind::for_debuggers(name).ok_or_else(unknown)?
        }
        _ if name.starts_with(".debug") => return Err(unknown()),
        (_, CONSTANT) if is_unwind => SectionKind::Unwind,
        _ if is_unwind => return Err(unknown()),
        _ if LISTS_OF_CALLS.iter().any(|start| name.starts_with(start)) => {
            return Err(Violation::new("it has constructors or destructors"));
        }
        _ if flags & elf::SHF_TLS.0 != 0 => return Err(Violation::new("it has thread-local data")),
        (elf::SHT_PROGBITS, CONSTANT) => SectionKind::Constant,
        (elf::SHT_PROGBITS, CODE) => SectionKind::Code,
        (elf::SHT_PROGBITS, DATA) if name.starts_with(".data.rel.ro") => SectionKind::Relocated,
        (elf::SHT_PROGBITS, DATA) => SectionKind::Writable,
        (elf::SHT_NOBITS, DATA) => SectionKind::Zeroed,
        (elf::SHT_GROUP | elf::SHT_REL, _) => return Err(unknown()),
        _ if flags & elf::SHF_ALLOC.0 == 0 => return Ok(None),
        _ => return Err(unknown()),
    }))
}

struct Reader<'a> {
    elf: &'a Elf<'a>,
    /// Where each of the file's sections went.
    positions: Vec<Option<usize>>,
}

impl Reader<'_> {
    fn position(&self, index: SectionIndex) -> Option<usize> {
        self.positions.get(index.0).copied().flatten()
    }

    fn relocation(&self, offset: u64, entry: &object::Relocation) -> Result<Relocation, Violation> {
        let unknown = || Violation::new("it has an unusual kind of relocation");
        let is_it = |r_type| entry.flags() == RelocationFlags::Elf { r_type };
        let (kind, _) = RELOCATIONS.into_iter().find(|it| is_it(it.1)).ok_or_else(unknown)?;
        require!(kind != RelocationKind::ThreadOffset, "it uses thread-local data");
        let RelocationTarget::Symbol(index) = entry.target() else { return Err(unknown()) };
        let symbol = self.elf.symbol_by_index(index).map_err(malformed)?;

        if symbol.is_local() {
            let position = symbol.section_index().and_then(|index| self.position(index));
            let target = Target::Section(position.ok_or_else(unknown)?);
            let addend = entry.addend().wrapping_add_unsigned(symbol.address());
            return Ok(Relocation { offset, kind, target, addend });
        }
        let name = Symbol::new(symbol.name().map_err(malformed)?);
        let target = if symbol.is_weak() { Target::Optional(name) } else { Target::Symbol(name) };
        Ok(Relocation { offset, kind, target, addend: entry.addend() })
    }

    fn define_symbols(&self, sections: &mut [Section]) -> Result<(), Violation> {
        for symbol in self.elf.symbols().filter(|symbol| symbol.kind() != SymbolKind::Section) {
            let name = symbol.name().map_err(malformed)?;
            let is_ifunc = symbol.elf_symbol().st_type() == elf::STT_GNU_IFUNC;
            require!(!is_ifunc, "`{name}` is an indirect function");
            let Some(position) = symbol.section_index().and_then(|it| self.position(it)) else {
                let is_needless = symbol.is_local() || symbol.section() == SymbolSection::Undefined;
                require!(is_needless, "`{name}` lies in no section");
                continue;
            };
            let scope = match (symbol.is_local(), symbol.is_weak()) {
                (true, _) => Scope::Local,
                (_, true) => Scope::Weak,
                _ => Scope::Global,
            };
            let (name, offset, size) = (Symbol::new(name), symbol.address(), symbol.size());
            sections[position].symbols.push(Definition { name, scope, offset, size });
        }
        Ok(())
    }
}

fn malformed(error: object::Error) -> Violation {
    Violation::new(format!("it is malformed ({error})"))
}
