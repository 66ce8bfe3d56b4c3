//! Dead function elimination: removes the functions, data and declarations that nothing can reach.
//!
//!     fn helper() { return 1 }         =>    export fn main() { return 1 }
//!     export fn main() { return 1 }
//!
//! The search starts at what is exported or has the attribute `Used`, and follows calls and
//! addresses. Inlining leaves much behind, such as the code of a closure whose only call is gone. A
//! part of the runtime that is no longer declared is not linked.

use crate::analysis::DependencyGraph;
use crate::framework::{Context, Error, Module, Pass};
use crate::lang::tac::{Attribute, Ssa};

#[sic::pass(known_as("global DCE", "dead function elimination", "tree shaking"))]
pub struct RemoveUnusedSymbols;

impl Pass for RemoveUnusedSymbols {
    const NAME: &str = "remove-unused-symbols";
    type Input = Module<Ssa>;
    type Output = Module<Ssa>;

    fn run(&self, mut module: Module<Ssa>, cx: &mut Context) -> Result<Module<Ssa>, Error> {
        let graph = reference_graph(&module);
        let Module { globals, functions } = &mut module;

        let mut roots = globals.symbols_with(Attribute::Used);
        roots.extend(functions.iter().filter(|it| it.exported).map(|it| it.symbol));
        roots.extend(globals.data.iter().filter(|it| it.exported).map(|it| it.symbol));
        let is_reached =
            graph.reachable_from(roots.into_iter().filter_map(|it| graph.node(it)).collect());
        let is_used = |symbol| graph.node(symbol).is_some_and(|node| is_reached[node]);

        let before = functions.len() + globals.data.len();
        functions.retain(|function| is_used(function.symbol));
        globals.data.retain(|datum| is_used(datum.symbol));
        cx.count("functions and data removed", before - functions.len() - globals.data.len());
        globals.externs.retain(|function| is_used(function.symbol));
        globals.outside_data.retain(|&symbol| is_used(symbol));
        globals.attributes.retain(|it| is_used(it.symbol));
        Ok(module)
    }
}

/// A graph of all the symbols, with an edge for each call and for each address that is taken.
fn reference_graph(Module { globals, functions }: &Module<Ssa>) -> DependencyGraph {
    let symbols = functions.iter().map(|function| function.symbol).chain(globals.symbols());
    let mut graph = DependencyGraph::new(symbols);
    for (node, function) in functions.iter().enumerate() {
        for used in function.insts().filter_map(|inst| inst.symbol().or(inst.callee())) {
            graph.add_use(node, used);
        }
    }
    for datum in &globals.data {
        let node = graph.node(datum.symbol).expect("every symbol has a node");
        for used in datum.held_symbols() {
            graph.add_use(node, used);
        }
    }
    graph
}
