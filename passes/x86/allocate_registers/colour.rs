//! Colours the interference graph, in the two phases that textbooks call simplify and select.
//!
//! A node with fewer neighbours than it has registers to choose from will get a register whatever
//! its neighbours get. So *simplify* removes such nodes from the graph one by one, and pushes them
//! on a stack. When none is left, it removes the node that is cheapest to spill. *Select* then pops
//! the nodes, and gives each a register that no neighbour has. Only a node that finds none is
//! spilled. This is optimistic colouring (Briggs, Cooper and Torczon, "Improvements to Graph
//! Coloring Register Allocation", 1994).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::coalesce::{Groups, leaders};
use super::graph::{End, Graph};
use crate::lang::x86::allocation::{Assignment, Candidates, Node};
use crate::lang::x86::{Convention, Place, Reg, RegSet};

/// Assigns a register to each candidate, or spills it.
pub fn assign(
    candidates: &Candidates,
    graph: &Graph,
    groups: &Groups,
    usable: RegSet,
    convention: &Convention,
    save_cost: f32,
) -> Assignment {
    let colours = vec![None; groups.graph.nodes.len()];
    let needs_no_save = convention.caller_saved();
    let mut selector = Selector { colours, usable, needs_no_save, save_cost };
    let order = simplify(&groups.graph, usable);
    selector.select(&groups.graph, order.into_iter().rev());

    // Undo the coalescing of each spilled group, since its members may still get a register each.
    selector.colours = groups.group_of.iter().map(|&group| selector.colours[group]).collect();
    let mut spilled: Vec<Node> =
        (0..graph.nodes.len()).filter(|&node| selector.colours[node].is_none()).collect();
    spilled.sort_by(|&a, &b| graph.nodes[b].weight.total_cmp(&graph.nodes[a].weight));
    selector.select(graph, spilled.into_iter());
    selector.spill_memory_copies(graph);

    // Spilled variables that a move joins share one name, and so one stack slot.
    let is_spilled = |node: Node| selector.colours[node].is_none();
    let leaders = leaders(graph, |a, b| is_spilled(a) && is_spilled(b));
    let mut names = vec![None; graph.nodes.len()];
    let mut assignment = Assignment::default();
    for (node, &colour) in selector.colours.iter().enumerate() {
        let location = match (colour, names[leaders[node]]) {
            (Some(reg), _) => Place::Reg(reg),
            (None, Some(name)) => Place::Var(name),
            (None, None) => {
                assignment.spills.push(selector.lost_register(graph, node));
                let name = candidates.all[node].var;
                names[leaders[node]] = Some(name);
                Place::Var(name)
            }
        };
        assignment.homes.push(location);
    }
    assignment
}

/// Removes the nodes from the graph one by one, and returns them in that order.
fn simplify(graph: &Graph, usable: RegSet) -> Vec<Node> {
    let nodes = &graph.nodes;
    let choices = |node: Node| (usable - nodes[node].forbidden).len();
    let mut degrees: Vec<usize> = nodes.iter().map(|it| it.neighbours.len()).collect();
    // Chaitin's heuristic: spill cost divided by degree. A heap needs a key with a total order, and
    // the bits of a float that is not negative have the same order as the float.
    let cost =
        |node: Node, degree: usize| (nodes[node].weight.max(0.0) / (degree + 1) as f32).to_bits();

    let (mut low_degree, high_degree): (Vec<Node>, Vec<Node>) =
        (0..nodes.len()).partition(|&node| degrees[node] < choices(node) || choices(node) == 0);
    // The nodes with the lowest spill cost are removed first, so that the costliest choose first.
    low_degree.sort_by(|&a, &b| nodes[b].weight.total_cmp(&nodes[a].weight));
    let mut high_degree: BinaryHeap<_> =
        high_degree.into_iter().map(|node| Reverse((cost(node, degrees[node]), node))).collect();

    let mut is_removed = vec![false; nodes.len()];
    let mut order = Vec::with_capacity(nodes.len());
    loop {
        let node = match low_degree.pop() {
            Some(node) => node,
            None => {
                let Some(Reverse((known, node))) = high_degree.pop() else { return order };
                // A node's key rises as its neighbours are removed. It is brought up to date only
                // when the node reaches the top of the heap.
                let current = cost(node, degrees[node]);
                if current > known && !is_removed[node] {
                    high_degree.push(Reverse((current, node)));
                    continue;
                }
                node
            }
        };
        if is_removed[node] {
            continue;
        }
        is_removed[node] = true;
        order.push(node);
        for neighbour in nodes[node].neighbours() {
            if degrees[neighbour] == choices(neighbour) {
                low_degree.push(neighbour);
            }
            degrees[neighbour] -= 1;
        }
    }
}

/// The state of the select phase.
struct Selector {
    colours: Vec<Option<Reg>>,
    usable: RegSet,
    /// The registers that cost no further push and pop: the caller-saved ones, and the callee-saved
    /// ones that are already in use.
    needs_no_save: RegSet,
    /// What any other register costs. A node that is cheaper to spill does not take one.
    save_cost: f32,
}

impl Selector {
    /// Spills each node whose uses are mostly moves to and from spilled nodes. It will share their
    /// stack slot, so those moves disappear.
    fn spill_memory_copies(&mut self, graph: &Graph) {
        let mut to_memory = vec![0.0; graph.nodes.len()];
        let mut pending: Vec<Node> =
            (0..graph.nodes.len()).filter(|&it| self.colours[it].is_none()).collect();
        while let Some(spilled) = pending.pop() {
            for &(end, frequency) in &graph.nodes[spilled].moves {
                let End::Node(node) = end else { continue };
                if graph.nodes[spilled].neighbours.binary_search(&(node as u32)).is_ok() {
                    continue;
                }
                to_memory[node] += frequency;
                let other_uses = graph.nodes[node].weight - to_memory[node];
                if to_memory[node] > other_uses && self.colours[node].take().is_some() {
                    pending.push(node);
                }
            }
        }
    }

    /// For `--stats`: the register of a spilled node's cheapest neighbour, among those that the
    /// node could have had.
    fn lost_register(&self, graph: &Graph, node: Node) -> Option<Reg> {
        let vertex = &graph.nodes[node];
        let competitors =
            vertex.neighbours().filter_map(|it| Some((self.colours[it]?, &graph.nodes[it])));
        let competitors = competitors.filter(|&(reg, _)| !vertex.forbidden.contains(reg));
        competitors.min_by(|a, b| a.1.weight.total_cmp(&b.1.weight)).map(|(reg, _)| reg)
    }

    /// Gives each node in turn the best register that no neighbour has, if there is one. The best
    /// saves the most moves (biased colouring), then needs no saving, then is not wanted by a
    /// neighbour.
    fn select(&mut self, graph: &Graph, order: impl Iterator<Item = Node>) {
        let hints: Vec<RegSet> = graph.nodes.iter().map(|it| precoloured_ends(&it.moves)).collect();
        for node in order {
            let vertex = &graph.nodes[node];
            let mut free = self.usable - vertex.forbidden;
            if vertex.weight.max(0.0) < self.save_cost {
                free = free & self.needs_no_save;
            }
            let mut wanted_by_others = RegSet::EMPTY;
            for neighbour in vertex.neighbours() {
                match self.colours[neighbour] {
                    Some(reg) => free = free - reg,
                    None => wanted_by_others |= hints[neighbour],
                }
            }

            let mut moves_saved = [0.0f32; Reg::COUNT];
            for &(end, frequency) in &vertex.moves {
                let reg = match end {
                    End::Reg(reg) => Some(reg),
                    End::Node(other) => self.colours[other],
                };
                if let Some(reg) = reg {
                    moves_saved[reg as usize] += frequency;
                }
            }
            let rank = |&reg: &Reg| {
                let saved = moves_saved[reg as usize].to_bits();
                (saved, self.needs_no_save.contains(reg), !wanted_by_others.contains(reg))
            };
            // `max_by_key` picks the last of equals, and low registers have shorter encodings.
            self.colours[node] = free.iter().rev().max_by_key(rank);
            if let Some(reg) = self.colours[node] {
                self.needs_no_save |= reg;
            }
        }
    }
}

/// The real registers at the other ends of these moves.
fn precoloured_ends(moves: &[(End, f32)]) -> RegSet {
    let real = |&(end, _): &(End, f32)| match end {
        End::Reg(reg) => Some(reg),
        End::Node(_) => None,
    };
    moves.iter().filter_map(real).collect()
}
