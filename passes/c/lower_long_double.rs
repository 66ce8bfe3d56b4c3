//! Turns each operation on a `long double` into a call of an intrinsic.
//!
//!     long double x; long n;    =>    long double x; long n;
//!     if (x)                          if (!eq(x, 0.0l))
//!         n = x * n;                      n = to_i64(mul(x, from_i64(n)));
//!
//! A `long double` has 80 bits, so no variable of `tac` can hold one. After this pass one is only
//! copied, passed and returned. That is all that C does with a struct, and `lower-to-tac` treats
//! the two alike: the value stays in memory, and its address stands for it. The back end makes a
//! few instructions of the x87 from each intrinsic.
//!
//! A compiler for a processor with no floating-point unit does the same for every float, with
//! calls of a library. That is known as soft float.

mod conversions;

use crate::framework::Span;
use crate::lang::c::supported::{
    self, BinaryOp, Expr, ExprKind, Function, Stmt, StmtKind, UnaryOp, VisitMut,
};
use crate::lang::c::{Additions, LongDouble, Type};
use crate::lang::tac::{ExtendedOp, Intrinsic};

#[sic::pass(known_as("soft float", "type legalisation"))]
pub fn lower_long_double(mut program: supported::Program) -> supported::Program {
    let mut lowerer = Lowerer { additions: Additions::new("__long_double") };
    lowerer.visit_program_mut(&mut program);
    lowerer.additions.declare_imports(&mut program.globals);
    program
}

struct Lowerer {
    additions: Additions,
}

fn is_long_double(expr: &Expr) -> bool {
    expr.ty.bare() == Type::LONG_DOUBLE
}

fn constant(value: f64, span: Span) -> Expr {
    Expr::long_double(LongDouble::from(value), span)
}

impl VisitMut for Lowerer {
    fn visit_function_mut(&mut self, function: &mut Function) {
        supported::walk_function_mut(self, function);
        self.additions.declare_locals(function);
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        supported::walk_stmt_mut(self, stmt);
        match &mut stmt.kind {
            StmtKind::If { cond, .. } => self.condition(cond),
            StmtKind::Loop { cond: Some(cond), .. } => self.condition(cond),
            _ => {}
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        supported::walk_expr_mut(self, expr);
        let (ty, span) = (expr.ty.bare(), expr.span);
        let lowered = match &mut expr.kind {
            ExprKind::Float { bits } if ty == Type::LONG_DOUBLE => {
                constant(f64::from_bits(*bits), span)
            }
            ExprKind::Convert { operand } if ty == Type::LONG_DOUBLE || is_long_double(operand) => {
                self.convert(operand.take(), ty)
            }
            ExprKind::Unary { op, operand } if is_long_double(operand) => match op {
                UnaryOp::Not => self.binary(BinaryOp::Eq, operand.take(), constant(0.0, span)),
                UnaryOp::Negate => self.negated(operand.take()),
                _ => operand.take(),
            },
            ExprKind::Binary { op, left, right } if is_long_double(left) => {
                self.binary(*op, left.take(), right.take())
            }
            ExprKind::Update { op, target, value, postfix } if is_long_double(value) => {
                self.update(*op, target.take(), value.take(), *postfix)
            }
            ExprKind::Logical { left, right, .. } => {
                self.condition(left);
                return self.condition(right);
            }
            ExprKind::Conditional { cond, .. } => return self.condition(cond),
            _ => return,
        };
        *expr = Expr { span, ..lowered };
    }
}

impl Lowerer {
    fn intrinsic(&mut self, op: ExtendedOp, args: Vec<Expr>, result: Type) -> Expr {
        let span = args[0].span;
        self.additions.call(Intrinsic::Extended { op }.symbol(), args, result, span)
    }

    /// Makes an `int` of a `long double` that is tested against zero.
    fn condition(&mut self, cond: &mut Expr) {
        if is_long_double(cond) {
            let zero = constant(0.0, cond.span);
            *cond = self.binary(BinaryOp::Ne, cond.take(), zero);
        }
    }

    fn negated(&mut self, operand: Expr) -> Expr {
        match operand.kind {
            ExprKind::LongFloat { significand, top } => {
                Expr::long_double(LongDouble::from_parts(significand, top).negated(), operand.span)
            }
            _ => self.intrinsic(ExtendedOp::Neg, vec![operand], Type::LONG_DOUBLE),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        let extended = match op {
            BinaryOp::Add => ExtendedOp::Add,
            BinaryOp::Sub => ExtendedOp::Sub,
            BinaryOp::Mul => ExtendedOp::Mul,
            BinaryOp::Div => ExtendedOp::Div,
            BinaryOp::Eq | BinaryOp::Ne => ExtendedOp::Eq,
            BinaryOp::Lt => ExtendedOp::Lt,
            BinaryOp::Le => ExtendedOp::Le,
            BinaryOp::Gt => ExtendedOp::Gt,
            BinaryOp::Ge => ExtendedOp::Ge,
            _ => unreachable!("the other operators take integers"),
        };
        let ty = if op.is_comparison() { Type::INT } else { Type::LONG_DOUBLE };
        let call = self.intrinsic(extended, vec![left, right], ty);
        if op != BinaryOp::Ne {
            return call;
        }
        let span = call.span;
        Expr { kind: ExprKind::Unary { op: UnaryOp::Not, operand: call.into() }, ty, span }
    }

    /// `a[i++] op= value` is `(p = &a[i++], v = value, *p = *p op v)`. The value comes before the
    /// read of the target, since a call in it may change the target.
    fn update(&mut self, op: BinaryOp, mut target: Expr, value: Expr, postfix: bool) -> Expr {
        let mut steps = Vec::from_iter(self.additions.pin(&mut target));
        let value = self.kept(value, &mut steps);
        let old = if postfix { self.kept(target.clone(), &mut steps) } else { target.clone() };
        let left = self.convert(old.clone(), Type::LONG_DOUBLE);
        let new = self.binary(op, left, value);
        let new = self.convert(new, target.ty.bare());
        steps.push(target.assigned(new));
        steps.extend(postfix.then_some(old));
        steps.into_iter().reduce(Expr::then).expect("there is an assignment")
    }

    /// What stands for `value` from now on. Unless it is a constant, a new step saves it.
    fn kept(&mut self, value: Expr, steps: &mut Vec<Expr>) -> Expr {
        if matches!(value.kind, ExprKind::LongFloat { .. }) {
            return value;
        }
        let (step, saved) = self.additions.save(value);
        steps.push(step);
        saved
    }
}
