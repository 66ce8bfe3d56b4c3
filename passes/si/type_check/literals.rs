//! Gives literals the types that their contexts ask for.
//!
//! An integer, `null`, the name of overloaded functions, and arithmetic or an array made only of
//! those, is *untyped*, like Go's untyped constants: its type stays `Unknown` until an enclosing
//! node asks for one. In `let n: long = 1 << 40;` that is the `let`. If none asks, the expression
//! gets its *default type*. Each untyped node is given a type once, so the time is linear.

use super::{Checker, Wanted, broken, is_broken};
use crate::framework::Diagnostic;
use crate::lang::si::typed::{Expr, ExprKind};
use crate::lang::si::{MAX_TYPE_DEPTH, Signature, Type};

/// Whether it is untyped, and will be an integer.
pub fn is_untyped_integer(expr: &Expr) -> bool {
    expr.ty == Type::Unknown
        && matches!(
            expr.kind,
            ExprKind::Int { .. } | ExprKind::Unary { .. } | ExprKind::Binary { .. }
        )
}

/// The type that an expression has if its context asks for none.
pub fn default_type(expr: &Expr) -> Option<Type> {
    match &expr.kind {
        _ if expr.ty != Type::Unknown => Some(expr.ty),
        ExprKind::Int { value } => {
            Some(if Type::Int.holds(*value) { Type::Int } else { Type::Long })
        }
        ExprKind::Unary { operand, .. } => default_type(operand),
        ExprKind::Binary { op, left, .. } if op.is_shift() => default_type(left),
        ExprKind::Binary { left, right, .. } => shared([&**left, right]),
        ExprKind::Array { elements } => shared(elements).map(Type::array),
        _ => None,
    }
}

/// The same for untyped expressions that must have one type.
pub fn shared<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Option<Type> {
    exprs.into_iter().filter_map(default_type).reduce(wider)
}

fn wider(first: Type, second: Type) -> Type {
    match (first, second) {
        _ if first == second => first,
        (Type::Int, Type::Long) => Type::Long,
        (Type::Array { element: a }, Type::Array { element: b }) => Type::array(wider(*a, *b)),
        _ => first,
    }
}

impl Checker<'_> {
    /// Whether an expression could stand in a context that asks for `ty`.
    pub(super) fn fits(&self, expr: &Expr, ty: Type) -> bool {
        match (&expr.kind, ty) {
            _ if expr.ty != Type::Unknown => expr.ty == ty,
            (ExprKind::Int { value }, _) => ty.holds(*value),
            (ExprKind::Null, _) => ty.is_nullable(),
            (ExprKind::Unary { operand, .. }, _) => self.fits(operand, ty),
            (ExprKind::Binary { op, left, right, .. }, _) => {
                self.fits(left, ty) && (op.is_shift() || self.fits(right, ty))
            }
            (ExprKind::Array { elements }, Type::Array { element }) => {
                elements.iter().all(|each| self.fits(each, *element))
            }
            (ExprKind::Function { name }, Type::Function { params, .. }) => {
                self.overloads.exact(*name, params) == Signature::of(ty)
            }
            _ => false,
        }
    }

    /// Puts an expression in a context that asks for `wanted`.
    pub(super) fn coerce(&mut self, mut expr: Expr, wanted: Wanted) -> Expr {
        let ty = wanted.ty;
        if ty == Type::Unknown || is_broken(&expr) {
            return if expr.ty == Type::Unknown { broken(expr.span) } else { expr };
        }
        if is_untyped_integer(&expr) && ty.is_integer() {
            self.type_integer(&mut expr, ty);
        } else if let (Type::Unknown, ExprKind::Array { elements }, Type::Array { element }) =
            (expr.ty, &mut expr.kind, ty)
        {
            let untyped = std::mem::take(elements).into_iter();
            *elements = untyped.map(|each| self.coerce(each, wanted.element(*element))).collect();
        } else if !self.fits(&expr, ty) {
            return self.refuse(wanted.mismatch(&self.describe(&expr), expr.span), expr.span);
        }
        Expr { ty, ..expr }
    }

    /// Puts an expression in a context that asks for no type.
    pub(super) fn with_default_type(&mut self, expr: Expr) -> Expr {
        if expr.ty != Type::Unknown || is_broken(&expr) {
            return expr;
        }
        let message = match default_type(&expr) {
            Some(ty) if ty.depth() > MAX_TYPE_DEPTH => return self.too_deep(expr.span),
            Some(ty) => {
                return self.coerce(expr, Wanted::by_rule(ty, "an array's elements have one type"));
            }
            None if matches!(expr.kind, ExprKind::Function { .. }) => {
                "several functions have this name, and nothing says which is meant"
            }
            None => "nothing says which type this has",
        };
        let mistake = Diagnostic::error(message).label(expr.span, "");
        self.refuse(mistake.help("give it to a variable whose type is stated"), expr.span)
    }

    /// An expression's type for a message, as far as it is known.
    pub(super) fn describe(&self, expr: &Expr) -> String {
        match (default_type(expr), &expr.kind) {
            (Some(ty), _) if ty.depth() <= MAX_TYPE_DEPTH => ty.to_string(),
            (_, ExprKind::Function { name }) => format!("fn {name}"),
            (_, ExprKind::Array { .. }) => "[…]".to_owned(),
            _ => "null".to_owned(),
        }
    }

    fn type_integer(&mut self, expr: &mut Expr, ty: Type) {
        expr.ty = ty;
        match &mut expr.kind {
            ExprKind::Int { value } if !ty.holds(*value) => {
                let (least, greatest) = ty.range().expect("it is an integer type");
                let mistake = Diagnostic::error(format!("{value} does not fit in `{ty}`"));
                let range = format!("`{ty}` goes from {least} to {greatest}");
                *expr = self.refuse(mistake.label(expr.span, "").note(range), expr.span);
            }
            ExprKind::Unary { operand, .. } => self.type_integer(operand, ty),
            ExprKind::Binary { op, left, right, .. } => {
                self.type_integer(left, ty);
                if !op.is_shift() {
                    self.type_integer(right, ty);
                }
            }
            _ => {}
        }
    }
}
