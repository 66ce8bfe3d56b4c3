//! Writes what `-g` asks for: the name of each function, and the line of each instruction.
//!
//! The format is that of DWARF 4, sections 6.2 and 7.5. nasm can make such tables from `%line`, but
//! they name no functions and lose line 1.

use std::fmt::{Result, Write};
use std::path::Path;

use indexmap::IndexSet;

use super::Writer;
use super::source::Line;
use crate::framework::Sources;
use crate::lang::runtime::CLOSURE_MARK;
use crate::lang::toolchain::dwarf::{push_signed, push_unsigned};
use crate::lang::toolchain::encoding::Placed;
use crate::lang::x86::{Final, Function};

const ATTRIBUTES: &str = "progbits noalloc noexec nowrite align=1";

/// The two kinds of entry in `.debug_info`: each one's attributes, and the forms of those.
///
/// A file states no language. Told that it is C, perf would expect each name to be a symbol, and
/// take a function whose name is not for an inlined one.
const ABBREVIATIONS: &str =
    "    db 1, 0x11, 1                    ; 1: a file, which holds further entries
    db 0x25, 8                       ; its compiler
    db 0x03, 8, 0x1b, 8              ; its name and folder
    db 0x11, 1, 0x12, 6              ; its start and size
    db 0x10, 0x17, 0, 0              ; its lines
    db 2, 0x2e, 0                    ; 2: a function
    db 0x03, 8, 0x3f, 0x0c           ; its name, and whether it is exported
    db 0x3a, 6, 0x3b, 6              ; its file and line
    db 0x11, 1, 0x12, 6, 0, 0        ; its start and size
    db 0
";

// The opcodes of the table of lines.
const ADD_ROW: u8 = 1;
const ADVANCE_OFFSET: u8 = 2;
const ADVANCE_LINE: u8 = 3;
const SET_FILE: u8 = 4;
const END_SEQUENCE: [u8; 3] = [0, 1, 1];
const SET_ADDRESS: &str = "0, 9, 2";

/// The files that the tables mention.
#[derive(Default)]
struct Files<'a>(IndexSet<&'a str>);

impl<'a> Files<'a> {
    fn number(&mut self, line: Line<'a>) -> usize {
        1 + self.0.insert_full(line.file).0
    }
}

impl<'a> Writer<'a> {
    /// `folder` is what the names of files are relative to.
    pub(super) fn debug_info(
        &mut self,
        code: &[Final],
        placed: &[Placed],
        folder: &Path,
    ) -> Result {
        if code.is_empty() {
            return Ok(());
        }
        let mut files = Files::default();
        writeln!(self.out, "section .debug_abbrev {ATTRIBUTES}\n..@abbrev:\n{ABBREVIATIONS}")?;
        self.names(code, folder, &mut files)?;
        self.lines(code, placed, &mut files)
    }

    fn names(&mut self, code: &[Final], folder: &Path, files: &mut Files<'a>) -> Result {
        writeln!(self.out, "section .debug_info {ATTRIBUTES}")?;
        self.out += "    dd ..@info.end-$-4\n    dw 4\n    dd ..@abbrev\n    db 8, 1\n";
        self.string(concat!("sic ", env!("CARGO_PKG_VERSION")).as_bytes())?;
        self.string(self.sources.files().next().map_or("", |file| &file.name).as_bytes())?;
        self.string(folder.as_os_str().as_encoded_bytes())?;
        let (first, last) = (code[0].symbol, code[code.len() - 1].symbol);
        writeln!(self.out, "    dq ${first}\n    dd ${last}.@-${first}, ..@lines")?;

        for function in code {
            let line = Line::at(function.pos, self.sources);
            let (file, number) = line.map_or((0, 0), |line| (files.number(line), line.number));
            let (symbol, exported) = (function.symbol, u8::from(function.exported));
            self.out += "    db 2\n";
            self.string(name(function).as_bytes())?;
            writeln!(self.out, "    db {exported}\n    dd {file}, {number}")?;
            writeln!(self.out, "    dq ${symbol}\n    dd ${symbol}.@-${symbol}")?;
        }
        self.out.write_str("    db 0\n..@info.end:\n\n")
    }

    fn lines(&mut self, code: &[Final], placed: &[Placed], files: &mut Files<'a>) -> Result {
        let sequences: Vec<Vec<u8>> =
            code.iter().zip(placed).map(|it| sequence(it.0, it.1, self.sources, files)).collect();
        writeln!(self.out, "section .debug_line {ATTRIBUTES}\n..@lines:")?;
        self.out += "    dd ..@lines.end-$-4\n    dw 4\n    dd ..@lines.rows-$-4\n";
        // The defaults, the operands of each of the 12 standard opcodes, and no folders.
        self.out += "    db 1, 1, 1, -5, 14, 13\n    db 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0\n";
        for file in &files.0 {
            self.string(file.as_bytes())?;
            self.out += "    db 0, 0, 0\n";
        }
        self.out += "    db 0\n..@lines.rows:\n";
        for (function, sequence) in code.iter().zip(sequences) {
            writeln!(self.out, "    db {SET_ADDRESS}\n    dq ${}", function.symbol)?;
            self.binary_line("    db ", &sequence)?;
        }
        self.out.write_str("..@lines.end:\n\n")
    }

    /// A zero ends a string, and an empty string would end a list.
    fn string(&mut self, text: &[u8]) -> Result {
        let text = text.split(|&byte| byte == 0).next().filter(|text| !text.is_empty());
        self.text(&[text.unwrap_or(b"?"), &[0]].concat())
    }
}

/// Overloads all go by the name that they have in the source. A closure has none there.
fn name(function: &Function) -> &'static str {
    let name = function.name;
    let is_plain = name == function.symbol || name.as_str().contains(CLOSURE_MARK);
    if is_plain { name.as_str() } else { name.stem() }
}

/// The opcodes that make a function's rows, each of which says where a stretch of one line starts.
fn sequence<'a>(
    function: &Function,
    placed: &Placed,
    sources: &'a Sources,
    files: &mut Files<'a>,
) -> Vec<u8> {
    let mut rows = Vec::from_iter(Line::at(function.pos, sources).map(|line| (0, line)));
    for (position, block) in function.blocks.iter().enumerate() {
        // A debugger does not stop where a jump leads into the middle of a row.
        let mut current = rows.last().filter(|_| position == 0).map(|row| row.1);
        for (done, inst) in block.insts.iter().enumerate() {
            if let Some(line) = Line::at(inst.pos, sources)
                && current.replace(line) != Some(line)
            {
                rows.push((placed.offset(position, done), line));
            }
        }
    }

    let mut out = Vec::new();
    let (mut reached, mut file, mut number) = (0, 1, 1);
    for (offset, line) in rows {
        if files.number(line) != file {
            file = files.number(line);
            out.push(SET_FILE);
            push_unsigned(&mut out, file as u64);
        }
        out.push(ADVANCE_OFFSET);
        push_unsigned(&mut out, offset - reached);
        out.push(ADVANCE_LINE);
        push_signed(&mut out, line.number as i64 - number);
        out.push(ADD_ROW);
        (reached, number) = (offset, line.number as i64);
    }
    out.push(ADVANCE_OFFSET);
    push_unsigned(&mut out, placed.size - reached);
    out.extend(END_SEQUENCE);
    out
}
