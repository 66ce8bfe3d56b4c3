//! The types of names and operators.

use super::literals::{is_untyped_integer, shared};
use super::wanted::expected;
use super::{Cause, Checker, Wanted, broken, is_broken, node};
use crate::framework::{Diagnostic, Span, Symbol};
use crate::lang::si::typed::{Expr, ExprKind};
use crate::lang::si::{BinaryOp, MAX_TYPE_DEPTH, Type, UnaryOp, unique};

impl Checker<'_> {
    /// Types an expression in a context that asks for `wanted`.
    pub(super) fn check(&mut self, expr: unique::Expr, wanted: Wanted) -> Expr {
        let expr = self.infer(expr);
        self.coerce(expr, wanted)
    }

    /// Types an expression as far as its own parts decide. It may be left untyped.
    pub(super) fn infer(&mut self, unique::Expr { kind, span }: unique::Expr) -> Expr {
        let expr = self.form(kind, span);
        if expr.ty.depth() > MAX_TYPE_DEPTH { self.too_deep(span) } else { expr }
    }

    fn form(&mut self, kind: unique::ExprKind, span: Span) -> Expr {
        use unique::ExprKind as Old;
        let leaf = |kind, ty| Expr { kind, span, ty };
        match kind {
            Old::Int { value } => leaf(ExprKind::Int { value }, Type::Unknown),
            Old::Null => leaf(ExprKind::Null, Type::Unknown),
            Old::Bool { value } => leaf(ExprKind::Bool { value }, Type::Bool),
            Old::Char { value } => leaf(ExprKind::Int { value: value.into() }, Type::Byte),
            Old::Str { value } => leaf(ExprKind::Str { value }, Type::Str),
            Old::Var { name } => {
                // `uniquify` has reported any variable in the initialiser of a global.
                let ty = self.vars.get(name).map_or(Type::Unknown, |declared| declared.ty);
                node(ExprKind::Var { name }, span, ty)
            }
            Old::Global { name } => self.global_name(name, span),
            Old::Unary { op, operand } => self.unary(op, *operand, span),
            Old::Binary { op, left, right, op_span } => {
                self.binary(op, *left, *right, op_span, span)
            }
            Old::Logical { op, left, right } => {
                let wanted = Wanted::by_rule(Type::Bool, "`&&` and `||` take `bool`");
                let [left, right] = [left, right].map(|each| Box::new(self.check(*each, wanted)));
                leaf(ExprKind::Logical { op, left, right }, Type::Bool)
            }
            Old::Cast { operand, to } => self.cast(*operand, to, span),
            kind @ (Old::Call { .. } | Old::Method { .. }) => self.call(None, kind, span),
            Old::Contested { variable, call } => self.call(Some(*variable), call.kind, span),
            Old::Apply { callee, args, op_span } => {
                let (callee, args) = (self.infer(*callee), self.infer_all(args));
                self.apply(callee, args, op_span, span)
            }
            Old::Lambda { params, result, body, end_span } => {
                let (params, body) = self.definition(params, result, body, span.start.into());
                let ty = self.declared.known(Type::function(params.iter().map(|it| it.ty), result));
                node(ExprKind::Lambda { params, result, body, end_span }, span, ty)
            }
            Old::Field { object, field, op_span } => self.field(*object, field, op_span, span),
            Old::Index { array, index, op_span } => self.index(*array, *index, op_span, span),
            Old::New { name, fields } => self.new_struct(name, fields, span),
            Old::NewArray { element, length } => self.new_array(element, *length, span),
            Old::Array { elements } => self.array(elements, span),
        }
    }

    pub(super) fn infer_all(&mut self, exprs: Vec<unique::Expr>) -> Vec<Expr> {
        exprs.into_iter().map(|expr| self.infer(expr)).collect()
    }

    /// Gives its default type to an expression that must have a value, of any type.
    pub(super) fn value(&mut self, expr: Expr) -> Expr {
        let expr = self.with_default_type(expr);
        self.demand(expr, |ty| ty != Type::Void, "a value")
    }

    /// Refuses an expression whose type does not pass `test`. An untyped integer is tested as `int`.
    pub(super) fn demand(&mut self, expr: Expr, test: impl Fn(Type) -> bool, what: &str) -> Expr {
        if is_broken(&expr) || test(if is_untyped_integer(&expr) { Type::Int } else { expr.ty }) {
            return expr;
        }
        self.refuse(expected(what, &self.describe(&expr), expr.span), expr.span)
    }

    fn global_name(&mut self, name: Symbol, span: Span) -> Expr {
        let global = self.declared.globals.get(&name).copied();
        match global {
            Some(global) if global.is_constant => {
                node(ExprKind::Constant { name }, span, global.wanted.ty)
            }
            None if !self.overloads.has(name) => {
                let mistake = Diagnostic::error(format!("there is no variable `{name}` here"));
                self.refuse(mistake.label(span, "not declared"), span)
            }
            _ if self.result.is_none() => {
                let what = if global.is_some() { "a variable" } else { "a function" };
                let mistake = Diagnostic::error(format!("`{name}` is not a constant"))
                    .label(span, format!("this is {what}"))
                    .note("a constant expression has only literals, constants and operators");
                self.refuse(mistake, span)
            }
            Some(global) => node(ExprKind::Global { name }, span, global.wanted.ty),
            None => match self.overloads.as_value(name) {
                Some(only) => node(
                    ExprKind::Function { name },
                    span,
                    self.declared.known(only.signature.ty()),
                ),
                None => Expr { kind: ExprKind::Function { name }, span, ty: Type::Unknown },
            },
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: unique::Expr, span: Span) -> Expr {
        let operand = self.infer(operand);
        let what = if op == UnaryOp::Not { "`bool`" } else { "an integer" };
        let operand = Box::new(self.demand(operand, |ty| op.takes(ty), what));
        if is_broken(&operand) {
            return broken(span);
        }
        Expr { ty: operand.ty, kind: ExprKind::Unary { op, operand }, span }
    }

    fn binary(
        &mut self,
        op: BinaryOp,
        left: unique::Expr,
        right: unique::Expr,
        op_span: Span,
        span: Span,
    ) -> Expr {
        let (mut left, mut right) = (Box::new(self.infer(left)), Box::new(self.infer(right)));
        // Two integers of one type fit any operator but a shift as they are.
        if left.ty != right.ty || !left.ty.is_integer() || op.is_shift() {
            [*left, *right] = self.operands(op, *left, *right);
        }
        if !op.compares() && (is_broken(&left) || is_broken(&right)) {
            return broken(span);
        }
        let has_null = || left.kind == ExprKind::Null || right.kind == ExprKind::Null;
        if matches!(left.ty, Type::Function { .. }) && left.ty == right.ty && !has_null() {
            let mistake = Diagnostic::error("a function can be compared only with `null`");
            self.cx.report(mistake.label(span, ""));
        }
        Expr {
            ty: op.result_ty(left.ty),
            kind: ExprKind::Binary { op, left, right, op_span },
            span,
        }
    }

    /// Makes two operands fit their operator. Arithmetic on untyped integers stays untyped.
    pub(super) fn operands(&mut self, op: BinaryOp, left: Expr, right: Expr) -> [Expr; 2] {
        if op.is_shift() {
            let count = Wanted::by_rule(Type::Int, "a shift's count is an `int`");
            return [self.demand(left, Type::is_integer, "an integer"), self.coerce(right, count)];
        }
        if !op.compares() && is_untyped_integer(&left) && is_untyped_integer(&right) {
            return [left, right];
        }
        let what = match op {
            _ if op.is_equality() => "a value",
            BinaryOp::Add => "an integer or a `str`",
            _ => "an integer",
        };
        self.alike(left, right, |ty| op.takes(ty), what)
    }

    /// The two ends of a range.
    pub(super) fn bounds(&mut self, start: unique::Expr, end: unique::Expr) -> [Expr; 2] {
        let (start, end) = (self.infer(start), self.infer(end));
        self.alike(start, end, Type::is_integer, "an integer")
    }

    /// Gives two expressions one type, which must pass `test`.
    fn alike(
        &mut self,
        left: Expr,
        right: Expr,
        test: impl Fn(Type) -> bool,
        what: &str,
    ) -> [Expr; 2] {
        let left = self.demand(left, &test, what);
        let right = if is_broken(&left) { right } else { self.demand(right, &test, what) };
        if is_broken(&left) || is_broken(&right) {
            return [broken(left.span), broken(right.span)];
        }
        let known = [&left, &right].into_iter().find(|each| each.ty != Type::Unknown);
        let wanted = match (known, shared([&left, &right])) {
            (Some(known), _) => Wanted::new(known.ty, Cause::Other, known.span),
            (None, Some(ty)) if ty.depth() <= MAX_TYPE_DEPTH => {
                Wanted::by_rule(ty, "both sides have one type")
            }
            (None, _) => return [self.with_default_type(left), broken(right.span)],
        };
        [self.coerce(left, wanted), self.coerce(right, wanted)]
    }

    fn cast(&mut self, operand: unique::Expr, to: Type, span: Span) -> Expr {
        let operand = self.infer(operand);
        let operand = Box::new(self.with_default_type(operand));
        let (from, to) = (operand.ty, self.declared.known(to));
        let converts = from.is_scalar() && to.is_integer();
        if !converts && ![from, to].contains(&Type::Unknown) {
            let mistake = Diagnostic::error(format!("`as` cannot convert `{from}` to `{to}`"))
                .label(span, "")
                .note("it converts an integer or a `bool` to `int`, `long` or `byte`");
            return self.refuse(mistake, span);
        }
        node(ExprKind::Cast { operand, to }, span, to)
    }
}
