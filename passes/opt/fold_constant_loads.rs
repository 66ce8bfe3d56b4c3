//! Folds a load from constant data to the value that the data holds.
//!
//!     const table = i32 10, i32 20    =>    const table = i32 10, i32 20
//!     t = load i32 [&table + 4]             t = 20
//!
//! The data must be read-only, or the load marked `fixed`. A private global that nothing can write
//! is made read-only first. That gives the value of `static int size = 100;`, the length of a string
//! literal, the code of a closure that captures nothing, and an entry of a table at a constant
//! index. A load that spans two items of the data stays.

mod read_only;

use rustc_hash::FxHashMap;

use crate::framework::{Context, Error, Module, Symbol};
use crate::lang::tac::{
    Alias, Bindings, Datum, Definitions, Expr, Globals, InstKind, Item, MemoryType, Operand, Ssa,
};

#[sic::pass(known_as("constant load folding", "read-only global detection"))]
pub fn fold_constant_loads(
    mut module: Module<Ssa>,
    cx: &mut Context,
) -> Result<Module<Ssa>, Error> {
    read_only::mark(&mut module, cx);
    let data = Data::new(&module.globals);
    if data.items.is_empty() {
        return Ok(module);
    }
    for Ssa(function) in &mut module.functions {
        let definitions = Definitions::new(function);
        for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            let InstKind::Load { dest, cell, address, alias } = inst.kind else { continue };
            let (base, offset) = definitions.base_and_offset(address);
            if let Some(symbol) = definitions.symbol(base)
                && let Some(value) = data.loaded(symbol, offset, cell, alias)
            {
                inst.kind = InstKind::Assign { dest, ty: cell.ty(), value };
                cx.count("loads folded", 1);
            }
        }
    }
    Ok(module)
}

struct Data<'a> {
    /// Each datum, and the offset at which each of its items ends.
    items: FxHashMap<Symbol, (&'a Datum, Vec<usize>)>,
    bindings: Bindings,
}

impl<'a> Data<'a> {
    fn new(globals: &'a Globals) -> Self {
        let ends = |datum: &Datum| {
            let add = |end: &mut usize, item: &Item| {
                *end += item.bytes();
                Some(*end)
            };
            datum.items.iter().scan(0, add).collect()
        };
        let items = globals.data.iter().map(|datum| (datum.symbol, (datum, ends(datum)))).collect();
        Data { items, bindings: Bindings::of(globals) }
    }

    /// What a load at `offset` in the datum `symbol` gives, if that is certain.
    fn loaded(&self, symbol: Symbol, offset: i64, cell: MemoryType, alias: Alias) -> Option<Expr> {
        let (datum, ends) = self.items.get(&symbol)?;
        if alias == (Alias::Volatile {}) || (datum.writable && alias != Alias::Fixed {}) {
            return None;
        }
        // A constant has no room for a vector whose halves differ.
        if cell == MemoryType::V128 {
            return None;
        }
        let offset = usize::try_from(offset).ok()?;
        let position = ends.partition_point(|&end| end <= offset);
        let (item, end) = (datum.items.get(position)?, ends[position]);
        if offset + cell.bytes() > end {
            return None;
        }
        let start = offset + item.bytes() - end;
        let bytes: &[u8] = match *item {
            Item::Address { symbol, offset: 0 } if cell == MemoryType::I64 => {
                return Some(self.bindings.address(symbol));
            }
            Item::Address { .. } => return None,
            Item::Text { ref text } => text.as_bytes(),
            Item::Bytes { ref bytes } => bytes,
            Item::Int { value, .. } => &value.to_le_bytes(),
            Item::Zeros { .. } => &[],
        };
        let read = bytes.iter().skip(start).take(cell.bytes());
        let bits = read.rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Some(Expr::Copy { operand: Operand::Const(cell.extend(bits)) })
    }
}
