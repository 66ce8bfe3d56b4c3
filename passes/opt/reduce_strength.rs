//! Strength reduction: replaces a multiplication of a loop's counter by a running sum.
//!
//!     i = 0                   i = 0; t = 0
//!     loop:             =>    loop:
//!         out(i * k)              out(t)
//!         i = i + 1               i = i + 1; t = t + k
//!
//! If each iteration adds 1 to the basic induction variable `i`, it adds `k` to the derived one
//! `c + (i - b) * k`. That gets a counter of its own, and one addition does the work of the whole
//! expression. Only the largest such expressions are taken, and their parts are left for
//! `remove-dead-code`. See Allen, Cocke and Kennedy, "Reduction of Operator Strength", 1981.
//!
//! A counter takes a register, so what an addressing mode computes for free, as in `a + 8 * i`, gets
//! none. No addressing mode subtracts, so `a - 8 * i` does.

use rustc_hash::FxHashSet;

use crate::analysis::BlockId;
use crate::framework::Context;
use crate::lang::tac::{
    BinaryOp, Builder, Definitions, Expr, Function, Inst, InstKind, LoopForest, Operand, Param,
    ScalarEvolution, Ssa, Var,
};

#[sic::pass(by_functions, known_as("strength reduction", "LSR", "loop strength reduction"))]
pub fn reduce_strength(
    Ssa(mut function): Ssa,
    cx: &Context,
    /// The most instructions and blocks in a loop that is looked at.
    #[default(100)]
    size: usize,
    /// The most new counters that a loop may need. Each will want a register.
    #[default(6)]
    counters: usize,
) -> Ssa {
    let Some(forest) = LoopForest::with_preheaders(&mut function) else { return Ssa(function) };
    let definitions = Definitions::new(&function);
    for body in forest.small_bodies(&function, size) {
        let header = body[0];
        let Some(latch) = forest.only_latch(header) else { continue };
        if !forest.is_innermost(&body) {
            continue;
        }
        let evolution = ScalarEvolution::new(&function, &forest, &definitions, &body);
        let chosen = largest(&function, &body, &evolution, &definitions);
        if chosen.len() <= counters {
            cx.count("multiplications reduced", chosen.len());
            for var in chosen {
                reduce(
                    var,
                    &mut function,
                    [forest.preheader(header), header, forest.defining_blocks[var], latch],
                    &evolution,
                );
            }
        }
    }
    Ssa(function)
}

/// The multiples that something other than an induction variable reads, less any constant offset.
fn largest(
    function: &Function,
    body: &[BlockId],
    evolution: &ScalarEvolution,
    definitions: &Definitions,
) -> Vec<Var> {
    let (mut multiples, mut chosen) = (FxHashSet::default(), Vec::new());
    for block in body.iter().map(|&id| &function.blocks[id]) {
        let mut reads = Vec::new();
        for inst in &block.insts {
            match inst.kind {
                InstKind::Assign { dest, value, .. } if evolution.stride(dest.into()).is_some() => {
                    let mut is_multiple = multiplies(value, evolution);
                    inst.operands(|operand| is_multiple |= multiples.contains(operand));
                    if is_multiple && !evolution.is_invariant(dest.into()) {
                        multiples.insert(Operand::Var(dest));
                    }
                }
                _ => inst.operands(|&operand| reads.push(operand)),
            }
        }
        block.end.operands(|&operand| reads.push(operand));
        for (base, _) in reads.into_iter().map(|it| definitions.base_and_offset(it)) {
            if multiples.contains(&base) {
                chosen.extend(base.var().filter(|var| !chosen.contains(var)));
            }
        }
    }
    chosen
}

/// Whether an affine `value` scales an induction variable in a way that no addressing mode can.
fn multiplies(value: Expr, evolution: &ScalarEvolution) -> bool {
    let Expr::Binary { op, left, right } = value else { return false };
    match op.wrapping() {
        BinaryOp::Mul => ![left, right].iter().any(|it| matches!(it.constant(), Some(2 | 4 | 8))),
        BinaryOp::Shl => right.constant().is_none(),
        BinaryOp::Sub => !matches!(evolution.constant_stride(right), Some(-1..=1)),
        _ => false,
    }
}

/// Makes `var`, which `defining_block` defines, a copy of a new counter.
fn reduce(
    var: Var,
    function: &mut Function,
    [preheader, header, defining_block, latch]: [BlockId; 4],
    evolution: &ScalarEvolution,
) {
    let counter = function.vars.fresh_like(var);
    let mut insts = function.blocks[defining_block].insts.iter_mut();
    let Some(Inst { kind: InstKind::Assign { ty, value, .. }, pos }) =
        insts.find(|it| it.result().is_some_and(|(dest, _)| dest == var))
    else {
        unreachable!("a multiple is computed in its defining block")
    };
    *value = Expr::Copy { operand: counter.into() };
    let (ty, mut out) = (*ty, Builder::new(&mut function.vars));
    out.pos = *pos;

    let first = evolution.after(0, var.into(), &mut out);
    let step = match evolution.constant_stride(var.into()) {
        Some(step) => Operand::Const(step),
        None => {
            let second = evolution.after(1, var.into(), &mut out);
            out.binary(BinaryOp::Sub, ty, second, first)
        }
    };
    let label = function.blocks[header].label;
    function.blocks[header].params.push(Param { var: counter, ty });
    function.blocks[preheader].append_and_pass(&mut out.insts, first, label);
    let next = out.binary(BinaryOp::Add, ty, counter.into(), step);
    function.blocks[latch].append_and_pass(&mut out.insts, next, label);
}
