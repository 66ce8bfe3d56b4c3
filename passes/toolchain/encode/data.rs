//! Lays out data, each piece in the section that suits it.

use super::ObjectBuilder;
use crate::lang::tac::{Datum, Item};
use crate::lang::toolchain::{Section, SectionKind, Target};

impl ObjectBuilder {
    pub(super) fn add_datum(&mut self, datum: &Datum) {
        let kind = SectionKind::of(datum);
        let section = self.section(kind);
        let offset = section.align_to(datum.align.into());
        match kind {
            SectionKind::Zeroed => section.skip(datum.bytes() as u64),
            _ => datum.items.iter().for_each(|item| add_item(section, item)),
        }
        let end = section.size();
        self.define(datum.symbol, datum.exported, kind, offset..end);
    }

    /// Makes the addresses in data refer to sections, for the symbols that this file defines.
    pub(super) fn resolve_data(&mut self) {
        let data = self.code.sections.iter_mut().filter(|it| it.kind != SectionKind::Code);
        for relocation in data.flat_map(|section| &mut section.relocations) {
            if let Target::Symbol(symbol) = relocation.target
                && let Some(&(kind, offset)) = self.places.get(&symbol)
            {
                relocation.target = Target::Section(kind as usize);
                relocation.addend = relocation.addend.wrapping_add_unsigned(offset);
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
