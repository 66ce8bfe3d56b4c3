//! Adds up each address in a loop from its slowest part to its fastest, and its constant last.
//!
//! `a + 8 * (i * n + j + 1)` becomes `(a + 8 * (i * n)) + 8 * j + 8`. `hoist-invariants` can then
//! move the first part out of the loop over `j`, and the access adds the rest for free. Neighbours
//! such as `a[j - 1]` and `a[j + 1]` come to share all but their constants.
//!
//! This is the reassociation of Briggs and Cooper, "Effective Partial Redundancy Elimination", 1994.
//! A sum of two values that change equally often stays whole, since nothing is won by opening it.

use std::mem::take;

use crate::framework::{Context, FunctionPass, Numbered, Table};
use crate::lang::tac::BinaryOp::{Add, Mul, Shl, Sub};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{
    Builder, Definitions, Expr, Function, InstKind, Nest, Operand, Ssa, Ty, Var,
};

/// How many operators deep an address is opened.
const MAX_DEPTH: u32 = 6;

#[sic::pass]
pub struct RegroupAddresses;

impl FunctionPass for RegroupAddresses {
    const NAME: &str = "regroup-addresses";
    type Input = Ssa;
    type Output = Ssa;

    fn run(&self, Ssa(mut function): Ssa, _: &Context) -> Ssa {
        if !function.insts().any(|inst| inst.access().is_some()) {
            return Ssa(function);
        }
        let Some(nest) = Nest::with_preheaders(&mut function) else { return Ssa(function) };
        let parts =
            Parts { definitions: Definitions::new(&function), paces: paces(&function, &nest) };
        let mut out = Builder::new(&mut function.vars);
        for (id, block) in nest.cfg.blocks().zip(&mut function.blocks) {
            for mut inst in take(&mut block.insts) {
                if let InstKind::Load { address, .. } | InstKind::Store { address, .. } =
                    &mut inst.kind
                {
                    let mut sum = Sum::default();
                    parts.open(*address, 1, 0, nest.loops.depth(id), &mut sum);
                    out.pos = inst.pos;
                    *address = parts.write(sum, &mut out);
                }
                out.insts.push(inst);
            }
            block.insts = take(&mut out.insts);
        }
        Ssa(function)
    }
}

/// For each variable, the depth of the innermost loop in which its value changes.
fn paces(function: &Function, nest: &Nest) -> Table<Var, u32> {
    let mut paces = function.vars.table(0);
    for &id in nest.cfg.reverse_postorder() {
        let (block, depth) = (&function.blocks[id], nest.loops.depth(id));
        block.params.iter().for_each(|param| paces[param.var] = depth);
        for inst in &block.insts {
            let mut pace = if inst.can_run_early() { 0 } else { depth };
            inst.operands(|operand| pace = pace.max(operand.var().map_or(0, |var| paces[var])));
            inst.result().into_iter().for_each(|(dest, _)| paces[dest] = pace.min(depth));
        }
    }
    paces
}

#[derive(Default)]
struct Sum {
    /// Variables, each with its factor.
    terms: Vec<(Var, i64)>,
    constant: i64,
}

struct Parts {
    definitions: Definitions,
    paces: Table<Var, u32>,
}

impl Parts {
    /// Adds `factor * value` to the `sum` for an access that is `loops` loops deep.
    fn open(&self, value: Operand, factor: i64, depth: u32, loops: u32, sum: &mut Sum) {
        let var = match value {
            Const(value) => {
                return sum.constant = sum.constant.wrapping_add(value.wrapping_mul(factor));
            }
            Operand::Var(var) => var,
        };
        let mut open =
            |part, by: i64| self.open(part, factor.wrapping_mul(by), depth + 1, loops, sum);
        let is_worth = |left: Operand, right: Operand| match (left.var(), right.var()) {
            (Some(left), Some(right)) if factor != 1 => {
                let paces = [left, right].map(|it| self.paces[it].min(loops));
                paces[0] != paces[1] && paces.contains(&loops)
            }
            _ => true,
        };
        match self.definitions.of(value).filter(|_| depth < MAX_DEPTH) {
            // In `q + (p - r)`, adding `p` last would pass it off as the object that is accessed.
            Some(Expr::Binary { op: Sub, right: Operand::Var(_), .. })
                if matches!(factor, 1 | -1) =>
            {
                sum.terms.push((var, factor))
            }
            Some(Expr::Binary { op: op @ (Add | Sub), left, right }) if is_worth(left, right) => {
                open(left, 1);
                open(right, if op == Add { 1 } else { -1 });
            }
            Some(Expr::Binary { op: Mul, left, right: Const(by) }) => open(left, by),
            Some(Expr::Binary { op: Shl, left, right: Const(count @ 0..64) }) => {
                open(left, 1 << count)
            }
            Some(Expr::Copy { operand }) => open(operand, 1),
            _ => sum.terms.push((var, factor)),
        }
    }

    fn write(&self, Sum { mut terms, constant }: Sum, out: &mut Builder) -> Operand {
        // Of terms that change equally often, the last should be one that an access can scale.
        terms.sort_by_key(|&(var, factor)| {
            (self.paces[var], matches!(factor, 2 | 4 | 8), factor != 1, var.index())
        });
        let mut total = None;
        for (var, factor) in terms {
            let (op, factor) = if factor < 0 && total.is_some() {
                (Sub, factor.wrapping_neg())
            } else {
                (Add, factor)
            };
            let term = if factor == 1 {
                var.into()
            } else {
                out.binary(Mul, Ty::I64, var.into(), Const(factor))
            };
            total = Some(total.map_or(term, |total| out.binary(op, Ty::I64, total, term)));
        }
        match (total, constant) {
            (None, _) => Const(constant),
            (Some(total), 0) => total,
            (Some(total), _) => out.binary(Add, Ty::I64, total, Const(constant)),
        }
    }
}
