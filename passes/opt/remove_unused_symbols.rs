//! Removes the functions, data and declarations that nothing exported or `Used` can reach.
//!
//! Inlining leaves many, such as the code of a closure whose only call is gone. Without its
//! declaration, a part of the runtime is not linked.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::framework::{Context, Error, Module, Pass, Symbol};
use crate::lang::tac::{Attribute, Ssa};

#[sic::pass]
pub struct RemoveUnusedSymbols;

impl Pass for RemoveUnusedSymbols {
    const NAME: &str = "remove-unused-symbols";
    type Input = Module<Ssa>;
    type Output = Module<Ssa>;

    fn run(&self, mut module: Module<Ssa>, cx: &mut Context) -> Result<Module<Ssa>, Error> {
        let mut mentions: FxHashMap<Symbol, Vec<Symbol>> = FxHashMap::default();
        for function in &module.functions {
            let mentioned = function.insts().filter_map(|inst| inst.symbol().or(inst.callee()));
            mentions.insert(function.symbol, mentioned.collect());
        }
        for datum in &module.globals.data {
            mentions.insert(datum.symbol, datum.held_symbols().collect());
        }

        let exported = module.functions.iter().filter(|function| function.exported);
        let mut pending: Vec<Symbol> = exported.map(|function| function.symbol).collect();
        pending.extend(module.globals.data.iter().filter(|it| it.exported).map(|it| it.symbol));
        pending.extend(module.globals.symbols_with(Attribute::Used));
        let mut used = FxHashSet::default();
        while let Some(symbol) = pending.pop() {
            used.insert(symbol);
            pending.extend(mentions.remove(&symbol).unwrap_or_default());
        }
        cx.count("functions and data removed", mentions.len());

        module.functions.retain(|function| used.contains(&function.symbol));
        module.globals.data.retain(|datum| used.contains(&datum.symbol));
        module.globals.externs.retain(|function| used.contains(&function.symbol));
        module.globals.outside_data.retain(|symbol| used.contains(symbol));
        module.globals.attributes.retain(|it| used.contains(&it.symbol));
        Ok(module)
    }
}
