//! Calls, and the reading of a variadic function's arguments.

use super::{Checked, Checker, Entity, Evaluation, written};
use crate::framework::{Os, Span};
use crate::lang::c::typed::{Expr, ExprKind};
use crate::lang::c::{Arity, AtomicBuiltin, Type};

/// The size of what a `va_list` points to on Linux.
const LIST_BYTES: u64 = 24;

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: written::Expr,
        args: Vec<written::Expr>,
        span: Span,
    ) -> Checked<Expr> {
        if let written::ExprKind::Var { name } = callee.kind
            && let Some(builtin) = AtomicBuiltin::named(name)
            && let Some(&Entity::Global(index)) = self.names.get(&name)
        {
            let (ty, kind) = (self.mention(index, callee.span), ExprKind::Var { name });
            return self.atomic_call(builtin, Expr { kind, ty, span: callee.span }, args, span);
        }
        let callee = self.value(callee)?;
        let signature = callee.ty.callee().ok_or_else(|| self.wanted("a function", &callee))?;
        if let ExprKind::Var { name } = callee.kind
            && let Some(&Entity::Global(index)) = self.names.get(&name)
            && self.evaluation != Evaluation::Never
        {
            self.globals[index].address_uses -= 1;
        }
        if !signature.accepts(args.len()) {
            let (wanted, given) = (signature.params.len(), args.len());
            let least = if signature.arity == Arity::Variadic { "at least " } else { "" };
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(self.fail(
                span,
                format!(
                    "this function takes {least}{wanted} argument{plural}, but is given {given}"
                ),
            ));
        }
        let check = |(index, arg)| self.argument(arg, signature.params.get(index).copied());
        let args: Vec<Checked<Expr>> = args.into_iter().enumerate().map(check).collect();
        let args: Vec<Expr> = args.into_iter().collect::<Checked<_>>()?;
        if self.checks_formats {
            self.check_format(&callee, &args);
        }
        let ty = signature.result.bare();
        if !ty.is_void() {
            self.size(ty, span)?;
        }
        let call = Expr { kind: ExprKind::Call { callee: callee.into(), args }, ty, span };
        // A built-in may be worked out at once, and one that asks about a type must be.
        Ok(self.integer_value(&call).map_or(call, |value| Expr::exact(value, ty, span)))
    }

    fn argument(&mut self, arg: written::Expr, param: Option<Type>) -> Checked<Expr> {
        let arg = self.value(arg)?;
        if let Some(param) = param {
            let arg = self.wrapped_for(param, arg);
            return self.require_assignable(&arg, param).map(|()| arg);
        }
        if arg.ty.is_void() { Err(self.wanted("a value", &arg)) } else { Ok(arg) }
    }

    /// The address of a `va_list`. On Linux that is an array, and on Windows a `char *`.
    fn list(&mut self, list: written::Expr) -> Checked<Box<Expr>> {
        if self.cx.settings.target.os == Os::Windows {
            let span = list.span;
            let list = self.address_of(list, span)?;
            let ty = list.ty.target().expect("it is an address");
            return match ty.target().is_some_and(Type::is_plain_char) {
                true => Ok(list.into()),
                false => Err(self.wanted("a `va_list`", &Expr { ty, ..list })),
            };
        }
        let list = self.value(list)?;
        let layout = list.ty.value().target().and_then(|target| self.layouts.get(target));
        match layout.is_some_and(|layout| layout.bytes == LIST_BYTES) {
            true => Ok(list.into()),
            false => Err(self.wanted("a `va_list`", &list)),
        }
    }

    pub(super) fn va_start(&mut self, list: written::Expr, span: Span) -> Checked<Expr> {
        self.require_running(span)?;
        let is_variadic = self.frame.as_ref().is_some_and(|frame| frame.variadic);
        self.require(
            is_variadic,
            span,
            "`va_start` needs a function whose parameters end with `...`",
        )?;
        Ok(Expr { kind: ExprKind::VaStart { list: self.list(list)? }, ty: Type::VOID, span })
    }

    pub(super) fn va_arg(
        &mut self,
        list: written::Expr,
        of: written::TypeName,
        span: Span,
    ) -> Checked<Expr> {
        let (list, ty) = (self.list(list)?, self.type_name(of)?.bare());
        self.size(ty, span)?;
        let passed = ty.promoted_argument();
        if passed != ty {
            self.warner.violation(span, format!("through `...`, `{ty}` is passed as `{passed}`"));
        }
        Ok(Expr { kind: ExprKind::NextArg { list }, ty: passed, span }.converted(ty))
    }
}
