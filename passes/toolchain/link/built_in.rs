//! A static linker: it joins sections of a kind, gives them addresses and applies the relocations.

use rustc_hash::FxHashMap;

use super::explain;
use crate::framework::{Error, Symbol};
use crate::lang::toolchain::{
    Definition, Executable, Flavour, Layout, MachineCode, Part, Relocation, RelocationKind, Scope,
    Section, SectionKind, Target,
};

/// Why there is no executable.
pub enum Refusal {
    /// The program is wrong.
    Mistake(Error),
    /// It needs a linker that knows more, for this reason.
    Unsupported(String),
}

/// A section of the result, by position, and an offset in it.
type Location = (usize, u64);

pub fn link(parts: &[&Part]) -> Result<Executable, Refusal> {
    let mut linker = Linker { code: MachineCode::of_each_kind(), globals: FxHashMap::default() };
    parts.iter().try_for_each(|part| linker.add(part))?;
    linker.finish()
}

struct Linker<'a> {
    code: MachineCode,
    globals: FxHashMap<Symbol, (Location, &'a Part)>,
}

impl<'a> Linker<'a> {
    fn add(&mut self, part: &'a Part) -> Result<(), Refusal> {
        let code = MachineCode::from_elf(&part.object.bytes)
            .map_err(|cause| Refusal::Unsupported(format!("{} is unusual: {cause}", part.title)))?;
        let starts: Vec<Location> = code.sections.iter().map(|it| self.append(it)).collect();
        for (section, &(index, start)) in code.sections.iter().zip(&starts) {
            for &symbol in &section.symbols {
                self.define(index, Definition { offset: start + symbol.offset, ..symbol }, part)?;
            }
            for &relocation in &section.relocations {
                let mut moved = Relocation { offset: start + relocation.offset, ..relocation };
                if let Target::Section(own) = moved.target {
                    moved.target = Target::Section(starts[own].0);
                    moved.addend = moved.addend.wrapping_add_unsigned(starts[own].1);
                }
                let direct = self.make_direct(moved);
                self.code.sections[index].relocations.push(direct);
            }
        }
        Ok(())
    }

    fn append(&mut self, section: &Section) -> Location {
        let joined = self.code.section(section.kind);
        let start = joined.align_to(section.align);
        joined.bytes.extend_from_slice(&section.bytes);
        joined.zeros += section.zeros;
        (section.kind as usize, start)
    }

    fn define(&mut self, index: usize, symbol: Definition, part: &'a Part) -> Result<(), Refusal> {
        let name = symbol.name;
        if symbol.scope == Scope::Weak {
            return Err(Refusal::Unsupported(format!(
                "{} has the weak symbol `{name}`",
                part.title
            )));
        }
        if symbol.scope == Scope::Global
            && let Some((_, earlier)) = self.globals.insert(name, ((index, symbol.offset), part))
        {
            let mistake = explain::defined_twice(name.as_str(), earlier, part);
            return Err(Refusal::Mistake(Error::input(mistake)));
        }
        self.code.sections[index].symbols.push(symbol);
        Ok(())
    }

    /// Gives an `Indirect` relocation its entry in the global offset table (GOT): a word that holds
    /// the target's address.
    fn make_direct(&mut self, relocation: Relocation) -> Relocation {
        if relocation.kind != RelocationKind::Indirect {
            return relocation;
        }
        let index = SectionKind::Relocated as usize;
        let table = &mut self.code.sections[index];
        let addend = relocation.addend.wrapping_add_unsigned(table.align_to(8));
        table.add_address(relocation.target, 0);
        let (kind, target) = (RelocationKind::Relative, Target::Section(index));
        Relocation { kind, target, addend, ..relocation }
    }

    fn finish(self) -> Result<Executable, Refusal> {
        let Linker { mut code, globals } = self;
        let Layout { addresses, .. } = Layout::of(&code);
        let address_of = |target| match target {
            Target::Section(index) => Ok(addresses[index]),
            Target::Symbol(name) | Target::Optional(name) => match globals.get(&name) {
                Some(&((index, offset), _)) => Ok(addresses[index] + offset),
                None if name.as_str() == "__ehdr_start" => Ok(Layout::BASE),
                None if target == Target::Optional(name) => Ok(0),
                None => Err(Refusal::Unsupported(format!("no file defines `{name}`"))),
            },
        };
        for (section, start) in code.sections.iter_mut().zip(&addresses) {
            for Relocation { offset, kind, target, addend } in section.relocations.drain(..) {
                let address = address_of(target)?.wrapping_add_signed(addend);
                let field = &mut section.bytes[offset as usize..][..kind.bytes() as usize];
                let too_far = |_| Refusal::Unsupported("the program spans over 2 GiB".into());
                match kind {
                    RelocationKind::Absolute => field.copy_from_slice(&address.to_le_bytes()),
                    RelocationKind::Absolute32 => {
                        let address = u32::try_from(address).map_err(too_far)?;
                        field.copy_from_slice(&address.to_le_bytes());
                    }
                    RelocationKind::Relative | RelocationKind::Call | RelocationKind::Indirect => {
                        let distance = address.wrapping_sub(start + offset) as i64;
                        let distance = i32::try_from(distance).map_err(too_far)?;
                        field.copy_from_slice(&distance.to_le_bytes());
                    }
                }
            }
        }
        let entry = address_of(Target::Symbol(Flavour::Bare.entry().into()))?;
        Ok(Executable::new(&code, entry))
    }
}
