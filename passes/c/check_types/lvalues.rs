//! Lvalues, which are the expressions that name objects, such as `*p`, `a[i]` and `s.m`, and what
//! may be done with them.

use super::{Checked, Checker, Entity, written};
use crate::framework::{Diagnostic, Span, Symbol};
use crate::lang::c::typed::{Expr, ExprKind};
use crate::lang::c::{BinaryOp, Qualifiers, Type};

impl Checker<'_> {
    pub(super) fn deref(&mut self, pointer: Expr, span: Span) -> Checked<Expr> {
        let ty = pointer.ty.value().target().ok_or_else(|| self.wanted("a pointer", &pointer))?;
        Ok(Expr { kind: ExprKind::Deref { pointer: pointer.into() }, ty, span })
    }

    pub(super) fn index(
        &mut self,
        left: written::Expr,
        right: written::Expr,
        span: Span,
    ) -> Checked<Expr> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        let is_pointer = |expr: &Expr| expr.ty.value().is_pointer();
        let (pointer, index) =
            if is_pointer(&right) && !is_pointer(&left) { (right, left) } else { (left, right) };
        if !is_pointer(&pointer) {
            return Err(self.wanted("an array or a pointer", &pointer));
        } else if !index.ty.is_integer() {
            return Err(self.wanted("an integer", &index));
        }
        let address = self.binary(BinaryOp::Add, pointer, index, span)?;
        self.deref(address, span)
    }

    pub(super) fn select(
        &mut self,
        base: written::Expr,
        name: Symbol,
        span: Span,
    ) -> Checked<Expr> {
        let mut expr = self.value(base)?;
        if expr.ty.as_record().is_none() {
            return Err(self.wanted("a struct or a union", &expr));
        }
        for (_, index) in self.path_to(expr.ty, name, span)? {
            let field =
                self.layouts.field(expr.ty, index as u32).expect("the path has only members");
            let qualifiers = Qualifiers { atomic: false, ..expr.ty.qualifiers() };
            let ty = field.operand_type().qualified(qualifiers);
            expr =
                Expr { kind: ExprKind::Field { base: expr.into(), index: index as u32 }, ty, span };
        }
        Ok(expr)
    }

    /// Each record on the way to a member, through anonymous ones, with the position to take in it.
    pub(super) fn path_to(
        &mut self,
        record: Type,
        name: Symbol,
        span: Span,
    ) -> Checked<Vec<(Type, u64)>> {
        let (mut path, mut ty) = (Vec::new(), record);
        while let Some(layout) = self.layouts.get(ty)
            && let Some(&index) = layout.names.get(&name)
        {
            path.push((ty, index as u64));
            if layout.fields[index].name.is_some() {
                return Ok(path);
            }
            ty = layout.fields[index].ty;
        }
        let names = self.layouts.get(record).into_iter().flat_map(|layout| layout.names.keys());
        let mistake = Diagnostic::error(format!("`{}` has no member `{name}`", record.bare()));
        let mistake =
            mistake.label(span, "").suggest(name.as_str(), names.map(|name| name.as_str()));
        Err(self.report(mistake))
    }

    /// The alignment of a variable or a member as it is declared, or else that of the type.
    pub(super) fn align_of(&self, expr: &Expr) -> u32 {
        let declared = match &expr.kind {
            ExprKind::Field { base, index } => {
                self.layouts.field(base.ty, *index).map(|it| it.align)
            }
            ExprKind::Var { name } => match self.names.get(name) {
                Some(&Entity::Global(index)) => self.globals[index].global.align,
                _ => {
                    let mut locals = self.frame.iter().flat_map(|frame| &frame.locals);
                    locals.rfind(|local| local.name == *name).and_then(|local| local.align)
                }
            },
            _ => None,
        };
        declared.unwrap_or_else(|| self.layouts.align(expr.ty))
    }

    pub(super) fn address_of(&mut self, lvalue: written::Expr, span: Span) -> Checked<Expr> {
        let lvalue = self.expr(lvalue)?;
        let is_register = matches!(lvalue.whole().kind, ExprKind::Var { name }
            if matches!(self.names.get(&name), Some(Entity::Local { is_register: true, .. })));
        self.require(
            lvalue.is_lvalue(),
            lvalue.span,
            "this is only a value, so it has no address",
        )?;
        self.require(!is_register, lvalue.span, "a `register` has no address")?;
        self.require(
            !self.layouts.is_bit_field(&lvalue),
            lvalue.span,
            "a bit-field has no address",
        )?;
        Ok(Expr {
            ty: lvalue.ty.pointer(),
            kind: ExprKind::AddressOf { place: lvalue.into() },
            span,
        })
    }

    /// Checks what is to be assigned to.
    pub(super) fn modifiable(&mut self, target: written::Expr) -> Checked<Expr> {
        let target = self.value(target)?;
        let (ty, layout) = (target.ty, self.layouts.get(target.ty));
        let why = if !target.is_lvalue() {
            "is only a value".to_owned()
        } else if !ty.is_scalar() && layout.is_none() {
            format!("is `{ty}`")
        } else if ty.qualifiers().constant {
            "is `const`".to_owned()
        } else if layout.is_some_and(|layout| layout.has_constant) {
            "has a `const` member".to_owned()
        } else {
            return Ok(target);
        };
        Err(self.fail(target.span, format!("this {why}, so it cannot be assigned to")))
    }
}
