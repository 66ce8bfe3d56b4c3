//! The value of each form of expression.

use super::Lowering;
use super::arithmetic::is_not_zero;
use super::long_double;
use super::lvalues::Lvalue;
use super::provenance::is_wide_integer;
use super::types::{fits_variable, lower_type, value_bytes};
use crate::lang::c::Type;
use crate::lang::c::low::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::lang::tac::{self, InstKind, Operand, Ty};

/// What stands for the value of a `void` expression.
pub const NOTHING: Operand = Operand::Const(0);

impl Lowering<'_, '_> {
    pub fn value(&mut self, expr: &Expr) -> Operand {
        let outer = std::mem::replace(&mut self.code.pos, expr.span.start);
        self.probe_sequence(expr);
        let value = self.evaluate(expr);
        self.code.pos = outer;
        value
    }

    /// Evaluates an expression whose value is not needed.
    pub fn effect(&mut self, expr: &Expr) {
        self.probe_sequence(expr);
        match &expr.kind {
            ExprKind::Update { op, target, value, .. } => {
                self.code.pos = expr.span.start;
                self.update(*op, target, value, false);
            }
            ExprKind::Comma { left, right } => {
                [left, right].into_iter().for_each(|it| self.effect(it))
            }
            ExprKind::Assign { target, value } if !fits_variable(expr.ty) => {
                self.code.pos = expr.span.start;
                self.assign_record(target, value);
            }
            _ => _ = self.value(expr),
        }
    }

    /// Copies a record, and returns the address of the copy.
    fn assign_record(&mut self, target: &Expr, value: &Expr) -> Operand {
        let (dest, src) = (self.record_address(target), self.value(value));
        self.copy_aggregate(dest, src, value.ty);
        dest
    }

    /// The address of a copy of the aggregate at `src`, which nothing else can change.
    fn temporary_copy(&mut self, src: Operand, ty: Type) -> Operand {
        let dest = self.temporary_object(ty);
        self.code.push(InstKind::CopyBytes { dest, src, bytes: value_bytes(ty, self.layouts) });
        dest
    }

    /// Whether a value of this type is a record that could live in two registers.
    fn is_small_record(&self, ty: Type) -> bool {
        ty.as_record().is_some() && value_bytes(ty, self.layouts) <= 16
    }

    /// Copies one of two records. To choose between their addresses would keep both in memory.
    fn choose_record(&mut self, cond: &Expr, [then, otherwise]: [&Expr; 2], ty: Type) -> Operand {
        let (dest, bytes) = (self.temporary_object(ty), value_bytes(ty, self.layouts));
        let copy = |this: &mut Self, holds| {
            let src = this.value(if holds { then } else { otherwise });
            this.code.push(InstKind::CopyBytes { dest, src, bytes });
            NOTHING
        };
        self.either(None, |this, yes, no| this.branch(cond, yes, no), copy);
        dest
    }

    fn evaluate(&mut self, expr: &Expr) -> Operand {
        let ty = lower_type(expr.ty);
        match &expr.kind {
            ExprKind::Int { value } => Operand::Const(ty.wrap(*value)),
            ExprKind::Float { bits } => Operand::Const(ty.float_bits(f64::from_bits(*bits))),
            ExprKind::LongFloat { significand, top } => {
                let image = long_double::image(*significand, *top);
                let symbol = self.symbols.string(image, self.code.module);
                self.code.value(Ty::I64, tac::Expr::Address { symbol })
            }
            ExprKind::Var { .. }
            | ExprKind::Deref { .. }
            | ExprKind::Within { .. }
            | ExprKind::Literal { .. }
            | ExprKind::Str { .. } => {
                if !fits_variable(expr.ty) {
                    let address = self.record_address(expr);
                    return self.hidden_if_punned(expr, address);
                }
                let lvalue = self.lvalue(expr);
                self.read_from(lvalue, expr)
            }
            ExprKind::AddressOf { place: lvalue } => self.address(lvalue),
            ExprKind::Address { base, offset } => {
                let base = self.address(base);
                self.adjusted(tac::BinaryOp::Add, Ty::I64, base, *offset)
            }
            ExprKind::Convert { operand } if expr.ty.is_void() => {
                self.effect(operand);
                NOTHING
            }
            ExprKind::Convert { operand } => {
                let value = self.value(operand);
                let value = self.convert(value, operand.ty, expr.ty);
                // Arithmetic on integers, unlike that on pointers, may lead to another object.
                let changes_kind = (expr.ty.is_pointer() && operand.ty.is_integer())
                    || (is_wide_integer(expr.ty) && operand.ty.value().is_pointer());
                if changes_kind { self.hidden(value) } else { value }
            }
            ExprKind::Unary { op: UnaryOp::Not, operand } => {
                let test = is_not_zero(self.value(operand), operand.ty).negated();
                self.truth(test)
            }
            ExprKind::Unary { op, operand } => {
                let value = self.value(operand);
                self.prefix(*op, expr.ty, value)
            }
            ExprKind::Binary { op: BinaryOp::Sub, left, right } if right.ty.is_pointer() => {
                let (end, start) = (self.value(left), self.value(right));
                self.probe_order(end, start);
                // `p - (char *)0` is an old way to make an integer of a pointer.
                let end = if start.constant().is_some() { self.hidden(end) } else { end };
                self.infix(BinaryOp::Sub, Type::LONG, end, start)
            }
            ExprKind::Binary { op, left, right } => {
                let (first, second) = (self.value(left), self.right_operand(left, right));
                self.infix(*op, left.ty, first, second)
            }
            ExprKind::Logical { .. } => self.either(
                Some(Ty::I32),
                |this, yes, no| this.branch(expr, yes, no),
                |_, holds| Operand::Const(holds.into()),
            ),
            ExprKind::Conditional { cond, then, otherwise } if self.is_small_record(expr.ty) => {
                self.choose_record(cond, [then, otherwise], expr.ty)
            }
            ExprKind::Conditional { cond, then, otherwise } => self.either(
                (!expr.ty.is_void()).then_some(ty),
                |this, yes, no| this.branch(cond, yes, no),
                |this, holds| this.value(if holds { then } else { otherwise }),
            ),
            ExprKind::Comma { left, right } => {
                self.effect(left);
                let value = self.value(right);
                if expr.ty == Type::LONG_DOUBLE {
                    self.temporary_copy(value, expr.ty)
                } else {
                    value
                }
            }
            ExprKind::Statements { body, value, locals } => {
                self.statement_expression(locals, body, value.as_deref())
            }
            ExprKind::Assign { target, value } if fits_variable(expr.ty) => {
                let (lvalue, value) = (self.lvalue(target), self.value(value));
                let value = self.hidden_if_cast(target, value);
                self.write(lvalue, target.ty, value)
            }
            ExprKind::Assign { target, value } => {
                // The target may change before the value is used, as in `f(a = b, change_a())`.
                let src = self.assign_record(target, value);
                self.temporary_copy(src, expr.ty)
            }
            ExprKind::Update { op, target, value, postfix } => {
                self.update(*op, target, value, *postfix)
            }
            ExprKind::Call { callee, args } => self.call(callee, args, expr.ty),
            ExprKind::VaStart { list } => {
                let list = self.value(list);
                self.code.push(InstKind::VaStart { list });
                NOTHING
            }
            ExprKind::NextArg { list } => self.next_argument(list, expr.ty),
        }
    }

    /// An offset from a pointer is scaled by a multiplication that may wrap, and so may be moved.
    pub fn right_operand(&mut self, left: &Expr, right: &Expr) -> Operand {
        match &right.kind {
            ExprKind::Binary { op: BinaryOp::Mul, left: count, right: stride }
                if left.ty.is_pointer() =>
            {
                let (count, stride) = (self.value(count), self.value(stride));
                self.binary(tac::BinaryOp::Mul, Ty::I64, count, stride)
            }
            _ => self.value(right),
        }
    }

    /// Reads the scalar that `expr` names.
    fn read_from(&mut self, lvalue: Lvalue, expr: &Expr) -> Operand {
        let value = self.read(lvalue, expr.ty);
        if matches!(lvalue, Lvalue::Memory { .. }) {
            self.hidden_if_punned(expr, value)
        } else {
            value
        }
    }

    fn update(&mut self, op: BinaryOp, target: &Expr, value: &Expr, postfix: bool) -> Operand {
        // A call in `value` may change the target, and must not come between its read and its write.
        let (lvalue, right) = (self.lvalue(target), self.right_operand(target, value));
        let mut old = self.read_from(lvalue, target);
        if postfix && matches!(lvalue, Lvalue::Variable(_)) {
            old = self.code.value(lower_type(target.ty), tac::Expr::Copy { operand: old });
        }
        let common = if target.ty.is_pointer() { target.ty } else { value.ty };
        let left = self.convert(old, target.ty, common);
        let result = self.infix(op, common, left, right);
        let result = self.convert(result, common, target.ty);
        let new = self.write(lvalue, target.ty, result);
        if postfix { old } else { new }
    }
}
