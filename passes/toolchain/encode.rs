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

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::framework::{Context, Diagnostic, Error, Module, Os, Symbol};
use crate::lang::toolchain::SectionKind::{self, Code, Constant, Relocated, Unwind};
use crate::lang::toolchain::dwarf;
use crate::lang::toolchain::encoding::{
    CODE_ALIGNMENT, FUNCTIONS_PER_TASK, Fixup, FixupTarget, Fragment, Placed,
};
use crate::lang::toolchain::{
    Definition, MachineCode, Relocation, RelocationKind, Scope, Section, Target,
};
use crate::lang::x86::{FLOAT_BYTES, Final};

#[sic::pass(writes_debug_info, known_as("integrated assembler", "machine code emission"))]
pub fn encode(module: Module<Final>, cx: &mut Context) -> Result<MachineCode, Error> {
    let Module { globals, functions } = module;
    let target = cx.settings.target;
    if target.os != Os::Linux {
        let message = format!("the built-in encoder and linker cannot build for {target}");
        let help = "use `default.ron` or `naive.ron`, which end with nasm and MinGW's linker";
        return Err(Error::usage(Diagnostic::error(message).help(help)));
    }
    functions.iter().try_for_each(|function| function.require_target(target))?;
    let externs = globals.externs.iter().map(|function| function.symbol);
    let externs: FxHashSet<Symbol> = externs.chain(globals.outside_data.iter().copied()).collect();
    let tasks = (&functions).into_par_iter().with_min_len(FUNCTIONS_PER_TASK);
    let fragments: Vec<Fragment> = tasks.map(|it| Fragment::of(it, &externs)).collect();

    let mut builder = ObjectBuilder {
        code: MachineCode::of_each_kind(),
        places: FxHashMap::default(),
        floats: FxHashMap::default(),
    };
    builder.section(Code).align = CODE_ALIGNMENT.into();
    builder.add_floats(&fragments);
    let placed = Placed::all(&fragments);
    builder.section(Code).bytes = Placed::code(&placed);
    *builder.section(Unwind) = dwarf::eh_frame(&placed);
    if let Some(folder) = &cx.settings.debug_folder {
        for section in dwarf::debug_sections(&globals, &functions, &placed, &cx.sources, folder) {
            let kind = section.kind;
            *builder.section(kind) = section;
        }
    }
    // Freeing the instructions takes a while, so the threads share that too.
    functions.into_par_iter().with_min_len(FUNCTIONS_PER_TASK).for_each(drop);
    let offsets: Vec<Offsets> = placed.into_iter().map(|it| builder.add_function(it)).collect();
    globals.data.iter().for_each(|datum| builder.add_datum(datum));

    for (fragment, offsets) in fragments.iter().zip(&offsets) {
        fragment.fixups.iter().for_each(|fixup| builder.relocate(fixup, offsets));
    }
    builder.resolve_data();
    cx.count("bytes of code", builder.section(Code).bytes.len());
    Ok(builder.code)
}

/// The sections so far, and where things lie in them.
struct ObjectBuilder {
    code: MachineCode,
    places: FxHashMap<Symbol, (SectionKind, u64)>,
    floats: FxHashMap<u128, u64>,
}

/// The offsets of a function's blocks, and of its jump tables.
struct Offsets {
    blocks: Vec<u64>,
    tables: Vec<u64>,
}

impl ObjectBuilder {
    fn section(&mut self, kind: SectionKind) -> &mut Section {
        self.code.section(kind)
    }

    /// Names some bytes of a section.
    fn define(&mut self, name: Symbol, exported: bool, kind: SectionKind, bytes: Range<u64>) {
        self.places.insert(name, (kind, bytes.start));
        let scope = if exported { Scope::Global } else { Scope::Local };
        let (offset, size) = (bytes.start, bytes.end - bytes.start);
        self.section(kind).symbols.push(Definition { name, scope, offset, size });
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

    fn add_function(&mut self, Placed { fragment, blocks, size, .. }: Placed) -> Offsets {
        let text = self.section(Code);
        let aligns = fragment.blocks.iter().filter_map(|block| block.align);
        text.align = aligns.map(u64::from).fold(text.align, u64::max);
        self.define(fragment.symbol, fragment.exported, Code, blocks[0]..blocks[0] + size);

        let mut tables = Vec::new();
        let relocated = self.section(Relocated);
        for targets in &fragment.tables {
            tables.push(relocated.align_to(8));
            for &target in targets {
                relocated.add_address(Target::Section(Code as usize), blocks[target] as i64);
            }
        }
        Offsets { blocks, tables }
    }

    /// Turns a fixup into a relocation, unless it refers to code and so has been applied already.
    fn relocate(&mut self, fixup: &Fixup, offsets: &Offsets) {
        let within = |kind: SectionKind, offset: u64| {
            (RelocationKind::Relative, Target::Section(kind as usize), offset as i64)
        };
        let (kind, target, addend) = match fixup.target {
            FixupTarget::Block(block) => within(Code, offsets.blocks[block]),
            FixupTarget::Table(table) => within(Relocated, offsets.tables[table]),
            FixupTarget::Float(bits, size) => within(Constant, self.floats[&size.literal(bits)]),
            FixupTarget::Symbol(symbol, kind) => match self.places.get(&symbol) {
                Some(&(section, offset)) => within(section, offset),
                None => (kind, Target::Symbol(symbol), 0),
            },
        };
        let (offset, addend) = (offsets.blocks[fixup.block] + fixup.offset, addend + fixup.addend);
        if target != Target::Section(Code as usize) {
            self.section(Code).relocations.push(Relocation { offset, kind, target, addend });
        }
    }
}
