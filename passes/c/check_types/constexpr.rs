//! C23's `constexpr` variables.
//!
//! One becomes a static `const` variable, even in a block. Where it or a member of it is read, the
//! value from its initialiser takes the place of the read, which is then a constant expression.

use super::declarations::Declaration;
use super::{Checked, Checker, Entity, written};
use crate::lang::c::jumping::Storage;
use crate::lang::c::typed::{Expr, ExprKind, Init};

impl Checker<'_> {
    pub(super) fn constexpr(
        &mut self,
        declaration: Declaration,
        init: Option<written::Initialiser>,
    ) -> Checked<()> {
        let Declaration { name, storage, span, .. } = declaration;
        let is_allowed = init.is_some() && storage != Some(Storage::Extern);
        self.require(
            is_allowed,
            span,
            "`constexpr` needs a variable with an initialiser, and no `extern`",
        )?;
        self.global(Declaration { storage: Some(Storage::Static), ..declaration }, init)?;
        self.constexprs.insert(name);

        let Some(&Entity::Global(index)) = self.names.get(&name) else { return Ok(()) };
        let global = &self.globals[index].global;
        if let (Some(Init::Whole { value }), Some(which)) = (&global.init, global.ty.as_integer()) {
            let is_exact =
                value.ty.is_integer() && self.integer_value(value).is_none_or(|it| which.holds(it));
            let message =
                format!("`constexpr` needs a value that `{}` holds exactly", global.ty.bare());
            self.require(is_exact, value.span, &message)?;
        }
        Ok(())
    }

    /// The value of a `constexpr` scalar, or of a scalar member of a `constexpr` record.
    pub(super) fn constexpr_value(&self, expr: &Expr) -> Option<Expr> {
        let ExprKind::Var { name } = expr.whole().kind else { return None };
        if !self.constexprs.contains(&name) || !expr.ty.is_scalar() {
            return None;
        }
        let value = self.scalar_of(self.contents(expr)?, expr)?;
        // `_Generic` and `typeof` tell an enum from its integer.
        Some(Expr { ty: expr.ty.unqualified(), span: expr.span, ..value })
    }
}
