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
mod unwind;

use std::fmt::{self, Write};

use literals::Literals;
use origins::Origins;
use rayon::iter::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};
use rustc_hash::FxHashSet;

use crate::framework::{Context, Error, Module, Os, Sources, Symbol, Target};
use crate::lang::toolchain::Nasm;
use crate::lang::toolchain::dwarf::{SourceLine, debug_sections};
use crate::lang::toolchain::encoding::{CODE_ALIGNMENT, FUNCTIONS_PER_TASK, Fragment, Placed};
use crate::lang::x86::assembly::TARGET_HEADING;
use crate::lang::x86::{Final, PROBE, statistics};

#[sic::pass(writes_debug_info, known_as("code emission", "assembly printer"))]
pub fn emit_nasm(module: Module<Final>, cx: &mut Context) -> Result<Nasm, Error> {
    let target = cx.settings.target;
    module.functions.iter().try_for_each(|function| function.require_target(target))?;
    statistics::count_lines(&module.functions, cx);
    Ok(file(&module, cx).expect("a string takes any text"))
}

/// The text so far, and the symbols that it needs from other files.
struct Writer<'a> {
    out: String,
    target: Target,
    externs: FxHashSet<Symbol>,
    mentioned: FxHashSet<Symbol>,
    literals: Literals,
    origins: Origins,
    sources: &'a Sources,
    quotes_source: bool,
    /// The line of the source that the function's last comment showed.
    quoted: Option<SourceLine<'a>>,
    /// How many loops of stack probes there are, each of which needs a label.
    probe_loops: usize,
}

impl Writer<'_> {
    fn symbol(&mut self, symbol: Symbol) -> fmt::Result {
        self.mentioned.insert(symbol);
        write!(self.out, "${symbol}")
    }
}

/// A symbol as `global`, `static` and `extern` name it. They take any word for a name, and nasm
/// 3.00 and 3.01 refuse a `$` there. Only what may be one of nasm's macros, like `__FILE__`, has one.
struct Declared(Symbol);

impl fmt::Display for Declared {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.0.as_str();
        let may_be_macro = name.starts_with("__") && name.ends_with("__");
        write!(f, "{}{name}", if may_be_macro { "$" } else { "" })
    }
}

fn file(Module { globals, functions }: &Module<Final>, cx: &Context) -> Result<Nasm, fmt::Error> {
    let target = cx.settings.target;
    let externs = globals.externs.iter().map(|function| function.symbol);
    let externs = externs.chain(globals.outside_data.iter().copied());
    let mut writer = Writer {
        out: String::new(),
        target,
        externs: externs.clone().collect(),
        mentioned: FxHashSet::default(),
        literals: Literals::default(),
        origins: Origins::new(&cx.notes),
        sources: &cx.sources,
        quotes_source: cx.settings.source_comments,
        quoted: None,
        probe_loops: 0,
    };
    let encoded = functions.par_iter().with_min_len(FUNCTIONS_PER_TASK);
    let fragments: Vec<Fragment> = encoded.map(|it| Fragment::of(it, &writer.externs)).collect();
    let placed = Placed::all(&fragments);

    let blocks = functions.iter().flat_map(|function| &function.blocks);
    match blocks.filter_map(|block| block.align).max().filter(|&most| most > CODE_ALIGNMENT) {
        Some(align) => writeln!(writer.out, "\nsection .text align={align}\n")?,
        None => writer.out += "\nsection .text\n\n",
    }
    functions.iter().zip(&placed).try_for_each(|(code, placed)| writer.function(code, placed))?;
    let code = Placed::code(&placed);
    writer.check_size(code.len())?;
    writer.data(&globals.data)?;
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
    let probe = Symbol::new(PROBE);
    let is_own = |function: &Final| function.symbol == probe;
    let probe = (target.os == Os::Windows && !functions.iter().any(is_own)).then_some(probe);
    let probe = probe.filter(|probe| !writer.externs.contains(probe));
    for symbol in externs.chain(probe).filter(|symbol| writer.mentioned.contains(symbol)) {
        writeln!(header, "extern {}", Declared(symbol))?;
    }
    let mut nasm = Nasm { text: writer.out };
    nasm.text.insert_str(0, &header);
    nasm.add_checksums(&code);
    writer.origins.report(&header, &nasm.text[header.len()..], &cx.notes);
    Ok(nasm)
}
