//! Makes a private global read-only if nothing can write it.
//!
//!     data size = i32 100    =>    const size = i32 100
//!
//! This is an escape analysis of globals. Nothing can write one if no function stores through its
//! address or lets the address escape, and no other datum holds the address.

use rustc_hash::FxHashSet;

use crate::framework::{Context, Module};
use crate::lang::runtime;
use crate::lang::tac::{Attribute, Datum, Expr, Inst, InstKind, Item, PointsTo, Root, Ssa, Usage};

pub fn mark(module: &mut Module<Ssa>, cx: &Context) {
    // Zeros take no room in the file for as long as they are writable.
    let is_filled = |datum: &Datum| datum.items.iter().any(|it| !matches!(it, Item::Zeros { .. }));
    let candidates =
        module.globals.data.iter().filter(|it| it.writable && !it.exported && is_filled(it));
    let mut unwritten: FxHashSet<Root> = candidates.map(|it| Root::Symbol(it.symbol)).collect();
    let externs = runtime::extern_attributes(&module.globals, cx.settings.target);
    let used = module.globals.symbols_with(Attribute::Used);
    for symbol in module.globals.held_symbols().chain(used) {
        unwritten.remove(&Root::Symbol(symbol));
    }
    for function in &module.functions {
        let mut symbols = function.insts().filter_map(Inst::symbol);
        if symbols.any(|symbol| unwritten.contains(&Root::Symbol(symbol))) {
            let points_to = PointsTo::new(function, &function.cfg(), &externs);
            for root in function.insts().filter_map(|inst| possibly_written(inst, &points_to)) {
                unwritten.remove(&root);
            }
        }
    }
    cx.count("data made read-only", unwritten.len());
    for datum in &mut module.globals.data {
        datum.writable &= !unwritten.contains(&Root::Symbol(datum.symbol));
    }
}

/// The object that `inst` writes, or whose address it takes for a use that cannot be followed.
fn possibly_written(inst: &Inst, points_to: &PointsTo) -> Option<Root> {
    match inst.kind {
        InstKind::Store { address: dest, .. }
        | InstKind::CopyBytes { dest, .. }
        | InstKind::ZeroBytes { dest, .. } => points_to.root(dest),
        InstKind::Assign { value: Expr::Outside { symbol }, .. } => Some(Root::Symbol(symbol)),
        _ => {
            inst.symbol().map(Root::Symbol).filter(|&root| points_to.usage(root) == Usage::Escapes)
        }
    }
}
