//! A linker: it joins sections of a kind, gives them addresses and applies the relocations.
//!
//! It can leave symbols to the C library. The dynamic linker writes their addresses into the data
//! as the program starts, so code reaches such a function through a *stub*: `jmp [address]`.

use rustc_hash::FxHashMap;

use super::{c_library, explain};
use crate::framework::{Blame, Error, Symbol};
use crate::lang::tac::runtime::is_section_bound;
use crate::lang::toolchain::{
    Definition, Dynamic, Executable, Flavour, Layout, MachineCode, Part, Relocation,
    RelocationKind, Scope, Section, SectionKind, Target,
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

/// The symbol for the executable's own header.
const HEADER: &str = "__ehdr_start";

/// The opcode of a jump to the address in a word, which the distance to that word follows.
const JUMP_THROUGH: [u8; 2] = [0xff, 0x25];

pub fn link(parts: &[&Part], flavour: Flavour) -> Result<Executable, Refusal> {
    let start_up = (flavour == Flavour::Libc).then(|| c_library::start_up(parts));
    let parts: Vec<&Part> = parts.iter().copied().chain(&start_up).collect();
    let (code, is_dynamic) = (MachineCode::of_each_kind(), start_up.is_some());
    let mut linker = Linker { code, globals: FxHashMap::default(), weak: Vec::new(), is_dynamic };
    parts.iter().try_for_each(|part| linker.add(part))?;
    for &(name, definition) in &linker.weak {
        linker.globals.entry(name).or_insert(definition);
    }
    let dynamic = start_up.as_ref().map(|_| linker.import(&parts)).transpose()?;
    linker.finish(dynamic.as_ref())
}

struct Linker<'a> {
    code: MachineCode,
    globals: FxHashMap<Symbol, (Location, &'a Part)>,
    /// The definitions that yield to any other.
    weak: Vec<(Symbol, (Location, &'a Part))>,
    /// Whether some symbols are left to the C library.
    is_dynamic: bool,
}

impl<'a> Linker<'a> {
    /// The section for constants that hold addresses. The dynamic linker may have to write to them.
    fn addresses(&self) -> SectionKind {
        if self.is_dynamic { SectionKind::Writable } else { SectionKind::Relocated }
    }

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
        let kind =
            if section.kind == SectionKind::Relocated { self.addresses() } else { section.kind };
        let joined = self.code.section(kind);
        let start = joined.align_to(section.align);
        joined.bytes.extend_from_slice(&section.bytes);
        joined.zeros += section.zeros;
        (kind as usize, start)
    }

    fn define(&mut self, index: usize, symbol: Definition, part: &'a Part) -> Result<(), Refusal> {
        let name = symbol.name;
        if symbol.scope == Scope::Weak && !self.is_dynamic {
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
        if symbol.scope == Scope::Weak {
            self.weak.push((name, ((index, symbol.offset), part)));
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
        let index = self.addresses() as usize;
        let table = &mut self.code.sections[index];
        let addend = relocation.addend.wrapping_add_unsigned(table.align_to(8));
        table.add_address(relocation.target, 0);
        let (kind, target) = (RelocationKind::Relative, Target::Section(index));
        Relocation { kind, target, addend, ..relocation }
    }

    /// Leaves the symbols that no part defines to the C library.
    fn import(&mut self, parts: &[&Part]) -> Result<Dynamic, Refusal> {
        let is_missing = |name: &str| name != HEADER && !self.globals.contains_key(&name.into());
        let mut wanted = parts.iter().flat_map(|part| part.object.imports());
        if let Some(name) = wanted.find(|name| is_section_bound(name) && is_missing(name)) {
            return Err(Refusal::Unsupported(format!("it uses `{name}`, the bound of a section")));
        }
        let mistakes =
            explain::undefined(parts, |name| is_missing(name) && !c_library::defines(name));
        if !mistakes.is_empty() {
            let note = "on this host sic links only with the standard functions of the C library";
            let mistakes = mistakes.into_iter().map(|mistake| mistake.note(note));
            return Err(Refusal::Mistake(Error::new(Blame::Input, mistakes.collect())));
        }
        let (mut imports, mut stubs) = (Vec::new(), FxHashMap::default());
        // The words that stubs read are added to the writable data, so that comes last.
        let others =
            (0..self.code.sections.len()).filter(|&index| index != self.addresses() as usize);
        for index in Vec::from_iter(others.chain([self.addresses() as usize])) {
            for mut relocation in std::mem::take(&mut self.code.sections[index].relocations) {
                if let Target::Symbol(name) = relocation.target
                    && name.as_str() != HEADER
                    && !self.globals.contains_key(&name)
                {
                    if index == self.addresses() as usize
                        && relocation.kind == RelocationKind::Absolute
                    {
                        imports.push((name, relocation));
                        continue;
                    }
                    if ["stdin", "stdout", "stderr"].contains(&name.as_str()) {
                        return Err(Refusal::Unsupported(format!(
                            "`{name}` is used without `wrt ..got`"
                        )));
                    }
                    relocation.addend +=
                        *stubs.entry(name).or_insert_with(|| self.add_stub(name)) as i64;
                    relocation.target = Target::Section(SectionKind::Code as usize);
                }
                self.code.sections[index].relocations.push(relocation);
            }
        }
        Ok(Dynamic::add_to(&mut self.code, &imports))
    }

    /// Adds a stub for a function, and gives its offset in the code.
    fn add_stub(&mut self, name: Symbol) -> u64 {
        let start = self.code.section(SectionKind::Code).size();
        let (offset, kind) = (start + JUMP_THROUGH.len() as u64, RelocationKind::Indirect);
        let relocation =
            self.make_direct(Relocation { offset, kind, target: Target::Symbol(name), addend: -4 });
        let text = self.code.section(SectionKind::Code);
        text.bytes.extend(JUMP_THROUGH.into_iter().chain([0; 4]));
        text.relocations.push(relocation);
        start
    }

    fn finish(self, dynamic: Option<&Dynamic>) -> Result<Executable, Refusal> {
        let Linker { mut code, globals, .. } = self;
        let layout = Layout::with(&code, dynamic);
        let addresses = &layout.addresses;
        let address_of = |target| match target {
            Target::Section(index) => Ok(addresses[index]),
            Target::Symbol(name) | Target::Optional(name) => match globals.get(&name) {
                Some(&((index, offset), _)) => Ok(addresses[index] + offset),
                None if name.as_str() == HEADER => Ok(Layout::BASE),
                None if target == Target::Optional(name) => Ok(0),
                None => Err(Refusal::Unsupported(format!("no file defines `{name}`"))),
            },
        };
        for (section, start) in code.sections.iter_mut().zip(addresses) {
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
                    RelocationKind::ThreadOffset => unreachable!("`from_elf` refuses these"),
                    RelocationKind::Relative | RelocationKind::Call | RelocationKind::Indirect => {
                        let distance = address.wrapping_sub(start + offset) as i64;
                        let distance = i32::try_from(distance).map_err(too_far)?;
                        field.copy_from_slice(&distance.to_le_bytes());
                    }
                }
            }
        }
        let entry = address_of(Target::Symbol(Flavour::Bare.entry().into()))?;
        Ok(Executable::laid_out(&code, &layout, entry))
    }
}
