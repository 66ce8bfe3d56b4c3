//! A graph of which named things use which: a call graph, or constants that are defined by others.
//!
//! Its strongly connected components give an order in which each thing comes after all that it
//! uses, and they show the cycles. If `main` calls `even`, and `even` and `odd` call each other,
//! the components are `{even, odd}` and then `{main}`.

use petgraph::Direction::Incoming;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use crate::framework::Symbol;

/// A directed graph, with an edge from each user to what it uses. Nodes are numbered from 0.
#[derive(Clone)]
pub struct DependencyGraph {
    graph: DiGraph<(), ()>,
    nodes: FxHashMap<Symbol, usize>,
}

/// A strongly connected component: a largest set of nodes that can all reach each other.
pub struct Component {
    /// Its nodes, of which there is at least one.
    pub nodes: Vec<usize>,
    /// Whether they lie on a cycle. A single node does only if it has an edge to itself.
    pub is_cycle: bool,
}

impl DependencyGraph {
    /// A graph with no edges, whose nodes are `symbols` in their order.
    pub fn new(symbols: impl Iterator<Item = Symbol>) -> DependencyGraph {
        let mut graph = DiGraph::new();
        let nodes = symbols.map(|symbol| (symbol, graph.add_node(()).index())).collect();
        DependencyGraph { graph, nodes }
    }

    /// The node that has this name.
    pub fn node(&self, symbol: Symbol) -> Option<usize> {
        self.nodes.get(&symbol).copied()
    }

    /// Adds a node that has no name.
    pub fn add_node(&mut self) -> usize {
        self.graph.add_node(()).index()
    }

    /// Adds an edge, even if the two nodes have one already.
    pub fn add_edge(&mut self, user: usize, used: usize) {
        self.graph.add_edge(NodeIndex::new(user), NodeIndex::new(used), ());
    }

    /// Adds an edge to the node named `used`, if there is such a node.
    pub fn add_use(&mut self, user: usize, used: Symbol) {
        if let Some(used) = self.node(used) {
            self.add_edge(user, used);
        }
    }

    /// How many edges lead to `node`.
    pub fn in_degree(&self, node: usize) -> usize {
        self.graph.neighbors_directed(NodeIndex::new(node), Incoming).count()
    }

    /// The strongly connected components, each after all those that it uses.
    pub fn components(&self) -> Vec<Component> {
        let component = |nodes: Vec<NodeIndex>| Component {
            is_cycle: nodes.len() > 1 || self.graph.contains_edge(nodes[0], nodes[0]),
            nodes: nodes.into_iter().map(NodeIndex::index).collect(),
        };
        // Unlike its Tarjan, petgraph's Kosaraju needs no deep stack for a deep graph.
        kosaraju_scc(&self.graph).into_iter().map(component).collect()
    }

    /// For each node, whether it is one of `roots` or some path leads to it from one.
    pub fn reachable_from(&self, roots: Vec<usize>) -> Vec<bool> {
        let mut is_reached = vec![false; self.graph.node_count()];
        let mut worklist = roots;
        while let Some(node) = worklist.pop() {
            if !is_reached[node] {
                is_reached[node] = true;
                worklist.extend(self.graph.neighbors(NodeIndex::new(node)).map(NodeIndex::index));
            }
        }
        is_reached
    }
}

#[cfg(test)]
mod tests {
    use super::{DependencyGraph, Symbol};

    #[test]
    fn a_component_comes_after_those_that_it_uses() {
        let mut graph = DependencyGraph::new(["main", "even", "odd"].into_iter().map(Symbol::new));
        for (user, used) in [(0, "even"), (1, "odd"), (2, "even"), (2, "puts")] {
            graph.add_use(user, Symbol::new(used));
        }
        let components = graph.components();
        let shapes: Vec<_> = components.iter().map(|it| (it.nodes.len(), it.is_cycle)).collect();
        assert_eq!(shapes, [(2, true), (1, false)]);
        assert_eq!(graph.reachable_from(vec![2]), [false, true, true]);
    }
}
