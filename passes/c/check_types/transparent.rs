//! gcc's transparent unions, through which one parameter takes several types of pointer.
//!
//! With `_GNU_SOURCE`, `bind` takes a union of `struct sockaddr *`, `struct sockaddr_in *` and so on.
//! A call gives it any one of them, so `bind(fd, p, n)` becomes `bind(fd, (union u){.member = p}, n)`.

use super::pointers::common_target;
use super::{Checked, Checker};
use crate::framework::Span;
use crate::lang::c::typed::{Expr, ExprKind, Init, Part};
use crate::lang::c::{Field, Signature, Type, rules};

impl Checker<'_> {
    /// gcc passes the union as it would its first member, so both must be passed in the same way.
    pub(super) fn make_transparent(&mut self, ty: Type, span: Span) -> Checked<()> {
        let first = self.layouts.field(ty, 0).map(|field| field.ty);
        let suits = first.is_some_and(|first| {
            (first.is_pointer() || first.is_integer() && first.promoted() == first.bare())
                && self.layouts.size(first) == self.layouts.size(ty)
        });
        let message = "`__attribute__((transparent_union))` is supported only on a union that its \
            first member fills, which is a pointer, an `int` or a `long`";
        self.require(suits && ty.as_record().is_some_and(|tag| tag.is_union), span, message)?;
        self.transparent_unions.insert(ty.bare());
        Ok(())
    }

    /// The function type `ty`, with `other`'s parameter in the place of each transparent union that
    /// has it as a member. gcc counts two functions that differ only so as compatible.
    pub(super) fn seen_through(&self, ty: Type, other: Type) -> Type {
        let (Some(own), Some(other)) = (ty.as_function(), other.as_function()) else { return ty };
        let mut params = own.params.clone();
        for (param, &wanted) in params.iter_mut().zip(&other.params) {
            let union = self
                .layouts
                .get(*param)
                .filter(|_| self.transparent_unions.contains(&param.bare()));
            let is_wanted = |field: &Field| rules::are_compatible(field.ty.unqualified(), wanted);
            if union.is_some_and(|union| union.fields.iter().any(is_wanted)) {
                *param = wanted;
            }
        }
        Type::function(Signature { params, ..*own })
    }

    /// Puts an argument into the first member that takes it, if `param` is a transparent union.
    pub(super) fn wrapped_for(&self, param: Type, arg: Expr) -> Expr {
        let ty = param.bare();
        let layout = self.layouts.get(ty).filter(|_| self.transparent_unions.contains(&ty));
        let takes = |member: Type| match (arg.ty.value().target(), member.target()) {
            (_, Some(_)) if self.is_null(&arg) => true,
            (Some(given), Some(wanted)) => common_target(given, wanted)
                .is_some_and(|common| common.qualifiers().agree(wanted.qualifiers())),
            _ => arg.ty.bare() == member.bare(),
        };
        let found = layout.and_then(|it| it.fields.iter().position(|field| takes(field.ty)));
        let Some(index) = found else { return arg };
        let span = arg.span;
        let parts = vec![Part { index: index as u64, init: Init::Whole { value: arg.into() } }];
        Expr { kind: ExprKind::Literal { init: Init::Parts { parts } }, ty, span }
    }
}
