//! Builds the interference graph.
//!
//! Two registers interfere if one is written while the other is live, so that they cannot be the
//! same real register. The graph has a node for each candidate, and an edge between any two that
//! interfere. It also records the moves, because a move disappears if both its ends get the same
//! register. Real registers, the precoloured nodes of a textbook, have no nodes here: each node has
//! the set of those that it interferes with.

use crate::allocation::{Candidates, Node};
use crate::{Class, Effect, Function, InstKind, Place, Reg, RegSet, Size};
use sic_core::analysis::Cfg;

/// The interference graph of a function, with its moves.
pub struct Graph {
    pub nodes: Vec<Vertex>,
}

/// A variable's node in the graph.
#[derive(Clone, Default)]
pub struct Vertex {
    /// Its spill cost.
    pub weight: f32,
    pub class: Class,
    /// The nodes of its class that it interferes with.
    pub neighbours: Vec<u32>,
    /// The real registers that it interferes with, and those of the other class.
    pub forbidden: RegSet,
    /// The other end of each move to or from it, and how often the move runs.
    pub moves: Vec<(End, f32)>,
}

/// One end of a move or of an edge: a precoloured (real) register, or a candidate.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Reg(Reg),
    Node(Node),
}

/// What is live at one point.
#[derive(Default)]
struct Live {
    regs: RegSet,
    nodes: Vec<Node>,
}

impl Live {
    fn insert(&mut self, end: End) {
        match end {
            End::Reg(reg) => self.regs |= reg,
            End::Node(node) if !self.nodes.contains(&node) => self.nodes.push(node),
            End::Node(_) => {}
        }
    }

    fn remove(&mut self, end: End) {
        match end {
            End::Reg(reg) => self.regs = self.regs - reg,
            End::Node(node) => self.nodes.retain(|&other| other != node),
        }
    }
}

impl Graph {
    pub fn new(function: &Function, cfg: &Cfg, candidates: &Candidates) -> Graph {
        let end_at = |index: usize| match Reg::ALL.get(index) {
            Some(&reg) => Some(End::Reg(reg)),
            None => candidates.node_at(index).map(End::Node),
        };
        let end = |place: Place| end_at(place.index()?);
        let liveness = function.liveness(cfg, |index| end_at(index).is_some());

        let classes = function.classes();
        let vertices = candidates.all.iter().map(|candidate| {
            let (weight, class) = (candidate.weight, classes[candidate.var]);
            Vertex {
                weight,
                class,
                forbidden: RegSet::ALL - class.registers(),
                ..Vertex::default()
            }
        });
        let mut graph = Graph { nodes: vertices.collect() };
        let mut effects = Vec::new();
        for id in cfg.blocks() {
            let mut live = Live::default();
            for end in liveness.live_out(id).iter().filter_map(|&it| end_at(it as usize)) {
                match end {
                    End::Reg(reg) => live.regs |= reg,
                    End::Node(node) => live.nodes.push(node),
                }
            }

            for inst in function.blocks[id].insts.iter().rev() {
                // After a move both ends hold one value, so they may share a register.
                if let InstKind::Mov { dest, src, .. } = &inst.kind
                    && let (Some(dest), Some(src)) = (dest.place(), src.place())
                    && let (Some(dest), Some(src)) = (end(dest), end(src))
                {
                    graph.add_move(dest, src, candidates.frequencies[id]);
                    live.remove(src);
                }
                // An extension from 4 bytes often disappears too, if it is done in place.
                if let InstKind::Extend { from: Size::Dword, dest, src, .. } = &inst.kind
                    && let (Some(dest), Some(src)) = (dest.place(), src.place())
                    && let (Some(dest), Some(src)) = (end(dest), end(src))
                    && dest != src
                {
                    graph.add_move(dest, src, candidates.frequencies[id] / 2.0);
                }
                inst.kind.effects(function.convention(), |effect| effects.push(effect));
                for effect in effects.drain(..).rev() {
                    match effect {
                        Effect::Read(place, _) => {
                            if let Some(read) = end(place) {
                                live.insert(read);
                            }
                        }
                        Effect::Write(place, _) => {
                            if let Some(written) = end(place) {
                                graph.write(written, &mut live);
                            }
                        }
                        Effect::Clobber(regs) => graph.forbid(regs, &live),
                        Effect::ReadFlags | Effect::WriteFlags | Effect::ClobberFlags => {}
                    }
                }
            }
        }
        graph.complete_edges();
        graph
    }

    /// Lists each edge at both its ends, given that it is listed at one at least. Each node's
    /// neighbours come out in rising order, and without duplicates.
    pub fn complete_edges(&mut self) {
        // Listing each edge at its other end sorts the lists, in linear time.
        let reversed = |nodes: &[Vertex]| {
            let mut lengths = vec![0; nodes.len()];
            nodes.iter().flat_map(Vertex::neighbours).for_each(|other| lengths[other] += 1);
            let mut lists: Vec<Vec<u32>> = lengths.into_iter().map(Vec::with_capacity).collect();
            for (node, vertex) in (0..).zip(nodes) {
                for other in vertex.neighbours() {
                    if lists[other].last() != Some(&node) {
                        lists[other].push(node);
                    }
                }
            }
            lists
        };
        let missing = reversed(&self.nodes);
        self.nodes.iter_mut().zip(missing).for_each(|(it, list)| it.neighbours.extend(list));
        let sorted = reversed(&self.nodes);
        self.nodes.iter_mut().zip(sorted).for_each(|(it, list)| it.neighbours = list);
    }

    /// Adds an edge from a register that is written to every other that is live after the write.
    fn write(&mut self, written: End, live: &mut Live) {
        live.remove(written);
        match written {
            End::Reg(reg) => self.forbid(reg.into(), live),
            End::Node(node) => {
                self.nodes[node].forbidden |= live.regs;
                for &other in &live.nodes {
                    if self.nodes[other].class == self.nodes[node].class {
                        self.nodes[other].add_neighbour(node);
                    }
                }
            }
        }
    }

    fn forbid(&mut self, regs: RegSet, live: &Live) {
        live.nodes.iter().for_each(|&node| self.nodes[node].forbidden |= regs);
    }

    fn add_move(&mut self, dest: End, src: End, frequency: f32) {
        for (own, other) in [(dest, src), (src, dest)] {
            if let End::Node(node) = own {
                self.nodes[node].moves.push((other, frequency));
            }
        }
    }
}

impl Vertex {
    fn add_neighbour(&mut self, node: Node) {
        // A variable is often written several times in a row.
        if self.neighbours.last() != Some(&(node as u32)) {
            self.neighbours.push(node as u32);
        }
    }

    /// Sorts its neighbours, and removes duplicates.
    pub fn sort_neighbours(&mut self) {
        self.neighbours.sort_unstable();
        self.neighbours.dedup();
    }

    pub fn neighbours(&self) -> impl Iterator<Item = Node> {
        self.neighbours.iter().map(|&node| node as Node)
    }
}
