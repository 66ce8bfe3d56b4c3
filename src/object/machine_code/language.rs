//! The rules of machine code, and its readable form.

use rustc_hash::FxHashSet;

use super::{
    Common, Definition, MachineCode, Relocation, RelocationKind, Scope, Section, SectionKind,
    Target,
};
use sic_core::framework::{Language, Printer, Symbol, Verdict};
use sic_core::require;

const MAX_SECTIONS: usize = 4096;
/// A loader aligns nothing to more than a page.
const MAX_ALIGN: u64 = 4096;
/// Code reaches the rest of the program by 32-bit offsets.
const MAX_SECTION_BYTES: u64 = 1 << 31;
const BYTES_PER_LINE: usize = 16;

impl Language for MachineCode {
    const NAME: &'static str = "machine-code";
    const ABOUT: &'static str = "\
Sections of bytes, with the symbols that name them and the relocations that a linker must apply.

- There are at most 4096 sections, each of at most 2 GiB and aligned to a power of two up to 4096.
- A `Zeroed` section has no `bytes`, and any other has no `zeros`.
- Symbols and relocations lie inside their sections. No two symbols that other files see share a name.
- A relocation refers to a section that exists, or to a symbol. An `Indirect` one refers to a symbol.
- The relocations of an `Unwind` section are `Relative`.";

    fn print(&self, out: &mut Printer) {
        for (index, section) in self.sections.iter().enumerate() {
            let (name, size, align) = (section.name(), section.size(), section.align);
            if size > 0 || !section.symbols.is_empty() {
                out.gap();
                out.line(format_args!("section {index}: {name}, {size} bytes, align {align}"));
                out.indented(|out| section.print(out));
            }
        }
        for Common { name, size, align } in &self.commons {
            out.line(format_args!("{name}: Common, {size} bytes, align {align}"));
        }
        for (name, visibility) in &self.visibilities {
            out.line(format_args!("{name}: {visibility:?}"));
        }
    }

    fn verify(&self) -> Verdict {
        require!(self.sections.len() <= MAX_SECTIONS, "there are over {MAX_SECTIONS} sections");
        let mut globals = FxHashSet::default();
        for &Common { name, align, .. } in &self.commons {
            verify_name(name)?;
            require!(align.is_power_of_two(), "`{name}` is aligned to {align}");
            require!(globals.insert(name), "`{name}` is defined twice");
        }
        for section in &self.sections {
            section.verify(self.sections.len())?;
            for symbol in section.symbols.iter().filter(|symbol| symbol.scope != Scope::Local) {
                require!(globals.insert(symbol.name), "`{}` is defined twice", symbol.name);
            }
        }
        Ok(())
    }
}

impl Section {
    fn verify(&self, section_count: usize) -> Verdict {
        let (name, align) = (self.name(), self.align);
        self.name.into_iter().try_for_each(verify_name)?;
        require!(align.is_power_of_two() && align <= MAX_ALIGN, "{name} is aligned to {align}");
        let is_zeroed = self.kind == SectionKind::Zeroed;
        require!(!is_zeroed || self.bytes.is_empty(), "{name} has bytes");
        require!(is_zeroed || self.zeros == 0, "{name} has `zeros`");
        require!(self.size() <= MAX_SECTION_BYTES, "{name} has over {MAX_SECTION_BYTES} bytes");
        for Definition { name: symbol, offset, size, .. } in &self.symbols {
            verify_name(*symbol)?;
            require!(offset.saturating_add(*size) <= self.size(), "`{symbol}` lies outside {name}");
        }
        for &Relocation { offset, kind, target, .. } in &self.relocations {
            let is_inside = offset.saturating_add(kind.bytes()) <= self.bytes.len() as u64;
            require!(is_inside, "the relocation at {offset} lies outside the bytes of {name}");
            let is_usual = self.kind != SectionKind::Unwind || kind == RelocationKind::Relative;
            require!(is_usual, "a relocation of {name} is not `Relative`");
            match target {
                Target::Symbol(symbol) | Target::Optional(symbol) => verify_name(symbol)?,
                Target::Section(index) => {
                    require!(index < section_count, "there is no section {index}");
                    require!(kind != RelocationKind::Indirect, "`Indirect` needs a symbol");
                }
            }
        }
        Ok(())
    }

    /// Lists the bytes, with a new line at each symbol, and then the relocations.
    fn print(&self, out: &mut Printer) {
        let mut symbols = self.symbols.clone();
        symbols.sort_by_key(|symbol| symbol.offset);
        let mut printed = 0;
        let mut print_until = |out: &mut Printer, end: u64| {
            let end = self.bytes.len().min(end as usize);
            for row in self.bytes[printed..end].chunks(BYTES_PER_LINE) {
                let digits: Vec<String> = row.iter().map(|byte| format!("{byte:02x}")).collect();
                out.indented(|out| out.line(format_args!("{printed:06x}  {}", digits.join(" "))));
                printed += row.len();
            }
        };
        for Definition { name, scope, offset, size } in symbols {
            print_until(out, offset);
            out.line(format_args!("{name}: {scope:?}, {size} bytes"));
        }
        print_until(out, u64::MAX);
        for Relocation { offset, kind, target, addend } in &self.relocations {
            let target = match target {
                Target::Section(index) => format!("section {index}"),
                Target::Symbol(symbol) => symbol.to_string(),
                Target::Optional(symbol) => format!("optional {symbol}"),
            };
            out.line(format_args!("relocation {offset:06x}: {kind:?}, {target} {addend:+}"));
        }
    }
}

fn verify_name(symbol: Symbol) -> Verdict {
    let name = symbol.as_str();
    require!(!name.is_empty() && !name.contains('\0'), "{name:?} cannot be a symbol");
    Ok(())
}
