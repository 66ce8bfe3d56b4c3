//! Estimates what remains of a function's body once it is inlined and simplified.
//!
//! The constant arguments are propagated through the body in one sweep. An instruction that folds
//! costs nothing, and nor does a block that no branch can then lead to. LLVM's inline cost analysis
//! works in the same way.

use rustc_hash::FxHashMap;

use crate::analysis::BlockId;
use crate::lang::tac::{
    BinaryOp, Callee, Expr, Function, Inst, InstKind, Operand, Terminator, Test, UnaryOp, Var,
};

#[derive(Clone, Copy)]
pub struct Estimate {
    /// About how many machine instructions it takes.
    pub size: usize,
    /// Whether it has a loop, or a call that is not plainly rare.
    pub is_busy: bool,
    pub calls_indirectly: bool,
}

/// The estimate for a call with these constants, where they are known, as its first arguments.
pub fn estimate(function: &Function, args: &[Option<i64>]) -> Estimate {
    let cfg = function.cfg();
    let params = function.params.iter().zip(args);
    let mut known = Known(params.filter_map(|(param, &arg)| Some((param.var, arg?))).collect());
    let (mut is_reached, mut is_done) =
        (vec![false; cfg.block_count()], vec![false; cfg.block_count()]);
    is_reached[BlockId::ENTRY] = true;
    let mut total = Estimate { size: 0, is_busy: false, calls_indirectly: false };
    for &id in cfg.reverse_postorder() {
        is_done[id] = true;
        if !is_reached[id] {
            continue;
        }
        let block = &function.blocks[id];
        let is_rare = block.label.is_unlikely() || matches!(block.end, Terminator::Unreachable {});
        for inst in &block.insts {
            match known.fold(inst) {
                Some((dest, value)) => _ = known.0.insert(dest, value),
                None => total.size += size(inst),
            }
            total.is_busy |= matches!(inst.kind, InstKind::Call { .. }) && !is_rare;
            total.calls_indirectly |=
                matches!(inst.kind, InstKind::Call { callee: Callee::Indirect { .. }, .. });
        }
        let certain = block.end.certain_target(|operand| known.value(operand));
        total.size += match &block.end {
            Terminator::Branch { .. } if certain.is_none() => 2,
            Terminator::Switch { cases, .. } if certain.is_none() => 4 + cases.len() / 2,
            Terminator::Jump { target } => usize::from(!target.args.is_empty()),
            _ => 0,
        };
        for (target, &next) in block.end.targets().zip(cfg.successors(id)) {
            if certain.is_none_or(|it| it.label == target.label) {
                is_reached[next] = true;
                total.is_busy |= is_done[next];
            }
        }
    }
    total
}

/// The variables that are known to be constants.
struct Known(FxHashMap<Var, i64>);

impl Known {
    fn value(&self, operand: Operand) -> Option<i64> {
        operand.constant().or_else(|| self.0.get(&operand.var()?).copied())
    }

    /// The variable that `inst` writes and its value, if that is a constant.
    fn fold(&self, inst: &Inst) -> Option<(Var, i64)> {
        let InstKind::Assign { dest, ty, value } = inst.kind else { return None };
        let value = match value {
            Expr::Copy { operand } => self.value(operand)?,
            Expr::Unary { op, operand } => op.apply(ty, self.value(operand)?)?,
            Expr::Binary { op, left, right } => {
                op.apply(ty, self.value(left)?, self.value(right)?)?
            }
            Expr::Compare { test: Test { cond, ty, left, right } } => {
                cond.holds(ty, self.value(left)?, self.value(right)?).into()
            }
            _ => return None,
        };
        Some((dest, value))
    }
}

fn size(inst: &Inst) -> usize {
    match &inst.kind {
        // These mostly become a part of another instruction, such as the offset in an address.
        InstKind::Assign {
            value:
                Expr::Copy { .. }
                | Expr::Address { .. }
                | Expr::Object { .. }
                | Expr::Unary { op: UnaryOp::Truncate | UnaryOp::Bitcast, .. }
                | Expr::Binary {
                    op: BinaryOp::Add | BinaryOp::AddNoWrap, right: Operand::Const(_), ..
                },
            ..
        } => 0,
        InstKind::Call { args, .. } => 2 + args.len(),
        InstKind::Check { .. } | InstKind::CheckDivision { .. } | InstKind::CopyBytes { .. } => 2,
        _ => 1,
    }
}
