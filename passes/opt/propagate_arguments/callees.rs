//! Devirtualisation: turns an indirect call into a direct one where the function's address is
//! known.
//!
//!     p = &square       =>    p = &square
//!     y = call *p(x)          y = call square(x)
//!
//! A closure's call takes this form once `number-values` has forwarded the closure's code from the
//! store that made it to the load that calls it. The direct call can then be inlined. A call that
//! does not fit the function's signature is left alone.

use rustc_hash::FxHashMap;

use crate::framework::{Context, Module, Symbol};
use crate::lang::tac::{Callee, Definitions, InstKind, Passing, Ssa};

pub fn make_direct(module: &mut Module<Ssa>, cx: &Context) {
    let signatures: FxHashMap<Symbol, _> =
        module.functions.iter().map(|function| (function.symbol, function.signature())).collect();
    for Ssa(function) in &mut module.functions {
        let definitions = Definitions::new(function);
        for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            if let InstKind::Call { result, callee, args, passing, .. } = &mut inst.kind
                && let Callee::Indirect { address } = *callee
                && let Some(symbol) = definitions.symbol(address)
                && let Some(signature) = signatures.get(&symbol)
                && signature.admits(*result, args, Passing::of(passing)).is_ok()
            {
                *callee = Callee::Direct { symbol };
                cx.count("calls made direct", 1);
            }
        }
    }
}
