//! The steps of each of gcc's built-in functions for atomic operations.

use super::steps::{Steps, WORD};
use crate::lang::c::supported::{Expr, ExprKind};
use crate::lang::c::{AtomicBuiltin, AtomicOperation, AtomicStyle, BinaryOp, Type, UnaryOp};

/// The values of `__ATOMIC_RELAXED` and `__ATOMIC_RELEASE`.
const WEAK_ORDERS: [i64; 2] = [0, 3];

/// `args` are those after the address of the object.
pub fn lower(builtin: AtomicBuiltin, mut steps: Steps, args: Vec<Expr>) -> Expr {
    let AtomicBuiltin { operation, style } = builtin;
    let span = args[0].span;
    let is_weak = args.last().and_then(Expr::as_int).is_some_and(|it| WEAK_ORDERS.contains(&it));
    let args: Vec<Expr> = args.into_iter().map(|arg| steps.save(arg)).collect();
    let behind = |position: usize| {
        let address = args[position].clone();
        let object = address.ty.target().expect("it is the address of a value");
        address.bytes_as(object)
    };
    let value = |position: usize| match style {
        AtomicStyle::Addresses => behind(position),
        _ => args[position].clone(),
    };
    let give = |result: Expr, position: usize| match style {
        AtomicStyle::Addresses => behind(position).assigned(result).converted(Type::VOID),
        _ => result,
    };
    let result = match operation {
        AtomicOperation::Load => give(steps.load(), 0),
        AtomicOperation::Exchange => give(steps.exchange(value(0)), 1),
        AtomicOperation::Store => {
            match is_weak {
                true => steps.store(value(0)),
                false => _ = steps.exchange(value(0)),
            }
            Expr::int(0, Type::INT, span).converted(Type::VOID)
        }
        AtomicOperation::CompareExchange { gives_old } => {
            let expected = if style == AtomicStyle::Sync { value(0) } else { behind(0) };
            let (has_failed, old) = steps.compare_exchange(expected.clone(), value(1));
            if style != AtomicStyle::Sync {
                steps.run_if(has_failed.clone(), expected.assigned(old.clone()));
            }
            if gives_old { old } else { unary(UnaryOp::Not, has_failed).converted(Type::BOOL) }
        }
        AtomicOperation::Update { op, negated, gives_old } => {
            let (old, new) = match op {
                BinaryOp::Add | BinaryOp::Sub => steps.add(op, value(0)),
                _ => steps.repeat(|old| {
                    let (object, new) = (old.ty, old.converted(WORD).combined(op, value(0)));
                    if negated { unary(UnaryOp::Complement, new) } else { new }.converted(object)
                }),
            };
            if gives_old { old } else { new }
        }
    };
    steps.finish(result)
}

fn unary(op: UnaryOp, operand: Expr) -> Expr {
    let (ty, span) = (operand.ty, operand.span);
    Expr { kind: ExprKind::Unary { op, operand: Box::new(operand) }, ty, span }
}
