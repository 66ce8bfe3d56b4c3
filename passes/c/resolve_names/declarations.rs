//! What declarations add to their scope.

use super::tags::TagKind;
use super::{Meaning, Resolver};
use crate::framework::{Diagnostic, Span, Symbol};
use crate::lang::c::resolved::{
    Declarator, Enumerator, Rewrite, Step, Stmt, StmtKind, Storage, TypeName,
};
use crate::lang::c::{Arity, Ident, surface};

/// How a declaration relates to others of the same name in its scope.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    /// It may be repeated, and names the same thing in any scope.
    Linked,
    /// It may be repeated.
    Typedef,
    Unique,
}

impl Resolver<'_> {
    fn declare(&mut self, text: Symbol, class: Class, is_function: bool, span: Span) -> Ident {
        if let Some(earlier) = self.names.get_here(text) {
            match class {
                Class::Linked if earlier.name.has_linkage() => return earlier.name,
                Class::Typedef if earlier.is_typedef => return earlier.name,
                _ => self.cx.report(
                    Diagnostic::error(format!("`{text}` is declared twice in one scope"))
                        .label(span, "")
                        .related(earlier.span, "first here"),
                ),
            }
        }
        let name = if class == Class::Linked { text.into() } else { self.supply.fresh(text) };
        self.names.declare(
            text,
            Meaning { name, is_typedef: class == Class::Typedef, is_function, span },
        );
        name
    }

    /// Resolves a declarator. Its name, which `bind` declares, is visible in its own initialiser.
    fn declarator(
        &mut self,
        mut declarator: surface::Declarator,
        bind: impl FnOnce(&mut Self, Symbol, Span) -> Ident,
    ) -> Declarator {
        let (name, init) = (declarator.name.take(), declarator.init.take());
        let rest = self.rewrite_declarator(declarator);
        let name = name.map(|name| bind(self, name, rest.span));
        Declarator { name, init: init.map(|init| self.rewrite_initialiser(init)), ..rest }
    }

    pub(super) fn declaration(
        &mut self,
        specifiers: surface::Specifiers,
        declarators: Vec<surface::Declarator>,
    ) -> StmtKind {
        // `struct s;` shadows any outer `s`.
        if let (surface::Base::Record { is_union, tag, members: None, .. }, []) =
            (&specifiers.base, &declarators[..])
        {
            self.span = specifiers.span;
            self.tag(*tag, TagKind::of_record(*is_union), true);
        }
        let is_inferred =
            matches!(specifiers.base, surface::Base::Keywords { ty } if ty.is_inferred());
        let base_is_function = self.is_function(&specifiers.base, &[]);
        let specifiers = Box::new(self.rewrite_specifiers(specifiers));
        let resolve = |mut declarator: surface::Declarator| {
            // A variable whose type is inferred is not yet visible in its initialiser.
            let early =
                declarator.init.take_if(|_| is_inferred).map(|it| self.rewrite_initialiser(it));
            let is_function = declarator.steps.first().map_or(base_is_function, is_function_step);
            let class = match specifiers.storage {
                Some(Storage::Typedef) => Class::Typedef,
                Some(Storage::Extern) => Class::Linked,
                _ if is_function || self.names.is_outermost() => Class::Linked,
                _ => Class::Unique,
            };
            let resolved = self.declarator(declarator, |this, name, span| {
                this.declare(name, class, is_function, span)
            });
            Declarator { init: early.or(resolved.init), ..resolved }
        };
        let declarators = declarators.into_iter().map(resolve).collect();
        StmtKind::Declare { specifiers, declarators }
    }

    fn is_function(&self, base: &surface::Base, steps: &[surface::Step]) -> bool {
        let names_function = |name: &Symbol| self.names.get(*name).is_some_and(|it| it.is_function);
        steps.first().map_or_else(
            || match base {
                surface::Base::Named { name } => names_function(name),
                surface::Base::OfType { of } | surface::Base::Unqualified { of } => {
                    self.is_function(&of.specifiers.base, &of.declarator.steps)
                }
                surface::Base::OfExpr { value } => {
                    matches!(&value.kind, surface::ExprKind::Var { name } if names_function(name))
                }
                _ => false,
            },
            is_function_step,
        )
    }

    pub(super) fn definition(
        &mut self,
        head: surface::TypeName,
        body: surface::Block,
        end_span: Span,
    ) -> StmtKind {
        let surface::TypeName { specifiers, mut declarator } = head;
        if !self.names.is_outermost() {
            self.refuse(declarator.span, "a function cannot be defined inside another");
        }
        let specifiers = self.rewrite_specifiers(specifiers);
        let surface::Step::Function { params, arity } = declarator.steps.remove(0) else {
            unreachable!("a definition's first step is a function")
        };
        let mut declarator = self.declarator(declarator, |this, name, span| {
            this.declare(name, Class::Linked, true, span)
        });
        self.scoped(|this| {
            declarator.steps.insert(0, this.parameters(params, arity));
            let head = Box::new(TypeName { specifiers, declarator });
            StmtKind::Define { head, body: this.statements(body), end_span }
        })
    }

    pub(super) fn parameters(&mut self, params: Vec<surface::TypeName>, arity: Arity) -> Step {
        // In an old-style definition, the types come after the list.
        let outer = std::mem::replace(&mut self.is_in_parameters, arity != Arity::Unknown);
        let resolve = |param: surface::TypeName| TypeName {
            specifiers: self.rewrite_specifiers(param.specifiers),
            declarator: self.declarator(param.declarator, |this, name, span| {
                this.declare(name, Class::Unique, false, span)
            }),
        };
        let params = params.into_iter().map(resolve).collect();
        self.is_in_parameters = outer;
        Step::Function { params, arity }
    }

    /// A declaration inside a record, whose names shadow nothing.
    pub(super) fn member(&mut self, member: surface::Stmt) -> Stmt {
        let surface::StmtKind::Declare { specifiers, declarators } = member.kind else {
            return self.rewrite_stmt(member);
        };
        let specifiers = Box::new(self.rewrite_specifiers(*specifiers));
        let resolve = |declarator| self.declarator(declarator, |_, name, _| name.into());
        let declarators = declarators.into_iter().map(resolve).collect();
        Stmt { kind: StmtKind::Declare { specifiers, declarators }, span: member.span }
    }

    pub(super) fn enumerator(&mut self, enumerator: surface::Enumerator) -> Enumerator {
        let surface::Enumerator { name, value, span } = enumerator;
        let value = value.map(|value| self.rewrite_expr(value));
        Enumerator { name: self.declare(name, Class::Unique, false, span), value, span }
    }
}

fn is_function_step(step: &surface::Step) -> bool {
    matches!(step, surface::Step::Function { .. })
}
