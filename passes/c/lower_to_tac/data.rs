//! Static variables, as the bytes and addresses that they start with.

use super::long_double;
use super::provenance::has_address_as_integer;
use super::symbols::{Symbols, string_items};
use super::types::{alignment, bytes, memory_type};
use crate::lang::c::Layouts;
use crate::lang::c::low::{Bits, ExprKind, Global, Init, Linkage, Piece};
use crate::lang::tac::{Datum, Item, MemoryType, ModuleBuilder};

/// Adds the data of `global`, if it is a variable that this file defines.
pub fn define(
    global: &Global,
    layouts: &Layouts,
    symbols: &mut Symbols,
    module: &mut ModuleBuilder,
) {
    let &Global { symbol, ty, linkage, align, .. } = global;
    if linkage == Linkage::Imported || ty.as_function().is_some() {
        return;
    }
    let mut image = Image { items: Vec::new(), length: 0 };
    for Init::Pieces { pieces } in global.init.as_slice() {
        pieces.iter().for_each(|piece| image.put(piece, symbols, module));
    }
    // A variable that is all zeros then takes no room in the file.
    image.pad_to(bytes(ty, layouts).into());
    module.define(Datum {
        symbol,
        // Another file would not hide an address that a load from constant data is folded to.
        writable: !is_constant(global) || has_address_as_integer(global),
        items: image.items,
        exported: linkage == Linkage::Exported,
        align: alignment(ty, align, layouts),
    });
}

/// Whether a variable keeps the value that this file gives it.
pub fn is_fixed(global: &Global) -> bool {
    let is_replaceable = global.linking.weak || global.linking.common == Some(true);
    global.linkage != Linkage::Imported && !is_replaceable && is_constant(global)
}

fn is_constant(global: &Global) -> bool {
    let qualifiers = global.ty.qualifiers();
    qualifiers.constant && !qualifiers.volatile
}

struct Image {
    items: Vec<Item>,
    length: u64,
}

impl Image {
    fn put(
        &mut self,
        Piece { spot, value }: &Piece,
        symbols: &mut Symbols,
        module: &mut ModuleBuilder,
    ) {
        let cell = memory_type(value.ty);
        let items = match (&value.kind, spot.bits) {
            (ExprKind::Int { value: 0 } | ExprKind::Float { bits: 0 }, _) => return,
            (&ExprKind::Int { value }, Some(bits)) => {
                return self.put_bits(spot.offset, bits, value);
            }
            (&ExprKind::Int { value }, None) => {
                vec![Item::Int { cell, value: cell.extend(value as u64) }]
            }
            (&ExprKind::Float { bits }, _) => {
                vec![Item::Int { cell, value: cell.ty().float_bits(f64::from_bits(bits)) }]
            }
            (&ExprKind::LongFloat { significand, top }, _) => {
                string_items(long_double::image(significand, top).to_vec())
            }
            (ExprKind::Str { value }, _) => string_items(value.to_vec()),
            (ExprKind::Address { base, offset }, _) => {
                let symbol = match base.kind {
                    ExprKind::Var { name } => symbols.by_name[&name].symbol,
                    ExprKind::Str { value } => symbols.string(value, module),
                    _ => unreachable!("an address is of a global or a string"),
                };
                vec![Item::Address { symbol, offset: *offset }]
            }
            _ => unreachable!("a global starts from constants"),
        };
        self.pad_to(spot.offset);
        items.into_iter().for_each(|item| self.push(item));
    }

    /// Bit-fields are put byte by byte, since the first byte may hold the end of the one before.
    fn put_bits(&mut self, offset: u64, bits: Bits, value: i64) {
        let placed = (value as u128 & ((1 << bits.width) - 1)) << bits.shift;
        self.pad_to(offset);
        for index in 0..bits.bytes() {
            let byte = i64::from((placed >> (8 * index)) as u8);
            match self.items.last_mut() {
                Some(Item::Int { value, .. }) if offset + u64::from(index) < self.length => {
                    *value |= byte
                }
                _ => self.push(Item::Int { cell: MemoryType::U8, value: byte }),
            }
        }
    }

    fn pad_to(&mut self, offset: u64) {
        if offset > self.length {
            self.push(Item::Zeros { count: (offset - self.length) as u32 });
        }
    }

    fn push(&mut self, item: Item) {
        self.length += item.bytes() as u64;
        match (self.items.last_mut(), item) {
            (Some(Item::Zeros { count }), Item::Zeros { count: more }) => *count += more,
            (_, item) => self.items.push(item),
        }
    }
}
