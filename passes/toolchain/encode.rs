//! Turns instructions and data into bytes, as an assembler does, with no text in between.
//!
//! Each function is encoded alone, on any thread, with a gap wherever it refers to a block, a
//! symbol or a constant. Then the functions are laid end to end, and each gap whose target lies
//! among them is filled. The others become relocations, for a linker to fill. Each function also
//! gets an unwind table.
//!
//! Where an instruction has several encodings, this takes the one that nasm does. So the result is
//! that of `emit-nasm` and `assemble`, byte for byte.

mod data;

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::framework::{Context, Diagnostic, Error, Module, Os, Pass, Symbol};
use crate::lang::toolchain::SectionKind::{self, Code, Constant, Relocated, Unwind};
use crate::lang::toolchain::dwarf::{self, COMMON_ENTRY, ENTRY_ALIGNMENT};
use crate::lang::toolchain::encoding::{
    CODE_ALIGNMENT, FUNCTIONS_PER_TASK, Fragment, Gap, Placed, Referent,
};
use crate::lang::toolchain::{
    Definition, MachineCode, Relocation, RelocationKind, Scope, Section, Target,
};
use crate::lang::x86::{FLOAT_BYTES, Final};

#[sic::pass]
pub struct Encode;

impl Pass for Encode {
    const NAME: &str = "encode";
    type Input = Module<Final>;
    type Output = MachineCode;

    fn run(&self, module: Module<Final>, cx: &mut Context) -> Result<MachineCode, Error> {
        let Module { globals, functions } = module;
        let target = cx.settings.target;
        if target.os != Os::Linux {
            let message = format!("the built-in encoder and linker cannot build for {target}");
            let help = "use `default.ron` or `naive.ron`, which end with nasm and MinGW's linker";
            return Err(Error::usage(Diagnostic::error(message).help(help)));
        }
        functions.iter().try_for_each(|function| function.require_target(target))?;
        let externs = globals.externs.iter().map(|function| function.symbol);
        let externs: FxHashSet<Symbol> = externs.chain(globals.outside_data).collect();
        let functions = functions.into_par_iter().with_min_len(FUNCTIONS_PER_TASK);
        let fragments: Vec<Fragment> = functions.map(|it| Fragment::of(&it, &externs)).collect();

        let mut joiner = Joiner {
            code: MachineCode::of_each_kind(),
            places: FxHashMap::default(),
            floats: FxHashMap::default(),
        };
        joiner.section(Code).align = CODE_ALIGNMENT.into();
        joiner.add_floats(&fragments);
        let placed = Placed::all(&fragments);
        joiner.section(Code).bytes = Placed::code(&placed);
        joiner.add_unwind_tables(&placed);
        let starts: Vec<Starts> = placed.into_iter().map(|it| joiner.add_function(it)).collect();
        globals.data.iter().for_each(|datum| joiner.add_datum(datum));

        for (fragment, starts) in fragments.iter().zip(&starts) {
            fragment.gaps.iter().for_each(|gap| joiner.relocate(gap, starts));
        }
        joiner.resolve_data();
        cx.count("bytes of code", joiner.section(Code).bytes.len());
        Ok(joiner.code)
    }
}

/// The sections so far, and where things lie in them.
struct Joiner {
    code: MachineCode,
    places: FxHashMap<Symbol, (SectionKind, u64)>,
    floats: FxHashMap<u128, u64>,
}

/// The offsets of a function's blocks, and of its jump tables.
struct Starts {
    blocks: Vec<u64>,
    tables: Vec<u64>,
}

impl Joiner {
    fn section(&mut self, kind: SectionKind) -> &mut Section {
        &mut self.code.sections[kind as usize]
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
        let gaps = fragments.iter().flat_map(|fragment| &fragment.gaps);
        let floats = gaps.filter_map(|gap| match gap.referent {
            Referent::Float(bits, size) => Some(size.literal(bits)),
            _ => None,
        });
        for bits in floats.collect::<BTreeSet<u128>>() {
            let constants = self.section(Constant);
            let offset = constants.align_to(FLOAT_BYTES as u64);
            constants.bytes.extend(&bits.to_le_bytes()[..FLOAT_BYTES]);
            self.floats.insert(bits, offset);
        }
    }

    fn add_unwind_tables(&mut self, functions: &[Placed]) {
        let section = self.section(Unwind);
        section.align = ENTRY_ALIGNMENT as u64;
        section.bytes.extend(COMMON_ENTRY);
        for (function, entry) in functions.iter().zip(dwarf::entries(functions)) {
            let (kind, target) = (RelocationKind::Relative, Target::Section(Code as usize));
            let (offset, addend) = (section.size() + 8, function.blocks[0] as i64);
            section.relocations.push(Relocation { offset, kind, target, addend });
            let words = [entry.header, [0, function.size as u32]];
            section.bytes.extend(words.into_iter().flatten().flat_map(u32::to_le_bytes));
            section.bytes.extend(entry.rules);
        }
    }

    fn add_function(&mut self, Placed { fragment, blocks, size, .. }: Placed) -> Starts {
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
        Starts { blocks, tables }
    }

    /// Leaves a gap to the linker, unless it leads to other code and so is filled already.
    fn relocate(&mut self, gap: &Gap, starts: &Starts) {
        let within = |kind: SectionKind, offset: u64| {
            (RelocationKind::Relative, Target::Section(kind as usize), offset as i64)
        };
        let (kind, target, addend) = match gap.referent {
            Referent::Block(block) => within(Code, starts.blocks[block]),
            Referent::Table(table) => within(Relocated, starts.tables[table]),
            Referent::Float(bits, size) => within(Constant, self.floats[&size.literal(bits)]),
            Referent::Symbol(symbol, kind) => match self.places.get(&symbol) {
                Some(&(section, offset)) => within(section, offset),
                None => (kind, Target::Symbol(symbol), 0),
            },
        };
        let (offset, addend) = (starts.blocks[gap.block] + gap.offset, addend + gap.addend);
        if target != Target::Section(Code as usize) {
            self.section(Code).relocations.push(Relocation { offset, kind, target, addend });
        }
    }
}
