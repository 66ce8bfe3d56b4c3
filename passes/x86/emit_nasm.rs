//! Writes the program as assembly for nasm.
//!
//!     fn si_last(...) {                 $si_last:
//!         mov eax, incoming[0]    =>        mov eax, dword [rsp+8]
//!         ret {rax}                         ret
//!     }
//!
//! A symbol gets a `$` before it, without which nasm would take a function named `rax` or
//! `section` for its own word. Each label starts with `.@`: the dot makes it local to its function,
//! and no symbol has an `@`. The code is position-independent, so it links with plain `ld` as well
//! as into a C program. For Windows, only the sections and the way to other files' symbols differ.
//!
//! Tables for tools follow the code and the data: how to unwind each function, and with `-g` its
//! lines and variables. They count the bytes of the code, so each instruction is spelt in a way that
//! nasm 2.15 to 3.02 all encode alike, and the last line holds a checksum of those bytes.
//! `--source-comments` quotes each line of the source above its instructions.

mod code;
mod data;
mod dwarf;
mod literals;
mod origins;
mod source;
mod strings;
mod symbols;
mod unwind;

use std::fmt::{self, Write};

use literals::Literals;
use origins::Origins;
use rayon::iter::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};
use rustc_hash::FxHashSet;
use symbols::Aliases;

use crate::framework::{Context, Error, Module, Os, Sources, Symbol, Target};
use crate::lang::tac::Bindings;
use crate::lang::toolchain::dwarf::{SourceLine, debug_sections};
use crate::lang::toolchain::encoding::{
    CODE_ALIGNMENT, FUNCTIONS_PER_TASK, Fragment, Placed, sort_by_section,
};
use crate::lang::toolchain::{NamedSection, Nasm};
use crate::lang::x86::assembly::TARGET_HEADING;
use crate::lang::x86::{Final, statistics};

#[sic::pass(writes_debug_info, known_as("code emission", "assembly printer"))]
pub fn emit_nasm(mut module: Module<Final>, cx: &mut Context) -> Result<Nasm, Error> {
    let target = cx.settings.target;
    module.functions.iter().try_for_each(|function| function.require_target(target))?;
    statistics::count_lines(&module.functions, cx);
    symbols::require_support(&module.globals, target)?;
    let bindings = Bindings::of(&module.globals);
    sort_by_section(&mut module.functions, &bindings);
    Ok(file(&module, bindings, cx).expect("a string takes any text"))
}

/// The text so far, and the symbols that it needs from other files.
struct Writer<'a> {
    out: String,
    target: Target,
    bindings: Bindings,
    aliases: Aliases,
    mentioned: FxHashSet<Symbol>,
    /// The symbols of this file that have been used by way of a stand-in.
    stood_in_for: FxHashSet<Symbol>,
    literals: Literals,
    origins: Origins,
    sources: &'a Sources,
    quotes_source: bool,
    /// The line of the source that the function's last comment showed.
    quoted: Option<SourceLine<'a>>,
    /// How many loops of stack probes there are, each of which needs a label.
    probe_loops: usize,
}

fn file(
    Module { globals, functions }: &Module<Final>,
    bindings: Bindings,
    cx: &Context,
) -> Result<Nasm, fmt::Error> {
    let target = cx.settings.target;
    let mut writer = Writer {
        out: String::new(),
        target,
        bindings,
        aliases: symbols::aliases(globals),
        stood_in_for: FxHashSet::default(),
        mentioned: FxHashSet::default(),
        literals: Literals::default(),
        origins: Origins::new(&cx.notes),
        sources: &cx.sources,
        quotes_source: cx.settings.source_comments,
        quoted: None,
        probe_loops: 0,
    };
    let encoded = functions.par_iter().with_min_len(FUNCTIONS_PER_TASK);
    let fragments: Vec<Fragment> = encoded.map(|it| Fragment::of(it, &writer.bindings)).collect();
    let placed = Placed::all(&fragments);
    let (named, usual_code, usual_data) =
        NamedSection::split(&placed, &globals.data, &writer.bindings);

    let blocks = functions.iter().flat_map(|function| &function.blocks);
    match blocks.filter_map(|block| block.align).max().filter(|&most| most > CODE_ALIGNMENT) {
        Some(align) => writeln!(writer.out, "\nsection .text align={align}\n")?,
        None => writer.out += "\nsection .text\n\n",
    }
    let mut unwritten = functions.iter();
    let code = writer.functions(usual_code, &mut unwritten)?;
    writer.check_size(code.len())?;
    for section in &named {
        writer.open_named(section)?;
        let code_bytes = writer.functions(section.functions, &mut unwritten)?.len();
        writer.data_from(code_bytes, &section.data, section.kind)?;
    }
    writer.data(&usual_data)?;
    let mut header = String::new();
    match target.os {
        Os::Linux => {
            writer.eh_frame(&placed)?;
            if let Some(folder) = &cx.settings.debug_folder {
                for section in debug_sections(globals, functions, &placed, &cx.sources, folder) {
                    writer.debug_section(&section)?;
                }
            }
            // Without this note the linker makes the stack executable.
            writer.out += "section .note.GNU-stack noalloc noexec nowrite progbits\n";
        }
        Os::Windows => {
            writer.pdata(&placed)?;
            writeln!(header, "{TARGET_HEADING}{target}")?;
        }
    }
    header += "default rel\n";
    if writer.out.contains("[$") || writer.out.contains("[..@") {
        header += "[warning -ea-absolute]               ; nasm 3.00 gives it for any later label\n";
    }
    writer.declare_outside(&mut header, globals, functions)?;
    let mut nasm = Nasm { text: writer.out };
    nasm.text.insert_str(0, &header);
    nasm.add_checksums(&code);
    writer.origins.report(&header, &nasm.text[header.len()..], &cx.notes);
    Ok(nasm)
}
