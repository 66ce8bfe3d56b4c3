//! Redundant branch elimination: decides a comparison from the branches and checks that dominate
//! it.
//!
//!     if (a < b)                   if (a < b)
//!         if (a != b) f()    =>        f()
//!         if (a > b) g()
//!
//! It asks the branch facts about every comparison, check, branch and switch. That removes a null
//! check below another, or below `if (p != null)`, and the test `x < 10` below `x < 5`. The
//! addresses of symbols, of stack objects and of new objects are known not to be null from the
//! start.
//!
//! With `bounds` it also tries to prove each bounds check by induction, which takes longer.

mod bounds;

use bounds::Prover;

use crate::analysis::Dominators;
use crate::framework::Context;
use crate::lang::tac::{Block, ExternAttributes, Facts, Ranges, Ssa, Terminator};

#[sic::pass(
    by_functions,
    known_as(
        "redundant branch elimination",
        "null-check elimination",
        "BCE",
        "bounds-check elimination",
        "ABCD"
    )
)]
pub fn decide_tests(
    Ssa(mut function): Ssa,
    cx: &Context,
    /// Whether to remove the bounds checks whose index provably lies below the length.
    #[default(false)]
    bounds: bool,
) -> Ssa {
    let has_test = |block: &Block| {
        block.end.targets().nth(1).is_some() || block.insts.iter().any(|it| it.test().is_some())
    };
    if !function.blocks.iter().any(has_test) {
        return Ssa(function);
    }
    let cfg = function.cfg();
    let dominators = Dominators::new(&cfg);
    let facts = Facts::new(&function, &cfg, &dominators, ExternAttributes::of(cx));
    let has_bounds = bounds && function.insts().any(|inst| bounds::check(inst).is_some());
    let ranges = has_bounds.then(|| Ranges::new(&function));
    let prover = ranges.as_ref().map(|it| Prover::new(&function, &cfg, &dominators, &facts, it));

    let (mut outcomes, mut edges, mut proved) = (Vec::new(), Vec::new(), 0);
    for (id, block) in cfg.blocks().zip(&function.blocks) {
        for (position, inst) in block.insts.iter().enumerate() {
            let (point, Some(test)) = ((id, position), inst.test()) else { continue };
            if let Some(holds) = facts.at(point).outcome(test) {
                outcomes.push((point, holds));
            } else if prover.as_ref().is_some_and(|prover| prover.proves(point)) {
                outcomes.push((point, true));
                proved += 1;
            }
        }
        if cfg.successors(id).len() > 1 {
            let edge = facts.at((id, block.insts.len())).certain_edge(&block.end, Some);
            edges.extend(edge.map(|edge| (id, edge)));
        }
    }

    for in_block in outcomes.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
        let ((id, _), _) = in_block[0];
        let (mut outcomes, mut position) = (in_block.iter().peekable(), 0);
        function.blocks[id].insts.retain_mut(|inst| {
            let outcome = outcomes.next_if(|(point, _)| *point == (id, position));
            position += 1;
            outcome.is_none_or(|&(_, holds)| inst.decide(holds))
        });
    }
    for &(id, edge) in &edges {
        let end = &mut function.blocks[id].end;
        *end = Terminator::Jump { target: end.target(edge).clone() };
    }
    if !edges.is_empty() {
        function.remove_unreachable_blocks();
    }
    cx.count("branches decided", edges.len());
    cx.count("bounds checks proved", proved);
    Ssa(function)
}
