//! Writes the unwind tables of Windows, and the check that guards the tables of both systems.
//!
//! nasm has no directives for such tables, and takes as long over a label as over an instruction. So
//! the offsets in them come from sic's own encoder, and a function costs one line. `assemble` checks
//! that nasm agrees with that encoder. For those who run nasm themselves, the text checks the total.

use std::fmt::{Result, Write};

use indexmap::IndexSet;

use super::Writer;
use crate::lang::toolchain::encoding::Placed;
use crate::lang::toolchain::{SIZE_WARNING, xdata};

pub(super) const HEADING: &str =
    "; Unwind tables, for debuggers. They count the bytes of the code above.";

impl Writer<'_> {
    /// On Windows, `.pdata` lists the regions of code, and `.xdata` holds their prologues.
    pub(super) fn pdata(&mut self, functions: &[Placed]) -> Result {
        const BASE: &str = " wrt ..imagebase";
        let mut infos: IndexSet<Vec<u8>> = IndexSet::new();
        for function in functions {
            let (symbol, regions) = (function.fragment.symbol, xdata::regions(function));
            for (position, region) in regions.iter().enumerate() {
                let Some(info) = region.info() else { continue };
                if infos.is_empty() {
                    writeln!(self.out, "{HEADING}\nsection .pdata rdata align=4")?;
                }
                write!(self.out, "    dd ${symbol}+{}{BASE}, ", region.start)?;
                match regions.get(position + 1) {
                    Some(next) => write!(self.out, "${symbol}+{}", next.start)?,
                    None => write!(self.out, "${symbol}.@")?,
                }
                writeln!(self.out, "{BASE}, ..@unwind.{}{BASE}", infos.insert_full(info).0)?;
            }
        }
        if !infos.is_empty() {
            self.out += "section .xdata rdata align=4\n";
        }
        for (number, info) in infos.iter().enumerate() {
            self.binary_line(&format!("..@unwind.{number}: db "), info)?;
        }
        Ok(())
    }

    /// Ends the code with a warning for when it is not as long as the tables take it to be.
    pub(super) fn check_size(&mut self, bytes: usize) -> Result {
        // `$$` is the start of the section.
        writeln!(self.out, "%if $ - $$ != {bytes}\n{SIZE_WARNING}\n%endif\n")
    }
}
