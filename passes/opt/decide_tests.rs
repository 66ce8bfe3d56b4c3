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
//! With `ranges` it takes longer, and also does value range propagation (VRP). That follows values
//! through arithmetic and around loops: `n % 10` is below 10, and a counter that rises from 1 is
//! safe to divide by. A bounds check, whose limit is a variable, is proved by induction. See
//! Harrison, "Compiler Analysis of the Value Ranges for Variables", 1977.

mod bounds;
mod implicit;

use bounds::Prover;

use crate::analysis::Dominators;
use crate::framework::Context;
use crate::lang::tac::{
    Block, ExternAttributes, Facts, Point, Range, Ranges, Ssa, Terminator, Test,
};

#[sic::pass(
    by_functions,
    known_as(
        "redundant branch elimination",
        "null-check elimination",
        "VRP",
        "value range propagation",
        "BCE",
        "bounds-check elimination",
        "ABCD"
    )
)]
pub fn decide_tests(
    Ssa(mut function): Ssa,
    cx: &Context,
    /// Whether to use range analysis too, and to prove bounds checks.
    #[default(false)]
    ranges: bool,
) -> Ssa {
    let has_test = |block: &Block| {
        block.end.targets().nth(1).is_some() || block.insts.iter().any(|it| it.test().is_some())
    };
    if !ranges && !function.blocks.iter().any(has_test) {
        return Ssa(function);
    }
    let cfg = function.cfg();
    let dominators = Dominators::new(&cfg);
    let facts = Facts::new(&function, &cfg, &dominators, ExternAttributes::of(cx));
    let ranges = ranges.then(|| Ranges::from_facts(&function, &cfg, &dominators, &facts));
    let has_bounds = |_: &&Ranges| function.insts().any(|inst| bounds::check(inst).is_some());
    let prover = (ranges.as_ref().filter(has_bounds))
        .map(|ranges| Prover::new(&function, &cfg, &dominators, &facts, ranges));
    let by_ranges = |test: Test, (id, position): Point| {
        let [left, right] = ranges.as_ref()?.in_block(function.blocks[id].label)[position];
        Range::outcome(test.cond, left, right)
    };

    let (mut outcomes, mut edges, mut proved) = (Vec::new(), Vec::new(), 0);
    for (id, block) in cfg.blocks().zip(&function.blocks) {
        for (position, inst) in block.insts.iter().enumerate() {
            let (point, Some(test)) = ((id, position), inst.test()) else { continue };
            if let Some(holds) = facts.at(point).outcome(test).or_else(|| by_ranges(test, point)) {
                outcomes.push((point, holds));
            } else if prover.as_ref().is_some_and(|prover| prover.proves(point)) {
                outcomes.push((point, true));
                proved += 1;
            }
        }
        if cfg.successors(id).len() > 1 {
            let end = (id, block.insts.len());
            let edge = (facts.at(end).certain_edge(&block.end, Some))
                .or_else(|| by_ranges(block.end.test()?, end).map(|holds| usize::from(!holds)));
            edges.extend(edge.map(|edge| (id, edge)));
        }
    }

    let mut outcomes = outcomes.into_iter().peekable();
    for (id, block) in cfg.blocks().zip(&mut function.blocks) {
        let (operands, mut next) = (ranges.as_ref().map(|it| it.in_block(block.label)), 0);
        block.insts.retain_mut(|inst| {
            let position = next;
            next += 1;
            match outcomes.next_if(|&(point, _)| point == (id, position)) {
                Some((_, holds)) => inst.decide(holds),
                None => operands.is_none_or(|it| implicit::decide(inst, it[position])),
            }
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
