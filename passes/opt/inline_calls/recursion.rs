//! Finds the functions that may be called again before they return.
//!
//! The call graph gets one more node, for unknown code. An indirect call leads there, and so does a
//! call of an extern without the attribute `Leaf`. From there, edges lead to each function that is
//! exported or has its address taken. A function may recurse if it lies on a cycle.

use rustc_hash::FxHashSet;

use crate::analysis::DependencyGraph;
use crate::framework::{Context, Module, Symbol};
use crate::lang::runtime;
use crate::lang::tac::{Attribute, Callee, Inst, InstKind, Ssa};

/// The answer for each function, given the module's call graph.
pub fn may_recurse(module: &Module<Ssa>, call_graph: &DependencyGraph, cx: &Context) -> Vec<bool> {
    let Module { globals, functions } = module;
    let externs = runtime::extern_attributes(globals, cx.settings.target);
    let taken = functions.iter().flat_map(|it| it.insts()).filter_map(Inst::symbol);
    let address_taken: FxHashSet<Symbol> = taken.chain(globals.held_symbols()).collect();
    let calls_unknown_code = |inst: &Inst| match inst.kind {
        InstKind::Call { callee: Callee::Direct { symbol }, .. } => {
            call_graph.node(symbol).is_none() && !externs.has(symbol, Attribute::Leaf)
        }
        InstKind::Call { callee: Callee::Indirect { .. }, .. } => true,
        _ => false,
    };
    let entry = runtime::entry(globals, functions.iter().map(|it| it.symbol)).ok();

    let mut graph = call_graph.clone();
    let unknown_code = graph.add_node();
    for (node, function) in functions.iter().enumerate() {
        if function.insts().any(calls_unknown_code) {
            graph.add_edge(node, unknown_code);
        }
        let is_entry = Some(node) == entry;
        if (function.exported && !is_entry) || address_taken.contains(&function.symbol) {
            graph.add_edge(unknown_code, node);
        }
    }
    let mut answers = vec![false; functions.len() + 1];
    for component in graph.components() {
        for node in component.nodes {
            answers[node] = component.is_cycle;
        }
    }
    answers
}
