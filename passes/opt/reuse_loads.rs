//! Partial redundancy elimination (PRE) for loads: replaces a load whose value is known on some of
//! the paths that lead to it.
//!
//!         if c goto known               if c goto known
//!         goto join                     held = load [p]
//!     known:                            goto join
//!         store [p], x        =>    known:
//!     join:                             store [p], x
//!         y = load [p]                  held = x
//!                                   join:
//!                                       y = held
//!
//! A value is *available* on a path if the path loads or stores that address, and nothing clobbers
//! it afterwards. If it is available on every edge into the join above the load, the load goes. If
//! it is on all edges but one, the load moves to that edge. That must not add a load to any path,
//! so nothing between the join and the load may branch or end the program.
//!
//! A loop's header is such a join. What the loop only reads, or last stored itself, is available on
//! the back edge, so the load moves out of the loop. That case is also known as register promotion,
//! and `rotate-loops` makes it common. See Bodík, Gupta and Soffa, "Load-Reuse Analysis", 1999.

mod availability;

use std::collections::BTreeMap;
use std::mem::take;

use availability::{Availability, Place, Sources};
use rustc_hash::FxHashMap;

use crate::analysis::Dominators;
use crate::framework::Context;
use crate::lang::tac::{
    Alias, AliasAnalysis, Builder, Expr, ExternAttributes, Function, Inst, InstKind, MemoryType,
    Point, Ssa, Var,
};

#[sic::pass(
    by_functions,
    known_as(
        "PRE",
        "partial redundancy elimination",
        "register promotion",
        "scalar promotion",
        "loop-invariant load motion"
    )
)]
pub fn reuse_loads(
    Ssa(mut function): Ssa,
    cx: &Context,
    /// The most loads that move above one join. Each will want a register.
    #[default(6)]
    moves: usize,
) -> Ssa {
    if function.blocks.len() == 1 || !function.insts().any(is_load) {
        return Ssa(function);
    }
    let cfg = function.cfg();
    let dominators = Dominators::new(&cfg);
    let aliases = AliasAnalysis::new(&function, &cfg, &dominators, ExternAttributes::of(cx));
    let availability = Availability::new(&function, &cfg, &dominators, &aliases);

    let (mut redundant, mut moved) = (Vec::new(), FxHashMap::default());
    for &block in cfg.reverse_postorder() {
        let insts = function.blocks[block].insts.iter().enumerate();
        for (position, _) in insts.filter(|(_, inst)| is_load(inst)) {
            let Some(sources) = availability.sources((block, position)) else { continue };
            if let Some((edge, _)) = sources.missing {
                let count = moved.entry(edge).or_insert(0);
                *count += 1;
                if *count > moves {
                    continue;
                }
            }
            redundant.push(((block, position), sources));
        }
    }
    cx.count("loads reused", redundant.len());
    if !redundant.is_empty() {
        replace(&mut function, redundant);
        function.construct_ssa();
    }
    Ssa(function)
}

fn is_load(inst: &Inst) -> bool {
    matches!(inst.kind, InstKind::Load { alias, .. } if alias != Alias::Volatile {})
}

/// Gives each of these loads a variable, which its sources assign and which it then copies.
fn replace(function: &mut Function, loads: Vec<(Point, Sources)>) {
    let mut out = Builder::new(&mut function.vars);
    let mut held_for: FxHashMap<Point, Var> = FxHashMap::default();
    let mut assigned_by: FxHashMap<Point, Vec<(Var, MemoryType)>> = FxHashMap::default();
    let mut on_edges: BTreeMap<_, Vec<Inst>> = BTreeMap::new();
    for (load, Sources { accesses, missing }) in loads {
        let inst = &function.blocks[load.0].insts[load.1];
        let InstKind::Load { cell, alias, .. } = inst.kind else { unreachable!("it is a load") };
        let held = out.variable(crate::symbol!("held"));
        held_for.insert(load, held);
        accesses.into_iter().for_each(|it| assigned_by.entry(it).or_default().push((held, cell)));
        if let Some((edge, Place { base, offset, .. })) = missing {
            out.pos = inst.pos;
            let address = out.offset(base, offset);
            out.push(InstKind::Load { dest: held, cell, address, alias });
            on_edges.entry(edge).or_default().append(&mut out.insts);
        }
    }

    let ids = (0..).map(crate::analysis::BlockId);
    for (id, block) in ids.zip(&mut function.blocks) {
        for (position, inst) in take(&mut block.insts).into_iter().enumerate() {
            let (original, point) = (inst.kind.clone(), (id, position));
            out.pos = inst.pos;
            match held_for.get(&point).zip(inst.result()) {
                Some((&held, (dest, ty))) => out.copy(dest, ty, held.into()),
                None => out.insts.push(inst),
            }
            for &(held, cell) in assigned_by.get(&point).into_iter().flatten() {
                let value = value_after(&original, cell);
                out.push(InstKind::Assign { dest: held, ty: cell.ty(), value });
            }
        }
        block.insts = take(&mut out.insts);
    }
    function.insert_on_edges(on_edges);
}

/// What a load of `wanted` would give just after this access of the same bytes.
fn value_after(access: &InstKind, wanted: MemoryType) -> Expr {
    match *access {
        InstKind::Load { dest, cell, .. } if cell == wanted => Expr::Copy { operand: dest.into() },
        InstKind::Load { dest, cell, .. } => wanted.kept_from(cell, dest.into()),
        InstKind::Store { value, cell, .. } => wanted.kept_from(cell, value),
        _ => unreachable!("only a load or a store makes a value available"),
    }
}
