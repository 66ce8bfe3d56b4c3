//! The types of structs and arrays: making them, and reaching into them.

use rustc_hash::FxHashMap;

use super::{Cause, Checker, Wanted, broken, is_broken, node};
use crate::framework::{Diagnostic, Span, Symbol, commas};
use crate::lang::si::typed::{Expr, ExprKind, FieldValue};
use crate::lang::si::{MAX_TYPE_DEPTH, Type, unique};

/// How many missing fields a message names.
const MOST_NAMED: usize = 8;

impl Checker<'_> {
    pub(super) fn field(
        &mut self,
        object: unique::Expr,
        field: Symbol,
        op_span: Span,
        span: Span,
    ) -> Expr {
        let object = self.infer(object);
        let object = Box::new(self.with_default_type(object));
        let ty = self.field_of(object.ty, field, op_span).ty;
        node(ExprKind::Field { object, field, op_span }, span, ty)
    }

    pub(super) fn index(
        &mut self,
        array: unique::Expr,
        index: unique::Expr,
        op_span: Span,
        span: Span,
    ) -> Expr {
        let (array, element) = self.sequence(array);
        let index = Box::new(self.check(index, Wanted::by_rule(Type::Int, "an index is an `int`")));
        node(ExprKind::Index { array: Box::new(array), index, op_span }, span, element)
    }

    /// An array or a `str`, and the type of its elements.
    pub(super) fn sequence(&mut self, expr: unique::Expr) -> (Expr, Type) {
        let expr = self.infer(expr);
        let expr = self.with_default_type(expr);
        let expr = self.demand(expr, |ty| ty.element().is_some(), "an array or a `str`");
        let element = expr.ty.element().unwrap_or(Type::Unknown);
        (expr, element)
    }

    pub(super) fn new_struct(
        &mut self,
        name: Symbol,
        given: Vec<unique::FieldValue>,
        span: Span,
    ) -> Expr {
        let ty = self.declared.known(Type::Struct { name });
        let mut seen = FxHashMap::default();
        let mut fields = Vec::with_capacity(given.len());
        let mut is_confused = false;
        for unique::FieldValue { name, value, span } in given {
            let first = seen.insert(name, span);
            if let Some(first) = first {
                let mistake = Diagnostic::error(format!("the field `{name}` is given twice"));
                self.cx.report(
                    mistake.label(span, "given again here").related(first, "first given here"),
                );
            }
            is_confused |= first.is_some() || self.declared.field(ty, name).is_none();
            let wanted = self.field_of(ty, name, span);
            fields.push(FieldValue { name, value: self.check(value, wanted), span });
        }
        // A wrong name was most likely meant for the missing field.
        let all = self.declared.field_names(ty);
        if !is_confused && fields.len() < all.len() {
            let missing = all.iter().filter(|name| !seen.contains_key(name)).take(MOST_NAMED);
            let missing = commas(missing.map(|name| format!("`{name}`")));
            let mistake = Diagnostic::error(format!("this `{ty}` has no value for {missing}"));
            self.cx.report(mistake.label(span, "").note("`new` gives every field"));
        }
        node(ExprKind::New { name, fields }, span, ty)
    }

    pub(super) fn new_array(&mut self, element: Type, length: unique::Expr, span: Span) -> Expr {
        let length =
            Box::new(self.check(length, Wanted::by_rule(Type::Int, "a length is an `int`")));
        node(
            ExprKind::NewArray { element, length },
            span,
            self.declared.known(Type::array(element)),
        )
    }

    /// The first element that has a type decides. If none has, the array is untyped.
    pub(super) fn array(&mut self, elements: Vec<unique::Expr>, span: Span) -> Expr {
        let elements = self.infer_all(elements).into_iter();
        let elements: Vec<Expr> =
            elements.map(|it| self.demand(it, |ty| ty != Type::Void, "a value")).collect();
        if elements.iter().any(is_broken) {
            return broken(span);
        }
        let Some(known) = elements.iter().find(|element| element.ty != Type::Unknown) else {
            return Expr { kind: ExprKind::Array { elements }, span, ty: Type::Unknown };
        };
        let (wanted, ty) = (Wanted::new(known.ty, Cause::Other, known.span), Type::array(known.ty));
        let elements = elements.into_iter().map(|element| self.coerce(element, wanted)).collect();
        Expr { kind: ExprKind::Array { elements }, span, ty }
    }

    pub(super) fn too_deep(&mut self, span: Span) -> Expr {
        let message =
            format!("the type of this is nested deeper than the limit of {MAX_TYPE_DEPTH}");
        self.refuse(Diagnostic::error(message).label(span, ""), span)
    }

    /// What a field holds. Reports it if `owner` has no such field.
    fn field_of(&mut self, owner: Type, name: Symbol, span: Span) -> Wanted {
        let field = self.declared.field(owner, name);
        if field.is_none() && owner != Type::Unknown {
            let mistake =
                Diagnostic::error(format!("`{owner}` has no field `{name}`")).label(span, "");
            self.cx.report(match name.as_str() {
                "len" | "length" if owner.element().is_some() => {
                    mistake.help("its length is `len(…)`")
                }
                _ => self.speller.suggest(
                    mistake,
                    name,
                    self.declared.field_names(owner).iter().copied(),
                ),
            });
        }
        field.unwrap_or(Wanted::ANYTHING)
    }
}
