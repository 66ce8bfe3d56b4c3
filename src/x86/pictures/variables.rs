//! The live ranges and the interference of a function's variables, as an allocator sees them.

use rustc_hash::FxHashMap;

use crate::allocation::graph::{End, Graph};
use crate::allocation::{Assignment, Candidates, Node};
use crate::{Effect, Function, Place, Size};
use sic_core::analysis::Cfg;
use sic_core::framework::commas;
use sic_core::framework::view::{Picture, Storage, Variable};

/// A function with no variables has no such picture.
pub fn variables(
    function: &Function,
    labels: &[usize],
    candidates: &Candidates,
    assignment: Option<&Assignment>,
) -> Option<Picture> {
    let cfg = function.cfg();
    let graph = Graph::new(function, &cfg, candidates);
    let described = graph.nodes.iter().enumerate().map(|(node, vertex)| {
        let move_related = vertex.moves.iter().filter_map(|&(end, _)| match end {
            End::Node(other) if other < node => Some(other),
            _ => None,
        });
        let mut move_related: Vec<Node> = move_related.collect();
        move_related.sort_unstable();
        move_related.dedup();
        let avoided = vertex.forbidden & vertex.class.registers();
        Variable {
            name: candidates.all[node].var.to_string(),
            storage: assignment.map(|assignment| storage(assignment.homes[node])),
            neighbours: vertex.neighbours().filter(|&other| other < node).collect(),
            move_related,
            avoids: commas(avoided.iter()),
            ..Variable::default()
        }
    });
    let mut variables: Vec<Variable> = described.collect();
    add_ranges(function, &cfg, labels, candidates, &mut variables);
    (!variables.is_empty()).then_some(Picture::Variables { variables })
}

fn storage(place: Place) -> Storage {
    match place {
        Place::Reg(reg) => Storage::Register { name: reg.name(Size::Qword), number: reg.number() },
        Place::Var(_) | Place::Slot(_) => Storage::Spilled,
    }
}

/// Walks the function backwards. A range opens at a read, and closes at a write or a block's top.
fn add_ranges(
    function: &Function,
    cfg: &Cfg,
    labels: &[usize],
    candidates: &Candidates,
    variables: &mut [Variable],
) {
    let liveness = function.liveness(cfg, |index| candidates.node_at(index).is_some());
    let mut effects = Vec::new();
    for id in cfg.blocks().rev() {
        let (label, insts) = (labels[id.0 as usize], &function.blocks[id].insts);
        let live_out = liveness.live_out(id).iter();
        let live_out = live_out.filter_map(|&index| candidates.node_at(index as usize));
        let bottom = 2 * (label + 1 + insts.len());
        let mut ends: FxHashMap<Node, usize> = live_out.map(|node| (node, bottom)).collect();

        for (position, inst) in insts.iter().enumerate().rev() {
            let line = label + 1 + position;
            let middle = 2 * line + 1;
            inst.kind.effects(function.convention(), |effect| effects.push(effect));
            for effect in effects.drain(..).rev() {
                let (Effect::Read(place, _) | Effect::Write(place, _)) = effect else { continue };
                let Some(node) = candidates.node(place) else { continue };
                let variable = &mut variables[node];
                if let Effect::Read(..) = effect {
                    variable.reads.push(line);
                    ends.entry(node).or_insert(middle);
                } else {
                    variable.writes.push(line);
                    add_above(variable, middle, ends.remove(&node).unwrap_or(middle));
                }
            }
        }
        for (node, end) in ends {
            add_above(&mut variables[node], 2 * label, end);
        }
    }
    for Variable { live, reads, writes, .. } in variables {
        live.reverse();
        reads.reverse();
        reads.dedup();
        writes.reverse();
    }
}

/// Adds a range that lies above all the others, and joins it to the last if they touch.
fn add_above(variable: &mut Variable, start: usize, end: usize) {
    match variable.live.last_mut() {
        Some([below, _]) if *below == end => *below = start,
        _ => variable.live.push([start, end]),
    }
}
