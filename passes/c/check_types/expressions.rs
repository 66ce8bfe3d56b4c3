//! The type of each form of expression.

use super::{Checked, Checker, Entity, Evaluation, Failed, written};
use crate::framework::Span;
use crate::lang::c::typed::{Expr, ExprKind};
use crate::lang::c::{AtomicBuiltin, Constant, Evaluator, Ident, Integer, Kind, Type, rules};

impl Checker<'_> {
    /// Checks an expression that may be only an lvalue, whose value is not read. The variable
    /// lengths in its types are left pending.
    pub(super) fn bare_expr(&mut self, expr: written::Expr) -> Checked<Expr> {
        use written::ExprKind as Written;
        let span = expr.span;
        let node = |kind, ty| Ok(Expr { kind, ty, span });
        match expr.kind {
            Written::Integer { value, of } => Ok(Expr::int(value, of, span)),
            Written::Floating { bits, of } => node(ExprKind::Float { bits }, of),
            Written::LongFloat { significand, top } => {
                node(ExprKind::LongFloat { significand, top }, Type::LONG_DOUBLE)
            }
            Written::Text { value, of } => {
                let length = value.to_vec().len() as u64 / self.size(of, span)?;
                node(ExprKind::Str { value }, of.array(Some(length)))
            }
            Written::Var { name } => self.variable(name, span),
            Written::Unary { op, operand } => self.unary(op, *operand, span),
            Written::Deref { pointer } => self.value(*pointer).and_then(|it| self.deref(it, span)),
            Written::AddressOf { place: lvalue } => self.address_of(*lvalue, span),
            Written::Index { left, right } => self.index(*left, *right, span),
            Written::Member { base, name } => self.select(*base, name, span),
            Written::Binary { op, left, right } => {
                let (left, right) = (self.value(*left), self.value(*right));
                self.binary(op, left?, right?, span)
            }
            Written::Logical { op, left, right } => {
                let (left, right) = (self.scalar(*left), self.scalar(*right));
                node(ExprKind::Logical { op, left: left?.into(), right: right?.into() }, Type::INT)
            }
            Written::Conditional { cond, then, otherwise } => {
                let (cond, then, otherwise) =
                    (self.scalar(*cond)?, self.value(*then)?, self.value(*otherwise)?);
                self.conditional(cond, then, otherwise, span)
            }
            Written::OrElse { value, otherwise } => self.or_else(*value, *otherwise, span),
            Written::Range { .. } => Err(self.fail(span, "a range is not a value")),
            Written::LabelAddress { label } => self.label_address(label, span),
            Written::Comma { left, right } => {
                let (left, right) = (self.value(*left)?, self.value(*right)?);
                let ty = right.ty.value();
                node(ExprKind::Comma { left: left.into(), right: right.into() }, ty)
            }
            Written::Assign { target, value } => self.assign(*target, *value, span),
            Written::Update { op, target, value, postfix } => {
                let value = self.value(*value)?;
                self.update(op, *target, value, postfix, span)
            }
            Written::Increment { op, target, postfix } => {
                self.update(op, *target, Expr::int(1, Type::INT, span), postfix, span)
            }
            Written::Call { callee, args } => self.call(*callee, args, span),
            Written::Cast { to, operand } => self.cast(*to, *operand, span),
            Written::SizeOf { operand } => {
                let operand = self.measured(*operand)?;
                let is_evaluated = operand.ty.has_variable_size();
                let ty = if is_evaluated { self.evaluate_operand(operand) } else { operand.ty };
                self.size_of(ty, span)
            }
            Written::SizeOfType { of } => self.type_name(*of).and_then(|ty| self.size_of(ty, span)),
            Written::AlignOf { of } => {
                let ty = self.type_name(*of)?;
                self.require_stride(ty, span)
                    .map(|()| Expr::int(self.layouts.align(ty).into(), self.size_type(), span))
            }
            Written::AlignOfExpr { operand } => {
                let operand = self.measured(*operand)?;
                self.require_stride(operand.ty, span)?;
                Ok(Expr::int(self.align_of(&operand).into(), self.size_type(), span))
            }
            Written::IsConstant { operand } => {
                let operand = self.evaluated(Evaluation::Never, |this| this.value(*operand))?;
                Ok(Expr::int(self.is_constant(&operand).into(), Type::INT, span))
            }
            Written::CompoundLiteral { of, init } => {
                let mut ty = self.type_name(*of)?;
                let message = "a compound literal cannot have a variable length";
                self.require(!ty.has_variable_size(), span, message)?;
                node(ExprKind::Literal { init: self.initialiser(&mut ty, *init)? }, ty)
            }
            Written::Generic { control, associations } => {
                self.generic(*control, associations, span)
            }
            Written::Statements { body, value, .. } => {
                self.require_running(span)?;
                let (body, locals) = self.scope(body);
                let value = value.map(|value| self.value(*value).map(Box::new)).transpose()?;
                let ty = value.as_ref().map_or(Type::VOID, |value| value.ty.value());
                node(ExprKind::Statements { body, value, locals }, ty)
            }
            Written::VaStart { list } => self.va_start(*list, span),
            Written::VaArg { list, of } => self.va_arg(*list, *of, span),
        }
    }

    /// Checks an expression whose value is read. It may be `void`.
    pub(super) fn value(&mut self, expr: written::Expr) -> Checked<Expr> {
        let expr = self.expr(expr)?;
        if matches!(expr.ty.kind(), Kind::Record(_) | Kind::Unsupported(_)) {
            self.size(expr.ty, expr.span)?;
        }
        Ok(self.constexpr_value(&expr).unwrap_or(expr))
    }

    pub(super) fn scalar(&mut self, expr: written::Expr) -> Checked<Expr> {
        let expr = self.value(expr)?;
        if expr.ty.value().is_scalar() {
            Ok(expr)
        } else {
            Err(self.wanted("a number or a pointer", &expr))
        }
    }

    pub(super) fn integer(&mut self, expr: written::Expr) -> Checked<Expr> {
        let expr = self.value(expr)?;
        if expr.ty.is_integer() { Ok(expr) } else { Err(self.wanted("an integer", &expr)) }
    }

    pub(super) fn wanted(&mut self, what: &str, found: &Expr) -> Failed {
        self.fail(found.span, format!("expected {what}, but this is `{}`", found.ty))
    }

    /// The value of an integer constant expression.
    pub(super) fn constant(&mut self, expr: written::Expr) -> Checked<i128> {
        let mut expr = self.evaluated(Evaluation::Never, |this| this.integer(expr))?;
        self.check_overflow(&expr);
        if let Some(value) = self.integer_value(&expr) {
            return Ok(value);
        }
        self.fold(&mut expr);
        if self.integer_value(&expr).is_some() {
            self.warner.extension(expr.span, "in ISO C this is not a constant");
        }
        self.integer_value(&expr).ok_or_else(|| self.fail(expr.span, "this is not a constant"))
    }

    pub(super) fn integer_value(&self, expr: &Expr) -> Option<i128> {
        match (Evaluator { layouts: &self.layouts, known: None }).value(expr)? {
            Constant::Int(value) => Some(value),
            _ => None,
        }
    }

    /// Whether it is a constant number or a string, as gcc finds without optimising.
    fn is_constant(&self, expr: &Expr) -> bool {
        match (Evaluator { layouts: &self.layouts, known: None }).value(expr) {
            Some(Constant::Address(base, offset)) => {
                offset == 0 && matches!(base.kind, ExprKind::Str { .. })
            }
            value => value.is_some(),
        }
    }

    pub(super) fn require_running(&mut self, span: Span) -> Checked<()> {
        let message = "this is not a constant, so a static variable cannot start from it";
        self.require(
            self.frame.is_some() && self.evaluation != Evaluation::BeforeRunning,
            span,
            message,
        )
    }

    fn variable(&mut self, name: Ident, span: Span) -> Checked<Expr> {
        let ty = match self.names.get(&name).copied() {
            Some(Entity::Enumerator(value, ty)) => return Ok(Expr::int(value, ty, span)),
            Some(Entity::Local { ty, .. }) if self.evaluation == Evaluation::Never => ty,
            Some(Entity::Local { .. })
                if self.evaluation == Evaluation::BeforeRunning
                    && self.constant_locals.contains_key(&name) =>
            {
                return Ok(Expr { span, ..self.constant_locals[&name].clone() });
            }
            Some(Entity::Local { ty, .. }) => self.require_running(span).map(|()| ty)?,
            Some(Entity::Global(_)) if AtomicBuiltin::named(name).is_some() => {
                return Err(self.fail(span, "this built-in function can only be called"));
            }
            Some(Entity::Global(index)) => self.mention(index, span),
            Some(Entity::Type(_)) | None => return Err(self.unknown(name, span)),
        };
        Ok(Expr { kind: ExprKind::Var { name }, ty, span })
    }

    /// The type of the operand of `typeof`.
    pub(super) fn type_of(&mut self, expr: written::Expr) -> Checked<Type> {
        let expr = self.measured(expr)?;
        Ok(if expr.ty.is_variably_modified() { self.evaluate_operand(expr) } else { expr.ty })
    }

    fn measured(&mut self, expr: written::Expr) -> Checked<Expr> {
        let expr = self.evaluated(Evaluation::Never, |this| this.expr(expr))?;
        self.require(
            !self.layouts.is_bit_field(&expr),
            expr.span,
            "a bit-field has no size in bytes",
        )?;
        Ok(expr)
    }

    fn size_of(&mut self, ty: Type, span: Span) -> Checked<Expr> {
        if let Some(size) = self.variable_size(ty, span)? {
            return Ok(size.converted(self.size_type()));
        }
        self.require_stride(ty, span)?;
        Ok(Expr::int(self.layouts.stride(ty).ok_or(Failed)? as i64, self.size_type(), span))
    }

    /// `size_t`.
    fn size_type(&self) -> Type {
        Type::integer(Integer::distance(self.cx.settings.target).unsigned())
    }

    fn generic(
        &mut self,
        control: written::Expr,
        associations: Vec<written::Association>,
        span: Span,
    ) -> Checked<Expr> {
        let control = self.evaluated(Evaluation::Never, |this| this.value(control))?;
        let wanted =
            if control.ty.is_integer() { control.ty.unqualified() } else { control.ty.value() };
        let mut types: Vec<Option<Type>> = Vec::new();
        let mut values = Vec::new();
        for written::Association { of, value } in associations {
            let ty = of.map(|of| self.type_name(of)).transpose()?;
            let clashes = |other: &Option<Type>| {
                *other == ty || other.zip(ty).is_some_and(|(a, b)| rules::are_compatible(a, b))
            };
            self.require(
                !types.iter().any(clashes),
                value.span,
                "an earlier association has this type",
            )?;
            types.push(ty);
            values.push(value);
        }
        let chosen =
            types.iter().position(|ty| ty.is_some_and(|ty| rules::are_compatible(ty, wanted)));
        let chosen = chosen.or_else(|| types.iter().position(Option::is_none));
        let chosen =
            chosen.ok_or_else(|| self.fail(span, format!("no association is for `{wanted}`")))?;
        let chosen = values.remove(chosen);
        for value in values {
            self.evaluated(Evaluation::Never, |this| this.expr(value))?;
        }
        self.expr(chosen)
    }
}
