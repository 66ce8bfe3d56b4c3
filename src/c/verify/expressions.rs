//! The rules of typed expressions.

use super::declarations::Checker;
use crate::any::{BinaryOp, Expr, ExprKind};
use crate::rules::{self, Typing};
use crate::stages::Stage;
use crate::{Type, print};
use sic_core::framework::{Verdict, Violation};
use sic_core::require;

pub(super) fn type_of(expr: &Expr) -> Type {
    expr.ty.expect("every expression of a typed language has a type")
}

fn is_lvalue(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(
        expr.kind,
        Var { .. } | Deref { .. } | Str { .. } | Literal { .. } | Field { .. } | Within { .. }
    )
}

fn present<T>(found: Option<T>) -> Result<T, Violation> {
    found.ok_or_else(|| Violation::new("an operand has a type that does not suit it"))
}

impl Checker<'_> {
    pub fn expr(&mut self, expr: &Expr) -> Verdict {
        let ty = type_of(expr);
        let verdict = self.infer(expr, ty).and_then(|due| {
            self.variable_lengths(ty)?;
            require!(due.bare() == ty.bare(), "the type is `{ty:#}`, but should be `{due:#}`");
            Ok(())
        });
        verdict.map_err(|violation| match violation.has_node() {
            true => violation,
            false => violation.at(print::excerpt(expr), expr.span),
        })
    }

    /// Checks that a local holds each variable length in a type.
    pub fn variable_lengths(&self, ty: Type) -> Verdict {
        if !ty.is_variably_modified() {
            return Ok(());
        }
        require!(self.stage < Stage::Flat, "`{ty:#}` has a variable length");
        // The initialiser of a static local lies outside its function.
        if let Some(length) = ty.variable_length().filter(|_| self.function.is_some()) {
            require!(self.variables.get(&length) == Some(&Type::LONG), "`{length}` is no `long`");
        }
        ty.kind().inner_types().try_for_each(|inner| self.variable_lengths(inner))
    }

    /// Checks an operand whose context needs the type `wanted`.
    pub fn operand(&mut self, expr: &Expr, wanted: Type) -> Verdict {
        self.expr(expr)?;
        let ty = type_of(expr);
        let converts =
            self.stage < Stage::Converted && !wanted.is_void() && rules::can_convert(ty, wanted);
        if converts || ty.bare() == wanted.bare() {
            return Ok(());
        }
        let violation = Violation::new(format!("this is `{ty:#}`, but `{wanted:#}` is needed"));
        Err(violation.at(print::excerpt(expr), expr.span))
    }

    pub fn condition(&mut self, cond: &Expr) -> Verdict {
        self.operand(cond, present(Some(type_of(cond).value()).filter(|ty| ty.is_scalar()))?)
    }

    /// Checks a pointer, and returns what it points to.
    fn pointer(&mut self, pointer: &Expr) -> Result<Type, Violation> {
        self.condition(pointer)?;
        present(type_of(pointer).value().target())
    }

    /// The type that `expr` should have. Where that is its own to say, `claimed` is checked.
    fn infer(&mut self, expr: &Expr, claimed: Type) -> Result<Type, Violation> {
        let claimed_if = |suits: bool| present(suits.then_some(claimed));
        match &expr.kind {
            ExprKind::Int { value } => claimed_if(
                claimed.is_pointer()
                    || claimed.as_integer().is_some_and(|it| it.wrap(*value) == *value),
            ),
            ExprKind::Int128 { high, low } => {
                claimed_if(claimed.is_int128() && *high != *low as i64 >> 63)
            }
            ExprKind::Float { .. } => claimed_if(claimed.as_floating().is_some()),
            ExprKind::LongFloat { .. } => Ok(Type::LONG_DOUBLE),
            ExprKind::Str { value } => claimed_if(
                claimed.element().is_some_and(Type::is_integer)
                    && self.size(claimed)? == value.to_vec().len() as u64,
            ),
            ExprKind::Var { name } => {
                self.mentioned.insert(*name);
                let declared =
                    self.variables.get(name).copied().or(self.globals.get(name).map(|it| it.ty));
                let declared =
                    declared.ok_or_else(|| Violation::new(format!("`{name}` is not declared")))?;
                Ok(if rules::are_compatible(declared, claimed) { claimed } else { declared })
            }
            ExprKind::Address { base, .. } => {
                self.expr(base)?;
                let is_global =
                    matches!(&base.kind, ExprKind::Var { name } if self.globals.contains_key(name));
                let is_wide =
                    claimed.is_pointer() || claimed.as_integer().is_some_and(|it| it.bytes() == 8);
                claimed_if(is_wide && (is_global || matches!(base.kind, ExprKind::Str { .. })))
            }
            ExprKind::Deref { pointer } => self.pointer(pointer),
            ExprKind::AddressOf { place: lvalue } => {
                require!(is_lvalue(lvalue), "only an lvalue has an address");
                self.expr(lvalue).map(|()| type_of(lvalue).pointer())
            }
            ExprKind::Field { base, index } => {
                self.expr(base)?;
                let field = present(self.layouts.field(type_of(base), *index))?;
                // Older dumps give a wide bit-field the type that it is declared as.
                Ok(if claimed.bare() == field.ty.bare() { field.ty } else { field.operand_type() })
            }
            ExprKind::Within { base, spot } => {
                self.expr(base)?;
                self.extent(spot, claimed, type_of(base))?;
                claimed_if(type_of(base).as_record().is_some())
            }
            ExprKind::Literal { init } => {
                self.reserve(claimed)?;
                self.initialiser(init, claimed, false).map(|()| claimed)
            }
            ExprKind::Convert { operand } => {
                self.expr(operand)?;
                claimed_if(rules::can_convert(type_of(operand), claimed))
            }
            ExprKind::Unary { op, operand } => {
                let (wanted, result) = present(rules::unary(*op, type_of(operand)))?;
                self.operand(operand, wanted).map(|()| result)
            }
            ExprKind::Binary { op, left, right } => {
                let typing = self.typing(*op, left, right)?;
                self.operand(left, typing.left)?;
                self.operand(right, typing.right).map(|()| typing.result)
            }
            ExprKind::Logical { left, right, .. } => {
                self.condition(left)?;
                self.condition(right).map(|()| Type::INT)
            }
            ExprKind::Conditional { cond, then, otherwise } => {
                self.condition(cond)?;
                self.operand(then, claimed)?;
                self.operand(otherwise, claimed).map(|()| claimed.value())
            }
            ExprKind::Comma { left, right } => {
                self.expr(left)?;
                self.operand(right, claimed).map(|()| claimed.value())
            }
            ExprKind::Statements { body, value, .. } => {
                require!(self.function.is_some(), "statements are outside any function");
                self.block(body)?;
                value.as_ref().map_or(Ok(Type::VOID), |value| {
                    self.operand(value, claimed).map(|()| claimed.value())
                })
            }
            ExprKind::Assign { target, value } => {
                let ty = self.target(target)?;
                self.operand(value, ty).map(|()| ty)
            }
            ExprKind::Update { op, target, value, .. } => {
                require!(
                    !op.is_comparison() && type_of(value).is_arithmetic(),
                    "this cannot update an lvalue"
                );
                let typing = self.typing(*op, target, value)?;
                self.operand(value, typing.right)?;
                self.target(target)
            }
            ExprKind::Call { callee, args } => self.call(callee, args),
            ExprKind::VaStart { list } => {
                require!(
                    self.function.is_some_and(|it| it.variadic),
                    "the function is not variadic"
                );
                self.pointer(list).map(|_| Type::VOID)
            }
            ExprKind::NextArg { list } => {
                self.pointer(list)?;
                self.passed(claimed).map(|()| claimed.promoted_argument())
            }
            _ => unreachable!("no typed language has this form"),
        }
    }

    fn typing(&self, op: BinaryOp, left: &Expr, right: &Expr) -> Result<Typing, Violation> {
        let typing = present(rules::binary(op, type_of(left), type_of(right)))?;
        if let Some(target) = typing.left.target().filter(|_| !op.is_comparison()) {
            let stride = present(self.layouts.stride(target.fixed_element()))?;
            require!(
                self.stage < Stage::Low || !typing.right.is_pointer() || stride == 1,
                "a pointer is subtracted from another, and they do not point to bytes"
            );
        }
        Ok(typing)
    }

    fn target(&mut self, target: &Expr) -> Result<Type, Violation> {
        let ty = type_of(target);
        require!(is_lvalue(target) && ty.element().is_none(), "this cannot be assigned to");
        self.size(ty)?;
        self.expr(target).map(|()| ty)
    }

    fn call(&mut self, callee: &Expr, args: &[Expr]) -> Result<Type, Violation> {
        let signature = present(self.pointer(callee)?.as_function())?;
        require!(
            signature.accepts(args.len()),
            "the function does not take {} arguments",
            args.len()
        );
        for (index, arg) in args.iter().enumerate() {
            let wanted = signature.argument(index, type_of(arg));
            self.passed(wanted)?;
            self.operand(arg, wanted)?;
        }
        if !signature.result.is_void() {
            self.passed(signature.result)?;
        }
        Ok(signature.result)
    }
}
