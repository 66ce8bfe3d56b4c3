//! Takes the labels of blocks out of an object's symbols.
//!
//! nasm makes a symbol of every label, and a profiler would take each for a function.

use std::ops::Range;

use object::{Endianness, Object as _, ObjectSection, ObjectSymbol, elf};

use super::{Object, parse};

/// A symbol and a relocation are equally long.
pub(super) const RECORD_BYTES: usize = 24;
pub(super) const SYMBOL_IN_RELOCATION: Range<usize> = 12..16;
const SECTION_HEADER_BYTES: usize = 64;
const SIZE_IN_HEADER: Range<usize> = 32..40;
const LOCALS_IN_HEADER: Range<usize> = 44..48;

impl Object {
    /// Drops each local or undefined symbol with `.@` in its name that no relocation refers to.
    pub fn drop_labels(&mut self) {
        let Some(mut tables) = Tables::of(&self.bytes) else { return };
        let (mut is_kept, Tables { header, symbols, .. }) =
            (std::mem::take(&mut tables.is_kept), &tables);
        let (header, symbols, records) = (*header, *symbols, || tables.relocations());
        let symbol_of = |record: &[u8]| number(&record[SYMBOL_IN_RELOCATION]) as usize;
        records().for_each(|at| is_kept[symbol_of(&self.bytes[at..])] = true);

        let (mut new_indices, mut count) = (Vec::with_capacity(is_kept.len()), 0);
        for (index, &is_kept) in is_kept.iter().enumerate() {
            new_indices.push(count as u32);
            if is_kept {
                let [from, to] = [index, count].map(|it| symbols + it * RECORD_BYTES);
                self.bytes.copy_within(from..from + RECORD_BYTES, to);
                count += 1;
            }
        }
        for at in records() {
            let index = new_indices[symbol_of(&self.bytes[at..])];
            self.bytes[at..][SYMBOL_IN_RELOCATION].copy_from_slice(&index.to_le_bytes());
        }
        let header = &mut self.bytes[header..];
        let locals = is_kept.iter().take(number(&header[LOCALS_IN_HEADER]) as usize);
        let locals = locals.filter(|&&is_kept| is_kept).count() as u32;
        header[LOCALS_IN_HEADER].copy_from_slice(&locals.to_le_bytes());
        header[SIZE_IN_HEADER].copy_from_slice(&((count * RECORD_BYTES) as u64).to_le_bytes());
    }
}

/// Where in the file the symbols' section header, the symbols and the relocations lie.
pub(super) struct Tables {
    header: usize,
    pub symbols: usize,
    relocations: Vec<Range<usize>>,
    is_kept: Vec<bool>,
}

impl Tables {
    /// Where each relocation starts.
    pub fn relocations(&self) -> impl Iterator<Item = usize> {
        self.relocations.iter().flat_map(|table| table.clone().step_by(RECORD_BYTES))
    }

    pub fn of(bytes: &[u8]) -> Option<Tables> {
        let file = parse(bytes).ok()?;
        let symbols = file.section_by_name(".symtab")?;
        let headers = file.elf_header().e_shoff.get(Endianness::Little) as usize;
        let relocations = file
            .sections()
            .filter(|it| it.elf_section_header().sh_type.get(Endianness::Little) == elf::SHT_RELA)
            .filter_map(|section| section.file_range())
            .map(|(start, size)| start as usize..(start + size) as usize);
        let mut is_kept = vec![true; symbols.size() as usize / RECORD_BYTES];
        for symbol in file.symbols().filter(|it| it.is_local() || it.is_undefined()) {
            is_kept[symbol.index().0] = !symbol.name().is_ok_and(|name| name.contains(".@"));
        }
        Some(Tables {
            header: headers + symbols.index().0 * SECTION_HEADER_BYTES,
            symbols: symbols.file_range()?.0 as usize,
            relocations: relocations.collect(),
            is_kept,
        })
    }
}

pub(super) fn number(bytes: &[u8]) -> u32 {
    u32::from_le_bytes(bytes.try_into().expect("the field has 4 bytes"))
}
