//! Finds the functions that may be called again before they return.
//!
//! The call graph gets one more node, for code that cannot be seen. A call through a pointer or to
//! another file leads there, and from there to each function that is exported or has its address
//! taken. A function may recurse if it lies on a cycle.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashSet;

use crate::framework::{Module, Symbol, Target};
use crate::lang::runtime::{self, library};
use crate::lang::tac::{Callee, Inst, InstKind, Ssa};

/// The answer for each function, given a graph of the direct calls with a node for each.
pub fn may_recurse(
    module: &Module<Ssa>,
    direct_calls: &DiGraph<(), ()>,
    target: Target,
) -> Vec<bool> {
    let Module { globals, functions } = module;
    // No function of the runtime calls the program, nor does any of the modelled library.
    let calls_back = |it: &Symbol| {
        runtime::service(it.as_str()).is_none() && !library::has_function(it.as_str(), target)
    };
    let foreign: FxHashSet<Symbol> =
        globals.externs.iter().map(|it| it.symbol).filter(calls_back).collect();
    let taken = functions.iter().flat_map(|it| it.insts()).filter_map(Inst::symbol);
    let addressed: FxHashSet<Symbol> = taken.chain(globals.held_symbols()).collect();
    let leaves = |inst: &Inst| match inst.kind {
        InstKind::Call { callee: Callee::Direct { symbol }, .. } => foreign.contains(&symbol),
        InstKind::Call { callee: Callee::Indirect { .. }, .. } => true,
        _ => false,
    };

    let entry = runtime::entry(globals, functions.iter().map(|it| it.symbol)).ok();
    let mut graph = direct_calls.clone();
    let unseen = graph.add_node(());
    for (node, function) in direct_calls.node_indices().zip(functions) {
        if function.insts().any(leaves) {
            graph.add_edge(node, unseen, ());
        }
        let is_entry = Some(node.index()) == entry;
        if (function.exported && !is_entry) || addressed.contains(&function.symbol) {
            graph.add_edge(unseen, node, ());
        }
    }
    let mut answers = vec![false; graph.node_count()];
    for component in kosaraju_scc(&graph) {
        let is_cycle = component.len() > 1 || graph.contains_edge(component[0], component[0]);
        component.into_iter().for_each(|node| answers[node.index()] = is_cycle);
    }
    answers
}
