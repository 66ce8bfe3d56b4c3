//! From specifiers and declarators to types.

use super::attributes::Attributes;
use super::{Checked, Checker, Entity, Evaluation, Failed, written};
use crate::framework::{Span, Symbol};
use crate::lang::c::jumping::{Base, Declarator, Specifiers, Step, Storage, TypeName, Visit};
use crate::lang::c::typed::Expr;
use crate::lang::c::{
    Arity, Kind, MAX_TYPE_DEPTH, MAX_TYPE_PARTS, Qualifiers, Signature, Type, Warning,
};

/// What a declarator declares, where that changes what its first step may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Parameter,
    Definition,
    Other,
}

/// The length of an array.
enum Length {
    Constant(u64),
    Variable(Expr),
}

/// What specifiers say of the type, or they and a declarator.
#[derive(Clone, Copy)]
pub struct Described {
    pub ty: Type,
    pub attributes: Attributes,
}

impl Checker<'_> {
    pub(super) fn specifiers(&mut self, specifiers: Specifiers) -> Checked<Described> {
        let Specifiers { qualifiers, base, attributes, is_system, span, .. } = specifiers;
        let ty = match base {
            Base::Keywords { ty } => ty,
            Base::Named { name } => match self.names.get(&name) {
                Some(&Entity::Type(ty)) => self.up_to_date(ty),
                _ => return Err(self.unknown(name, span)),
            },
            Base::Record { is_union, tag, members, attributes } => {
                self.record(is_union, tag, members, attributes, is_system, span)?
            }
            Base::Enum { tag, enumerators, underlying, attributes } => {
                self.enumeration(tag, enumerators, underlying, attributes, span)?
            }
            Base::OfExpr { value } => self.type_of(*value)?,
            Base::Unqualified { of } => self.type_name(*of)?.unqualified(),
            Base::OfType { of } => self.type_name(*of)?,
        };
        let ty = self.qualify(ty, qualifiers, span)?;
        Ok(Described { ty, attributes: self.attributes(Attributes::default(), attributes)? })
    }

    fn qualify(&mut self, ty: Type, qualifiers: Qualifiers, span: Span) -> Checked<Type> {
        let points_to_object =
            || ty.innermost_element().target().is_some_and(|to| to.as_function().is_none());
        self.require(
            !qualifiers.restrict || points_to_object(),
            span,
            "only a pointer to an object can be `restrict`",
        )?;
        self.require(
            !qualifiers.atomic || !matches!(ty.kind(), Kind::Array(..) | Kind::Function(_)),
            span,
            "an array or a function cannot be `_Atomic`",
        )?;
        Ok(ty.qualified(qualifiers))
    }

    pub(super) fn type_name(&mut self, of: TypeName) -> Checked<Type> {
        self.unnamed_type(of, Role::Other)
    }

    fn unnamed_type(&mut self, mut of: TypeName, role: Role) -> Checked<Type> {
        let base = self.specifiers(of.specifiers)?;
        let described = self.derive(base, &mut of.declarator, role)?;
        self.attributed_type(described, of.declarator.span)
    }

    /// Applies the steps and the attributes of `declarator`, which it takes.
    pub(super) fn derive(
        &mut self,
        base: Described,
        declarator: &mut Declarator,
        role: Role,
    ) -> Checked<Described> {
        let attributes =
            self.attributes(base.attributes, std::mem::take(&mut declarator.attributes))?;
        if role != Role::Other || !declarator.steps.is_empty() {
            self.rely_on(base.ty);
        }
        // Wherever `may_alias` stands, it goes on every level. More of it can do no harm.
        let (mut ty, span) = (attributes.aliasing(base.ty), declarator.span);
        for (index, step) in declarator.steps.drain(..).enumerate().rev() {
            let role = if index == 0 { role } else { Role::Other };
            ty = match step {
                Step::Pointer { qualifiers } => self.qualify(ty.pointer(), qualifiers, span)?,
                Step::Array { is_starred: true, .. } if role != Role::Parameter => {
                    self.require_complete(ty, span)?;
                    self.variable_array(ty, None, span)?
                }
                Step::Array { length, qualifiers, .. } => {
                    self.array(ty, length, qualifiers, role, span)?
                }
                Step::Function { params, arity } => {
                    self.function_type(ty, params, arity, role, span)?
                }
            };
            ty = attributes.aliasing(ty);
            if ty.is_too_complex() {
                let message = format!(
                    "a type may be {MAX_TYPE_DEPTH} levels deep and have {MAX_TYPE_PARTS} parts, at most"
                );
                return Err(self.fail(span, message));
            }
        }
        let ty = self.with_mode(ty, attributes, span)?;
        Ok(Described { ty: attributes.type_align.into_iter().fold(ty, Type::aligned), attributes })
    }

    fn array(
        &mut self,
        element: Type,
        length: Option<Box<written::Expr>>,
        qualifiers: Qualifiers,
        role: Role,
        span: Span,
    ) -> Checked<Type> {
        let unsupported = self.unsupported(element);
        if unsupported.is_none() {
            self.require_complete(element, span)?;
        }
        let fits = |align: u32| {
            self.layouts.size(element).is_none_or(|it| it.is_multiple_of(align.into()))
        };
        let message = "the size of an array's elements must be a multiple of their alignment";
        self.require(element.alignment().is_none_or(fits), span, message)?;
        if self.layouts.get(element).is_some_and(|layout| layout.is_flexible) {
            let message =
                "in ISO C an array cannot hold structs that end with an array of no length";
            self.warner.extension(span, message);
        }
        let mut effects = Effects(false);
        length.iter().for_each(|length| effects.visit_expr(length));
        let length = length.map(|length| self.length(*length)).transpose()?;
        if role == Role::Parameter {
            // The length says nothing of a pointer, but it is still evaluated.
            if let (Some(Length::Variable(length)), true) = (length, effects.0) {
                self.lengths.pending.push(length);
            }
            return Ok(element.pointer().qualified(qualifiers));
        }
        match (unsupported, length) {
            (Some(name), _) => Ok(Type::new(Kind::Unsupported(name))),
            (_, Some(Length::Variable(length))) => self.variable_array(element, Some(length), span),
            (_, Some(Length::Constant(count))) => {
                let ty = element.array(Some(count));
                self.require_complete(ty, span).map(|()| ty)
            }
            (_, None) => Ok(element.array(None)),
        }
    }

    fn length(&mut self, length: written::Expr) -> Checked<Length> {
        // A parameter's length is checked before its function is entered.
        let is_running = self.frame.is_some() && self.evaluation == Evaluation::Running;
        let when = if is_running { Evaluation::Running } else { Evaluation::Never };
        let length = self.evaluated(when, |this| this.integer(length))?;
        match self.integer_value(&length) {
            Some(count @ 1..) => Ok(Length::Constant(count as u64)),
            Some(0) => {
                self.warner
                    .extension(length.span, "in ISO C the length of an array must be positive");
                Ok(Length::Constant(0))
            }
            Some(_) => {
                Err(self.fail(length.span, "the length of an array must be a positive integer"))
            }
            None => Ok(Length::Variable(length)),
        }
    }

    fn function_type(
        &mut self,
        result: Type,
        params: Vec<TypeName>,
        arity: Arity,
        role: Role,
        span: Span,
    ) -> Checked<Type> {
        if matches!(result.kind(), Kind::Array(..) | Kind::Function(_)) {
            return Err(self.fail(span, format!("a function cannot return `{result}`")));
        }
        let has_bare_names = arity == Arity::Unknown && !params.is_empty();
        if has_bare_names && role != Role::Definition {
            let kind = Warning::DECLARATION_MISSING_PARAMETER_TYPE;
            self.warner.warn(kind, span, "these parameters have no types");
        }
        let (outer, is_alone) = (self.automatic.len(), params.len() == 1 && arity == Arity::Fixed);
        let mut types = Vec::with_capacity(params.len());
        let (count, pending) = (self.lengths.count, self.lengths.pending.len());
        for param in params {
            let (name, span) = (param.declarator.name, param.declarator.span);
            let is_register = param.specifiers.storage == Some(Storage::Register);
            let is_starred = |step: &Step| matches!(step, Step::Array { is_starred: true, .. });
            let has_star =
                role == Role::Definition && param.declarator.steps.iter().any(is_starred);
            self.require(!has_star, span, "`[*]` can stand only in a prototype")?;
            self.lengths.prototypes += 1;
            let ty = self.unnamed_type(param, Role::Parameter);
            self.lengths.prototypes -= 1;
            let ty = ty?;
            let ty = match ty.kind() {
                _ if ty == Type::VOID && is_alone && name.is_none() => break,
                Kind::Void => return Err(self.fail(span, "a parameter cannot be `void`")),
                Kind::Array(..) | Kind::Function(_) => ty.value(),
                _ => ty,
            };
            name.into_iter().for_each(|name| self.declare_automatic(name, ty, is_register));
            types.extend(
                (arity != Arity::Unknown).then(|| ty.unqualified().without_variable_lengths()),
            );
        }
        if role != Role::Definition {
            self.forget_automatic(outer);
            // The lengths in a prototype are never evaluated.
            self.lengths.count = count;
            self.lengths.pending.truncate(pending);
        }
        Ok(Type::function(Signature { result: result.unqualified(), params: types, arity }))
    }

    /// The size of a type that must have one.
    pub(super) fn size(&mut self, ty: Type, span: Span) -> Checked<u64> {
        self.layouts.size(ty).ok_or_else(|| self.sizeless(ty, span))
    }

    /// Checks a type that is measured, or stepped over by a pointer. gcc allows `void` and functions.
    pub(super) fn require_stride(&mut self, ty: Type, span: Span) -> Checked<()> {
        if !matches!(ty.kind(), Kind::Void | Kind::Function(_)) {
            return self.require_complete(ty, span);
        }
        self.warner.warn(Warning::POINTER_ARITH, span, format!("`{ty}` has no size"));
        Ok(())
    }

    /// What keeps anything from having this type, though it may be named.
    pub(super) fn unsupported(&self, ty: Type) -> Option<Symbol> {
        match ty.kind() {
            Kind::Unsupported(name) => Some(name),
            Kind::Record(tag) => self.unsupported_records.get(&tag.name).copied(),
            _ => None,
        }
    }

    pub(super) fn sizeless(&mut self, ty: Type, span: Span) -> Failed {
        if ty.is_inferred() {
            return self
                .fail(span, "a type can be inferred only for a variable, from its initialiser");
        } else if let Some(name) = self.unsupported(ty) {
            return self.fail(span, format!("`{name}` is not supported"));
        }
        match ty.kind() {
            Kind::Record(tag)
                if self.defined_tags.contains(&tag.name) && self.cx.error_count() > 0 =>
            {
                Failed
            }
            Kind::Record(_) => self.fail(span, format!("`{}` is incomplete here", ty.bare())),

            Kind::Array(_, Some(_)) => self.fail(span, format!("`{ty}` is too large")),
            _ => self.fail(span, format!("`{ty}` has no size")),
        }
    }
}

/// Finds whether evaluating an expression might change anything.
struct Effects(bool);

impl Visit<'_> for Effects {
    fn visit_expr(&mut self, expr: &written::Expr) {
        use written::ExprKind::*;
        self.0 |= matches!(
            expr.kind,
            Assign { .. }
                | Update { .. }
                | Increment { .. }
                | Call { .. }
                | Statements { .. }
                | VaArg { .. }
        );
        if !matches!(expr.kind, SizeOf { .. } | SizeOfType { .. }) {
            written::walk_expr(self, expr);
        }
    }
}
