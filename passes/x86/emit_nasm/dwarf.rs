//! Writes DWARF's sections as data: the unwind tables of Linux, and what `-g` asks for.
//!
//! nasm has no directives for unwind tables, and the line table that it makes from `%line` names no
//! functions and loses line 1. So sic makes the same sections as it does for `encode`, and this
//! file only spells out their bytes and relocations.

use std::fmt::{Result, Write};

use super::Writer;
use super::unwind::HEADING;
use crate::lang::toolchain::encoding::Placed;
use crate::lang::toolchain::{RelocationKind, Section, SectionKind, Target, dwarf};

/// An FDE opens with its length and the distance back to the CIE, of 4 bytes each. Its function's
/// address and size follow, of 4 bytes each too.
const ADDRESS_IN_FDE: usize = 8;
const RULES_IN_FDE: usize = 16;

const BYTES_PER_LINE: usize = 256;

impl Writer<'_> {
    /// Each function's FDE takes one line, and leaves the size of the function to nasm. If someone
    /// edits a function, the FDEs of the others stay right.
    pub(super) fn eh_frame(&mut self, functions: &[Placed]) -> Result {
        let Section { bytes, relocations, align, .. } = dwarf::eh_frame(functions);
        writeln!(self.out, "{HEADING}")?;
        writeln!(self.out, "section .eh_frame progbits alloc noexec nowrite align={align}")?;
        let word = |at: usize| u32::from_le_bytes([0, 1, 2, 3].map(|byte| bytes[at + byte]));
        if let Some(first) = relocations.first() {
            self.binary_line("    db ", &bytes[..first.offset as usize - ADDRESS_IN_FDE])?;
        }
        for (function, address) in functions.iter().zip(&relocations) {
            let (symbol, start) =
                (function.fragment.symbol, address.offset as usize - ADDRESS_IN_FDE);
            let (length, back) = (word(start), word(start + 4));
            write!(self.out, "    dd {length}, {back}, ")?;
            // `$` is the start of the line.
            write!(self.out, "${symbol}-$-{ADDRESS_IN_FDE}, ${symbol}.@-${symbol}")?;
            self.binary_line(", ", &bytes[start + RULES_IN_FDE..start + 4 + length as usize])?;
        }
        self.out.write_char('\n')
    }

    /// Writes a section's bytes, with a line of its own for each relocation.
    pub(super) fn debug_section(&mut self, section: &Section) -> Result {
        writeln!(
            self.out,
            "section {} progbits noalloc noexec nowrite align=1",
            section.kind.name()
        )?;
        writeln!(self.out, "..@{}:", section.kind.name())?;
        let mut written = 0;
        for relocation in &section.relocations {
            self.binary_lines(&section.bytes[written..relocation.offset as usize])?;
            let is_wide = relocation.kind == RelocationKind::Absolute;
            self.out += if is_wide { "    dq " } else { "    dd " };
            match relocation.target {
                Target::Section(kind) => write!(self.out, "..@{}", SectionKind::ALL[kind].name())?,
                Target::Symbol(symbol) | Target::Optional(symbol) => self.symbol(symbol)?,
            }
            if relocation.addend != 0 {
                write!(self.out, "{:+}", relocation.addend)?;
            }
            self.out += "\n";
            written = (relocation.offset + relocation.kind.bytes()) as usize;
        }
        self.binary_lines(&section.bytes[written..])?;
        self.out.write_char('\n')
    }

    fn binary_lines(&mut self, bytes: &[u8]) -> Result {
        bytes.chunks(BYTES_PER_LINE).try_for_each(|line| self.binary_line("    db ", line))
    }
}
