//! Turns the uses of `_Atomic` objects, and the `__atomic` and `__sync` built-ins, into the five
//! atomic operations of `tac`.
//!
//!     _Atomic int n;             n;        =>    load-acquire(&n)
//!                                n = 3;    =>    exchange(&n, 3)
//!                                n++;      =>    fetch-add(&n, 1)
//!
//! Any other update, such as `n *= 3`, becomes a compare-and-swap loop. It computes the new value
//! from the one that it saw, stores it only if the object still holds that one, and else tries again.
//!
//! A store is an exchange, which is a full fence, unless the program asks for a weaker order. That
//! makes the loads sequentially consistent too.
//!
//! See the C17 standard, 7.17, and Herlihy and Shavit, The Art of Multiprocessor Programming, 5.

mod builtins;
mod steps;

use steps::Steps;

use crate::framework::{Context, Diagnostic};
use crate::lang::c::supported::{self, Expr, ExprKind, VisitMut};
use crate::lang::c::{Additions, AtomicBuiltin, BinaryOp, Layouts, Type, rules};

#[sic::pass(known_as("atomic expansion"))]
pub fn lower_atomics(mut program: supported::Program, cx: &mut Context) -> supported::Program {
    let (layouts, additions) = (Layouts::new(&program.records), Additions::new("__atomic"));
    let mut lowering = Lowering { layouts, additions, cx };
    for function in &mut program.functions {
        lowering.visit_function_mut(function);
        lowering.additions.declare_locals(function);
    }
    program.globals.retain(|global| AtomicBuiltin::named(global.name).is_none());
    lowering.additions.declare_imports(&mut program.globals);
    program
}

struct Lowering<'a> {
    layouts: Layouts,
    additions: Additions,
    cx: &'a mut Context,
}

fn is_atomic(lvalue: &Expr) -> bool {
    lvalue.ty.qualifiers().atomic && lvalue.ty.element().is_none()
}

/// The built-in that `check-types` has cast to make this callee.
fn builtin(callee: &Expr) -> Option<AtomicBuiltin> {
    let ExprKind::Convert { operand } = &callee.kind else { return None };
    let ExprKind::Var { name } = operand.kind else { return None };
    AtomicBuiltin::named(name)
}

impl Lowering<'_> {
    /// Starts an operation on what `pointer` points to, if one instruction can reach that.
    fn steps(&mut self, pointer: Expr) -> Option<Steps<'_>> {
        let (span, object) = (pointer.span, pointer.ty.target()?.bare());
        let steps = Steps::new(pointer, self.layouts.size(object)?, &mut self.additions);
        if steps.is_none() {
            let message =
                format!("an atomic `{object}` is not supported: it must have 1, 2, 4 or 8 bytes");
            self.cx.report(Diagnostic::error(message).label(span, ""));
        }
        steps
    }

    /// Visits an lvalue that is not read.
    fn place(&mut self, lvalue: &mut Expr) {
        match &mut lvalue.kind {
            ExprKind::Field { base, .. } => self.place(base),
            ExprKind::Var { .. } | ExprKind::Deref { .. } | ExprKind::Literal { .. } => {
                supported::walk_expr_mut(self, lvalue);
            }
            _ => self.visit_expr_mut(lvalue),
        }
    }

    /// What takes the place of `expr`, if it is an atomic operation.
    fn lowered(&mut self, expr: &mut Expr) -> Option<Expr> {
        if is_atomic(expr) {
            let mut steps = self.steps(expr.take().address())?;
            let value = steps.load();
            return Some(steps.finish(value));
        }
        match &mut expr.kind {
            ExprKind::Assign { target, value } if is_atomic(target) => {
                let mut steps = self.steps(target.take().address())?;
                let value = steps.save(value.take());
                steps.exchange(value.clone());
                Some(steps.finish(value))
            }
            ExprKind::Update { op, target, value, postfix } if is_atomic(target) => {
                let mut steps = self.steps(target.take().address())?;
                let value = steps.save(value.take());
                let (old, new) = update(&mut steps, *op, expr.ty.bare(), value);
                Some(steps.finish(if *postfix { old } else { new }))
            }
            ExprKind::Call { callee, args } => {
                let builtin = builtin(callee)?;
                let steps = self.steps(args[0].take())?;
                Some(builtins::lower(builtin, steps, args.split_off(1)))
            }
            _ => None,
        }
    }
}

/// `object op= value`. It gives the object's old value and its new one.
fn update(steps: &mut Steps, op: BinaryOp, object: Type, value: Expr) -> (Expr, Expr) {
    if object.is_integer()
        && object != Type::BOOL
        && value.ty.is_integer()
        && matches!(op, BinaryOp::Add | BinaryOp::Sub)
    {
        return steps.add(op, value);
    }
    let typing = rules::binary(op, object, value.ty).expect("the program is well typed");
    steps.repeat(|old| old.converted(typing.left).combined(op, value).converted(object))
}

impl VisitMut for Lowering<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::AddressOf { place } | ExprKind::Field { base: place, .. } => {
                self.place(place)
            }
            ExprKind::Assign { target, value } | ExprKind::Update { target, value, .. } => {
                self.place(target);
                self.visit_expr_mut(value);
            }
            _ => supported::walk_expr_mut(self, expr),
        }
        if let Some(lowered) = self.lowered(expr) {
            *expr = lowered;
        }
    }
}
