//! Finds the calls that never return or seldom run, and shows that in their callers' control flow.
//!
//!     fn fail():  call exit(1); unreachable
//!
//!         if p == 0 goto bad else good            if p == 0 goto bad else good
//!     bad:                                 =>   bad:
//!         call fail()                             call fail()
//!         goto good                               unreachable
//!
//! A function with no `return` never returns, so a call of it ends its block. Then no value is live
//! across the call, `good` knows that `p` is not 0, and branch prediction expects the branch to go
//! there. Callees are visited first, so a function that ends in such a call is found too.
//!
//! A block that calls a function with the attribute `Cold` gets the label `unlikely`, and so does
//! that function's entry. GCC calls these noreturn discovery and the cold-function heuristic.

use rustc_hash::FxHashSet;

use crate::analysis::Component;
use crate::framework::{Module, Symbol};
use crate::lang::tac::{Attribute, Block, Function, Inst, Label, Ssa, Terminator};

/// Visits the `components` of the call graph, which are in bottom-up order.
pub fn mark(module: &mut Module<Ssa>, components: &[Component]) {
    let opaque = module.globals.symbols_with(Attribute::NoIpa);
    let cold = module.globals.symbols_with(Attribute::Cold);
    let mut never_return = FxHashSet::default();
    for &node in components.iter().flat_map(|it| &it.nodes) {
        let Ssa(function) = &mut module.functions[node];
        end_blocks_at(&never_return, function);
        if !cold.is_empty() {
            label_cold_blocks(&cold, function);
        }
        let returns = |block: &Block| matches!(block.end, Terminator::Return { .. });
        if !function.blocks.iter().any(returns) && !opaque.contains(&function.symbol) {
            never_return.insert(function.symbol);
        }
    }
}

fn calls_one_of(callees: &FxHashSet<Symbol>, inst: &Inst) -> bool {
    inst.callee().is_some_and(|callee| callees.contains(&callee))
}

/// Removes what follows a call of one of `never_return`.
fn end_blocks_at(never_return: &FxHashSet<Symbol>, function: &mut Function) {
    let mut has_dead_ends = false;
    for block in &mut function.blocks {
        let is_last = |inst: &Inst| calls_one_of(never_return, inst) && !inst.is_tail_call();
        if let Some(position) = block.insts.iter().position(is_last) {
            block.insts.truncate(position + 1);
            (block.end, has_dead_ends) = (Terminator::Unreachable {}, true);
        }
    }
    if has_dead_ends {
        function.remove_unreachable_blocks();
    }
}

fn label_cold_blocks(cold: &FxHashSet<Symbol>, function: &mut Function) {
    let mut new_labels = function.labels.table(None);
    for (position, block) in function.blocks.iter().enumerate() {
        // A function is not cold merely because it starts by calling one that is.
        let is_cold = match position {
            0 => cold.contains(&function.symbol),
            _ => block.insts.iter().any(|inst| calls_one_of(cold, inst)),
        };
        if is_cold && !block.label.is_unlikely() {
            new_labels[block.label] = Some(function.labels.fresh(Label::unlikely()));
        }
    }
    for block in &mut function.blocks {
        block.rename_labels(|label| new_labels[label].unwrap_or(label));
    }
}
