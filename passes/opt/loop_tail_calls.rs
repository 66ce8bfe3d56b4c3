//! Tail-recursion elimination: turns a function's tail calls of itself into a loop.
//!
//!     fn gcd(a, b):                     fn gcd(a0, b0):
//!         if (b == 0) return a              goto loop(a0, b0)
//!         return gcd(b, a % b)    =>    loop(a, b):
//!                                           if (b == 0) return a
//!                                           goto loop(b, a % b)
//!
//! `return n * f(n - 1)` becomes a loop as well. Wrapping multiplication is associative and
//! commutative, so the factors are collected in an accumulator, and every other `return` multiplies
//! by it (Burstall and Darlington, "A Transformation System for Developing Recursive Programs",
//! 1977). The same goes for `+`, `&`, `|` and `^`.
//!
//! A recursion with no base case is left alone, because as a loop it would hang and not overflow
//! the stack. So is one with stack objects or aggregates, since each call must have its own. A pure
//! `f(n - 1) + f(n - 2)` gets no accumulator, which would hide the repeated calls that
//! `inline-calls` exposes. Nor does a function with a guaranteed tail call of another, since
//! the accumulator would have to be applied after that call.

use std::mem::take;

use crate::framework::{Context, Symbol};
use crate::lang::tac::{
    BinaryOp, Block, Builder, Expr, Function, Inst, InstKind, Operand, Param, Ssa, Terminator,
};
use crate::symbol;

#[sic::pass(
    by_functions,
    known_as("tail-recursion elimination", "TRE", "accumulator introduction")
)]
pub fn loop_tail_calls(
    Ssa(mut function): Ssa,
    cx: &Context,
    /// Whether to collect what is done to a call's result in an accumulator.
    #[default(true)]
    accumulate: bool,
) -> Ssa {
    if !function.objects.is_empty() || !function.passing.is_plain() || function.needs_own_frame() {
        return Ssa(function);
    }
    let find = |block| TailCall::find(block, function.symbol);
    let mut calls: Vec<_> = function.blocks.iter().map(find).collect();
    let op = calls.iter().flatten().find_map(|call| call.then).map(|(op, _)| op);
    let mut guaranteed = function.blocks.iter().filter_map(Block::tail_call);
    let op = op.filter(|_| {
        accumulate
            && !function.has_overlapping_recursion()
            && guaranteed.all(|call| call.callee() == Some(function.symbol))
    });
    for call in &mut calls {
        call.take_if(|call| call.then.is_some_and(|(other, _)| Some(other) != op));
    }
    let count = calls.iter().flatten().count();
    let returns = |block: &&Block| matches!(block.end, Terminator::Return { .. });
    if count > 0 && count < function.blocks.iter().filter(returns).count() {
        make_loop(&mut function, calls, op);
        cx.count("tail calls made loops", count);
    }
    Ssa(function)
}

/// A call of the function itself whose result is returned.
struct TailCall {
    position: usize,
    /// What the block's last instruction does to the result first.
    then: Option<(BinaryOp, Operand)>,
}

impl TailCall {
    fn find(block: &Block, symbol: Symbol) -> Option<TailCall> {
        let Terminator::Return { value } = block.end else { return None };
        let position = block.insts.iter().rposition(|inst| !inst.can_be_speculated())?;
        let (call, after) = block.insts[position..].split_first()?;
        if call.callee() != Some(symbol) {
            return None;
        }
        let result = call.result().map(|(var, _)| Operand::Var(var));
        let mut reads = 0;
        for inst in after {
            inst.operands(|&operand| reads += usize::from(Some(operand) == result));
        }
        if reads == 0 {
            return (value == result).then_some(TailCall { position, then: None });
        }
        let InstKind::Assign { dest, value: Expr::Binary { op, left, right }, .. } =
            after.last()?.kind
        else {
            return None;
        };
        let op = op.wrapping();
        let other = if Some(left) == result { right } else { left };
        let is_only_reader = reads == 1 && [Some(left), Some(right)].contains(&result);
        (is_only_reader && op.identity().is_some() && value == Some(dest.into()))
            .then_some(TailCall { position, then: Some((op, other)) })
    }
}

/// Makes the first block a loop's header, whose parameters are the function's.
fn make_loop(function: &mut Function, calls: Vec<Option<TailCall>>, op: Option<BinaryOp>) {
    let header = function.blocks[0].label;
    function.blocks[0].params = function.params.clone();
    let mut first_args = Vec::new();
    for param in &mut function.params {
        param.var = function.vars.fresh_like(param.var);
        first_args.push(param.var.into());
    }
    let accumulator = op.zip(function.result).map(|(op, ty)| {
        let var = function.vars.fresh(symbol!("gathered"));
        function.blocks[0].params.push(Param { var, ty });
        first_args.extend(op.identity().map(Operand::Const));
        (op, ty, Operand::Var(var))
    });

    let mut out = Builder::new(&mut function.vars);
    for (block, call) in function.blocks.iter_mut().zip(calls) {
        (out.insts, out.pos) = (take(&mut block.insts), block.end_pos);
        if let Some(TailCall { position, then }) = call {
            let InstKind::Call { args, .. } = out.insts.remove(position).kind else {
                unreachable!("a tail call is a call")
            };
            // What followed the call now runs even if that would never have returned.
            out.insts[position..].iter_mut().for_each(Inst::allow_wrapping);
            let mut args: Vec<_> = args.iter().map(|arg| arg.value).collect();
            args.extend(accumulator.map(|(op, ty, so_far)| match then {
                Some((_, other)) => {
                    out.insts.pop();
                    out.binary(op, ty, so_far, other)
                }
                None => so_far,
            }));
            block.end = Terminator::jump(header, args);
        } else if let Terminator::Return { value: Some(value) } = &mut block.end
            && let Some((op, ty, so_far)) = accumulator
        {
            *value = out.binary(op, ty, so_far, *value);
        }
        block.insts = take(&mut out.insts);
    }

    let entry = function.labels.fresh_like(header);
    function
        .blocks
        .insert(0, Block::empty(entry, Terminator::jump(header, first_args), function.pos));
}
