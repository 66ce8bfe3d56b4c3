//! Turns instructions and data into bytes, as an assembler does, with no text in between.
//!
//!     mov edi, 42          =>    bf 2a 00 00 00
//!     call sic_out_int           e8 00 00 00 00    and a relocation for the last four bytes
//!
//! Each function is encoded alone, on any thread. Wherever it refers to a block, a symbol or a
//! constant, the encoder leaves a field empty and records a fixup. Then the functions are laid end
//! to end, and each fixup whose target lies among them is applied. The others become relocations,
//! for a linker to apply. Each function also gets an unwind table, and with `-g` its lines and
//! variables.
//!
//! Where an instruction has several encodings, this takes the one that nasm does. So the result is
//! that of `emit-nasm` and `assemble`, byte for byte.
//! See the Intel Software Developer's Manual, volume 2, chapter 2.

mod data;
mod symbols;

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};
use rustc_hash::FxHashMap;

use crate::framework::{Context, Diagnostic, Error, Module, Os, Symbol};
use crate::lang::tac::Bindings;
use crate::lang::toolchain::SectionKind::{self, Code, Constant, Relocated, Unwind};
use crate::lang::toolchain::dwarf;
use crate::lang::toolchain::encoding::{
    CODE_ALIGNMENT, FUNCTIONS_PER_TASK, Fixup, FixupTarget, Fragment, Placed, sort_by_section,
};
use crate::lang::toolchain::{
    MachineCode, NamedSection, Relocation, RelocationKind, Section, Target,
};
use crate::lang::x86::{FLOAT_BYTES, Final};

#[sic::pass(writes_debug_info, known_as("integrated assembler", "machine code emission"))]
pub fn encode(module: Module<Final>, cx: &mut Context) -> Result<MachineCode, Error> {
    let Module { globals, mut functions } = module;
    let target = cx.settings.target;
    if target.os != Os::Linux {
        let message = format!("the built-in encoder and linker cannot build for {target}");
        let help = "use `default.ron` or `naive.ron`, which end with nasm and MinGW's linker";
        return Err(Error::usage(Diagnostic::error(message).help(help)));
    }
    functions.iter().try_for_each(|function| function.require_target(target))?;
    let bindings = Bindings::of(&globals);
    sort_by_section(&mut functions, &bindings);
    let tasks = (&functions).into_par_iter().with_min_len(FUNCTIONS_PER_TASK);
    let fragments: Vec<Fragment> = tasks.map(|it| Fragment::of(it, &bindings)).collect();

    let mut builder = ObjectBuilder {
        code: MachineCode::of_each_kind(),
        places: FxHashMap::default(),
        floats: FxHashMap::default(),
        bindings,
    };
    builder.section(Code).align = CODE_ALIGNMENT.into();
    builder.add_floats(&fragments);
    let placed = Placed::all(&fragments);
    *builder.section(Unwind) = dwarf::eh_frame(&placed);
    if let Some(folder) = &cx.settings.debug_folder {
        for section in dwarf::debug_sections(&globals, &functions, &placed, &cx.sources, folder) {
            let kind = section.kind;
            *builder.section(kind) = section;
        }
    }
    // Freeing the instructions takes a while, so the threads share that too.
    functions.into_par_iter().with_min_len(FUNCTIONS_PER_TASK).for_each(drop);
    let (named, code, data) = NamedSection::split(&placed, &globals.data, &builder.bindings);
    let mut offsets = builder.add_functions(code, Code as usize);
    data.iter().for_each(|datum| builder.add_datum(datum, SectionKind::of(datum) as usize));
    for NamedSection { name, kind, align, functions, data } in named {
        let (name, align, section) = (Some(name), align.into(), builder.code.sections.len());
        builder.code.sections.push(Section { name, align, ..Section::new(kind) });
        offsets.extend(builder.add_functions(functions, section));
        data.iter().for_each(|datum| builder.add_datum(datum, section));
    }
    builder.add_other_symbols(&globals);

    for offsets in &offsets {
        offsets.placed.fragment.fixups.iter().for_each(|fixup| builder.relocate(fixup, offsets));
    }
    builder.resolve_data();
    cx.count("bytes of code", builder.section(Code).bytes.len());
    Ok(builder.code)
}

/// The sections so far, and where things lie in them.
struct ObjectBuilder {
    code: MachineCode,
    /// The position of each symbol's section, and the symbol's bytes there.
    places: FxHashMap<Symbol, (usize, Range<u64>)>,
    floats: FxHashMap<u128, u64>,
    bindings: Bindings,
}

/// Where a function lies, and its jump tables.
struct Offsets<'a> {
    placed: &'a Placed<'a>,
    section: usize,
    /// Where the functions of that section end. Data may follow them.
    code_end: u64,
    tables: Vec<u64>,
}

impl ObjectBuilder {
    fn section(&mut self, kind: SectionKind) -> &mut Section {
        self.code.section(kind)
    }

    /// No instruction can hold a float, so each lies among the constants, once.
    fn add_floats(&mut self, fragments: &[Fragment]) {
        let fixups = fragments.iter().flat_map(|fragment| &fragment.fixups);
        let floats = fixups.filter_map(|fixup| match fixup.target {
            FixupTarget::Float(bits, size) => Some(size.literal(bits)),
            _ => None,
        });
        for bits in floats.collect::<BTreeSet<u128>>() {
            let constants = self.section(Constant);
            let offset = constants.align_to(FLOAT_BYTES as u64);
            constants.bytes.extend(&bits.to_le_bytes()[..FLOAT_BYTES]);
            self.floats.insert(bits, offset);
        }
    }

    /// Fills the section at this position with its functions.
    fn add_functions<'a>(&mut self, all: &'a [Placed], section: usize) -> Vec<Offsets<'a>> {
        self.code.sections[section].bytes = Placed::code(all);
        all.iter().map(|placed| self.add_function(placed, section)).collect()
    }

    fn add_function<'a>(&mut self, placed: &'a Placed, section: usize) -> Offsets<'a> {
        let Placed { fragment, blocks, size, .. } = placed;
        let text = &mut self.code.sections[section];
        let aligns = fragment.blocks.iter().filter_map(|block| block.align);
        text.align = aligns.map(u64::from).fold(text.align, u64::max);
        self.define(fragment.symbol, fragment.exported, section, blocks[0]..blocks[0] + size);

        let mut tables = Vec::new();
        let relocated = self.section(Relocated);
        for targets in &fragment.tables {
            tables.push(relocated.align_to(8));
            for &target in targets {
                relocated.add_address(Target::Section(section), blocks[target] as i64);
            }
        }
        Offsets { placed, section, code_end: self.code.sections[section].size(), tables }
    }

    /// Turns a fixup into a relocation, unless it refers to its own section's code, and so has been
    /// applied already.
    fn relocate(&mut self, fixup: &Fixup, offsets: &Offsets) {
        let within = |section: usize, offset: u64| {
            (RelocationKind::Relative, Target::Section(section), offset as i64)
        };
        let (kind, target, addend) = match fixup.target {
            FixupTarget::Block(_) => return,
            FixupTarget::Table(table) => within(Relocated as usize, offsets.tables[table]),
            FixupTarget::Float(bits, size) => {
                within(Constant as usize, self.floats[&size.literal(bits)])
            }
            FixupTarget::Symbol(symbol, kind) => match self.places.get(&symbol) {
                Some((section, bytes)) if kind == RelocationKind::Relative => {
                    within(*section, bytes.start)
                }
                _ => (kind, symbols::target(symbol, &self.bindings), 0),
            },
        };
        let offset = offsets.placed.blocks[fixup.block] + fixup.offset;
        let code = &mut self.code.sections[offsets.section];
        if target != Target::Section(offsets.section) || addend as u64 >= offsets.code_end {
            code.relocations.push(Relocation {
                offset,
                kind,
                target,
                addend: addend + fixup.addend,
            });
        }
    }
}
