//! Lays out data, each piece in the section that suits it.

use super::{ObjectBuilder, symbols};
use crate::lang::tac::{Datum, Item};
use crate::lang::toolchain::{Section, SectionKind, Target};

impl ObjectBuilder {
    pub(super) fn add_datum(&mut self, datum: &Datum, position: usize) {
        let section = &mut self.code.sections[position];
        let offset = section.align_to(datum.align.into());
        match section.kind {
            SectionKind::Zeroed => section.skip(datum.bytes() as u64),
            _ => datum.items.iter().for_each(|item| add_item(section, item)),
        }
        let end = section.size();
        self.define(datum.symbol, datum.exported, position, offset..end);
    }

    /// Makes the addresses in data refer to sections, for the symbols that are sure to mean this
    /// file's own definitions. The tables for unwinders and debuggers always describe those.
    pub(super) fn resolve_data(&mut self) {
        for section in &mut self.code.sections {
            let describes = section.kind == SectionKind::Unwind || !section.kind.is_loaded();
            for relocation in &mut section.relocations {
                let Target::Symbol(symbol) = relocation.target else { continue };
                match self.places.get(&symbol) {
                    Some((position, bytes))
                        if describes || !self.bindings.get(symbol).is_left_to_linker() =>
                    {
                        relocation.target = Target::Section(*position);
                        relocation.addend = relocation.addend.wrapping_add_unsigned(bytes.start);
                    }
                    _ => relocation.target = symbols::target(symbol, &self.bindings),
                }
            }
        }
    }
}

fn add_item(section: &mut Section, item: &Item) {
    match *item {
        Item::Text { ref text } => section.bytes.extend(text.as_bytes()),
        Item::Bytes { ref bytes } => section.bytes.extend(bytes),
        Item::Int { cell, value } => section.bytes.extend(&value.to_le_bytes()[..cell.bytes()]),
        Item::Address { symbol, offset } => section.add_address(Target::Symbol(symbol), offset),
        Item::Zeros { count } => section.skip(count.into()),
    }
}
