//! Writes data, each piece in the section that suits it.

use std::fmt::{Result, Write};

use super::Writer;
use crate::framework::{Os, Target};
use crate::lang::tac::{Datum, Item};
use crate::lang::toolchain::SectionKind::{self, Code, Constant, Relocated, Writable, Zeroed};
use crate::lang::toolchain::{NamedSection, SectionType};
use crate::lang::x86::{FLOAT_BYTES, Size};

const TEXT_BYTES_PER_LINE: usize = 64;

/// A section's name and attributes.
fn heading(kind: SectionKind, target: Target) -> &'static str {
    let [linux, windows] = match kind {
        Constant => [".rodata progbits alloc noexec nowrite", ".rdata rdata"],
        // The loader relocates the addresses, and only then makes these pages read-only.
        Relocated => [".data.rel.ro progbits alloc noexec write", ".rdata$r rdata"],
        Writable => [".data progbits alloc noexec write", ".data data"],
        // Zeros take no room in the file.
        Zeroed => [".bss nobits alloc noexec write", ".bss bss"],
        _ => unreachable!("no datum is of another kind"),
    };
    if target.os == Os::Linux { linux } else { windows }
}

impl Writer<'_> {
    pub(super) fn data(&mut self, data: &[&Datum]) -> Result {
        for kind in [Constant, Relocated, Writable, Zeroed] {
            let data: Vec<&Datum> =
                data.iter().copied().filter(|datum| SectionKind::of(datum) == kind).collect();
            let (end, least_align) = match kind {
                Constant if self.literals.float_bytes() > 0 => {
                    (self.literals.float_bytes(), FLOAT_BYTES as u32)
                }
                Relocated => (self.literals.table_bytes(), 8),
                _ => (0, 8),
            };
            if data.is_empty() && end == 0 {
                continue;
            }
            let align = data.iter().map(|datum| datum.align).fold(least_align, u32::max);
            writeln!(self.out, "section {} align={align}", heading(kind, self.target))?;
            match kind {
                Constant => self.literals.write_floats(&mut self.out)?,
                Relocated => self.literals.write_tables(&mut self.out)?,
                _ => {}
            }
            self.data_from(end, &data, kind)?;
        }
        Ok(())
    }

    /// Opens a section that the program has named.
    pub(super) fn open_named(&mut self, section: &NamedSection) -> Result {
        let &NamedSection { name, kind, align, .. } = section;
        let [access, windows] = match kind {
            Code => ["exec nowrite", "code"],
            Constant => ["noexec nowrite", "rdata"],
            Zeroed => ["noexec write", "bss"],
            _ => ["noexec write", "data"],
        };
        if self.target.os == Os::Windows {
            return writeln!(self.out, "section {name} {windows} align={align}");
        }
        let special = SectionType::of(name.as_str());
        let contents = match special {
            _ if kind == Zeroed => "nobits",
            SectionType::Constructors => "init_array",
            SectionType::Destructors => "fini_array",
            SectionType::Note => "note",
            SectionType::Plain | SectionType::ThreadLocal => "progbits",
        };
        let tls = if special == SectionType::ThreadLocal { " tls" } else { "" };
        writeln!(self.out, "section {name} {contents} alloc {access}{tls} align={align}")
    }

    /// Writes the rest of a section that has `end` bytes so far.
    pub(super) fn data_from(
        &mut self,
        mut end: usize,
        data: &[&Datum],
        kind: SectionKind,
    ) -> Result {
        for datum in data {
            // The `align` macro would do, but it is slow.
            let start = end.next_multiple_of(datum.align as usize);
            self.zeros(start - end, kind)?;
            self.datum(datum, kind)?;
            end = start + datum.bytes();
        }
        self.out.write_char('\n')
    }

    fn datum(&mut self, datum: &Datum, section: SectionKind) -> Result {
        let bytes = datum.bytes();
        if datum.exported {
            self.declare(datum.symbol, true, "data", &bytes)?;
        }
        self.define(datum.symbol, "data", &bytes)?;
        if section == Zeroed {
            return self.zeros(bytes, section);
        }
        datum.items.iter().try_for_each(|item| self.item(item, section))
    }

    fn item(&mut self, item: &Item, section: SectionKind) -> Result {
        match *item {
            Item::Text { ref text } => self.bytes(text.as_bytes()),
            Item::Bytes { ref bytes } => self.bytes(bytes),
            Item::Int { cell, value } => {
                let size = Size::from(cell).integer();
                // `db`, `dw`, `dd` and `dq` are named after the sizes.
                writeln!(self.out, "    d{} {}", &size.keyword()[..1], size.wrap(value))
            }
            Item::Address { symbol, offset } => {
                self.out += "    dq ";
                self.reference(symbol)?;
                if offset != 0 {
                    write!(self.out, "{offset:+}")?;
                }
                self.out.write_char('\n')
            }
            Item::Zeros { count } => self.zeros(count as usize, section),
        }
    }

    fn bytes(&mut self, bytes: &[u8]) -> Result {
        bytes.chunks(TEXT_BYTES_PER_LINE).try_for_each(|line| self.text(line))
    }

    fn zeros(&mut self, count: usize, section: SectionKind) -> Result {
        match count {
            0 => Ok(()),
            _ if section == Zeroed => writeln!(self.out, "    resb {count}"),
            _ => writeln!(self.out, "    times {count} db 0"),
        }
    }
}
