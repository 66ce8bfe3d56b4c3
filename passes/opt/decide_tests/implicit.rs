//! Decides by ranges the tests that some instructions make implicitly.
//!
//! A division's check tests for zero and for overflow. If it cannot overflow it becomes a plain
//! check for zero, which other divisions by that value can share. A mask or a sign extension does
//! nothing to a value that already fits, and then becomes a copy.

use crate::lang::tac::{BinaryOp, Expr, Inst, InstKind, MemoryType, Operand, Range, Test, UnaryOp};

/// Simplifies `inst`, given the ranges of its operands, and says whether it is still needed.
pub fn decide(inst: &mut Inst, [left, right]: [Range; 2]) -> bool {
    match inst.kind {
        InstKind::CheckDivision { ty, divisor, .. } if !Range::may_overflow(ty, left, right) => {
            let test = Test { ty, ..Test::is_true(divisor) };
            inst.kind = InstKind::Check { test, error: crate::symbol!("division by zero") };
            !Range::can_always_divide(ty, left, right)
        }
        InstKind::Assign { ref mut value, .. } => {
            *value = unchanged(*value, left).map_or(*value, |operand| Expr::Copy { operand });
            true
        }
        _ => true,
    }
}

/// The first operand of `value`, if that is its result for everything in `range`.
fn unchanged(value: Expr, range: Range) -> Option<Operand> {
    let (operand, kept) = match value {
        Expr::Unary { op: UnaryOp::SignExtend8, operand } => {
            (operand, Range::of_memory_type(MemoryType::I8))
        }
        Expr::Unary { op: UnaryOp::SignExtend16, operand } => {
            (operand, Range::of_memory_type(MemoryType::I16))
        }
        Expr::Binary { op: BinaryOp::And, left, right: Operand::Const(mask) }
            if mask > 0 && mask & mask.wrapping_add(1) == 0 =>
        {
            (left, Range::new(0, mask))
        }
        _ => return None,
    };
    range.is_within(kept).then_some(operand)
}
