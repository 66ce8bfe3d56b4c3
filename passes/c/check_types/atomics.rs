//! Calls of the built-in functions for atomic operations, whose types follow their first argument.

use super::{Checked, Checker, written};
use crate::framework::Span;
use crate::lang::c::typed::{Expr, ExprKind};
use crate::lang::c::{AtomicBuiltin, AtomicOperation, AtomicStyle, Type, rules};

impl Checker<'_> {
    /// `__atomic_load_n(p, order)` becomes `((int (*)(int *, int))__atomic_load_n)(p, order)`.
    pub(super) fn atomic_call(
        &mut self,
        builtin: AtomicBuiltin,
        callee: Expr,
        args: Vec<written::Expr>,
        span: Span,
    ) -> Checked<Expr> {
        let args: Vec<Expr> =
            args.into_iter().map(|arg| self.value(arg)).collect::<Checked<_>>()?;
        let Some(first) = args.first() else {
            return Err(self.fail(span, "this function needs the address of an object"));
        };
        let object = first.ty.value().target().map(Type::bare).filter(|ty| match builtin.style {
            AtomicStyle::Addresses => ty.is_scalar() || ty.as_record().is_some(),
            _ if *ty == Type::BOOL => !matches!(builtin.operation, AtomicOperation::Update { .. }),
            _ => ty.is_integer() || ty.is_pointer(),
        });
        let object =
            object.ok_or_else(|| self.wanted("the address of an integer or a pointer", first))?;
        self.size(object, first.span)?;

        let signature = builtin.signature(object);
        if args.len() != signature.params.len() {
            let (wanted, given) = (signature.params.len(), args.len());
            let message = format!("this function takes {wanted} arguments, but is given {given}");
            return Err(self.fail(span, message));
        }
        // gcc converts these arguments as a cast would.
        let convert = |(arg, &param): (Expr, &Type)| match rules::can_convert(arg.ty, param) {
            true => Ok(arg.converted(param)),
            false => Err(self.wanted(&format!("`{param}`"), &arg)),
        };
        let args = args.into_iter().zip(&signature.params).map(convert).collect::<Checked<_>>()?;
        let ty = signature.result;
        let callee = Box::new(callee.converted(Type::function(signature).pointer()));
        Ok(Expr { kind: ExprKind::Call { callee, args }, ty, span })
    }
}
