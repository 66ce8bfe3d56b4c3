//! Coalescing: merges the two variables of a move, so that they get one register and the move
//! disappears. The most frequent moves go first.
//!
//! This is aggressive coalescing: any two variables that do not interfere are merged, even if that
//! makes the graph harder to colour. A group that then gets no register is taken apart again (Park
//! and Moon, "Optimistic Register Coalescing", 2004).

use rustc_hash::FxHashSet;

use super::graph::{End, Graph, Vertex};
use crate::lang::x86::allocation::Node;

/// The variables in groups, each of which can share one register.
pub struct Groups {
    /// The group of each variable.
    pub group_of: Vec<Node>,
    /// The graph with one node for each group.
    pub graph: Graph,
}

impl Groups {
    /// Coalesces the moves whose two ends `may_join`.
    pub fn new(graph: &Graph, may_join: impl Fn(Node, Node) -> bool) -> Groups {
        let mut group_of = leaders(graph, may_join);
        let mut numbers = vec![None; group_of.len()];
        let mut nodes = Vec::new();
        for group in &mut group_of {
            *group = *numbers[*group].get_or_insert_with(|| {
                nodes.push(Vertex::default());
                nodes.len() - 1
            });
        }

        for (node, (member, &own)) in graph.nodes.iter().zip(&group_of).enumerate() {
            let group = &mut nodes[own];
            group.weight += member.weight;
            group.forbidden |= member.forbidden;
            // Each edge is taken from one of its ends.
            let earlier = member.neighbours().take_while(|&other| other < node);
            group.neighbours.extend(earlier.map(|other| group_of[other] as u32));
            for &(end, frequency) in &member.moves {
                match end {
                    // The move disappears, so it costs nothing even if the group is spilled.
                    End::Node(node) if group_of[node] == own => group.weight -= frequency,
                    End::Node(node) => group.moves.push((End::Node(group_of[node]), frequency)),
                    End::Reg(_) => group.moves.push((end, frequency)),
                }
            }
        }
        let mut graph = Graph { nodes };
        graph.complete_edges();
        Groups { group_of, graph }
    }
}

/// For each variable, the leader of its group: the one member that represents it.
pub fn leaders(graph: &Graph, may_join: impl Fn(Node, Node) -> bool) -> Vec<Node> {
    let mut moves = Vec::new();
    for (node, vertex) in graph.nodes.iter().enumerate() {
        moves.extend(vertex.moves.iter().filter_map(|&(end, frequency)| match end {
            End::Node(other) if other < node && may_join(other, node) => {
                Some((frequency, other, node))
            }
            _ => None,
        }));
    }
    moves.sort_by(|a, b| b.0.total_cmp(&a.0));

    let count = graph.nodes.len();
    let mut leaders: Vec<Node> = (0..count).collect();
    // The members of each group form a circular list. Swapping two links joins two lists.
    let mut next = leaders.clone();
    // For each leader, the steps that it takes to visit its group's members and their neighbours.
    let mut sizes: Vec<usize> = graph.nodes.iter().map(|it| 1 + it.neighbours.len()).collect();
    let mut interfering = FxHashSet::default();

    for (_, first, second) in moves {
        // Only the smaller group is ever visited, so the total time is not quadratic.
        let mut pair = [leaders[first], leaders[second]];
        pair.sort_by_key(|&leader| sizes[leader]);
        let [small, large] = pair;
        if small == large || interfering.contains(&pair) {
            continue;
        }
        let members = || {
            let following = |&member: &Node| Some(next[member]).filter(|&it| it != small);
            std::iter::successors(Some(small), following)
        };
        let mut neighbours = members().flat_map(|member| graph.nodes[member].neighbours());
        if neighbours.any(|node| leaders[node] == large) {
            interfering.insert(pair);
            continue;
        }
        drop(neighbours);
        members().for_each(|member| leaders[member] = large);
        next.swap(small, large);
        sizes[large] += sizes[small];
    }
    leaders
}
